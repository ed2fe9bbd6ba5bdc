package subset

import (
	"slices"
	"strings"

	"github.com/redraft-go/redraft/internal/graph"
	"github.com/redraft-go/redraft/internal/jsontree"
)

// GoogleClient writes a tool's parameters for langchaingo's Google client. That
// keeps only one type, the description, properties, items and required, and fails on a
// list of types. So null is left out, references are written in place, a union
// becomes its likeliest type, and a list of values moves into the description.
func GoogleClient(root *graph.Node) *jsontree.Value {
	const mostNodes = 10_000 // references written in place can multiply
	w := plainWriter{left: mostNodes}
	document := w.write(root).With("type", jsontree.NewString("object"))
	if document.Get("properties") == nil {
		document = document.With("properties", jsontree.NewObject())
	}
	return document
}

type plainWriter struct {
	left int
	open []*graph.Node // those being written, to end a recursion
}

func (w *plainWriter) write(outer *graph.Node) *jsontree.Value {
	n := withoutNull(outer)
	kind := plainType(n)
	written := jsontree.NewObject(jsontree.NewString(kind).WithKey("type"))
	if text := plainDescription(outer); text != "" {
		written = written.With("description", jsontree.NewString(text))
	}
	w.left--
	isCut := w.left < 0 || slices.Contains(w.open, n)
	w.open = append(w.open, n)
	defer func() { w.open = w.open[:len(w.open)-1] }()

	switch {
	case kind == "array":
		items := jsontree.NewObject(jsontree.NewString("string").WithKey("type")) // Gemini insists on some
		at := slices.IndexFunc(n.Related(), func(related *graph.Node) bool { return related.Item(0) != nil })
		if at >= 0 && !isCut {
			items = w.write(n.Related()[at].Item(0))
		}
		return written.With("items", items)
	case kind == "object" && !isCut:
		return w.withProperties(written, n)
	}
	return written
}

func (w *plainWriter) withProperties(written *jsontree.Value, n *graph.Node) *jsontree.Value {
	names, forms := n.Forms()
	properties := jsontree.NewObject()
	for _, name := range names {
		properties.Items = append(properties.Items, w.write(graph.AnyOf(forms[name]...)).WithKey(name))
	}
	if len(names) > 0 {
		written = written.With("properties", properties)
	}
	required := slices.DeleteFunc(slices.Clone(n.Demands()), func(name string) bool { return forms[name] == nil })
	if len(required) > 0 {
		written = written.With("required", jsontree.NewStrings(required))
	}
	return written
}

// withoutNull returns the one branch of a union that is not null, or else n.
func withoutNull(n *graph.Node) *graph.Node {
	isNull := func(branch *graph.Node) bool { return branch.Allows == graph.Null }
	if branches := slices.DeleteFunc(slices.Concat(n.AnyOf, n.OneOf), isNull); len(branches) == 1 && n.Properties == nil {
		return branches[0]
	}
	return n
}

func plainType(n *graph.Node) string {
	names := (n.Allows &^ graph.Null).Names()
	switch {
	case n.Allows&graph.Object != 0 && len(n.Names().All) > 0:
		return "object"
	case len(names) == 0 || len(names) > 1 && n.Allows&graph.String != 0:
		return "string"
	}
	return names[0]
}

func plainDescription(n *graph.Node) string {
	var text string
	if at := slices.IndexFunc(n.Related(), func(related *graph.Node) bool { return related.Description != "" }); at >= 0 {
		text = n.Related()[at].Description
	}
	if choices, finite := withoutNull(n).Choices(); finite {
		choices = slices.DeleteFunc(slices.Clone(choices), func(v *jsontree.Value) bool { return v.Kind == jsontree.Null })
		text += " One of " + jsontree.NewArray(choices...).JSON() + "."
	} else if format := withoutNull(n).Format; format != "" {
		text += " Format: " + format + "."
	}
	return strings.TrimSpace(text)
}
