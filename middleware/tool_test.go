package middleware_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tmc/langchaingo/tools"

	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/middleware"
	"github.com/redraft-go/redraft/middleware/problem"
	"github.com/redraft-go/redraft/middleware/reports"
	"github.com/redraft-go/redraft/middleware/retry"
	"github.com/redraft-go/redraft/schema"
	"github.com/redraft-go/redraft/validators"
)

type toolOptions = []middleware.ToolOption

var errReset = &net.OpError{Op: "read", Net: "tcp", Err: syscall.ECONNRESET}

func limited(wait time.Duration) *problem.Problem {
	p := problem.New(problem.RateLimit, "Slow down.", "")
	p.RetryAfter = wait
	return p
}

func TestToolRetriesOnlyWhereSafe(t *testing.T) {
	safe := retry.Idempotent()
	for name, c := range map[string]struct {
		err         error
		opts        toolOptions
		calls       int64
		mayHaveRun  bool
		least, most time.Duration
	}{
		"unknown error":        {err: errors.New("boom"), calls: 1, mayHaveRun: true},
		"reset":                {err: errReset, calls: 1, mayHaveRun: true},
		"refusal":              {err: limited(time.Second), calls: 1},
		"idempotent":           {err: errReset, opts: toolOptions{safe}, calls: 2, least: 125 * time.Millisecond, most: 250 * time.Millisecond},
		"nothing ran":          {err: problem.NothingRan(errReset), calls: 2, least: 125 * time.Millisecond, most: 250 * time.Millisecond},
		"not retryable":        {err: errors.New("boom"), opts: toolOptions{safe}, calls: 1},
		"backoff doubles":      {err: errReset, opts: toolOptions{safe, retry.WithMaxRetries(3), middleware.WithBackoff(time.Second)}, calls: 4, least: 3500 * time.Millisecond, most: 7 * time.Second},
		"retry_after":          {err: limited(10 * time.Second), opts: toolOptions{safe}, calls: 2, least: 10 * time.Second, most: 10 * time.Second},
		"too long":             {err: limited(11 * time.Second), opts: toolOptions{safe}, calls: 1},
		"beyond the deadline":  {err: limited(2 * time.Minute), opts: toolOptions{safe, middleware.WithMaxWait(time.Hour)}, calls: 1},
		"text is not an error": {err: errors.New(limited(0).Render()), opts: toolOptions{safe}, calls: 1},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
				defer cancel()
				inner, start := returning("", c.err), time.Now()
				text, p, err := middleware.CallTool(ctx, middleware.Tool(inner, c.opts...), "x")
				expect.NoError(t, err)
				expect.Equal(t, "calls", inner.calls.Load(), c.calls)
				expect.Equal(t, "may_have_run", strings.Contains(text, `"may_have_run":true`), c.mayHaveRun)
				expect.Equal(t, "cause", errors.Is(p, c.err), true)
				if waited := time.Since(start); waited < c.least || waited > c.most {
					t.Errorf("waited %v of simulated time, want %v to %v", waited, c.least, c.most)
				}
			})
		})
	}
}

// The bubble fails if a goroutine is left.
func TestUnsafeToolNeverRunsTwiceIn10000Calls(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		random := rand.New(rand.NewPCG(4, 4))
		faults := []func(context.Context) error{
			func(context.Context) error { return nil },
			func(ctx context.Context) error { <-ctx.Done(); return ctx.Err() },
			func(context.Context) error { time.Sleep(time.Minute); return nil },
			func(context.Context) error { return errReset },
			func(context.Context) error { panic("boom") },
			func(context.Context) error { panic(problem.NothingRan(errReset)) },
			func(context.Context) error { return errors.Join(problem.NothingRan(errReset), errReset) },
		}
		for range 10_000 {
			fault := random.IntN(len(faults))
			inner := &stub{do: func(ctx context.Context, _ int64, _ string) (string, error) { return "paid", faults[fault](ctx) }}
			text, err := middleware.Tool(inner, middleware.WithTimeout(time.Second), retry.WithMaxRetries(3)).Call(t.Context(), "")
			expect.NoError(t, err)
			p, failed := problem.Parse(text)
			if inner.calls.Load() != 1 || failed != (fault != 0) || failed && !p.MayHaveRun {
				t.Fatalf("fault %d: %d calls gave %s", fault, inner.calls.Load(), text)
			}
		}
		time.Sleep(time.Minute) // for the tools that ignore their context
	})
}

func TestNothingRanDoesNotCoverAnOuterTool(t *testing.T) {
	inner := middleware.Tool(returning("", problem.NothingRan(errReset)), retry.WithMaxRetries(0))
	outer := &stub{do: func(ctx context.Context, _ int64, input string) (string, error) {
		_, p, _ := middleware.CallTool(ctx, inner, input)
		return "", p
	}}
	_, err := middleware.Tool(outer).Call(t.Context(), "")
	expect.NoError(t, err)
	expect.Equal(t, "calls", outer.calls.Load(), 1)
}

func TestCallersCancellationStaysAGoError(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		hung := &stub{do: func(ctx context.Context, _ int64, _ string) (string, error) {
			<-ctx.Done()
			return "", errors.New("killed")
		}}
		for _, timeout := range []time.Duration{0, time.Hour} {
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			_, err := middleware.Tool(hung, middleware.WithTimeout(timeout)).Call(ctx, "")
			cancel()
			expect.Equal(t, "deadline", errors.Is(err, context.DeadlineExceeded), true)
		}
		ctx, cancel := context.WithCancel(t.Context())
		time.AfterFunc(time.Second, cancel)
		_, err := middleware.Tool(returning("", limited(5*time.Second)), retry.Idempotent()).Call(ctx, "")
		expect.Equal(t, "cancelled in a wait", errors.Is(err, context.Canceled), true)
	})
}

func TestNilProblemIsASuccessAndPanicHidesItsStack(t *testing.T) {
	text, err := middleware.Tool(returning("fine", (*problem.Problem)(nil))).Call(t.Context(), "")
	expect.NoError(t, err)
	expect.Equal(t, "result", text, "fine")

	text, p, err := middleware.CallTool(t.Context(), &stub{}, "")
	expect.NoError(t, err)
	expect.Contains(t, text, `"is_error":true`, "panicked")
	expect.Lacks(t, text, ".go:")
	expect.Contains(t, fmt.Sprint(errors.Unwrap(errors.Unwrap(p))), ".go:")

	_, err = middleware.Tool(nil).Call(t.Context(), "")
	expect.Error(t, err, "nil")
}

func TestClassifierRedactorAndHook(t *testing.T) {
	errPlan, errStop := errors.New("E42 for tenant acme"), errors.New("stop the run")
	wrapped := middleware.Tool(returning("", fmt.Errorf("sdk: %w", errPlan)),
		middleware.WithClassifier(func(err error) *problem.Problem {
			if !errors.Is(err, errPlan) {
				return nil
			}
			return problem.New(problem.Quota, err.Error(), "")
		}),
		middleware.WithRendering(problem.WithRedactor(strings.NewReplacer("acme", "[tenant]").Replace)))
	text, p, err := middleware.CallTool(t.Context(), wrapped, "")
	expect.NoError(t, err)
	expect.Contains(t, text, `"error_category":"quota"`, "[tenant]")
	expect.Equal(t, "cause", errors.Is(p, errPlan), true)

	_, err = middleware.Tool(wrapped, middleware.WithProblemHook(func(_ context.Context, tool string, p *problem.Problem) error {
		if tool == "stub" && p.OwnerActionRequired {
			return errStop
		}
		return nil
	})).Call(t.Context(), "")
	expect.Equal(t, "hook's error", err, errStop)
}

func TestWrappingAWrappedToolMerges(t *testing.T) {
	inner := returning("", errReset)
	first := middleware.Tool(inner, retry.Idempotent(), retry.WithMaxRetries(5), middleware.WithBackoff(0))
	_, err := middleware.Tool(first, retry.WithMaxRetries(2)).Call(t.Context(), "")
	expect.NoError(t, err)
	expect.Equal(t, "calls", inner.calls.Load(), 3)
}

func TestLongResultIsClippedWithTheNoticeFirst(t *testing.T) {
	text, err := middleware.Tool(returning("ééééé", nil), middleware.WithMaxResultBytes(5, "Pass offset.")).Call(t.Context(), "")
	expect.NoError(t, err)
	expect.Equal(t, "result", text, "[Result clipped: the first 4 of 10 bytes follow. Pass offset.]\néé")
}

func TestTypedTool(t *testing.T) {
	var got []order
	tool := middleware.NewTool("save", "Saves an order.", func(_ context.Context, o order) (map[string]string, error) {
		got = append(got, o)
		return map[string]string{"note": "a<b"}, nil
	})
	expect.Contains(t, tool.Description(), "Saves an order.", `"status"`, `"paid"`)

	text, p, err := middleware.CallTool(t.Context(), tool, badOrder)
	expect.NoError(t, err)
	expect.Equal(t, "category", p.Category, problem.InvalidInput)
	expect.Contains(t, text, "/status", "payed", "draft", "sent")
	expect.Lacks(t, text, "may_have_run")

	text, err = tool.Call(t.Context(), "```json\n"+goodOrder+"\n```\nI will wait.")
	expect.NoError(t, err)
	expect.Equal(t, "result", text, `{"note":"a<b"}`)
	expect.Equal(t, "arguments seen", got, []order{{"paid", 2}})

	_, err = middleware.NewTool("bad", "", func(context.Context, chan int) (int, error) { return 0, nil }).Call(t.Context(), "1")
	expect.Error(t, err, `NewTool "bad"`)
}

func echo[T any](_ context.Context, in T) (T, error) { return in, nil }

func TestDefinitionAlwaysTakesAnObject(t *testing.T) {
	type tree []tree
	for _, c := range []struct {
		tool                   tools.Tool
		arguments, want, unfit string
	}{
		{middleware.NewTool("object", "", echo[order]), goodOrder, goodOrder, badOrder},
		{middleware.NewTool("none", "", echo[struct{}]), "{}", "{}", "[]"},
		{middleware.NewTool("text", "", echo[string]), `{"input":"two words"}`, "two words", `{"input":1}`},
		{middleware.NewTool("list", "", echo[[]int]), `{"input":[1,2]}`, "[1,2]", `{"input":["a"]}`},
		{middleware.NewTool("tree", "", echo[tree]), `{"input":[[[]]]}`, "[[[]]]", `{"input":[[1]]}`},
	} {
		document, err := json.Marshal(middleware.Definition(c.tool).Function.Parameters)
		expect.NoError(t, err)
		parameters, err := schema.Compile(document, schema.Strict())
		expect.NoError(t, err)
		for arguments, fits := range map[string]bool{c.arguments: true, c.unfit: false} {
			verdict, err := parameters.Validate(t.Context(), arguments)
			expect.NoError(t, err)
			expect.Equal(t, c.tool.Name()+" "+arguments, verdict.OK(), fits)
		}
		text, _, err := middleware.CallTool(t.Context(), c.tool, c.arguments)
		expect.NoError(t, err)
		expect.Equal(t, c.tool.Name(), text, c.want)
	}
}

func TestChecksOnAnExistingTool(t *testing.T) {
	inner := returning("private result", nil)
	tool := middleware.Tool(inner, middleware.WithInputValidator(schema.MustFor[order]()), middleware.WithOutputValidator(saysGood), retry.WithMaxRetries(3))
	_, p, err := middleware.CallTool(t.Context(), tool, "")
	expect.NoError(t, err)
	expect.Equal(t, "category", p.Category, problem.InvalidInput)

	text, _, err := middleware.CallTool(t.Context(), tool, goodOrder)
	expect.NoError(t, err)
	expect.Contains(t, text, "says_good", `"may_have_run":true`)
	expect.Lacks(t, text, "private")
	expect.Equal(t, "calls", inner.calls.Load(), 1)

	_, err = middleware.Tool(inner, middleware.WithInputValidator(validators.OneOf())).Call(t.Context(), "x")
	expect.Error(t, err, "the check broke")
}

func TestARejectedCredentialIsNotEchoed(t *testing.T) {
	type login struct {
		Password string `json:"password" jsonschema:"minLength=20"`
	}
	ctx, run := retry.NewRun(t.Context())
	text, err := middleware.NewTool("login", "", echo[login]).Call(ctx, `{"password":"FAKEhunter"}`)
	expect.NoError(t, err)
	expect.Contains(t, text, "/password", "20")
	expect.Lacks(t, text+run.Reports()[0].String(), "FAKEhunter")

	served := problem.New(problem.InvalidInput, "", "")
	served.Errors = []problem.FieldError{{Pointer: "#/user/password", Detail: "'FAKEhunter' isn't long, and it's common"}, {Pointer: "/name", Detail: "'Ada' is taken"}}
	expect.Contains(t, served.Render(), "[redacted] isn't long, and it's common", "'Ada'")
}

func TestABadSoleArgumentNeverReachesTheFunction(t *testing.T) {
	for _, tool := range []tools.Tool{middleware.NewTool("text", "", echo[string]), middleware.NewTool("number", "", echo[int])} {
		for _, arguments := range []string{`{"input":null}`, `{"input":"1","input":"1000"}`, `{"input":"1","cc":"x"}`, `{"input":"1`} {
			_, p, err := middleware.CallTool(t.Context(), tool, arguments)
			expect.NoError(t, err)
			expect.Equal(t, arguments, p != nil && p.Category == problem.InvalidInput, true)
		}
	}
}

func TestNothingRanIsNotBelievedOnceAnInnerToolHasRun(t *testing.T) {
	pay := returning("paid", nil)
	_, err := middleware.Tool(&stub{do: func(ctx context.Context, _ int64, input string) (string, error) {
		_, _ = middleware.Tool(pay).Call(ctx, input)
		return "", problem.NothingRan(errReset)
	}}).Call(t.Context(), "")
	expect.NoError(t, err)
	expect.Equal(t, "payments", pay.calls.Load(), 1)
}

func TestSavedReportsHoldNoResultOrCredential(t *testing.T) {
	type login struct {
		Password string `json:"password" jsonschema:"minLength=20"`
	}
	var saved strings.Builder
	ctx, _ := retry.NewRun(t.Context(), retry.WithObserver(reports.NewWriter(&saved)))
	_, _ = middleware.NewTool("login", "", echo[login]).Call(ctx, `{"password":"private"}`)
	_, _ = middleware.Tool(returning("private", nil), middleware.WithOutputValidator(validators.OneOf("public"))).Call(ctx, "")
	expect.Contains(t, saved.String(), "minLength", "one_of")
	expect.Lacks(t, saved.String(), "private")
}

func TestAnIdempotencyKeyLastsForOneCall(t *testing.T) {
	var keys []string
	tool := middleware.Tool(&stub{do: func(ctx context.Context, _ int64, _ string) (string, error) {
		keys = append(keys, middleware.IdempotencyKey(ctx))
		return "", problem.New(problem.Unavailable, "Down.", "")
	}}, retry.Idempotent(), middleware.WithBackoff(0))
	for range 2 {
		_, err := tool.Call(t.Context(), "x")
		expect.NoError(t, err)
	}
	expect.Equal(t, "keys", keys, []string{keys[0], keys[0], keys[2], keys[2]})
	expect.Equal(t, "the two calls share a key", keys[0] == keys[2], false)
	expect.Equal(t, "outside a tool", middleware.IdempotencyKey(t.Context()), "")
}

func TestToolsInsideARetriedToolKeepTheirKeys(t *testing.T) {
	var keys []string
	pay := middleware.Tool(&stub{do: func(ctx context.Context, _ int64, _ string) (string, error) {
		keys = append(keys, middleware.IdempotencyKey(ctx))
		return "paid", nil
	}}, retry.Idempotent())
	payTwice := middleware.Tool(&stub{do: func(ctx context.Context, _ int64, _ string) (string, error) {
		_, first := pay.Call(ctx, "5")
		_, second := pay.Call(ctx, "5")
		expect.NoError(t, errors.Join(first, second))
		return "", problem.New(problem.Unavailable, "Down.", "")
	}}, retry.Idempotent(), middleware.WithBackoff(0))
	_, err := payTwice.Call(t.Context(), "x")
	expect.NoError(t, err)
	expect.Equal(t, "keys", keys, []string{keys[0], keys[1], keys[0], keys[1]})
	expect.Equal(t, "the two payments share a key", keys[0] == keys[1], false)
}
