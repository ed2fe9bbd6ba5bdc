package ground

import (
	"errors"
	"slices"
	"sync"

	"github.com/redraft-go/redraft/internal/jsontree"
)

// The failure of a value that the source does not give.
const (
	Criterion = "grounded"
	Expected  = "a value that the text gives"
	// ExpectedKey takes the place of Expected for a key of a map.
	ExpectedKey = "a key that the text gives"
)

// Gives reports whether the source has a scalar. Null claims nothing, and no
// search can find true or false, so those pass.
func (s *Source) Gives(scalar *jsontree.Value) bool {
	switch scalar.Kind {
	case jsontree.String:
		return s.Has(scalar.Text)
	case jsontree.Number:
		return s.HasNumber(scalar.Text)
	}
	return true
}

// Mentions reports whether the source has any part of a value, however badly the value
// writes it: "$1,250.00" is there in "1250 dollars", and "3 Mar 2025" in "2025-03-03".
// It errs towards yes, since it decides whether a value may be thrown away.
func (s *Source) Mentions(v *jsontree.Value) bool {
	switch v.Kind {
	case jsontree.Array, jsontree.Object:
		return slices.ContainsFunc(v.Items, s.Mentions)
	case jsontree.Number:
		return s.HasNumber(v.Text)
	case jsontree.String:
		return s.Has(v.Text) || s.hasFigureOf(v.Text)
	}
	return false
}

// hasFigureOf reports whether the source has one of a text's dates, or with no date in it, one of its numbers.
func (s *Source) hasFigureOf(text string) bool {
	tokens, _ := tokenize(text)
	if dates := datesIn(tokens); len(dates) > 0 {
		return slices.ContainsFunc(dates, func(d date) bool { return s.dates[d] })
	}
	return slices.ContainsFunc(numbersIn(tokens), func(n number) bool { return s.numbers[n] })
}

// A Material is what a call's values must be found in.
type Material struct {
	Texts []string
	// Unsearchable means that there is more than the texts, such as an image.
	Unsearchable bool
}

// An Indexer indexes a call's material when it is first needed. Its error says why it cannot be searched.
type Indexer func() (*Source, error)

var (
	errUnsearchable = errors.New("a grounded field cannot be looked for in an image or a file: give its text with retry.WithSource")
	// ErrNoText is an Indexer's error for material that has no text.
	ErrNoText = errors.New("there is no text in which to look for a grounded field: give one with retry.WithSource")
)

// IndexerOf calls material at most once.
func IndexerOf(material func() Material) Indexer {
	return sync.OnceValues(func() (*Source, error) {
		m := material()
		if m.Unsearchable {
			return nil, errUnsearchable
		}
		source := NewSource(m.Texts...)
		if source.Empty() {
			return nil, ErrNoText
		}
		return source, nil
	})
}
