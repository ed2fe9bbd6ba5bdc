package schema_test

import (
	"fmt"
	"testing"

	"github.com/redraft-go/redraft/internal/graph"
	"github.com/redraft-go/redraft/internal/graph/compiled"
	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/schema"
)

const shapes = `{"oneOf":[
	{"type":"object","properties":{"kind":{"const":"circle"},"size":{"type":"number"},"note":{"type":"string"}},"required":["kind","size"],"additionalProperties":false},
	{"type":"object","properties":{"kind":{"const":"label"},"size":{"type":"string"}},"required":["kind"],"additionalProperties":false}]}`

func TestPlaces(t *testing.T) {
	const (
		conditional = `{"properties":{"a":{"type":"boolean"},"n":{"type":"integer"}},
			"if":{"properties":{"a":{"const":true}}},"then":{"required":["n"],"properties":{"n":{"maximum":5}}}}`
		dependent = `{"properties":{"b":{"type":"string"}},"dependentRequired":{"a":["b"]}}`
		patterns  = `{"patternProperties":{"^n":{"type":"number"}},"additionalProperties":{"type":"string"}}`
		tuple     = `{"prefixItems":[{"type":"string"}],"items":{"type":["integer","null"]}}`
		either    = `{"properties":{"a":{"type":"string"}},"oneOf":[{"required":["a"]},{"required":["b"]}]}`
		list      = `{"items":{"type":"string"},"minItems":1}`
	)
	for _, c := range []struct{ document, value, path, want string }{
		{shapes, `{"kind":"circle","size":"x"}`, "/size", "number"},
		{shapes, `{"kind":"label","size":1}`, "/size", "string, optional, null removes"},
		{shapes, `{"kind":"label","note":"x"}`, "/note", "false, optional, null removes, forbidden"},
		{shapes, `{"kind":"oval","size":1}`, "/kind", `"circle" | "label"`},
		{shapes, `{"size":1}`, "/kind", `"circle" | "label"`},
		{shapes, `{"size":1}`, "/size", "any"},
		{conditional, `{"a":true}`, "/n", "integer (at most 5)"},
		{conditional, `{"a":false}`, "/n", "integer, optional, null removes"},
		{dependent, `{"a":1}`, "/b", "string"},
		{dependent, `{"b":1}`, "/b", "string, optional, null removes"},
		{patterns, `{}`, "/n~1a", "number, optional, null removes"},
		{patterns, `{}`, "/s", "string, optional, null removes"},
		{tuple, `["a",1]`, "/0", "string"},
		{tuple, `["a",1]`, "/1", "integer | null, optional"},
		{either, `{"a":"x"}`, "/a", "string"},
		{either, `{"a":"x","b":1}`, "/a", "string, optional, null removes"},
		{list, `[1]`, "/0", "string"},
		{list, `[1,2]`, "/0", "string, optional"},
		{`{"allOf":[{"properties":{"a":{"enum":[1,2]}}},{"properties":{"a":{"type":"integer"}},"required":["a"]}]}`, `{}`, "/a", "1 | 2"},
		{`{"type":"object","minProperties":1}`, `{"a":1}`, "/a", "any"},
		{`{"type":"object"}`, `{"a":{"b":1}}`, "/a", "any, optional, null removes"},
		{`{"type":"object"}`, `{"a":{"b":1}}`, "/a/b", "any"},
		{`true`, `{"a":1}`, "/a", "any"},
		{`{}`, `[1,2]`, "/0", "any"},
	} {
		parts := compiled.Of(compile(t, c.document))
		place := parts.At(t.Context(), jsontree.Whole(c.value, jsontree.Strict).Value, c.path)
		got := parts.Outline(place.Schema)
		for i, isSo := range []bool{place.Optional, place.NullRemoves, place.Forbidden} {
			if isSo {
				got += ", " + []string{"optional", "null removes", "forbidden"}[i]
			}
		}
		if got != c.want {
			t.Errorf("%s in %s under %.60s: got %s, want %s", c.path, c.value, c.document, got, c.want)
		}
	}
}

func TestAComposedNodeIsASchemaWithTheSameOptions(t *testing.T) {
	const document = `{"$schema":"http://json-schema.org/draft-07/schema#","type":"object",
		"properties":{"day":{"type":"string","format":"date"},"next":{"$ref":"#"}},"required":["day"]}`
	for _, c := range []struct {
		opts  []schema.Option
		reply string
		ok    bool
	}{
		{nil, `{"/day":null}`, true},
		{nil, `{"/day":"soon"}`, false},
		{nil, `{"/day":null,"/next":{}}`, false},
		{[]schema.Option{schema.WithoutFormatAssertion()}, `{"/day":"soon"}`, true},
		{[]schema.Option{schema.Strict()}, `{"/day":null,}`, false},
	} {
		parts := compiled.Of(compile(t, document, c.opts...))
		root := parts.Graph.Root
		node := graph.ObjectOf([]graph.Property{{Name: "/day", Schema: graph.OrNull(root.Property("day"))}, {Name: "/next", Schema: root}}, []string{"/day"})
		sub, err := parts.Sub(node)
		if err != nil {
			t.Fatal(err)
		}
		if verdict := validate(t, sub.(*schema.Schema), c.reply); verdict.OK() != c.ok {
			t.Errorf("%s: got %v", c.reply, verdict.Failures)
		}
		const day = "string | null (date as YYYY-MM-DD)"
		want := fmt.Sprintf(`{"/day": %s, "/next": <Root> | null}`, day) + "\nwhere <Root> is " + `{"day": string (date as YYYY-MM-DD), "next": <Root> | null}`
		if got := parts.Outline(node); !parts.Strict && got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	}
}
