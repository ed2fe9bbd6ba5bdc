package compiled

import (
	"context"
	"encoding/json"
	"reflect"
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

type fillKey struct{}

// Decoding returns a context in which Unmarshal decodes as the schema does.
// For any other validator, and for nil, it returns ctx.
func Decoding(ctx context.Context, validator any) context.Context {
	s, _ := validator.(Holder)
	if parts := Of(s); parts != nil && parts.HasGoType {
		return context.WithValue(ctx, fillKey{}, parts)
	}
	return ctx
}

// Unmarshal is json.Unmarshal for a rule that follows a schema. The rule must
// see the value that the caller will get, with its variants, dates and defaults.
func Unmarshal(ctx context.Context, text string, target any) error {
	if parts, ok := ctx.Value(fillKey{}).(*Parts); ok {
		return parts.Fill(ctx, text, target)
	}
	return json.Unmarshal([]byte(text), target)
}
