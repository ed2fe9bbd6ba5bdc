package langchain_test

import (
	"context"
	"fmt"

	"github.com/tmc/langchaingo/agents"
	"github.com/tmc/langchaingo/chains"
	"github.com/tmc/langchaingo/prompts"
	"github.com/tmc/langchaingo/tools"

	"github.com/redraft-go/redraft/adapters/langchain"
	"github.com/redraft-go/redraft/middleware"
	"github.com/redraft-go/redraft/middleware/middlewaretest"
	"github.com/redraft-go/redraft/schema"
	"github.com/redraft-go/redraft/validators"
)

func ExampleChain() {
	ctx, llm := context.Background(), middlewaretest.NewModel("A rather long title for a cat", "Cats")
	// docs:begin chain
	titles := chains.NewLLMChain(llm, prompts.NewPromptTemplate("Write a title for: {{.text}}", []string{"text"}))
	title, err := chains.Run(ctx, langchain.Chain(titles, validators.Words(1, 5)), "an essay on cats")
	// docs:end
	fmt.Println(title, err)
	// Output: Cats <nil>
}

func ExampleAgent() {
	ctx, toolset := context.Background(), []tools.Tool{tools.Calculator{}}
	llm := middlewaretest.NewModel("Action: calculator\nAction Input: 6*7", "Final Answer: It is forty-two.", "Final Answer: 42")
	agent := langchain.Agent(agents.NewOneShotAgent(llm, middleware.Tools(toolset)), schema.MustFor[int]())
	product, err := langchain.Run[int](ctx, agents.NewExecutor(agent), "What is 6 times 7?")
	fmt.Println(product, err)
	// Output: 42 <nil>
}
