package retry

import (
	"context"
	"slices"

	"github.com/redraft-go/redraft/internal/compiled"
	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/middleware/internal/check"
	"github.com/redraft-go/redraft/middleware/retry/internal/mend"
	"github.com/redraft-go/redraft/validators"
)

// A question is what one attempt asks of the model. It is the loop's one seam:
// it says what to ask next, and how the answer becomes an output to check.
type question interface {
	// feedback is nil for the first attempt.
	feedback() *Feedback
	// places lists the parts that are asked for, or is nil for the whole output.
	places() []string
	read(ctx context.Context, answer string) (reading, error)
}

// A reading is what an answer stands for.
type reading struct {
	// outputs are the texts to check, the likeliest first. With none, failures says why.
	outputs  []string
	failures []validators.Failure
}

// wholeOutput asks for all of the output, so the answer is the output.
type wholeOutput struct{ told *Feedback }

func (w wholeOutput) feedback() *Feedback { return w.told }

func (wholeOutput) places() []string { return nil }

func (wholeOutput) read(_ context.Context, answer string) (reading, error) {
	return reading{outputs: []string{answer}}, nil
}

// nextQuestion needs nothing but the report, which is what lets a call resume from one.
func (l *loop[T]) nextQuestion(ctx context.Context, report *Report) question {
	if l.batch != nil {
		return wholeOutput{l.callsFeedback(ctx, report)}
	}
	rejected, ok := report.lastRejected()
	if !ok {
		return wholeOutput{}
	}
	failures := check.Rejecting(check.Clone(rejected.Verdict))
	told := &Feedback{Output: rejected.Raw, Failures: failures}
	if rejected.Places != nil {
		told.Output = rejected.Output // a few places alone would not show what failed
	}
	// An answer to a mend that could not be read leaves the value as it was, and still to mend.
	kept := rejected
	for kept.Places != nil && kept.Number > 1 && (kept.Broken || !check.Readable(kept.Verdict)) {
		kept = report.Attempts[kept.Number-2]
	}
	value := l.valueOf(ctx, kept)
	describe := l.describer(ctx, value)

	if plan := l.planFor(value, kept, describe); plan != nil {
		if kept.Number != rejected.Number {
			told.Failures = append(failures, check.Rejecting(check.Clone(kept.Verdict))...)
		}
		if q, ok := newMendQuestion(plan, l.reader(), *told, l.FeedbackBytes); ok {
			return q
		}
	}
	told.Message = wholeMessage(told.Failures, l.FeedbackBytes, describe)
	return wholeOutput{told}
}

// planFor returns the places to ask for, or nil if the whole output must be asked for again.
func (l *loop[T]) planFor(value *jsontree.Value, rejected Attempt, describe func(string) compiled.Place) *mend.Plan {
	// A wrapper inside the attempt would judge a few places as if they were the output.
	if !l.Mend || value == nil || l.outcomes[rejected.Number].checkedInside {
		return nil
	}
	plan := mend.NewPlan(value, l.reader().Graph.Root, check.Rejecting(rejected.Verdict), describe, l.source)
	isKept := func(r validators.Repair) bool { return r.Kind != compiled.NullOmitted }
	nulls := slices.DeleteFunc(slices.Clone(rejected.Verdict.Repairs), isKept)
	if plan == nil || plan.CoversMost(len(nulls)) {
		return nil
	}
	return plan
}
