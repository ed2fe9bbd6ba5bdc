package outline

import (
	"fmt"

	"github.com/redraft-go/redraft/internal/graph"
)

// A writer writes one outline.
type writer struct {
	root      *graph.Node
	limit     int
	allClosed bool // the opening sentence forbids other keys, so no object has to

	sawOpen, sawClosed bool // objects that do and do not allow other keys

	written     map[*graph.Node]string // empty while the node is being written
	names       map[*graph.Node]string // of the nodes that contain themselves
	taken       map[string]bool
	definitions []string
	spent       int // bytes written for references, each of which is used
}

func newWriter(root *graph.Node, limit int, allClosed bool) *writer {
	return &writer{
		root: root, limit: limit, allClosed: allClosed,
		written: map[*graph.Node]string{}, names: map[*graph.Node]string{}, taken: map[string]bool{},
	}
}

// reference writes a reference's target in its place. A target that contains
// itself gets a name and a line of its own.
func (w *writer) reference(n *graph.Node, depth int) (string, error) {
	if text, seen := w.written[n]; seen {
		if text == "" {
			return w.name(n), nil
		}
		return text, nil
	}
	w.written[n] = ""
	text, err := w.inPlace(n, depth, nil)
	w.spent += len(text)
	if err != nil || w.spent > maxDepth*w.limit {
		return "", errCannotSay
	}
	if name, recurs := w.names[n]; recurs {
		w.definitions = append(w.definitions, "where "+name+" is "+text)
		text = name
	}
	w.written[n] = text
	return text, nil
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
