package mend

import (
	"github.com/redraft-go/redraft/internal/jsontree"
)

// An edit puts a value at a path, or with a nil value removes what is there.
type edit struct {
	path  string
	value *jsontree.Value
}

// apply returns root with the edits made. Every path refers to root as it is, so
// removing one item does not shift the edit of the next.
func apply(root *jsontree.Value, edits []edit) *jsontree.Value {
	e := editor{values: map[string]*jsontree.Value{}, above: map[string]bool{}, added: map[string][]*jsontree.Value{}}
	for _, change := range edits {
		if _, seen := e.values[change.path]; seen {
			continue
		}
		e.values[change.path] = change.value
		for _, outer := range Ancestors(change.path) {
			e.above[outer] = true
		}
		if change.value != nil && root.At(change.path) == nil {
			parent, key := split(change.path)
			e.added[parent] = append(e.added[parent], change.value.WithKey(key))
		}
	}
	return e.rebuild(root, "")
}

type editor struct {
	values map[string]*jsontree.Value
	above  map[string]bool
	added  map[string][]*jsontree.Value // new members, by the path of their object
}

func (e editor) rebuild(v *jsontree.Value, path string) *jsontree.Value {
	if !e.above[path] || !v.IsContainer() {
		return v
	}
	items := make([]*jsontree.Value, 0, len(v.Items))
	for i, item := range v.Items {
		inner := path + v.Segment(i)
		replacement, edited := e.values[inner]
		if !edited {
			items = append(items, e.rebuild(item, inner))
		} else if replacement != nil {
			items = append(items, replacement.WithKey(item.Key))
		}
	}
	if v.Kind == jsontree.Object {
		items = append(items, e.added[path]...)
	}
	return v.WithItems(items)
}
