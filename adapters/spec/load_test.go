package spec_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/redraft-go/redraft/adapters/spec"
	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/validators"
)

func TestAFaultHasItsLineAndItsRemedy(t *testing.T) {
	rule := func(text string) string { return invoice + "criteria:\n  - rule: " + text }
	for _, c := range [][]string{
		{invoice + "max_retrys: 2", `:12: unknown key "max_retrys"; did you mean "max_retries"?`},
		{invoice + "MaxRetries: 2", `:12: unknown key "MaxRetries"; did you mean "max_retries"?`},
		{invoice + "zzz: 2\nName: x", ":12: ", "the names here are name, prompt", ":13: "},
		{invoice + "max_retries: 11", ":12: max_retries must be from 0 to 10"},
		{invoice + "max_retries: two", ":12: max_retries must be a whole number"},
		{invoice + "name: a\nname: b", `:13: the key "name" stands twice`},
		{invoice + "---\nname: a", "a second YAML document"},
		{invoice + "prompt: Read {{text}}", ":12: ", "{{.text}}"},
		{invoice + "prompt: {{.text}}", ":12: ", "single quotes"},
		{invoice + "prompt: Read this: {{.text}}", ":12: not YAML", "single quotes"},
		{"schema:\n\ttype: object", ":2: ", "tabs"},
		{"name:\u00a0a\nschema: {}", "no-break space"},
		{"```yaml\nschema: {}\n```", "Markdown fence"},
		{"name: x", "checks nothing"},
		{"# a comment\n", "the file is empty"},
		{"- a", "a spec has keys"},
		{"type: object\nproperties: {}", "this is a schema, not a spec"},
		{"name: caf\xe9\nschema: {}", "UTF-8"},
		{"schema: &a {not: *a}", "task.yaml:1"},

		{strings.Replace(invoice, "required", "requierd", 1), `:3: unknown schema keyword "requierd"; did you mean "required"?`},
		{strings.Replace(invoice, "qty: {type", "qty: {Type", 1), `:11: unknown schema keyword "Type"; did you mean "type"?`},
		{strings.Replace(invoice, "[lines, total]", "[lines, totl]", 1), `:3: "totl" is required`, `did you mean "total"?`},
		{strings.Replace(invoice, "{type: string}", "{type: strng}", 1), ":5: ", "strng"},
		{strings.Replace(invoice, "{type: string}", "{type: [string, null]}", 1), ":5: ", `write "null" in quotes`},
		{strings.Replace(invoice, "{type: string}", "{x-groundd: true}", 1), ":5: ", `did you mean "x-grounded"?`},
		{"schema:\n  type: object\n  zone: {type: string}", ":3: ", "a field goes under properties"},
		{"schema:\n  format: datetime", ":2: ", `did you mean "date-time"?`},
		{"schema: {enum: [007, 010]}", "007 is not a plain decimal number"},
		{"schema: absent.json", ":1: cannot read the schema", "absent.json"},

		{rule("sum(lines, .amont) == total"), ":13: ", `no field "amont" in /lines/*; did you mean "amount"?`},
		{rule("sum(lines, .amount) == totl"), ":13: ", `no field "totl" in the output; did you mean "total"?`},
		{rule("sum(lines, amount) == total"), "write .amount"},
		{rule("lines[0].amont > 0"), `no field "amont" in /lines/0`},
		{rule("let big = filter(lines, .qty > 1); all(big, .prise > 0)"), `did you mean "price"?`},
		{rule("total.cents > 0"), "/total is of type number"},
		{rule("summ(lines) == total"), `no function "summ"; did you mean "sum"?`},
		{rule("sum(lines, .amount) = total"), ":13: ", "="},
		{rule("sum(lines, .amount)"), "must be true or false"},
		{rule("vendor > 5"), "/vendor is of type string", "float()"},
		{rule("round(total, 1, 2) > 0"), "round cannot take 3"},
		{rule("all(lines, # != nil)"), "YAML ends the rule at #"},
		{rule("! (total > 0)"), "starts with !"},
		{rule("total > 0\n    at: /totl"), ":14: ", `did you mean "total"?`},
		{rule("total > 0\n    at: lines[*].amount"), ":14: ", "/lines/*/amount"},
		{rule("total > 0\n    at: /lines/amount"), "write /lines/*/amount"},
		{rule("total > 0\n    advisry: true"), `:14: unknown key "advisry"; did you mean "advisory"?`},
		{rule("total > 0\n    advisory: true\n    final: true"), "both advisory and final"},
		{rule("total > 0\n    final: yes"), "final must be true or false"},
		{rule("total > 0\n    match: x"), "two criteria"},

		{invoice + "criteria:\n  - grounded: [/vendr]", `:13: the schema has no field "vendr"`},
		{invoice + "criteria:\n  - words: {max: 5}\n    at: /total", "words checks text"},
		{"criteria:\n  - wrods: {max: 5}", `:2: unknown criterion "wrods"; did you mean "words"?`},
		{"criteria:\n  words: {max: 5}", "start each criterion with a dash"},
		{"criteria:\n  - words: 5", "{min: 1, max: 50}"},
		{"criteria:\n  - words: {min: 9, max: 5}", "at least min"},
		{"criteria:\n  - match: '('", ":2: match: "},
		{"criteria:\n  - one_of: a, b", "a list, as in [a, b]"},
		{"criteria:\n  - judge: kind\n    threshold: 0.5", "Loader.Judge"},
	} {
		t.Run(c[len(c)-1], func(t *testing.T) {
			_, err := spec.Load(files("task.yaml", c[0]), "task.yaml")
			expect.Error(t, err, c[1:]...)
		})
	}
}

func TestAFaultInAnotherFileNamesThatFile(t *testing.T) {
	fsys := files(
		"specs/task.json", "{\n\t\"name\": \"\\ud83e\\uddfe\",\n\t\"schema\": \"../shapes/order.yaml\"\n}",
		"shapes/order.yaml", "properties:\n  line: {$ref: line.json}",
		"shapes/line.json", "{\n  \"type\": \"integer\",\n  \"minimun\": 1\n}",
	)
	_, err := spec.Load(fsys, "specs/task.json")
	expect.Error(t, err, `shapes/line.json:3: unknown schema keyword "minimun"; did you mean "minimum"?`)

	fsys["shapes/line.json"].Data = []byte(`{"type": "integer", "minimum": 1}`)
	s, err := spec.Load(fsys, "specs/task.json")
	expect.NoError(t, err)
	expect.Equal(t, "name", s.Name(), "🧾")
	expect.Equal(t, "failures", failed(judge(t, s, `{"line": 0}`)), "/line(minimum)")

	for source, want := range map[string]string{
		"{\n\"schema\": {},\n\"critera\": []}": `task.json:3: unknown key "critera"`,
		"{\n\"schema\": {},\n\"schema\": {}}":  `task.json:3: the key "schema" stands twice`,
		"{\n\"schema\": {},\n}":                "task.json:3: not JSON",
	} {
		_, err := spec.Load(files("task.json", source), "task.json")
		expect.Error(t, err, want)
	}
}

func TestASpecAsPeopleSaveItIsTheSameSpec(t *testing.T) {
	clean := "prompt: |\n  Café\n  {{.text}}\n" + invoice + "criteria:\n  - rule: total > 0.5\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	expect.NoError(t, err)
	want := load(t, clean).Fingerprint()
	for name, source := range map[string]string{
		"BOM and CRLF":   "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"UTF-16":         utf16,
		"marks, comment": "# ours\n---\n" + clean + "---\n",
		"name and cap":   clean + "name: other\nmax_retries: 3",
		"anchor, merge":  strings.Replace(strings.Replace(clean, "vendor: {", "vendor: &text {", 1), "date: {type: string}", "date: {<<: *text}", 1),
	} {
		expect.Equal(t, name, load(t, source).Fingerprint(), want)
	}
	for _, edit := range [][2]string{{"Café", "Bar"}, {"0.5", "0.6"}, {"integer", "number"}} {
		if load(t, strings.Replace(clean, edit[0], edit[1], 1)).Fingerprint() == want {
			t.Errorf("the fingerprint misses %s", edit[1])
		}
	}
}

func TestACommandRunsOnlyIfAllowed(t *testing.T) {
	fsys := files("task.yaml", "criteria:\n  - command: [gofmt, -e]\n    timeout: 5m\n    name: syntax")
	_, err := spec.Load(fsys, "task.yaml")
	expect.Error(t, err, "task.yaml:2: ")
	expect.Equal(t, "ErrCommand", errors.Is(err, spec.ErrCommand), true)

	s, err := spec.Loader{AllowCommands: true}.Load(fsys, "task.yaml")
	expect.NoError(t, err)
	expect.Equal(t, "good code", failed(judge(t, s, "package a")), "")
	expect.Equal(t, "bad code", failed(judge(t, s, "package {")), "(syntax)")
}

func TestAJudgeSeesOnlyWhatPassedTheRest(t *testing.T) {
	var seen []string
	loader := spec.Loader{Judge: func(name, rubric string, threshold float64) validators.Validator {
		return validators.Scored(name, threshold, func(_ context.Context, output string) (float64, string, error) {
			seen = append(seen, rubric+": "+output)
			return 0.4, "Too curt.", nil
		})
	}}
	s, err := loader.Load(files("task.yaml", "criteria:\n  - words: {max: 2}\n  - {judge: Be kind, threshold: .5, name: tone}"), "task.yaml")
	expect.NoError(t, err)
	expect.Equal(t, "long", failed(judge(t, s, "a b c")), "(words)")
	expect.Equal(t, "short", failed(judge(t, s, "No.")), "(tone)")
	expect.Equal(t, "judged", seen, []string{"Be kind: No."})
}

func FuzzLoad(f *testing.F) {
	f.Add(invoice+"criteria:\n  - rule: all(lines, .qty * .price == .amount)\n  - {match: a, at: vendor}", `{"lines":[{}],"total":1}`)
	f.Add(`{"criteria":[{"rule":"0 < a.b[1] <= round(c / 3, 2)"}],"prompt":"{{fence .a}}"}`, `{"a":{"b":[1,2]},"c":7}`)
	f.Fuzz(func(t *testing.T, source, output string) {
		for _, name := range []string{"task.yaml", "task.json"} {
			s, err := spec.Load(files(name, source), name)
			if err != nil {
				expect.Contains(t, err.Error(), name)
				continue
			}
			_, _ = s.Validate(t.Context(), output) // it must not panic
		}
	})
}
