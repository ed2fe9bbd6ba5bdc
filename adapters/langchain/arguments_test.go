package langchain_test

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/tmc/langchaingo/agents"
	"github.com/tmc/langchaingo/chains"
	"github.com/tmc/langchaingo/tools"

	"github.com/redraft-go/redraft/adapters/langchain"
	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/internal/testing/loopback"
	"github.com/redraft-go/redraft/middleware"
	"github.com/redraft-go/redraft/middleware/problem"
	"github.com/redraft-go/redraft/middleware/retry"
	"github.com/redraft-go/redraft/schema"
)

func TestRejectedArgumentsAreAskedForDirectly(t *testing.T) {
	type ticket struct {
		Title string `json:"title"`
		Level int    `json:"level" jsonschema:"maximum=5"`
	}
	file := func(level string) loopback.Reply {
		return calling(loopback.Call{ID: "1", Name: "file", Arguments: `{"title":"Leak","level":` + level + `}`})
	}
	text := func(s string) loopback.Reply { return loopback.Reply{Text: s} }
	for name, c := range map[string]struct {
		replies []loopback.Reply
		retries int
		// asks has a letter for each request: d if it asks directly, else o.
		asks  string
		filed int
	}{
		"a call":                  {[]loopback.Reply{file("9"), file("2"), text("done")}, 1, "odo", 1},
		"a field, as text":        {[]loopback.Reply{file("9"), text(`{"/level":2}`), text("done")}, 1, "odo", 1},
		"the service rejected it": {[]loopback.Reply{file("4"), text(`{"level":2}`), text("done")}, 1, "odo", 1},
		"declined in words":       {[]loopback.Reply{file("9"), text("done")}, 1, "od", 0},
		"declined with null":      {[]loopback.Reply{file("9"), text("null"), text("done")}, 1, "odo", 0},
		"under the cap":           {[]loopback.Reply{file("9"), file("8"), file("2"), text("done")}, 1, "odoo", 1},
		"under a higher cap":      {[]loopback.Reply{file("9"), file("8"), file("2"), text("done")}, 2, "oddo", 1},
		"with no retries":         {[]loopback.Reply{file("9"), file("2"), text("done")}, 0, "ooo", 1},
		"it may have run":         {[]loopback.Reply{file("5"), text("done")}, 1, "oo", 0},
	} {
		t.Run(name, func(t *testing.T) {
			var filed []ticket
			gated := 0
			tool := middleware.NewTool("file", "Files a ticket.", func(_ context.Context, in ticket) (string, error) {
				if in.Level > 3 {
					return "", &problem.Problem{Category: problem.InvalidInput, Detail: "level is at most 3", MayHaveRun: in.Level == 5}
				}
				filed = append(filed, in)
				return "filed", nil
			}, middleware.WithApproval(func(_ context.Context, _, input string) error {
				gated += strings.Count(input, ":2")
				return nil
			}))
			server := loopback.Script(t, loopback.OpenAI, c.replies...)
			options := []langchain.ToolAgentOption{retry.WithMaxRetries(c.retries), langchain.WithSystemPrompt("A leak has level 2, and a flood level 8.")}
			expect.Equal(t, "answer", runAgent(t, server, []tools.Tool{tool}, options...), "done")

			var asks string
			for _, r := range server.Requests() {
				asks += map[bool]string{true: "d", false: "o"}[strings.Contains(r.Body, opening)]
			}
			expect.Equal(t, "asks", asks, c.asks)
			expect.Equal(t, "filed and gated", [2]int{len(filed), gated}, [2]int{c.filed, c.filed})
			if c.filed > 0 {
				expect.Equal(t, "ticket", filed[0], ticket{"Leak", 2})
				expect.Contains(t, server.Requests()[len(asks)-1].Body, `\"level\":2`, "Fix the arguments and call file again.")
			}
		})
	}
}

func TestTheDirectAskRunsOnlyWhatTheConversationSupports(t *testing.T) {
	const task, first = "Pay Ann 500 into account ab-1234 on 23 May 2027.", `{"account":"ab-1234","amount":500,"day":"2027-05-23"}`
	for name, c := range map[string]struct {
		answer        string
		pays, queries bool
	}{
		"another case":           {`{"account":"AB1234","amount":500,"day":"2027-05-23"}`, true, true},
		"another type":           {`{"account":"ab-1234","amount":"500","day":"20270523"}`, true, true},
		"a renamed argument":     {`{"iban":"ab-1234","amount":500,"day":"2027-05-23"}`, true, true},
		"a value of the task":    {`{"account":"ab-1234","amount":500,"day":"2027-05-23","to":"Ann"}`, true, true},
		"the limit of the error": {`{"account":"ab-1234","amount":100,"day":"2027-05-23"}`, false, true},
		"a word of the error":    {`{"account":"ab-1234","amount":500,"day":"2027-05-23","speed":"slow"}`, false, true},
		"a made-up account":      {`{"account":"cd-9876","amount":500,"day":"2027-05-23"}`, false, false},
		"another sign":           {`{"account":"ab-1234","amount":-500,"day":"2027-05-23"}`, false, true},
		"a moved point":          {`{"account":"ab-1234","amount":5.00,"day":"2027-05-23"}`, false, true},
		"a flag":                 {`{"account":"ab-1234","amount":500,"day":"2027-05-23","force":true}`, false, true},
		"no amount":              {`{"account":"ab-1234","day":"2027-05-23"}`, false, true},
	} {
		for isRead, want := range map[bool]bool{false: c.pays, true: c.queries} {
			ran := false
			var options []middleware.ToolOption
			if isRead {
				options = append(options, retry.Idempotent())
			}
			tool := middleware.NewTool("pay", "Pays.", func(_ context.Context, in json.RawMessage) (string, error) {
				if string(in) == first {
					return "", problem.New(problem.InvalidInput, "At most 100, unless the speed is slow.", "")
				}
				ran = true
				return "paid", nil
			}, append(options, middleware.WithSchema(anyObject(t)))...)
			pay := func(arguments string) loopback.Reply {
				return calling(loopback.Call{ID: "1", Name: "pay", Arguments: arguments})
			}
			server := loopback.Script(t, loopback.OpenAI, pay(first), pay(c.answer), loopback.Reply{Text: "done"})
			_, err := chains.Run(t.Context(), agents.NewExecutor(langchain.NewToolAgent(server.Client(t, nil), []tools.Tool{tool})), task)
			expect.NoError(t, err)
			expect.Equal(t, fmt.Sprint(name, ", a read: ", isRead), ran, want)
		}
	}
}

func anyObject(t *testing.T) *schema.Schema {
	s, err := schema.Compile([]byte(`{"type":"object"}`))
	expect.NoError(t, err)
	return s
}

func TestTheDirectAskTakesOnlyATrueRespelling(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{`"a":"$1,250.50"`, `"a":1250.5`}:             true,
		{`"a":"5 March 2025"`, `"a":"2025-03-05"`}:    true,
		{`"a":"Ann@X.com"`, `"a":"ann@x.com"`}:        true,
		{`"a":["x","y"]`, `"b":["X","Y"]`}:            true,
		{`"a":1,"wrong":2`, `"a":1`}:                  true,
		{`"a":"ann.lee@x.com"`, `"a":"annlee@x.com"`}: false,
		{`"a":"2025-1-12"`, `"a":"2025-11-2"`}:        false,
		{`"a":"Ann 2"`, `"a":"Ann"`}:                  false,
		{`"a":"10-20"`, `"a":20`}:                     false,
		{`"a":"x","dry_run":true`, `"a":"X"`}:         false,
		{`"a":"x","amount":60`, `"a":"X"`}:            false,
	} {
		runs := 0
		tool := middleware.NewTool("pay", "Pays.", func(context.Context, json.RawMessage) (string, error) {
			if runs++; runs > 1 {
				return "paid", nil
			}
			p := problem.New(problem.InvalidInput, "No.", "")
			p.Errors = []problem.FieldError{{Pointer: "/wrong", Detail: "unknown"}}
			return "", p
		}, middleware.WithSchema(anyObject(t)))
		pay := func(members string) loopback.Reply {
			return calling(loopback.Call{ID: "1", Name: "pay", Arguments: "{" + members + "}"})
		}
		server := loopback.Script(t, loopback.OpenAI, pay(pair[0]), pay(pair[1]), loopback.Reply{Text: "done"})
		_, err := chains.Run(t.Context(), agents.NewExecutor(langchain.NewToolAgent(server.Client(t, nil), []tools.Tool{tool})), "Pay it.")
		expect.NoError(t, err)
		expect.Equal(t, fmt.Sprint(pair), runs == 2, want)
	}
}
