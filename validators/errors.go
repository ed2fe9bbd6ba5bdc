package validators

import (
	"cmp"
	"errors"
	"slices"

	"github.com/redraft-go/redraft/internal/redact"
	"github.com/redraft-go/redraft/internal/unwrap"
)

// An errorTree is a rule's error with all that it wraps. It is built once, since
// errors.As at each level of a long chain would take quadratic time.
type errorTree struct {
	err   error
	parts []errorTree
	// several means that err unwraps to a list.
	several bool
	// holdsFailure means that err is a *Failure, or wraps one.
	holdsFailure bool
}

func treeOf(err error) errorTree {
	tree := errorTree{err: err}
	var inner []error
	switch e := err.(type) { //nolint:errorlint // this walks the tree itself
	case *Failure:
		tree.holdsFailure = e != nil
	case interface{ Unwrap() []error }:
		tree.several = true
		inner = slices.Collect(unwrap.Joined(e.Unwrap()...))
	case interface{ Unwrap() error }:
		inner = []error{e.Unwrap()}
	}
	for _, wrapped := range inner {
		if wrapped != nil {
			part := treeOf(wrapped)
			tree.parts = append(tree.parts, part)
			tree.holdsFailure = tree.holdsFailure || part.holdsFailure
		}
	}
	return tree
}

// failuresOf reads the error of the rule with that name. The error may be nil.
func failuresOf(name string, err error) []Failure {
	if err == nil {
		return nil
	}
	return treeOf(err).appendFailures(nil, name)
}

func (t errorTree) appendFailures(failures []Failure, name string) []Failure {
	stated, isFailure := t.err.(*Failure) //nolint:errorlint // one level at a time
	switch {
	case isFailure && stated == nil:
	case isFailure:
		f := *stated
		f.Criterion = cmp.Or(f.Criterion, name)
		f.Allowed, f.Related = slices.Clone(f.Allowed), slices.Clone(f.Related)
		if f.Criterion != name {
			f.Rule = cmp.Or(f.Rule, name)
		}
		failures = append(failures, f)
	case t.holdsFailure || t.isJoin():
		for _, part := range t.parts {
			failures = part.appendFailures(failures, name)
		}
	default:
		failures = append(failures, Failure{Criterion: name, Hint: redact.Text(t.err.Error())})
	}
	return failures
}

// isJoin tells a plain list of errors from fmt.Errorf with several %w, whose own words would be lost.
func (t errorTree) isJoin() bool {
	if !t.several || len(t.parts) == 0 {
		return false
	}
	if unwrap.IsJoin(t.err) {
		return true
	}
	var parts []error
	for _, part := range t.parts {
		parts = append(parts, part.err)
	}
	return errors.Join(parts...).Error() == t.err.Error()
}
