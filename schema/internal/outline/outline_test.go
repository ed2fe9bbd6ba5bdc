package outline_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/redraft-go/redraft/internal/testing/need"
	"github.com/redraft-go/redraft/schema"
)

const fallback = "Reply with only a JSON value that fits this JSON Schema:\n"

// instruction is empty for a document that does not compile.
func instruction(document []byte) string {
	s, _ := schema.Compile(document)
	return s.Instruction()
}

func TestOutlines(t *testing.T) {
	const value, array = "value of this shape:\n", "array of this shape:\n"
	const useNull = "\nUse null for anything that is not given. Do not guess."
	for name, c := range map[string]struct{ document, want string }{
		"closed objects": {
			`{"$schema":"https://json-schema.org/draft/2020-12/schema","type":"object","properties":{"z":{"type":"string","format":"date","description":"When it\nis due."},"a":{"type":"object","properties":{"n":{"type":"integer","minimum":1,"exclusiveMaximum":9}},"additionalProperties":false}},"required":["z"],"additionalProperties":false}`,
			"object of this shape, with no other keys:\n" +
				`{"z": string (When it is due; date as YYYY-MM-DD), "a": {"n": integer | null (at least 1; below 9)} | null}` + useNull,
		},
		"closed inside open": {
			`{"type":"array","items":{"properties":{"a":{"type":"object","properties":{"b":true},"required":["b"],"additionalProperties":false}},"required":["a"]}}`,
			array + `[{"a": (no other keys) {"b": any}}, ...]`,
		},
		"map": {
			`{"type":"object","additionalProperties":{"type":"number"},"minProperties":1}`,
			"object of this shape:\n(at least 1 property) {<any key>: number, ...}",
		},
		"other keys": {
			`{"type":"array","items":{"properties":{"a":{}},"required":["a"],"additionalProperties":{"type":"null"}}}`,
			array + `[{"a": any, <any other key>: null}, ...]`,
		},
		"enum":         {`{"type":"string","enum":["a\u003cb","c\"d"],"default":"c\"d"}`, value + `"a<b" | "c\"d" (default "c\"d")`},
		"long integer": {`{"const":12345678901234567890123}`, value + `12345678901234567890123`},
		"pattern":      {`{"type":"array","items":{"type":"string","pattern":"^\\d+$"}}`, array + `[string (matching ^\d+$), ...]`},
		"spaced":       {`{"type":"array","items":{"type":"string","pattern":"a \n"}}`, array + `[string (matching "a \n"), ...]`},
		"type list":    {`{"type":["array","null"],"items":{"type":"string"}}`, value + `[string, ...] | null`},
		"nullable":     {`{"oneOf":[{"type":"string"},{"type":"null"}]}`, value + `string | null`},
		"one of":       {`{"oneOf":[{"type":"integer"},{"minimum":2}]}`, value + `integer | any (at least 2) (fits exactly one of these)`},
		"anything":     {`true`, value + `any`},
		"shared": {
			`{"type":"array","items":{"anyOf":[{"$ref":"#/$defs/A","description":"First"},{"type":"array","items":{"$ref":"#/$defs/A"}}]},"$defs":{"A":{"type":"boolean"}}}`,
			array + `[boolean (First) | [boolean, ...], ...]`,
		},
		"recursive root": {`{"type":"array","items":{"$ref":"#"}}`, value + "<Root>\nwhere <Root> is [<Root>, ...]"},
		"mutual recursion": {
			`{"$ref":"#/definitions/A","definitions":{"A":{"properties":{"b":{"$ref":"#/definitions/B"}}},"B":{"type":"array","items":{"$ref":"#/definitions/A"}}}}`,
			value + "<A>\n" + `where <A> is {"b": [<A>, ...] | null}` + useNull,
		},
		"two of one name": {
			`{"type":"array","items":{"anyOf":[{"$ref":"#"},{"$ref":"#/$defs/Root"}]},"$defs":{"Root":{"properties":{"r":{"$ref":"#/$defs/Root"}}}}}`,
			value + "<Root>\n" + `where <Root 2> is {"r": <Root 2> | null}` + "\nwhere <Root> is [<Root> | <Root 2>, ...]" + useNull,
		},
	} {
		if got, want := instruction([]byte(c.document)), "Reply with only a JSON "+c.want; got != want {
			t.Errorf("%s:\n%s\nwant\n%s", name, got, want)
		}
	}
}

func TestWhatNoOutlineSaysIsStatedAsJSONSchema(t *testing.T) {
	doubling := `"d40":{"type":"string"}`
	for i := range 40 {
		doubling += fmt.Sprintf(`,"d%d":{"anyOf":[{"$ref":"#/$defs/d%d"},{"$ref":"#/$defs/d%[2]d"}]}`, i, i+1)
	}
	for _, document := range []string{
		`false`,
		`{"not":{"type":"string"}}`,
		`{"allOf":[{"type":"string"}]}`,
		`{"properties":{"a":{"if":{},"then":{}}}}`,
		`{"properties":{"a":false}}`,
		`{"type":"object","required":["undeclared"]}`,
		`{"type":"object","patternProperties":{"^a":{}}}`,
		`{"type":"array","items":[{"type":"string"}]}`,
		`{"type":"array","prefixItems":[{}]}`,
		`{"type":"string","enum":["a",1]}`,
		`{"type":"integer","enum":[1.5]}`,
		`{"const":1,"enum":[1,2]}`,
		`{"enum":[]}`,
		`{"type":"number","minimum":0,"exclusiveMinimum":true}`,
		`{"type":"string","anyOf":[{"minLength":1}]}`,
		`{"type":"string","properties":{"a":{}}}`,
		`{"type":"string","x-unit":"kg"}`,
		`{"$ref":"#/$defs/a","type":"string","$defs":{"a":{}}}`,
		`{"$ref":"#/$defs/a","$defs":{"a":{"$id":"elsewhere","items":{"$ref":"#"}}}}`,
		`{"$ref":"#/$defs/d0","$defs":{` + doubling + `}}`,
		`{"$ref":"#/$defs/d28","$defs":{` + doubling + `}}`,
		strings.Repeat(`{"type":"array","items":`, 500) + `{}` + strings.Repeat(`}`, 500),
	} {
		if got := instruction([]byte(document)); got != fallback+document {
			t.Errorf("%.80s gave\n%.200s", document, got)
		}
	}
}

// Changing any constraint or description of a real schema has to change its outline.
func TestRealSchemasLoseNothing(t *testing.T) {
	files, err := filepath.Glob(filepath.Join(need.PublicData(t, "maskbench"), "*.json"))
	if err != nil || len(files) == 0 {
		t.Fatalf("no schemas: %v", err)
	}
	outlined, changes := 0, 0
	for _, file := range files {
		var sample struct{ Schema map[string]any }
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		if len(data) > 12_000 || json.Unmarshal(data, &sample) != nil {
			continue // each change costs a pass over the whole schema
		}
		state := func() string {
			document, _ := json.Marshal(sample.Schema)
			// Only a strict outline tells an optional property from a required one that may be null.
			strict, _ := schema.Compile(document, schema.Strict())
			return instruction(document) + strict.Instruction()
		}
		whole := state()
		if strings.HasPrefix(whole, fallback) {
			continue
		}
		outlined++
		dropEach(sample.Schema, func(keyword string) {
			if changes++; state() == whole {
				t.Errorf("%s: the outline is the same without a %q", filepath.Base(file), keyword)
			}
		})
	}
	t.Logf("%d changes to %d schemas", changes, outlined)
	if outlined < 50 {
		t.Errorf("only %d schemas have an outline", outlined)
	}
}

// dropEach takes out, in turn, each keyword that says something.
func dropEach(node any, check func(keyword string)) {
	schema, _ := node.(map[string]any)
	for _, keyword := range []string{"description", "title", "enum", "const", "pattern", "format", "minimum", "maximum",
		"minLength", "maxLength", "minItems", "maxItems", "uniqueItems", "default", "required", "additionalProperties"} {
		value, ok := schema[keyword]
		if text := fmt.Sprint(value); !ok || text == "" || text == "[]" || text == "map[]" || keyword == "additionalProperties" && text == "true" {
			continue
		}
		delete(schema, keyword)
		check(keyword)
		schema[keyword] = value
	}
	dropIn := func(child any) {
		if child != nil {
			dropEach(child, check)
		}
	}
	properties, _ := schema["properties"].(map[string]any)
	for _, property := range properties {
		dropIn(property)
	}
	for _, keyword := range []string{"anyOf", "oneOf"} {
		branches, _ := schema[keyword].([]any)
		for _, branch := range branches {
			dropIn(branch)
		}
	}
	dropIn(schema["items"])
	dropIn(schema["additionalProperties"])
}

func FuzzInstruction(f *testing.F) {
	f.Add(`{"properties":{"a":{"$ref":"#"},"b":{"enum":[1,"x"],"description":"d"}},"required":["a"],"additionalProperties":false}`)
	f.Add(`{"$ref":"#/$defs/a","$defs":{"a":{"oneOf":[{"$ref":"#/$defs/a"},{"type":["array","null"],"items":true}]}}}`)
	f.Fuzz(func(t *testing.T, text string) {
		var document bytes.Buffer
		if json.Compact(&document, []byte(text)) != nil {
			return
		}
		got := instruction(document.Bytes())
		if len(got) > document.Len()+400 || got != instruction(document.Bytes()) {
			t.Errorf("too long, or not the same twice: %s", got)
		}
	})
}

func TestALoneScalarIsNotCalledJSON(t *testing.T) {
	for document, want := range map[string]string{
		`{"type":"string","maxLength":9}`: "Its type: string in double quotes (",
		`{"type":"integer"}`:              "Its type: integer",
		`{"type":["integer","array"]}`:    "JSON value",
	} {
		if got := instruction([]byte(document)); !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q in it", document, got, want)
		}
	}
}
