package subset

import "slices"

// typeNames lists the types that together admit every value.
func typeNames() []string {
	return []string{"object", "array", "string", "number", "boolean", "null"}
}

// leaves returns an unfilled shape for each type that c admits.
func (b *builder) leaves(c conjunction) []*shape {
	values, listed := b.listedValues(c)
	b.spend(len(values))
	kinds := typeNames()
	for _, part := range c.parts {
		kinds = narrow(kinds, part.get("type"))
	}
	var leaves []*shape
	for _, kind := range kinds {
		leaf := &shape{kind: kind}
		for _, v := range values {
			if v.is(kind) || v.is("number") && kind == "integer" {
				leaf.enum = append(leaf.enum, v)
			}
		}
		if listed && len(leaf.enum) == 0 {
			continue
		}
		if kind == "object" || kind == "array" || kind == "null" {
			leaf.enum = nil // providers list only scalars, and null has one value
		}
		leaves = append(leaves, leaf)
	}
	return leaves
}

// listedValues returns the shortest enum or const of c.
func (b *builder) listedValues(c conjunction) (values []*node, listed bool) {
	for _, part := range c.parts {
		if v := part.get("const"); v != nil && b.draft != 4 {
			return []*node{v}, true
		}
		if enum := part.get("enum"); enum.is("array") && (!listed || len(enum.values) < len(values)) {
			values, listed = enum.values, true
		}
	}
	return values, listed
}

// narrow keeps the kinds that a type keyword admits.
func narrow(kinds []string, keyword *node) []string {
	if keyword == nil {
		return kinds
	}
	admits := func(kind string) bool {
		return keyword.str() == kind || slices.ContainsFunc(keyword.values, func(n *node) bool { return n.str() == kind })
	}
	var kept []string
	for _, kind := range kinds {
		switch {
		case admits(kind):
			kept = append(kept, kind)
		case kind == "number" && admits("integer"), kind == "integer" && admits("number"):
			kept = append(kept, "integer")
		}
	}
	return kept
}
