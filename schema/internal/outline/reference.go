package outline

import (
	"encoding/json"
	"fmt"
	"strings"
)

const rootReference = "#"

// A writer writes one outline.
type writer struct {
	limit     int
	allClosed bool // the opening sentence forbids other keys, so no object has to

	sawOpen, sawClosed bool // objects that do and do not allow other keys
	sawUnion           bool // the root has alternatives

	targets     map[string]json.RawMessage
	written     map[string]string // by reference; empty while it is being written
	names       map[string]string // of the references that recur
	taken       map[string]bool
	definitions []string
	spent       int // bytes written for references, each of which is used
}

func newWriter(document []byte, allClosed bool) *writer {
	w := &writer{
		limit: len(document) + slack, allClosed: allClosed,
		targets: map[string]json.RawMessage{rootReference: document},
		written: map[string]string{}, names: map[string]string{}, taken: map[string]bool{},
	}
	// What is not read here is no target, and a reference to it has no outline.
	root, _ := readObject(document)
	for _, keyword := range []string{"$defs", "definitions"} {
		definitions, _ := readObject(root.values[keyword])
		for name, schema := range definitions.values {
			if !strings.ContainsAny(name, "/~%") {
				w.targets["#/"+keyword+"/"+name] = schema
			}
		}
	}
	return w
}

// reference writes a reference's target in its place. A target that contains
// itself gets a name and a line of its own.
func (w *writer) reference(ref string, depth int) (string, error) {
	if text, seen := w.written[ref]; seen {
		if text == "" {
			return w.name(ref), nil
		}
		return text, nil
	}
	target, ok := w.targets[ref]
	if !ok {
		return "", errCannotSay
	}
	w.written[ref] = ""
	text, err := w.schema(target, place{depth: depth, root: ref == rootReference})
	if w.spent += len(text); err != nil || w.spent > maxDepth*w.limit {
		return "", errCannotSay
	}
	if name, recurs := w.names[ref]; recurs {
		w.definitions = append(w.definitions, "where "+name+" is "+text)
		text = name
	}
	w.written[ref] = text
	return text, nil
}

func (w *writer) name(ref string) string {
	if name, ok := w.names[ref]; ok {
		return name
	}
	base := "Root"
	if ref != rootReference {
		base = oneLine(ref[strings.LastIndexByte(ref, '/')+1:])
	}
	name := "<" + base + ">"
	for n := 2; w.taken[name]; n++ {
		name = fmt.Sprintf("<%s %d>", base, n)
	}
	w.names[ref], w.taken[name] = name, true
	return name
}
