package validators

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/redraft-go/redraft/internal/redact"
)

// Rule makes a validator of a pure check. Any error is a failure under the
// rule's name, and its text, with credentials masked, is the feedback, so word it
// for the model. errors.Join gives several failures, and a *Failure is kept as
// it stands.
func Rule(name string, check func(output string) error) Validator {
	if check == nil {
		return broken("Rule", errNilFunction)
	}
	return Func(func(_ context.Context, output string) (Verdict, error) {
		return Verdict{Failures: failuresOf(name, check(output))}, nil
	})
}

// Typed is Rule for an output that is JSON for a T. Output that does not decode
// is Unreadable. Put it after a schema, which finds and repairs the JSON.
func Typed[T any](name string, check func(T) error) Validator {
	if check == nil {
		return broken("Typed", errNilFunction)
	}
	return Rule(name, func(output string) error {
		var value T
		err := json.Unmarshal([]byte(output), &value)
		if err == nil {
			return check(value)
		}
		f := &Failure{Criterion: Unreadable, Expected: "one JSON value and nothing else", Received: output}
		var mismatch *json.UnmarshalTypeError
		if errors.As(err, &mismatch) {
			f.Expected = "JSON of the shape that was asked for"
			f.Hint = fmt.Sprintf("The value of %s has the wrong type or size.", cmp.Or(mismatch.Field, "the whole output"))
		}
		return f
	})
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
	return Func(func(ctx context.Context, output string) (Verdict, error) {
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
	})
}

var errNilFunction = errors.New("the function is nil")

// broken is what a constructor returns for bad arguments.
func broken(constructor string, err error) Validator {
	return Func(func(context.Context, string) (Verdict, error) {
		return Verdict{}, fmt.Errorf("validators.%s: %w", constructor, err)
	})
}

func failuresOf(name string, err error) []Failure {
	switch e := err.(type) { //nolint:errorlint // this walks the tree itself
	case nil:
		return nil
	case *Failure:
		if e == nil {
			return nil
		}
		f := *e
		f.Criterion, f.Allowed = cmp.Or(f.Criterion, name), slices.Clone(f.Allowed)
		return []Failure{f}
	case interface{ Unwrap() []error }:
		if holdsFailure(err) || isJoin(err, e.Unwrap()) {
			var failures []Failure
			for _, part := range e.Unwrap() {
				failures = append(failures, failuresOf(name, part)...)
			}
			return failures
		}
	case interface{ Unwrap() error }:
		if holdsFailure(err) {
			return failuresOf(name, e.Unwrap())
		}
	}
	return []Failure{{Criterion: name, Hint: redact.Text(err.Error())}}
}

func holdsFailure(err error) bool {
	var f *Failure
	return errors.As(err, &f) && f != nil
}

// isJoin tells errors.Join from fmt.Errorf with several %w, whose own words would be lost.
func isJoin(err error, parts []error) bool {
	joined := errors.Join(parts...)
	return joined != nil && joined.Error() == err.Error()
}
