package validators

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/redraft-go/redraft/internal/graph/compiled"
	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/internal/text/spell"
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
	return TypedContext(name, func(ctx context.Context, document json.RawMessage) error {
		parsed := jsontree.Whole(string(document), jsontree.Document)
		if parsed.Err != nil {
			return &Failure{Criterion: Unreadable, Expected: parsed.Err.Expected, Hint: parsed.Err.Hint}
		}
		if len(parsed.Conflicts) > 0 {
			// Readers differ on which of the two counts, so an unchecked one could be used.
			return &Failure{Criterion: Unreadable, Path: parsed.Conflicts[0].Path, Expected: "each key once"}
		}
		var scalars []scalar
		sortByKey(parsed.Value)
		for _, path := range paths {
			for _, match := range parsed.Value.Select(path) {
				if match.Missing == "" {
					for at, value := range match.Value.Scalars(match.Path) {
						scalars = append(scalars, scalar{at, value})
					}
				} else if err := misspelt(ctx, path, paths, match); err != nil {
					return Broken(err)
				}
			}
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

// misspelt returns an error if a path, which is one of all, ends at a match for another
// reason than that the output leaves a field out. Without a schema only the output can tell.
func misspelt(ctx context.Context, path string, all []string, end jsontree.Match) error {
	if described := compiled.Described(ctx); described != nil {
		return described.CheckPaths([]string{path})
	}
	step := jsontree.UnescapeKey(end.Missing[1:])
	if i, err := strconv.Atoi(step); (err != nil || i < 0) && end.Value.Kind == jsontree.Array && len(end.Value.Items) > 0 {
		return fmt.Errorf("the path %q leads nowhere: for each item of a list, write /*%s", path, end.Missing)
	}
	var others []string
	for _, member := range end.Value.Items {
		isChecked := slices.ContainsFunc(all, func(p string) bool { return strings.Contains(p+"/", jsontree.Segment(member.Key)+"/") })
		if end.Value.Kind == jsontree.Object && !isChecked {
			others = append(others, member.Key)
		}
	}
	if meant, isNear := new(spell.Speller).Nearest(step, others); isNear {
		return fmt.Errorf("the path %q leads nowhere, but the output has %q: correct the path, or put a schema before the check", path, meant)
	}
	return nil
}

// sortByKey makes the same failures read the same in any order of the keys. A list's items have none.
func sortByKey(v *jsontree.Value) {
	slices.SortStableFunc(v.Items, func(a, b *jsontree.Value) int { return strings.Compare(a.Key, b.Key) })
	for _, item := range v.Items {
		sortByKey(item)
	}
}
