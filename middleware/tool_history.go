package middleware

import (
	"context"
	"fmt"
	"time"

	"github.com/redraft-go/redraft/internal/exchange"
	"github.com/redraft-go/redraft/internal/journal"
	"github.com/redraft-go/redraft/internal/scope"
	"github.com/redraft-go/redraft/middleware/problem"
)

// A callHistory is what the run remembers of one call: one tool with one input.
type callHistory struct {
	memory     *journal.Memory // nil outside a run
	call       journal.Fingerprint
	idempotent bool
}

func (t *tool) historyOf(ctx context.Context, input string) callHistory {
	h := callHistory{memory: scope.Of(ctx).Memory, idempotent: t.Idempotent}
	if h.memory == nil {
		return h
	}
	h.call = journal.CallKey(t.layerName(), input)
	return h
}

// note records how the call ended. p is nil for a success.
func (h callHistory) note(p *problem.Problem) {
	switch {
	case h.memory == nil:
	case p == nil && h.idempotent:
		h.memory.NoteSuccess(h.call)
	case p == nil:
		h.memory.NoteSideEffect()
	default:
		f := journal.Failure{Key: exchange.FailureKey(p), Category: string(p.Category), OwnerAction: p.OwnerActionRequired}
		if p.RetryAfter > 0 {
			f.Expires = time.Now().Add(p.RetryAfter)
		}
		h.memory.NoteFailure(h.call, f)
	}
}

// stuck returns the problem for a call that keeps failing the same way, or nil.
func (h callHistory) stuck() *problem.Problem {
	if h.memory == nil {
		return nil
	}
	past, exhausted := h.memory.Exhausted(h.call)
	if !exhausted {
		return nil
	}
	p := problem.New(problem.Category(past.Category),
		fmt.Sprintf("This call has failed the same way %d times, so it was not made again.", journal.MostRepeats),
		"Do not repeat it. Change the arguments, use another tool, or tell the user what is blocking you.")
	p.Title, p.Retryable, p.OwnerActionRequired = "Repeated failure", false, past.OwnerAction
	return p
}
