// Package wire holds what is known of the providers' formats, and carries facts
// between the loop and the native HTTP hooks, through the scope of a model call.
package wire

import (
	"sync"

	"github.com/redraft-go/redraft/internal/graph"
)

// A Call is one request to a model. Its maker sets the fields, and a hook notes
// what the provider's client would drop. Its methods accept a nil receiver.
type Call struct {
	// Schema is what the reply must fit, or nil.
	Schema *graph.Graph
	// History has a Turn for each of the request's messages that calls tools, in order.
	History []Turn
	// Previous is the reply to the attempt before this one, if a hook saw it.
	Previous *Turn

	mu      sync.Mutex
	dropped Dropped
	turn    *Turn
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

// NoteTurn records a reply that a hook has read to its end. Nil forgets it.
func (c *Call) NoteTurn(t *Turn) {
	if c == nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.turn = t
}

// Turn returns nil unless a hook has seen the reply end.
func (c *Call) Turn() *Turn {
	if c == nil {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.turn
}
