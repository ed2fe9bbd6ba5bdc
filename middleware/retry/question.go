package retry

import (
	"context"
	"slices"

	"github.com/redraft-go/redraft/internal/graph/compiled"
	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/middleware/internal/check"
	"github.com/redraft-go/redraft/middleware/retry/internal/doubt"
	"github.com/redraft-go/redraft/middleware/retry/internal/mend"
	"github.com/redraft-go/redraft/middleware/retry/internal/wording"
	"github.com/redraft-go/redraft/schema"
	"github.com/redraft-go/redraft/validators"
)

// A question is what one attempt asks of the model.
type question struct {
	// feedback is nil for the first attempt.
	feedback *Feedback
	// plan is set in a mend, which keeps a rejected value and asks only for the places that failed.
	plan *mend.Plan
	// kept are the doubts on that value.
	kept []validators.Doubt
}

// places lists the parts that are asked for, or is nil for the whole output.
func (q question) places() []string {
	if q.plan == nil {
		return nil
	}
	return q.plan.Asked()
}

// outputs returns the texts to check for an answer, the likeliest first. There are
// none if it answers a mend and cannot be read.
func (l *loop[T]) outputs(ctx context.Context, q question, answer string) ([]string, error) {
	if q.plan == nil {
		return []string{answer}, nil
	}
	return q.plan.Outputs(ctx, l.reader(), answer)
}

func unreadableMend(answer string) validators.Failure {
	return validators.Failure{
		Criterion: validators.Unreadable,
		Expected:  "one complete JSON value",
		Received:  jsontree.NewString(answer).Shown(),
	}
}

// nextQuestion needs nothing but the report, which is what lets a call resume from one.
func (l *loop[T]) nextQuestion(ctx context.Context, report *Report) question {
	rejected, ok := report.lastRejected()
	if l.calls.Waiting() {
		message, failures := l.calls.Feedback(ctx, rejected.Verdict)
		return question{feedback: &Feedback{Failures: failures, Message: message}}
	}
	if !ok {
		return question{}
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
	ofKept, doubts := l.advise(ctx, kept, value)
	if kept.Number == rejected.Number {
		told.Failures, failures = ofKept, nil
	}

	if plan, asked := l.planWithDoubts(value, kept, describe, doubts); plan != nil {
		if feedback := l.mendFeedback(plan, slices.Concat(failures, ofKept, asked)); feedback != nil && !l.changesModel(kept, feedback) {
			return question{feedback: feedback, plan: plan, kept: kept.Doubts}
		}
	}
	told.Message = wording.Whole(told.Failures, l.FeedbackBytes, describe)
	return question{feedback: told}
}

// changesModel reports whether a mend would have one model keep what another wrote.
// The other fields of a weak model are no better than the one that failed.
func (l *loop[T]) changesModel(kept Attempt, mend *Feedback) bool {
	now := l.task.Target.Model
	wasResumedElsewhere := kept.Number <= l.earlier && kept.Model != "" && now != "" && kept.Model != now
	return wasResumedElsewhere || l.task.ChangesModel != nil && l.task.ChangesModel(mend)
}

// mendFeedback asks for a plan's places. It returns nil if their shape cannot be stated.
func (l *loop[T]) mendFeedback(plan *mend.Plan, failures []validators.Failure) *Feedback {
	reader, shape := l.reader(), plan.Shape()
	compiledShape, err := reader.Sub(shape)
	if err != nil {
		return nil
	}
	feedback := &Feedback{Failures: failures, Message: wording.Mend(plan, failures, reader.Outline(shape), l.FeedbackBytes)}
	feedback.Shape, _ = compiledShape.(*schema.Schema)
	return feedback
}

// planFor returns the places to ask for, or nil if the whole output must be asked for again.
func (l *loop[T]) planFor(value *jsontree.Value, rejected Attempt, describe func(string) compiled.Place) *mend.Plan {
	// A wrapper inside the attempt would judge a few places as if they were the output.
	// Where doubts reject, so would the one on the mended field.
	if !l.Mend || l.RejectsDoubts || value == nil || l.outcomeOf(rejected.Number).checkedInside {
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

// planWithDoubts is planFor with the doubted fields as further places, since a doubt that
// stood would reject the mended answer. It also returns the doubts that it asks about.
func (l *loop[T]) planWithDoubts(value *jsontree.Value, rejected Attempt, describe func(string) compiled.Place, doubts []validators.Failure) (*mend.Plan, []validators.Failure) {
	plan := l.planFor(value, rejected, describe)
	// A label that must be given, such as a ticket's priority, may never be in the text.
	// No mend could settle its doubt, so only a whole new answer can be accepted.
	isGuess := func(f validators.Failure) bool { return f.Rule == doubt.Unsupported }
	isLabel := func(f validators.Failure) bool { return isGuess(f) && !describe(f.Path).Optional }
	if plan == nil || slices.ContainsFunc(doubts, isLabel) {
		return nil, nil
	}
	// An optional guess has passed, and may be right in other words, as "Standard" is for
	// "medium-sized". Asked about it, a model answers null, and the value would be lost.
	doubts = slices.DeleteFunc(doubts, isGuess)
	if len(doubts) == 0 {
		return plan, nil
	}
	return mend.NewPlan(value, plan.Root, slices.Concat(check.Rejecting(rejected.Verdict), doubts), describe, l.source), doubts
}
