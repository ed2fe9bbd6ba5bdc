package retry

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/redraft-go/redraft/internal/text"
	"github.com/redraft-go/redraft/internal/text/quote"
	"github.com/redraft-go/redraft/middleware/internal/check"
)

// ErrRejected matches every *RejectedError, for errors.Is.
var ErrRejected = errors.New("redraft: output rejected")

// A RejectedError means that the loop gave up. Its report has every attempt.
type RejectedError struct {
	Report *Report
}

// Error says why the loop stopped and names the criteria that the last attempt
// failed. It never holds the output, because errors get logged.
func (e *RejectedError) Error() string {
	const mostCriteria, criterionBytes = 8, 60
	if e == nil || e.Report == nil || len(e.Report.Attempts) == 0 {
		return ErrRejected.Error()
	}
	var criteria []string
	for _, f := range check.Rejecting(e.Report.last().Verdict) {
		if len(criteria) == mostCriteria {
			criteria = append(criteria, "and more")
			break
		}
		if name := quote.Line(quote.Clip(f.Criterion, criterionBytes)); !slices.Contains(criteria, name) {
			criteria = append(criteria, name)
		}
	}
	return fmt.Sprintf("%v after %s (%s); failed criteria: %s",
		ErrRejected, text.Count(len(e.Report.Attempts), "attempt"), e.Report.Stop.explained(), strings.Join(criteria, ", "))
}

// Is matches ErrRejected, and ErrTokenLimit too if that limit kept a retry from being made.
func (e *RejectedError) Is(target error) bool {
	if target == ErrTokenLimit {
		return e != nil && e.Report != nil && e.Report.Cause.Kind == causeTokenLimit
	}
	return target == ErrRejected
}

func (s StopReason) explained() string {
	switch s {
	case StopMaxRetries:
		return "no retries left"
	case StopFinal:
		return "a failure is final"
	case StopRepeated:
		return "the model repeated itself"
	case StopSideEffect:
		return "another attempt could repeat a side effect; wrap each tool with middleware.Tool and mark what is safe Idempotent"
	case StopBudget:
		return "the run's budget is spent"
	}
	return string(s)
}
