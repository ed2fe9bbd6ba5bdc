package retry

import (
	"context"
	"errors"

	"github.com/redraft-go/redraft/middleware/internal/check"
	"github.com/redraft-go/redraft/validators"
)

var errNoValue = errors.New("redraft: the model called a tool instead of giving a value: " +
	"for a typed answer after tool calls, use langchain.NewToolAgent and langchain.Run")

// conclude decides what a loop that stopped with a verdict returns.
func (l *loop[T]) conclude(ctx context.Context, report *Report, stop StopReason) error {
	switch {
	case stop == StopInterim && l.task.NeedsValue:
		return errNoValue
	case stop == StopAccepted || stop == StopInterim:
		accepted := l.outcomeOf(report.last().Number)
		l.value, report.findings = accepted.Value, accepted.findings
		return nil
	case l.calls.Waiting():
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

// giveUpOnCalls is the end of a loop whose calls still fail. Only salvage returns
// the good ones, since half of a batch, such as a debit without its credit, may do harm.
func (l *loop[T]) giveUpOnCalls(report *Report, stop StopReason) error {
	var drops []validators.Repair
	if l.Salvage && stop != StopFinal && !l.task.NeedsValue {
		drops = l.calls.Salvage()
	}
	if drops == nil {
		return &RejectedError{Report: report}
	}
	salvaged := report.Attempts[l.earlier+l.calls.AcceptedIn].clone()
	salvaged.Verdict, salvaged.Score = validators.Verdict{Repairs: drops}, 1
	report.Salvaged = &salvaged
	return nil
}

// choice says what a call that has succeeded, or paused, is to deliver.
func (l *loop[T]) choice(report *Report) Choice {
	if l.calls.Accepted != nil {
		return Choice{Asked: l.calls.AcceptedIn, Calls: l.calls.Accepted}
	}
	best, _ := report.Best()
	return Choice{Asked: best.Number - 1 - l.earlier, Output: best.Output}
}

// settleForBest takes the best attempt as the answer, and reports whether it may.
func (l *loop[T]) settleForBest(ctx context.Context, report *Report) (bool, error) {
	best, ok := report.Best()
	wasCall := l.outcomeOf(best.Number).interim // a call that failed is no answer, however near it came
	if !ok || wasCall || !check.Readable(best.Verdict) || check.HasFinal(best.Verdict) {
		return false, nil
	}
	guarded, err := check.Run(ctx, validators.All(l.Checks.Guards()...), best.Output)
	if err != nil || !guarded.OK() {
		return false, err
	}
	result := l.outcomeOf(best.Number).Result
	if !result.Decoded {
		// An earlier check may have kept the schema from seeing this output.
		if result, err = l.judge(ctx, check.Chain{Schema: l.Checks.Schema}, best.Output); err != nil {
			return false, err
		}
	}
	if result.Decoded {
		l.value, report.findings = result.Value, findings{Found: l.outcomeOf(best.Number).Found, Raised: best.Doubts}
	}
	return result.Decoded, nil
}
