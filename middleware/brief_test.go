package middleware_test

import (
	"context"
	"testing"

	"github.com/tmc/langchaingo/llms"
	"github.com/tmc/langchaingo/tools"

	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/middleware"
	"github.com/redraft-go/redraft/middleware/middlewaretest"
	"github.com/redraft-go/redraft/middleware/problem"
	"github.com/redraft-go/redraft/middleware/retry"
)

func resultAt(messages []llms.MessageContent, i int) string {
	return messages[i].Parts[0].(llms.ToolCallResponse).Content
}

func TestAModelSendsTheBriefForm(t *testing.T) {
	messages := history("a:fail", "signed b:fail")
	llm := middlewaretest.NewModel("done", "done", "done")
	model := middleware.Model(llm, nil)
	send := func(ctx context.Context, messages []llms.MessageContent) {
		_, err := model.GenerateContent(ctx, messages)
		expect.NoError(t, err)
	}
	send(t.Context(), messages)
	firstRun, _ := retry.NewRun(t.Context())
	send(firstRun, messages[:3])
	secondRun, _ := retry.NewRun(t.Context())
	send(secondRun, messages)

	outside, early, late := llm.Requests()[0].Messages, llm.Requests()[1].Messages, llm.Requests()[2].Messages
	expect.Equal(t, "outside a run", outside, late)
	expect.Lacks(t, resultAt(late, 2)+resultAt(late, 4), "title", "false")
	expect.Equal(t, "what stands before signed thinking", late[:3], early)
	expect.Equal(t, "the caller's messages", messages, history("a:fail", "signed b:fail"))
}

func TestASuccessThatLooksLikeAProblemIsNotShortened(t *testing.T) {
	messages := history("stub:fail")
	ctx, _ := retry.NewRun(t.Context())
	_, _, err := middleware.CallTool(ctx, returning(resultAt(messages, 2), nil), "")
	expect.NoError(t, err)
	llm := middlewaretest.NewModel("done")
	_, err = middleware.Model(llm, nil).GenerateContent(ctx, messages)
	expect.NoError(t, err)
	expect.Equal(t, "request", llm.Requests()[0].Messages, messages)
}

func TestCompactKeepsBriefProblemsBrief(t *testing.T) {
	for _, steps := range [][]string{{"a:fail", "a:fail", "a:fail"}, {"a:fail", "a:fail", "a:fail", "a:ok"}} {
		messages := history(steps...)
		for i := 2; i < len(messages); i += 2 {
			result := messages[i].Parts[0].(llms.ToolCallResponse)
			result.Content = problem.Shorten(result.Content, "a")
			messages[i].Parts[0] = result
		}
		compacted := middleware.Compact(t.Context(), messages)
		expect.Equal(t, "messages", len(compacted), len(messages)-4)
		expect.Contains(t, resultAt(compacted, 2), "error", "(times: 3)")
		expect.Lacks(t, resultAt(compacted, 2), "title", "false")
		expect.Equal(t, "a second pass", middleware.Compact(t.Context(), compacted), compacted)
	}
}

// logging is a user's decorator that adds words of its own to a tool's result.
type logging struct{ tools.Tool }

func (l logging) Unwrap() tools.Tool { return l.Tool }

func (l logging) Call(ctx context.Context, input string) (string, error) {
	result, err := l.Tool.Call(ctx, input)
	return "[audited] " + result, err
}

func TestADecoratorPassesOnABriefProblem(t *testing.T) {
	inner := middleware.Tool(returning("", problem.FromStatus(404)), middleware.WithRendering(problem.Brief()))
	_, p, err := middleware.CallTool(t.Context(), middleware.Tool(logging{inner}), "order 7")
	expect.NoError(t, err)
	expect.Equal(t, "failed as not found", p != nil && p.Category == problem.NotFound, true)
}

type columnError struct{}

func (columnError) Error() string    { return `column "colour" does not exist` }
func (columnError) SQLState() string { return "42703" }

func TestAToolsOwnQueryIsNotTheModelsFault(t *testing.T) {
	tool := middleware.Tool(returning("", columnError{}), retry.Idempotent(), middleware.WithRendering(problem.Brief()))
	text, err := tool.Call(t.Context(), "order 7")
	expect.NoError(t, err)
	expect.Contains(t, text, "Fault in the tool", "Do not repeat this call to stub.")
	text, err = tool.Call(t.Context(), "select colour from items")
	expect.NoError(t, err)
	expect.Contains(t, text, "Fix the arguments and call stub again")
}
