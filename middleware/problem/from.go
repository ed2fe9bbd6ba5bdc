package problem

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/redraft-go/redraft/internal/redact"
	"github.com/redraft-go/redraft/internal/unwrap"
)

// maxErrors bounds the walk through an error, which may unwrap to itself.
const maxErrors = 10_000

// Classifier makes a problem of the errors that it knows, such as those of one
// SDK, and returns nil for any other.
type Classifier func(error) *Problem

// NothingRan marks err with the promise that the failed call had no effect, so
// that it may be repeated. The mark holds through wrapping, and for joined
// errors only if each has it. A nil error stays nil.
func NothingRan(err error) error {
	if isNil(err) {
		return nil
	}
	return &nothingRan{err}
}

type nothingRan struct{ error }

func (e *nothingRan) Unwrap() error { return e.error }

// From makes a problem of any error, and returns nil for nil or a nil *Problem.
// The result is the caller's to change: it is a fresh copy with a title, a hint
// and a category, whose Cause is err.
//
// The outermost *Problem in err is taken as it stands. Else the standard
// library's errors are classified, and those of a database driver that have a
// method SQLState() string. Any other is [Internal], not retryable,
// with its redacted text as the detail. Of joined errors the most pressing of a
// known kind decides: one that is not retryable, then one that needs the owner,
// then the longest wait.
//
// At most 10,000 causes are read. The rest are not classified, and the call may then have run. No
// error is taken to mean that nothing ran, since a refused connection may have been a tool's second
// request: see [NothingRan].
func From(err error) *Problem {
	if isNil(err) {
		return nil
	}
	w := walk{left: maxErrors}
	found := w.chain(err)
	p := cmp.Or(found.problem, New(Internal, "", ""))
	if !found.stated {
		p.Detail = redact.Clean(message(err))
	}
	p = p.filled()
	p.Cause, p.NothingRan = err, found.nothingRan && w.left > 0
	return p
}

func isNil(err error) bool {
	p, ok := err.(*Problem) //nolint:errorlint // a nil problem that was wrapped is a failure
	return err == nil || ok && p == nil
}

// message is err.Error() for an error that may hold a nil pointer.
func message(err error) (text string) {
	defer func() {
		if recover() != nil {
			text = fmt.Sprintf("an error of type %T that has no message", err)
		}
	}()
	return unwrap.ErrorText(err)
}

// finding is what one branch of an error says.
type finding struct {
	problem    *Problem // a fresh copy; nil if the branch is of no known kind
	stated     bool     // an author wrote it, so its detail stands
	nothingRan bool
}

type walk struct{ left int }

// chain follows err's causes down to a problem, a join or the end.
func (w *walk) chain(err error) finding {
	var links []error
	var found finding
	marked := false
	for ; err != nil && w.left > 0; err = cause(err) {
		w.left--
		switch link := err.(type) { //nolint:errorlint // each link is looked at by itself
		case *nothingRan:
			marked = true
			continue
		case *Problem:
			found = w.stated(link)
		case interface{ Unwrap() []error }:
			found = w.join(link.Unwrap())
		default:
			links = append(links, err)
			continue
		}
		break
	}
	if !found.stated {
		found.problem = cmp.Or(classify(links), found.problem)
	}
	found.nothingRan = found.nothingRan || marked
	return found
}

// cause is errors.Unwrap for an error that may hold a nil pointer.
func cause(err error) (inner error) {
	defer func() { _ = recover() }()
	return errors.Unwrap(err)
}

func (w *walk) stated(p *Problem) finding {
	if p == nil {
		return finding{}
	}
	out := p.clone()
	if out.Category.ifKnown() == "" && out.Status == 0 {
		if byCause := w.chain(p.Cause).problem; byCause != nil {
			out.Category = byCause.Category
			out.Retryable = out.Retryable || byCause.Retryable
			out.RetryAfter = cmp.Or(out.RetryAfter, byCause.RetryAfter)
			out.OwnerActionRequired = out.OwnerActionRequired || byCause.OwnerActionRequired
			out.MayHaveRun = out.MayHaveRun || byCause.MayHaveRun
		}
	}
	return finding{problem: out.filled(), stated: true, nothingRan: p.NothingRan}
}

func (w *walk) join(parts []error) finding {
	var findings []finding
	for part := range unwrap.Joined(parts...) {
		if w.left <= 0 {
			break
		}
		if !isNil(part) {
			findings = append(findings, w.chain(part))
		}
	}
	all := finding{nothingRan: len(findings) > 0}
	mayHaveRun := false
	for _, found := range findings {
		all.nothingRan = all.nothingRan && found.nothingRan
		if found.problem == nil {
			continue
		}
		mayHaveRun = mayHaveRun || found.problem.MayHaveRun
		if all.problem == nil || morePressing(found, all) {
			all.problem, all.stated = found.problem, found.stated
		}
	}
	if all.problem == nil {
		return all
	}
	all.problem.MayHaveRun = mayHaveRun
	// What authors stated in the other parts is kept beside the chosen one.
	details := []string{all.problem.Detail}
	for _, found := range findings {
		if all.stated && found.stated && found.problem != all.problem {
			details = append(details, found.problem.Detail)
			all.problem.Errors = append(all.problem.Errors, found.problem.Errors...)
		}
	}
	all.problem.Detail = strings.TrimSpace(strings.Join(slices.Compact(details), "\n"))
	return all
}

func morePressing(a, b finding) bool {
	switch p, q := a.problem, b.problem; {
	case p.Retryable != q.Retryable:
		return q.Retryable
	case p.OwnerActionRequired != q.OwnerActionRequired:
		return p.OwnerActionRequired
	case p.RetryAfter != q.RetryAfter:
		return p.RetryAfter > q.RetryAfter
	}
	return a.stated && !b.stated
}

// Call is what is known of a failed call besides its error.
type Call struct {
	// Arguments, if given, decide who wrote a malformed query, URL, address or
	// path. If they show no trace of it, the failure is the tool's own: [Internal].
	Arguments string
	// Classifiers are asked from the last to the first, and [From] takes what none knows.
	Classifiers []Classifier
	// Idempotent says that the call is safe to repeat, whatever it has done.
	Idempotent bool
	// HadEffect says that a side effect was seen to take place during the call,
	// whatever the error says. To repeat the call would repeat that.
	HadEffect bool
}

// FromCall is [From] for the error of a tool's call. It also asks the call's
// classifiers, and sets MayHaveRun where a call that is unsafe to repeat may
// have taken effect. A classifier's panic is not recovered.
func FromCall(err error, call Call) *Problem {
	p := fromClassifiers(err, call.Classifiers)
	if p == nil {
		return nil
	}
	p.clearArguments(call.Arguments)
	p.suspect = nil // another call's arguments say nothing about it
	if call.HadEffect {
		p.NothingRan = false
	}
	switch {
	case p.NothingRan:
		p.MayHaveRun = false
	case call.Idempotent:
	case call.HadEffect:
		p.MayHaveRun, p.Retryable = true, false
	case p.outcomeUnknown():
		p.MayHaveRun = true
	}
	return p
}

func fromClassifiers(err error, classifiers []Classifier) *Problem {
	known := From(err)
	_, stated := err.(*Problem) //nolint:errorlint // a wrapped one is the classifier's to judge
	if known == nil || stated {
		return known
	}
	for _, classify := range slices.Backward(classifiers) {
		if own := classify(err); own != nil {
			p := From(own)
			p.Cause = err
			p.NothingRan = p.NothingRan || known.NothingRan
			return p
		}
	}
	return known
}

// outcomeUnknown is false for a refusal, which by convention comes before any work.
func (p *Problem) outcomeUnknown() bool {
	switch p.Category {
	case Timeout, Unavailable, Internal:
		return p.Status != http.StatusNotImplemented && p.Status != http.StatusTooEarly && !refusesRequestForm(p.Status)
	}
	return false
}
