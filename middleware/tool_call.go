package middleware

import (
	"context"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/redraft-go/redraft/internal/journal"
	"github.com/redraft-go/redraft/internal/redact"
	"github.com/redraft-go/redraft/internal/scope"
	"github.com/redraft-go/redraft/middleware/internal/check"
	"github.com/redraft-go/redraft/middleware/problem"
	"github.com/redraft-go/redraft/middleware/retry"
	"github.com/redraft-go/redraft/validators"
)

// An outcome is how an attempt or a whole call ended. With neither problem nor
// err, it is a success.
type outcome struct {
	text    string
	verdict validators.Verdict
	problem *problem.Problem
	err     error
	stop    retry.StopReason
	// relayed means that a wrapped tool behind a decorator failed. text is the decorator's, if it gave one.
	relayed bool
	// reported means that the tool itself gave an error of no known kind, and was seen to do nothing else.
	reported bool
	// withheld means that the journal objected, so that the problem is about an earlier call.
	withheld bool
	// owed and awaits go with err, and are those of scope.Ending.
	owed   string
	awaits *string
}

// call runs the tool. If native, the input is in the shape of its Definition.
func (t *tool) call(ctx context.Context, input string, native bool) (string, *problem.Problem, error) {
	if err := check.Cancellation(ctx, t.Err); err != nil {
		t.tell(ctx, outcome{err: err})
		return "", nil, err
	}
	config := t.Config
	config.Name, config.Checks = t.Name(), check.Chain{Shown: t.inputSchema()}

	var o outcome
	retry.PerformTool(ctx, config, func(ctx context.Context, books retry.Ledger) (retry.StopReason, *problem.Problem, error) {
		o = t.finish(ctx, t.settle(ctx, books, input, native))
		return o.stop, o.problem, o.err
	})
	return o.text, o.problem, redact.Error(o.err, t.Redact) // a hook's error may quote the problem, and errors get logged
}

// finish writes the text for the model, and tells the run and any outer wrapper how the call ended.
func (t *tool) finish(ctx context.Context, o outcome) outcome {
	if o.err == nil {
		o.text, o.err = t.present(ctx, o)
		o.owed = o.text
	}
	t.tell(ctx, o)
	if o.err != nil {
		o.text, o.stop = "", retry.StopError
		return o
	}
	outer := scope.Of(ctx)
	if outer.Memory != nil {
		outer.Memory.NoteTool(t.Name(), t.Idempotent)
		if _, lookalike := problem.Parse(o.text); lookalike || o.problem != nil {
			outer.Memory.NoteResult(t.Name(), o.text, o.problem != nil)
		}
	}
	return o
}

// tell passes the end of a call to an outer wrapper that listens for it.
func (t *tool) tell(ctx context.Context, o outcome) {
	relay := scope.Of(ctx).Relay
	if relay == nil {
		return
	}
	ending := scope.Ending{Tool: t.identity, Interrupted: o.err != nil, Owed: o.owed, Awaits: o.awaits}
	if o.problem != nil {
		ending.Failure = o.problem
	}
	relay(ending)
}

// settle checks the input, refuses a call that keeps failing, and puts any other to the journal.
func (t *tool) settle(ctx context.Context, books retry.Ledger, arguments string, native bool) outcome {
	in, err := t.checkInput(ctx, arguments, native)
	if err != nil {
		return outcome{err: err}
	}
	in.verdict = check.MaskExcerpts(in.verdict, arguments)
	history := t.historyOf(ctx, in.text)
	if stuck := history.stuck(); stuck != nil {
		return decline(ctx, books, outcome{problem: stuck, stop: retry.StopRepeated})
	}
	var o outcome
	if in.verdict.OK() {
		o = t.runOnce(ctx, books, in)
	} else {
		o = decline(ctx, books, outcome{problem: inputProblem(in.verdict), verdict: in.verdict, stop: retry.StopFinal})
	}
	if o.err == nil && !o.relayed && !o.withheld {
		history.note(o.problem)
	}
	return o
}

// decline books an attempt that never reached the tool.
func decline(ctx context.Context, books retry.Ledger, o outcome) outcome {
	books.Attempt(ctx, func(context.Context) retry.Entry { return o.entry() })
	return o
}

// keepTrying asks the gates before each try, since a yes may be withdrawn during a wait.
func (t *tool) keepTrying(ctx context.Context, books retry.Ledger, call *journal.Call, in checkedInput) outcome {
	run := in.run
	mayHaveRun := false
	for retries := 0; ; retries++ {
		refused, err := t.approve(ctx, call, in.text)
		if err != nil {
			return outcome{err: err, awaits: &in.text}
		}
		if refused != nil {
			if mayHaveRun {
				refused.Detail = strings.Replace(refused.Detail, "did not run", "was not tried again", 1)
				refused.MayHaveRun = true
			}
			return decline(ctx, books, outcome{problem: refused, stop: retry.StopFinal})
		}

		var o outcome
		books.Attempt(ctx, func(ctx context.Context) retry.Entry {
			o = t.attempt(ctx, call.Try(), run, in.text)
			o.verdict.Failures = slices.Concat(in.verdict.Failures, o.verdict.Failures)
			o.verdict.Repairs = slices.Concat(in.verdict.Repairs, o.verdict.Repairs)
			return o.entry()
		})
		wait := t.wait(o.problem, retries)
		o.stop = t.stopAfter(ctx, o, retries, wait)
		if o.stop != "" {
			return o
		}
		// Only an idempotent tool is tried again when its outcome is not known.
		mayHaveRun = mayHaveRun || problem.FromCall(o.problem, problem.Call{}).MayHaveRun
		books.Waiting(ctx, wait)
		if err := sleep(ctx, wait); err != nil {
			return outcome{err: err} // a call that was safe to retry is safe to make on resuming
		}
		run = calling(t.inner, in.text)
	}
}

// stopAfter returns why an attempt must be the last. If nothing says so, it spends a retry.
func (t *tool) stopAfter(ctx context.Context, o outcome, retries int, wait time.Duration) retry.StopReason {
	deadline, limited := ctx.Deadline()
	switch {
	case o.problem == nil:
		return retry.StopAccepted
	case !o.problem.Retryable || o.relayed: // the tool behind has made its own retries
		return retry.StopFinal
	case !t.Idempotent && !o.problem.NothingRan:
		return retry.StopSideEffect
	case retries == t.Retries():
		return retry.StopMaxRetries
	case wait > t.maxWait || limited && wait >= time.Until(deadline):
		return retry.StopLongWait
	case !scope.Of(ctx).SpendRetry(false):
		return retry.StopBudget
	}
	return ""
}

// wait returns the jittered pause before another attempt. Only a wait that the
// failure itself asks for can pass the longest one.
func (t *tool) wait(p *problem.Problem, retries int) time.Duration {
	longest := t.maxWait
	if p != nil && p.RetryAfter > 0 {
		spare := max(min(p.RetryAfter/10, longest-p.RetryAfter), 0)
		return p.RetryAfter + rand.N(spare+1)
	}
	wait := min(t.backoff, longest)
	for range retries {
		wait += min(wait, longest-wait)
	}
	return wait - rand.N(wait/2+1)
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
	return check.Cancellation(ctx, nil)
}
