package together_test

import (
	"context"
	"fmt"
	"regexp"
	"time"

	"github.com/tmc/langchaingo/agents"
	"github.com/tmc/langchaingo/chains"
	"github.com/tmc/langchaingo/llms"
	"github.com/tmc/langchaingo/tools"

	"github.com/redraft-go/redraft/adapters/langchain"
	"github.com/redraft-go/redraft/middleware"
	"github.com/redraft-go/redraft/middleware/middlewaretest"
	"github.com/redraft-go/redraft/middleware/problem"
)

func Example_briefForm() {
	toolset := []tools.Tool{middleware.NewTool("search", "Searches tickets.", func(context.Context, string) (string, error) {
		p := problem.New(problem.RateLimit, "Search allowance spent.", "")
		p.RetryAfter = 30 * time.Second
		return "", p
	})}
	llm := middlewaretest.NewScript(
		middlewaretest.Reply{ToolCalls: []llms.ToolCall{middlewaretest.ToolCall("1", "search", `{"input":"printer"}`)}},
		middlewaretest.Reply{Text: "Later."},
		middlewaretest.Reply{Text: "Action: search\nAction Input: printer"},
		middlewaretest.Reply{Text: "Final Answer: Later."})

	// docs:begin brief
	agent := langchain.NewToolAgent(llm, toolset) // wraps each tool

	// For a model without native tool calls, keep your ReAct agent:
	react := agents.NewOneShotAgent(llm, middleware.Tools(toolset, middleware.WithRendering(problem.Brief())))
	// docs:end

	for _, a := range []agents.Agent{agent, react} {
		_, err := chains.Run(context.Background(), agents.NewExecutor(a), "Find the ticket on the printer.")
		requests := llm.Requests()
		fmt.Println(regexp.MustCompile(`error: .*again\.`).FindString(requests[len(requests)-1].Text()), err)
	}
	// Output:
	// error: Search allowance spent. Wait 30 seconds, then call search again. <nil>
	// error: Search allowance spent. Wait 30 seconds, then call search again. <nil>
}
