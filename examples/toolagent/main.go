// Toolagent shows an agent recover from a bad argument and a rate limit, and end
// with a typed answer. The model is scripted, so that this runs with no key.
package main

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/tmc/langchaingo/agents"
	"github.com/tmc/langchaingo/llms"
	"github.com/tmc/langchaingo/tools"

	"github.com/redraft-go/redraft/adapters/langchain"
	"github.com/redraft-go/redraft/middleware"
	"github.com/redraft-go/redraft/middleware/middlewaretest"
	"github.com/redraft-go/redraft/middleware/problem"
	"github.com/redraft-go/redraft/middleware/retry"
	"github.com/redraft-go/redraft/schema"
)

type query struct {
	Status string `json:"status" jsonschema:"enum=open,enum=closed"`
}

type answer struct {
	Tickets int `json:"tickets"`
}

// helpdesk is a service that turns its first request away.
type helpdesk struct{ requests int }

func (h *helpdesk) count(_ context.Context, q query) (int, error) {
	if h.requests++; h.requests == 1 {
		limit := problem.New(problem.RateLimit, "Too many searches.", "")
		limit.RetryAfter = 100 * time.Millisecond
		return 0, limit
	}
	return map[string]int{"open": 12, "closed": 340}[q.Status], nil
}

func narrate(_ context.Context, e retry.Event) {
	switch {
	case e.Kind != retry.KindTool:
	case e.Type == retry.EventWait:
		fmt.Println("rate limited: the wrapper waits and retries, at no cost in tokens")
	case e.Type == retry.EventStop && e.Problem != nil:
		fmt.Println("the model reads a problem:", e.Problem.Category, "at", e.Problem.Errors[0].Pointer, "allowing", e.Problem.Errors[0].Allowed)
	}
}

func ask(ctx context.Context, llm llms.Model, desk *helpdesk) (answer, error) {
	// docs:begin agent
	count := middleware.NewTool("count_tickets", "Counts tickets by status.", desk.count, retry.Idempotent())
	agent := langchain.Agent(langchain.NewToolAgent(llm, []tools.Tool{count}), schema.MustFor[answer]())
	return langchain.Run[answer](ctx, agents.NewExecutor(agent), "How many tickets are unresolved?")
	// docs:end
}

func main() {
	fmt.Println("The model is scripted.")
	llm := middlewaretest.NewScript(
		middlewaretest.Reply{ToolCalls: []llms.ToolCall{middlewaretest.ToolCall("1", "count_tickets", `{"status":"unresolved"}`)}},
		middlewaretest.Reply{ToolCalls: []llms.ToolCall{middlewaretest.ToolCall("2", "count_tickets", `{"status":"open"}`)}},
		middlewaretest.Reply{Text: `{"tickets": 12}`})

	ctx, _ := retry.NewRun(context.Background(), retry.WithObserver(retry.ObserverFunc(narrate)))
	got, err := ask(ctx, llm, &helpdesk{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("answer: %+v\n", got)
}
