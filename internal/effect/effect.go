// Package effect decides whether going on would repeat a side effect.
//
// There are two ways in which it could. The loop may run an attempt again in
// which a tool ran, which a Tracker shows. Or the model may answer a re-ask by
// calling again a tool that has run, which a Request shows.
package effect

import (
	"slices"
	"strings"
	"sync/atomic"

	"github.com/redraft-go/redraft/internal/unwrap"
)

// A Tracker counts the side effects begun within one attempt. A nil one counts nothing.
type Tracker struct {
	outer *Tracker
	begun atomic.Int64
}

// Inner returns the tracker of an attempt inside t's. What it counts, t counts too.
func (t *Tracker) Inner() *Tracker { return &Tracker{outer: t} }

// Happened reports whether a side effect may have taken place.
func (t *Tracker) Happened() bool { return t.begun.Load() > 0 }

// Begin counts a side effect before it starts, so that one that hangs or panics
// still counts. Call retract only on proof that nothing ran.
func (t *Tracker) Begin() (retract func()) {
	t.add(1)
	return func() { t.add(-1) }
}

func (t *Tracker) add(n int64) {
	for ; t != nil; t = t.outer {
		t.begun.Add(n)
	}
}

// A Promise is embedded by a wrapped tool, which counts its own side effects.
type Promise struct {
	// Idempotent is its author's word that running it again is safe.
	Idempotent bool
}

func (p Promise) promise() Promise { return p }

// PromiseOf looks through a tool's decorators, and reports false if there is no wrapped tool.
func PromiseOf[Tool any](tool Tool) (Promise, bool) {
	wrapped, ok := unwrap.First[interface{ promise() Promise }](tool)
	if !ok {
		return Promise{}, false
	}
	return wrapped.promise(), true
}

// A Request is the tools that a reply to a re-ask calls.
type Request struct {
	Asked []string
	// Ran are the tools that ran before the re-ask.
	Ran        []string
	Idempotent func(tool string) bool
}

// Repeats lists, once each, the asked tools that must not run again.
func (r Request) Repeats() []string {
	var repeats []string
	for _, tool := range r.Asked {
		if Among(r.Ran, tool) && !Among(repeats, tool) && !r.Idempotent(tool) {
			repeats = append(repeats, tool)
		}
	}
	return repeats
}

// Among reports whether one of the names means the tool.
func Among(names []string, tool string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return SameTool(name, tool) })
}

// SameTool matches names as langchaingo's executor does.
func SameTool(a, b string) bool {
	return strings.ToUpper(a) == strings.ToUpper(b) //nolint:staticcheck // EqualFold differs for some letters
}
