package gotype

import (
	"context"
	"reflect"

	"github.com/redraft-go/redraft/internal/jsontree"
)

// Settled returns a growing value without the part that its Go type can only read
// whole, or nil if that is all of it. A type that decodes itself would take the
// start of "12.50" for 12.
func (p *Plan) Settled(g jsontree.Growing) jsontree.Growing {
	if !g.IsOpen(g.Value) {
		return g
	}
	v := g.Value
	p = p.meantFor(v) // nil until a variant's tag has come
	if p == nil || p.decodesItself() || p.isBytes() || p.typ.Kind() == reflect.Array {
		return jsontree.Growing{}
	}
	last := len(v.Items) - 1
	if last < 0 {
		return g
	}
	inner := jsontree.Growing{Value: v.Items[last], Open: g.Open}
	field := p.fieldFor(inner.Value.Key)
	switch {
	case p.elem != nil:
		inner = p.elem.Settled(inner)
	case field != nil && field.quoted && g.IsOpen(inner.Value):
		inner = jsontree.Growing{}
	case field != nil:
		inner = field.decoding.Settled(inner)
	}
	items := v.Items[:last:last]
	if inner.Value != nil {
		items = append(items, inner.Value)
	}
	if len(items) == 0 {
		return jsontree.Growing{}
	}
	v = v.WithItems(items)
	return jsontree.Growing{Value: v, Open: append([]*jsontree.Value{v}, inner.Open...)}
}

// DecodeGrowing fills the addressable target with a value that is only for show.
// No Validate method runs, and a part that does not decode is passed over.
func DecodeGrowing(ctx context.Context, p *Plan, v *jsontree.Value, target reflect.Value) error {
	d := Decoder{NoChecks: true, growing: true}
	return d.Decode(ctx, p, v, target)
}
