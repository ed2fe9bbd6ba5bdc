package retry

import (
	"context"
	"errors"
	"slices"

	"github.com/redraft-go/redraft/internal/option"
	"github.com/redraft-go/redraft/middleware/internal/check"
	"github.com/redraft-go/redraft/middleware/internal/ledger"
	"github.com/redraft-go/redraft/schema"
	"github.com/redraft-go/redraft/validators"
)

// A Reply is what one attempt produced.
type Reply struct {
	Output string
	Usage  Usage
	// Failures are those that only the caller knows, such as a cut-off. If one
	// rejects, the validator is not run.
	Failures []validators.Failure
	// Interim marks a reply that is no final answer, such as a tool call. It
	// ends the loop as a success without being validated.
	Interim bool
	// Provider and Model say who was asked, as in "openai" and "gpt-4o", for the
	// report and for telemetry. They are kept also beside an error, and may be empty.
	Provider, Model string
}

// Do is the loop itself, around any client or agent: attempt, validate, and
// attempt again with feedback, which is nil the first time. v may be nil.
//
// The report comes back with or without an error, and on success its Best
// attempt holds the output. Giving up is a *RejectedError. An error from attempt
// or from v, or the end of ctx, ends the call at once and keeps its cause.
func Do(ctx context.Context, v validators.Validator, attempt func(context.Context, *Feedback) (Reply, error), opts ...Option) (*Report, error) {
	options := withDefaults(option.ListOf(opts), v)
	s := readSettings(options)
	if keeper := option.Apply[ledger.Keeper](nil, options); keeper != nil {
		return keepBooks(ctx, s, keeper)
	}
	s.checks.Before = slices.Concat([]validators.Validator{v}, s.checks.Before)
	l := loop[struct{}]{settings: s, ask: attempt, judge: check.Judge}
	return l.run(ctx)
}

// Value is Do for a value of type T. It checks each reply against T's schema,
// and then against any WithValidator. With an error it returns the zero T.
//
// The prompt is the caller's, so put schema.MustFor[T]().Instruction() in it.
func Value[T any](ctx context.Context, attempt func(context.Context, *Feedback) (Reply, error), opts ...Option) (T, *Report, error) {
	s := readSettings(withDefaults(option.ListOf(opts), nil))
	if s.checks.Schema == nil {
		var err error
		s.checks.Schema, err = schema.For[T]()
		s.err = errors.Join(s.err, err)
	}
	l := loop[T]{settings: s, ask: attempt, judge: check.Decode[T], needsValue: true}
	report, err := l.run(ctx)
	return l.value, report, err
}
