package main

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/internal/testing/loopback"
)

func TestCheck(t *testing.T) {
	inFolder(t,
		"specs/sum.yaml", "schema: ../sum.json\ncriteria:\n  - rule: a + b == c\n  - {rule: a < 5, advisory: true}\n  - {rule: b >= 0, final: true, hint: Never.}",
		"sum.json", `{"type":"object","required":["a","b","c"]}`,
		"label.yaml", "criteria:\n  - match: '^[a-z]+$'",
		"typo.yaml", "schema:\n  requierd: [a]",
		"found.yaml", "criteria:\n  - grounded: true",
		"marked.yaml", "schema: {additionalProperties: {x-grounded: true}}",
		"lint.yaml", "criteria:\n  - command: [gofmt, -e]",
		"judged.yaml", "criteria:\n  - {judge: Be kind, threshold: 0.5}",
		"good.json", "\ufeff{\"a\": 0.1,\r\n\"b\": 0.2, \"c\": 0.3}\r\n",
		"off.json", `{"a":0.1,"b":0.2,"c":0.31}`,
		"large.json", "```json\n{\"a\":7,\"b\":1,\"c\":8}\n```",
		"negative.json", `{"a":1,"b":-1,"c":0}`,
		"label.txt", "spam\r\n",
		"source.txt", "0.1 and 0.2 make 0.3",
	)
	judge := loopback.Script(t, loopback.OpenAI, loopback.Reply{Text: `{"reason":"Too curt.","score":0.1}`})
	for _, c := range []struct {
		line string
		code int
		want string
	}{
		{"check specs/sum.yaml", 0, "ok   specs/sum.yaml"},
		{"check specs/sum.yaml good.json", 0, "ok   good.json"},
		{"check specs/sum.yaml good.json off.json", 1, "FAIL off.json\n     Your previous output failed the following criteria:\n     1. /a (rule): `a + b == c` must hold, but a + b is 0.3, and c is 0.31."},
		{"check specs/sum.yaml large.json", 0, "advisory: /a (rule)"},
		{"check specs/sum.yaml negative.json", 1, "final: /b (rule): Never."},
		{"check specs/sum.yaml -", 1, "FAIL -"},
		{"check specs/sum.yaml absent.json off.json", 2, "FAIL off.json"},
		{"check label.yaml label.txt", 0, "ok"},
		{"check typo.yaml", 2, `redraft: typo.yaml:2: unknown schema keyword "requierd"; did you mean "required"?`},
		{"check absent.yaml", 2, "absent.yaml"},
		{"check found.yaml good.json", 2, "-source"},
		{"check marked.yaml good.json", 2, "-source"},
		{"check found.yaml good.json -source source.txt", 0, "ok"},
		{"check -source source.txt marked.yaml off.json", 1, "/c (grounded)"},
		{"check lint.yaml", 0, "ok"},
		{"check lint.yaml label.txt", 2, "-allow-commands"},
		{"check -allow-commands lint.yaml off.json", 1, "(gofmt)"},
		{"check judged.yaml", 0, "ok"},
		{"check judged.yaml label.txt", 2, "give -model"},
		{"check judged.yaml label.txt -model m -url " + judge.URL, 1, "Too curt."},
		{"check", 2, "usage: redraft check"},
		{"check -nope a", 2, "not defined: -nope"},
		{"help check", 0, "-source file"},
		{"run -h", 0, "-concurrency"},
		{"version", 0, " go1."},
		{"", 2, "The commands are"},
		{"chekc", 2, `unknown command "chekc"`},
	} {
		t.Run(c.line, func(t *testing.T) { expect.Contains(t, redraft(t, c.code, c.line), c.want) })
	}
}

func TestTheExamplesExpectedValuesPassItsSpec(t *testing.T) {
	const name = "../../examples/receipts/receipt.yaml"
	source, count := t.TempDir()+"/source.txt", 0
	eachLine(t, "../../examples/receipts/notes.jsonl", func(note struct {
		Text     string
		Expected json.RawMessage
	}) {
		count++
		write(t, source, note.Text)
		var printed strings.Builder
		if run([]string{"check", "-source", source, name, "-"}, strings.NewReader(string(note.Expected)), &printed, os.Stderr) != 0 {
			t.Errorf("%s\n%s", note.Text, &printed)
		}
	})
	expect.Equal(t, "notes", count, 20)
	expect.Contains(t, read(t, "../../docs/specs.md"), read(t, name))
}

func TestCheckRefusesUTF16WithNoMark(t *testing.T) {
	inFolder(t, "spec.yaml", "criteria: [{no_match: key}]", "reply.txt", "k\x00e\x00y\x00")
	expect.Contains(t, redraft(t, 2, "check spec.yaml reply.txt"), "save the file as UTF-8")
}
