package retry

import (
	"encoding/json"

	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/internal/redact"
	"github.com/redraft-go/redraft/middleware/problem"
	"github.com/redraft-go/redraft/validators"
)

// A mask applies the redactors of a call's tools to what observers and the run keep
// of that call. A nil mask changes nothing. Its methods change their arguments, which must be copies.
type mask func(string) string

func (m mask) event(e *Event) {
	if m == nil {
		return
	}
	m.attempt(&e.Attempt)
	m.report(e.Report)
	if e.Problem != nil {
		const noCut = 1 << 20
		cause := e.Problem.Cause
		e.Problem, _ = problem.Parse(e.Problem.Render(problem.WithRedactor(m), problem.WithMaxBytes(noCut)))
		e.Problem.Cause = redact.Error(cause, m)
	}
	e.Err = redact.Error(e.Err, m)
}

func (m mask) report(r *Report) {
	if m == nil || r == nil {
		return
	}
	for i := range r.Attempts {
		m.attempt(&r.Attempts[i])
	}
	if r.Salvaged != nil {
		m.attempt(r.Salvaged)
	}
	for i := range r.Found {
		r.Found[i].Path, r.Found[i].Text = m(r.Found[i].Path), m(r.Found[i].Text)
	}
	m.doubts(r.Raised)
	r.Cause.Message = m(r.Cause.Message)
	if request := jsontree.Unambiguous(string(r.Request)); request != nil {
		r.Request = json.RawMessage(masked(request, m).JSON())
	}
}

func (m mask) doubts(doubts []validators.Doubt) {
	for i, d := range doubts {
		doubts[i].Path, doubts[i].Detail = m(d.Path), m(d.Detail)
	}
}

func (m mask) attempt(a *Attempt) {
	m.doubts(a.Doubts)
	texts := []*string{&a.Raw, &a.Output, &a.Verdict.Output}
	for i := range a.Verdict.Failures {
		f := &a.Verdict.Failures[i]
		texts = append(texts, &f.Path, &f.Expected, &f.Received, &f.Hint)
	}
	for i := range a.Verdict.Repairs {
		texts = append(texts, &a.Verdict.Repairs[i].Path, &a.Verdict.Repairs[i].Detail)
	}
	for _, text := range texts {
		if *text != "" {
			*text = m(*text)
		}
	}
}
