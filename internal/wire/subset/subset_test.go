package subset_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

// holding returns a closed object whose one required property is schema.
func holding(schema string) string {
	return `{"type":"object","properties":{"v":` + schema + `},"required":["v"],"additionalProperties":false}`
}

func repeated(n int, format string) string {
	items := make([]string, n)
	for i := range items {
		items[i] = fmt.Sprintf(format, i)
	}
	return strings.Join(items, ",")
}

const (
	same    = "same"    // as the schema
	nothing = "nothing" // no schema is sent
)

func TestKeywords(t *testing.T) {
	tests := []struct{ name, schema, openAI, anthropic, ollama string }{
		{"annotations", `{"title":"T","type":"string","default":"a","description":"Why."}`,
			`{"type":"string","description":"Why."}`, `{"type":"string","description":"Why."}`, `{"type":"string","description":"Why."}`},
		{"bounds keep their digits", `{"type":"integer","minimum":1,"maximum":9007199254740993}`, same, `{"type":"integer"}`, same},
		{"bounds past int64", `{"type":"integer","minimum":0,"maximum":18446744073709551615}`,
			`{"type":"integer","minimum":0}`, `{"type":"integer"}`, `{"type":"integer","minimum":0}`},
		{"one long bound alone", `{"type":"integer","minimum":8011}`, `{"type":"integer"}`, `{"type":"integer"}`, `{"type":"integer"}`},
		{"a fraction bounds an integer", `{"type":"integer","exclusiveMaximum":2.5}`, `{"type":"integer"}`, `{"type":"integer"}`, `{"type":"integer"}`},
		{"a fraction bounds a number", `{"type":"number","exclusiveMaximum":2.50}`, same, `{"type":"number"}`, same},
		{"only long integers", `{"type":"integer","minimum":100000000000000000}`, nothing, `{"type":"integer"}`, nothing},
		{"lengths", `{"type":"string","minLength":2,"maxLength":9}`, `{"type":"string"}`, `{"type":"string"}`, `{"type":"string"}`},
		{"item counts", `{"type":"array","items":{"type":"null"},"minItems":2,"maxItems":3}`,
			same, `{"type":"array","items":{"type":"null"},"minItems":1}`, same},
		{"format", `{"type":"string","format":"email"}`, same, same, `{"type":"string"}`},
		{"format uri", `{"type":"string","format":"uri"}`, `{"type":"string"}`, same, `{"type":"string"}`},
		{"exact enum", `{"type":"integer","enum":[9007199254740993,2]}`, same, same, same},
		{"enum that a server would round", `{"enum":[123456789012345678901234]}`, nothing, nothing, nothing},
		{"map", `{"type":"object","additionalProperties":{"type":"integer"}}`, same, nothing, same},
		{"bare object", `{"type":"object"}`,
			`{"type":"object","additionalProperties":true}`, nothing, `{"type":"object","additionalProperties":true}`},
		{"silent on other keys", `{"type":"object","properties":{"z":{"type":"null"},"a":{"type":"null"}},"required":["a"]}`,
			same, `{"type":"object","properties":{"z":{"type":"null"},"a":{"type":"null"}},"required":["a"],"additionalProperties":false}`, same},
	}
	for _, test := range tests {
		for i, p := range providers() {
			want := []string{test.openAI, test.anthropic, test.ollama}[i]
			if want == same {
				want = test.schema
			}
			switch got, ok := p.rewrite([]byte(holding(test.schema))); {
			case ok != (want != nothing), ok && string(got.Schema) != holding(want):
				t.Errorf("%s, %s: got %s, want v to be %s", p.name, test.name, got.Schema, want)
			}
		}
	}
}

func TestComposition(t *testing.T) {
	for schema, want := range map[string]string{
		`{"const":"a"}`:                                                   `{"type":"string","enum":["a"]}`,
		`{"type":["string","null"]}`:                                      `{"anyOf":[{"type":"string"},{"type":"null"}]}`,
		`{"enum":["a",1,null]}`:                                           `{"anyOf":[{"type":"string","enum":["a"]},{"type":"number","enum":[1]},{"type":"null"}]}`,
		`{"oneOf":[{"type":"null"},false]}`:                               `{"type":"null"}`,
		`{"type":"string","not":{"const":"a"}}`:                           `{"type":"string"}`,
		`{"allOf":[{"type":"number"},{"type":"integer"}]}`:                `{"type":"integer"}`,
		`{"type":"string","oneOf":[{"format":"date"},{"format":"uuid"}]}`: `{"anyOf":[{"type":"string","format":"date"},{"type":"string","format":"uuid"}]}`,
		`{"type":"array","prefixItems":[{"type":"string"},{"type":"boolean"}],"items":false}`: `{"type":"array","items":{"anyOf":[{"type":"string"},{"type":"boolean"}]}}`,
	} {
		for _, p := range providers() {
			if got, _ := p.rewrite([]byte(holding(schema))); string(got.Schema) != holding(want) {
				t.Errorf("%s, %s: got %s, want v to be %s", p.name, schema, got.Schema, want)
			}
		}
	}
}

func TestPatterns(t *testing.T) {
	for pattern, want := range map[string]string{
		`^INV-\d{4}$`:        `^INV-[0-9]{4}$`,
		`^(?:ab|cd)+\.\w*$`:  `^(ab|cd)+[.][0-9A-Z_a-z]*$`,
		`^[a-z-]{2,}(-x)?$`:  `^[a-z-]{2,}(-x)?$`,
		`^\$[0-9]{1,3}[Kk]$`: `^[$][0-9]{1,3}[Kk]$`,
		`[0-9]+`:             "", // a grammar would anchor it
		`^a|b$`:              "",
		`^.+$`:               "", // it would let a bare quote into the JSON
		`^[^,]+$`:            "",
		`^(?!x)[a-z]+$`:      "",
		`^[a-z]{1,5000}$`:    "",
		`^([a-z]*)*$`:        "",
		`^[a-z]+\s[a-z]+$`:   "",
		`^[a-z]+\\[a-z]+$`:   "",
		`^[[:alpha:]]$`:      "",
		`^\bword\b$`:         "",
	} {
		quoted, _ := json.Marshal(pattern)
		wantSchema := `{"type":"string"}`
		if want != "" {
			wantSchema = `{"type":"string","pattern":"` + want + `"}`
		}
		if got, _ := ollama([]byte(`{"type":"string","pattern":` + string(quoted) + `}`)); string(got.Schema) != wantSchema {
			t.Errorf("%s: got %s, want %s", pattern, got.Schema, wantSchema)
		}
	}
}

func TestValidAnswersStayValid(t *testing.T) {
	const tree = `{"type":"object","properties":{"kids":{"type":"array","items":{"$ref":"#"}}},"required":["kids"],"additionalProperties":false}`
	tests := []struct{ name, schema, valid, invalid, sentBy string }{
		{"recursion through the root", tree, `{"kids":[{"kids":[]}]}`, `{"kids":[{"kids":[1]}]}`, "OpenAI Ollama"},
		{"a reference at the root", `{"$ref":"#/$defs/a~1b%20c","$defs":{"a/b c":` + holding(`{"type":"string"}`) + `}}`,
			`{"v":"x"}`, `{"v":1}`, "OpenAI Anthropic Ollama"},
		{"draft 7 ignores what is beside a reference",
			`{"$schema":"http://json-schema.org/draft-07/schema#","definitions":{"n":{"type":"integer"}},"properties":{"v":{"$ref":"#/definitions/n","maximum":1}}}`,
			`{"v":5}`, `{"v":"x"}`, "OpenAI Anthropic Ollama"},
		{"an array", `{"type":"array","items":{"type":"string"}}`, `["a"]`, `[1]`, "Anthropic Ollama"},
		{"a union at the root", `{"oneOf":[` + holding(`{"const":1}`) + `,{"type":"null"}]}`, `null`, `{"v":2}`, "Anthropic Ollama"},
		{"any value", holding(`true`), `{"v":[1,[{"a":null}],"s"]}`, `{}`, "OpenAI Ollama"},
		{"allOf joins properties", `{"allOf":[{"properties":{"a":{"type":"string"}}},{"properties":{"b":{"type":"string"}},"required":["a"]}]}`,
			`{"a":"x","b":"y"}`, `{"b":"y"}`, "OpenAI Anthropic Ollama"},
		{"a key that only a condition declares", `{"properties":{"a":{"type":"boolean"}},"if":{"required":["a"]},"then":{"required":["b"]}}`,
			`{"a":true,"b":1}`, `{"a":1}`, "OpenAI Ollama"},
		{"a required key that is not declared", `{"properties":{"a":{"type":"boolean"}},"required":["b"]}`, `{"b":1}`, `{}`, "OpenAI Ollama"},
		{"patternProperties", `{"type":"object","patternProperties":{"^x":{"type":"integer"}},"additionalProperties":false}`,
			`{"x1":1}`, `{"x1":"s"}`, "OpenAI Ollama"},
		{"keys of two branches at once", holding(`{"type":"object","anyOf":[{"properties":{"a":{"type":"null"}}},{"properties":{"b":{"type":"null"}}}]}`),
			`{"v":{"a":null,"b":null}}`, `{"v":1}`, "OpenAI Ollama"},
		{"properties named like keywords", `{"properties":{"$id":{"type":"string"},"enum":{"$ref":"#/properties/$id"}},"required":["enum"]}`,
			`{"$id":"a","enum":"b"}`, `{"enum":1}`, "OpenAI Anthropic Ollama"},
		{"microseconds", holding(`{"type":"string","format":"date-time"}`), `{"v":"2026-01-02T03:04:05.123456+01:00"}`, `{"v":"noon"}`, "OpenAI Anthropic Ollama"},
	}
	for _, test := range tests {
		for _, p := range providers() {
			t.Run(p.name+"/"+test.name, func(t *testing.T) {
				got, ok := p.rewrite([]byte(test.schema))
				if ok != strings.Contains(test.sentBy, p.name) {
					t.Fatalf("sent is %t: %s", ok, got.Schema)
				}
				if !ok {
					return
				}
				sent, err := compile(got.Schema)
				if err == nil {
					err = checkRules(p, got)
				}
				if err != nil {
					t.Fatalf("%s: %v", got.Schema, err)
				}
				valid, _ := decode([]byte(test.valid))
				invalid, _ := decode([]byte(test.invalid))
				if err := sent.Validate(valid); err != nil || sent.Validate(invalid) == nil {
					t.Errorf("%s does not tell %s from %s: %v", got.Schema, test.valid, test.invalid, err)
				}
			})
		}
	}
}

func closedObject(n int, property string, required bool) string {
	var names string
	if required {
		names = repeated(n, `"p%d"`)
	}
	return `{"type":"object","properties":{` + repeated(n, `"p%d":`+property) + `},"required":[` + names + `],"additionalProperties":false}`
}

func nested(depth int) string {
	schema := `{"type":"string"}`
	for range depth {
		schema = holding(schema)
	}
	return schema
}

func TestOpenAIStrict(t *testing.T) {
	for name, test := range map[string]struct{ strict, loose string }{
		"optional":    {closedObject(1, `{"type":["string","null"]}`, true), closedObject(1, `{"type":["string","null"]}`, false)},
		"other keys":  {nested(1), `{"type":"object","properties":{"v":{"type":"string"}},"required":["v"]}`},
		"nesting":     {nested(10), nested(11)},
		"properties":  {closedObject(5000, `{"type":"null"}`, true), closedObject(5001, `{"type":"null"}`, true)},
		"enum values": {holding(`{"enum":[` + repeated(1000, `%d`) + `]}`), holding(`{"enum":[` + repeated(1001, `%d`) + `]}`)},
		"long enum":   {holding(`{"enum":[` + repeated(250, `"%0100d"`) + `]}`), holding(`{"enum":[` + repeated(251, `"%0100d"`) + `]}`)},
		"text":        {holding(`{"enum":[` + repeated(119, `"%01000d"`) + `]}`), holding(`{"enum":[` + repeated(120, `"%01000d"`) + `]}`)},
	} {
		if got, ok := openAI([]byte(test.strict)); !ok || !got.Strict {
			t.Errorf("%s: within the limit, sent is %t and strict is %t", name, ok, got.Strict)
		}
		if got, ok := openAI([]byte(test.loose)); !ok || got.Strict {
			t.Errorf("%s: past the limit, sent is %t and strict is %t", name, ok, got.Strict)
		}
	}
}

func TestAnthropicLimits(t *testing.T) {
	for name, test := range map[string]struct{ within, past string }{
		"optional": {closedObject(24, `{"type":"string"}`, false), closedObject(25, `{"type":"string"}`, false)},
		"unions":   {closedObject(16, `{"type":["string","null"]}`, true), closedObject(17, `{"type":["string","null"]}`, true)},
	} {
		_, within := anthropic([]byte(test.within))
		_, past := anthropic([]byte(test.past))
		if !within || past {
			t.Errorf("%s: sent is %t within the limit and %t past it", name, within, past)
		}
	}
}

func TestNoRewrite(t *testing.T) {
	for name, schema := range map[string]string{
		"empty": ``, "broken": `{"type":`, "true": `true`, "anything": `{}`, "two values": `{"type":"object"} 1`,
		"a loop of references": `{"$ref":"#"}`,
		"a loop of unions":     `{"anyOf":[{"$ref":"#"}]}`,
		"custom metaschema":    `{"$schema":"https://example.com/meta","type":"object"}`,
		"too deep":             nested(400),
		"exponential":          `{"allOf":[` + repeated(40, `{"anyOf":[{"type":"object","minProperties":%d},{"type":"object"}]}`) + `]}`,
	} {
		for _, p := range providers() {
			if got, ok := p.rewrite([]byte(schema)); ok {
				t.Errorf("%s, %s: sent %.200s", p.name, name, got.Schema)
			}
		}
	}
}

func TestSharedDefinitionsStayShared(t *testing.T) {
	var defs []string
	for i := range 40 { // 2^40 leaves, if written out
		defs = append(defs, fmt.Sprintf(`"n%d":%s`, i, closedObject(2, fmt.Sprintf(`{"$ref":"#/$defs/n%d"}`, i+1), true)))
	}
	schema := `{"$ref":"#/$defs/n0","$defs":{` + strings.Join(defs, ",") + `,"n40":{"type":"string"}}}`
	for _, p := range providers() {
		if got, ok := p.rewrite([]byte(schema)); !ok || len(got.Schema) > len(schema) {
			t.Errorf("%s: sent is %t, and %d bytes became %d", p.name, ok, len(schema), len(got.Schema))
		}
	}
}

// Ollama 0.24.0 crashes on a grammar over its buffer, which long paths reach with a short schema.
func TestOllamaGrammarLimit(t *testing.T) {
	under := func(name string) []byte {
		return []byte(`{"type":"object","properties":{"` + name + `":` + closedObject(60, `{"type":"string"}`, false) + `}}`)
	}
	_, short := ollama(under("a"))
	_, long := ollama(under(strings.Repeat("a", 100)))
	if !short || long {
		t.Errorf("sent is %t under a short name and %t under a long one", short, long)
	}
	got, _ := ollama([]byte(closedObject(20, `{"type":"integer","minimum":-2147483648,"maximum":2147483647}`, true)))
	if string(got.Schema) != closedObject(20, `{"type":"integer"}`, true) {
		t.Errorf("twenty wide ranges became %s", got.Schema)
	}
}
