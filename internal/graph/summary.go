package graph

import (
	"errors"
	"slices"
	"sync"

	"github.com/redraft-go/redraft/internal/jsontree"
)

// A summary gathers what a node and those in its place declare, on first use.
type summary struct {
	once     sync.Once
	related  []*Node
	names    Spellings
	words    Spellings
	choices  []*jsontree.Value
	finite   bool
	required []string
	tag      Property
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
func (n *Node) Related() []*Node { return n.summarize().related }

// Names are the properties that the related nodes declare or require.
func (n *Node) Names() *Spellings { return &n.summarize().names }

// Words are the strings in the enums and consts of the related nodes.
func (n *Node) Words() *Spellings { return &n.summarize().words }

// Choices lists the values that can pass, if an enum or a const limits them.
func (n *Node) Choices() ([]*jsontree.Value, bool) {
	s := n.summarize()
	return s.choices, s.finite
}

// Demands lists the properties that n requires, by itself or through allOf.
func (n *Node) Demands() []string { return n.summarize().required }

// Tag returns a property that n, or its allOf, fixes to one value. Its Schema
// is nil if there is none.
func (n *Node) Tag() Property { return n.summarize().tag }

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
func (n *Node) Declared(name string) *Node { return n.findDeclared(name, map[*Node]bool{}) }

func (n *Node) findDeclared(name string, seen map[*Node]bool) *Node {
	found := n.declared[name]
	for _, part := range n.AllOf {
		if seen[part] {
			continue
		}
		seen[part] = true
		other := part.findDeclared(name, seen)
		if other == nil {
			continue
		}
		// A list of values says the most, and a single value cannot be bettered.
		_, finite := other.Choices()
		saysMore := found == nil || finite && len(found.listed()) != 1
		if saysMore {
			found = other
		}
	}
	return found
}

func (n *Node) summarize() *summary {
	s := &n.summary
	s.once.Do(func() {
		seen := map[*Node]bool{n: true}
		s.related = []*Node{n}
		for i := 0; i < len(s.related); i++ {
			s.gather(s.related[i])
			for _, next := range s.related[i].inPlace() {
				if !seen[next] {
					seen[next] = true
					s.related = append(s.related, next)
				}
			}
		}
		s.choices, s.finite = n.choices()
		var required Spellings
		for _, name := range n.Required {
			required.add(name)
		}
		for _, part := range n.AllOf {
			for _, name := range part.Demands() {
				required.add(name)
			}
		}
		s.required = required.All
		s.tag = n.findTag()
	})
	return s
}

func (s *summary) gather(n *Node) {
	for _, p := range n.Properties {
		s.names.add(p.Name)
	}
	for _, name := range n.Required {
		s.names.add(name)
	}
	if n.PropertyNames != nil {
		s.names.addStrings(n.PropertyNames.listed())
	}
	s.words.addStrings(n.listed())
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

func (n *Node) choices() ([]*jsontree.Value, bool) {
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
	for _, part := range n.AllOf {
		n.Allows &= part.Allows
	}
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
