package validators

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/redraft-go/redraft/internal/errorbody"
	"github.com/redraft-go/redraft/internal/graph/compiled"
	"github.com/redraft-go/redraft/internal/redact"
	"github.com/redraft-go/redraft/internal/unwrap"
)

// Rule makes a validator of a pure check. Any error is a failure under the
// rule's name, and its text, with credentials masked, is the feedback, so word it
// for the model. errors.Join gives several failures, and a *Failure is kept as
// it stands. An error of the network or of a database, and one marked with Broken,
// is no failure, but a broken check.
// The check sees the output without the model's reasoning, and so does the caller.
func Rule(name string, check func(output string) error) Validator {
	if check == nil {
		return broken("Rule", errNilFunction)
	}
	return onAnswer(func(_ context.Context, output string) (Verdict, error) {
		return verdictOf(name, output, check(output))
	})
}

// Typed is Rule for an output that is JSON for a T. Output that does not decode
// is Unreadable. Put it after a schema, which finds and repairs the JSON. After
// one from schema.For, the T has its variants, dates and defaults.
func Typed[T any](name string, check func(T) error) Validator {
	if check == nil {
		return broken("Typed", errNilFunction)
	}
	return TypedContext(name, func(_ context.Context, value T) error { return check(value) })
}

// TypedContext is Typed for a rule that looks something up. Once ctx has ended,
// any error of it is a broken check.
func TypedContext[T any](name string, check func(context.Context, T) error) Validator {
	if check == nil {
		return broken("TypedContext", errNilFunction)
	}
	return Func(func(ctx context.Context, output string) (Verdict, error) {
		var value T
		if err := compiled.Unmarshal(ctx, output, &value); err != nil {
			return Verdict{Failures: []Failure{undecodable(output, err)}}, nil
		}
		err := check(ctx, value)
		if ctx.Err() != nil {
			err = Broken(err)
		}
		return verdictOf(name, output, err)
	})
}

func undecodable(output string, err error) Failure {
	f := Failure{Criterion: Unreadable, Expected: "one JSON value and nothing else", Received: output}
	var mismatch *json.UnmarshalTypeError
	if errors.As(err, &mismatch) {
		f.Expected = "JSON of the shape that was asked for"
		f.Hint = fmt.Sprintf("The value of %s has the wrong type or size.", cmp.Or(mismatch.Field, "the whole output"))
	}
	return f
}

// Broken marks an error of a rule, or of a type's Validate method, as the check's
// own and not the output's, as when a database is down. The call then ends with
// that error: no retry is spent, and the model reads nothing of it. The mark
// holds inside a wrapped or joined error. Broken(nil) is nil.
//
// These need no mark: a failed request, a timeout, a lost connection, a database's
// error that does not blame the query or its data, and a service's problem that
// does not blame its input. io.ErrUnexpectedEOF is a lost connection, unless the output
// leaves a bracket or a quote open. To make feedback of one, return a *Failure.
func Broken(err error) error {
	if err == nil {
		return nil
	}
	return brokenError{err}
}

type brokenError struct{ cause error }

func (e brokenError) Error() string { return unwrap.ErrorText(e.cause) }

func (e brokenError) Unwrap() error { return e.cause }

// verdictOf reads a rule's error.
func verdictOf(name, output string, err error) (Verdict, error) {
	parts, _ := appendParts(nil, err)
	isOutage := func(part error) bool {
		_, isFailure := part.(*Failure) //nolint:errorlint // a part wraps no failure
		// A lost connection and a parser give the same error, so only the output can tell them apart.
		return !isFailure && (errorbody.IsOutage(part) || errors.Is(part, io.ErrUnexpectedEOF) && !isLeftOpen(output))
	}
	if errors.As(err, new(brokenError)) || slices.ContainsFunc(parts, isOutage) {
		return Verdict{}, fmt.Errorf("rule %q: %w", name, Broken(err))
	}
	return Verdict{Failures: failuresOf(name, parts)}, nil
}

// isLeftOpen reports whether a text opens a bracket or a quote that it does not close.
func isLeftOpen(text string) bool {
	count := func(mark string) int { return strings.Count(text, mark) }
	return count("{") > count("}") || count("[") > count("]") || (count(`"`)-count(`\"`))%2 == 1
}

// Scored records a score from 0 to 1, and fails below the threshold with the
// reason as its feedback. An error, or a value out of range, is a broken check.
func Scored(name string, threshold float64, score func(ctx context.Context, output string) (value float64, reason string, err error)) Validator {
	if score == nil {
		return broken("Scored", errNilFunction)
	}
	if !(threshold >= 0 && threshold <= 1) {
		return broken("Scored", fmt.Errorf("the threshold of %q is %v, outside 0 to 1", name, threshold))
	}
	return costly{Func: onAnswer(func(ctx context.Context, output string) (Verdict, error) {
		value, reason, err := score(ctx, output)
		if err != nil {
			return Verdict{}, fmt.Errorf("scoring %q: %w", name, err)
		}
		if !(value >= 0 && value <= 1) {
			return Verdict{}, fmt.Errorf("scoring %q: the score is %v, outside 0 to 1", name, value)
		}
		verdict := Verdict{Scores: []Score{{Name: name, Value: value}}}
		if value < threshold {
			received := strconv.FormatFloat(value, 'g', 3, 64)
			if rounded, _ := strconv.ParseFloat(received, 64); rounded >= threshold {
				received = fmt.Sprint(value) // rounding must not hide the shortfall
			}
			verdict.Failures = []Failure{{
				Criterion: name,
				Expected:  fmt.Sprintf("a score of at least %v", threshold),
				Received:  received,
				Hint:      redact.Text(reason),
			}}
		}
		return verdict, nil
	})}
}

// A costly check is not run to gather more failures of an output that is already rejected.
type costly struct {
	Func
	unwrap.Costly
}

var errNilFunction = errors.New("the function is nil")

// broken is what a constructor returns for bad arguments.
func broken(constructor string, err error) Validator {
	return unusable{unwrap.Needs{Err: fmt.Errorf("validators.%s: %w", constructor, err)}}
}

type unusable struct{ unwrap.Needs }

func (u unusable) Validate(context.Context, string) (Verdict, error) { return Verdict{}, u.Err }
