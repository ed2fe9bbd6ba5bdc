package subset

import (
	"slices"
	"strconv"
)

type property struct {
	name     string
	shape    *shape
	required bool
}

// extraKeys is what an object says of the keys that it does not declare.
type extraKeys int

const (
	unmentioned extraKeys = iota // they are valid, but nothing asks for them
	closed                       // they are invalid
	open                         // a right answer may need them
)

func (b *builder) fillObject(s *shape, c conjunction) {
	var names []string
	declared, required := map[string]bool{}, map[string]bool{}
	for _, part := range c.parts {
		for _, name := range part.get("properties").names() {
			if !declared[name] {
				names, declared[name] = append(names, name), true
			}
		}
	}
	s.extra = b.extraKeys(c, declared)
	for _, part := range c.parts {
		for _, n := range part.get("required").children() {
			if name := n.str(); n.is("string") && !required[name] {
				required[name] = true
				if !declared[name] {
					names = append(names, name)
				}
			}
		}
	}
	for _, name := range names {
		if !b.spend(len(c.parts)) {
			return
		}
		var schemas []*node
		for _, part := range c.parts {
			schema := part.get("properties").get(name)
			if schema == nil {
				schema = b.extraSchema(part)
			}
			schemas = append(schemas, schema)
		}
		if p := (property{name, b.shapeOf(schemas...), required[name]}); p.required || !p.shape.isNever() {
			s.properties = append(s.properties, p)
		}
	}
	if s.extra == open {
		var schemas []*node
		for _, part := range c.parts {
			schemas = append(schemas, b.extraSchema(part))
		}
		s.values = b.shapeOf(schemas...)
	}
}

// extraSchema returns a schema that the value of every key that n does not declare fits.
func (b *builder) extraSchema(n *node) *node {
	if patterns := n.get("patternProperties"); len(patterns.children()) > 0 {
		return b.unionOf(patterns, n.get("additionalProperties"))
	}
	return n.get("additionalProperties")
}

func (b *builder) extraKeys(c conjunction, declared map[string]bool) extraKeys {
	if slices.ContainsFunc(c.parts, func(n *node) bool { return b.extraSchema(n).isFalse() }) {
		return closed
	}
	if len(declared) == 0 || c.unknown || c.states("enum", "const") {
		return open
	}
	asks := func(n *node) bool { return b.asksForOthers(n, declared, map[*node]bool{}) }
	if slices.ContainsFunc(c.parts, asks) ||
		slices.ContainsFunc(c.unions, func(u union) bool { return slices.ContainsFunc(u.branches.values, asks) }) {
		return open
	}
	return unmentioned
}

// asksForOthers reports whether n, or a condition within it, names or invites a key that is not declared.
func (b *builder) asksForOthers(n *node, declared map[string]bool, seen map[*node]bool) bool {
	b.depth++
	defer func() { b.depth-- }()
	if n == nil || seen[n] || !b.spend(1+len(n.get("properties").names())) {
		return false
	}
	seen[n] = true
	if n.is("string") { // an entry of required or of a dependency
		return !declared[n.text]
	}
	for _, key := range []string{"additionalProperties", "unevaluatedProperties"} {
		if rest := n.get(key); rest != nil && !rest.isFalse() {
			return true
		}
	}
	if n.hasAny("patternProperties", "propertyNames", "$dynamicRef", "$recursiveRef") {
		return true
	}
	if least := n.get("minProperties"); least != nil {
		if count, err := strconv.Atoi(least.text); err != nil || count > len(declared) {
			return true
		}
	}
	names := n.get("properties").names()
	within := []*node{n.get("required"), n.get("if"), n.get("then"), n.get("else"), n.get("allOf"), n.get("anyOf"), n.get("oneOf")}
	for _, key := range []string{"dependencies", "dependentRequired", "dependentSchemas"} {
		names = slices.Concat(names, n.get(key).names())
		within = append(within, n.get(key).children()...)
	}
	if n.is("array") {
		within = n.values
	}
	if n.get("$ref") != nil {
		target := b.target(n)
		if target == nil {
			return true
		}
		within = append(within, target)
	}
	return slices.ContainsFunc(names, func(name string) bool { return !declared[name] }) ||
		slices.ContainsFunc(within, func(n *node) bool { return b.asksForOthers(n, declared, seen) })
}

// openOverlapping opens the objects of an anyOf that no tag tells apart, since
// a right answer may hold the keys of several.
func openOverlapping(branches []*shape) {
	var untagged []*shape
	for _, s := range branches {
		isTag := func(p property) bool { return p.required && len(p.shape.enum) == 1 }
		if s.kind == "object" && s.extra != closed && !slices.ContainsFunc(s.properties, isTag) {
			untagged = append(untagged, s)
		}
	}
	if len(untagged) < 2 {
		return
	}
	for _, s := range untagged {
		if s.extra == unmentioned {
			s.extra, s.values = open, &shape{kind: kindAny}
		}
	}
}
