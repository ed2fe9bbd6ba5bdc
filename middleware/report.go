package middleware

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/redraft-go/redraft/internal/effect"
	"github.com/redraft-go/redraft/internal/quote"
	"github.com/redraft-go/redraft/internal/redact"
	"github.com/redraft-go/redraft/validators"
)

// Kind says which wrapper made a report or an event.
type Kind string

// The kinds of wrapper. KindLoop is Retry, called directly.
const (
	KindLoop  Kind = "loop"
	KindModel Kind = "model"
	KindTool  Kind = "tool"
	KindChain Kind = "chain"
	KindAgent Kind = "agent"
)

// StopReason says why a call made no further attempt.
type StopReason string

// The reasons to stop. Later releases may add more.
const (
	StopAccepted   StopReason = "accepted"    // the last attempt passed
	StopInterim    StopReason = "interim"     // the reply was no final answer, but a tool call
	StopMaxRetries StopReason = "max_retries" // the cap was reached
	StopFinal      StopReason = "final"       // another attempt cannot help
	StopRepeated   StopReason = "repeated"    // the same failure came again
	StopSideEffect StopReason = "side_effect" // another attempt could repeat a side effect
	StopBudget     StopReason = "budget"      // the run's budget is spent
	StopLongWait   StopReason = "long_wait"   // a tool asked for a wait too long to make
	StopError      StopReason = "error"       // a provider's error, a broken check or cancellation
)

// Criteria of the failures that the decorators find themselves.
const (
	CutOff  = "cut_off" // the token limit ended the reply
	Refused = "refused" // the provider refused or filtered the reply
)

// A Report is the record of one call. It holds the model's text, so keep it as
// you would keep a transcript. Of a tool's text it holds only the argument
// values that were rejected, with credentials masked.
type Report struct {
	Kind     Kind       `json:"kind"`
	Name     string     `json:"name,omitempty"`
	Start    time.Time  `json:"start,omitzero"`
	Attempts []Attempt  `json:"attempts"`
	Stop     StopReason `json:"stop"`
	// Usage is the sum over the attempts.
	Usage Usage `json:"usage,omitzero"`
}

// An Attempt is one reply and its verdict.
type Attempt struct {
	// Number counts from 1.
	Number int `json:"number"`
	// Raw is the reply as it came, and Output is the reply after repair.
	Raw     string             `json:"raw,omitempty"`
	Output  string             `json:"output,omitempty"`
	Verdict validators.Verdict `json:"verdict,omitzero"`
	// Score is the mean of the verdict's scores. With none, it is 1 for a pass and 0 otherwise.
	Score float64 `json:"score"`
	// Usage includes that of the wrappers called inside the attempt, but not a judge's.
	Usage    Usage         `json:"usage,omitzero"`
	Duration time.Duration `json:"duration_ns"`
	// Broken means that an error ended the attempt before it had a verdict.
	Broken bool `json:"broken,omitempty"`
}

// Best returns an attempt that passed, else the one with the higher score, then
// one that was readable, then the one with fewer failures, then the earlier. It
// reports false if no attempt reached a verdict.
func (r *Report) Best() (Attempt, bool) {
	if r == nil {
		return Attempt{}, false
	}
	var best Attempt
	found := false
	for _, a := range r.Attempts {
		if !a.Broken && (!found || better(a, best)) {
			best, found = a, true
		}
	}
	return best, found
}

func better(a, b Attempt) bool {
	prefer := func(x, y bool) int {
		if x == y {
			return 0
		} else if x {
			return 1
		}
		return -1
	}
	return cmp.Or(
		prefer(a.Verdict.OK(), b.Verdict.OK()),
		cmp.Compare(a.Score, b.Score),
		prefer(readable(a.Verdict), readable(b.Verdict)),
		cmp.Compare(len(rejecting(b.Verdict)), len(rejecting(a.Verdict))),
	) > 0
}

// rejecting returns a copy of the failures that are not advisory.
func rejecting(v validators.Verdict) []validators.Failure {
	return slices.DeleteFunc(slices.Clone(v.Failures), func(f validators.Failure) bool { return f.Advisory })
}

func readable(v validators.Verdict) bool {
	return !slices.ContainsFunc(v.Failures, func(f validators.Failure) bool {
		switch f.Criterion {
		case validators.Unreadable, CutOff, Refused, effect.Repeated:
			return !f.Advisory
		}
		return false
	})
}

func hasFinal(v validators.Verdict) bool {
	return slices.ContainsFunc(v.Failures, func(f validators.Failure) bool { return f.Final && !f.Advisory })
}

func (r *Report) last() Attempt { return r.Attempts[len(r.Attempts)-1] }

func (r *Report) lastRepeats() bool {
	last := r.last()
	return slices.ContainsFunc(r.Attempts[:len(r.Attempts)-1], func(a Attempt) bool {
		return a.Output == last.Output && a.Score == last.Score && reflect.DeepEqual(a.Verdict.Failures, last.Verdict.Failures)
	})
}

func (r *Report) clone() *Report {
	c := *r
	c.Attempts = slices.Clone(r.Attempts)
	for i, a := range c.Attempts {
		c.Attempts[i] = a.clone()
	}
	return &c
}

func (a Attempt) clone() Attempt {
	v := &a.Verdict
	v.Failures, v.Repairs, v.Scores = slices.Clone(v.Failures), slices.Clone(v.Repairs), slices.Clone(v.Scores)
	for i, f := range v.Failures {
		v.Failures[i].Allowed = slices.Clone(f.Allowed)
	}
	return a
}

// String shows a person what failed each time. It quotes short pieces of the output.
func (r *Report) String() string {
	const mostPoints, pointBytes = 20, 400
	if r == nil {
		return "no report"
	}
	var b strings.Builder
	fmt.Fprintf(&b, "%s: %s after %s", strings.TrimSpace(string(r.Kind)+" "+r.Name), r.Stop, count(len(r.Attempts), "attempt"))
	if r.Usage.TotalTokens > 0 {
		fmt.Fprintf(&b, ", %s", count(r.Usage.TotalTokens, "token"))
	}
	for _, a := range r.Attempts {
		fmt.Fprintf(&b, "\nattempt %d: %s", a.Number, a.outcome())
		failures := slices.Clone(a.Verdict.Failures)
		for i, f := range failures {
			failures[i].Received = redact.ValueAt(f.Path, f.Received) // before clipping, which would hide a secret's shape
		}
		points := fold(failures)
		for _, p := range points[:min(len(points), mostPoints)] {
			b.WriteString("\n  - " + p.text(pointBytes))
			if p.Advisory {
				b.WriteString(" (advisory)")
			}
		}
		if more := len(points) - mostPoints; more > 0 {
			fmt.Fprintf(&b, "\n  - and %d more", more)
		}
	}
	return redact.Text(b.String())
}

func (a Attempt) outcome() string {
	if a.Broken {
		return "ended by an error"
	}
	outcome := "rejected"
	if a.Verdict.OK() {
		outcome = "passed"
	}
	if len(a.Verdict.Scores) > 0 {
		outcome += fmt.Sprintf(", score %.2f", a.Score)
	}
	var kinds []string
	for _, repair := range a.Verdict.Repairs {
		if kind := quote.Line(repair.Kind); !slices.Contains(kinds, kind) {
			kinds = append(kinds, kind)
		}
	}
	if len(kinds) > 0 {
		outcome += ", repaired (" + strings.Join(kinds, ", ") + ")"
	}
	return outcome
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
