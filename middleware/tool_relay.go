package middleware

import (
	"strings"
	"sync/atomic"

	"github.com/redraft-go/redraft/internal/scope"
	"github.com/redraft-go/redraft/middleware/problem"
)

// A relay hears how a wrapped tool's call ended, through the user's decorator in front of it.
type relay struct {
	ending atomic.Pointer[scope.Ending]
	// awaits is the input about which the gate of any other tool inside has not decided.
	awaits atomic.Pointer[string]
}

// from returns the function for the scope. behind is nil if no tool stands there.
func (r *relay) from(behind *tool) func(scope.Ending) {
	return func(ending scope.Ending) {
		switch {
		case behind != nil && ending.Tool == behind.identity:
			r.ending.Store(&ending)
		case ending.Awaits != nil:
			r.awaits.Store(ending.Awaits)
		}
	}
}

// failure returns the problem that the tool behind ended in, or nil.
func (r *relay) failure() *problem.Problem {
	ending := r.ending.Load()
	if ending == nil || ending.Interrupted {
		return nil
	}
	p, _ := ending.Failure.(*problem.Problem) //nolint:errorlint // a wrapped tool relays a bare one
	return p
}

// interruption returns the ending of a tool behind that returned an error, or nil.
func (r *relay) interruption() *scope.Ending {
	if ending := r.ending.Load(); ending != nil && ending.Interrupted {
		return ending
	}
	return nil
}

// problem returns the failure of the tool behind, if the decorator's text passes one on.
func (r *relay) problem(behind *tool, text string) *problem.Problem {
	switch {
	case behind == nil:
		return nil
	case r.ending.Load() == nil: // a cache answered for it, so the text is all there is to go by
		p, _ := problem.Parse(text)
		return p
	case r.failure() == nil:
		return nil
	}
	_, isProblem := problem.Parse(text)
	if isProblem || strings.Contains(text, `"is_error"`) || strings.Contains(text, behind.render(r.failure())) {
		return r.failure()
	}
	return nil // the decorator recovered, perhaps by another tool
}
