package retry

import (
	"errors"
	"fmt"

	"github.com/redraft-go/redraft/internal/option"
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
// they cost. Tools still run. Tokens count as a wrapped model or a Reply reports
// them: a chain or an agent on a plain client reports none, so wrap the client
// with middleware.Model. NewToolAgent does that itself. Zero or less allows no attempt.
func WithTokenLimit(n int) RunOption {
	return option.Set(func(b *budget) { b.limit = max(n, 0) })
}

// checkLimit returns an error if this run or one above it has reached its hard cap.
func (r *Run) checkLimit() error {
	for ; r != nil; r = r.parent {
		if r.budget.limit == unlimited {
			continue
		}
		used := r.Usage().TotalTokens
		if used >= r.budget.limit {
			return fmt.Errorf("%w: %d of %d used", ErrTokenLimit, used, r.budget.limit)
		}
	}
	return nil
}
