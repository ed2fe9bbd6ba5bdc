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
