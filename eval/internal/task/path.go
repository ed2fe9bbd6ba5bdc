package task

import (
	"strconv"
	"strings"

	"github.com/redraft-go/redraft/internal/jsontree"
)

// A place is a part of a value, and its JSON Pointer.
type place struct {
	path  string
	value any
}

// lookUp finds the parts at some JSON Pointers, in which * stands for every item.
func lookUp(value any, paths ...string) []place {
	var all []place
	for _, path := range paths {
		found := []place{{value: value}}
		for _, step := range strings.Split(path, "/")[1:] {
			var next []place
			for _, parent := range found {
				next = append(next, parent.children(step)...)
			}
			found = next
		}
		all = append(all, found...)
	}
	return all
}

func (p place) children(step string) []place {
	var children []place
	switch parent := p.value.(type) {
	case map[string]any:
		if child, ok := parent[jsontree.UnescapeKey(step)]; ok {
			children = append(children, place{p.path + "/" + step, child})
		}
	case []any:
		for i, child := range parent {
			index := strconv.Itoa(i)
			if step == "*" || step == index {
				children = append(children, place{p.path + "/" + index, child})
			}
		}
	}
	return children
}
