package schema

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"

	"github.com/redraft-go/redraft/internal/graph"
	"github.com/redraft-go/redraft/internal/graph/compiled"
	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/schema/internal/explain"
	"github.com/redraft-go/redraft/schema/internal/gotype"
	"github.com/redraft-go/redraft/schema/internal/outline"
	"github.com/redraft-go/redraft/schema/internal/validity"
)

// handle is embedded under this name so that Schema has no exported field.
type handle = compiled.Handle

// parts returns the inside of a schema that was compiled under c.
func (s *Schema) parts(c config) *compiled.Parts {
	return &compiled.Parts{Graph: s.graph, Strict: s.strict, HasGoType: s.plan != nil || s.planner != nil, Reader: inside{s, c}}
}

// inside is the compiled.Reader of a Schema, which keeps those methods out of its public API.
type inside struct {
	*Schema
	config config
}

func (s inside) Outline(n *graph.Node) string { return outline.Shape(s.graph, n, s.strict) }

// Fill leaves to encoding/json all that it can, and the wording of errors.
func (s inside) Fill(ctx context.Context, text string, target any) error {
	into := reflect.ValueOf(target).Elem()
	if plan := s.planner.Of(into.Type()); plan.Departs() {
		d := gotype.Decoder{Strict: s.strict, NoChecks: true}
		value := jsontree.Unambiguous(text)
		if value != nil && d.Decode(ctx, plan, value, into) == nil && d.Failures == nil {
			return nil
		}
		into.SetZero()
	}
	return json.Unmarshal([]byte(text), target)
}

func (s inside) Sub(n *graph.Node) (compiled.Holder, error) {
	c := s.config
	c.Draft = graph.Draft2020 // It is the draft that a node is written in.
	sub, err := compile(graph.Document(n), c, nil)
	if err != nil {
		return nil, fmt.Errorf("schema: %w", err)
	}
	return sub, nil
}

// At counts the part as required and undescribed if the context ends or the value
// passes a limit on work.
func (s inside) At(ctx context.Context, value *jsontree.Value, path string) compiled.Place {
	if value == nil {
		value = jsontree.NewNull()
	}
	var place compiled.Place
	err := s.checker.Run(ctx, value.Count(), func(session *validity.Session) {
		place = explain.At(session, s.graph.Root, value, path)
	})
	if err != nil {
		return compiled.Place{Schema: graph.Anything()}
	}
	return place
}

func (s inside) Read(ctx context.Context, reply string) (*jsontree.Value, error) {
	c := check{Schema: s.Schema, reply: reply}
	r, err := c.run(ctx, func(*reading) error { return nil })
	if err != nil || !r.isAnswer() {
		return nil, err
	}
	return r.value, nil
}

func (s inside) Valid(ctx context.Context, n *graph.Node, v *jsontree.Value) bool {
	if v == nil || ctx.Err() != nil {
		return false
	}
	if n == s.graph.Root {
		v = s.plan.Unquote(v, new(gotype.Unquoted))
	}
	var valid bool
	err := s.checker.Run(ctx, v.Count(), func(session *validity.Session) { valid = session.Valid(n, v) })
	return valid && err == nil
}

func (s inside) WithDefaults(text string, into reflect.Type) string {
	plan := s.planner.Of(into)
	if !plan.Departs() {
		return text
	}
	value := jsontree.Unambiguous(text)
	if value == nil {
		return text
	}
	d := gotype.Decoder{Strict: s.strict}
	if filled := d.WithDefaults(plan, value, 0); filled != value {
		return filled.JSON()
	}
	return text
}
