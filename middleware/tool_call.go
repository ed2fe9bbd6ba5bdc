package middleware

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/redraft-go/redraft/internal/effect"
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
	}
	call.end(ctx, o.stop, o.problem, o.err)
	return o.text, o.problem, o.err
}

// settle checks the input, refuses a call that keeps failing, and runs any other.
func (t *tool) settle(ctx context.Context, call *call, input string) outcome {
	if t.inputSchema() != nil && strings.TrimSpace(input) == "" {
		input = "{}" // what a model sends for no arguments
	}
	checks := validators.Sequence(t.config.tool.inputChecks...)
	if t.config.Schema != nil {
		checks = validators.Sequence(t.config.Schema, checks)
	}
	verdict, err := validate(ctx, checks, input)
	if err != nil {
		return outcome{err: err}
	}
	input = cmp.Or(verdict.Output, input)
	verdict.Output = "" // a tool's report holds no input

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

// attempt runs the tool once, and checks its result.
func (t *tool) attempt(ctx context.Context, input string) outcome {
	retract := func() {}
	if !t.config.idempotent {
		retract = effect.Begin(ctx)
	}
	text, failure := t.invoke(ctx, input)
	p, err := t.classify(failure)
	switch {
	case err != nil:
		return outcome{err: err}
	case p != nil && ctx.Err() != nil:
		return outcome{err: cancellation(ctx, failure)}
	case p != nil && p.NothingRan:
		retract()
		p.MayHaveRun = false
		return outcome{problem: p}
	case p != nil:
		p.MayHaveRun = p.MayHaveRun || !t.config.idempotent && outcomeUnknown(p)
		return outcome{problem: p}
	}

	verdict, err := validate(ctx, validators.Sequence(t.config.tool.outputChecks...), text)
	o := outcome{text: cmp.Or(verdict.Output, text), verdict: verdict, err: err}
	o.verdict.Output = ""
	if !verdict.OK() {
		o.problem = outputProblem(verdict, t.config.idempotent)
	}
	return o
}

// invoke calls the inner tool under the timeout. A panic comes back as an error.
func (t *tool) invoke(ctx context.Context, input string) (string, error) {
	timeout := t.config.tool.timeout
	if timeout == 0 {
		return t.recovering(ctx, input)
	}
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()

	type result struct {
		text string
		err  error
	}
	done := make(chan result, 1)
	go func() {
		r := result{err: errors.New("the tool's goroutine exited")}
		defer func() { done <- r }()
		r.text, r.err = t.recovering(limited, input)
	}()

	var r result
	select {
	case r = <-done:
	case <-limited.Done():
		// A tool that heeds its context may still say how far it got.
		const grace = 20 * time.Millisecond
		select {
		case r = <-done:
		case <-time.After(grace):
			r.err = limited.Err()
		}
	}
	if p := problem.From(r.err); p != nil && limited.Err() != nil && ctx.Err() == nil {
		late := problem.New(problem.Timeout, fmt.Sprintf("The tool did not answer within %s.", timeout), "")
		late.Cause, late.NothingRan = cancellation(limited, r.err), p.NothingRan
		return "", late
	}
	return r.text, r.err
}

func (t *tool) recovering(ctx context.Context, input string) (text string, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = panicProblem(cause)
		}
	}()
	return t.inner.Call(ctx, input)
}
