package field

import (
	"strings"

	"github.com/redraft-go/redraft/internal/jsontree"
)

// A Part is one place in an output.
type Part struct {
	Path string
	// Value is nil if the output has none there.
	Value *jsontree.Value
}

// Parts lists the places that a JSON Pointer names in an output, where * stands for every item or member.
func Parts(output *jsontree.Value, path string) []Part {
	parts := []Part{{Value: output}}
	for _, step := range strings.Split(path, "/")[1:] {
		var inner []Part
		for _, part := range parts {
			switch {
			case part.Value == nil || part.Value.Kind == jsontree.Null:
				inner = append(inner, part)
			case step == "*":
				for i, item := range part.Value.Items {
					inner = append(inner, Part{part.Path + part.Value.Segment(i), item})
				}
			default:
				inner = append(inner, Part{part.Path + "/" + step, part.Value.At("/" + step)})
			}
		}
		parts = inner
	}
	return parts
}
