package journal

import (
	"sync/atomic"

	"github.com/redraft-go/redraft/internal/unwrap"
)

// A Promise is what is known of a wrapped tool before it is called. Make one with
// NewPromise. The zero Promise is that of a tool which is not wrapped.
type Promise struct {
	// Idempotent is its author's word that running it again is safe.
	Idempotent bool
	// Gated means that its calls need approval.
	Gated bool
	// Redact masks the app's own secrets in any text of the tool. It may be nil.
	Redact func(string) string

	usesKey *atomic.Bool
}

// NewPromise returns the promise of a tool that has not yet been called. Its copies learn together.
func NewPromise() Promise { return Promise{usesKey: new(atomic.Bool)} }

// UsesKey reports whether any call of the tool has asked for its idempotency key.
func (p Promise) UsesKey() bool { return p.usesKey != nil && p.usesKey.Load() }

// HasEffects reports whether the tool is known to do more than read.
func (p Promise) HasEffects() bool { return !p.Idempotent || p.Gated || p.UsesKey() }

// A Promiser is embedded by a wrapped tool, which counts its own side effects.
type Promiser struct{ Promise Promise }

func (p Promiser) promise() Promise { return p.Promise }

// PromiseOf looks through a tool's decorators for a wrapped tool.
func PromiseOf[Tool any](tool Tool) (promise Promise, isWrapped bool) {
	wrapped, ok := unwrap.First[interface{ promise() Promise }](tool)
	if !ok {
		return Promise{}, false
	}
	return wrapped.promise(), true
}
