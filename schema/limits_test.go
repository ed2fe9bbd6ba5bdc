package schema_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
)

const expressionSchema = `{"$ref":"#/$defs/e","$defs":{"e":{"oneOf":[{"type":"number"},
	{"type":"object","properties":{"op":{"const":"add"},"args":{"type":"array","items":{"$ref":"#/$defs/e"}}},"required":["op","args"]},
	{"type":"object","properties":{"op":{"const":"mul"},"args":{"type":"array","items":{"$ref":"#/$defs/e"}}},"required":["op","args"]},
	{"type":"object","properties":{"op":{"const":"min"},"args":{"type":"array","items":{"$ref":"#/$defs/e"}}},"required":["op","args"]}]}}}`

func expression(depth int, leaf string) string {
	return strings.Repeat(`{"op":"mul","args":[`, depth) + leaf + strings.Repeat("]}", depth)
}

func list(n int, item string) string { return "[" + strings.Repeat(item+",", n-1) + item + "]" }

// chain is a schema in which each of 40 definitions uses the next one twice.
func chain(keyword, root string) string {
	var b strings.Builder
	for i := range 40 {
		fmt.Fprintf(&b, `"d%d":{%q:[{"$ref":"#/$defs/d%d"},{"$ref":"#/$defs/d%[3]d"}]},`, i, keyword, i+1)
	}
	return `{` + root + `"$ref":"#/$defs/d0","$defs":{` + b.String() + `"d40":{"properties":{"a":{"type":"integer"}},"maxLength":0}}}`
}

func signs(n int) string {
	rows := make([]string, n)
	for i := range rows {
		rows[i] = "[" + strings.NewReplacer("0", "1,", "1", "-1,").Replace(fmt.Sprintf("%016b", i)) + "1]"
	}
	return "[" + strings.Join(rows, ",") + "]"
}

func series(n int, format string) string {
	items := make([]string, n)
	for i := range items {
		items[i] = fmt.Sprintf(format, i)
	}
	return strings.Join(items, ",")
}

// spellings is an object with one key in n mixes of letter case.
func spellings(n int) string {
	members := make([]string, n)
	for i := range members {
		key := []byte("abcdefghijklmnopq")
		for bit := range key {
			key[bit] ^= byte((i+1)>>bit&1) << 5
		}
		members[i] = fmt.Sprintf(`"%s":%d`, key, i)
	}
	return "{" + strings.Join(members, ",") + "}"
}

type hostileCase struct {
	name, document, reply string
	// want is part of the first failure, or empty if the reply passes.
	want string
}

// hostileCases would each take v5, or a naive reader, minutes or gigabytes.
func hostileCases(n int) []hostileCase {
	const nested = `{"anyOf":[{"type":"integer"},{"type":"array","items":{"$ref":"#"}}]}`
	return []hostileCase{
		{"exponent", `{"minimum":1}`, "1e999999999", "exponent of at most 400"},
		{"exponent in prose", numbersSchema, "Here: [1e-999999999]", "exponent of at most 400"},
		{"exponent in a string", numbersSchema, `["1e999999999"]`, "an integer"},
		{"long number", `{"multipleOf":3}`, strings.Repeat("7", 5*n), "length of at most 1000"},
		{"nested arrays", nested, strings.Repeat("[", 5000) + strings.Repeat("]", 5000), "depth of at most 128"},
		{"bytes", `true`, strings.Repeat(" ", 8<<20) + "1", "at most 8388608 bytes"},
		{"failing items", `{"items":{"minimum":1}}`, list(n, "0"), "at least 1"},
		{"failing objects", `{"items":` + itemSchema + `}`, list(n, `{"sku":1,"qty":"x","z":0}`), "a string"},
		{"failing unions", `{"items":` + shapeSchema + `}`, list(n, `{"kind":"square","side":null}`), "a number"},
		{"repaired items", numbersSchema, list(n, `'1'`), ""},
		{"deep failing items", nested, strings.Repeat("[", 120) + list(n, "null") + strings.Repeat("]", 120), "an integer"},
		{"unclosed braces", itemSchema, "Well " + strings.Repeat("{ ", n*6/10), "complete JSON"},
		{"unclosed braces in words", itemSchema, strings.Repeat("so {x ", n*6/10) + item, ""},
		{"unclosed keys", itemSchema, "Well " + strings.Repeat(`{"a":`, n*6/10), "depth of at most 128"},
		{"unclosed comments", itemSchema, strings.Repeat("[/* ", n), "complete JSON"},
		{"nested asides", itemSchema, strings.Repeat("[a ", n) + item + strings.Repeat(" b]", n), "JSON"},
		{"citations", itemSchema, strings.Repeat("so [1] ", n) + item, ""},
		{"many values", itemSchema, strings.Repeat(item, n), "1000 separate"},
		{"tags", itemSchema, strings.Repeat(`<answer>"`, n), "an object"},
		{"closing tags", itemSchema, strings.Repeat(`</think>'a`, n), "JSON"},
		{"control tokens", itemSchema, strings.Repeat("<|end|> <|channel|>final<|message|>", n) + item, ""},
		{"calls", itemSchema, strings.Repeat("<tool_call>[1, 2]</tool_call>", n) + item, ""},
		{"programs", itemSchema, strings.Repeat("```js\nx = [`", n), "JSON"},
		{"backslashes", wordsSchema, `["` + strings.Repeat(`$\nu$ \\ \sqrt \text `, n) + `"]`, ""},
		{"union", expressionSchema, expression(18, "1"), ""},
		{"deep union", expressionSchema, expression(60, "1"), ""},
		{"deep union, repaired", expressionSchema, expression(60, `"1"`), ""},
		{"deep union, failing", expressionSchema, expression(60, "null"), "a number"},
		{"chained anyOf", chain("anyOf", ""), `"x"`, "0 characters"},
		{"chained allOf", chain("allOf", ""), `{"a":"1"}`, ""},
		{"chained oneOf", chain("oneOf", ""), `{"a":"x"}`, "an integer"},
		{"chained and unevaluated", chain("allOf", `"unevaluatedProperties":false,`), `{"a":1}`, "limit"},
		{"wide union", `{"items":{"oneOf":[` + series(500, `{"const":"c%d"}`) + `]}}`, list(n, `"c499"`), ""},
		{"spellings of a key", `{"required":["abcdefghijklmnopq"]}`, spellings(n), "only once"},
		{"large duplicate", `true`, `{"a":[` + list(n, "1") + `]` + strings.Repeat(`,"a":[[]]`, n) + `}`, "only once"},
		{"deep comments", `true`, strings.Repeat(`{"`+strings.Repeat("k", 300)+`":`, 120) + "[" + strings.Repeat("/**/", n) + "]" + strings.Repeat("}", 120), ""},
		{"unique signs", `{"uniqueItems":true}`, signs(n / 10), ""},
		{"backtracking", `{"pattern":"^(?=a)(a+)+$"}`, `"` + strings.Repeat("a", 60) + `!"`, "time limit"},
	}
}

// Above 100,000 values v5 is stopped at the first failing item.
func TestLargeReplyIsJudgedToItsEnd(t *testing.T) {
	s := compile(t, `{"items":{"type":"null"}}`)
	nulls := strings.Repeat("null,", 100_000)
	if verdict := validate(t, s, "["+nulls+"null]"); !verdict.OK() {
		t.Errorf("got %+v", verdict.Failures)
	}
	if failures := validate(t, s, "["+nulls+"1]").Failures; len(failures) != 1 || failures[0].Path != "/100000" {
		t.Errorf("got %+v", failures)
	}
}

func TestHostileReplies(t *testing.T) {
	for _, c := range hostileCases(10_000) {
		t.Run(c.name, func(t *testing.T) {
			verdict := validate(t, compile(t, c.document), c.reply)
			got := lines(verdict.Failures[:min(1, len(verdict.Failures))])
			if verdict.OK() != (c.want == "") || !strings.Contains(got, c.want) {
				t.Errorf("got %.300q, want %q", got, c.want)
			}
			if len(verdict.Failures) > 200 || len(verdict.Repairs) > 100 || len(got) > 2000 {
				t.Errorf("kept %d failures and %d repairs, the first of %d bytes", len(verdict.Failures), len(verdict.Repairs), len(got))
			}
		})
	}
}

func BenchmarkHostile(b *testing.B) {
	for _, c := range hostileCases(100_000) {
		b.Run(c.name, func(b *testing.B) {
			s := compile(b, c.document)
			b.ReportAllocs()
			for b.Loop() {
				validate(b, s, c.reply)
			}
		})
	}
}

// lateCancel is cancelled once it has been asked a few times.
type lateCancel struct {
	context.Context
	asked int
}

func (c *lateCancel) Err() error {
	if c.asked++; c.asked > 2 {
		return context.Canceled
	}
	return nil
}

func TestCancellationStopsValidation(t *testing.T) {
	s := compile(t, `{"items":`+shapeSchema+`}`)
	_, err := s.Validate(&lateCancel{Context: t.Context()}, list(5000, `{"kind":"square","side":1}`))
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
