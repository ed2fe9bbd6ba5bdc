package langchain_test

import (
	"context"
	"os"
	"testing"

	"github.com/tmc/langchaingo/agents"
	"github.com/tmc/langchaingo/chains"
	"github.com/tmc/langchaingo/llms/openai"
	"github.com/tmc/langchaingo/tools"

	"github.com/redraft-go/redraft/adapters/langchain"
	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/middleware"
)

func TestLiveToolAgent(t *testing.T) {
	url := os.Getenv("REDRAFT_LIVE_OPENAI_URL")
	if url == "" {
		t.Skip("set REDRAFT_LIVE_OPENAI_URL to a server that speaks OpenAI's API, such as that of eval/serve.sh")
	}
	llm, err := openai.New(openai.WithBaseURL(url), openai.WithToken("none"), openai.WithModel(os.Getenv("REDRAFT_LIVE_MODEL")))
	expect.NoError(t, err)

	type query struct {
		Order int `json:"order"`
	}
	lookup := middleware.NewTool("find_order", "Finds the carrier that ships an order.", func(_ context.Context, q query) (string, error) {
		t.Logf("find_order(%+v)", q)
		expect.Equal(t, "order", q.Order, 4471)
		return "Order 4471 ships with Nordfrakt.", nil
	})
	answer, err := chains.Run(t.Context(), agents.NewExecutor(langchain.NewToolAgent(llm, []tools.Tool{lookup})),
		"Which carrier ships order 4471?", chains.WithMaxTokens(80))
	expect.NoError(t, err)
	t.Logf("answer: %q", answer)
	expect.Contains(t, answer, "Nordfrakt")
}
