package ground

import (
	"errors"
	"sync"
)

// The failure of a value that the source does not give.
const (
	Criterion = "grounded"
	Expected  = "a value that the text gives"
	// ExpectedKey takes the place of Expected for a key of a map.
	ExpectedKey = "a key that the text gives"
)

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

// A Searcher is a validator that looks in a source, and can be made to look in another.
type Searcher[Validator any] interface{ In(*Source) Validator }
