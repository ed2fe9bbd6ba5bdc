package middleware

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/redraft-go/redraft/internal/scope"
	"github.com/redraft-go/redraft/middleware/internal/check"
	"github.com/redraft-go/redraft/middleware/problem"
	"github.com/redraft-go/redraft/validators"
)

// attempt runs the tool once, and checks its result.
func (t *tool) attempt(ctx context.Context, run invocation) outcome {
	inner := scope.Of(ctx)
	retract := func() {}
	if !t.Idempotent {
		retract = inner.Effects.Begin()
	}
	inner.KeyFor = nestedKeys(inner.IdempotencyKey)
	var heard relay
	inner.Effects, inner.Relay = inner.Effects.Inner(), heard.from(t.behind)
	text, failure := t.invoke(inner.In(ctx), run)

	if p := heard.problem(t.behind, text); p != nil && failure == nil {
		return outcome{text: text, problem: p, relayed: true}
	}
	p, err := t.classify(failure, inner.Effects.Happened())
	switch {
	case err != nil:
		return outcome{err: err}
	case p != nil && ctx.Err() != nil:
		return outcome{err: check.Cancellation(ctx, failure)}
	case p != nil:
		if p.NothingRan {
			retract()
		}
		return outcome{problem: p, relayed: heard.failure.Load() != nil}
	}

	verdict, err := check.Run(ctx, validators.Sequence(t.outputChecks...), text)
	o := outcome{text: cmp.Or(verdict.Output, text), verdict: verdict, err: err}
	o.verdict.Failures = slices.Clone(verdict.Failures)
	for i := range o.verdict.Failures {
		o.verdict.Failures[i].Received = "" // a tool's report holds none of its result
	}
	if !verdict.OK() {
		o.problem = outputProblem(verdict, t.Idempotent)
	}
	return o
}

// invoke calls the inner tool under the timeout. A panic comes back as an error.
func (t *tool) invoke(ctx context.Context, run invocation) (string, error) {
	timeout := t.timeout
	if timeout == 0 {
		return recovering(ctx, run)
	}
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()

	type result struct {
		text string
		err  error
		late bool // the time was up when the tool returned, however long its error then takes to read
	}
	done := make(chan result, 1)
	go func() {
		r := result{err: errors.New("the tool's goroutine exited")}
		defer func() {
			r.late = limited.Err() != nil
			done <- r
		}()
		r.text, r.err = recovering(limited, run)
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
			r = result{err: limited.Err(), late: true}
		}
	}
	if !r.late || ctx.Err() != nil {
		return r.text, r.err
	}
	if p := problem.From(r.err); p != nil {
		late := problem.New(problem.Timeout, fmt.Sprintf("The tool did not answer within %s.", timeout), "")
		late.Cause, late.NothingRan = check.Cancellation(limited, r.err), p.NothingRan
		return "", late
	}
	return r.text, r.err
}

func recovering(ctx context.Context, run invocation) (text string, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = panicProblem(cause)
		}
	}()
	return run(ctx)
}

// A relay hears how a wrapped tool's call ended, through the user's decorator in front of it.
type relay struct {
	ended   atomic.Bool
	failure atomic.Pointer[problem.Problem]
}

// from returns the function for the scope, which is nil if no tool stands behind.
func (r *relay) from(behind *tool) func(*scope.Tool, error) {
	if behind == nil {
		return nil
	}
	return func(caller *scope.Tool, failure error) {
		if caller == behind.identity {
			p, _ := failure.(*problem.Problem) //nolint:errorlint // a wrapped tool relays a bare one
			r.failure.Store(p)
			r.ended.Store(true)
		}
	}
}

// problem returns the failure of the tool behind, if the decorator's text passes one on.
func (r *relay) problem(behind *tool, text string) *problem.Problem {
	switch {
	case behind == nil:
		return nil
	case !r.ended.Load(): // a cache answered for it, so the text is all there is to go by
		p, _ := problem.Parse(text)
		return p
	case !strings.Contains(text, `"is_error"`): // the decorator recovered, perhaps by another tool
		return nil
	}
	return r.failure.Load()
}
