package middleware_test

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tmc/langchaingo/llms"
	"github.com/tmc/langchaingo/tools"

	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/middleware"
	"github.com/redraft-go/redraft/middleware/middlewaretest"
	"github.com/redraft-go/redraft/middleware/problem"
	"github.com/redraft-go/redraft/middleware/retry"
	"github.com/redraft-go/redraft/schema"
	"github.com/redraft-go/redraft/validators"
)

// These pass everything through, as a user's logging or tracing decorator does.
type (
	tracedTool struct {
		tools.Tool
		calls *atomic.Int64
	}
	tracedCheck struct{ validators.Validator }
	tracedModel struct{ llms.Model }
)

func (d tracedTool) Unwrap() tools.Tool            { return d.Tool }
func (d tracedCheck) Unwrap() validators.Validator { return d.Validator }
func (d tracedModel) Unwrap() llms.Model           { return d.Model }

func (d tracedTool) Call(ctx context.Context, input string) (string, error) {
	d.calls.Add(1)
	return d.Tool.Call(ctx, input)
}

func traced(t tools.Tool) tracedTool { return tracedTool{t, new(atomic.Int64)} }

func TestADecoratorKeepsATypedToolsDefinition(t *testing.T) {
	place := middleware.NewTool("place", "Places an order.", func(_ context.Context, o order) (int, error) { return o.Qty, nil })
	count := middleware.NewTool("count", "Counts.", func(_ context.Context, ns []int) (int, error) { return len(ns), nil })
	for _, tool := range []tools.Tool{place, count} {
		twice := traced(middleware.Tool(traced(tool)))
		expect.Equal(t, "definition", middleware.Definition(twice).Function, middleware.Definition(tool).Function)
		expect.Equal(t, "description", middleware.Tool(twice).Description(), tool.Description())
	}
	text, p, err := middleware.CallTool(t.Context(), traced(count), `{"input":[4,5]}`)
	expect.NoError(t, err)
	expect.Equal(t, "problem", p, nil)
	expect.Equal(t, "result", text, "2")
}

func TestADecoratorHidesNoFailure(t *testing.T) {
	inner := returning("", problem.New(problem.Unavailable, "Down, says hunter2.", ""))
	mask := problem.WithRedactor(strings.NewReplacer("hunter2", "*").Replace)
	decorator := traced(middleware.Tool(inner, retry.Idempotent(), middleware.WithBackoff(0), middleware.WithRendering(mask)))
	hooked := 0
	outer := middleware.Tool(decorator, middleware.WithProblemHook(func(context.Context, string, *problem.Problem) error {
		hooked++
		return nil
	}))
	ctx, _ := retry.NewRun(t.Context())
	for range 3 {
		text, p, err := middleware.CallTool(ctx, outer, "x")
		expect.NoError(t, err)
		expect.Equal(t, "category", p.Category, problem.Unavailable)
		expect.Contains(t, text, "Down, says *.")
	}
	expect.Equal(t, "calls of the decorator", decorator.calls.Load(), 3)
	expect.Equal(t, "calls of the tool, with one retry each", inner.calls.Load(), 6)
	expect.Equal(t, "calls of the outer hook", hooked, 3)

	lookalike := problem.New(problem.NotFound, "A stored document.", "").Render()
	_, p, err := middleware.CallTool(ctx, traced(middleware.Tool(returning(lookalike, nil))), "y")
	expect.NoError(t, err)
	expect.Equal(t, "problem of a success", p, nil)
}

func TestADecoratorKeepsIdempotent(t *testing.T) {
	for want, opts := range map[retry.StopReason][]middleware.ToolOption{retry.StopMaxRetries: {retry.Idempotent()}, retry.StopSideEffect: nil} {
		tool := middleware.Tool(traced(middleware.Tool(returning("ok", nil), opts...)))
		report, _ := retry.Do(t.Context(), saysGood, func(ctx context.Context, _ *retry.Feedback) (retry.Reply, error) {
			text, err := tool.Call(ctx, "x")
			return retry.Reply{Output: text}, err
		})
		expect.Equal(t, "stop", report.Stop, want)
	}
}

func TestBestEffortHeedsAFinalCheckBehindADecorator(t *testing.T) {
	secret := validators.Final(validators.Rule("secret", func(string) error { return errors.New("it leaks") }))
	_, err := retry.Do(t.Context(), tracedCheck{validators.Sequence(saysGood, tracedCheck{secret})}, replying("a", "b"), retry.WithBestEffort())
	rejection(t, err)
	_, err = retry.Do(t.Context(), validators.Sequence(saysGood, validators.Advisory(secret)), replying("a", "b"), retry.WithBestEffort())
	expect.NoError(t, err)
}

type thinker struct{ llms.Model }

func (thinker) SupportsReasoning() bool { return true }

func TestADecoratorHidesNothingOfAModel(t *testing.T) {
	llm := middlewaretest.NewModel(goodOrder)
	inner := middleware.Model(thinker{llm}, schema.MustFor[order]())
	expect.Equal(t, "reasoning", llms.SupportsReasoningModel(middleware.Model(tracedModel{inner}, nil)), true)

	_, err := middleware.Generate[order](t.Context(), tracedModel{inner}, "Order.")
	expect.NoError(t, err)
	expect.Equal(t, "statements of the schema", strings.Count(llm.Requests()[0].Text(), "Reply with"), 1)

	strong := tracedModel{middleware.Model(middlewaretest.NewModel("good"), saysGood)}
	text, err := middleware.Model(middlewaretest.NewModel("bad"), nil, middleware.WithRetryModel(strong)).Call(t.Context(), "?")
	expect.NoError(t, err)
	expect.Equal(t, "answer", text, "good")
}

type countedKey struct{}

// counted counts the runs of its own check.
type counted struct {
	Tags []string `json:"tags"`
}

func (counted) Validate(ctx context.Context) error {
	*ctx.Value(countedKey{}).(*int)++
	return nil
}

func TestAValueIsDecodedAndCheckedOnce(t *testing.T) {
	const input = "```json\n{\"tags\": [\"a\"],}\n```"
	passes := validators.Rule("passes", func(string) error { return nil })
	tool := middleware.NewTool("tag", "Tags.", func(_ context.Context, c counted) (string, error) { return c.Tags[0], nil })
	calling := func(tool tools.Tool) func(context.Context) (string, error) {
		return func(ctx context.Context) (string, error) { return tool.Call(ctx, input) }
	}
	for name, call := range map[string]func(context.Context) (string, error){
		"tool":           calling(tool),
		"rewrapped tool": calling(middleware.Tool(tool, middleware.WithInputValidator(passes))),
		"decorated tool": calling(middleware.Tool(traced(tool))),
		"generate": func(ctx context.Context) (string, error) {
			c, err := middleware.Generate[counted](ctx, middlewaretest.NewModel(input), "?", retry.WithValidator(passes))
			return strings.Join(c.Tags, ""), err
		},
	} {
		checks := 0
		got, err := call(context.WithValue(t.Context(), countedKey{}, &checks))
		expect.NoError(t, err)
		expect.Equal(t, name, got, "a")
		expect.Equal(t, name+": checks", checks, 1)
	}
}

func TestARetryOfATypedToolGetsAFreshValue(t *testing.T) {
	var seen []string
	tool := middleware.NewTool("tag", "Tags.", func(_ context.Context, tags []string) (string, error) {
		seen = append(seen, tags[0])
		tags[0] = "changed"
		return "", problem.New(problem.Unavailable, "Down.", "")
	}, retry.Idempotent(), middleware.WithBackoff(0))
	_, err := tool.Call(t.Context(), `["a"]`)
	expect.NoError(t, err)
	expect.Equal(t, "inputs", seen, []string{"a", "a"})
}

// recovering is a decorator that acts on the failure of the tool behind it.
type recovering struct {
	tools.Tool
	recover func(*problem.Problem) (string, error)
}

func (d recovering) Unwrap() tools.Tool { return d.Tool }

func (d recovering) Call(ctx context.Context, input string) (string, error) {
	text, p, err := middleware.CallTool(ctx, d.Tool, input)
	if p != nil {
		return d.recover(p)
	}
	return text, err
}

func TestADecoratorsFallbackIsASuccessWithItsOwnSideEffect(t *testing.T) {
	payments := 0
	down := middleware.Tool(returning("", problem.NothingRan(errors.New("down"))), retry.WithMaxRetries(0))
	tool := recovering{down, func(*problem.Problem) (string, error) {
		payments++
		return "paid by the backup", nil
	}}
	report, _ := retry.Do(t.Context(), saysGood, func(ctx context.Context, _ *retry.Feedback) (retry.Reply, error) {
		text, p, err := middleware.CallTool(ctx, tool, "x")
		expect.Equal(t, "problem", p, nil)
		return retry.Reply{Output: text}, err
	})
	expect.Equal(t, "stop", report.Stop, retry.StopSideEffect)
	expect.Equal(t, "payments", payments, 1)
}

func TestADecoratorThatReturnsTheProblemDoesNotMultiplyRetries(t *testing.T) {
	inner := returning("", problem.New(problem.Unavailable, "Down.", ""))
	tool := recovering{middleware.Tool(inner, retry.Idempotent(), middleware.WithBackoff(0)), func(p *problem.Problem) (string, error) { return "", p }}
	text, _, err := middleware.CallTool(t.Context(), tool, "x")
	expect.NoError(t, err)
	expect.Contains(t, text, "Down.")
	expect.Equal(t, "calls", inner.calls.Load(), 2)
}
