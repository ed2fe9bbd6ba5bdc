package schema_test

import (
	"strings"
	"testing"

	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/schema"
)

func TestNullLeavesAnOptionalPropertyOut(t *testing.T) {
	const (
		ab     = `"properties":{"a":{"type":"string"},"b":{"type":"string"}}`
		onlyA  = `{"properties":{"a":{"type":"string"}},"additionalProperties":false}`
		onlyB  = `{"properties":{"b":{"type":"string"}},"additionalProperties":false}`
		reask  = ""
		either = `{` + ab + `,"oneOf":[{"required":["a"]},{"required":["b"]}]}`
	)
	for _, c := range []struct{ document, reply, want, path string }{
		{onlyA, `{"a":null}`, `{}`, "/a"},
		{onlyA, "```json\n{A: None}\n```", `{}`, "/a"},
		{`{"items":{"properties":{"x":` + onlyA + `}}}`, `[{},{"x":{"a":null}}]`, `[{},{"x":{}}]`, "/1/x/a"},
		{shapes, `{"kind":"circle","size":1,"note":null}`, `{"kind":"circle","size":1}`, "/note"},
		{shapes, `{"kind":"circle","size":"1","note":null}`, `{"kind":"circle","size":1}`, "/note"},
		{shapes, `{"kind":"label","size":null}`, `{"kind":"label"}`, "/size"},
		{either, `{"a":null,"b":"x"}`, `{"b":"x"}`, "/a"},
		{either, `{"a":"x","b":null}`, `{"a":"x"}`, "/b"},
		{`{` + ab + `,"dependentRequired":{"a":["b"],"b":["a"]}}`, `{"a":null,"b":null}`, `{}`, "/b"},
		{`{"properties":{"a":{"type":["string","null"]},"b":{"type":"string"}}}`, `{"a":null,"b":null}`, `{"a":null}`, "/b"},
		{`{"properties":{"a":{"enum":["x"]},"b":{"type":"string"}}}`, `{"a":"null","b":"null"}`, `{"b":"null"}`, "/a"},

		{shapes, `{"kind":"circle","size":null}`, reask, ""},
		{onlyA, `{"c":null}`, reask, ""},
		{`{"items":{"type":"string"}}`, `["a",null]`, reask, ""},
		{`{` + ab + `,"minProperties":1}`, `{"a":null}`, reask, ""},
		{`{` + ab + `,"dependentRequired":{"a":["b"]}}`, `{"a":"x","b":null}`, reask, ""},
		{`{` + ab + `,"if":{"required":["a"]},"then":{"required":["b"]}}`, `{"a":"x","b":null}`, reask, ""},
		{`{"oneOf":[` + onlyA + `,` + onlyB + `]}`, `{"a":null}`, reask, ""},
		// It was meant for the first branch, and without its null would pass as the second.
		{`{"anyOf":[{"properties":{"a":{"type":"string"},"n":{"minimum":5}}},{"properties":{"z":{}},"maxProperties":1,"propertyNames":{"const":"n"}}]}`, `{"a":null,"n":1}`, reask, ""},
	} {
		verdict := validate(t, compile(t, c.document), c.reply)
		var dropped string
		for _, r := range verdict.Repairs {
			if r.Kind == "null_omitted" {
				dropped = r.Path
			}
		}
		if verdict.OK() != (c.want != reask) || verdict.OK() && verdict.Output != c.want || dropped != c.path {
			t.Errorf("%s under %.70s: got %+v", c.reply, c.document, verdict)
		}
		if validate(t, compile(t, c.document, schema.Strict()), c.reply).OK() {
			t.Errorf("%s passed under Strict", c.reply)
		}
	}
}

func TestADroppedNullIsNoFailureBesideAnother(t *testing.T) {
	verdict := validate(t, compile(t, shapes), `{"kind":"circle","size":"big","note":null}`)
	expect.Equal(t, "failures", placesOf(verdict), "/size type")
}

func TestAStrictInstructionDoesNotOfferNull(t *testing.T) {
	const document = `{"properties":{"tags":{"type":"array","items":{"type":"string","maxLength":20},"minItems":1,"uniqueItems":true}}}`
	const list = "at least 1 item; no repeated items) [string (at most 20 characters), ...]"
	expect.Contains(t, compile(t, document).Instruction(), `{"tags": (`+list+" | null}\nUse null for")
	strict := compile(t, document, schema.Strict()).Instruction()
	expect.Contains(t, strict, `{"tags": (optional; `+list+"}\nLeave out")
	if strings.Contains(strict, "null") {
		t.Errorf("got %s", strict)
	}
}

func TestACopiedNoteIsCalledOne(t *testing.T) {
	s := compile(t, `{"properties":{"a":{}},"required":["a"]}`)
	for _, reply := range []string{`{"a": [1] (at least 1 item)}`, `{"a": (at least 1 item) [1]}`, `{"a": 1 (at most 5)}`, `{"a": "x" (A name)}`} {
		expect.Contains(t, feedback(t, s, reply), "Leave out notes in parentheses")
	}
}

func TestAMissingPropertyIsAskedForOnce(t *testing.T) {
	s := compile(t, `{"properties":{"title":{"type":"string"}},"required":["title"]}`)
	if message := feedback(t, s, `{}`); strings.Count(message, "Add") != 1 {
		t.Errorf("got %s", message)
	}
}

func TestABareTrueIsTheEnumsWord(t *testing.T) {
	const words = `{"items":{"enum":["True","False"]}}`
	expect.Equal(t, "output", validate(t, compile(t, words), `[True, false]`).Output, `["True","False"]`)
	const counts = `{"items":{"enum":["1","2","007"]}}`
	expect.Equal(t, "output", validate(t, compile(t, counts), `[2, 1]`).Output, `["2","1"]`)
	expect.Equal(t, "another spelling", validate(t, compile(t, counts), `[7]`).OK(), false)
	expect.Equal(t, "failures", placesOf(validate(t, compile(t, `{"items":{"enum":["True",false]}}`), `[true]`)), "/0 enum")
}
