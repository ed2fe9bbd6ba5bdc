package middleware_test

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tmc/langchaingo/llms"

	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/middleware"
	"github.com/redraft-go/redraft/middleware/middlewaretest"
	"github.com/redraft-go/redraft/middleware/problem"
	"github.com/redraft-go/redraft/middleware/retry"
)

var errMissing = problem.New(problem.NotFound, "No such order.", "")

func TestThirdIdenticalFailureIsTheLastToExecute(t *testing.T) {
	inner := &stub{do: func(_ context.Context, call int64, _ string) (string, error) {
		return "", fmt.Errorf("read tcp 127.0.0.1:%d: %w", 50000+call, errReset)
	}}
	tool := middleware.Tool(inner, retry.Idempotent(), retry.WithMaxRetries(0))
	ctx, _ := retry.NewRun(t.Context())
	var last *problem.Problem
	for _, a := range []string{`{"a":1,"b":2}`, `{"b":2, "a":1}`, "{\n\"a\": 1, \"b\": 2}", `{"a":1,"b":2}`, `{"a":1,"b":2}`} {
		for _, input := range []string{a, "the  other call "} {
			_, last, _ = middleware.CallTool(ctx, tool, input)
		}
	}
	expect.Equal(t, "calls in an A-B-A-B cycle", inner.calls.Load(), 6)
	expect.Equal(t, "retryable", last.Retryable, false)
	expect.Contains(t, last.Hint, "Change the arguments")

	other, _ := retry.NewRun(t.Context())
	for _, ctx := range []context.Context{other, t.Context(), t.Context(), t.Context(), t.Context()} {
		_, _ = tool.Call(ctx, "the other call")
	}
	expect.Equal(t, "calls in another run, and outside any", inner.calls.Load(), 11)
}

func TestWhatCountsAsTheSameFailure(t *testing.T) {
	for name, c := range map[string]struct {
		err   func(call int64) error
		pause time.Duration
		opts  toolOptions
		calls int64
	}{
		"polling succeeds":    {err: func(int64) error { return nil }, calls: 6},
		"different failures":  {err: func(n int64) error { return fmt.Errorf("step %d failed", n) }, opts: toolOptions{retry.Idempotent()}, calls: 6},
		"ids and durations":   {err: func(n int64) error { return fmt.Errorf("req_bxKq%dPzT failed after %dms", n, 100+n) }, opts: toolOptions{retry.Idempotent()}, calls: 3},
		"a success between":   {err: func(n int64) error { return map[bool]error{true: errMissing}[n%3 != 0] }, calls: 6},
		"retry_after ignored": {err: func(int64) error { return limited(time.Minute) }, calls: 3},
		"retry_after obeyed":  {err: func(int64) error { return limited(time.Minute) }, pause: time.Minute, calls: 6},
		"own retries":         {err: func(int64) error { return errReset }, opts: toolOptions{retry.Idempotent()}, calls: 6},
	} {
		synctest.Test(t, func(t *testing.T) {
			inner := &stub{do: func(_ context.Context, n int64, _ string) (string, error) { return "pending", c.err(n) }}
			ctx, _ := retry.NewRun(t.Context())
			for range 6 {
				_, _ = middleware.Tool(inner, c.opts...).Call(ctx, "same")
				time.Sleep(c.pause)
			}
			expect.Equal(t, name, inner.calls.Load(), c.calls)
		})
	}
}

func TestRunForgetsTheOldest(t *testing.T) {
	inner := returning("", errMissing)
	tool := middleware.Tool(inner)
	ctx, run := retry.NewRun(t.Context())
	for i := range 2100 {
		_, _ = tool.Call(ctx, strconv.Itoa(max(i-2, 0)))
	}
	_, _ = tool.Call(ctx, "0")
	expect.Equal(t, "calls", inner.calls.Load(), 2101)
	expect.Equal(t, "reports", len(run.Reports()), 1000)
}

func TestBudgetIsSharedAndChargesTheParent(t *testing.T) {
	ctx, parent := retry.NewRun(t.Context(), retry.WithRetryBudget(7))
	var wg sync.WaitGroup
	for range 20 {
		wg.Go(func() {
			ctx, _ := retry.NewRun(ctx, retry.WithRetryBudget(5))
			_, _ = retry.Do(ctx, saysGood, replying("a", "b"))
		})
	}
	wg.Wait()
	expect.Equal(t, "retries", parent.Retries(), 7)
	expect.Equal(t, "tokens", parent.Usage().TotalTokens, 270)
	expect.Equal(t, "reports", len(parent.Reports()), 20)

	inner := returning("", errReset)
	_, _ = middleware.Tool(inner, retry.Idempotent()).Call(ctx, "")
	expect.Equal(t, "tool calls", inner.calls.Load(), 1)
}

func TestTokenBudgetCountsNestedUsageOnce(t *testing.T) {
	ctx, run := retry.NewRun(t.Context(), retry.WithTokenBudget(25))
	n := 0
	report, _ := retry.Do(ctx, saysGood, func(ctx context.Context, _ *retry.Feedback) (retry.Reply, error) {
		n++
		inner, err := retry.Do(ctx, nil, replying("x"))
		return retry.Reply{Output: strconv.Itoa(n), Usage: inner.Usage}, err
	}, retry.WithMaxRetries(10))
	expect.Equal(t, "stop", report.Stop, retry.StopBudget)
	expect.Equal(t, "tokens", run.Usage().TotalTokens, 30)
}

// history builds one call and one result for each "tool:outcome" step.
func history(steps ...string) []llms.MessageContent {
	messages := human("Go.")
	for i, step := range steps {
		step, signed := strings.CutPrefix(step, "signed ")
		name, result, _ := strings.Cut(step, ":")
		if result == "fail" {
			result = problem.New(problem.InvalidInput, "A long diagnosis of what went wrong.", "Add a filter.").Render()
		}
		call := llms.MessageContent{Role: llms.ChatMessageTypeAI}
		if signed {
			call.Parts = append(call.Parts, llms.ThinkingContent{Thinking: "hm", Signature: "s"})
		}
		call.Parts = append(call.Parts, middlewaretest.ToolCall(strconv.Itoa(i), name, "{}"))
		messages = append(messages, call, llms.MessageContent{Role: llms.ChatMessageTypeTool, Parts: []llms.ContentPart{
			llms.ToolCallResponse{ToolCallID: strconv.Itoa(i), Name: name, Content: result},
		}})
	}
	return messages
}

// shape names each result, and fails the test if one is not right after its call.
func shape(t *testing.T, messages []llms.MessageContent) string {
	var words []string
	for i := 1; i < len(messages); i += 2 {
		call := messages[i].Parts[len(messages[i].Parts)-1].(llms.ToolCall)
		result := messages[i+1].Parts[0].(llms.ToolCallResponse)
		expect.Equal(t, "pairing", result.ToolCallID, call.ID)
		word := result.Content
		if p, ok := problem.Parse(word); ok {
			word = map[bool]string{true: "short", false: "whole"}[p.Detail == ""]
			if times, ok := p.Extensions["times"]; ok {
				word += fmt.Sprint("×", times)
			}
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

func TestCompact(t *testing.T) {
	for want, steps := range map[string][]string{
		"whole whole ok":             {"a:fail", "a:fail", "b:ok"},
		"short ok whole":             {"a:fail", "a:ok", "a:fail"},
		"whole×4":                    {"a:fail", "a:fail", "a:fail", "a:fail"},
		"whole×3 whole×3":            {"a:fail", "b:fail", "a:fail", "b:fail", "a:fail", "b:fail"},
		"short×3 ok":                 {"a:fail", "a:fail", "a:fail", "a:ok"},
		"whole whole short short ok": {"a:fail", "a:fail", "signed a:fail", "a:fail", "a:ok"},
		"whole whole×2":              {"signed a:fail", "a:fail", "a:fail"},
	} {
		messages := history(steps...)
		compacted := middleware.Compact(t.Context(), messages)
		expect.Equal(t, "shape", shape(t, compacted), want)
		expect.Equal(t, "the caller's messages", messages, history(steps...))
		expect.Equal(t, "a second pass", middleware.Compact(t.Context(), compacted), compacted)
	}
}

func TestCompactionOptionSparesALookalikeSuccess(t *testing.T) {
	messages := history("stub:fail", "stub:ok")
	llm := middlewaretest.NewModel("done", "done")
	model := middleware.Model(llm, nil, middleware.WithCompaction())
	ctx, _ := retry.NewRun(t.Context())
	_, _, _ = middleware.CallTool(ctx, returning(messages[2].Parts[0].(llms.ToolCallResponse).Content, nil), "")
	for _, ctx := range []context.Context{t.Context(), ctx} {
		_, err := model.GenerateContent(ctx, messages)
		expect.NoError(t, err)
	}
	expect.Equal(t, "outside the run", shape(t, llm.Requests()[0].Messages), "short ok")
	expect.Equal(t, "in the run", shape(t, llm.Requests()[1].Messages), "whole ok")
}

func TestOnlyASideEffectInBetweenLetsAFailingCallBeMadeAgain(t *testing.T) {
	for want, between := range map[int64][]middleware.ToolOption{5: nil, 3: {retry.Idempotent()}} {
		ctx, _ := retry.NewRun(t.Context())
		tests := returning("", errors.New("2 tests failed"))
		edit, runTests := middleware.Tool(returning("done", nil), between...), middleware.Tool(tests)
		for range 5 {
			_, editErr := edit.Call(ctx, "main.go")
			_, err := runTests.Call(ctx, "{}")
			expect.NoError(t, errors.Join(editErr, err))
		}
		expect.Equal(t, "test runs", tests.calls.Load(), want)
	}
}

func TestWhiteSpaceInsideTextIsADifference(t *testing.T) {
	ctx, _ := retry.NewRun(t.Context())
	python := returning("", errors.New("IndentationError"))
	for indent := range 5 {
		_, _, err := middleware.CallTool(ctx, python, `{"input":"if x:\n`+strings.Repeat(" ", indent)+`y()"}`)
		expect.NoError(t, err)
	}
	expect.Equal(t, "calls", python.calls.Load(), 5)
}
