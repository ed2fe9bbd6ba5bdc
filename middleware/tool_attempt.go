package middleware

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/redraft-go/redraft/internal/effect"
	"github.com/redraft-go/redraft/middleware/problem"
	"github.com/redraft-go/redraft/validators"
)

// attempt runs the tool once, and checks its result.
func (t *tool) attempt(ctx context.Context, input string) outcome {
	retract := func() {}
	if !t.config.idempotent {
		retract = effect.Begin(ctx)
	}
	invokeCtx, inside := effect.Track(ctx)
	text, failure := t.invoke(invokeCtx, input)
	p, err := t.classify(failure, inside.Happened())
	switch {
	case err != nil:
		return outcome{err: err}
	case p != nil && ctx.Err() != nil:
		return outcome{err: cancellation(ctx, failure)}
	case p != nil && p.NothingRan:
		retract()
		return outcome{problem: p}
	case p != nil:
		return outcome{problem: p}
	}

	verdict, err := validate(ctx, validators.Sequence(t.config.tool.outputChecks...), text)
	o := outcome{text: cmp.Or(verdict.Output, text), verdict: verdict, err: err}
	o.verdict.Failures = slices.Clone(verdict.Failures)
	for i := range o.verdict.Failures {
		o.verdict.Failures[i].Received = "" // a tool's report holds none of its result
	}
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
