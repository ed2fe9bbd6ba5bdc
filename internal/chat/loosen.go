package chat

import (
	"errors"
	"net/url"
	"slices"
	"strings"

	"github.com/redraft-go/redraft/internal/jsontree"
)

// ErrParameters is in the error for a call to a tool whose parameters are no schema, even if loosened.
var ErrParameters = errors.New("the parameters of the tool")

// LoosenSchema returns a request's schema without the faults that ask for nothing: a $ref to a place that
// the schema lacks, and a keyword that is null. Providers take those, and the rest can still be checked.
func LoosenSchema(schema []byte) []byte {
	return loosen(schema, func(ref string) bool { return strings.HasPrefix(ref, "#") })
}

// LoosenParameters is LoosenSchema, and also allows any value where a $ref names
// another document. That suits only a tool, which has the last word on its arguments.
func LoosenParameters(parameters []byte) []byte {
	return loosen(parameters, func(string) bool { return true })
}

// loosen drops each $ref that may go, unless it leads to a place in the schema.
func loosen(schema []byte, mayGo func(ref string) bool) []byte {
	root := jsontree.Whole(string(schema), jsontree.Document).Value
	if root == nil {
		return schema
	}
	named := map[string]bool{}
	root.Contains(func(v *jsontree.Value) bool {
		switch v.Key {
		case "$id":
			named[stringIn(v)] = true
		case "$anchor":
			named["#"+stringIn(v)] = true
		}
		return false
	})
	isLost := func(ref string) bool {
		address, err := url.Parse(ref)
		pointsInside := err == nil && strings.HasPrefix(ref, "#") && root.At(address.Fragment) != nil
		return mayGo(ref) && !pointsInside && !named[ref]
	}
	return []byte(loosened(root, isLost).JSON())
}

func loosened(v *jsontree.Value, isLost func(ref string) bool) *jsontree.Value {
	looser := v.Map(func(_ int, item *jsontree.Value) *jsontree.Value {
		if v.Key != "properties" && isData(item) {
			return item
		}
		return loosened(item, isLost)
	})
	if v.Key == "properties" { // its keys are no keywords
		return looser
	}
	// A looser part would make these stricter, since it matches more.
	for _, keyword := range []string{"not", "if", "oneOf"} {
		part := looser.Get(keyword)
		if part == v.Get(keyword) {
			continue
		}
		looser = looser.Without(keyword)
		if keyword == "oneOf" && looser.Get("anyOf") == nil {
			looser = looser.With("anyOf", part)
		}
	}
	// A program in Go writes null for a list or a map that it has not set.
	for _, keyword := range []string{"required", "properties", "enum", "items"} {
		if part := v.Get(keyword); part != nil && part.Kind == jsontree.Null {
			looser = looser.Without(keyword)
		}
	}
	if ref := stringIn(v.Get("$ref")); ref != "" && isLost(ref) {
		return looser.Without("$ref")
	}
	return looser
}

// isData reports whether a member of a schema holds values, and no schemas.
func isData(member *jsontree.Value) bool {
	return slices.Contains([]string{"const", "enum", "default", "examples"}, member.Key)
}
