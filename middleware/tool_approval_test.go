package middleware_test

import (
	"context"
	"errors"
	"testing"

	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/middleware"
	"github.com/redraft-go/redraft/middleware/problem"
	"github.com/redraft-go/redraft/middleware/retry"
)

func TestAGateSeesTheCheckedInputAndDecides(t *testing.T) {
	errLater := errors.New("ask a person")
	var asked []string
	runs := 0
	pay := middleware.NewTool("pay", "Pays.", func(context.Context, transfer) (string, error) {
		runs++
		if runs == 1 {
			return "", problem.NothingRan(problem.New(problem.Unavailable, "", ""))
		}
		return "paid", nil
	}, middleware.WithBackoff(0), middleware.WithApproval(func(_ context.Context, tool, input string) error {
		asked = append(asked, tool+" "+input)
		return []error{nil, nil, middleware.Refuse("Over the limit."), errLater}[len(asked)-1]
	}))

	_, p, _ := middleware.CallTool(t.Context(), pay, `{"to":"Ann"}`)
	expect.Equal(t, "bad arguments reach no gate", p.Category, problem.InvalidInput)

	text, _, err := middleware.CallTool(t.Context(), pay, `{"to":"Ann","amount":"5"}`)
	expect.NoError(t, err)
	expect.Equal(t, "allowed", text, "paid")
	expect.Equal(t, "asked before each try", asked, []string{`pay {"to":"Ann","amount":5}`, `pay {"to":"Ann","amount":5}`})

	text, p, err = middleware.CallTool(t.Context(), pay, `{"to":"Ann","amount":500}`)
	expect.NoError(t, err)
	expect.Contains(t, text, "Over the limit.", "did not run")
	expect.Equal(t, "may have run", p.MayHaveRun, false)

	_, _, err = middleware.CallTool(t.Context(), pay, `{"to":"Ann","amount":50}`)
	expect.Equal(t, "the gate's error", errors.Is(err, errLater), true)
	expect.Equal(t, "runs", runs, 2)
}

func TestAGateThatPanicsOrAnswersTooLateAllowsNothing(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	for want, gate := range map[string]func(){"panicked": func() { panic("oops") }, "canceled": cancel} {
		inner := returning("ran", nil)
		gated := middleware.Tool(inner, middleware.WithApproval(func(context.Context, string, string) error { gate(); return nil }))
		_, err := gated.Call(map[string]context.Context{"panicked": t.Context(), "canceled": ctx}[want], "x")
		expect.Error(t, err, want)
		expect.Equal(t, "runs", inner.calls.Load(), 0)
	}
}

func TestARefusalAfterANestedPaymentMayHaveRun(t *testing.T) {
	limited := problem.New(problem.RateLimit, "", "")
	for name, c := range map[string]struct {
		nested     *stub
		options    []middleware.ToolOption
		mayHaveRun bool
	}{
		"it paid":        {returning("paid", nil), nil, true},
		"it was refused": {returning("", limited), nil, false},
		"it only read":   {returning("seen", nil), []middleware.ToolOption{retry.Idempotent()}, false},
	} {
		nested := middleware.Tool(c.nested, c.options...)
		outer := middleware.NewTool("book", "Books.", func(ctx context.Context, input string) (string, error) {
			_, _ = nested.Call(ctx, input)
			return "", limited
		})
		_, p, err := middleware.CallTool(t.Context(), outer, "x")
		expect.NoError(t, err)
		expect.Equal(t, name, [2]bool{p.MayHaveRun, p.Retryable}, [2]bool{c.mayHaveRun, !c.mayHaveRun})
	}
}
