package jsontree

import (
	"iter"
	"strings"
)

// A Match is a value that a path leads to, or the last one on its way.
type Match struct {
	Path  string
	Value *Value
	// Missing is the step, with its slash, that leads nowhere from Value. It is
	// empty if the path ends at Value.
	Missing string
}

// Select follows a JSON Pointer in which * stands for every item or member. A key
// that is itself named * is one among the others, so it hides none from a check.
func (v *Value) Select(path string) []Match { return v.follow(path, false) }

// Locate is Select for the path of a failure, which may have been written from the
// value's own keys. Where a key is named *, the step means that member alone.
func (v *Value) Locate(path string) []Match { return v.follow(path, true) }

func (v *Value) follow(path string, starMayBeKey bool) []Match {
	var matches []Match
	var walk func(v *Value, at string, steps []string)
	walk = func(v *Value, at string, steps []string) {
		if len(steps) == 0 {
			matches = append(matches, Match{Path: at, Value: v})
			return
		}
		step, child := steps[0], v.child(steps[0])
		isKey := child != nil && (step != "*" || starMayBeKey)
		switch {
		case isKey:
			walk(child, at+"/"+step, steps[1:])
		case step == "*" && len(v.Items) > 0:
			for i, item := range v.Items {
				walk(item, at+v.Segment(i), steps[1:])
			}
		default:
			matches = append(matches, Match{Path: at, Value: v, Missing: "/" + step})
		}
	}
	walk(v, "", strings.Split(path, "/")[1:])
	return matches
}

// Scalars yields each string, number and boolean in v, in order, with its JSON Pointer. path is that of v.
func (v *Value) Scalars(path string) iter.Seq2[string, *Value] {
	return func(yield func(string, *Value) bool) { v.scalars(path, yield) }
}

// scalars reports whether yield wants more.
func (v *Value) scalars(path string, yield func(string, *Value) bool) bool {
	for i, item := range v.Items {
		if !item.scalars(path+v.Segment(i), yield) {
			return false
		}
	}
	return v.IsContainer() || v.Kind == Null || yield(path, v)
}
