// Package effect tracks whether an attempt ran a tool that must not run again.
package effect

import (
	"context"
	"sync/atomic"

	"github.com/redraft-go/redraft/internal/quote"
	"github.com/redraft-go/redraft/validators"
)

// A Tracker counts the side effects begun under one attempt's context.
type Tracker struct {
	parent *Tracker
	begun  atomic.Int64
}

type trackerKey struct{}

// Track starts counting. Effects also count for every enclosing attempt.
func Track(ctx context.Context) (context.Context, *Tracker) {
	parent, _ := ctx.Value(trackerKey{}).(*Tracker)
	t := &Tracker{parent: parent}
	return context.WithValue(ctx, trackerKey{}, t), t
}

// Happened reports whether a side effect may have taken place.
func (t *Tracker) Happened() bool { return t.begun.Load() > 0 }

// Begin counts a side effect before it starts, so that one that hangs or panics
// still counts. Call retract only on proof that nothing ran.
func Begin(ctx context.Context) (retract func()) {
	innermost, _ := ctx.Value(trackerKey{}).(*Tracker)
	add := func(n int64) {
		for t := innermost; t != nil; t = t.parent {
			t.begun.Add(n)
		}
	}
	add(1)
	return func() { add(-1) }
}

// A Tool is a wrapped tool: it calls Begin itself when it is not idempotent.
type Tool interface {
	Safety() Safety
}

// Safety is what a wrapped tool's author has promised.
type Safety struct{ Idempotent bool }

// Repeated is the criterion of an attempt that asked for a side effect again
// instead of giving an answer.
const Repeated = "repeated_side_effect"

// RepeatedFailure tells the model that the tool was not run again.
func RepeatedFailure(tool string) validators.Failure {
	return validators.Failure{
		Criterion: Repeated,
		Expected:  "a final answer, not another call to " + quote.String(tool),
		Hint:      "That tool has already run, and was not run again. Use the result that you have.",
	}
}
