package retry

import (
	"context"
	"errors"

	"github.com/redraft-go/redraft/middleware/internal/check"
)

var errNoValue = errors.New("redraft: the model called a tool instead of giving a value: " +
	"for a typed answer after tool calls, use langchain.NewToolAgent and langchain.Run")

// conclude decides what a loop that stopped with a verdict returns.
func (l *loop[T]) conclude(ctx context.Context, report *Report, stop StopReason) error {
	switch {
	case stop == StopInterim && l.needsValue:
		return errNoValue
	case stop == StopAccepted || stop == StopInterim:
		l.value = l.outcomes[report.last().Number].Value
		return nil
	case l.batch != nil:
		return l.giveUpOnCalls(report, stop)
	}
	if l.Salvage && stop != StopFinal {
		if salvaged, err := l.salvage(ctx, report); salvaged || err != nil {
			return err
		}
	}
	if l.BestEffort {
		if settled, err := l.settleForBest(l.withSource(ctx), report); settled || err != nil {
			return err
		}
	}
	return &RejectedError{Report: report}
}

// settleForBest takes the best attempt as the answer, and reports whether it may.
func (l *loop[T]) settleForBest(ctx context.Context, report *Report) (bool, error) {
	best, ok := report.Best()
	if !ok || !check.Readable(best.Verdict) || check.HasFinal(best.Verdict) {
		return false, nil
	}
	guarded, err := check.Run(ctx, l.checks.Guards(), best.Output)
	if err != nil || !guarded.OK() {
		return false, err
	}
	result := l.outcomes[best.Number].Result
	if !result.Decoded {
		// An earlier check may have kept the schema from seeing this output.
		if result, err = l.judge(ctx, check.Chain{Schema: l.checks.Schema}, best.Output); err != nil {
			return false, err
		}
	}
	l.value = result.Value
	return result.Decoded, nil
}
