package middleware

import (
	"cmp"
	"context"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/redraft-go/redraft/internal/journal"
	"github.com/redraft-go/redraft/internal/redact"
	"github.com/redraft-go/redraft/internal/text/quote"
	"github.com/redraft-go/redraft/middleware/internal/check"
	"github.com/redraft-go/redraft/middleware/problem"
	"github.com/redraft-go/redraft/middleware/retry"
	"github.com/redraft-go/redraft/validators"
)

// classify returns the problem behind a tool's error, or nil for a success. nested
// has counted the wrapped tools that it called, and wrote means that a request of
// its own has changed something. The error is a classifier's panic.
func (t *tool) classify(failure error, input string, nested *journal.Tracker, wrote bool) (p *problem.Problem, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			p, err = nil, fmt.Errorf("redraft: %w", check.Panicked("a classifier", cause))
		}
	}()
	call := problem.Call{Arguments: input, Classifiers: t.classifiers, Idempotent: t.Idempotent, HadEffect: nested.TookEffect() || wrote}
	p = problem.FromCall(failure, call)
	if p != nil && call.HadEffect && t.Promise.UsesKey() && !p.Retryable {
		p.MayHaveRun = true // the model will change the arguments, and with them the key
	}
	if p != nil && nested.Happened() {
		p.NothingRan = false // its author cannot promise that for another tool
	}
	return p, nil
}

// panicProblem keeps the stack for the program, in the cause.
func panicProblem(cause any) *problem.Problem {
	err := check.Panicked("The tool", cause)
	p := problem.New(problem.Internal, err.Error(), "")
	p.Cause = fmt.Errorf("%w\n%s", err, debug.Stack())
	return p
}

func inputProblem(verdict validators.Verdict) *problem.Problem {
	p := problem.New(problem.InvalidInput, "The arguments were rejected, and the tool did not run.", "")
	p.Errors = fieldErrors(check.Rejecting(verdict))
	return p
}

// outputProblem shows nothing of the result, which a validator may be guarding.
func outputProblem(verdict validators.Verdict, idempotent bool) *problem.Problem {
	var criteria []string
	for _, f := range check.Rejecting(verdict) {
		if !slices.Contains(criteria, f.Criterion) {
			criteria = append(criteria, f.Criterion)
		}
	}
	p := problem.New(problem.Internal,
		"The tool ran, but its result was withheld for failing these checks: "+strings.Join(criteria, ", ")+".",
		"Do not repeat this call. Try another way, or tell the user.")
	if p.MayHaveRun = !idempotent; p.MayHaveRun {
		p.Hint = "" // the default says to check before repeating
	}
	return p
}

func fieldErrors(failures []validators.Failure) []problem.FieldError {
	const valueBytes = 300
	fields := make([]problem.FieldError, len(failures))
	for i, f := range failures {
		var clauses []string
		if f.Expected != "" {
			clauses = append(clauses, "expected "+f.Expected)
		} else if len(f.Allowed) > 0 {
			clauses = append(clauses, "expected an allowed value")
		}
		if f.Received != "" {
			// Redaction comes first: a clipped secret is no longer recognised.
			clauses = append(clauses, "received "+quote.Show(redact.ValueAt(f.Path, f.Received), valueBytes))
		}
		detail := strings.Join(clauses, "; ")
		if detail != "" && f.Hint != "" {
			detail += ". "
		}
		fields[i] = problem.FieldError{Pointer: f.Path, Detail: cmp.Or(detail+f.Hint, f.Criterion), Allowed: f.Allowed}
	}
	return fields
}

// entry is the attempt for the report, with no more of the tool's text than
// the rejected values, masked. A failure that no validator found goes by its category.
func (o outcome) entry() retry.Entry {
	v := check.OfArguments(o.verdict)
	if o.problem != nil && v.OK() {
		v.Failures = extend(v.Failures, validators.Failure{Criterion: string(o.problem.Category), Final: !o.problem.Retryable})
	}
	return retry.Entry{Verdict: v, Problem: o.problem, Err: o.err}
}

// present runs the hooks and writes the text for the model, which an error does not void.
func (t *tool) present(ctx context.Context, o outcome) (text string, err error) {
	if o.problem == nil {
		return t.clip(o.text), nil
	}
	defer func() {
		if cause := recover(); cause != nil {
			broken := t.brokenOff(fmt.Errorf("redraft: %w", check.Panicked("a problem hook or redactor", cause)))
			text, err = broken.owed, broken.err
		}
	}()
	// The promise covered this tool. Another that returns this problem as its
	// own error may have done work before it.
	o.problem.NothingRan = false
	for _, hook := range t.hooks {
		if err := hook(ctx, t.Name(), o.problem); err != nil {
			return t.render(o.problem), err
		}
	}
	if o.relayed && o.text != "" && len(t.hooks) == 0 && len(t.rendering) == len(t.behind.rendering) {
		return o.text, nil // nothing here would word it otherwise, so the decorator's text stands
	}
	return t.render(o.problem), nil
}

func (t *tool) render(p *problem.Problem) string {
	return p.Render(extend(t.rendering, problem.WithTool(t.Name()))...)
}

func (t *tool) clip(result string) string {
	end := t.resultBytes
	if end == 0 || len(result) <= end {
		return result
	}
	for end > 0 && !utf8.RuneStart(result[end]) {
		end--
	}
	return fmt.Sprintf("[Result clipped: the first %d of %d bytes follow. %s]\n%s", end, len(result),
		cmp.Or(t.clipHint, "To get the rest, ask for a narrower part of it."), result[:end])
}
