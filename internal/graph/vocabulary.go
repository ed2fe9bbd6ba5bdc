package graph

import (
	"maps"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v5"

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

// A meaning is what a keyword does, and the draft that introduced it.
type meaning struct {
	role  role
	since int
}

// vocabulary holds every keyword of a draft, of OpenAPI and of the common editors.
var vocabulary = func() map[string]meaning {
	all := map[string]meaning{}
	add := func(r role, since int, keywords string) {
		for keyword := range strings.FieldsSeq(keywords) {
			all[keyword] = meaning{r, since}
		}
	}
	add(identifies, Draft4, "$schema $vocabulary $id id $anchor $dynamicAnchor $recursiveAnchor $defs definitions $comment")
	add(refers, Draft4, "$ref")
	add(refers, Draft2019, "$recursiveRef $dynamicRef")
	add(asserts, Draft4, `type enum required format pattern uniqueItems minimum maximum exclusiveMinimum exclusiveMaximum
		multipleOf minLength maxLength minItems maxItems minProperties maxProperties`)
	add(asserts, Draft6, "const")
	add(asserts, Draft2019, "dependentRequired minContains maxContains")
	add(applies, Draft4, "properties patternProperties additionalProperties dependencies items additionalItems allOf anyOf oneOf not")
	add(applies, Draft6, "propertyNames contains")
	add(applies, Draft7, "if then else")
	add(applies, Draft2019, "unevaluatedProperties unevaluatedItems dependentSchemas")
	add(applies, Draft2020, "prefixItems")
	add(annotates, Draft4, `title description default examples deprecated readOnly writeOnly contentEncoding contentMediaType
		contentSchema nullable example discriminator externalDocs xml components markdownDescription enumDescriptions
		enumNames propertyOrdering `+GroundedKeyword)
	return all
}()

// roleOf returns what a keyword does. One that is unknown annotates.
func roleOf(keyword string) role { return vocabulary[keyword].role }

// IsKeyword reports whether the name has a meaning in a schema.
func IsKeyword(name string) bool { return vocabulary[name].since != 0 }

// KnownKeywords lists, sorted, the names that have a meaning in a schema.
func KnownKeywords() []string { return slices.Sorted(maps.Keys(vocabulary)) }

// inForce returns a schema object without the keywords that the dialect ignores.
// Nothing after it asks which draft has which keyword.
func (d dialect) inForce(schema *jsontree.Value) *jsontree.Value {
	// Until 2019-09 a $ref replaces the whole schema that holds it.
	replaced := d.draft < Draft2019 && schema.Get("$ref") != nil
	isIgnored := func(member *jsontree.Value) bool {
		switch role := roleOf(member.Key); {
		case d.draft < vocabulary[member.Key].since:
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
	role := roleOf(keyword)
	hasOwnField := slices.Contains([]string{"type", "enum", "const", "required", "dependentRequired", GroundedKeyword}, keyword)
	return role != refers && role != applies && !hasOwnField
}

// holdsSchemasByName reports whether a keyword's value is an object of schemas.
func holdsSchemasByName(keyword string) bool {
	return slices.Contains([]string{"properties", "patternProperties", "definitions", "$defs", "dependencies", "dependentSchemas"}, keyword)
}

// Formats lists the standard values of the format keyword.
func Formats() []string { return slices.Sorted(maps.Keys(jsonschema.Formats)) }
