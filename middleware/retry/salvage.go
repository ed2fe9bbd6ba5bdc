package retry

import (
	"cmp"
	"context"
	"slices"

	"github.com/redraft-go/redraft/internal/ground"
	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/middleware/internal/check"
	"github.com/redraft-go/redraft/middleware/retry/internal/doubt"
	"github.com/redraft-go/redraft/middleware/retry/internal/mend"
	"github.com/redraft-go/redraft/validators"
)

// Dropped is the Kind of the repair that records a part which WithSalvage removed.
// Its Path is in the value as the model gave it, and its Detail has the criterion and the part.
const Dropped = check.Dropped

// salvageRounds bounds the checks of one value. Each round can show failures that
// the last could not: those of a later check, or those past a limit on their number.
const salvageRounds = 10

// salvage takes what passes of the best attempt that allows it, and reports whether one did.
func (l *loop[T]) salvage(ctx context.Context, report *Report) (bool, error) {
	attempts := slices.Clone(report.Attempts)
	slices.SortStableFunc(attempts, func(a, b Attempt) int { return compareAttempts(b, a) })
	for _, a := range attempts {
		salvaged, err := l.salvageOne(ctx, report, a)
		if err != nil || salvaged != nil {
			report.Salvaged = salvaged
			return err == nil, err
		}
	}
	return false, nil
}

// salvageOne returns the attempt without its failing parts, or nil if the rest does not pass.
func (l *loop[T]) salvageOne(ctx context.Context, report *Report, a Attempt) (*Attempt, error) {
	value := l.valueOf(ctx, a)
	// To drop a list for lacking an item would lose the items that passed.
	lacksPart := func(f validators.Failure) bool {
		part := value.At(f.Path)
		return f.Criterion == Doubted && part != nil && part.IsContainer()
	}
	if value == nil || a.Broken || slices.ContainsFunc(a.Verdict.Failures, lacksPart) {
		return nil, nil
	}
	s := mend.NewSalvage(value)
	verdict := a.Verdict
	for range salvageRounds {
		if check.HasFinal(verdict) || !describesValue(verdict, s.Rest) {
			return nil, nil
		}
		if !s.Drop(check.Rejecting(verdict), l.describer(ctx, s.Rest)) {
			return nil, nil
		}
		rest := s.Rest.JSON()
		result, err := l.check(ctx, rest)
		if err != nil {
			return nil, err
		}
		verdict = result.Verdict
		if verdict.OK() {
			l.value = result.Value
			verdict.Output = cmp.Or(verdict.Output, rest)
			verdict.Repairs = slices.Concat(a.Verdict.Repairs, dropRecords(s.Drops), verdict.Repairs)
			a.Output, a.Verdict, a.Score = verdict.Output, verdict, score(verdict)
			report.findings = l.findingsOfRest(ctx, a, result.searches, s.Drops)
			a.Doubts = report.Doubts()
			return &a, nil
		}
	}
	return nil, nil
}

// findingsOfRest reviews what salvage left of an attempt.
func (l *loop[T]) findingsOfRest(ctx context.Context, a Attempt, searches []ground.Search, drops []mend.Drop) findings {
	var rest findings
	answer := l.answerOf(ctx, jsontree.Unambiguous(a.Output), searches)
	rest.Found, rest.Raised = answer.Review()
	for _, d := range a.Doubts { // the rest alone does not show these
		if doubt.IsChange(d) {
			rest.Raised = append(rest.Raised, d)
		}
	}
	if len(searches) == 0 && !l.ReadsTwice {
		return rest
	}
	for _, drop := range drops {
		rest.Raised = append(rest.Raised, doubt.Removal(drop.Path))
	}
	// An attempt that failed its checks has had no second reading, and must not look as if one had agreed.
	if questions := answer.Questions(); l.ReadsTwice && questions != nil {
		disputes, _ := questions.Compare(l.readings[questions.Text()])
		rest.Raised = append(rest.Raised, disputes...)
	}
	return rest
}

func dropRecords(drops []mend.Drop) []validators.Repair {
	records := make([]validators.Repair, len(drops))
	for i, d := range drops {
		records[i] = validators.Repair{Kind: Dropped, Path: d.Path, Detail: d.Criterion + ": " + d.Value.JSON()}
	}
	return records
}
