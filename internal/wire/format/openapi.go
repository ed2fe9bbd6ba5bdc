package format

import (
	"strings"

	"github.com/redraft-go/redraft/internal/jsontree"
)

// fromOpenAPI makes a JSON Schema of Gemini's own Schema, which is a subset of
// OpenAPI 3.0 as protocol buffers write it. It returns nil for none.
func fromOpenAPI(schema *value) *value {
	if !isObject(schema) {
		return nil
	}
	kind := strings.ToLower(textOf(schema, "type"))
	converted := object(schema.Get("description"), schema.Get("required"), schema.Get("pattern"), member("items", fromOpenAPI(schema.Get("items"))))
	if kind != "" && kind != "type_unspecified" {
		converted = with(object(textMember("type", kind)), converted.Items...)
	}
	if format := textOf(schema, "format"); kind == "string" && format != "" && format != "enum" {
		converted = with(converted, textMember("format", format))
	}
	for _, name := range []string{"minimum", "maximum", "minItems", "maxItems", "minLength", "maxLength", "minProperties", "maxProperties"} {
		converted = with(converted, member(name, unquoted(field(schema, name))))
	}
	if words := schema.Get("enum"); isArray(words) && len(words.Items) > 0 {
		if kind == "integer" || kind == "number" || kind == "boolean" {
			words = words.Map(func(_ int, word *value) *value { return unquoted(word) })
		}
		converted = with(converted, words)
	}
	converted = with(converted,
		member("properties", eachFromOpenAPI(schema.Get("properties"))),
		member("anyOf", eachFromOpenAPI(field(schema, "anyOf"))),
		member("$defs", eachFromOpenAPI(schema.Get("defs"))))
	if extra := field(schema, "additionalProperties"); isObject(extra) {
		converted = with(converted, member("additionalProperties", fromOpenAPI(extra)))
	} else if isSet(extra) {
		converted = with(converted, member("additionalProperties", extra))
	}
	if name, ok := strings.CutPrefix(textOf(schema, "ref"), "#/defs/"); ok {
		converted = with(converted, textMember("$ref", "#/$defs/"+name))
	}
	if schema.Get("nullable").IsTrue() {
		return object(member("anyOf", array(converted.Without("$defs"), object(textMember("type", "null")))), converted.Get("$defs"))
	}
	return converted
}

func eachFromOpenAPI(schemas *value) *value {
	if schemas == nil || !schemas.IsContainer() || len(schemas.Items) == 0 {
		return nil
	}
	return schemas.Map(func(_ int, schema *value) *value { return with(fromOpenAPI(schema)).WithKey(schema.Key) })
}

// unquoted reads a number that came as a string, as an int64 does and every member of an enum.
func unquoted(v *value) *value {
	if !isSet(v) {
		return nil
	}
	if inner := parse(v.Text); isString(v) && inner != nil && (inner.Kind == jsontree.Number || inner.Kind == jsontree.Bool) {
		return inner
	}
	return v
}
