package middleware

import (
	"cmp"
	"context"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/redraft-go/redraft/internal/quote"
	"github.com/redraft-go/redraft/internal/redact"
	"github.com/redraft-go/redraft/middleware/problem"
	"github.com/redraft-go/redraft/validators"
)

// classify returns the problem behind a tool's error, or nil for a success. The
// error is a classifier's panic.
func (t *tool) classify(failure error, hadEffect bool) (p *problem.Problem, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			p, err = nil, fmt.Errorf("redraft: %w", panicError("a classifier", cause))
		}
	}()
	call := problem.Call{Classifiers: t.config.tool.classifiers, Idempotent: t.config.idempotent, HadEffect: hadEffect}
	return problem.FromCall(failure, call), nil
}

// panicProblem keeps the stack for the program, in the cause.
func panicProblem(cause any) *problem.Problem {
	err := panicError("The tool", cause)
	p := problem.New(problem.Internal, err.Error(), "")
	p.Cause = fmt.Errorf("%w\n%s", err, debug.Stack())
	return p
}

func inputProblem(verdict validators.Verdict) *problem.Problem {
	p := problem.New(problem.InvalidInput, "The arguments were rejected, and the tool did not run.", "")
	p.Errors = fieldErrors(rejecting(verdict))
	return p
}

// outputProblem shows nothing of the result, which a validator may be guarding.
func outputProblem(verdict validators.Verdict, idempotent bool) *problem.Problem {
	var criteria []string
	for _, f := range rejecting(verdict) {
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

func stuckProblem(past pastFailure) *problem.Problem {
	p := problem.New(past.category,
		fmt.Sprintf("This call has failed the same way %d times, so it was not made again.", mostRepeats),
		"Do not repeat it. Change the arguments, use another tool, or tell the user what is blocking you.")
	p.Title, p.Retryable, p.OwnerActionRequired = "Repeated failure", false, past.owner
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

// recorded is the verdict for the report, with no more of the tool's text than
// the rejected values, masked. A failure that no validator found goes by its category.
func (o outcome) recorded() validators.Verdict {
	v := Attempt{Verdict: o.verdict}.clone().Verdict
	v.Output = ""
	for i := range v.Repairs {
		v.Repairs[i].Detail = ""
	}
	for i, f := range v.Failures {
		v.Failures[i].Received, v.Failures[i].Hint = redact.ValueAt(f.Path, f.Received), redact.Text(f.Hint)
	}
	if o.problem != nil && v.OK() {
		v.Failures = extend(v.Failures, validators.Failure{Criterion: string(o.problem.Category), Final: !o.problem.Retryable})
	}
	return v
}

// present runs the hooks and writes the text for the model.
func (t *tool) present(ctx context.Context, o outcome) (text string, err error) {
	if o.problem == nil {
		return t.clip(o.text), nil
	}
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("redraft: %w", panicError("a problem hook or redactor", cause))
		}
	}()
	// The promise covered this tool. Another that returns this problem as its
	// own error may have done work before it.
	o.problem.NothingRan = false
	for _, hook := range t.config.tool.hooks {
		if err := hook(ctx, t.Name(), o.problem); err != nil {
			return "", err
		}
	}
	return o.problem.Render(t.config.tool.rendering...), nil
}

func (t *tool) clip(result string) string {
	end := t.config.tool.resultBytes
	if end == 0 || len(result) <= end {
		return result
	}
	for end > 0 && !utf8.RuneStart(result[end]) {
		end--
	}
	return fmt.Sprintf("[Result clipped: the first %d of %d bytes follow. %s]\n%s", end, len(result),
		cmp.Or(t.config.tool.clipHint, "To get the rest, ask for a narrower part of it."), result[:end])
}
