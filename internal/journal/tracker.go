// Package journal is a run's record of its tools' calls. It tells whether going
// on would repeat a side effect, or a call that has already failed.
//
// A side effect could repeat in two ways. The loop may run an attempt again in
// which a tool ran, which a [Tracker] shows. Or the model may answer a re-ask by
// calling again a tool that has run, which a [Request] shows.
package journal

import (
	"sync/atomic"

	"github.com/redraft-go/redraft/internal/unwrap"
)

// A Tracker counts the side effects begun within one attempt. A nil one counts nothing.
type Tracker struct {
	outer *Tracker
	// begun counts the calls that may have done something, and open those of
	// them that did not end in a refusal.
	begun, open atomic.Int64
}

// Inner returns the tracker of an attempt inside t's. What it counts, t counts too.
func (t *Tracker) Inner() *Tracker { return &Tracker{outer: t} }

// Happened reports whether nothing proves that no side effect took place. It is
// the test for running something again unasked, which a refusal does not allow.
func (t *Tracker) Happened() bool { return t.begun.Load() > 0 }

// TookEffect reports whether a side effect took place, or may have. It is the
// test for what the model is told, to whom a refusal means that nothing was done.
func (t *Tracker) TookEffect() bool { return t.open.Load() > 0 }

// An Effect is one that has begun. The zero Effect counts nowhere.
type Effect struct{ tracker *Tracker }

// Begin counts a side effect before it starts, so that one that hangs or panics still counts.
func (t *Tracker) Begin() Effect {
	t.add(1, 1)
	return Effect{t}
}

// Retract takes the effect back, on proof that nothing ran.
func (e Effect) Retract() { e.tracker.add(-1, -1) }

// Refuse notes that the call was turned down, as with a 429.
func (e Effect) Refuse() { e.tracker.add(0, -1) }

func (t *Tracker) add(begun, open int64) {
	for ; t != nil; t = t.outer {
		t.begun.Add(begun)
		t.open.Add(open)
	}
}

// A Promise is embedded by a wrapped tool, which counts its own side effects.
type Promise struct{ idempotent bool }

// PromiseThat returns the promise of a tool whose author does or does not say that running it again is safe.
func PromiseThat(idempotent bool) Promise { return Promise{idempotent} }

func (p Promise) promise() Promise { return p }

// PromiseOf looks through a tool's decorators for a wrapped tool. One that is not wrapped is not idempotent.
func PromiseOf[Tool any](tool Tool) (idempotent, isWrapped bool) {
	wrapped, ok := unwrap.First[interface{ promise() Promise }](tool)
	return ok && wrapped.promise().idempotent, ok
}
