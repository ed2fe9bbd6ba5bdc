// Package unwrap looks inside values that wrap others: joined errors, and the
// decorators around a model, a tool, a chain, an agent or a validator, whether
// redraft's own or any of a user's that has Unwrap.
package unwrap

// deepest ends the search in a decorator that unwraps to itself.
const deepest = 100

// Parts returns what x wraps, by its method Unwrap() T or Unwrap() []T.
func Parts[T any](x T) []T {
	switch x := any(x).(type) {
	case interface{ Unwrap() T }:
		return []T{x.Unwrap()}
	case interface{ Unwrap() []T }:
		return x.Unwrap()
	}
	return nil
}

// Walk visits x and what it wraps, outermost first and in order. It goes inside
// only where visit returns true.
func Walk[T any](x T, visit func(T) bool) { walk(x, visit, deepest) }

func walk[T any](x T, visit func(T) bool, depth int) {
	if depth == 0 || !visit(x) {
		return
	}
	for _, part := range Parts(x) {
		walk(part, visit, depth-1)
	}
}

// First returns the first that is a Want, of x and all that it wraps.
func First[Want, T any](x T) (first Want, found bool) {
	Walk(x, func(part T) bool {
		if !found {
			first, found = any(part).(Want)
		}
		return !found
	})
	return first, found
}

// Innermost returns what stands behind all of x's decorators, which may be x itself.
func Innermost[T any](x T) T {
	Walk(x, func(part T) bool {
		x = part
		return true
	})
	return x
}
