package subset

import (
	"github.com/redraft-go/redraft/internal/graph"
	"github.com/redraft-go/redraft/internal/jsontree"
)

// leaves returns an unfilled shape for each type that c admits.
func (b *builder) leaves(c conjunction) []*shape {
	values := listedValues(c)
	b.spend(len(values))
	types := graph.All
	for _, part := range c.parts {
		types &= part.Types
	}
	var leaves []*shape
	for _, kind := range types.Names() {
		leaf := &shape{kind: kind}
		for _, v := range values {
			if graph.TypeOf(v)&graph.TypeNamed(kind) != 0 {
				leaf.enum = append(leaf.enum, v)
			}
		}
		if values != nil && len(leaf.enum) == 0 {
			continue
		}
		if kind == "object" || kind == "array" || kind == "null" {
			leaf.enum = nil // providers list only scalars, and null has one value
		}
		leaves = append(leaves, leaf)
	}
	return leaves
}

// listedValues returns the shortest enum or const of c, or nil if it has none.
func listedValues(c conjunction) []*jsontree.Value {
	var values []*jsontree.Value
	for _, part := range c.parts {
		if part.Const != nil {
			return []*jsontree.Value{part.Const}
		}
		isShortest := values == nil || len(part.Enum) < len(values)
		if part.Enum != nil && isShortest {
			values = part.Enum
		}
	}
	return values
}
