package graph

import "slices"

// The nodes made here share those that they are given, and change none.

// ObjectOf returns an object that has no other properties than these.
func ObjectOf(properties []Property, required []string) *Node {
	n := &Node{
		Types: Object, Allows: Object,
		Properties: properties, Required: required, AdditionalProperties: Nothing(),
		declared: map[string]*Node{},
	}
	for _, p := range properties {
		n.declared[p.Name] = p.Schema
	}
	return n
}

// ObjectWith returns an object that must have the property, and may have any other.
func ObjectWith(name string, schema *Node) *Node {
	n := ObjectOf([]Property{{Name: name, Schema: schema}}, []string{name})
	n.AdditionalProperties = nil
	return n
}

// AllOf returns a node for the values that pass all the nodes.
func AllOf(nodes ...*Node) *Node {
	if len(nodes) == 1 {
		return nodes[0]
	}
	return &Node{Types: All, Allows: AllowedByAll(nodes), AllOf: nodes}
}

// AllowedByAll sums up the types that can pass all of the nodes.
func AllowedByAll(nodes []*Node) Types {
	types := All
	for _, n := range nodes {
		types &= n.Allows
	}
	return types
}

// AnyOf returns a node for the values that pass any of the nodes.
func AnyOf(nodes ...*Node) *Node {
	if len(nodes) == 1 {
		return nodes[0]
	}
	return &Node{Types: All, Allows: AllowedBy(nodes), AnyOf: nodes}
}

// Anything returns the schema true.
func Anything() *Node { return &Node{Types: All, Allows: All, Always: true} }

// Nothing returns the schema false.
func Nothing() *Node { return &Node{Types: All, Never: true} }

// OrNull returns a node for null and for the values that pass n.
func OrNull(n *Node) *Node {
	if n.plainlyAdmitsNull() {
		return n
	}
	return &Node{Types: All, Allows: n.Allows | Null, AnyOf: []*Node{n, {Types: Null, Allows: Null}}}
}

// plainlyAdmitsNull is false where it would take a validator to tell.
func (n *Node) plainlyAdmitsNull() bool {
	hasTwoLists := n.Const != nil && n.Enum != nil
	isConditional := n.Meta != nil || n.AllOf != nil || n.OneOf != nil || len(n.tests()) > 0
	if n.Allows&Null == 0 || hasTwoLists || isConditional {
		return false
	}
	isNull := func(branch *Node) bool { return branch.Types == Null && len(branch.Keywords()) == 1 }
	return n.AnyOf == nil || slices.ContainsFunc(n.AnyOf, isNull)
}
