package retry

import (
	"context"
	"time"

	"github.com/redraft-go/redraft/middleware/problem"
	"github.com/redraft-go/redraft/validators"
)

// PerformTool keeps the books of one call to a tool: its report, its events and its
// part of the run. It is for redraft's tool decorator, and may change in any release.
//
// A tool's retries are no re-asks. They resend one input after a wait and give no
// feedback, so work makes the attempts itself, and returns why it stopped.
func PerformTool(ctx context.Context, config Config, work func(context.Context, Ledger) (StopReason, *problem.Problem, error)) {
	ctx, c := beginCall(ctx, config, Task{Kind: KindTool})
	_, _ = c.guard(ctx, func(ctx context.Context, c *call) (*Report, error) { // work has the error already
		stop, p, err := work(ctx, Ledger{c})
		return c.end(ctx, stop, p, err), err
	})
}

// A Ledger records the attempts of a call that PerformTool began.
type Ledger struct{ call *call }

// An Entry is how a tool's attempt ended.
type Entry struct {
	Verdict validators.Verdict
	Problem *problem.Problem
	Err     error
}

// Attempt runs try as the call's next attempt.
func (l Ledger) Attempt(ctx context.Context, try func(context.Context) Entry) {
	ctx, pending := l.call.beginAttempt(ctx)
	entry := try(pending.within(ctx))
	pending.end(ctx, Reply{}, entry.Verdict, entry.Problem, entry.Err)
}

// Waiting tells the observers of a wait before the next attempt.
func (l Ledger) Waiting(ctx context.Context, wait time.Duration) {
	e := l.call.event(EventWait)
	e.Wait = wait
	l.call.observers.notify(ctx, e, nil)
}
