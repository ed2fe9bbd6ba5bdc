package middleware

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/redraft-go/redraft/internal/exchange"
	"github.com/redraft-go/redraft/internal/journal"
	"github.com/redraft-go/redraft/internal/scope"
	"github.com/redraft-go/redraft/middleware/internal/check"
	"github.com/redraft-go/redraft/middleware/problem"
	"github.com/redraft-go/redraft/validators"
)

// attempt runs the tool once on the input, and checks its result.
func (t *tool) attempt(ctx context.Context, try *journal.Try, run invocation, input string) outcome {
	inner := scope.Of(ctx)
	var own journal.Effect
	if !t.Idempotent {
		own = inner.Effects.Begin()
	}
	inner.Try, inner.Reply = try, nil // the calls that the tool makes are not the model's
	var heard relay
	inner.Effects, inner.Relay = inner.Effects.OfTool(), heard.from(t.behind)
	text, failure := t.invoke(inner.In(ctx), run)

	if ending := heard.interruption(); ending != nil && failure != nil && ctx.Err() == nil {
		if ending.Owed == "" && !inner.Effects.Happened() {
			own.Retract()
		}
		return outcome{err: failure, owed: ending.Owed, awaits: ending.Awaits}
	}
	if awaits := heard.awaits.Load(); awaits != nil && failure != nil {
		// Only a tool that is safe to repeat can start again once the gate inside it has decided.
		if t.Idempotent && !inner.Effects.Happened() {
			return outcome{err: failure, awaits: awaits}
		}
		return outcome{err: failure, awaits: awaits, owed: exchange.Interrupted(true).Render()}
	}
	if p := heard.problem(t.behind, text); p != nil && failure == nil {
		if !p.MayHaveRun && !inner.Effects.TookEffect() {
			own.Refuse()
		}
		return outcome{text: text, problem: p, relayed: true}
	}
	p, err := t.classify(failure, input, inner.Effects, try.Wrote())
	switch {
	case err != nil:
		return t.brokenOff(err)
	case p != nil && ctx.Err() != nil:
		return t.brokenOff(check.Cancellation(ctx, failure))
	case p != nil:
		if p.NothingRan {
			own.Retract()
		} else if !p.MayHaveRun {
			own.Refuse()
		}
		_, isStated := failure.(*problem.Problem) //nolint:errorlint // so is a panic
		isPlain := p.Category == problem.Internal && p.Status == 0 && !isStated
		return outcome{problem: p, relayed: heard.failure() != nil, reported: isPlain && !inner.Effects.TookEffect() && !try.Wrote()}
	}

	verdict, err := check.Run(ctx, validators.Sequence(t.outputChecks...), text)
	if err != nil {
		return t.brokenOff(err)
	}
	o := outcome{text: cmp.Or(verdict.Output, text), verdict: verdict}
	o.verdict.Failures = slices.Clone(verdict.Failures)
	for i := range o.verdict.Failures {
		o.verdict.Failures[i].Received = "" // a tool's report holds none of its result
	}
	if !verdict.OK() {
		o.problem = outputProblem(verdict, t.Idempotent)
	}
	return o
}

// brokenOff is the outcome of a call that an error ended after the tool had started.
func (t *tool) brokenOff(err error) outcome {
	return outcome{err: err, owed: exchange.Interrupted(!t.Idempotent).Render()}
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
