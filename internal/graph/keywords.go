package graph

import (
	"slices"

	"github.com/redraft-go/redraft/internal/jsontree"
)

// A Keyword is one thing that a node says. One of the fields after Name is set.
type Keyword struct {
	Name    string
	Value   *jsontree.Value
	Schema  *Node
	List    []*Node
	Entries []Property
}

// Keywords lists all that a node says, under the names of 2020-12, so that a
// writer can tell that it has left nothing out. Notes come as they were
// written. The list is empty for true, false and a metaschema.
func (n *Node) Keywords() []Keyword {
	allOf := n.AllOf
	if n.refers {
		allOf = allOf[1:]
	}
	if len(allOf) == 0 {
		allOf = nil
	}
	dependentRequired, dependentSchemas := n.dependents()

	all := []Keyword{
		{Name: "$ref", Schema: n.Reference()},
		{Name: "type", Value: typeKeyword(n.TypeNames())},
		{Name: "const", Value: n.Const},
	}
	if n.Enum != nil {
		all = append(all, Keyword{Name: "enum", Value: jsontree.NewArray(n.Enum...)})
	}
	for _, note := range n.Notes {
		all = append(all, Keyword{Name: note.Key, Value: note})
	}
	all = append(all, Keyword{Name: "properties", Entries: n.Properties})
	if n.Required != nil {
		all = append(all, Keyword{Name: "required", Value: jsontree.NewStrings(n.Required)})
	}
	all = append(all, []Keyword{
		{Name: "patternProperties", Entries: n.PatternProperties},
		{Name: "additionalProperties", Schema: n.AdditionalProperties},
		{Name: "unevaluatedProperties", Schema: n.UnevaluatedProperties},
		{Name: "propertyNames", Schema: n.PropertyNames},
		{Name: "dependentRequired", Value: dependentRequired},
		{Name: "dependentSchemas", Entries: dependentSchemas},
		{Name: "prefixItems", List: n.PrefixItems},
		{Name: "items", Schema: n.Items},
		{Name: "unevaluatedItems", Schema: n.UnevaluatedItems},
		{Name: "contains", Schema: n.Contains},
		{Name: "allOf", List: allOf},
		{Name: "anyOf", List: n.AnyOf},
		{Name: "oneOf", List: n.OneOf},
		{Name: "not", Schema: n.Not},
		{Name: "if", Schema: n.If},
		{Name: "then", Schema: n.Then},
		{Name: "else", Schema: n.Else},
	}...)
	return slices.DeleteFunc(all, Keyword.isAbsent)
}

// Constrains is false for an annotation, an id and an unknown keyword.
func (k Keyword) Constrains() bool {
	role := roleOf(k.Name)
	return role != annotates && role != identifies
}

func (k Keyword) isAbsent() bool {
	return k.Value == nil && k.Schema == nil && k.List == nil && k.Entries == nil
}

// TypeNames lists the types in the document's order. It is empty if the node names none.
func (n *Node) TypeNames() []string {
	var written Types
	for _, name := range n.typeNames {
		written |= TypeNamed(name)
	}
	if written == n.Types || n.Types == All {
		return n.typeNames
	}
	return n.Types.Names()
}

func typeKeyword(names []string) *jsontree.Value {
	switch len(names) {
	case 0:
		return nil
	case 1:
		return jsontree.NewString(names[0])
	}
	return jsontree.NewStrings(names)
}

// dependents sorts the dependencies under the two keywords that replaced
// "dependencies". A document may name one property under both spellings.
func (n *Node) dependents() (required *jsontree.Value, schemas []Property) {
	names := map[string][]string{}
	for _, d := range n.Dependencies {
		earlier := slices.IndexFunc(schemas, func(p Property) bool { return p.Name == d.Name })
		switch {
		case d.Schema == nil:
			names[d.Name] = append(names[d.Name], d.Required...)
			required = required.With(d.Name, jsontree.NewStrings(names[d.Name]))
		case earlier >= 0:
			schemas[earlier].Schema = AllOf(schemas[earlier].Schema, d.Schema)
		default:
			schemas = append(schemas, Property{Name: d.Name, Schema: d.Schema})
		}
	}
	return required, schemas
}
