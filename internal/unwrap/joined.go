package unwrap

import (
	"errors"
	"iter"
	"reflect"
	"slices"
	"strings"
)

// joinType is the type of what errors.Join returns, which has no exported name.
var joinType = reflect.TypeOf(errors.Join(errors.ErrUnsupported, errors.ErrUnsupported))

// IsJoin reports whether errors.Join made err itself. Such an error has no words of its own.
func IsJoin(err error) bool { return reflect.TypeOf(err) == joinType }

// Joined yields the errors in order, with each join replaced by its parts at any depth.
//
// It takes linear time. A loop of err = errors.Join(err, e) nests each join in the
// next. The Error method of the outermost then copies the text once for every level,
// and code that looks at each level in turn multiplies that again.
func Joined(errs ...error) iter.Seq[error] {
	return func(yield func(error) bool) {
		pending := slices.Clone(errs) // The next is the last.
		slices.Reverse(pending)
		for len(pending) > 0 {
			err := pending[len(pending)-1]
			pending = pending[:len(pending)-1]
			join, hasParts := err.(interface{ Unwrap() []error }) //nolint:errorlint // only err itself is meant
			if hasParts && IsJoin(err) {
				for _, part := range slices.Backward(join.Unwrap()) {
					pending = append(pending, part)
				}
			} else if !yield(err) {
				return
			}
		}
	}
}

// ErrorText is err.Error(), in linear time for nested joins too.
func ErrorText(err error) string {
	var lines []string
	for part := range Joined(err) {
		lines = append(lines, part.Error())
	}
	return strings.Join(lines, "\n")
}
