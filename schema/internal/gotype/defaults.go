package gotype

import (
	"context"
	"fmt"
	"reflect"

	"github.com/redraft-go/redraft/internal/graph"
	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/schema/internal/explain"
	"github.com/redraft-go/redraft/schema/internal/validity"
)

// isUnsaid reports whether a member's null asks for the field's default. The
// instruction tells a model to write null for what is not given.
func (d *Decoder) isUnsaid(f *plannedField, v *jsontree.Value) bool {
	return v.Kind == jsontree.Null && f.nullIsDefault && !d.Strict && d.Standings[v] == explain.Passed
}

// given returns the member of an object that fills a field, or nil. object may be nil.
func (p *Plan) given(object *jsontree.Value, f *plannedField) *jsontree.Value {
	if member := object.Get(f.name); member != nil || object == nil {
		return member
	}
	for _, member := range object.Items {
		if p.fieldFor(member.Key) == f {
			return member
		}
	}
	return nil
}

// defaults fills the fields of a struct that its object, which may be nil, leaves out.
func (d *Decoder) defaults(p *Plan, object *jsontree.Value, target reflect.Value) {
	for _, f := range p.defaulted {
		if member := p.given(object, f); member != nil && !d.isUnsaid(f, member) {
			continue
		}
		if len(d.path) > 2*jsontree.MaxDepth {
			d.err = fmt.Errorf("the default of %s.%s holds itself without end", p.typ, f.Name)
		}
		if d.err != nil {
			return
		}
		d.path = append(d.path, jsontree.Step{Key: f.name, Index: -1})
		if f.preset == nil {
			d.defaults(f.decoding, nil, f.in(target)) // A struct that is left out is there all the same.
		} else {
			d.preset(f, target)
		}
		d.path.Pop()
	}
}

// preset decodes a default afresh, so that no two values share a slice. Its
// spelling is the programmer's, and so neither refused nor reported as repaired.
func (d *Decoder) preset(f *plannedField, target reflect.Value) {
	strict, foreign, repairs := d.Strict, d.Foreign, len(d.Repairs)
	d.Strict, d.Foreign = false, false
	d.field(f, f.preset, target)
	d.Strict, d.Foreign, d.Repairs = strict, foreign, d.Repairs[:repairs]
}

// WithDefaults writes the defaults into a value, for a struct that decodes itself or for a person to read.
func (d *Decoder) WithDefaults(p *Plan, v *jsontree.Value, depth int) *jsontree.Value {
	p = p.meantFor(v)
	if p == nil || !p.departs || !v.IsContainer() || depth > jsontree.MaxDepth {
		return v
	}
	filled := v.Map(func(_ int, item *jsontree.Value) *jsontree.Value {
		return d.WithDefaults(p.partFor(v, item), item, depth+1)
	})
	if v.Kind != jsontree.Object {
		return filled
	}
	for _, f := range p.defaulted {
		member := p.given(v, f)
		switch {
		case member == nil && f.preset == nil:
			filled = filled.With(f.name, d.WithDefaults(f.decoding, jsontree.NewObject(), depth+1))
		case member == nil:
			filled = filled.With(f.name, f.preset)
		case d.isUnsaid(f, member):
			filled = filled.With(member.Key, f.preset)
		}
	}
	return filled
}

// hasValidDefault reports whether a field's default is a value that a reply could give it.
func (m *maker) hasValidDefault(owner *Plan, f *plannedField) bool {
	d := newDeriver(m.planner, nil, true)
	s, err := d.property(owner, *f, newParent())
	if err != nil {
		return false
	}
	document, err := d.document(s)
	if err != nil {
		return false
	}
	g, err := graph.Compile(document, graph.Options{Draft: graph.Draft2020})
	if err != nil {
		return false
	}
	decoder := Decoder{NoChecks: true}
	value := f.decoding.Unquote(f.preset.Clone(), &decoder.Unquoted)
	ctx := context.Background()
	var fits bool
	err = validity.New(g).Run(ctx, value.Count(), func(s *validity.Session) { fits = s.Valid(g.Root, value) })
	if fits && !owner.fromJSON {
		err = decoder.run(ctx, owner, func() { decoder.preset(f, reflect.New(owner.typ).Elem()) })
	}
	return fits && err == nil && decoder.Failures == nil
}
