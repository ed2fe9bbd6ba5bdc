// Package graph reads a schema document of any draft into one form: a graph of
// nodes with every reference resolved. It judges no value. Whatever states a
// schema, to a model or to a provider, is written from the graph.
package graph

import (
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/redraft-go/redraft/internal/graph/pattern"
	"github.com/redraft-go/redraft/internal/jsontree"
)

// A Graph is a compiled document. It is read-only and safe for concurrent use.
type Graph struct {
	Root *Node
	// Source is the document, with what it reaches of others folded into its $defs.
	Source *jsontree.Value
	// Ignores means that Source has keywords that its draft gives no force, such
	// as an enum beside a $ref in draft 7. The nodes do not have them.
	Ignores bool
	// Surplus means that the documents hold more than the root reaches, such as
	// many unused definitions or the rest of an OpenAPI file.
	Surplus bool
	// NullOmits is set on a copy that goes with a prompt which offers null for an optional property.
	NullOmits bool
	// Size is the number of nodes.
	Size int
	// Branches means that several nodes can apply to one value.
	Branches bool
	// Open means that some object with declared properties admits others.
	Open bool
	// Grounded means that some node is.
	Grounded bool

	stated func() string
}

// A Property is a name with its schema. For a pattern of names, Name is its source.
type Property struct {
	Name    string
	Pattern *pattern.Pattern
	Schema  *Node
}

// A Dependency is what the presence of a property demands.
type Dependency struct {
	Name     string
	Required []string
	Schema   *Node
}

// A Node is one schema. $ref, dependencies, nullable and the tuple form of
// items are expressed by the other keywords.
type Node struct {
	// Never is the schema false, and Always the schema true.
	Never, Always bool
	// Name is set if a reference leads here: it is the key of the definition, or
	// "Root". For a metaschema it is the reference itself.
	Name string
	// Notes are the keywords that hold no schema, as written and in their order,
	// but for type, enum, const and the lists of required names. Annotations and
	// unknown keywords are among them. No verdict is taken from here.
	Notes []*jsontree.Value
	// Meta stands for a draft's metaschema, which v5 has built in.
	Meta        *jsonschema.Schema
	Description string
	// Grounded means that every string and number here must be found in the source.
	// It is not among the Notes or the Keywords, so no writer passes it on.
	Grounded bool

	// Types is All if the keyword is absent.
	Types Types
	// DigitsOnly is draft 4's rule that 1.0 is no integer.
	DigitsOnly bool
	// Enum is nil if the keyword is absent.
	Enum    []*jsontree.Value
	Const   *jsontree.Value
	Format  string
	Pattern *pattern.Pattern
	// Bounds holds the numeric keywords, such as minimum and maxLength, by name
	// and as they were written. Limits has them parsed.
	Bounds      map[string]string
	UniqueItems bool

	Properties            []Property
	PatternProperties     []Property
	AdditionalProperties  *Node
	UnevaluatedProperties *Node
	PropertyNames         *Node
	Required              []string
	Dependencies          []Dependency

	PrefixItems      []*Node
	Items            *Node
	UnevaluatedItems *Node
	Contains         *Node
	// ContainsEvaluates is 2020-12's rule that a contained item is evaluated.
	ContainsEvaluates bool

	AllOf, AnyOf, OneOf []*Node
	Not, If, Then, Else *Node

	// Shared means that more than one edge leads here, and Recursive that one
	// of them closes a cycle.
	Shared, Recursive bool
	// Allows sums up the types that can pass. It errs towards too many.
	Allows Types

	where     Location
	refers    bool // AllOf[0] was written as a reference
	typeNames []string
	declared  map[string]*Node
	summary   summary
}

// Reference returns the part of AllOf that was written as a $ref, or nil.
func (n *Node) Reference() *Node {
	if !n.refers {
		return nil
	}
	return n.AllOf[0]
}

// Text returns the note of a keyword, if it is a string.
func (n *Node) Text(keyword string) (string, bool) {
	for _, note := range n.Notes {
		if note.Key == keyword && note.Kind == jsontree.String {
			return note.Text, true
		}
	}
	return "", false
}

// Property returns the schema of a declared property, or nil.
func (n *Node) Property(name string) *Node { return n.declared[name] }

// Item returns the schema of an array's item, or nil.
func (n *Node) Item(index int) *Node {
	if index < len(n.PrefixItems) {
		return n.PrefixItems[index]
	}
	return n.Items
}

// Member returns the schemas that apply to an object's member. matches runs a pattern.
func (n *Node) Member(name string, matches func(*pattern.Pattern, string) bool) (schemas []*Node, additional bool) {
	if declared := n.declared[name]; declared != nil {
		schemas = append(schemas, declared)
	}
	for _, p := range n.PatternProperties {
		if matches(p.Pattern, name) {
			schemas = append(schemas, p.Schema)
		}
	}
	if schemas == nil && n.AdditionalProperties != nil {
		return []*Node{n.AdditionalProperties}, true
	}
	return schemas, false
}

// Requires reports whether n itself requires a property of the object, outright
// or beside another that the object has.
func (n *Node) Requires(name string, object *jsontree.Value) bool {
	return slices.Contains(n.Required, name) || slices.ContainsFunc(n.Dependencies, func(d Dependency) bool {
		return slices.Contains(d.Required, name) && object.Get(d.Name) != nil
	})
}

// edges returns every node that n leads to.
func (n *Node) edges() []*Node { return slices.Concat(n.inPlace(), n.tests(), n.children()) }

// inPlace returns the nodes that describe the same value as n.
func (n *Node) inPlace() []*Node {
	nodes := slices.Concat(n.AllOf, n.AnyOf, n.OneOf)
	for _, d := range n.Dependencies {
		nodes = appendNodes(nodes, d.Schema)
	}
	return appendNodes(nodes, n.Then, n.Else)
}

// tests returns the nodes that the same value is only tried against.
func (n *Node) tests() []*Node { return appendNodes(nil, n.Not, n.If) }

// children returns the nodes that apply to the values inside.
func (n *Node) children() []*Node {
	nodes := appendNodes(nil, n.AdditionalProperties, n.UnevaluatedProperties, n.PropertyNames, n.Items, n.UnevaluatedItems, n.Contains)
	for _, p := range n.Properties {
		nodes = append(nodes, p.Schema)
	}
	for _, p := range n.PatternProperties {
		nodes = append(nodes, p.Schema)
	}
	return append(nodes, n.PrefixItems...)
}

func appendNodes(nodes []*Node, more ...*Node) []*Node {
	for _, n := range more {
		if n != nil {
			nodes = append(nodes, n)
		}
	}
	return nodes
}
