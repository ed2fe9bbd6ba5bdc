package middleware_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"

	"github.com/tmc/langchaingo/llms"
	"github.com/tmc/langchaingo/tools"

	"github.com/redraft-go/redraft/middleware"
	"github.com/redraft-go/redraft/middleware/middlewaretest"
	"github.com/redraft-go/redraft/middleware/problem"
	"github.com/redraft-go/redraft/middleware/reports"
	"github.com/redraft-go/redraft/middleware/retry"
	"github.com/redraft-go/redraft/schema"
	"github.com/redraft-go/redraft/validators"
)

type Invoice struct {
	Status string `json:"status" jsonschema:"enum=draft,enum=sent,enum=paid"`
}

func Example() {
	ctx, text := context.Background(), "Settled on Monday."
	llm := middlewaretest.NewModel(`{"status": "payed"}`, `{"status": "paid"}`, "Here it is: {status: 'Sent'}")
	toolset := []tools.Tool{tools.Calculator{}}

	invoice, err := middleware.Generate[Invoice](ctx, llm, "Extract the invoice: "+text) // typed, checked, re-asked once
	checked := middleware.Model(llm, schema.MustFor[Invoice]())                          // still an llms.Model
	toolset = middleware.Tools(toolset)                                                  // still []tools.Tool; errors become problems

	fmt.Println(invoice, err)
	fmt.Println(checked.Call(ctx, "And the next?"))
	fmt.Println(toolset[0].Call(ctx, "6*7"))
	// Output:
	// {paid} <nil>
	// {"status":"sent"} <nil>
	// 42 <nil>
}

func ExampleGenerate() {
	ctx, llm, text := context.Background(), middlewaretest.NewModel(`{"status": "Paid",}`), "Settled on Monday."
	// docs:begin generate
	invoice, err := middleware.Generate[Invoice](ctx, llm, "Extract the invoice: "+text)
	// docs:end
	fmt.Println(invoice, err)
	// Output: {paid} <nil>
}

func Example_wrappedModel() {
	var llm llms.Model = middlewaretest.NewModel("Here it is: {status: 'Sent'}")
	// docs:begin model
	llm = middleware.Model(llm, schema.MustFor[Invoice]())
	// docs:end
	fmt.Println(llm.Call(context.Background(), "Extract the invoice: mailed on Monday."))
	// Output: {"status":"sent"} <nil>
}

func ExampleRejectedError() {
	ctx, llm := context.Background(), middlewaretest.NewModel(`{"status": "payed"}`, `{"status": "done"}`)
	// docs:begin rejected
	_, err := middleware.Generate[Invoice](ctx, llm, "Extract the invoice.")
	var rejected *retry.RejectedError
	if errors.As(err, &rejected) {
		best, _ := rejected.Report.Best()
		fmt.Println(rejected.Report.Stop, best.Output)
	}
	// docs:end

	// Output: max_retries {"status": "payed"}
}

func Example_ownLoop() {
	ctx, llm := context.Background(), middlewaretest.NewModel("Perhaps.", "Yes.")
	report, err := retry.Do(ctx, validators.OneOf("yes", "no"),
		func(ctx context.Context, feedback *retry.Feedback) (retry.Reply, error) {
			prompt := "Is 7 prime?"
			if feedback != nil {
				prompt += "\n" + feedback.Message
			}
			output, err := llm.Call(ctx, prompt)
			return retry.Reply{Output: output}, err
		})
	best, _ := report.Best()
	fmt.Println(best.Number, best.Output, err)
	// Output: 2 yes <nil>
}

func ExampleWithRetryModel() {
	ctx := context.Background()
	cheap := middlewaretest.NewScript(middlewaretest.Reply{Text: `{"sta`, StopReason: "length"})
	strong := middlewaretest.NewModel(`{"status": "paid"}`)
	// docs:begin escalate
	invoice, err := middleware.Generate[Invoice](ctx, cheap, "Extract the invoice.",
		middleware.WithRetryModel(strong),
		middleware.WithAttemptOptions(func(_ int, feedback *retry.Feedback) []llms.CallOption {
			if feedback != nil && feedback.Failures[0].Criterion == retry.CutOff {
				return []llms.CallOption{llms.WithMaxTokens(4096)}
			}
			return nil
		}))
	// docs:end
	fmt.Println(invoice, err, strong.Requests()[0].Options.MaxTokens)
	// Output: {paid} <nil> 4096
}

func ExampleJudge() {
	llm := middlewaretest.NewModel("It broke.", "Sorry that it broke. A new one ships today.")
	judge := middlewaretest.NewModel(`{"reason": "Say what happens next.", "score": 0.3}`, `{"reason": "Good.", "score": 0.9}`)
	// docs:begin judge
	support := middleware.Model(llm, validators.Sequence(
		validators.Words(0, 80), // the cheap check goes first
		middleware.Judge(judge, "helpful", "Apologises once and names the next step.", 0.7),
	))
	// docs:end
	fmt.Println(support.Call(context.Background(), "Answer the complaint."))
	// Output: Sorry that it broke. A new one ships today. <nil>
}

func ExampleNewTool() {
	ctx, call := context.Background(), middlewaretest.ToolCall("1", "search", `{"query": "bug"}`)
	// docs:begin tool
	type Search struct {
		Query  string `json:"query"`
		Status string `json:"status,omitempty" jsonschema:"enum=open,enum=closed"`
	}
	search := middleware.NewTool("search", "Searches tickets.", func(_ context.Context, s Search) ([]string, error) {
		if s.Status == "" {
			return nil, problem.New(problem.InvalidInput, "Query too broad.", "Add a status filter, such as status:open.")
		}
		return []string{"T-1"}, nil
	}, retry.Idempotent())
	// docs:end

	offer := llms.WithTools([]llms.Tool{middleware.Definition(search)}) // for the request
	text, failure, err := middleware.CallTool(ctx, search, call.FunctionCall.Arguments)
	result := llms.ToolCallResponse{ToolCallID: call.ID, Name: search.Name(), Content: text}

	var options llms.CallOptions
	offer(&options)
	fmt.Println(options.Tools[0].Function.Name, failure.Category, err)
	fmt.Println(result.Content)
	// Output:
	// search invalid_input <nil>
	// {"is_error":true,"type":"about:blank","title":"Invalid input","detail":"Query too broad.","hint":"Add a status filter, such as status:open.","error_category":"invalid_input","retryable":false,"owner_action_required":false}
}

func ExampleWithProblemHook() {
	toolset := []tools.Tool{middleware.NewTool("bill", "Sends a bill.", func(context.Context, string) (string, error) {
		return "", problem.New(problem.Auth, "The key has expired.", "")
	})}
	// docs:begin hook
	toolset = middleware.Tools(toolset, middleware.WithProblemHook(func(_ context.Context, tool string, p *problem.Problem) error {
		if p.OwnerActionRequired {
			return fmt.Errorf("%s needs a person: %w", tool, p) // ends the agent's run
		}
		return nil
	}))
	// docs:end
	_, err := toolset[0].Call(context.Background(), "Ada")
	fmt.Println(errors.Unwrap(err).(*problem.Problem).Category) //nolint:errorlint // the hook wrapped it once
	// Output: auth
}

func ExampleNewRun() {
	ctx, llm := context.Background(), middlewaretest.NewModel(`{"status": "payed"}`, `{"status": "paid"}`)
	ctx, run := retry.NewRun(ctx, retry.WithRetryBudget(5), retry.WithTokenBudget(50_000))
	_, _ = middleware.Generate[Invoice](ctx, llm, "Extract the invoice.")
	fmt.Println(run.Retries(), run.Reports()[0].Stop)
	// Output: 1 accepted
}

func ExampleDigest() {
	ctx, file := context.Background(), io.Discard
	llm := middlewaretest.NewModel(`{"status": "payed"}`, `{"status": "paid"}`)
	logger := slog.New(slog.DiscardHandler)
	// docs:begin observe
	var digest reports.Digest
	ctx, _ = retry.NewRun(ctx,
		retry.WithObserver(reports.LogObserver{Logger: logger}),
		retry.WithObserver(reports.NewWriter(file)),
		retry.WithObserver(&digest))
	_, err := middleware.Generate[Invoice](ctx, llm, "Extract the invoice.", retry.WithName("invoice"))
	// docs:end
	fmt.Println(err)
	fmt.Print(&digest)
	// Output:
	// <nil>
	// 1 call: 0 passed at once, 1 after a retry, 0 did not pass
	//
	// CRITERION               FAILED  MENDED  TOKENS  COMMONEST WRONG VALUES
	// invoice /status (enum)  1       1 of 1  0       "payed" ×1
}
