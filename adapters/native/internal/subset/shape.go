package subset

import (
	"slices"
	"strconv"
	"strings"
)

// A shape is a schema reduced to what constrained decoding can use. It has no
// $ref, allOf or condition, and it may be shared or lie on a cycle.
type shape struct {
	kind        string // a JSON Schema type name, or one of the kinds below
	description string

	branches []*shape // of a union
	overlaps bool     // several branches may fit one value

	enum  []*node
	parts []*node // the schemas that state its bounds, pattern and format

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
	parts       []*node // those that state something themselves
	unions      []union // not yet split into branches
	description *node
	never       bool // one of them is false
	unknown     bool // one of them could not be resolved
}

type union struct {
	branches *node
	overlaps bool
}

type builder struct {
	*source
	lastID int
	memo   map[string]*shape
	made   map[*node]*node // the union that stands in for a tuple or for patternProperties
	unions []*shape
	work   int
	depth  int
}

// reduce reports false if the document is not a schema, or is too costly to reduce.
func reduce(document []byte) (*shape, bool) {
	if len(document) > maxBytes {
		return nil, false
	}
	root, count, err := parse(document)
	if err != nil || !root.is("object") {
		return nil, false
	}
	src, ok := newSource(root)
	if !ok {
		return nil, false
	}
	b := &builder{source: src, lastID: count, memo: map[string]*shape{}, made: map[*node]*node{}}
	var c conjunction
	b.gather(&c, root, map[*node]bool{})
	if c.states("properties") && !c.states("type", "enum", "const") {
		c.parts = append(c.parts, b.schemaWith("type", &node{kind: "string", text: "object"}))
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

func (b *builder) shapeOf(schemas ...*node) *shape {
	var c conjunction
	seen := map[*node]bool{}
	for _, n := range schemas {
		b.gather(&c, n, seen)
	}
	return b.build(c)
}

// gather adds n to c, with all that its $ref and allOf bring in.
func (b *builder) gather(c *conjunction, n *node, seen map[*node]bool) {
	b.depth++
	defer func() { b.depth-- }()
	c.never = c.never || n.isFalse()
	if !n.is("object") || seen[n] || !b.spend(1+len(c.parts)+len(c.unions)) {
		return
	}
	seen[n] = true
	if c.description == nil && n.get("description").is("string") {
		c.description = n.get("description")
	}
	if n.get("$ref").is("string") {
		target := b.target(n)
		c.unknown = c.unknown || target == nil
		b.gather(c, target, seen)
	}
	if b.onlyRef(n) {
		return
	}
	c.unknown = c.unknown || n.hasAny("$dynamicRef", "$recursiveRef")
	if slices.ContainsFunc(n.keys, statesSomething) && !slices.Contains(c.parts, n) {
		c.parts = append(c.parts, n)
	}
	for _, key := range []string{"oneOf", "anyOf"} {
		if u := (union{n.get(key), key == "anyOf"}); u.branches.is("array") && !slices.Contains(c.unions, u) {
			c.unions = append(c.unions, u)
		}
	}
	for _, part := range n.get("allOf").children() {
		b.gather(c, part, seen)
	}
}

func statesSomething(keyword string) bool {
	switch keyword {
	case "allOf", "anyOf", "oneOf", "definitions", "title", "description", "default", "examples":
		return false
	}
	return !strings.HasPrefix(keyword, "$")
}

func (c conjunction) key() string {
	key := strconv.AppendBool(nil, c.unknown)
	add := func(tag byte, n *node) { key = strconv.AppendInt(append(key, tag), int64(n.id), 36) }
	if c.description != nil {
		add('"', c.description)
	}
	for _, part := range c.parts {
		add('&', part)
	}
	for _, u := range c.unions {
		add('|', u.branches)
	}
	return string(key)
}

func (c conjunction) states(keywords ...string) bool {
	return slices.ContainsFunc(c.parts, func(n *node) bool { return n.hasAny(keywords...) })
}

func (b *builder) build(c conjunction) *shape {
	b.depth++
	defer func() { b.depth-- }()
	if c.never || !b.spend(1) {
		return &shape{kind: kindUnion}
	}
	key := c.key()
	if s := b.memo[key]; s != nil {
		return s
	}
	s := &shape{kind: kindAny, description: c.description.str()}
	b.memo[key] = s

	// A union beside declared properties only adds conditions to one object.
	// Splitting it would repeat that object in every branch.
	if len(c.unions) > 0 && !c.states("properties") {
		b.split(s, c)
		return s
	}
	switch leaves := b.leaves(c); {
	case len(leaves) == len(typeNames()) && !c.states("properties", "items"): // it stays any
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
	branches := make([]*shape, 0, len(first.branches.values))
	for _, n := range first.branches.values {
		branch := conjunction{parts: slices.Clone(c.parts), unions: slices.Clone(c.unions[1:]), unknown: c.unknown}
		b.gather(&branch, n, map[*node]bool{})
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
		var items []*node
		for _, part := range c.parts {
			items = append(items, b.itemSchema(part))
		}
		s.items = b.shapeOf(items...)
	}
}

// itemSchema returns a schema that every item fits. For a tuple, that is the union of its places.
func (b *builder) itemSchema(n *node) *node {
	switch items := n.get("items"); {
	case items.is("array"):
		return b.unionOf(items, n.get("additionalItems"))
	case n.get("prefixItems").is("array"):
		return b.unionOf(n.get("prefixItems"), items)
	default:
		return items
	}
}

// unionOf returns a schema for the children of list or else rest. A nil rest admits anything.
func (b *builder) unionOf(list, rest *node) *node {
	if rest == nil {
		return nil
	}
	if b.made[list] == nil {
		b.made[list] = b.schemaWith("oneOf", &node{kind: "array", values: append(slices.Clone(list.values), rest)})
	}
	return b.made[list]
}

// schemaWith makes a schema of one keyword, whose value is a new node.
func (b *builder) schemaWith(keyword string, value *node) *node {
	b.lastID += 2
	value.id = b.lastID - 1
	return &node{id: b.lastID, kind: "object", index: map[string]*node{keyword: value}}
}
