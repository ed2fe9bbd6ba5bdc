package validators

import (
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/internal/text/quote"
)

// Quotes requires what the output quotes to occur in source, word for word.
// Only white space and the style of quotation marks may differ.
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
	source = plainQuote(source)
	check := func(passage string) *Failure {
		if occurs(source, plainQuote(passage)) {
			return nil
		}
		return &Failure{
			Expected: "a passage copied word for word from the source",
			Received: excerpt(passage),
			Hint:     nearestPassage(source, plainQuote(passage)),
		}
	}
	if len(paths) > 0 {
		return scalarRule("quotes", slices.Clone(paths), func(s scalar) *Failure {
			if occurs(source, shortestForm(s.value)) {
				return nil
			}
			return check(s.value.Text)
		})
	}
	return Rule("quotes", func(output string) error {
		var failures []error
		for _, passage := range proseQuotes(output) {
			if len(failures) == mostFailures {
				break
			}
			if f := check(passage); f != nil {
				failures = append(failures, f)
			}
		}
		return errors.Join(failures...)
	})
}

var marks = strings.NewReplacer("“", `"`, "”", `"`, "„", `"`, "‘", "'", "’", "'")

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

func plainQuote(text string) string {
	return strings.Join(strings.Fields(marks.Replace(text)), " ")
}

// occurs refuses a match that cuts a word or number: "legal" is not in "illegal".
func occurs(source, passage string) bool {
	if passage == "" {
		return false
	}
	for from := 0; ; {
		i := strings.Index(source[from:], passage)
		if i < 0 {
			return false
		}
		start, end := from+i, from+i+len(passage)
		if !splitsWord(source, start) && !splitsWord(source, end) {
			return true
		}
		from = start + 1
	}
}

// splitsWord reports whether a cut at this place would divide 1,000.5, -5, can't
// or non-refundable. Scripts with no letter case mostly put no spaces between
// words, so a cut between their letters is let pass.
func splitsWord(text string, at int) bool {
	inWord := func(r rune) bool { return unicode.IsUpper(r) || unicode.IsLower(r) || unicode.IsDigit(r) }
	joins := func(left, mark, right rune) bool {
		compound := inWord(left) && inWord(right) && strings.ContainsRune("'-", mark)
		figure := unicode.IsDigit(left) && unicode.IsDigit(right) && strings.ContainsRune(".,:/", mark)
		return compound || figure
	}
	before, size := utf8.DecodeLastRuneInString(text[:at])
	earlier, _ := utf8.DecodeLastRuneInString(text[:at-size])
	after, size := utf8.DecodeRuneInString(text[at:])
	later, _ := utf8.DecodeRuneInString(text[at+size:])
	signed := strings.ContainsRune("-−.", before) && unicode.IsDigit(after) && !inWord(earlier)
	besideMark := joins(earlier, before, after) || joins(before, after, later)
	return inWord(before) && inWord(after) || besideMark || signed
}

// nearestPassage shows the source where the longest start of the passage stands.
func nearestPassage(source, passage string) string {
	const leastBytes, mostBytes, extraBytes = 12, 160, 20
	for end := min(len(passage), mostBytes); end >= leastBytes; end = strings.LastIndexByte(passage[:end], ' ') {
		if i := strings.Index(source, passage[:end]); i >= 0 {
			return "The source has " + quote.String(quote.Clip(source[i:], min(len(passage), mostBytes)+extraBytes)) + "."
		}
	}
	return "Copy it exactly, or leave it out."
}
