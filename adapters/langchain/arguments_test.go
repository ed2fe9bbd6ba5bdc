package langchain_test

import (
	"context"
	"strings"
	"testing"

	"github.com/tmc/langchaingo/tools"

	"github.com/redraft-go/redraft/adapters/langchain"
	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/internal/testing/loopback"
	"github.com/redraft-go/redraft/middleware"
	"github.com/redraft-go/redraft/middleware/problem"
	"github.com/redraft-go/redraft/middleware/retry"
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
			expect.Equal(t, "answer", runAgent(t, server, []tools.Tool{tool}, []langchain.ToolAgentOption{retry.WithMaxRetries(c.retries)}...), "done")

			var asks string
			for _, r := range server.Requests() {
				asks += map[bool]string{true: "d", false: "o"}[strings.Contains(r.Body, opening)]
			}
			expect.Equal(t, "asks", asks, c.asks)
			expect.Equal(t, "filed and gated", [2]int{len(filed), gated}, [2]int{c.filed, c.filed})
			if c.filed > 0 {
				expect.Equal(t, "ticket", filed[0], ticket{"Leak", 2})
				expect.Contains(t, server.Requests()[len(asks)-1].Body, `\"level\":2`, "invalid_input")
			}
		})
	}
}
