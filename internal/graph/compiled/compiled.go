// Package compiled lets this module's packages reach inside a *schema.Schema,
// without adding to its public API.
package compiled

import (
	"context"
	"errors"
	"reflect"

	"github.com/redraft-go/redraft/internal/graph"
	"github.com/redraft-go/redraft/internal/jsontree"
)

// ErrEmpty is the error for a Schema that has no parts.
var ErrEmpty = errors.New("schema: the Schema is nil or empty; make one with Compile or For")

// NullOmitted is the kind of the repair that drops a null, given for a property
// that may be left out and cannot be null.
const NullOmitted = "null_omitted"

// Parts is the inside of a Schema. It is safe for concurrent use.
type Parts struct {
	Graph *graph.Graph
	// Strict means that a reply must be valid as sent.
	Strict bool
	// HasGoType means that the schema has a Go type or variants, and so decodes in its own way.
	HasGoType bool
	Reader
}

// A Reader is the work of package schema that the loop needs beyond Validate.
type Reader interface {
	// At describes the part of a value at a JSON Pointer. The part may be absent,
	// and the value invalid: a union is followed into the branch that the value's
	// failures are about.
	At(ctx context.Context, value *jsontree.Value, path string) Place
	// Read returns the one value that Validate would judge, after all repairs,
	// whether it is valid or not. It is nil if the reply holds none, or several.
	// Read decodes nothing, runs no Validate method and grounds nothing, so it keeps
	// a "null" in quotes that only the source refutes; the verdict's Output lacks it.
	// An error means that the context ended or that the check broke.
	Read(ctx context.Context, reply string) (*jsontree.Value, error)
	// Preview decodes what may be shown of a reply that is still being written into
	// the addressable target, and returns it. It returns nil if there is nothing to
	// show, or no more than last. It takes time linear in the prefix.
	Preview(ctx context.Context, prefix string, last *jsontree.Value, target reflect.Value) *jsontree.Value
	// Valid reports whether a node accepts a value as it stands. It is false
	// if the context ends or the value passes a limit on work.
	Valid(ctx context.Context, n *graph.Node, v *jsontree.Value) bool
	// Sub returns a *schema.Schema, under the same options, for a node of Graph or
	// one composed of them. It has no Go type, and grounds nothing.
	Sub(n *graph.Node) (Holder, error)
	// Outline returns the shape of such a node as Instruction writes it, without
	// the sentences around it. If no outline can say it, that is its JSON Schema.
	Outline(n *graph.Node) string
	// WithDefaults returns valid JSON with the defaults written in that it gets when it is decoded into a type.
	WithDefaults(text string, into reflect.Type) string
	// Fill decodes JSON as the schema does, and checks nothing. See Unmarshal.
	Fill(ctx context.Context, text string, target any) error
}

// Offered returns the schema for a hook to send, and nil for nil parts. isStated says
// whether the prompt has the schema's statement, which offers null for a property left out.
func (p *Parts) Offered(isStated bool) *graph.Graph {
	if p == nil {
		return nil
	}
	offered := *p.Graph
	offered.NullOmits = isStated && !p.Strict
	return &offered
}

// A Holder is a *schema.Schema, or a type that embeds one.
type Holder interface{ held() *Parts }

// A Handle makes a Holder of the struct that embeds it.
type Handle struct{ parts *Parts }

// Hold returns the handle of the parts.
func Hold(parts *Parts) Handle { return Handle{parts} }

func (h Handle) held() *Parts { return h.parts }

// Of returns the inside of a Schema, or nil for a nil or zero one.
func Of(s Holder) *Parts {
	v := reflect.ValueOf(s)
	if s == nil || v.Kind() == reflect.Pointer && v.IsNil() {
		return nil
	}
	return s.held()
}

// A Place is what a schema says of one part of a value.
type Place struct {
	// Schema is what may stand there. It is never nil.
	Schema *graph.Node
	// Optional means that the part may be left out: a property that nothing
	// requires, or an item of a list that can spare one.
	Optional bool
	// NullRemoves means that null asks to leave it out. That is so of an
	// optional property, and never of a list's item.
	NullRemoves bool
	// Forbidden means that no value is allowed there, as for an undeclared key of a closed object.
	Forbidden bool
}
