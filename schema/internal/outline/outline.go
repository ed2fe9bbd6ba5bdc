// Package outline states a JSON Schema in a prompt.
//
// An outline looks like the JSON that it asks for, with a type in place of each
// value and the constraints and description beside it in parentheses. It costs
// fewer tokens than the schema, and small models do not echo it back. A schema
// that an outline cannot say in full is stated as JSON Schema.
package outline

import (
	"regexp"
	"strings"

	"github.com/redraft-go/redraft/internal/graph"
)

const (
	// slack is how much longer than its document an outline may be, so that a
	// tiny schema has one and references cannot blow one up.
	slack    = 256
	maxDepth = 32
)

var plainScalar = regexp.MustCompile(`^(?:string|integer|number|boolean)$`)

// Instruction asks for a reply that fits the graph. strict means that the reply
// must be valid as sent, so that null cannot stand for a property that is left out.
func Instruction(g *graph.Graph, strict bool) string {
	document := g.Source.JSON()
	if g.Surplus {
		document = g.Stated() // What the root does not reach earns the outline no room.
	}
	s := settings{root: g.Root, limit: len(document) + slack, strict: strict, allClosed: true}
	w := newWriter(s)
	top, text := w.write(g.Root)
	if !w.failed && w.sawOpen {
		s.allClosed = false
		w = newWriter(s)
		top, text = w.write(g.Root)
	}
	if w.failed {
		return "Reply with only a JSON value that fits this JSON Schema:\n" + g.Stated()
	}
	noun, closed := "value", ""
	switch {
	case hasAlternatives(g.Root):
	case plainScalar.MatchString(top.shape):
		// Asked for "JSON", a small model wraps a lone value in an object.
		if notes, isString := strings.CutPrefix(text, "string"); isString {
			text = "string in double quotes" + notes
		}
		return "Reply with only the value itself, with no other text. Its type: " + text
	case strings.HasPrefix(top.shape, "{"):
		noun = "object"
	case strings.HasPrefix(top.shape, "["):
		noun = "array"
	}
	if w.allClosed && w.sawClosed {
		closed = ", with no other keys"
	}
	switch {
	case w.sawOptional && strict:
		text += "\nLeave out anything optional that is not given. Do not guess."
	case w.sawOptional:
		text += "\nUse null for anything that is not given. Do not guess."
	}
	return "Reply with only a JSON " + noun + " of this shape" + closed + ":\n" + text
}

// Shape states a node of the graph, or one composed of them, with no sentence
// around it. It does not say which objects are closed.
func Shape(g *graph.Graph, n *graph.Node, strict bool) string {
	document := graph.Document(n).JSON()
	w := newWriter(settings{root: g.Root, limit: len(document) + slack, strict: strict, allClosed: true, joinsAllOf: true})
	_, text := w.write(n)
	if w.failed {
		return document
	}
	return text
}

func hasAlternatives(n *graph.Node) bool {
	return n.AnyOf != nil || n.OneOf != nil || n.Enum != nil || len(n.TypeNames()) > 1
}
