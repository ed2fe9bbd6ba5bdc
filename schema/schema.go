package schema

import (
	"fmt"
	"reflect"
	"sync"

	"github.com/redraft-go/redraft/internal/graph"
	"github.com/redraft-go/redraft/internal/graph/compiled"
	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/schema/internal/gotype"
	"github.com/redraft-go/redraft/schema/internal/outline"
	"github.com/redraft-go/redraft/schema/internal/validity"
)

// A Schema is a compiled JSON Schema. It is a validators.Validator, marshals to
// its document, and is safe for concurrent use. Make one with Compile or For.
type Schema struct {
	handle
	document    string
	graph       *graph.Graph
	checker     *validity.Checker
	strict      bool
	plan        *gotype.Plan // nil unless it comes from For
	planner     *gotype.Planner
	instruction func() string
}

// Compile compiles a JSON Schema document of any draft from 4 to 2020-12. The
// error for a broken one says where the fault is.
//
// As the standard says, an unknown keyword is ignored, and so is a misspelt one. A $ref into an
// OpenAPI file brings only what it reaches into the prompt.
func Compile(document []byte, opts ...Option) (*Schema, error) {
	c, err := configure(opts)
	if err != nil {
		return nil, err
	}
	root, err := graph.Parse(document)
	if err != nil {
		return nil, fmt.Errorf("schema: %w", err)
	}
	s, err := compile(root, c, nil)
	if err != nil {
		return nil, fmt.Errorf("schema: %w", err)
	}
	return s, nil
}

// compile takes a nil plan for a document that comes from no type.
func compile(root *jsontree.Value, c config, plan *gotype.Plan) (*Schema, error) {
	g, err := graph.Compile(root, c.Options)
	if err != nil {
		return nil, err
	}
	s := &Schema{document: g.Source.JSON(), graph: g, checker: validity.New(g), strict: c.strict, plan: plan, planner: c.planner}
	s.handle = compiled.Hold(s.parts(c))
	s.instruction = sync.OnceValue(func() string { return outline.Instruction(g, c.strict) })
	return s, nil
}

var derived sync.Map // reflect.Type to *Schema

// For derives the schema of T as encoding/json reads it, with the constraints
// in its jsonschema tags. A field is required unless it is omitempty or
// omitzero. A reply passes only if it also decodes into a T.
//
// A type lists its values with a method Enum() []T, and checks itself with
// Validate() error or Validate(context.Context) error, wherever in T it stands.
// Validate runs on each part that fits its own schema and decodes, whatever the
// other parts did. An error marked with validators.Broken ends the check.
//
// Decimals and big numbers are exact, and held to their tags' bounds. A time.Time
// with format=date takes a date. A field that is left out gets its tag's default,
// which must be a value of that field.
// An interface needs WithVariants.
//
// A Validate error's text is the feedback, and a *validators.Failure is kept, with its
// paths taken as relative. Inner parts go first, and none inside a type with its own
// UnmarshalJSON is checked. The methods JSONSchema, JSONSchemaExtend, JSONSchemaAlias,
// JSONSchemaProperty and GetFieldDocString work as in invopop/jsonschema.
//
// A field with the tag redraft:"grounded" must be found in the source of the
// call: see Schema.Validate.
//
// With no options, each type is derived once and the Schema is shared.
// With options it is compiled on every call, so keep the result.
//
// # Types
//
//   - A struct is an object with no other properties. A field that is promoted through a pointer is
//     optional.
//   - A pointer, a slice or a map may also be null, but not a slice, a map or a pointer to a
//     struct at the root, nor under minItems or
//     minProperties, or with nullable=false.
//   - An integer or a float is a number in its range. A float must still pass once it is rounded.
//   - An any takes anything. An integer that a float64 would change arrives as a json.Number.
//   - A decimal is asked for as a number, and "19.99" passes too. Such types are known by trying
//     their methods on samples. type=string or a pattern asks for a string, and the bounds still
//     hold.
//   - A time.Time is an RFC 3339 string. With format=date it is midnight UTC, and with format=time
//     it is in the year 0. A time.Duration is an integer of nanoseconds, and a []byte is base64.
//   - A UUID or a url.URL is a string of that format. A url.URL must be tagged format=uri.
//   - A type with UnmarshalText is a string. "" is the zero netip.Addr, unless minLength=1 refuses
//     it.
//   - A type with UnmarshalJSON takes what that method is seen to take, or else anything but a null
//     that it would drop.
//   - A recursive type is a $ref. Other types are inline, up to 2,000 schemas.
//   - A channel, a function, a complex number, and an interface with methods and no variants are
//     errors that name the field.
//
// # Tags
//
// A misspelt keyword, a bad argument or a keyword that cannot apply is an error that names the
// field.
//
//   - Any field takes description, title, enum (once for each value), const, default, example,
//     required, nullable, type, readOnly, writeOnly, deprecated, anchor, oneof_type, anyof_type,
//     oneof_required and anyof_required. A lone - hides the field.
//   - A string takes minLength, maxLength, pattern and format.
//   - A number takes minimum, maximum, exclusiveMinimum, exclusiveMaximum and multipleOf.
//   - A slice takes minItems, maxItems and uniqueItems, and a map takes minProperties and
//     maxProperties. Keywords for single values apply to their items.
//
// Write a comma in an argument as \\, or use the tag jsonschema_description. The tag
// jsonschema_extras adds any keyword unchecked.
//
// A default needs omitempty or omitzero. It applies at any depth, also inside a struct that is left
// out, but not behind a nil pointer. null counts as left out, except under nullable or [Strict]. An
// optional property is offered null in the prompt, because a model invents a value sooner than it
// skips a key.
func For[T any](opts ...Option) (*Schema, error) {
	t := reflect.TypeFor[T]()
	if len(opts) > 0 {
		return derive(t, opts)
	}
	known, ok := derived.Load(t)
	if !ok {
		s, err := derive(t, nil)
		if err != nil {
			return nil, err
		}
		known, _ = derived.LoadOrStore(t, s)
	}
	return known.(*Schema), nil
}

func derive(t reflect.Type, opts []Option) (*Schema, error) {
	c, err := configure(opts)
	if err != nil {
		return nil, err
	}
	c.Draft = graph.Draft2020
	plan := c.planner.Of(t)
	root, err := gotype.Derive(plan)
	if err != nil {
		return nil, fmt.Errorf("schema: type %s: %w", t, err)
	}
	s, err := compile(root, c, plan)
	if err != nil {
		return nil, fmt.Errorf("schema: type %s: %w", t, err)
	}
	return s, nil
}

// MustFor is For, but panics on an error.
func MustFor[T any](opts ...Option) *Schema {
	s, err := For[T](opts...)
	if err != nil {
		panic(err)
	}
	return s
}

func (s *Schema) isEmpty() bool { return s == nil || s.graph == nil }

// MarshalJSON returns the document, compact and in its own order. Documents
// that it refers to are folded into its $defs.
func (s *Schema) MarshalJSON() ([]byte, error) {
	if s.isEmpty() {
		return nil, compiled.ErrEmpty
	}
	return []byte(s.document), nil
}

// Instruction returns the text that states the schema in a prompt. It is empty
// for a nil or zero Schema.
func (s *Schema) Instruction() string {
	if s.isEmpty() {
		return ""
	}
	return s.instruction()
}
