package together_test

import (
	"context"
	"net/http"
	"testing"

	"github.com/tmc/langchaingo/agents"
	"github.com/tmc/langchaingo/chains"
	"github.com/tmc/langchaingo/llms"
	"github.com/tmc/langchaingo/tools"

	"github.com/redraft-go/redraft/adapters/langchain"
	"github.com/redraft-go/redraft/adapters/native"
	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/internal/testing/loopback"
	"github.com/redraft-go/redraft/middleware"
)

// refunded runs the tool agent, and returns the ids that its tool ran on.
func refunded(t *testing.T, llm llms.Model) []int64 {
	t.Helper()
	type order struct {
		ID int64 `json:"id"`
	}
	var ids []int64
	refund := middleware.NewTool("refund", "", func(_ context.Context, o order) (string, error) {
		ids = append(ids, o.ID)
		return "refunded", nil
	})
	_, err := chains.Run(t.Context(), agents.NewExecutor(langchain.NewToolAgent(llm, []tools.Tool{refund})), "Refund it.")
	expect.NoError(t, err)
	return ids
}

func refunding(id string) loopback.Reply {
	return loopback.Reply{Thinking: "Let me see.", Calls: []loopback.Call{{ID: "a", Name: "refund", Arguments: `{"id":` + id + `}`}}}
}

func TestToolAgentNeverRunsOnARoundedID(t *testing.T) {
	const id = "1234567890123456789"
	done, want := loopback.Reply{Text: "done"}, []int64{1234567890123456789}

	server := loopback.Script(t, loopback.Anthropic, refunding(id), done)
	expect.Equal(t, "with the hook", refunded(t, server.Client(t, native.Anthropic(nil))), want)
	expect.Contains(t, server.Requests()[1].Body, id)

	server = loopback.Script(t, loopback.Anthropic, refunding(id), refunding(`"`+id+`"`), done)
	expect.Equal(t, "without it", refunded(t, server.Client(t, http.DefaultClient)), want)
}

func TestToolAgentReplaysReasoning(t *testing.T) {
	server := loopback.Script(t, loopback.OpenAI, refunding("7"), loopback.Reply{Text: "done"})
	refunded(t, server.Client(t, native.OpenAI(nil)))
	expect.Contains(t, server.Requests()[1].Body, `"reasoning_content":"Let me see."`)
}
