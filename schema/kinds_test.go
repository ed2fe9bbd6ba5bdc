package schema_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/schema"
)

const textSchema = `{"type":"object","properties":{"text":{"type":"string"},"more_text":{"type":"string"}}}`

// Each key is the source of a string. It must be read the same with and without a fence.
func TestBackslashes(t *testing.T) {
	const typed, asJSON = "typed", "JSON"
	s := compile(t, textSchema)
	for source, want := range map[string]string{
		`\frac{1}{2}`: typed, `3 \times 4`: typed, `so \boxed{41}`: typed, `$\beta + \theta$`: typed, `x \neq 0`: typed,
		`$\nu = 3$`: typed, `$a \ne b$`: typed, `\(\nu\)`: typed, `$$\tan x$$`: typed, `x \to 0`: typed, `5\text{ cm}`: typed,
		`\nabla f`: typed, `\left( a \right)`: typed, `$\bigstar$`: typed, `\fcolorbox{red}`: typed, `{\rm cm}`: typed,
		`\begin{pmatrix} 1 \\ 2 \end{pmatrix}`: typed, `\begin{matrix}a\\b\end{matrix}`: typed, `\underline{x} \rho`: typed,
		`D:\Work\logs`: typed, `\d+\.\d+`: typed, `snake\_case`: typed,

		`a\tb\nc\r\nd`: asJSON, `name\text\nid\temp`: asJSON, `Plan B:\nwait`: asJSON, `for x:\n\tfrac = 1\n\top(a)`: asJSON,
		`echo $x\ni=0\necho $y`: asJSON, `Let:\nu = 3\ne = 2\nmid = 1`: asJSON, `Q:\nwhy\nA:\tyes`: asJSON, `one\fpage two`: asJSON,
		`costs $5\nu pay $6`: asJSON, `\\frac{1}{2}\n\\[\nu = x\n\\]`: asJSON, `C:\\temp\\new\nnext`: asJSON, `Files:\nmain.go`: asJSON,
		`10%\r20%`: asJSON, `ab\bc`: asJSON,

		`\\alpha + \beta`:             `\alpha + \beta`,
		`Cost:\n\[\n\text{a} \$5\n\]`: "Cost:\n\\[\n\\text{a} \\$5\n\\]",
		`\sqrt{2}. Then:\nu = 3`:      "\\sqrt{2}. Then:\nu = 3",
		`Pay \$5.\nthanks`:            "Pay \\$5.\nthanks",

		`C:\temp`: reask, `c:\new\tab`: reask, `see D:\backup now`: reask, `E:\text`: reask, `C:\tom\notes.txt`: reask,
		`docs\readme.md`: reask, `..\tests`: reask, `%TEMP%\new`: reask, `\\nas\reports`: reask, `C:\\Users\\bo\notes.txt`: reask,
		`src\test\new`: reask, `\bcat\b`: reask, `\d+\n`: reask, `x \ne 0`: reask, `\[\nu = \pi\]`: reask, `a \bowl`: reask,
	} {
		reply := `{"text": "` + source + `"}`
		switch want {
		case asJSON:
			want = reply
		case typed:
			want = `{"text": "` + strings.ReplaceAll(source, `\`, `\\`) + `"}`
		case reask:
		default:
			value, err := json.Marshal(map[string]string{"text": want})
			expect.NoError(t, err)
			want = string(value)
		}
		checkReading(t, s, reply, want)
		checkReading(t, s, fence+"json\n"+reply+"\n"+fence, want)
	}
	checkReading(t, compile(t, textSchema, schema.Strict()), `{"text": "\frac"}`, `{"text": "\u000crac"}`)
}

func TestWhatIsNotTheAnswer(t *testing.T) {
	const draft = `{"sku":"B","qty":2}`
	for document, replies := range map[string]map[string]string{
		itemSchema: {
			"<|channel>thought\n" + draft + "<channel|>" + item + "<turn|>":              item,
			"analysisWe try " + draft + ".assistantfinal" + item:                         item,
			draft + "<|close|>think<|sep|><|open|>response<|sep|>" + item:                item,
			draft + "\n[BEGIN FINAL RESPONSE]\n" + item + "\n[END FINAL RESPONSE]":       item,
			"<|channel|>commentary <|constrain|>json<|message|>" + item + "<|return|>":   item,
			"Here is my thought process: " + draft + " Here is my response: " + item:     item,
			"<tool_call>" + draft + "</tool_call>\n" + item:                              item,
			"I need no <tool_call> here.\n" + item:                                       item,
			item + "[EOS]":                                                               item,
			item + "<|im_end|>\n<|endoftext|>":                                           item,
			fence + "python\nsave(" + draft + ")\n" + fence + "\n" + item:                item,
			fence + "python\n# the item\nitem: Item = " + item + "\n" + fence:            item,
			"The answer is " + item + " because one is left.":                            item,
			`Rows end in "x }" or start with 'a, {' there.` + "\n" + item:                item,
			item + "\nEach row ends with \"0 }\" as well.":                               item,
			`{sku:<|"|>6" pipe, {x}<|"|>,qty:1}`:                                         `{"sku":"6\" pipe, {x}","qty":1}`,
			`{"sku":"A","qty":"1.00"}`:                                                   item,
			"analysisWe try " + item:                                                     reask,
			"<|channel>thought\n" + item:                                                 reask,
			"<|channel|>final<|message|>" + draft + "<|channel|>final<|message|>" + item: reask,
			"[TOOL_CALLS]save[ARGS]" + item:                                              reask,
			"<|tool_call>call:save" + item + "<tool_call|>":                              reask,
			"<function=save>" + item + "</function>":                                     reask,
			"<|python_tag|>" + item:                                                      reask,
			"analysisSave it.assistantcommentary to=functions.save json" + item:          reask,
			" to=functions.save<|channel|>commentary json<|message|>" + item:             reask,
			"<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>save<｜tool▁sep｜>" + item:             reask,
			"<|tool_call_begin|>functions.save:0<|tool_call_argument_begin|>" + item:     reask,
			"I will save " + item + ".\n<tool_call>{}</tool_call>":                       reask,
			"Action: save\nAction Input: " + item:                                        reask,
			"Result: " + item + " (one is left)":                                         item,
			`"W, [" starts them.` + "\n" + item:                                          item,
			`Prefix: "W, [" always.` + "\n" + item:                                       item,
			"Result: " + item + " (only a guess)":                                        reask,
			`{"sku":"A[EOS]","qty":1}`:                                                   reask,
			"[TOOL_REQUEST]" + item + "[END_TOOL_REQUEST]":                               reask,
			"save(" + item + ")":                                                         reask,
			fence + "tool_code\n" + item + "\n" + fence:                                  reask,
			fence + "sh\ncurl -d '" + item + "' localhost\n" + fence:                     reask,
			fence + "python\nitem = " + item + "\nitem['qty'] += 1\n" + fence:            reask,
			"The format is `" + item + "`, but I have no count.":                         reask,
			item + " would be wrong.":                                                    reask,
			"Send a record such as " + item + ".":                                        reask,
			"Like " + item + `. Mine, {"sku":"B"}, is final.`:                            reask,
			`{"sku":"A<|im_end|>","qty":1}`:                                              reask,
			`{"sku":"\u003c|begin_of_box|\u003eA","qty":1}`:                              reask,
			`{"sku":"Stop at <|im_end|> always","qty":1}`:                                `{"sku":"Stop at <|im_end|> always","qty":1}`,
			`{"sku":"A","qty":"1.000"}`:                                                  reask,
			`{{"sku":"{{x}}","qty":1}}`:                                                  reask,
			`{{"sku":"A","qty":1}`:                                                       reask,
			`{` + item + `,` + draft + `}`:                                               reask,
		},
		moodSchema: {
			"analysisHm.assistantfinalpositive": `"positive"`, "positive[EOS]": `"positive"`, `<|"|>positive<|"|>`: `"positive"`,
			"<|think|>negative<|end|><|begin|>assistant<|content|>positive": `"positive"`,
		},
		treeSchema: {`{{"name": "a", "child": {{"name": "b"}}}}`: `{"name":"a","child":{"name":"b"}}`},
		textSchema: {
			`{"more\_text": "a"}`:                          `{"more_text":"a"}`,
			`{"text": "a", "extra": {"text": "b"}}`:        `{"text":"a","extra":{"text":"b"}}`,
			`{"text": "a\nb", "more_text": "\sqrt{2}"}`:    `{"text":"a\nb","more_text":"\\sqrt{2}"}`,
			`{"text": "x\tan y", "more_text": "\sqrt{2}"}`: `{"text":"x\\tan y","more_text":"\\sqrt{2}"}`,
			`{"text": "tmp\new", "more_text": "var\log"}`:  reask,
			`{"more\_text": "a\_b"}`:                       reask,
			`{"status": "ok", "data": [{"text": "a"}]}`:    reask,
			`{"input": "{\"text\": \"a\"}"}`:               reask,
			`{"name": "say", "arguments": {"text": "a"}}`:  reask,
			textSchema: reask,
		},
		`{"properties":{"name":{},"arguments":{}}}`: {`<tool_call>{"name":"a","arguments":{}}</tool_call>`: `{"name":"a","arguments":{}}`},
		`{"enum":["<|im_end|>","in_progress"]}`:     {`"<|im_end|>"`: `"<|im_end|>"`, `"in\_progress"`: `"in_progress"`, "in_progress<|eot_id|>": `"in_progress"`},
		`{"items":{"type":["boolean","null"]}}`:     {`["True","None","null"]`: `[true,null,null]`, `["yes"]`: reask, `[""]`: reask},
		wordsSchema: {
			`Put it between "[" and "]" please.`:        reask,
			`Options: ["a", "b"], but neither fits.`:    reask,
			`Did you mean ["a"]?`:                       reask,
			`Of ["a", "b"], I pick none.`:               reask,
			`It starts with "x, [" here.` + "\n[\"a\"]": `["a"]`,
		},
		numbersSchema: {
			"sorted([9, 4, 7]) gives [4, 7, 9].":            `[4,7,9]`,
			fence + "\nxs = [9, 4, 7]\nxs.sort()\n" + fence: reask,
			fence + "\nfor x in [9, 4]:\n  go(x)\n" + fence: reask,
			fence + "go\nfunc f() { g([9, 4]) }\n" + fence:  reask,
			"def f():\n    return [9, 4]":                   reask,
			"[sort(items=[9, 4])]":                          reask,
		},
		`{"type":"integer"}`: {
			"31</s>": "31", "31<｜end▁of▁sentence｜>": "31", "31\n<think>\n": "31", "<|START_RESPONSE|>31<|END_RESPONSE|>": "31",
			"It is <|begin_of_box|>31<|end_of_box|>.": "31", "<|im_start|>assistant\n31<|im_end|>": "31",
			"<|begin_of_box|>3": reask, "31<|im_end|> or 32": reask, "31<think>or 32": reask, `"12.000"`: reask,
		},
	} {
		s := compile(t, document)
		for reply, want := range replies {
			checkReading(t, s, reply, want)
		}
	}
}

func TestABrokenQuoteIsNotCalledCutOff(t *testing.T) {
	s := compile(t, itemSchema)
	for _, reply := range []string{`{"qty": 1, "sku": "A}`, fence + "json\n{\"qty\": 1, \"sku\": \"A\\\"\n}\n" + fence, `{"sku: 1}`} {
		expect.Contains(t, feedback(t, s, reply), "closing quote")
		expect.Lacks(t, feedback(t, s, reply), "cut off")
	}
	expect.Contains(t, feedback(t, s, `{"qty": 1, "sku": "\\frac{1}{2}`), "cut off")
}
