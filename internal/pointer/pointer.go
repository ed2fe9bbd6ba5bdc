// Package pointer spells JSON Pointers, and generalises them so that failures can be counted and logged.
package pointer

import (
	"bytes"
	"context"
	"encoding/json"
	"strings"

	"github.com/redraft-go/redraft/internal/quote"
)

// Escape writes a key as one step of a pointer.
func Escape(key string) string {
	return strings.ReplaceAll(strings.ReplaceAll(key, "~", "~0"), "/", "~1")
}

// Unescape returns the key that a step stands for.
func Unescape(step string) string {
	return strings.ReplaceAll(strings.ReplaceAll(step, "~1", "/"), "~0", "~")
}

// Fold replaces each array index with a star: /lines/3/qty becomes /lines/*/qty.
func Fold(path string) string {
	return star(path, isIndex)
}

type schemaKey struct{}

// WithSchema names the schema that the paths seen under ctx refer to. It may be nil.
func WithSchema(ctx context.Context, schema json.Marshaler) context.Context {
	return context.WithValue(ctx, schemaKey{}, schema)
}

// Public is Fold that also stars every key that the context's schema does not
// name. Such a key was written by the model, so it is not for a log or a label.
func Public(ctx context.Context, path string) string {
	schema, ok := ctx.Value(schemaKey{}).(json.Marshaler)
	if !ok {
		return Fold(path)
	}
	document, _ := schema.MarshalJSON() // without a document, every key is starred
	return star(path, func(segment string) bool {
		return isIndex(segment) || !bytes.Contains(document, []byte(quote.String(Unescape(segment))))
	})
}

func star(path string, hide func(segment string) bool) string {
	segments := strings.Split(path, "/")
	for i := 1; i < len(segments); i++ {
		if hide(segments[i]) {
			segments[i] = "*"
		}
	}
	return strings.Join(segments, "/")
}

func isIndex(segment string) bool {
	return segment != "" && strings.Trim(segment, "0123456789") == ""
}
