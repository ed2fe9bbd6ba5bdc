package middleware_test

import (
	"context"
	"fmt"

	"github.com/tmc/langchaingo/llms"
	"github.com/tmc/langchaingo/tools"

	"github.com/redraft-go/redraft/middleware"
	"github.com/redraft-go/redraft/middleware/middlewaretest"
	"github.com/redraft-go/redraft/middleware/problem"
	"github.com/redraft-go/redraft/middleware/retry"
)

func ExampleCallTools() {
	paying := func(arguments string) middlewaretest.Reply {
		return middlewaretest.Reply{ToolCalls: []llms.ToolCall{middlewaretest.ToolCall("1", "pay", arguments)}}
	}
	var llm llms.Model = middlewaretest.NewScript(paying(`{"to":"Ann","amount":0}`), paying(`{"amount":5}`), middlewaretest.Reply{Text: "Paid."})
	ctx, pay, messages := context.Background(), bank[0], askToPay
	answer, err := func() (string, error) {
		// docs:begin loop
		llm = middleware.Model(llm, nil, middleware.WithToolCallChecks())
		for range 10 {
			response, err := llm.GenerateContent(ctx, messages, llms.WithTools([]llms.Tool{middleware.Definition(pay)}))
			if err != nil {
				return "", err
			}
			results, err := middleware.CallTools(ctx, []tools.Tool{pay}, response)
			if err != nil || len(results) == 0 {
				return response.Choices[0].Content, err
			}
			messages = append(append(messages, response.AssistantMessage()), results...)
		}
		// docs:end
		return "", nil
	}()
	fmt.Println(messages[1].Parts[0].(llms.ToolCall).FunctionCall.Arguments, answer, err)
	// Output: {"to":"Ann","amount":5} Paid. <nil>
}

func ExampleIdempotencyKey() {
	charged := map[string]bool{}
	chargeOnce := func(key string, _ transfer) (string, error) {
		if !charged[key] {
			charged[key] = true
			return "", problem.New(problem.Timeout, "The answer was lost.", "")
		}
		return "charged", nil
	}
	// docs:begin key
	charge := middleware.NewTool("charge", "Charges a card.", func(ctx context.Context, t transfer) (string, error) {
		return chargeOnce(middleware.IdempotencyKey(ctx), t) // the service acts once on a key
	}, retry.Idempotent())
	// docs:end
	result, err := charge.Call(context.Background(), `{"to":"Ann","amount":5}`)
	fmt.Println(result, len(charged), err)
	// Output: charged 1 <nil>
}
