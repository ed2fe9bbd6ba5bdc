package graph

import (
	"slices"

	"github.com/redraft-go/redraft/internal/jsontree"
)

// GroundedKeyword marks a value that must be found in the source.
const GroundedKeyword = "x-grounded"

// A role is what a keyword does.
type role uint8

const (
	annotates  role = iota // it changes no verdict, as every unknown keyword
	identifies             // it names a schema, or keeps some for references
	refers
	asserts
	applies // it holds schemas
)

// The keywords that go into Node.Bounds.
var (
	numberBounds = []string{"minimum", "exclusiveMinimum", "maximum", "exclusiveMaximum", "multipleOf"}
	countBounds  = []string{"minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties", "minContains", "maxContains"}
)

func isBound(keyword string) bool {
	return slices.Contains(numberBounds, keyword) || slices.Contains(countBounds, keyword)
}

// roleOf returns what a keyword does, and the draft that introduced it.
func roleOf(keyword string) (r role, since int) {
	switch keyword {
	case "$schema", "$vocabulary", "$id", "id", "$anchor", "$dynamicAnchor", "$recursiveAnchor", "$defs", "definitions", "$comment":
		return identifies, Draft4
	case "$ref":
		return refers, Draft4
	case "$recursiveRef", "$dynamicRef":
		return refers, Draft2019
	case "type", "enum", "required", "format", "pattern", "uniqueItems",
		"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf",
		"minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties":
		return asserts, Draft4
	case "const":
		return asserts, Draft6
	case "dependentRequired", "minContains", "maxContains":
		return asserts, Draft2019
	case "properties", "patternProperties", "additionalProperties", "dependencies",
		"items", "additionalItems", "allOf", "anyOf", "oneOf", "not":
		return applies, Draft4
	case "propertyNames", "contains":
		return applies, Draft6
	case "if", "then", "else":
		return applies, Draft7
	case "unevaluatedProperties", "unevaluatedItems", "dependentSchemas":
		return applies, Draft2019
	case "prefixItems":
		return applies, Draft2020
	}
	return annotates, Draft4
}

// inForce returns a schema object without the keywords that the dialect ignores.
// Nothing after it asks which draft has which keyword.
func (d dialect) inForce(schema *jsontree.Value) *jsontree.Value {
	// Until 2019-09 a $ref replaces the whole schema that holds it.
	replaced := d.draft < Draft2019 && schema.Get("$ref") != nil
	isIgnored := func(member *jsontree.Value) bool {
		role, since := roleOf(member.Key)
		switch {
		case d.draft < since:
			return true
		case role == asserts:
			return replaced || d.noValidation
		case role == applies:
			return replaced || d.noApplicator
		}
		return false
	}
	if !slices.ContainsFunc(schema.Items, isIgnored) {
		return schema
	}
	return schema.WithItems(slices.DeleteFunc(slices.Clone(schema.Items), isIgnored))
}

// isNote reports whether a keyword belongs in Node.Notes.
func isNote(keyword string) bool {
	role, _ := roleOf(keyword)
	hasOwnField := slices.Contains([]string{"type", "enum", "const", "required", "dependentRequired", GroundedKeyword}, keyword)
	return role != refers && role != applies && !hasOwnField
}

// holdsSchemasByName reports whether a keyword's value is an object of schemas.
func holdsSchemasByName(keyword string) bool {
	return slices.Contains([]string{"properties", "patternProperties", "definitions", "$defs", "dependencies", "dependentSchemas"}, keyword)
}
