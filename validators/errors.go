package validators

import (
	"cmp"
	"errors"
	"slices"

	"github.com/redraft-go/redraft/internal/redact"
	"github.com/redraft-go/redraft/internal/unwrap"
)

// failuresOf reads the parts of the error of the rule with that name.
func failuresOf(name string, parts []error) []Failure {
	var failures []Failure
	for _, part := range parts {
		stated, isFailure := part.(*Failure) //nolint:errorlint // a part wraps no failure
		if !isFailure {
			failures = append(failures, Failure{Criterion: name, Hint: redact.Text(part.Error())})
			continue
		}
		f := *stated
		f.Criterion = cmp.Or(f.Criterion, name)
		f.Allowed, f.Related = slices.Clone(f.Allowed), slices.Clone(f.Related)
		if f.Criterion != name {
			f.Rule = cmp.Or(f.Rule, name)
		}
		failures = append(failures, f)
	}
	return failures
}

// appendParts appends the errors in err that each make one failure, and reports
// whether a *Failure is among them. It walks the tree once, since errors.As at
// each level of a long chain would take quadratic time.
func appendParts(parts []error, err error) (all []error, holdsFailure bool) {
	var inner []error
	several := false
	switch e := err.(type) { //nolint:errorlint // this walks the tree itself
	case nil:
		return parts, false
	case *Failure:
		if e == nil {
			return parts, false
		}
		return append(parts, e), true
	case interface{ Unwrap() []error }:
		inner, several = slices.Collect(unwrap.Joined(e.Unwrap()...)), true
	case interface{ Unwrap() error }:
		inner = []error{e.Unwrap()}
	}
	all = parts
	for _, wrapped := range inner {
		var holds bool
		all, holds = appendParts(all, wrapped)
		holdsFailure = holdsFailure || holds
	}
	if holdsFailure || several && isList(err, inner) {
		return all, holdsFailure
	}
	return append(all[:len(parts)], err), false // Its own words say more than its parts do.
}

// isList tells a plain list of errors from fmt.Errorf with several %w, whose own words would be lost.
func isList(err error, inner []error) bool {
	joined := errors.Join(inner...)
	return joined != nil && (unwrap.IsJoin(err) || joined.Error() == err.Error())
}
