package outline

import (
	"slices"
	"strings"

	"github.com/redraft-go/redraft/internal/graph"
	"github.com/redraft-go/redraft/internal/jsontree"
)

// schema writes a node, with the notes that its place adds. References count
// towards the depth, so that the stack is bounded.
func (w *writer) schema(n *graph.Node, depth int, notes ...string) (string, error) {
	if n.Name == "" {
		return w.inPlace(n, depth, notes)
	}
	text, err := w.reference(n, depth+1)
	return withNotes(text, notes), err
}

// inPlace writes a node's shape and notes, and fails if a keyword is left over.
func (w *writer) inPlace(n *graph.Node, depth int, notes []string) (string, error) {
	if n.Never || n.Meta != nil || depth > maxDepth {
		return "", errCannotSay
	}
	left := unsaid{}
	for _, k := range n.Keywords() {
		left[k.Name] = true
	}
	left.take("$comment")
	if n == w.root {
		for _, keyword := range []string{"$schema", "$id", "id", "$defs", "definitions"} {
			left.take(keyword)
		}
	}
	notes = append(notes, takeNotes(n, left)...)
	if n.OneOf != nil && !isNullOrOneType(n.OneOf) {
		notes = append(notes, "fits exactly one of these")
	}
	shape, err := w.shape(n, left, depth)
	if err != nil || len(left) > 0 {
		return "", errCannotSay
	}
	return withNotes(shape, notes), nil
}

func withNotes(shape string, notes []string) string {
	if len(notes) == 0 {
		return shape
	}
	return shape + " (" + strings.Join(notes, "; ") + ")"
}

func (w *writer) shape(n *graph.Node, left unsaid, depth int) (string, error) {
	if left.take("$ref") {
		return w.schema(n.Reference(), depth)
	}
	if left.take("anyOf") {
		return w.alternatives(n.AnyOf, depth)
	}
	if left.take("oneOf") {
		return w.alternatives(n.OneOf, depth)
	}
	left.take("type")
	if left.take("const") {
		return literals([]*jsontree.Value{n.Const}, n.Types)
	}
	if left.take("enum") {
		return literals(n.Enum, n.Types)
	}
	types := n.TypeNames()
	switch {
	case len(types) == 0 && n.Properties != nil:
		types = []string{"object"} // any other type would pass too, but is never meant
	case len(types) == 0:
		return "any", nil
	}
	return w.join(len(types), " | ", func(i int) (string, error) {
		switch types[i] {
		case "object":
			return w.object(n, left, depth)
		case "array":
			return w.array(n, left, depth)
		}
		return types[i], nil
	})
}

// join stops as soon as the text is too long to be used.
func (w *writer) join(n int, separator string, part func(i int) (string, error)) (string, error) {
	parts, size := make([]string, n), 0
	for i := range parts {
		text, err := part(i)
		size += len(text)
		if err != nil || size > w.limit {
			return "", errCannotSay
		}
		parts[i] = text
	}
	return strings.Join(parts, separator), nil
}

func (w *writer) alternatives(branches []*graph.Node, depth int) (string, error) {
	return w.join(len(branches), " | ", func(i int) (string, error) { return w.schema(branches[i], depth+1) })
}

// isNullOrOneType recognises a nullable value whose branches plainly cannot overlap.
func isNullOrOneType(branches []*graph.Node) bool {
	if len(branches) != 2 || branches[0].Name != "" || len(branches[0].TypeNames()) != 1 {
		return false
	}
	return branches[0].Types != graph.Null && branches[1].Types == graph.Null
}

func (w *writer) array(n *graph.Node, left unsaid, depth int) (string, error) {
	if !left.take("items") {
		return "array", nil
	}
	item, err := w.schema(n.Items, depth+1)
	return "[" + item + ", ...]", err
}

func (w *writer) object(n *graph.Node, left unsaid, depth int) (string, error) {
	left.take("properties")
	left.take("required")
	left.take("additionalProperties")
	members, err := w.members(n, depth)
	if err != nil {
		return "", err
	}

	others := n.AdditionalProperties
	if others != nil && others.Never {
		w.sawClosed = true
		if w.allClosed {
			return "{" + members + "}", nil
		}
		return "{" + members + "} (no other keys)", nil
	}
	w.sawOpen = true
	if others == nil || admitsAnything(others) {
		if members == "" {
			return "object", nil
		}
		return "{" + members + "}", nil
	}
	value, err := w.schema(others, depth+1)
	if members == "" {
		return "{<any key>: " + value + ", ...}", err
	}
	return "{" + members + ", <any other key>: " + value + "}", err
}

func admitsAnything(n *graph.Node) bool { return n.Meta == nil && len(n.Keywords()) == 0 }

// members fails on a required property that has no schema to stand beside.
func (w *writer) members(n *graph.Node, depth int) (string, error) {
	required := map[string]bool{}
	for _, name := range n.Required {
		if n.Property(name) == nil {
			return "", errCannotSay
		}
		required[name] = true
	}
	return w.join(len(n.Properties), ", ", func(i int) (string, error) {
		p := n.Properties[i]
		var notes []string
		if !required[p.Name] {
			notes = []string{"optional"}
		}
		text, err := w.schema(p.Schema, depth+1, notes...)
		return quoted(p.Name) + ": " + text, err
	})
}

// literals lists values, and fails on one that the types rule out.
func literals(values []*jsontree.Value, types graph.Types) (string, error) {
	isRuledOut := func(v *jsontree.Value) bool { return graph.TypeOf(v)&types == 0 }
	if len(values) == 0 || slices.ContainsFunc(values, isRuledOut) {
		return "", errCannotSay
	}
	texts := make([]string, len(values))
	for i, v := range values {
		texts[i] = literal(v)
	}
	return strings.Join(texts, " | "), nil
}
