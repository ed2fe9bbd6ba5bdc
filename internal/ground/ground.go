// Package ground searches a source text for a value that a model says it gave.
//
// A value is found however it is spelt, but never as a part of something longer.
// Where a spelling has two usual readings, as 1,234 and 03/04/2025 have, both are
// found. The search tells that the source gives a value, not what it gives it for.
package ground

import (
	"regexp"
	"slices"
	"time"

	"github.com/redraft-go/redraft/internal/jsontree"
)

// A Source is a set of texts to search. It is safe for concurrent use.
type Source struct {
	given     []string
	texts     [][]token
	numbers   map[number]bool
	dates     map[date]bool
	addresses map[string]bool
}

// NewSource indexes texts, in time and memory linear in their length. No match
// spans two of them. Of a text that is JSON, each key and scalar is a text.
func NewSource(texts ...string) *Source {
	s := &Source{given: texts, numbers: map[number]bool{}, dates: map[date]bool{}, addresses: map[string]bool{}}
	for _, text := range texts {
		s.add(text, maxEncodings)
	}
	return s
}

// Given returns the texts that were indexed. They must not be changed.
func (s *Source) Given() []string { return s.given }

// maxEncodings is how deep JSON is read inside the strings of other JSON.
const maxEncodings = 3

func (s *Source) add(text string, encodings int) {
	if encodings > 0 {
		value := jsontree.Unambiguous(text)
		// A number alone may be prose, in which 1.234 has two readings.
		if value != nil && value.Kind != jsontree.Number {
			s.addJSON(value, encodings-1)
			return
		}
	}
	tokens, addresses := tokenize(text)
	if !slices.ContainsFunc(tokens, token.meaningful) {
		return
	}
	s.texts = append(s.texts, tokens)
	for _, n := range numbersIn(tokens) {
		s.numbers[n] = true
	}
	for _, d := range datesIn(tokens) {
		s.dates[d] = true
	}
	for _, a := range addresses {
		s.addresses[a.text] = true
	}
}

func (s *Source) addJSON(v *jsontree.Value, encodings int) {
	switch v.Kind {
	case jsontree.Array, jsontree.Object:
		for _, item := range v.Items {
			s.add(item.Key, 0)
			s.addJSON(item, encodings)
		}
	case jsontree.String:
		s.add(v.Text, encodings)
	case jsontree.Number: // It has one reading.
		tokens, _ := tokenize(v.Text)
		s.texts = append(s.texts, tokens)
		for _, d := range datesIn(tokens) {
			s.dates[d] = true
		}
		if n, ok := parseLiteral(v.Text); ok {
			s.numbers[n] = true
		}
	default:
		s.add(v.Text, 0)
	}
}

// Empty reports whether the texts hold nothing but spaces and punctuation.
func (s *Source) Empty() bool { return len(s.texts) == 0 }

var (
	isoDate = regexp.MustCompile(`^\d{4}-\d\d-\d\d(?:[Tt ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:[Zz]|[+-]\d\d:?\d\d)?)?$`)
	// Digits with a leading zero are a code, such as 02134, and not a quantity.
	plainDecimal = regexp.MustCompile(`^-?(?:0|[1-9]\d*)(?:\.\d+)?$`)
)

// Has reports whether the source gives a JSON string's value: as text, as a date
// if it is an ISO date or date-time, or as a number if it is a plain decimal.
// The time of day in a date-time is not looked for.
func (s *Source) Has(text string) bool {
	switch {
	case s.HasText(text):
		return true
	case isoDate.MatchString(text):
		day, err := time.Parse(time.DateOnly, text[:len(time.DateOnly)])
		return err == nil && s.HasDate(day.Year(), int(day.Month()), day.Day())
	case plainDecimal.MatchString(text):
		return s.HasNumber(text)
	}
	return false
}

// HasText reports whether the source has text as whole words, whatever their
// case, spacing, Unicode normalisation and punctuation. In a script that is
// written without spaces, each character is a word. An email address or a URL is
// one word, with its punctuation. A text that is empty or
// only punctuation is not found. The time is linear in the source and the text.
func (s *Source) HasText(text string) bool {
	phrase, addresses := tokenize(text)
	isUnknown := func(a address) bool { return !s.addresses[a.text] }
	if !slices.ContainsFunc(phrase, token.meaningful) || slices.ContainsFunc(addresses, isUnknown) {
		return false
	}
	return slices.ContainsFunc(s.texts, func(tokens []token) bool { return hasPhrase(tokens, phrase) })
}

// HasNumber reports whether the source has the exact value of a JSON number, in
// digits with any usual separators or in English words. Anything else than a JSON
// number is not found.
func (s *Source) HasNumber(literal string) bool {
	n, ok := parseLiteral(literal)
	return ok && s.numbers[n]
}

// HasDate reports whether the source has a date, with January as month 1. The
// source must give the year; two digits stand for a year from 1900 to 2099.
func (s *Source) HasDate(year, month, day int) bool {
	return s.dates[date{year, month, day}]
}

// hasPhrase is the search of Knuth, Morris and Pratt, so that a repetitive source
// and a repetitive phrase cannot make it quadratic.
func hasPhrase(tokens, phrase []token) bool {
	if len(tokens) < len(phrase) {
		return false
	}
	// fallback[i] is how much of the phrase still matches when the token after phrase[i] does not.
	fallback := make([]int, len(phrase))
	advance := func(matched int, next token) int {
		for matched > 0 && phrase[matched].key != next.key {
			matched = fallback[matched-1]
		}
		if phrase[matched].key == next.key {
			matched++
		}
		return matched
	}
	for i := 1; i < len(phrase); i++ {
		fallback[i] = advance(fallback[i-1], phrase[i])
	}

	matched := 0
	for i, next := range tokens {
		matched = advance(matched, next)
		if matched < len(phrase) {
			continue
		}
		startsWhole := !tokens[i+1-matched].continues
		endsWhole := !at(tokens, i+1).continues
		lacksSign := phrase[matched-1].dashed && !next.dashed
		if startsWhole && endsWhole && !lacksSign {
			return true
		}
		matched = fallback[matched-1]
	}
	return false
}
