package partial

import (
	"slices"

	"github.com/redraft-go/redraft/internal/graph"
	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/schema/internal/repair"
	"github.com/redraft-go/redraft/schema/internal/validity"
)

// Shown returns the parts of a growing value that may be shown, or nil if there
// are none. Its Open is that of the parts that it returns.
func Shown(s *validity.Session, root *graph.Node, g jsontree.Growing) jsontree.Growing {
	f := filter{session: s, growing: g}
	v := f.keep([]*graph.Node{root}, g.Value)
	return jsontree.Growing{Value: v, Open: f.open}
}

type filter struct {
	session *validity.Session
	growing jsontree.Growing
	open    []*jsontree.Value
}

// keep returns what may be shown of v, or nil. Which branch of a union v will
// take is not known yet, so schemas has those of every branch. With none, anything may stand there.
func (f *filter) keep(schemas []*graph.Node, v *jsontree.Value) *jsontree.Value {
	isOpen := f.growing.IsOpen(v)
	var kept *jsontree.Value
	switch {
	case v.Kind == jsontree.Null:
	case v.IsContainer():
		kept = f.container(schemas, v)
	case v.Kind == jsontree.String && isFreeText(schemas):
		kept = v
	case !isOpen: // "act" may become "active" or "action", and a date is none until it ends
		kept = f.scalar(schemas, v)
	}
	if kept == nil || !isOpen {
		return kept
	}
	if kept.Text == "" && len(kept.Items) == 0 { // or each new item of a list would start as a blank row
		return nil
	}
	f.open = append(f.open, kept)
	return kept
}

func (f *filter) container(schemas []*graph.Node, v *jsontree.Value) *jsontree.Value {
	if len(schemas) > 0 && graph.AllowedBy(schemas)&graph.TypeOf(v) == 0 {
		return nil
	}
	var items []*jsontree.Value
	for i, item := range v.Items {
		kept := f.keep(f.inner(schemas, v, i), item)
		if kept == nil && v.Kind == jsontree.Array && !f.growing.IsOpen(item) {
			kept = jsontree.NewNull() // the items after it keep their places
		}
		if kept != nil {
			items = append(items, kept)
		}
	}
	return v.WithItems(items)
}

// inner returns the schemas of a container's item.
func (f *filter) inner(schemas []*graph.Node, container *jsontree.Value, i int) []*graph.Node {
	var found []*graph.Node
	add := func(nodes ...*graph.Node) {
		for _, n := range nodes {
			if n != nil && !slices.Contains(found, n) {
				found = append(found, n)
			}
		}
	}
	for _, n := range schemas {
		key := container.Items[i].Key
		if declared, ok := n.Names().Find(key); ok {
			key = declared
		}
		for _, related := range n.Related() {
			f.session.Step()
			if container.Kind == jsontree.Array {
				add(related.Item(i))
			} else {
				members, _ := related.Member(key, f.session.Matches)
				add(members...)
			}
		}
	}
	return found
}

// scalar returns a whole scalar with its slips repaired, or nil if no schema takes it.
func (f *filter) scalar(schemas []*graph.Node, v *jsontree.Value) *jsontree.Value {
	if len(schemas) == 0 || slices.ContainsFunc(schemas, func(n *graph.Node) bool { return f.session.Valid(n, v) }) {
		return v
	}
	for _, n := range schemas {
		if repaired := repair.Value(f.session, n, v).Value; f.session.Valid(n, repaired) {
			return repaired
		}
	}
	return nil
}

// isFreeText reports whether every start of a string is as good a value as the whole.
func isFreeText(schemas []*graph.Node) bool {
	hasForm := func(n *graph.Node) bool { return n.Enum != nil || n.Const != nil || n.Format != "" || n.Pattern != nil }
	for _, n := range schemas {
		if slices.ContainsFunc(n.Related(), hasForm) {
			return false
		}
	}
	return len(schemas) == 0 || graph.AllowedBy(schemas)&graph.String != 0
}
