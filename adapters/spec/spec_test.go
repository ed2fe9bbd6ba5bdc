package spec_test

import (
	"context"
	"encoding/json"
	"errors"
	"testing"

	"github.com/redraft-go/redraft/adapters/spec"
	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/internal/testing/loopback"
	"github.com/redraft-go/redraft/middleware"
	"github.com/redraft-go/redraft/middleware/retry"
)

func TestEachReadyMadeCheckCanBeDeclared(t *testing.T) {
	const source = "Acme said that the pump is sold out."
	for _, c := range []struct{ criterion, passes, fails, failure string }{
		{`match: 'OPS-\d+'`, "See OPS-1", "See above", "(match)"},
		{`no_match: '@'`, "a", "a@b", "(no_match)"},
		{"chars: {min: 2}", "ab", "a", "(chars)"},
		{"words: {min: 1, max: 2}", "a b", "a b c", "(words)"},
		{"one_of: [yes, no, 5]", "Yes.", "maybe", "(one_of)"},
		{"sections: [Cause]", "# Cause\nWear", "Wear", "(sections)"},
		{"fenced: sql\n  - match: ^SELECT", "Here:\n```sql\nSELECT 1\n```", "```sql\nSELECT 1", "(unreadable)"},
		{"quotes: true", `They said "sold out".`, `They said "in stock".`, "(quotes)"},
		{"quotes: [/claims/*]", `{"claims":["sold out"]}`, `{"claims":["out of stock"]}`, "/claims/0(quotes)"},
		{"grounded: vendor", `{"vendor":"ACME","x":"y"}`, `{"vendor":"Apex"}`, "/vendor(grounded)"},
		{"grounded: true", `{"a":["pump","note"]}`, `{"a":["out note"]}`, "/a/0(grounded)"},
		{"{words: {max: 1}, at: /tags/*}", `{"tags":["a",null]}`, `{"tags":["a","b c"]}`, "/tags/1(words)"},
	} {
		s := load(t, "criteria:\n  - "+c.criterion)
		expect.Equal(t, c.criterion+" passing", failed(judge(t, s, c.passes, source, "note")), "")
		expect.Equal(t, c.criterion+" failing", failed(judge(t, s, c.fails, source, "note")), c.failure)
	}
}

func TestWithNoSourceGroundingIsBrokenNotPassed(t *testing.T) {
	_, err := load(t, "criteria:\n  - grounded: true").Validate(t.Context(), `{"a":"b"}`)
	expect.Error(t, err, "no source")
}

func TestAModelStatesTheSchemaAndMendsThroughASpec(t *testing.T) {
	s := load(t, invoice+`criteria:
  - grounded: /vendor
  - {rule: 'sum(lines, .amount) == total', at: total, expected: the sum of the lines}`)
	server := loopback.Script(t, loopback.OpenAI,
		loopback.Reply{Text: "```json\n" + `{"vendor":"Apex","date":"May","lines":[{"amount":0.1},{"amount":0.2}],"total":0.4}` + "\n```"},
		loopback.Reply{Text: `{"vendor":"Acme","total":0.3}`})
	output, err := middleware.Model(server.Client(t), s).Call(t.Context(), "Acme billed 0.10 and 0.20 in May.")
	expect.NoError(t, err)
	expect.Equal(t, "output", output, `{"vendor":"Acme","date":"May","lines":[{"amount":0.1},{"amount":0.2}],"total":0.3}`)
	expect.Contains(t, server.Requests()[0].Body, "discount", "qty")
	expect.Contains(t, server.Requests()[1].Body, "/vendor (grounded)", "0.4 is wrong. Change it to the sum of the lines", "sum(lines, .amount) is 0.3")
	expect.Lacks(t, server.Requests()[1].Body, "discount")
}

func TestRulesRunAfterAMadeUpValueButNotAfterABrokenKeyword(t *testing.T) {
	s := load(t, "schema: {properties: {a: {type: string, x-grounded: true}, n: {maximum: 5}}}\ncriteria:\n  - rule: n == 1")
	expect.Equal(t, "made up", failed(judge(t, s, `{"a":"x","n":2}`, "y")), "/a(grounded)/n(rule)")
	expect.Equal(t, "keyword", failed(judge(t, s, `{"a":"y","n":9}`, "y")), "/n(maximum)")
}

func TestNameCapAndRoles(t *testing.T) {
	const capped = "name: mine\nmax_retries: 3\ncriteria:\n  - words: {max: 1}\n"
	for _, c := range []struct {
		source   string
		opts     []retry.Option
		name     string
		attempts int
		stop     retry.StopReason
	}{
		{capped, nil, "mine", 4, retry.StopMaxRetries},
		{capped, []retry.Option{retry.WithMaxRetries(0), retry.WithName("own")}, "own", 1, retry.StopMaxRetries},
		{"criteria:\n  - words: {max: 1}", nil, "task", 2, retry.StopMaxRetries},
		{capped + "    advisory: true", nil, "mine", 1, retry.StopAccepted},
		{capped + "    final: true", []retry.Option{retry.WithBestEffort()}, "mine", 1, retry.StopFinal},
	} {
		output := "a"
		report, err := retry.Do(t.Context(), load(t, c.source), func(context.Context, *retry.Feedback) (retry.Reply, error) {
			output += " a"
			return retry.Reply{Output: output}, nil
		}, c.opts...)
		expect.Equal(t, c.source, []any{report.Name, len(report.Attempts), report.Stop}, []any{c.name, c.attempts, c.stop})
		expect.Equal(t, "rejected", errors.Is(err, retry.ErrRejected), c.stop != retry.StopAccepted)
	}
}

func TestATypedCallTakesASpecAsItsValidator(t *testing.T) {
	type count struct {
		N int `json:"n"`
	}
	s := load(t, "max_retries: 2\ncriteria:\n  - rule: n > 2")
	server := loopback.Script(t, loopback.OpenAI, loopback.Reply{Text: `{"n":1}`}, loopback.Reply{Text: `{"n":2}`}, loopback.Reply{Text: `{"n":3}`})
	got, err := middleware.Generate[count](t.Context(), server.Client(t), "Count.", retry.WithValidator(s))
	expect.NoError(t, err)
	expect.Equal(t, "value", got.N, 3)
}

func TestAnInputStaysText(t *testing.T) {
	for _, c := range []struct{ template, input, want string }{
		{"<{{.a}}>", `{"a":"{{.b}} <i>&\"","b":"secret"}`, `<{{.b}} <i>&">`},
		{"{{.a}} {{.b}} {{.c}} {{.b.d}}", `{"a":12345678901234567890.10,"b":{"d":["<",null]},"c":null}`, `12345678901234567890.10 {"d":["<",null]} null ["<",null]`},
		{"{{fence .a}}", "{\"a\":\"```\"}", "````\n```\n````"},
		{`{{json .a}}{{with index . "note"}}{{.}}{{end}}{{if .c}}c{{end}}`, `{"a":"x","c":null}`, `"x"`},
	} {
		got, err := load(t, "schema: {}\nprompt: '"+c.template+"'").Prompt(json.RawMessage(c.input))
		expect.NoError(t, err)
		expect.Equal(t, c.template, got, c.want)
	}
	_, err := load(t, "schema: {}\nprompt: Read {{.text}}").Prompt(json.RawMessage(`{"Text":"a"}`))
	expect.Error(t, err, `no field "text"`, `did you mean "Text"?`)
	_, err = load(t, "schema: {}").Prompt("a")
	expect.Error(t, err, "no prompt")
}

func TestAPromptSaysWhatItsTemplateSays(t *testing.T) {
	const input = `{"price":149.50,"none":0,"nil":0.00,"paid":7,"due":10,"big":12345678901234567891,"tenth":0.1,"list":["a","b"],"one":1,"in":{"a":1},"s":"7,5","u":"10,5"}`
	fill := func(template string) (string, error) {
		return load(t, "schema: {}\nprompt: '"+template+"'").Prompt(json.RawMessage(input))
	}
	for template, want := range map[string]string{
		`{{.price}} {{.nil}} {{json .nil}} {{.big}}`:                                     "149.50 0.00 0.00 12345678901234567891",
		`{{printf "%.1f %.2f %03d %d %s" .price .paid .due .big .price}}`:                "149.5 7.00 010 12345678901234567891 149.50",
		`{{if .none}}a{{end}}{{if .nil}}b{{end}}{{if not .nil}}c{{end}}{{or .nil .due}}`: "c10",
		`{{lt .paid .due}} {{gt .price 5}} {{ge .due 10.0}} {{le .paid 6.5}}`:            "true true true false",
		`{{eq .tenth 0.1}} {{eq .nil 0}} {{eq .due 1 10}} {{ne .price 149.5}}`:           "true true true false",
		`{{gt .big 12345678901234567}} {{lt "a" "b"}} {{eq "07" "7"}}`:                   "true true false",
		`{{index .list .one}} {{index . "in" "a"}} {{len .list | lt 1}}`:                 "b 1 true",
		`{{or (index . "note") "no note"}}{{if not (index . "note")}}!{{end}}`:           "no note!",
	} {
		got, err := fill(template)
		expect.NoError(t, err)
		expect.Equal(t, template, got, want)
	}
	for template, cause := range map[string]string{
		`{{index . "gone"}}`:                       `no field "gone"`,
		`{{index .in "gone"}}`:                     `"gone"`,
		`{{index . "gone" | json}}`:                `no field "gone"`,
		`{{or .none (index . "gone")}}`:            `no field "gone"`,
		`{{if eq (index . "gone") 1}}a{{end}}`:     `no field "gone"`,
		`{{range index . "gone"}}a{{end}}`:         `no field "gone"`,
		`{{if .due}}{{.gone}}{{end}}`:              `no field "gone"`,
		`{{range .list}}{{$.gone}}{{end}}`:         `no field "gone"`,
		`{{$in := .}}{{fence (index $in "gone")}}`: `"gone"`,
		`{{index .list 2}}`:                        "out of range",
		`{{printf "%d" .price}}`:                   "does not suit",
		`{{lt .s .u}}`:                             "cannot compare",
	} {
		_, err := fill(template)
		expect.Error(t, err, cause)
	}
}

func TestAValueThatYAMLCutAtAHashIsRefused(t *testing.T) {
	for _, source := range []string{
		`criteria: [{chars: {min: 1}}]` + "\nprompt: Sum up {{.text}} for ticket #{{.id}} in French",
		`criteria: [{chars: {min: 1}}]` + "\nprompt: Give the item # of {{.text}}",
		`criteria: [{chars: {min: 1}}]` + "\nprompt: Read {{.text}} and give the order # and the total",
		"criteria:\n  - match: ^Fixes #\\d+$",
		"criteria:\n  - no_match: ^a # [0-9]+",
		"criteria:\n  - one_of:\n    - Room #1\n    - Hall",
		"criteria:\n  - chars: {min: 1}\n    hint: #1 is brevity",
		"schema:\n  enum:\n    - #fff\n    - red",
		"schema:\n  description: as in order #12",
	} {
		_, err := spec.Load(files("task.yaml", source), "task.yaml")
		expect.Error(t, err, "YAML ends this value at the #")
	}
	load(t, "name: a #ours\nmax_retries: 2 #enough\nprompt: Read {{.text}}  #short\nschema: #the shape\n  type: string #text\ncriteria: #all\n  - match: ^a # it starts so\n  - no_match: 'a #b' #c")
}

func TestASpecThatWasNotLoadedPassesNothing(t *testing.T) {
	for _, s := range []*spec.Spec{nil, {}} {
		_, err := middleware.Model(loopback.Script(t, loopback.OpenAI, loopback.Reply{Text: "a"}).Client(t), s).Call(t.Context(), "b")
		expect.Error(t, err, "make one with Load")
	}
}
