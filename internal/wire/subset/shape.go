package subset

import (
	"slices"
	"strconv"

	"github.com/redraft-go/redraft/internal/graph"
	"github.com/redraft-go/redraft/internal/jsontree"
)

// A shape is a schema reduced to what constrained decoding can use. It has no
// $ref, allOf or condition, and it may be shared or lie on a cycle.
type shape struct {
	kind        string // a JSON Schema type name, or one of the kinds below
	description string

	branches []*shape // of a union
	overlaps bool     // several branches may fit one value

	enum  []*jsontree.Value
	parts []*graph.Node // the schemas that state its bounds, pattern and format

	items *shape

	properties []property
	extra      extraKeys
	values     *shape // of the keys that an open object does not declare
}

const (
	kindAny   = "any"
	kindUnion = "union" // with no branches, it admits nothing
)

func (s *shape) isNever() bool { return s.kind == kindUnion && len(s.branches) == 0 }

// A conjunction is the schemas that one value must fit all at once.
type conjunction struct {
	parts     []*graph.Node // those that state something themselves
	unions    []union       // not yet split into branches
	described *graph.Node   // the first that has a description
	never     bool          // one of them is false
	unknown   bool          // one of them is a metaschema, which has no nodes
}

// A union is the anyOf of a node, whose branches may overlap, or its oneOf.
type union struct {
	of       *graph.Node
	overlaps bool
}

func (u union) branches() []*graph.Node {
	if u.overlaps {
		return u.of.AnyOf
	}
	return u.of.OneOf
}

// A standIn names the union that replaces a node's tuple or its patternProperties.
type standIn struct {
	of      *graph.Node
	keyword string
}

type builder struct {
	listed map[*graph.Node][]graph.Keyword
	ids    map[*graph.Node]int
	memo   map[string]*shape
	made   map[standIn]*graph.Node
	unions []*shape
	work   int
	depth  int
}

// reduce reports false if the graph is too costly to reduce.
func reduce(root *graph.Node) (*shape, bool) {
	b := &builder{
		listed: map[*graph.Node][]graph.Keyword{}, ids: map[*graph.Node]int{},
		memo: map[string]*shape{}, made: map[standIn]*graph.Node{},
	}
	var c conjunction
	b.gather(&c, root, map[*graph.Node]bool{})
	if b.states(c, "properties") && !b.states(c, "type", "enum", "const") {
		c.parts = append(c.parts, &graph.Node{Types: graph.Object})
	}
	top := b.build(c)
	for _, u := range b.unions {
		b.flatten(u)
	}
	return top, b.spend(0)
}

// spend counts work, and reports whether there is budget left.
func (b *builder) spend(work int) bool {
	b.work += work
	if b.depth > maxDepth {
		b.work += maxWork
	}
	return b.work < maxWork
}

func (b *builder) shapeOf(schemas ...*graph.Node) *shape {
	var c conjunction
	seen := map[*graph.Node]bool{}
	for _, n := range schemas {
		b.gather(&c, n, seen)
	}
	return b.build(c)
}

// gather adds n to c, with all that its $ref and allOf bring in.
func (b *builder) gather(c *conjunction, n *graph.Node, seen map[*graph.Node]bool) {
	b.depth++
	defer func() { b.depth-- }()
	if n == nil || seen[n] || !b.spend(1+len(c.parts)+len(c.unions)) {
		return
	}
	seen[n] = true
	c.never = c.never || n.Never
	c.unknown = c.unknown || n.Meta != nil
	if _, ok := n.Text("description"); ok && c.described == nil {
		c.described = n
	}
	// What a node refers to comes before what it adds, and so do the properties.
	b.gather(c, n.Reference(), seen)
	if len(b.keywords(n)) > 0 && !slices.Contains(c.parts, n) {
		c.parts = append(c.parts, n)
	}
	for _, u := range []union{{of: n}, {of: n, overlaps: true}} {
		if u.branches() != nil && !slices.Contains(c.unions, u) {
			c.unions = append(c.unions, u)
		}
	}
	for _, part := range n.AllOf {
		b.gather(c, part, seen)
	}
}

// statesNothing reports whether a keyword only leads to other schemas, or is no constraint.
func statesNothing(k graph.Keyword) bool {
	return !k.Constrains() || slices.Contains([]string{"$ref", "allOf", "anyOf", "oneOf"}, k.Name)
}

// key is the same for two conjunctions of the same nodes.
func (b *builder) key(c conjunction) string {
	key := strconv.AppendBool(nil, c.unknown)
	add := func(tag byte, n *graph.Node) {
		if b.ids[n] == 0 {
			b.ids[n] = len(b.ids) + 1
		}
		key = strconv.AppendInt(append(key, tag), int64(b.ids[n]), 36)
	}
	add('"', c.described)
	for _, part := range c.parts {
		add('&', part)
	}
	for _, u := range c.unions {
		add('|', u.of)
		key = strconv.AppendBool(append(key, ' '), u.overlaps)
	}
	return string(key)
}

// keywords lists what a node states itself. It does so once, since it may be part of many conjunctions.
func (b *builder) keywords(n *graph.Node) []graph.Keyword {
	if _, known := b.listed[n]; !known {
		b.listed[n] = slices.DeleteFunc(n.Keywords(), statesNothing)
	}
	return b.listed[n]
}

// states reports whether a part of c has one of the keywords.
func (b *builder) states(c conjunction, keywords ...string) bool {
	isNamed := func(k graph.Keyword) bool { return slices.Contains(keywords, k.Name) }
	return slices.ContainsFunc(c.parts, func(n *graph.Node) bool { return slices.ContainsFunc(b.keywords(n), isNamed) })
}

func (b *builder) build(c conjunction) *shape {
	b.depth++
	defer func() { b.depth-- }()
	if c.never || !b.spend(1) {
		return &shape{kind: kindUnion}
	}
	key := b.key(c)
	if s := b.memo[key]; s != nil {
		return s
	}
	s := &shape{kind: kindAny}
	if c.described != nil {
		s.description, _ = c.described.Text("description")
	}
	b.memo[key] = s

	// A union beside declared properties only adds conditions to one object.
	// Splitting it would repeat that object in every branch.
	if len(c.unions) > 0 && !b.states(c, "properties") {
		b.split(s, c)
		return s
	}
	leaves := b.leaves(c)
	switch {
	case len(leaves) == len(graph.All.Names()) && !b.states(c, "properties", "items"): // it stays any
	case len(leaves) == 1:
		s.kind, s.enum = leaves[0].kind, leaves[0].enum
		b.fill(s, c)
	default:
		s.kind, s.branches = kindUnion, leaves
		for _, leaf := range leaves {
			b.fill(leaf, c)
		}
	}
	return s
}

// split makes s the first union of c, with the rest of c in each branch.
func (b *builder) split(s *shape, c conjunction) {
	first := c.unions[0]
	s.kind, s.overlaps = kindUnion, first.overlaps
	s.branches = []*shape{s} // until it is whole, so that a cycle does not take it for empty
	branches := make([]*shape, 0, len(first.branches()))
	for _, n := range first.branches() {
		branch := conjunction{parts: slices.Clone(c.parts), unions: slices.Clone(c.unions[1:]), unknown: c.unknown}
		b.gather(&branch, n, map[*graph.Node]bool{})
		branches = append(branches, b.build(branch))
	}
	s.branches = branches
	b.unions = append(b.unions, s)
}

// flatten leaves no union among the branches of u.
func (b *builder) flatten(u *shape) {
	var leaves []*shape
	seen := map[*shape]bool{u: true}
	var visit func(s *shape)
	visit = func(s *shape) {
		for _, branch := range s.branches {
			if !b.spend(1) || seen[branch] {
				continue
			}
			seen[branch] = true
			if branch.kind == kindUnion {
				visit(branch)
			} else {
				leaves = append(leaves, branch)
			}
		}
	}
	visit(u)
	u.branches = leaves
	if slices.ContainsFunc(leaves, func(s *shape) bool { return s.kind == kindAny }) {
		// Kept as a branch, so that a union that holds u still finds it.
		u.branches = []*shape{{kind: kindAny}}
	}
	if u.overlaps {
		openOverlapping(u.branches)
	}
}

func (b *builder) fill(s *shape, c conjunction) {
	s.parts = c.parts
	switch s.kind {
	case "object":
		b.fillObject(s, c)
	case "array":
		var items []*graph.Node
		for _, part := range c.parts {
			items = append(items, b.itemSchema(part))
		}
		s.items = b.shapeOf(items...)
	}
}

// itemSchema returns a schema that every item fits. For a tuple, that is the union of its places.
func (b *builder) itemSchema(n *graph.Node) *graph.Node {
	if n.PrefixItems == nil {
		return n.Items
	}
	return b.unionOf(standIn{n, "prefixItems"}, n.PrefixItems, n.Items)
}

// unionOf returns a schema for one of the list or else rest. A nil rest admits anything.
func (b *builder) unionOf(key standIn, list []*graph.Node, rest *graph.Node) *graph.Node {
	if rest == nil {
		return nil
	}
	if b.made[key] == nil {
		b.made[key] = &graph.Node{Types: graph.All, OneOf: append(slices.Clone(list), rest)}
	}
	return b.made[key]
}
