// Package check runs a validator safely and reads its verdict, for the loop, the
// tool decorator and the reports alike.
package check

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/redraft-go/redraft/validators"
)

// The criteria of a reply that holds no answer to check.
const (
	CutOff     = "cut_off"
	Refused    = "refused"
	SideEffect = "repeated_side_effect"
	CallAsText = "tool_call_as_text"
	Empty      = "empty"
	ToolChoice = "tool_choice"
)

// Dropped is the kind of the repair that records a part which salvage removed.
const Dropped = "dropped"

// Run runs a check, and turns each way in which it can break into an error.
func Run(ctx context.Context, v validators.Validator, output string) (verdict validators.Verdict, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = panicError{Panicked("the validator", cause)}
		}
		if err != nil {
			verdict, err = validators.Verdict{}, Broken(ctx, err)
		}
	}()
	if verdict, err = v.Validate(ctx, output); err != nil {
		return verdict, err
	}
	for _, score := range verdict.Scores {
		inRange := score.Value >= 0 && score.Value <= 1 // false for NaN
		if !inRange {
			return verdict, fmt.Errorf("score %q is %v, outside 0 to 1", score.Name, score.Value)
		}
	}
	return verdict, nil
}

type panicError struct{ error }

func (e panicError) Unwrap() error { return e.error }

// Broken returns the error of a call whose check ended in err.
func Broken(ctx context.Context, err error) error {
	return Cancellation(ctx, brokenError{err})
}

// IsBroken reports whether err comes from Broken.
func IsBroken(err error) bool { return errors.As(err, &brokenError{}) }

type brokenError struct{ cause error }

func (e brokenError) Error() string { return fmt.Sprintf("redraft: the check broke: %v", e.cause) }

func (e brokenError) Unwrap() error { return e.cause }

// Cancellation makes err match the context's end, if it has ended. Some clients
// replace that error with their own, or return none with a part of the reply.
func Cancellation(ctx context.Context, err error) error {
	if ctx.Err() == nil {
		return err
	}
	for _, ended := range []error{context.Cause(ctx), ctx.Err()} {
		switch {
		case err == nil:
			err = ended
		case !errors.Is(err, ended):
			err = fmt.Errorf("%w: %w", ended, err)
		}
	}
	return err
}

// Panicked makes an error of a recovered value.
func Panicked(who string, cause any) error {
	if err, ok := cause.(error); ok {
		return fmt.Errorf("%s panicked: %w", who, err)
	}
	return fmt.Errorf("%s panicked: %v", who, cause)
}

// Rejecting returns a copy of the failures that are not advisory.
func Rejecting(v validators.Verdict) []validators.Failure {
	return slices.DeleteFunc(slices.Clone(v.Failures), func(f validators.Failure) bool { return f.Advisory })
}

// Readable reports whether the reply held a whole answer, right or wrong.
func Readable(v validators.Verdict) bool {
	return !slices.ContainsFunc(v.Failures, func(f validators.Failure) bool {
		switch f.Criterion {
		case validators.Unreadable, CutOff, Refused, SideEffect, CallAsText, Empty, ToolChoice:
			return !f.Advisory
		}
		return false
	})
}

// HasFinal reports whether another attempt cannot help.
func HasFinal(v validators.Verdict) bool {
	return slices.ContainsFunc(v.Failures, func(f validators.Failure) bool { return f.Final && !f.Advisory })
}

// Then returns the verdict of two checks, of which the second saw the first's output.
func Then(first, second validators.Verdict) validators.Verdict {
	if second.Output == "" {
		second.Output = first.Output
	}
	second.Failures = slices.Concat(first.Failures, second.Failures)
	second.Repairs = slices.Concat(first.Repairs, second.Repairs)
	second.Scores = slices.Concat(first.Scores, second.Scores)
	second.Unreached += first.Unreached
	return second
}

// Clone returns a verdict that shares no memory with v.
func Clone(v validators.Verdict) validators.Verdict {
	v.Failures, v.Repairs, v.Scores = slices.Clone(v.Failures), slices.Clone(v.Repairs), slices.Clone(v.Scores)
	for i, f := range v.Failures {
		v.Failures[i].Allowed, v.Failures[i].Related = slices.Clone(f.Allowed), slices.Clone(f.Related)
	}
	return v
}
