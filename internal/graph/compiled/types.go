package compiled

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"

	"github.com/redraft-go/redraft/internal/graph/field"
)

// Tags reads the struct tags of another library. An adapter sets one by an option of a schema.
type Tags interface {
	// Describe words what a field's tag asks for, or returns "".
	Describe(field reflect.StructField) string
	// Check judges a decoded value, and returns its failures as a rule does. If
	// isPartial, some parts failed to decode and are zero, so it leaves out every
	// failure that may come from looking at another field.
	Check(ctx context.Context, value reflect.Value, isPartial bool) error
}

type (
	fillKey      struct{}
	describedKey struct{}
)

// Decoding returns a context in which Unmarshal decodes as the schema does.
// For any other validator, and for nil, it returns ctx.
func Decoding(ctx context.Context, validator any) context.Context {
	s, _ := validator.(Holder)
	parts := Of(s)
	if parts == nil {
		return ctx
	}
	if parts.HasGoType {
		ctx = context.WithValue(ctx, fillKey{}, parts)
	}
	return context.WithValue(ctx, describedKey{}, parts)
}

// Described returns the schema that Decoding was last given, or nil.
func Described(ctx context.Context) *Parts {
	parts, _ := ctx.Value(describedKey{}).(*Parts)
	return parts
}

// CheckPaths returns an error for a path at which the schema has nothing. Nil parts may have anything.
func (p *Parts) CheckPaths(paths []string) error {
	if p == nil {
		return nil
	}
	for _, path := range paths {
		if _, err := field.Root(p.Graph.Root).Follow(path); err != nil {
			return fmt.Errorf("the path %q leads nowhere: %w", path, err)
		}
	}
	return nil
}

// Unmarshal is json.Unmarshal for a rule that follows a schema. The rule must
// see the value that the caller will get, with its variants, dates and defaults.
func Unmarshal(ctx context.Context, text string, target any) error {
	if parts, ok := ctx.Value(fillKey{}).(*Parts); ok {
		return parts.Fill(ctx, text, target)
	}
	return json.Unmarshal([]byte(text), target)
}
