package subset

import (
	"slices"

	"github.com/redraft-go/redraft/internal/graph"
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
		for _, p := range part.Properties {
			if !declared[p.Name] {
				declared[p.Name] = true
				names = append(names, p.Name)
			}
		}
	}
	s.extra = b.extraKeys(c, declared)
	for _, part := range c.parts {
		for _, name := range part.Required {
			if !declared[name] && !required[name] {
				names = append(names, name)
			}
			required[name] = true
		}
	}
	for _, name := range names {
		if !b.spend(len(c.parts)) {
			return
		}
		var schemas []*graph.Node
		for _, part := range c.parts {
			schema := part.Property(name)
			if schema == nil {
				schema = b.extraSchema(part)
			}
			schemas = append(schemas, schema)
		}
		p := property{name, b.shapeOf(schemas...), required[name]}
		if p.required || !p.shape.isNever() {
			s.properties = append(s.properties, p)
		}
	}
	if s.extra == open {
		var schemas []*graph.Node
		for _, part := range c.parts {
			schemas = append(schemas, b.extraSchema(part))
		}
		s.values = b.shapeOf(schemas...)
	}
}

// extraSchema returns a schema that the value of every key that n does not declare fits.
func (b *builder) extraSchema(n *graph.Node) *graph.Node {
	if len(n.PatternProperties) == 0 {
		return n.AdditionalProperties
	}
	var patterned []*graph.Node
	for _, p := range n.PatternProperties {
		patterned = append(patterned, p.Schema)
	}
	return b.unionOf(standIn{n, "patternProperties"}, patterned, n.AdditionalProperties)
}

func (b *builder) extraKeys(c conjunction, declared map[string]bool) extraKeys {
	forbidsOthers := func(n *graph.Node) bool {
		others := b.extraSchema(n)
		return others != nil && others.Never
	}
	if slices.ContainsFunc(c.parts, forbidsOthers) {
		return closed
	}
	if len(declared) == 0 || c.unknown || b.states(c, "enum", "const") {
		return open
	}
	asks := func(n *graph.Node) bool { return b.asksForOthers(n, declared, map[*graph.Node]bool{}) }
	aBranchAsks := func(u union) bool { return slices.ContainsFunc(u.branches(), asks) }
	if slices.ContainsFunc(c.parts, asks) || slices.ContainsFunc(c.unions, aBranchAsks) {
		return open
	}
	return unmentioned
}

// asksForOthers reports whether n, or a condition within it, names or invites a key that is not declared.
func (b *builder) asksForOthers(n *graph.Node, declared map[string]bool, seen map[*graph.Node]bool) bool {
	b.depth++
	defer func() { b.depth-- }()
	if n == nil || seen[n] || !b.spend(1+len(n.Properties)+len(n.Required)) {
		return false
	}
	seen[n] = true
	if invitesOthers(n, len(declared)) {
		return true
	}
	names := slices.Clone(n.Required)
	for _, p := range n.Properties {
		names = append(names, p.Name)
	}
	within := slices.Concat([]*graph.Node{n.If, n.Then, n.Else}, n.AllOf, n.AnyOf, n.OneOf)
	for _, d := range n.Dependencies {
		names = append(append(names, d.Name), d.Required...)
		within = append(within, d.Schema)
	}
	return slices.ContainsFunc(names, func(name string) bool { return !declared[name] }) ||
		slices.ContainsFunc(within, func(n *graph.Node) bool { return b.asksForOthers(n, declared, seen) })
}

// invitesOthers reports whether n itself expects more keys than the declared ones, without naming them.
func invitesOthers(n *graph.Node, declared int) bool {
	for _, rest := range []*graph.Node{n.AdditionalProperties, n.UnevaluatedProperties} {
		if rest != nil && !rest.Never {
			return true
		}
	}
	return n.Limits().Properties.Least > declared || n.PatternProperties != nil || n.PropertyNames != nil || n.Meta != nil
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
