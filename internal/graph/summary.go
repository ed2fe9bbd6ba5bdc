package graph

import (
	"slices"
	"sync"

	"github.com/redraft-go/redraft/internal/jsontree"
)

// A summary gathers what a node and those in its place declare. Each part is
// made on its first use. What grows with all that lies below the node, as its
// family does, is never built from the same of its parts: a chain of
// allOf would take quadratic time and memory.
type summary struct {
	family   lazy[*family]
	choices  lazy[choices]
	chosen   lazy[*Values]
	limits   lazy[*Limits]
	demands  lazy[[]string]
	declared lazy[map[string]*Node]
	tag      lazy[Property]
}

// A lazy is a value that is made once, when it is first asked for.
type lazy[T any] struct {
	once  sync.Once
	value T
}

func (l *lazy[T]) get(build func() T) T {
	l.once.Do(func() { l.value = build() })
	return l.value
}

// A family is the nodes that describe one value, and the texts that they spell.
type family struct {
	related      []*Node
	names, words Spellings
}

type choices struct {
	values []*jsontree.Value
	finite bool
}

// Spellings is a set of texts that can be searched without regard to case.
type Spellings struct {
	// All is in the order of the document.
	All    []string
	folded map[string][]string
}

func (s *Spellings) add(text string) {
	if s.folded == nil {
		s.folded = map[string][]string{}
	}
	if fold := jsontree.Fold(text); !slices.Contains(s.folded[fold], text) {
		s.folded[fold] = append(s.folded[fold], text)
		s.All = append(s.All, text)
	}
}

// Has reports whether the set holds the text in any letter case.
func (s *Spellings) Has(text string) bool { return s.folded[jsontree.Fold(text)] != nil }

// HasExactly reports whether the set holds the text as it is spelt.
func (s *Spellings) HasExactly(text string) bool {
	return slices.Contains(s.folded[jsontree.Fold(text)], text)
}

// Find returns the one member that is the text in some letter case.
func (s *Spellings) Find(text string) (string, bool) {
	if len(s.All) > 0 {
		if same := s.folded[jsontree.Fold(text)]; len(same) == 1 {
			return same[0], true
		}
	}
	return "", false
}

// Respell returns the one member that differs from the text by case alone.
func (s *Spellings) Respell(text string) (string, bool) {
	member, ok := s.Find(text)
	return member, ok && member != text
}

// Related lists n and every node that describes the same value, in any branch.
func (n *Node) Related() []*Node { return n.family().related }

// Names are the properties that the related nodes declare or require.
func (n *Node) Names() *Spellings { return &n.family().names }

// Words are the strings in the enums and consts of the related nodes.
func (n *Node) Words() *Spellings { return &n.family().words }

// Choices lists the values that can pass, if an enum or a const limits them.
func (n *Node) Choices() ([]*jsontree.Value, bool) {
	c := n.summary.choices.get(func() choices {
		values, finite := n.findChoices()
		return choices{values, finite}
	})
	return c.values, c.finite
}

// HasChoice reports whether the value is one of Choices, without a search.
func (n *Node) HasChoice(v *jsontree.Value) bool {
	return n.summary.chosen.get(func() *Values {
		values, _ := n.Choices()
		return newValues(values)
	}).Has(v)
}

// Demands lists the properties that n requires, by itself or through allOf.
func (n *Node) Demands() []string { return n.summary.demands.get(n.findDemands) }

func (n *Node) findDemands() []string {
	var names Spellings
	for _, part := range n.parts() {
		for _, name := range part.Required {
			names.add(name)
		}
	}
	return names.All
}

// parts lists n and, depth first, all that its allOf brings in.
func (n *Node) parts() []*Node {
	var parts []*Node
	seen := map[*Node]bool{}
	var visit func(part *Node)
	visit = func(part *Node) {
		if seen[part] {
			return
		}
		seen[part] = true
		parts = append(parts, part)
		for _, inner := range part.AllOf {
			visit(inner)
		}
	}
	visit(n)
	return parts
}

// Tag returns a property that n, or its allOf, fixes to one value. Its Schema
// is nil if there is none.
func (n *Node) Tag() Property { return n.summary.tag.get(n.findTag) }

func (n *Node) findTag() Property {
	for _, p := range n.Properties {
		if listed := p.Schema.listed(); len(listed) == 1 && !listed[0].IsContainer() {
			return p
		}
	}
	for _, part := range n.AllOf {
		if tag := part.Tag(); tag.Schema != nil {
			return tag
		}
	}
	return Property{}
}

// Declared returns a property's schema from n or its allOf, or nil.
func (n *Node) Declared(name string) *Node {
	if len(n.AllOf) == 0 {
		return n.declared[name]
	}
	return n.summary.declared.get(n.findDeclared)[name]
}

func (n *Node) findDeclared() map[string]*Node {
	declared := map[string]*Node{}
	for _, part := range n.parts() {
		for _, p := range part.Properties {
			// A list of values says the most, and a single value cannot be bettered.
			found := declared[p.Name]
			_, finite := p.Schema.Choices()
			if found == nil || finite && len(found.listed()) != 1 {
				declared[p.Name] = p.Schema
			}
		}
	}
	return declared
}

func (n *Node) family() *family { return n.summary.family.get(n.findFamily) }

func (n *Node) findFamily() *family {
	f := &family{related: reachable(n, (*Node).inPlace)}
	for _, related := range f.related {
		for _, p := range related.Properties {
			f.names.add(p.Name)
		}
		for _, name := range related.Required {
			f.names.add(name)
		}
		if related.PropertyNames != nil {
			f.names.addStrings(related.PropertyNames.listed())
		}
		f.words.addStrings(related.listed())
	}
	return f
}

func (s *Spellings) addStrings(values []*jsontree.Value) {
	for _, v := range values {
		if v.Kind == jsontree.String {
			s.add(v.Text)
		}
	}
}

// listed returns n's own const or enum, or nil.
func (n *Node) listed() []*jsontree.Value {
	if n.Const != nil {
		return []*jsontree.Value{n.Const}
	}
	return n.Enum
}

func (n *Node) findChoices() ([]*jsontree.Value, bool) {
	if listed := n.listed(); listed != nil {
		return listed, true
	}
	if n.Allows == Null {
		return []*jsontree.Value{jsontree.NewNull()}, true
	}
	for _, part := range n.AllOf {
		if choices, finite := part.Choices(); finite {
			return choices, true
		}
	}
	if choices, finite := ChoicesOf(n.AnyOf); finite {
		return choices, true
	}
	return ChoicesOf(n.OneOf)
}

// ChoicesOf lists the distinct choices of the nodes, if each has a list.
func ChoicesOf(nodes []*Node) ([]*jsontree.Value, bool) {
	if len(nodes) == 1 {
		return nodes[0].Choices()
	}
	var all []*jsontree.Value
	for _, n := range nodes {
		choices, finite := n.Choices()
		if !finite {
			return nil, false
		}
		all = append(all, choices...)
	}
	return distinct(all), len(nodes) > 0
}

func distinct(values []*jsontree.Value) []*jsontree.Value {
	seen := make(map[string]bool, len(values))
	kept := make([]*jsontree.Value, 0, len(values))
	for _, v := range values {
		if key := jsontree.Canonical(v.Plain()); !seen[key] {
			seen[key] = true
			kept = append(kept, v)
		}
	}
	return kept
}
