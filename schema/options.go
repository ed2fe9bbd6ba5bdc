package schema

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"

	"github.com/redraft-go/redraft/internal/graph"
)

// An Option changes how a schema is read or applied.
type Option interface{ apply(*config) error }

type config struct {
	graph.Options
	strict bool
}

type option func(*config) error

func (o option) apply(c *config) error { return o(c) }

func configure(opts []Option) (config, error) {
	c := config{Options: graph.Options{Draft: graph.Draft2020, Documents: map[string][]byte{}}}
	for _, o := range opts {
		if o == nil {
			return c, errors.New("schema: an option is nil")
		}
		if err := o.apply(&c); err != nil {
			return c, fmt.Errorf("schema: %w", err)
		}
	}
	return c, nil
}

// Strict turns repair off: the reply must be valid as sent.
func Strict() Option {
	return option(func(c *config) error {
		c.strict = true
		return nil
	})
}

// WithDraft sets the draft of a document that has no $schema: 4, 6, 7, 2019 or
// 2020, which is the default. It has no effect on For.
func WithDraft(draft int) Option {
	return option(func(c *config) error {
		c.Draft = draft
		switch draft {
		case graph.Draft4, graph.Draft6, graph.Draft7, graph.Draft2019, graph.Draft2020:
			return nil
		}
		return fmt.Errorf("there is no draft %d; use 4, 6, 7, 2019 or 2020", draft)
	})
}

// WithoutFormatAssertion makes the format keyword a mere annotation. By default
// the standard formats are checked, in every draft.
func WithoutFormatAssertion() Option {
	return option(func(c *config) error {
		c.IgnoreFormats = true
		return nil
	})
}

// WithFS lets a relative $ref read a file of fsys, whose root is taken to be
// the directory of the document. Without it no file is read.
func WithFS(fsys fs.FS) Option {
	return option(func(c *config) error {
		c.FS = fsys
		if fsys == nil {
			return errors.New("WithFS was given nil")
		}
		return nil
	})
}

// WithDocuments hands over the documents that $ref and $schema may name, by URL
// or by relative path. A URL is never fetched.
func WithDocuments(documents map[string][]byte) Option {
	return option(func(c *config) error {
		maps.Copy(c.Documents, documents)
		return nil
	})
}
