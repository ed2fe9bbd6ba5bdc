package validators

import (
	"errors"
	"slices"

	"github.com/redraft-go/redraft/internal/ground"
	"github.com/redraft-go/redraft/internal/unwrap"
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
// In a string, a closing sign (B-) and a comparison (< 5) count, and an email
// address or a URL is one word. Ligatures, Arabic and Hebrew vowel marks, HTML's
// entities and inline tags, and a hyphen that breaks a word at the end of a line do not
// count. Nor do the groups in which an identifier such as an IBAN is printed.
//
// A number may be 1,234.50, 1.234,50, 5k, $5m, 2 Mio., 3万 or English words, but is
// not found inside a code (A123B). (5.00), 5.00- and 5.00 DR are found with either
// sign. A date needs its year, which may have two digits, be that of an era (令和7年),
// or stand once for both ends of a range. The time of day is not looked for. A source
// that is JSON is searched by its keys and scalars, each on its own. Only the first
// 2 GiB of a source are searched.
//
// The search has no grammar, so it errs both ways. It finds a number in a date, a
// time, a fraction or a URL, or with letters on one side (5kg); words across a full
// stop; a word without its sign ("A" in A+); and both readings of 1,234. It misses
// a name within an address; 30 in 1h30m; 300 in 300K; "$5" in $5.00; "ı" for I; CSV
// cells that read as one number (5,100.00); and escapes in JSON that is only a part of a text.
//
// Put it after a schema, which must have the paths. A schema can also mark its own fields: see retry.WithSource.
//
// At most 100 failures are listed, as for [Quotes].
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
	paths = slices.Clone(paths)
	return search{unwrap.Needs{Paths: paths}, index, func(source *ground.Source, found func(ground.Claim)) Validator {
		return scalarRule(ground.Criterion, paths, func(s scalar) *Failure {
			if !source.Gives(s.value) {
				return &Failure{Expected: ground.Expected, Received: s.value.Shown()}
			}
			found(ground.Claim{Path: s.path, Value: s.value})
			return nil
		})
	}}
}
