package graph

import "errors"

type progress uint8

const (
	entered progress = iota + 1
	left
)

// survey marks shared and recursive nodes, and lists all nodes.
func (g *Graph) survey(n *Node, state map[*Node]progress, all []*Node) []*Node {
	if state[n] != 0 {
		n.Shared = true
		n.Recursive = n.Recursive || state[n] == entered
		return all
	}
	state[n] = entered
	same := append(n.inPlace(), n.tests()...)
	g.Branches = g.Branches || len(same) > 0 || len(n.PatternProperties) > 0 || n.Contains != nil
	g.Open = g.Open || len(n.Properties) > 0 && (n.AdditionalProperties == nil || !n.AdditionalProperties.Never)
	g.Grounded = g.Grounded || n.Grounded
	all = append(all, n)
	g.Size++
	for _, next := range n.edges() {
		all = g.survey(next, state, all)
	}
	state[n] = left
	return all
}

// sumTypes sets Allows. It fails on a cycle that never steps into the value.
func (n *Node) sumTypes(state map[*Node]progress) error {
	switch state[n] {
	case entered:
		return &Fault{Location: n.where, Err: errors.New("the schema refers to itself without end")}
	case left:
		return nil
	}
	state[n] = entered
	for _, next := range append(n.inPlace(), n.tests()...) {
		if err := next.sumTypes(state); err != nil {
			return err
		}
	}
	state[n] = left

	n.Allows = n.Types
	if listed := n.listed(); listed != nil || n.Never {
		var types Types
		for _, v := range listed {
			types |= TypeOf(v)
		}
		n.Allows &= types
	}
	n.Allows &= AllowedByAll(n.AllOf)
	for _, union := range [][]*Node{n.AnyOf, n.OneOf} {
		if len(union) > 0 {
			n.Allows &= AllowedBy(union)
		}
	}
	return nil
}

// AllowedBy sums up the types that can pass any of the nodes.
func AllowedBy(nodes []*Node) Types {
	var types Types
	for _, n := range nodes {
		types |= n.Allows
	}
	return types
}

// Nodes lists every node that the root leads to, once each.
func (g *Graph) Nodes() []*Node { return reachable(g.Root, (*Node).edges) }

// reachable lists start and all that next leads to from it, nearest first and once each.
func reachable(start *Node, next func(*Node) []*Node) []*Node {
	all, seen := []*Node{start}, map[*Node]bool{start: true}
	for i := 0; i < len(all); i++ {
		for _, other := range next(all[i]) {
			if !seen[other] {
				seen[other] = true
				all = append(all, other)
			}
		}
	}
	return all
}
