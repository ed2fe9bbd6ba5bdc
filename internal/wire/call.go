// Package wire carries facts between the decorators and the native HTTP hooks,
// through the scope of a model call.
package wire

import (
	"sync"

	"github.com/redraft-go/redraft/internal/graph"
)

// A Call is one request to a model. The decorator sets Schema, and a hook notes
// what the provider's client would drop. Its methods accept a nil receiver.
type Call struct {
	// Schema is what the reply must fit, or nil.
	Schema *graph.Graph

	mu      sync.Mutex
	dropped Dropped
}

// Note records what the client is about to drop.
func (c *Call) Note(d Dropped) {
	if c == nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.dropped = d
}

// Dropped returns the last note.
func (c *Call) Dropped() Dropped {
	if c == nil {
		return Dropped{}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.dropped
}
