package middleware

import (
	"context"
	"errors"

	"github.com/redraft-go/redraft/internal/exchange"
	"github.com/redraft-go/redraft/internal/graph/compiled"
	"github.com/redraft-go/redraft/internal/journal"
	"github.com/redraft-go/redraft/internal/scope"
	"github.com/redraft-go/redraft/middleware/problem"
	"github.com/redraft-go/redraft/middleware/retry"
)

// IdempotencyKey returns, inside a wrapped tool or its gate, the name of the call.
// Send it to a service that acts only once on a key, and the tool can be marked Idempotent.
//
// It is the same on each retry. Within a run it is also the same after a timeout, a
// re-ask, a chain's retry or a resume. It is new for a call that the model makes
// again after it has seen that call succeed. Outside a tool the key is empty.
func IdempotencyKey(ctx context.Context) string { return scope.Of(ctx).Try.Key() }

// runOnce runs a call whose input has passed its checks, unless the journal objects.
func (t *tool) runOnce(ctx context.Context, books retry.Ledger, in checkedInput) outcome {
	outer := scope.Of(ctx)
	call, err := outer.Journal.Begin(t.layerName(), t.asItWillRun(ctx, in.text), t.Promise, outer.Place())
	if err != nil {
		return outcome{err: err}
	}
	var o outcome
	if p := objectionProblem(call.Objection()); p != nil {
		o = decline(ctx, books, outcome{problem: p, stop: retry.StopFinal, withheld: true})
	} else {
		o = t.keepTrying(ctx, books, call, in)
	}
	wasRefused := o.problem != nil && errors.As(o.problem.Cause, new(*refusal))
	call.End(journal.Ending{Outcome: o.effect(), Result: o.text, Reported: o.reported || o.relayed, Refused: wasRefused})
	return o
}

// layerName is the name under which this wrapper counts the calls and the failures that it has met.
func (t *tool) layerName() string {
	if t.behind == nil {
		return t.Name()
	}
	return t.behind.layerName() + journal.Layer
}

// asItWillRun returns the input as the tool behind a decorator will repair it, so that two spellings are one call.
func (t *tool) asItWillRun(ctx context.Context, input string) string {
	parts := compiled.Of(t.inputSchema())
	if t.checked != nil || parts == nil {
		return input
	}
	value, _ := parts.Read(ctx, input) // an ended context is the call's to report
	if value == nil {
		return input
	}
	return value.JSON()
}

// effect says what a call did.
func (o outcome) effect() journal.Outcome {
	switch {
	case o.withheld:
		return journal.NothingRan
	case o.owed != "", o.problem != nil && o.problem.MayHaveRun:
		return journal.MayHaveRun
	case o.err != nil, o.problem != nil:
		return journal.NothingRan
	}
	return journal.Ran
}

// objectionProblem tells the model why its call was not made. It is nil for no objection.
func objectionProblem(objection journal.Objection, text string) *problem.Problem {
	p := exchange.Objected(objection, text)
	if objection == journal.Refused {
		p.Cause = &refusal{text}
	}
	return p
}
