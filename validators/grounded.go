package validators

import (
	"errors"
	"slices"

	"github.com/redraft-go/redraft/internal/ground"
)

// Grounded requires the values at the paths of a JSON output to be found in
// source, which catches one that fits its schema but was made up. The paths are
// JSON Pointers, where * stands for every item or member. A path that ends at a
// list or an object covers all that is in it, as does giving no path. The
// criterion is "grounded".
//
// A string is found as whole words, whatever its case, spacing and punctuation,
// and an empty one is not found. A number or an ISO date is found in any usual
// spelling, but not as a part of a longer one. Null, true and false pass. With
// no text in source, the check is broken.
//
// Put it after a schema. A schema can also mark its own fields: see retry.WithSource.
func Grounded(source string, paths ...string) Validator {
	if err := checkPaths(paths); err != nil {
		return broken("Grounded", err)
	}
	index := ground.NewSource(source)
	if index.Empty() {
		return broken("Grounded", errors.New("the source has no text to search"))
	}
	if len(paths) == 0 {
		paths = []string{""}
	}
	return scalarRule(ground.Criterion, slices.Clone(paths), func(s scalar) *Failure {
		if index.Gives(s.value) {
			return nil
		}
		return &Failure{Expected: ground.Expected, Received: s.value.Shown()}
	})
}
