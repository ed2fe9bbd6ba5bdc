package retry

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/redraft-go/redraft/internal/option"
	"github.com/redraft-go/redraft/internal/scope"
	"github.com/redraft-go/redraft/internal/wire"
)

// ErrTokenLimit matches, for errors.Is, the error of a call that WithTokenLimit stopped.
var ErrTokenLimit = errors.New("redraft: the run's token limit is reached")

// WithTokenLimit is the hard cap: once the run has used n tokens, no attempt
// begins, whether it is a retry, a first attempt or an agent's next step. The
// call stops for StopBudget, with an error that matches ErrTokenLimit. If it
// was a retry that could not begin, that error is a *RejectedError, and best
// effort and salvage apply. WithTokenBudget is the soft cap, which stops only retries.
//
// Attempts under way finish, with their checks, so the total can pass n by what
// they cost. Tools still run. Zero or less allows no attempt.
//
// Tokens count as a client or a Reply reports them. After a reply that reports
// none, the limit could not hold, and so it counts as reached.
func WithTokenLimit(n int) RunOption {
	return option.Set(func(b *budget) { b.limit = max(n, 0) })
}

// checkLimit returns an error if this run or one above it has reached its hard cap.
func (r *Run) checkLimit() error { return r.checkLimitAfter(Usage{}) }

// checkLimitAfter is checkLimit with tokens that are spent, but not yet charged.
func (r *Run) checkLimitAfter(spent Usage) error {
	for ; r != nil; r = r.parent {
		if r.budget.limit == unlimited {
			continue
		}
		used := r.Usage().TotalTokens + spent.TotalTokens
		if used >= r.budget.limit {
			return fmt.Errorf("%w: %d of %d used", ErrTokenLimit, used, r.budget.limit)
		}
		if r.uncounted.Load() {
			return errUncounted
		}
	}
	return nil
}

var errUncounted = fmt.Errorf("%w, or may be: a reply reported no tokens. Set Reply.Usage in your own "+
	"attempt, and wrap the model inside a chain of your own type with middleware.Model", ErrTokenLimit)

// noteCounted takes the usage of a reply that did come.
func (r *Run) noteCounted(u Usage) {
	for ; r != nil && u.TotalTokens == 0; r = r.parent {
		r.uncounted.Store(true)
	}
}

// CapsTokens reports whether the run, or one above it, has a budget or a limit of tokens.
func (a accounts) CapsTokens() bool {
	for r := a.run; r != nil; r = r.parent {
		if r.budget.tokens != unlimited || r.budget.limit != unlimited {
			return true
		}
	}
	return false
}

// Metered makes a request to a model that has no wrapper, unless the run's limit is
// reached, and counts its tokens for the attempt under way. It is for redraft's own
// wrappers, and may change in any release.
func Metered(ctx context.Context, request func(context.Context) (Reply, error)) error {
	outer := accountsOf(ctx)
	if err := outer.run.checkLimit(); err != nil {
		return err
	}
	// A gateway under the client, or a wrapper behind a decorator, charges the run itself.
	var nested meter
	inner := scope.Of(ctx)
	inner.Budget = accounts{run: outer.run, meter: &nested}
	reply, err := request(inner.In(ctx))

	own := reply.Usage.totalled().beyond(nested.read())
	usage := own.Add(nested.read())
	outer.run.charge(own)
	outer.meter.add(usage)
	outer.meter.addUntold(own.Add(nested.readUntold()))
	outer.meter.noteTarget(cmp.Or(wire.Target{Provider: reply.Provider, Model: reply.Model}, nested.lastTarget()))
	outer.meter.noteChecks(nested.sawChecks.Load())
	if err == nil {
		outer.run.noteCounted(usage)
	}
	return err
}
