package langchain_test

import (
	"context"
	"errors"
	"testing"

	"github.com/tmc/langchaingo/agents"
	"github.com/tmc/langchaingo/chains"
	"github.com/tmc/langchaingo/llms"
	"github.com/tmc/langchaingo/prompts"
	"github.com/tmc/langchaingo/tools"

	"github.com/redraft-go/redraft/adapters/langchain"
	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/middleware"
	"github.com/redraft-go/redraft/middleware/middlewaretest"
	"github.com/redraft-go/redraft/middleware/retry"
	"github.com/redraft-go/redraft/validators"
)

// Each model would go on for ever, at 200 tokens a request.
func TestTheTokenLimitStopsEveryWrapper(t *testing.T) {
	look := []tools.Tool{middleware.NewTool("look", "", func(context.Context, string) (string, error) { return "more", nil })}
	execute := func(a agents.Agent) chains.Chain { return agents.NewExecutor(a, agents.WithMaxIterations(50)) }
	plain := func(llm llms.Model) chains.Chain {
		return chains.NewLLMChain(middleware.Model(llm, nil), prompts.NewPromptTemplate("{{.input}}", []string{"input"}))
	}
	text := middlewaretest.Reply{Text: "Action: look\nAction Input: on"}
	toolCall := middlewaretest.Reply{ToolCalls: []llms.ToolCall{middlewaretest.ToolCall("1", "look", `{"input":"on"}`)}}
	anything := validators.Rule("anything", func(string) error { return nil })

	for name, c := range map[string]struct {
		reply middlewaretest.Reply
		build func(llms.Model) chains.Chain
	}{
		"model": {text, plain},
		"chain": {text, func(llm llms.Model) chains.Chain { return langchain.Chain(plain(llm), anything) }},
		"agent": {text, func(llm llms.Model) chains.Chain {
			return execute(langchain.Agent(agents.NewOneShotAgent(middleware.Model(llm, nil), look), anything))
		}},
		"tool agent": {toolCall, func(llm llms.Model) chains.Chain { return execute(langchain.NewToolAgent(llm, look)) }},
		"checked tool agent in a chain": {toolCall, func(llm llms.Model) chains.Chain {
			return langchain.Chain(execute(langchain.Agent(langchain.NewToolAgent(llm, look), anything)), nil)
		}},
	} {
		t.Run(name, func(t *testing.T) {
			c.reply.InputTokens = 200
			llm := middlewaretest.NewFunc(func(middlewaretest.Request) middlewaretest.Reply { return c.reply })
			ctx, run := retry.NewRun(t.Context(), retry.WithTokenLimit(500))
			ctx, _ = retry.NewRun(ctx) // a run inside is held too
			var err error
			for calls := 0; err == nil && calls < 10; calls++ {
				_, err = chains.Run(ctx, c.build(llm), "Go.")
			}
			expect.Equal(t, "matches", errors.Is(err, retry.ErrTokenLimit), true)
			expect.Error(t, err, "600 of 500")
			expect.Equal(t, "requests", len(llm.Requests()), 3)
			all := run.Reports()
			expect.Equal(t, "cause", all[len(all)-1].Cause.Kind, "token_limit")
		})
	}
}

func TestARetryThatTheLimitStopsIsAlsoARejection(t *testing.T) {
	for _, hard := range []bool{true, false} {
		limit := retry.WithTokenBudget
		if hard {
			limit = retry.WithTokenLimit
		}
		ctx, run := retry.NewRun(t.Context(), limit(100))
		llm := middlewaretest.NewScript(middlewaretest.Reply{Text: "no", InputTokens: 100})
		_, err := middleware.Model(llm, validators.OneOf("yes")).Call(ctx, "?")
		expect.Equal(t, "rejected", errors.Is(err, retry.ErrRejected), true)
		expect.Equal(t, "by the limit", errors.Is(err, retry.ErrTokenLimit), hard)
		expect.Equal(t, "stop", run.Reports()[0].Stop, retry.StopBudget)
		expect.Equal(t, "retries", run.Retries(), 0)
	}
}
