// Package outline states a JSON Schema in a prompt.
//
// An outline looks like the JSON that it asks for, with a type in place of each
// value and the constraints and description after it in parentheses. It costs
// fewer tokens than the schema, and small models do not echo it back. A schema
// that an outline cannot say in full is stated as JSON Schema.
package outline

import (
	"errors"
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

var errCannotSay = errors.New("no outline says this")

var plainScalar = regexp.MustCompile(`^(?:string|integer|number|boolean)(?: \(|$)`)

// Instruction asks for a reply that fits the graph.
func Instruction(g *graph.Graph) string {
	document := g.Source.JSON()
	limit := len(document) + slack
	w := newWriter(g.Root, limit, true)
	shape, err := w.reference(g.Root, 0)
	if err == nil && w.sawOpen {
		w = newWriter(g.Root, limit, false)
		shape, err = w.reference(g.Root, 0)
	}
	text := strings.Join(append([]string{shape}, w.definitions...), "\n")
	if err != nil || len(text) > limit {
		if g.Ignores {
			// The author's own text would ask for what is never checked.
			document = graph.Document(g.Root).JSON()
		}
		return "Reply with only a JSON value that fits this JSON Schema:\n" + document
	}
	noun, closed := "value", ""
	switch {
	case hasAlternatives(g.Root):
	case plainScalar.MatchString(shape):
		// Asked for "JSON", a small model wraps a lone value in an object.
		if notes, isString := strings.CutPrefix(text, "string"); isString {
			text = "string in double quotes" + notes
		}
		return "Reply with only the value itself, with no other text. Its type: " + text
	case strings.HasPrefix(shape, "{"):
		noun = "object"
	case strings.HasPrefix(shape, "["):
		noun = "array"
	}
	if w.allClosed && w.sawClosed {
		closed = ", with no other keys"
	}
	return "Reply with only a JSON " + noun + " of this shape" + closed + ":\n" + text
}

// Shape states a node of the graph, or one composed of them, with no sentence around it.
func Shape(g *graph.Graph, n *graph.Node) string {
	document := graph.Document(n).JSON()
	limit := len(document) + slack
	w := newWriter(g.Root, limit, true)
	shape, err := w.reference(n, 0)
	text := strings.Join(append([]string{shape}, w.definitions...), "\n")
	if err != nil || len(text) > limit {
		return document
	}
	return text
}

func hasAlternatives(n *graph.Node) bool {
	return n.AnyOf != nil || n.OneOf != nil || n.Enum != nil || len(n.TypeNames()) > 1
}
