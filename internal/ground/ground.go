// Package ground finds the places at which a source gives a value or a quote.
//
// A value is found however it is spelt, but never as a part of something longer.
// Where a spelling has two usual readings, as 1,234 and 03/04/2025 have, both are
// found. The search tells that the source gives a value, not what it gives it for.
//
// The texts are respelt as one plain text (plain.go), which is cut into tokens
// (token.go). An index (index.go) says at which tokens a phrase, a number, a date
// or a code may stand, and a search reads those tokens again to be sure. Texts with
// tags or broken words have a second index, of what a reader sees (seen.go).
package ground

import (
	"iter"
	"regexp"
	"slices"
	"sync"

	"github.com/redraft-go/redraft/internal/jsontree"
)

// A Source is a set of texts to search. It is safe for concurrent use.
type Source struct {
	given          []string
	values, quotes views
	typed          func() map[string]bool
}

// A Place is the bytes from Start to End of one text, as the caller gave it.
// Source says which text.
type Place struct{ Source, Start, End int }

// NewSource does no work yet: each part of the index is built by the first search
// that needs it. No match spans two texts. Of a text that is JSON, each key and
// scalar is searched for values on its own.
func NewSource(texts ...string) *Source {
	return &Source{
		given:  texts,
		typed:  sync.OnceValue(func() map[string]bool { return typedEscapes(texts) }),
		values: newViews(texts, forValues, withoutControls.Replace, decodeJSON),
		quotes: newViews(texts, forQuotes, withoutControls.Replace),
	}
}

// Given returns the texts. They must not be changed.
func (s *Source) Given() []string { return s.given }

// Empty reports whether the texts hold nothing but spaces and punctuation.
func (s *Source) Empty() bool { return !s.values.first().hasMeaning() }

var (
	isoDate = regexp.MustCompile(`^(\d{4})-(\d\d)-(\d\d)(?:[Tt ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:[Zz]|[+-]\d\d:?\d\d)?)?$`)
	// Digits with a leading zero are a code, such as 02134, and not a quantity.
	plainDecimal = regexp.MustCompile(`^-?(?:0|[1-9]\d*)(?:\.\d+)?$`)
)

// Find gives the places of a JSON string or number. A place may come twice.
//
// A number is found by its exact value, in digits or in English words. A string
// is found as whole words, whatever their case, spacing, Unicode normalisation
// and punctuation. After those places come the other spellings of a string that
// is an ISO date or a plain decimal. A code that has no such place is looked for in
// other groups. A time of day is not looked for.
func (s *Source) Find(scalar *jsontree.Value) iter.Seq[Place] {
	return func(yield func(Place) bool) {
		for x := range s.values.all {
			if !x.find(scalar, yield) {
				return
			}
		}
	}
}

// find yields the places of a scalar, and reports whether yield wants more.
func (x *index) find(scalar *jsontree.Value, yield func(Place) bool) bool {
	findNumber := func() bool {
		n, ok := parseLiteral(scalar.Text)
		return !ok || x.findReading(&x.numbers, readNumbers, n, yield)
	}
	if scalar.Kind != jsontree.String {
		return scalar.Kind != jsontree.Number || findNumber()
	}
	value := forValues(x.asWanted(scalar.Text))
	isSpeltOut := false
	noting := func(at Place) bool {
		isSpeltOut = true
		return yield(at)
	}
	if !x.findPhrase(valuePhrase(value), noting) || plainDecimal.MatchString(scalar.Text) && !findNumber() {
		return false
	}
	if parts := isoDate.FindStringSubmatch(scalar.Text); parts != nil {
		day := date{atoi(parts[1]), atoi(parts[2]), atoi(parts[3])}
		return x.findReading(&x.dates, readDates, day.number(), yield)
	}
	// A code that stands as the value spells it needs no table of its other groupings.
	return isSpeltOut || x.findCode(value, yield)
}

// Gives reports whether a scalar has a place. Null claims nothing, and no search
// can find true or false, so those pass.
func (s *Source) Gives(scalar *jsontree.Value) bool {
	for range s.Find(scalar) {
		return true
	}
	return scalar.Kind != jsontree.String && scalar.Kind != jsontree.Number
}

// Mentions reports whether the source has any part of a value, however badly the value
// writes it: "$1,250.00" is there in "1250 dollars", and "3 Mar 2025" in "2025-03-03".
// It errs towards yes, since it decides whether a value may be thrown away.
func (s *Source) Mentions(v *jsontree.Value) bool {
	switch v.Kind {
	case jsontree.Array, jsontree.Object:
		return slices.ContainsFunc(v.Items, s.Mentions)
	case jsontree.Number:
		return s.Gives(v)
	case jsontree.String:
		return s.Gives(v) || s.hasFigureOf(v.Text)
	}
	return false
}

// hasFigureOf reports whether the source has one of a text's dates, or with no date in it, one of its numbers.
func (s *Source) hasFigureOf(text string) bool {
	figures := forValues([]string{withoutControls.Replace(text)})
	hasDate := false
	for range figures.readings(readDates) {
		hasDate = true
	}
	for x := range s.values.all {
		in, read := &x.numbers, readNumbers
		if hasDate {
			in, read = &x.dates, readDates
		}
		for _, figure := range figures.readings(read) {
			if !x.findReading(in, read, figure.number, func(Place) bool { return false }) {
				return true
			}
		}
	}
	return false
}
