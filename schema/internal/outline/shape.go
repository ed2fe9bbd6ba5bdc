package outline

import (
	"slices"
	"strings"

	"github.com/redraft-go/redraft/internal/graph"
	"github.com/redraft-go/redraft/internal/jsontree"
)

// anyShape is the shape of a node that names no type.
const anyShape = "any"

// schema writes a node. References count towards the depth, so that the stack is bounded.
func (w *writer) schema(n *graph.Node, depth int) phrase {
	if n.Name == "" {
		return w.inPlace(n, depth)
	}
	return w.reference(n, depth+1)
}

// inPlace writes a node's shape and notes, and fails if a keyword is left over.
func (w *writer) inPlace(n *graph.Node, depth int) phrase {
	if w.failed || n.Never || n.Meta != nil || depth > maxDepth {
		return w.cannotSay()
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
	notes := takeNotes(n, left)
	if n.OneOf != nil && !isNullOrOneType(n.OneOf) {
		notes = append(notes, "fits exactly one of these")
	}
	p := w.shape(n, left, depth)
	if len(left) > 0 {
		return w.cannotSay()
	}
	return p.noted(notes...)
}

func (w *writer) shape(n *graph.Node, left unsaid, depth int) phrase {
	switch {
	case left.take("$ref"):
		return w.schema(n.Reference(), depth)
	case left.take("anyOf"):
		return either(w.schemas(n.AnyOf, depth))
	case left.take("oneOf"):
		return either(w.schemas(n.OneOf, depth))
	case w.joinsAllOf && left.take("allOf"):
		return w.allOf(n.AllOf, depth)
	}
	left.take("type")
	if left.take("const") {
		return w.literals([]*jsontree.Value{n.Const}, n.Types)
	}
	if left.take("enum") {
		return w.literals(n.Enum, n.Types)
	}
	types := n.TypeNames()
	switch {
	case len(types) == 0 && n.Properties != nil:
		types = []string{"object"} // any other type would pass too, but is never meant
	case len(types) == 0:
		return phrase{shape: anyShape}
	}
	phrases := w.each(len(types), func(i int) phrase {
		switch types[i] {
		case "object":
			return w.object(n, left, depth)
		case "array":
			return w.array(n, left, depth)
		}
		return phrase{shape: types[i], nullable: types[i] == "null"}
	})
	return either(phrases)
}

// each writes n phrases, and fails as soon as they are too long to be used.
// After a failure the rest of them are empty.
func (w *writer) each(n int, write func(i int) phrase) []phrase {
	phrases, size := make([]phrase, n), 0
	for i := 0; i < n && !w.failed; i++ {
		phrases[i] = write(i)
		size += len(phrases[i].String())
		w.failed = w.failed || size > w.limit
	}
	return phrases
}

func (w *writer) schemas(nodes []*graph.Node, depth int) []phrase {
	return w.each(len(nodes), func(i int) phrase { return w.schema(nodes[i], depth+1) })
}

// allOf writes the one shape that the parts have, with the notes of them all.
// Where some list their values, the shape is the shortest list.
func (w *writer) allOf(parts []*graph.Node, depth int) phrase {
	phrases := w.schemas(parts, depth)
	var notes []string
	var shaped, listing []phrase
	for i, p := range phrases {
		notes = append(notes, p.notes...)
		if _, finite := parts[i].Choices(); finite {
			listing = append(listing, p)
		} else if p.shape != anyShape {
			shaped = append(shaped, p)
		}
	}
	joined := phrases[0]
	switch {
	case listing != nil:
		joined = slices.MinFunc(listing, func(a, b phrase) int { return len(a.shape) - len(b.shape) })
	case slices.ContainsFunc(shaped, func(p phrase) bool { return p.shape != shaped[0].shape }):
		return w.cannotSay()
	case shaped != nil:
		joined = shaped[0]
	}
	joined.notes = slices.Compact(notes)
	return joined
}

// isNullOrOneType recognises a nullable value whose branches plainly cannot overlap.
func isNullOrOneType(branches []*graph.Node) bool {
	if len(branches) != 2 || branches[0].Name != "" || len(branches[0].TypeNames()) != 1 {
		return false
	}
	return branches[0].Types != graph.Null && branches[1].Types == graph.Null
}

func bracketed(shape string) phrase { return phrase{shape: shape, bracketed: true} }

func (w *writer) array(n *graph.Node, left unsaid, depth int) phrase {
	if !left.take("items") {
		return phrase{shape: "array"}
	}
	item := w.schema(n.Items, depth+1)
	return bracketed("[" + item.String() + ", ...]")
}

func (w *writer) object(n *graph.Node, left unsaid, depth int) phrase {
	left.take("properties")
	left.take("required")
	left.take("additionalProperties")
	members := w.members(n, depth)

	others := n.AdditionalProperties
	if others != nil && others.Never {
		w.sawClosed = true
		if w.allClosed {
			return bracketed("{" + members + "}")
		}
		return bracketed("{" + members + "}").noted("no other keys")
	}
	w.sawOpen = true
	if others == nil || admitsAnything(others) {
		if members == "" {
			return phrase{shape: "object"}
		}
		return bracketed("{" + members + "}")
	}
	value := w.schema(others, depth+1)
	if members == "" {
		return bracketed("{<any key>: " + value.String() + ", ...}")
	}
	return bracketed("{" + members + ", <any other key>: " + value.String() + "}")
}

func admitsAnything(n *graph.Node) bool { return n.Meta == nil && len(n.Keywords()) == 0 }

// members fails on a required property that has no schema to stand beside.
func (w *writer) members(n *graph.Node, depth int) string {
	required := map[string]bool{}
	for _, name := range n.Required {
		if n.Property(name) == nil {
			w.failed = true
		}
		required[name] = true
	}
	values := w.each(len(n.Properties), func(i int) phrase {
		value := w.schema(n.Properties[i].Schema, depth+1)
		if required[n.Properties[i].Name] {
			return value
		}
		return w.optional(value)
	})
	members := make([]string, len(values))
	for i, value := range values {
		members[i] = quoted(n.Properties[i].Name) + ": " + value.String()
	}
	return strings.Join(members, ", ")
}

// optional offers null for a property that may be left out. A model would
// sooner invent a value than skip a key, but it does write null.
func (w *writer) optional(value phrase) phrase {
	w.sawOptional = true
	if w.strict {
		return value.noted("optional") // Nothing would drop the null.
	}
	return value.orNull()
}

// literals lists values, and fails on one that the types rule out.
func (w *writer) literals(values []*jsontree.Value, types graph.Types) phrase {
	isRuledOut := func(v *jsontree.Value) bool { return graph.TypeOf(v)&types == 0 }
	if len(values) == 0 || slices.ContainsFunc(values, isRuledOut) {
		return w.cannotSay()
	}
	phrases := make([]phrase, len(values))
	for i, v := range values {
		phrases[i] = phrase{shape: literal(v), bracketed: v.IsContainer(), nullable: v.Kind == jsontree.Null}
	}
	return either(phrases)
}
