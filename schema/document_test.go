package schema_test

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"github.com/redraft-go/redraft/internal/graph"
	"github.com/redraft-go/redraft/internal/graph/compiled"
	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/internal/testing/need"
	"github.com/redraft-go/redraft/schema"
)

func rootOf(s *schema.Schema) *graph.Node { return compiled.Of(s).Graph.Root }

// rewritten compiles the document that is written from a schema's graph.
func rewritten(t *testing.T, s *schema.Schema, opts ...schema.Option) *schema.Schema {
	t.Helper()
	return compile(t, graph.Document(rootOf(s)).JSON(), append(opts, schema.Strict())...)
}

func TestMaskBenchSurvivesBeingWritten(t *testing.T) {
	for _, path := range glob(t, filepath.Join(need.PublicData(t, "maskbench"), "*.json")) {
		group := readJSON[suiteGroup](t, path)
		again := rewritten(t, compile(t, string(group.Schema)))
		for i, in := range group.Tests {
			if validate(t, again, string(in.Data)).OK() != in.Valid {
				t.Errorf("%s: instance %d: valid is %v before the schema is written", filepath.Base(path), i, in.Valid)
			}
		}
	}
}

func TestDocumentIsWritten(t *testing.T) {
	for document, want := range map[string]string{
		// A definition that is used once is written in its place, and an unused one is dropped.
		`{"$id":"x:y","properties":{"z":{"$ref":"#/$defs/a"},"a":true},"title":"T","$defs":{"a":{"default":1.0},"b":{}}}`: `{"title":"T","properties":{"z":{"default":1.0},"a":true}}`,
		`{"prefixItems":[{"$ref":"#/$defs/a%20b"},{"$ref":"#/$defs/a%20b"},{"$ref":"#"}],"$defs":{"a b":false}}`:          `{"prefixItems":[{"$ref":"#/$defs/a_b"},{"$ref":"#/$defs/a_b"},{"$ref":"#"}],"$defs":{"a_b":false}}`,
		`{"type":"number","nullable":true,"minimum":0,"exclusiveMinimum":true}`:                                           `{"type":["number","null"],"exclusiveMinimum":0}`,
		`{"items":[{}],"additionalItems":false,"dependencies":{"a":["b"],"c":{}},"dependentRequired":{"a":["d"]}}`:        `{"dependentRequired":{"a":["d","b"]},"dependentSchemas":{"c":{}},"prefixItems":[{}],"items":false}`,
	} {
		expect.Equal(t, document, graph.Document(rootOf(compile(t, document))).JSON(), want)
	}
}

func TestALongChainOfReferencesIsWrittenFlat(t *testing.T) {
	definitions := map[string]any{"x": true}
	name := "x"
	for range 1100 {
		definitions[name+"x"] = map[string]any{"items": map[string]string{"$ref": "#/$defs/" + name}, "type": "array"}
		name += "x"
	}
	document, err := json.Marshal(map[string]any{"$ref": "#/$defs/" + name, "$defs": definitions})
	expect.NoError(t, err)
	checkReading(t, rewritten(t, compile(t, string(document))), "[[1]]", reask)
}

func TestComposedNodesAreWritten(t *testing.T) {
	tree, item := rootOf(compile(t, treeSchema)), rootOf(compile(t, itemSchema))
	positive := rootOf(compile(t, `{"minimum":1}`))
	composed := graph.ObjectOf([]graph.Property{
		{Name: "/child", Schema: graph.OrNull(graph.OrNull(tree))},
		{Name: "/qty", Schema: graph.AllOf(item.Property("qty"), positive)},
	}, []string{"/qty"})
	document := graph.Document(composed).JSON()
	expect.Equal(t, "mentions of null", strings.Count(document, `"null"`), 1)
	s := compile(t, document, schema.Strict())
	for reply, valid := range map[string]bool{
		`{"/qty":1,"/child":null}`:                              true,
		`{"/qty":1,"/child":{"name":"a","child":{"name":"b"}}}`: true,
		`{"/qty":1,"/child":{"name":"a","child":{"/qty":1}}}`:   false,
		`{"/qty":0}`: false, `{"/qty":1.5}`: false, `{}`: false, `{"/qty":1,"x":1}`: false,
	} {
		expect.Equal(t, reply, validate(t, s, reply).OK(), valid)
	}
}

func TestADocumentMustBeUnicode(t *testing.T) {
	_, err := schema.Compile([]byte("{\"const\":\"pay\xe9\"}"))
	expect.Error(t, err, "not valid Unicode")
	_, err = schema.Compile([]byte(`{"$ref":"a.json"}`), schema.WithDocuments(map[string][]byte{"a.json": []byte("\xff\xfe{\x00}")}))
	expect.Error(t, err, "a.json", "not valid Unicode")
}

// The inputs that the comments of the reader give as reasons.
func TestReasonsHold(t *testing.T) {
	const qty = `{"type":"object","properties":{"qty":{"type":"integer"}}}`
	for document, replies := range map[string]map[string]string{
		qty: {
			`{"qty": 1} or {"qty": 2}`:                        reask,
			`Like {"qty": 1}. Mine: {"qty": "many"}`:          reask,
			`Here: {"order": {"qty": 1}}`:                     reask,
			`{"qty": 1} and {"note": "x",`:                    reask,
			`{"qty": 1} or [{"qty": "x"}]`:                    reask,
			`{"qty": 1, "QTY": -1}`:                           reask,
			`{"qty": 1}, "b": 2`:                              reask,
			`{"a": {"b": 1}} "c": 2}`:                         reask,
			`<think>Maybe {"qty": 1}`:                         reask,
			`Maybe {"qty": 1}</think>{"qty": 2}`:              `{"qty":2}`,
			`I will write {"a": "x</think>{"qty": 2}`:         `{"qty":2}`,
			qty + ` {"qty": 2}`:                               `{"qty":2}`,
			`It starts with "{" as usual, {name}: {"qty": 2}`: `{"qty":2}`,
		},
		numbersSchema: {
			"Sources: [1, 2]": reask, "As others showed [2, 5].": reask, "The answer is [3]": reask, "The list [] is wrong.": reask,
			"[0] * 3": reask, `"sizes": [4, 2]`: reask, `{"a": [1, 2], "b":`: reask,
			"The primes are [2, 5].": "[2,5]", "Take [5, 2].": "[5,2]", "The answer is [].": "[]",
		},
		`{"type":"integer"}`: {
			"I count 3, or perhaps 4": reask, "<answer>12": reask, "`42` is wrong": reask, "42 apples": reask,
			"```\n42\n```\n```\nabout 50\n```": reask, "<think>7</think>42": "42",
			"the sum of [1, 2, 4]: <answer>7</answer>": "7",
		},
	} {
		for reply, want := range replies {
			checkReading(t, compile(t, document), reply, want)
		}
	}
}
