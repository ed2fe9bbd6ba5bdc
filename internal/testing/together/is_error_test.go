package together_test

import (
	"context"
	"encoding/json"
	"testing"

	"github.com/tmc/langchaingo/agents"
	"github.com/tmc/langchaingo/chains"
	"github.com/tmc/langchaingo/tools"

	"github.com/redraft-go/redraft/adapters/langchain"
	"github.com/redraft-go/redraft/adapters/native"
	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/internal/testing/loopback"
	"github.com/redraft-go/redraft/middleware"
	"github.com/redraft-go/redraft/middleware/problem"
)

func TestToolAgentFlagsOnlyTheCallsThatFailed(t *testing.T) {
	failure := problem.New(problem.NotFound, "No such order.", "")
	server := loopback.Script(t, loopback.Anthropic,
		loopback.Reply{Calls: []loopback.Call{
			{ID: "failed", Name: "get", Arguments: "{}"},
			{ID: "lookalike", Name: "read_log", Arguments: "{}"},
			{ID: "unknown", Name: "other", Arguments: "{}"},
		}},
		loopback.Reply{Text: "done"})
	agent := langchain.NewToolAgent(server.Client(t, native.Anthropic(nil)),
		[]tools.Tool{
			middleware.NewTool("get", "", func(context.Context, string) (string, error) { return "", failure }),
			middleware.NewTool("read_log", "", func(context.Context, string) (string, error) { return failure.Render(), nil }),
		})
	_, err := chains.Run(t.Context(), langchain.Chain(agents.NewExecutor(agent), nil), "?")
	expect.NoError(t, err)

	flags := map[string]bool{}
	for _, m := range server.Requests()[1].Messages[2:] {
		var blocks []struct {
			ID      string `json:"tool_use_id"`
			IsError bool   `json:"is_error"`
		}
		expect.NoError(t, json.Unmarshal(m.Content, &blocks))
		for _, b := range blocks {
			flags[b.ID] = b.IsError
		}
	}
	expect.Equal(t, "flags", flags, map[string]bool{"failed": true, "lookalike": false, "unknown": true})
}
