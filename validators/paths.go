package validators

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/redraft-go/redraft/internal/jsontree"
)

// mostFailures bounds the failures of a ready-made check.
const mostFailures = 100

// A scalar is a string, a number or a boolean of a JSON output.
type scalar struct {
	path  string
	value *jsontree.Value
}

func checkPaths(paths []string) error {
	for _, path := range paths {
		if path != "" && path[0] != '/' {
			return fmt.Errorf("the path %q must start with a slash", path)
		}
	}
	return nil
}

// scalarRule checks each scalar at the paths of a JSON output. check returns nil for one that passes.
func scalarRule(name string, paths []string, check func(scalar) *Failure) Validator {
	return Typed(name, func(document json.RawMessage) error {
		parsed := jsontree.Whole(string(document), jsontree.Document)
		if parsed.Err != nil {
			return &Failure{Criterion: Unreadable, Expected: parsed.Err.Expected, Hint: parsed.Err.Hint}
		}
		if len(parsed.Conflicts) > 0 {
			// Readers differ on which of the two counts, so an unchecked one could be used.
			return &Failure{Criterion: Unreadable, Path: parsed.Conflicts[0].Path, Expected: "each key once"}
		}
		var scalars []scalar
		for _, path := range paths {
			scalars = collect(scalars, parsed.Value, "", strings.Split(path, "/")[1:])
		}
		var failures []error
		for _, s := range scalars {
			if len(failures) == mostFailures {
				break
			}
			if f := check(s); f != nil {
				f.Path = s.path
				failures = append(failures, f)
			}
		}
		return errors.Join(failures...)
	})
}

// collect appends the scalars found by following the steps down from value. Where
// they end at a list or an object, all that is in it counts.
func collect(scalars []scalar, value *jsontree.Value, path string, steps []string) []scalar {
	if len(steps) == 0 && !value.IsContainer() && value.Kind != jsontree.Null {
		return append(scalars, scalar{path, value})
	}
	// By key, so that the same failures read the same in any order. A list's items have none.
	items := slices.SortedStableFunc(slices.Values(value.Items), func(a, b *jsontree.Value) int { return strings.Compare(a.Key, b.Key) })
	for i, item := range items {
		step := strconv.Itoa(i)
		if value.Kind == jsontree.Object {
			step = jsontree.EscapeKey(item.Key)
		}
		if len(steps) == 0 {
			scalars = collect(scalars, item, path+"/"+step, nil)
		} else if steps[0] == "*" || steps[0] == step {
			scalars = collect(scalars, item, path+"/"+step, steps[1:])
		}
	}
	return scalars
}
