// Package ledger lends the loop's bookkeeping to the tool decorator.
//
// A tool's retries are no re-asks: they resend one input after a wait, and give
// no feedback. But they share the loop's reports, events and budget, which only
// package retry can write. So the decorator hands retry.Do a Keeper as an option.
package ledger

import (
	"context"
	"time"

	"github.com/redraft-go/redraft/middleware/problem"
	"github.com/redraft-go/redraft/validators"
)

// A Keeper makes the attempts of a call itself, and returns why it stopped.
type Keeper func(ctx context.Context, l Ledger) (stop string, p *problem.Problem, err error)

// A Ledger records one call.
type Ledger interface {
	// Attempt runs try as the call's next attempt.
	Attempt(ctx context.Context, try func(context.Context) Entry)
	// Waiting tells the observers of a wait before the next attempt.
	Waiting(ctx context.Context, wait time.Duration)
}

// An Entry is how an attempt ended.
type Entry struct {
	Verdict validators.Verdict
	Problem *problem.Problem
	Err     error
}
