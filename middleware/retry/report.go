package retry

import (
	"cmp"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/middleware/internal/check"
	"github.com/redraft-go/redraft/validators"
)

// Kind says which wrapper made a report or an event.
type Kind string

// The kinds of wrapper. KindLoop is Do or Value, called directly.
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
	StopBudget     StopReason = "budget"      // the run's budget is spent, or its token limit reached
	StopLongWait   StopReason = "long_wait"   // a tool asked for a wait too long to make
	StopError      StopReason = "error"       // a provider's error, a broken check, a panic or cancellation
)

// Criteria of the failures that the decorators find themselves.
const (
	CutOff  = check.CutOff  // the token limit ended the reply
	Refused = check.Refused // the provider refused or filtered the reply
)

// A Report is the record of one call. It holds the model's text, so keep it as
// you would keep a transcript. Of a tool's text it holds only the argument
// values that were rejected, with credentials masked.
type Report struct {
	Kind Kind   `json:"kind"`
	Name string `json:"name,omitempty"`
	// Labels are those of WithLabel.
	Labels   map[string]string `json:"labels,omitempty"`
	Start    time.Time         `json:"start,omitzero"`
	Attempts []Attempt         `json:"attempts"`
	Stop     StopReason        `json:"stop"`
	// Cause is set if an error, a tool's failure or the token limit ended the call.
	Cause Cause `json:"cause,omitzero"`
	// Usage is the sum over the attempts.
	Usage Usage `json:"usage,omitzero"`
	// Salvaged is set if WithSalvage gave the answer. It is one of the attempts
	// without its failing parts, each of which is a repair of the kind Dropped.
	Salvaged *Attempt `json:"salvaged,omitempty"`
	// Request is what the caller asked, if WithRequestInReport was given: a model's
	// []llms.MessageContent, or the inputs of a chain or an agent. Credentials in it
	// are masked, and nothing that the loop added is in it. Do, Value and a tool have none.
	Request json.RawMessage `json:"request,omitempty"`

	// Evidence and Doubts read these, which are saved under "evidence" and "doubts".
	findings
}

// An Attempt is one reply and its verdict.
type Attempt struct {
	// Number counts from 1.
	Number int `json:"number"`
	// Provider and Model say who was asked, and are empty if that is not known. A
	// wrapped model knows them for langchaingo's own clients, and the model also
	// from llms.WithModel. A chain or an agent takes those of the last wrapped model inside it.
	Provider string `json:"provider,omitempty"`
	Model    string `json:"model,omitempty"`
	// Places are the JSON Pointers that a mend asked for. It is nil if the whole output was asked for.
	Places []string `json:"places,omitempty"`
	// Raw is the reply as it came, and Output is the reply after repair. After a
	// mend, Output is the earlier value with the reply merged into it.
	Raw     string             `json:"raw,omitempty"`
	Output  string             `json:"output,omitempty"`
	Verdict validators.Verdict `json:"verdict,omitzero"`
	// Doubts are those on Output, whether it passed or not.
	Doubts []validators.Doubt `json:"doubts,omitempty"`
	// Score is the mean of the verdict's scores. With none, it is 1 for a pass and 0 otherwise.
	Score float64 `json:"score"`
	// Usage includes that of the wrappers called inside the attempt, but not a judge's.
	Usage    Usage         `json:"usage,omitzero"`
	Duration time.Duration `json:"duration_ns"`
	// Broken means that an error ended the attempt before it had a verdict.
	Broken bool `json:"broken,omitempty"`
	// SideEffect means that a tool that is not Idempotent may have run in the attempt.
	SideEffect bool `json:"side_effect,omitempty"`
}

// Best returns the salvaged attempt, else one that passed, else the one with the higher score, then
// one that was readable, then the one that got further through the checks, then the one
// with fewer failures, then the earlier. It reports false if no attempt reached a verdict.
func (r *Report) Best() (Attempt, bool) {
	if r == nil {
		return Attempt{}, false
	}
	if r.Salvaged != nil {
		return *r.Salvaged, true
	}
	var best Attempt
	found := false
	for _, a := range r.Attempts {
		if !a.Broken && (!found || compareAttempts(a, best) > 0) {
			best, found = a, true
		}
	}
	return best, found
}

// compareAttempts is above zero if a is the better.
func compareAttempts(a, b Attempt) int {
	prefer := func(x, y bool) int {
		switch {
		case x == y:
			return 0
		case x:
			return 1
		}
		return -1
	}
	return cmp.Or(
		prefer(a.Verdict.OK(), b.Verdict.OK()),
		cmp.Compare(a.Score, b.Score),
		prefer(check.Readable(a.Verdict), check.Readable(b.Verdict)),
		cmp.Compare(b.Verdict.Unreached, a.Verdict.Unreached),
		cmp.Compare(len(check.Rejecting(b.Verdict)), len(check.Rejecting(a.Verdict))),
	)
}

func (r *Report) last() Attempt { return r.Attempts[len(r.Attempts)-1] }

// judged counts the attempts that reached a verdict. Only a resumed call goes on after any other.
func (r *Report) judged() int {
	n := 0
	for _, a := range r.Attempts {
		if !a.Broken {
			n++
		}
	}
	return n
}

// lastRejected returns the latest attempt that was judged and failed.
func (r *Report) lastRejected() (Attempt, bool) {
	for _, a := range slices.Backward(r.Attempts) {
		if !a.Broken && !a.Verdict.OK() {
			return a, true
		}
	}
	return Attempt{}, false
}

func (r *Report) lastRepeats() bool {
	last := r.last()
	return slices.ContainsFunc(r.Attempts[:len(r.Attempts)-1], func(a Attempt) bool {
		return sameOutput(a.Output, last.Output) && a.Score == last.Score && reflect.DeepEqual(a.Verdict.Failures, last.Verdict.Failures)
	})
}

// sameOutput ignores how JSON is laid out, since a merge lays it out anew.
func sameOutput(a, b string) bool {
	if a == b {
		return true
	}
	first, second := jsontree.Unambiguous(a), jsontree.Unambiguous(b)
	return first != nil && second != nil && jsontree.Equal(first, second)
}

func (r *Report) clone() *Report {
	c := *r
	c.Labels, c.Request = maps.Clone(r.Labels), slices.Clone(r.Request)
	c.findings = findings{r.Evidence(), r.Doubts()}
	c.Attempts = slices.Clone(r.Attempts)
	for i, a := range c.Attempts {
		c.Attempts[i] = a.clone()
	}
	if r.Salvaged != nil {
		salvaged := r.Salvaged.clone()
		c.Salvaged = &salvaged
	}
	return &c
}

func (a Attempt) clone() Attempt {
	a.Places, a.Verdict, a.Doubts = slices.Clone(a.Places), check.Clone(a.Verdict), slices.Clone(a.Doubts)
	return a
}
