package schema

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"

	"github.com/redraft-go/redraft/internal/compiled"
	"github.com/redraft-go/redraft/internal/graph"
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
	parts := &compiled.Parts{
		Graph: s.graph, Strict: s.strict, At: s.placeAt, Read: s.readValue, Valid: s.accepts,
		Preview: s.preview,
		Sub:     c.compileNode,
		Outline: func(n *graph.Node) string { return outline.Shape(s.graph, n, s.strict) },
	}
	if s.plan != nil || s.planner != nil {
		parts.Fill = s.fill
	}
	return parts
}

// fill is compiled.Parts.Fill. It leaves to encoding/json all that it can, and the wording of errors.
func (s *Schema) fill(ctx context.Context, text string, target any) error {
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

// compileNode is compiled.Parts.Sub.
func (c config) compileNode(n *graph.Node) (compiled.Holder, error) {
	c.Draft = graph.Draft2020 // It is the draft that a node is written in.
	s, err := compile(graph.Document(n), c, nil)
	if err != nil {
		return nil, fmt.Errorf("schema: %w", err)
	}
	return s, nil
}

// placeAt is compiled.Parts.At. If the context ends or the value passes a limit
// on work, the part counts as required and undescribed.
func (s *Schema) placeAt(ctx context.Context, value *jsontree.Value, path string) compiled.Place {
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

// readValue is compiled.Parts.Read.
func (s *Schema) readValue(ctx context.Context, reply string) (*jsontree.Value, error) {
	c := check{Schema: s, reply: reply}
	r, err := c.run(ctx, func(*reading) error { return nil })
	if err != nil || !r.isAnswer() {
		return nil, err
	}
	return r.value, nil
}

// accepts is compiled.Parts.Valid.
func (s *Schema) accepts(ctx context.Context, n *graph.Node, v *jsontree.Value) bool {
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
