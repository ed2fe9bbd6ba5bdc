package schema_test

import (
	"cmp"
	"slices"
	"testing"

	"github.com/redraft-go/redraft/schema"
)

const reask = ""

func checkReading(t *testing.T, s *schema.Schema, reply, want string) {
	t.Helper()
	verdict := validate(t, s, reply)
	switch got := cmp.Or(verdict.Output, reply); {
	case want == reask && verdict.OK():
		t.Errorf("%q was accepted as %s", reply, got)
	case want == reask:
	case !verdict.OK():
		t.Errorf("%q was rejected: %+v", reply, verdict.Failures)
	case !sameJSON(got, want):
		t.Errorf("%q was read as %s, want %s", reply, got, want)
	case (verdict.Output == "") != (len(verdict.Repairs) == 0):
		t.Errorf("%q has the output %q but the repairs %+v", reply, verdict.Output, verdict.Repairs)
	}
}

func TestLabelledReplies(t *testing.T) {
	cases := replyCases(t)
	for _, c := range cases {
		t.Run(c.ID, func(t *testing.T) { checkReading(t, compile(t, string(c.Schema)), c.Reply, string(c.Value)) })
	}
	t.Logf("%d replies", len(cases))
}

const (
	itemSchema    = `{"type":"object","properties":{"sku":{"type":"string"},"qty":{"type":"integer"}},"required":["sku","qty"],"additionalProperties":false}`
	openSchema    = `{"type":"object","properties":{"topic":{"type":"string"},"pages":{"type":"integer","maximum":10}}}`
	treeSchema    = `{"type":"object","properties":{"name":{"type":"string"},"child":{"$ref":"#"}},"required":["name"],"additionalProperties":false}`
	wordsSchema   = `{"type":"array","items":{"type":"string"}}`
	numbersSchema = `{"type":"array","items":{"type":"integer"}}`
	moodSchema    = `{"enum":["positive","negative","none","very good"]}`
	shapeSchema   = `{"oneOf":[
		{"type":"object","properties":{"kind":{"const":"circle"},"radius":{"type":"number"}},"required":["kind","radius"],"additionalProperties":false},
		{"type":"object","properties":{"kind":{"const":"label"},"radius":{"type":"string"}},"required":["kind","radius"],"additionalProperties":false},
		{"type":"object","properties":{"kind":{"const":"square"},"side":{"type":"number"}},"required":["kind","side"],"additionalProperties":false}]}`
	item  = `{"sku":"A","qty":1}`
	fence = "```"
)

func TestReading(t *testing.T) {
	for document, replies := range map[string]map[string]string{
		itemSchema: {
			"~~~json\n" + item + "\n~~~":                            item,
			"`" + item + "`":                                        item,
			"'" + item + "'":                                        item,
			`"` + item + `"`:                                        item,
			"**Answer:** " + item + " :]":                           item,
			"Use { to open an object.\n" + item:                     item,
			"An empty one is {}. Yours: " + item:                    item,
			item + "\nI closed it with `}` as usual.":               item,
			item + ", as you asked.":                                item,
			item + "\nThe range is (0, 5] here":                     item,
			"- [ ] count\n- [x] report\n" + item:                    item,
			"See [#12] and {{name}}.\n" + item:                      item,
			"[2024-01-05 10:00] " + item:                            item,
			"Use {name: value} pairs.\n" + item:                     item,
			`Tags were ["a", "b"]. ` + item:                         item,
			"[INFO] Here it is [see below]: " + item:                item,
			"[THINK]{\"sku\":\"B\",\"qty\":2}[/THINK]" + item:       item,
			"<Thinking>{\"sku\":\"B\",\"qty\":2}</Thinking>" + item: item,
			"<think>I use <think> tags</think>" + item:              item,
			"<think>\n<think>\nhm</think>" + item:                   item,
			"maybe {\"sku\": \"B\n</think>\n" + item:                item,
			"maybe {\"sku\": \"B</think>" + item:                    item,
			item + "<think>{\"sku\":\"B\",\"qty\":2}</think>":       item,
			"<|channel|>analysis<|message|>{\"sku\":\"B\",\"qty\":2}<|end|><|channel|>final<|message|>" + item: item,
			fence + "go\nfunc f() { x := map[string]int{} }\n" + fence + "\n" + item:                           item,
			fence + "js\nconst item = " + item + ";\n" + fence:                                                 item,
			fence + "json\n// the item\n" + item + " // done\n" + fence:                                        item,
			`{"sku":"A","qty":1,"qty":1.0}`:                                                                    item,
			`{"sku":"A","qty":1,"QTY":1}`:                                                                      item,
			`{"sku":"A","qty":"1.0"}`:                                                                          item,
			"{\u00a0\"sku\":\"A\",\"qty\":1}":                                                                  item,
			`{‘sku’: ‘A’, ‘qty’: 1}`:                                                                           item,
			`"{'sku': 'A', 'qty': 1}"`:                                                                         item,
			item + ` {"SKU": "A", "qty": "1"}`:                                                                 item,
			`{"sku":"</think>","qty":1,}`:                                                                      `{"sku":"</think>","qty":1}`,
			`{"sku":"\\d+\.\\d+","qty":1}`:                                                                     `{"sku":"\\d+\\.\\d+","qty":1}`,
			`{"sku":"C:\users","qty":1}`:                                                                       `{"sku":"C:\\users","qty":1}`,

			item + "\n\n\"qty\": the count":               item,
			`Keys are {"sku", "qty"} in [0, 1): ` + item:  item,
			"Open with `{` or \"[\": " + item:             item,
			item + "}":                                    reask,
			item + "]":                                    reask,
			"[" + item:                                    reask,
			"{" + item + "}":                              item,
			"[..., " + item + ", ...]":                    reask,
			"[NaN, " + item:                               reask,
			item + `, "note": "x"`:                        reask,
			item + ", // more\n note: 1":                  reask,
			item + "\n{":                                  reask,
			item + " <think>wait":                         reask,
			`"item": ` + item:                             reask,
			item + ` or {sku: B, qty: 2}`:                 reask,
			item + ` Mine: {"result": {"sku": "B"}}`:      reask,
			item + ` Mine: [{"sku": "B", "qty": 2}]`:      reask,
			item + ` Mine: "{\"sku\":\"B\",\"qty\":2}"`:   reask,
			item + "\nMine:\n\"sku\": \"B\", \"qty\": 2}": reask,
			`{"qty":1,"sku":"say "}" now"}`:               reask,
			`{“sku”: “A", "x": "y”, “qty”: 1}`:            reask,
			`{'sku': '\x41', 'qty': 1}`:                   reask,
			`{"sku":"\\server\share","qty":1}`:            reask,
			`{"sku":"\ud83d","qty":1}`:                    reask,
			"{\"sku\":\"\xff\",\"qty\":1}":                reask,
			`{"sku":"A","qty":" 1"}`:                      reask,
			`{"sku":"A","qty":"+1"}`:                      reask,
			`{"sku":"A","qty":""}`:                        reask,
			`{"sku":"A","qty":1,000}`:                     reask,
			`{"sku":"A","qty":1_000}`:                     reask,
			`{"sku":"A","qty":01}`:                        reask,
			`{"sku":"A","qty":true}`:                      reask,
			`{"sku":"A" "B","qty":1}`:                     reask,
			`{"sku":"A",,"qty":1}`:                        reask,
			`{"sku":"A","qty":1 /* open }`:                reask,
		},
		openSchema: {
			`{"Pages": 99}`:                      `{"Pages": 99}`,
			"Here: {\"Pages\": 9}":               `{"pages": 9}`,
			fence + "\n{}\n" + fence:             `{}`,
			openSchema + "\n" + `{"topic": "x"}`: `{"topic": "x"}`,

			`{"pages": 1, "PAGES": 99}`:       reask,
			"I would have sent {} otherwise.": reask,
			fence + openSchema + fence:        reask,
			`Here: {"result": {"pages": 3}}`:  reask,
		},
		treeSchema: {
			`{first name: "a", child: {"name": "b"}, `:          reask,
			`{"name" "a", "child": {"name": "b"}`:               reask,
			`"name": "a", "child": {"name": "b"}`:               reask,
			`{name = "a", child = {"name": "b"}`:                reask,
			`{"name": "a "}" b", "child": {"name": "b"}`:        reask,
			`{"name": "a</think>", "child": {"name": "b"}`:      reask,
			`{..., "child": {"name": "b"}`:                      reask,
			"{\"x\": 1 // }\n \"y\": 2 // }\n, y: {name: 'b'} ": reask,
		},
		wordsSchema: {
			"None found: []":                   `[]`,
			`As []string: ["a"]`:               `["a"]`,
			`From [1, 2] and data["k"]: ["a"]`: `["a"]`,
			`["a"] [Smith, 2020]`:              `["a"]`,

			`["a"], "b"]`:                             reask,
			`Like ["x"]. Answer: [dill, sage]`:        reask,
			`Like ["x"]. Answer: [dill]`:              reask,
			`Like ["x"]. Answer: {"items": ["a"]}`:    reask,
			"[\"a\", // ... and 20 more\n]":           reask,
			`["a</think>[]`:                           reask,
			`[1, 2]`:                                  reask,
			"I cannot do that. The list [] is wrong.": reask,
			"- [ ] nothing yet":                       reask,
		},
		numbersSchema: {
			"The primes are [2, 3, 5].":      `[2,3,5]`,
			"Per [2], we get [4, 8, 15].":    `[4,8,15]`,
			"Here:\n[7]":                     `[7]`,
			"By [1], the year is [2019].":    `[2019]`,
			"[1999, 2004]\nSource: [1]":      `[1999,2004]`,
			"[1999]\n\n[1] Smith\n[2] Jones": `[1999]`,
			fence + "json [3]" + fence:       `[3]`,
			"As in [1-3]: [10, 5]":           `[10,5]`,

			"The sources [1, 2] name no years.": reask,
			"Like [10, 5]. Answer: [7]":         reask,
			"[1, 2], 3":                         reask,
			"[1, 2] + [3]":                      reask,
			"[0, 0] * 3":                        reask,
			"[[1, 2], [3":                       reask,
		},
		moodSchema: {
			"Very Good":                          `"very good"`,
			"None":                               `"none"`,
			"'positive'":                         `"positive"`,
			"`positive`":                         `"positive"`,
			"<think>negative?</think>\npositive": `"positive"`,
			"It is upbeat. <answer>positive</answer>": `"positive"`,
			fence + "\npositive\n" + fence:            `"positive"`,
			fence + "positive" + fence:                `"positive"`,

			"not positive":                                     reask,
			"positive\nnegative":                               reask,
			`"positive" or "negative"`:                         reask,
			`It is "positive".`:                                reask,
			"<think>positive</think>":                          reask,
			`{"mood": "positive"}`:                             reask,
			"<answer>positive</answer><answer>unsure</answer>": reask,
		},
		`{"type":"integer"}`: {
			"The sum of [3, 1, 2]:\n" + fence + "\n6\n" + fence: `6`,
			`"42"`:                  `42`,
			"<answer> 42 </answer>": `42`,
			"\ufeff42":              `42`,
			"<think>41</think>42":   `42`,
			fence + "json\n42\n":    `42`,
			"<answer>" + fence + "\n42\n" + fence + "</answer>": `42`,

			"The answer is 42":                  reask,
			"42 apples":                         reask,
			fence + "json\n42":                  reask,
			"<answer>42":                        reask,
			fence + "sh\nls\n" + fence + "\n42": reask,
			fence + "\n1\n" + fence + " or " + fence + "\n2\n" + fence: reask,
			"<answer>1</answer> <answer>2 or 3, {I think}</answer>":    reask,
		},
		`{"propertyNames":{"enum":["en","fr"]},"additionalProperties":{"type":"string"}}`: {
			`{"EN":"a"}`: `{"en":"a"}`,
		},
		`{"properties":{"id":{"type":"integer"}},"additionalProperties":{"type":"string"}}`: {
			`{"id":1,"ID":"a",}`: `{"id":1,"ID":"a"}`,
		},
		shapeSchema: {
			`{"Kind":"Circle","radius":"2"}`: `{"kind":"circle","radius":2}`,
			`{"kind":"Label","radius":"2"}`:  `{"kind":"label","radius":"2"}`,
		},
		`{"anyOf":[{"properties":{"a":{"type":"integer"},"b":{"type":"string"}}},{"properties":{"a":{"type":"string"},"b":{"type":"integer"}}}]}`: {
			`{"a":"1","b":"2"}`: reask,
		},
		`{"properties":{"n":{"anyOf":[{"enum":["auto"]},{"type":"integer"}]},"m":{"type":["integer","null"]}}}`: {
			`{"n":"AUTO","m":"4"}`: `{"n":"auto","m":4}`,
			`{"n":"4"}`:            reask,
			`{"m":"null"}`:         `{"m":null}`,
		},
	} {
		s := compile(t, document)
		for reply, want := range replies {
			checkReading(t, s, reply, want)
		}
	}
}

func TestRepairsAreRecorded(t *testing.T) {
	verdict := validate(t, compile(t, itemSchema), "<think>hm</think>Here:\n```json\n{SKU: 'A', \"qty\": \"2\",}\n```")
	var got []string
	for _, r := range verdict.Repairs {
		got = append(got, r.Kind+r.Path)
	}
	want := []string{"reasoning", "fence", "prose", "bare_key", "quotes/SKU", "trailing_comma", "key_case/sku", "quoted_scalar/qty"}
	if !slices.Equal(got, want) || verdict.Output != `{"sku":"A","qty":2}` {
		t.Errorf("got %q and %s, want %q", got, verdict.Output, want)
	}
}

func TestStrictRepairsNothing(t *testing.T) {
	s := compile(t, itemSchema, schema.Strict())
	checkReading(t, s, " "+item+"\r\n", item)
	for _, reply := range []string{fence + item + fence, "\ufeff" + item, `{"sku":"A","qty":"1"}`, `{"sku":"A","qty":1,}`, `{"sku":"A","qty":1,"qty":2}`} {
		checkReading(t, s, reply, reask)
	}
}
