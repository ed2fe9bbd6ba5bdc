// Package joined reads the errors that errors.Join makes, in linear time.
//
// A loop of err = errors.Join(err, e) nests each join in the next. The Error
// method of the outermost then copies the text once for every level, and code
// that looks at each level in turn multiplies that again.
package joined

import (
	"errors"
	"iter"
	"reflect"
	"slices"
	"strings"
)

// joinType is the type of what errors.Join returns, which has no exported name.
var joinType = reflect.TypeOf(errors.Join(errors.ErrUnsupported, errors.ErrUnsupported))

// Is reports whether errors.Join made err itself. Such an error has no words of its own.
func Is(err error) bool { return reflect.TypeOf(err) == joinType }

// Flat yields the errors in order, with each join replaced by its parts at any depth.
func Flat(errs ...error) iter.Seq[error] {
	return func(yield func(error) bool) {
		pending := slices.Clone(errs) // The next is the last.
		slices.Reverse(pending)
		for len(pending) > 0 {
			err := pending[len(pending)-1]
			pending = pending[:len(pending)-1]
			join, hasParts := err.(interface{ Unwrap() []error }) //nolint:errorlint // only err itself is meant
			if hasParts && Is(err) {
				for _, part := range slices.Backward(join.Unwrap()) {
					pending = append(pending, part)
				}
			} else if !yield(err) {
				return
			}
		}
	}
}

// Message is err.Error().
func Message(err error) string {
	var lines []string
	for part := range Flat(err) {
		lines = append(lines, part.Error())
	}
	return strings.Join(lines, "\n")
}
