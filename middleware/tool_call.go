package middleware

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/redraft-go/redraft/middleware/problem"
	"github.com/redraft-go/redraft/validators"
)

// An outcome is how an attempt or a whole call ended. With neither problem nor
// err, it is a success.
type outcome struct {
	text    string
	verdict validators.Verdict
	problem *problem.Problem
	err     error
	stop    StopReason
}

func (t *tool) call(ctx context.Context, input string) (string, *problem.Problem, error) {
	if err := cancellation(ctx, t.config.err); err != nil {
		return "", nil, err
	}
	described := t.config
	described.Schema = t.inputSchema()
	ctx, call := beginCall(ctx, &described)

	o := t.settle(ctx, call, input)
	if o.err == nil {
		o.text, o.err = t.present(ctx, o)
	}
	if o.err != nil {
		o.text, o.stop = "", StopError
	} else if call.run != nil {
		call.run.results.record(t.Name(), o.text, o.problem != nil)
		call.run.results.noteTool(t.Name(), t.config.idempotent)
	}
	call.end(ctx, o.stop, o.problem, o.err)
	return o.text, o.problem, o.err
}

// settle checks the input, refuses a call that keeps failing, and runs any other.
func (t *tool) settle(ctx context.Context, call *call, input string) outcome {
	input, verdict, err := t.checkInput(ctx, input)
	if err != nil {
		return outcome{err: err}
	}

	var key fingerprint
	if call.run != nil {
		key = callKey(t.Name(), input)
		if past, stuck := call.run.failures.exhausted(key); stuck {
			return t.decline(ctx, call, outcome{problem: stuckProblem(past), stop: StopRepeated})
		}
	}
	var o outcome
	if verdict.OK() {
		o = t.retry(ctx, call, input, verdict)
	} else {
		o = t.decline(ctx, call, outcome{problem: inputProblem(verdict), verdict: verdict, stop: StopFinal})
	}
	if call.run != nil && o.err == nil {
		call.run.failures.record(key, o.problem)
	}
	return o
}

// checkInput returns the input as repaired.
func (t *tool) checkInput(ctx context.Context, arguments string) (string, validators.Verdict, error) {
	input, verdict, err := t.unwrapArguments(ctx, arguments)
	if err != nil || !verdict.OK() {
		return arguments, verdict, err
	}
	if t.inputSchema() != nil && strings.TrimSpace(input) == "" {
		input = "{}" // what a model sends for no arguments
	}
	checks := validators.Sequence(t.config.tool.inputChecks...)
	if t.config.Schema != nil {
		checks = validators.Sequence(t.config.Schema, checks)
	}
	verdict, err = validate(ctx, checks, input)
	return cmp.Or(verdict.Output, input), verdict, err
}

// decline books an attempt that never reached the tool.
func (t *tool) decline(ctx context.Context, call *call, o outcome) outcome {
	ctx, pending := call.beginAttempt(ctx)
	pending.end(ctx, Reply{}, o.recorded(), o.problem, nil)
	return o
}

func (t *tool) retry(ctx context.Context, call *call, input string, checked validators.Verdict) outcome {
	for retries := 0; ; retries++ {
		attemptCtx, pending := call.beginAttempt(ctx)
		o := t.attempt(pending.metered(attemptCtx), input)
		o.verdict.Failures = slices.Concat(checked.Failures, o.verdict.Failures)
		o.verdict.Repairs = slices.Concat(checked.Repairs, o.verdict.Repairs)
		pending.end(attemptCtx, Reply{}, o.recorded(), o.problem, o.err)

		wait := t.wait(o.problem, retries)
		deadline, limited := ctx.Deadline()
		switch p := o.problem; {
		case p == nil:
			o.stop = StopAccepted
		case !p.Retryable:
			o.stop = StopFinal
		case !t.config.idempotent && !p.NothingRan:
			o.stop = StopSideEffect
		case retries == t.config.MaxRetries:
			o.stop = StopMaxRetries
		case wait > t.config.tool.maxWait || limited && wait >= time.Until(deadline):
			o.stop = StopLongWait
		case !call.run.spendRetry(false):
			o.stop = StopBudget
		}
		if o.stop != "" {
			return o
		}
		call.waiting(ctx, wait)
		if err := sleep(ctx, wait); err != nil {
			return outcome{err: err}
		}
	}
}

// wait returns the jittered pause before another attempt. Only a wait that the
// failure itself asks for can pass the longest one.
func (t *tool) wait(p *problem.Problem, retries int) time.Duration {
	longest := t.config.tool.maxWait
	if p != nil && p.RetryAfter > 0 {
		spare := max(min(p.RetryAfter/10, longest-p.RetryAfter), 0)
		return p.RetryAfter + rand.N(spare+1)
	}
	wait := min(t.config.tool.backoff, longest)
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
	return cancellation(ctx, nil)
}
