package graph

import (
	"cmp"
	"regexp"
	"strconv"

	"github.com/redraft-go/redraft/internal/jsontree"
)

// maxInlineDepth keeps a long chain of references within what Parse reads.
const maxInlineDepth = 100

// Document writes a node as a JSON Schema 2020-12 document, which shares no
// value with the graph. Properties keep their order, and annotations are kept.
// $defs holds only what is reachable and cannot be written in its place: what is
// used twice, and the target of a $ref that has other keywords beside it.
//
// 2020-12 has no words for three things. Draft 4's integer comes to admit 1.0,
// 2019-09's contains comes to evaluate its items, and a format is written
// whether or not it is asserted.
func Document(root *Node) *jsontree.Value {
	w := writer{root: root}
	return w.document()
}

type writer struct {
	root *Node
	// keepsNullable leaves OpenAPI's nullable in place of a list of types.
	keepsNullable bool

	uses    map[*Node]int
	names   map[*Node]string
	taken   map[string]bool
	defined []*Node
}

func (w *writer) document() *jsontree.Value {
	w.uses, w.names, w.taken = map[*Node]int{}, map[*Node]string{}, map[string]bool{}
	w.count(w.root)
	document := w.body(w.root, 0)
	definitions := jsontree.NewObject()
	for i := 0; i < len(w.defined); i++ { // Writing one may add more.
		n := w.defined[i]
		definitions.Items = append(definitions.Items, w.body(n, 0).WithKey(w.names[n]))
	}
	if len(definitions.Items) > 0 {
		document = document.With("$defs", definitions)
	}
	return document.Clone()
}

func (w *writer) count(n *Node) {
	w.uses[n]++
	if w.uses[n] > 1 {
		return
	}
	for _, next := range n.edges() {
		w.count(next)
	}
}

// schema writes a node in its place, or a reference to it.
func (w *writer) schema(n *Node, depth int) *jsontree.Value {
	if w.uses[n] > 1 || depth > maxInlineDepth {
		return jsontree.NewObject(w.reference(n).WithKey("$ref"))
	}
	return w.body(n, depth)
}

// unsafeInName matches what a reference would have to escape.
var unsafeInName = regexp.MustCompile(`[^\w.-]+`)

// reference returns the value of a $ref to the node, and sees that it gets defined.
func (w *writer) reference(n *Node) *jsontree.Value {
	if n == w.root {
		return jsontree.NewString("#")
	}
	if w.names[n] == "" {
		name := unsafeInName.ReplaceAllString(cmp.Or(n.Name, "shared"), "_")
		for w.taken[name] {
			name += "_" + strconv.Itoa(len(w.defined))
		}
		w.names[n], w.taken[name] = name, true
		w.defined = append(w.defined, n)
	}
	return jsontree.NewString("#/$defs/" + w.names[n])
}

func (w *writer) body(n *Node, depth int) *jsontree.Value {
	if n.Never || n.Always {
		return jsontree.NewBool(n.Always)
	}
	if n.Meta != nil {
		return jsontree.NewObject(jsontree.NewString(n.Name).WithKey("$ref"))
	}
	object := jsontree.NewObject()
	for _, k := range n.Keywords() {
		if v := w.keyword(n, k, depth+1); v != nil {
			object.Items = append(object.Items, v.WithKey(k.Name))
		}
	}
	return object
}

// keyword returns a keyword's value, or nil if it is left out.
func (w *writer) keyword(n *Node, k Keyword, depth int) *jsontree.Value {
	switch {
	case k.Name == "$ref":
		return w.reference(k.Schema)
	case k.Schema != nil:
		return w.schema(k.Schema, depth)
	case k.List != nil:
		list := jsontree.NewArray()
		for _, item := range k.List {
			list.Items = append(list.Items, w.schema(item, depth))
		}
		return list
	case k.Entries != nil:
		entries := jsontree.NewObject()
		for _, p := range k.Entries {
			entries.Items = append(entries.Items, w.schema(p.Schema, depth).WithKey(p.Name))
		}
		return entries
	}
	return w.respell(n, k)
}

// respell gives a keyword that holds no schema the form that it has in 2020-12.
func (w *writer) respell(n *Node, k Keyword) *jsontree.Value {
	switch k.Name {
	case "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum":
		// Draft 4's minimum with exclusiveMinimum: true has become one bound.
		if literal, ok := n.Bounds[k.Name]; ok {
			return jsontree.NewNumber(literal)
		}
		return nil
	case "type":
		if w.keepsNullable && n.typeNames != nil {
			return typeKeyword(n.typeNames)
		}
	case "nullable":
		if !w.keepsNullable {
			return nil
		}
	case "$schema":
		if n == w.root && draftOf(k.Value.Text) == Draft2020 {
			return k.Value
		}
	}
	if roleOf(k.Name) == identifies {
		return nil // An id would change what the references mean.
	}
	return k.Value
}
