package outline

import (
	"fmt"
	"strings"

	"github.com/redraft-go/redraft/internal/graph"
)

// settings are what a writer is told.
type settings struct {
	root      *graph.Node // of the document
	limit     int
	strict    bool
	allClosed bool // the opening sentence forbids other keys, so no object has to
	// joinsAllOf says an allOf as one shape. That is close enough for one place
	// of a value, but does not state a schema in full.
	joinsAllOf bool
}

// A writer writes one outline.
type writer struct {
	settings
	// failed means that no outline says the schema. What is written is then of no use.
	failed bool

	sawOpen, sawClosed bool // objects that do and do not allow other keys
	sawOptional        bool

	written     map[*graph.Node]phrase // empty while the node is being written
	names       map[*graph.Node]string // of the nodes that contain themselves
	taken       map[string]bool
	definitions []string
	spent       int // bytes written for references, each of which is used
}

func newWriter(s settings) *writer {
	return &writer{settings: s, written: map[*graph.Node]phrase{}, names: map[*graph.Node]string{}, taken: map[string]bool{}}
}

func (w *writer) cannotSay() phrase {
	w.failed = true
	return phrase{}
}

// write returns a node's phrase, and its text with the definitions that it needs.
func (w *writer) write(n *graph.Node) (top phrase, text string) {
	top = w.reference(n, 0)
	text = strings.Join(append([]string{top.String()}, w.definitions...), "\n")
	w.failed = w.failed || len(text) > w.limit
	return top, text
}

// reference writes a reference's target in its place. A target that contains
// itself gets a name and a line of its own.
func (w *writer) reference(n *graph.Node, depth int) phrase {
	if p, seen := w.written[n]; seen {
		if p.shape == "" {
			return phrase{shape: w.name(n)}
		}
		return p
	}
	w.written[n] = phrase{}
	p := w.inPlace(n, depth)
	w.spent += len(p.String())
	if w.spent > maxDepth*w.limit {
		return w.cannotSay()
	}
	if name, recurs := w.names[n]; recurs {
		w.definitions = append(w.definitions, "where "+name+" is "+p.String())
		p = phrase{shape: name}
	}
	w.written[n] = p
	return p
}

func (w *writer) name(n *graph.Node) string {
	if name, ok := w.names[n]; ok {
		return name
	}
	base := oneLine(n.Name)
	name := "<" + base + ">"
	for i := 2; w.taken[name]; i++ {
		name = fmt.Sprintf("<%s %d>", base, i)
	}
	w.names[n], w.taken[name] = name, true
	return name
}
