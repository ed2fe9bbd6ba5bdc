package validators

import (
	"encoding/json"
	"errors"
	"slices"
	"strconv"

	"github.com/redraft-go/redraft/internal/ground"
	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/internal/text/quote"
	"github.com/redraft-go/redraft/internal/unwrap"
)

// Quotes requires what the output quotes to occur in source, word for word.
// Only typography may differ: white space, the style of quotation marks, ligatures,
// HTML's entities and inline tags, and a hyphen that breaks a word at the end of a line.
//
// With no paths the output is prose, and its quotes are the passages in double,
// single or angle quotation marks and its Markdown block quotes, at any depth.
// With paths it is JSON, and its
// quotes are the strings at those JSON Pointers, where * stands for every item
// or member, as in /claims/*/quote. An output that quotes nothing passes. The
// criterion is "quotes".
func Quotes(source string, paths ...string) Validator {
	if err := checkPaths(paths); err != nil {
		return broken("Quotes", err)
	}
	paths = slices.Clone(paths)
	return search{unwrap.Needs{Paths: paths}, ground.NewSource(source), func(source *ground.Source, found func(ground.Claim)) Validator {
		return quotesIn(source, paths, found)
	}}
}

func quotesIn(index *ground.Source, paths []string, found func(ground.Claim)) Validator {
	// check is given the zero scalar for a passage in prose.
	check := func(passage string, s scalar) *Failure {
		if place, ok := index.FindQuote(passage); ok {
			found(ground.Claim{Path: s.path, Value: s.value, Quoted: &place})
			return nil
		}
		return &Failure{
			Expected: "a passage copied word for word from the source",
			Received: excerpt(passage),
			Hint:     quoteHint(index, passage),
		}
	}
	if len(paths) > 0 {
		return scalarRule("quotes", paths, func(s scalar) *Failure {
			if shortest := shortestForm(s.value); shortest != "" && check(shortest, s) == nil {
				return nil
			}
			return check(s.value.Text, s)
		})
	}
	return Rule("quotes", func(output string) error {
		var failures []error
		for _, passage := range proseQuotes(output) {
			if len(failures) == mostFailures {
				break
			}
			if f := check(passage, scalar{}); f != nil {
				failures = append(failures, f)
			}
		}
		return errors.Join(failures...)
	})
}

// shortestForm spells a number as encoding/json does, such as 5 for 5.0. It is
// "" for any other value, and where that would round the number.
func shortestForm(value *jsontree.Value) string {
	number, _ := strconv.ParseFloat(value.Text, 64) // an infinite one does not marshal
	literal, err := json.Marshal(number)
	if err != nil || !jsontree.Equal(value, jsontree.NewNumber(string(literal))) {
		return ""
	}
	return string(literal)
}

// quoteHint shows the source where the longest start of the passage stands.
func quoteHint(index *ground.Source, passage string) string {
	rest, length := index.NearQuote(passage)
	if rest == "" {
		return "Copy it exactly, or leave it out."
	}
	return "The source has " + quote.String(quote.Clip(rest, length)) + "."
}
