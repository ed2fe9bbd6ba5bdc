package schema

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"reflect"
	"slices"

	"github.com/redraft-go/redraft/internal/graph"
	"github.com/redraft-go/redraft/internal/graph/compiled"
	"github.com/redraft-go/redraft/internal/option"
	"github.com/redraft-go/redraft/schema/internal/gotype"
)

// An Option changes how a schema is read or applied.
type Option interface{ option.Schema }

type config struct {
	graph.Options
	strict bool
	// planner is nil unless an option has a say in how Go types are read.
	planner *gotype.Planner
	unions  map[reflect.Type]gotype.Union
	err     error // of the first bad option
}

func setting(change func(*config) error) Option {
	return option.Set(func(c *config) {
		if c.err == nil {
			c.err = change(c)
		}
	})
}

func configure(opts []Option) (config, error) {
	if slices.Contains(opts, nil) {
		return config{}, errors.New("schema: an option is nil")
	}
	list := option.ListOf(opts)
	c := option.Apply(config{
		Options: graph.Options{Draft: graph.Draft2020, Documents: map[string][]byte{}},
		unions:  map[reflect.Type]gotype.Union{},
	}, list)
	if c.err != nil {
		return c, fmt.Errorf("schema: %w", c.err)
	}
	if tags := option.Apply[compiled.Tags](nil, list); tags != nil || len(c.unions) > 0 {
		c.planner = &gotype.Planner{Unions: c.unions, Tags: tags}
	}
	return c, nil
}

// WithVariants makes a sum type of the interface I, wherever it stands: in a
// field, a slice or a map, or as the whole value. Its JSON is an object whose
// property tag holds a key of variants, beside the fields of that key's type.
//
//	schema.WithVariants("kind", map[string]Shape{"circle": Circle{}, "box": &Box{}})
//
// A variant is a struct or a pointer to one, and is decoded as which it was given.
// Only its type counts. It needs no field for the tag, and one that it has is
// filled. Its tags and its Validate method apply. Give one option for each interface.
func WithVariants[I any](tag string, variants map[string]I) Option {
	t, u := reflect.TypeFor[I](), gotype.Union{Tag: tag, Variants: map[string]reflect.Type{}}
	for name, variant := range variants {
		u.Variants[name] = reflect.TypeOf(variant)
	}
	return setting(func(c *config) error {
		if err := u.Check(t); err != nil {
			return fmt.Errorf("WithVariants[%s]: %w", t, err)
		}
		c.unions[t] = u
		return nil
	})
}

// Strict turns repair off: the reply must be valid as sent.
func Strict() Option {
	return setting(func(c *config) error {
		c.strict = true
		return nil
	})
}

// WithDraft sets the draft of a document that has no $schema: 4, 6, 7, 2019 or
// 2020, which is the default. It has no effect on For.
func WithDraft(draft int) Option {
	return setting(func(c *config) error {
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
	return setting(func(c *config) error {
		c.IgnoreFormats = true
		return nil
	})
}

// WithFS lets a relative $ref read a file of fsys, whose root is taken to be
// the directory of the document. Without it no file is read.
func WithFS(fsys fs.FS) Option {
	return setting(func(c *config) error {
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
	return setting(func(c *config) error {
		maps.Copy(c.Documents, documents)
		return nil
	})
}
