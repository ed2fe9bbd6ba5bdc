package langchain_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/tmc/langchaingo/agents"
	"github.com/tmc/langchaingo/chains"
	"github.com/tmc/langchaingo/llms"
	"github.com/tmc/langchaingo/tools"

	"github.com/redraft-go/redraft/adapters/langchain"
	"github.com/redraft-go/redraft/middleware"
	"github.com/redraft-go/redraft/middleware/middlewaretest"
)

func ExampleWithCheckpoint() {
	ctx, llm := context.Background(), middlewaretest.NewScript(
		middlewaretest.Reply{ToolCalls: []llms.ToolCall{middlewaretest.ToolCall("1", "refund", `{"input":"order 7"}`)}},
		middlewaretest.Reply{Text: "Order 7 is refunded."})
	refund := middleware.NewTool("refund", "Refunds an order.", func(_ context.Context, order string) (string, error) {
		fmt.Println("refunding", order)
		return "done", nil
	})
	decisions := map[string]string{}
	// docs:begin gate
	refund = middleware.Tool(refund, middleware.WithApproval(func(_ context.Context, _, input string) error {
		switch decisions[input] {
		case "yes":
			return nil
		case "no":
			return middleware.Refuse("Finance declined it.") // the model reads this
		}
		return errors.New("waiting for finance") // this ends the run
	}))
	// docs:end
	// docs:begin resume
	executor := agents.NewExecutor(langchain.NewToolAgent(llm, []tools.Tool{refund}))
	answer, err := chains.Run(ctx, langchain.Chain(executor, nil), "Refund order 7.")

	var interrupted *langchain.InterruptedError
	if errors.As(err, &interrupted) {
		saved, _ := json.Marshal(interrupted.Checkpoint)
		decisions["order 7"] = "yes" // later, in any process
		var checkpoint langchain.Checkpoint
		_ = json.Unmarshal(saved, &checkpoint)
		answer, err = chains.Run(ctx, langchain.Chain(executor, nil, langchain.WithCheckpoint(checkpoint)), "Refund order 7.")
	}
	// docs:end
	fmt.Println(answer, err)
	// Output:
	// refunding order 7
	// Order 7 is refunded. <nil>
}
