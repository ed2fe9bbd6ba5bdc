// Package field says which parts a schema gives an output, so that a spec or
// a check which names another is refused before any request.
package field

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/redraft-go/redraft/internal/graph"
	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/internal/text/spell"
)

// A Field is a part of the output, or with a * in its path a set of parts.
type Field struct {
	// Path is a JSON Pointer.
	Path string
	// schemas are those that may describe it. With none, anything may stand there.
	schemas []*graph.Node
}

// Root returns the whole output. Without a schema that is the zero Field.
func Root(schema *graph.Node) Field { return Field{schemas: []*graph.Node{schema}} }

// IsDescribed reports whether a schema says anything of the field.
func (f Field) IsDescribed() bool { return len(f.schemas) > 0 }

// Types sums up the types that the field may have.
func (f Field) Types() graph.Types {
	if !f.IsDescribed() {
		return graph.All
	}
	return graph.AllowedBy(f.schemas)
}

// HasFormat reports whether a schema gives the field this format.
func (f Field) HasFormat(format string) bool {
	return slices.ContainsFunc(f.related(), func(n *graph.Node) bool { return n.Format == format })
}

// String names the field in a message.
func (f Field) String() string {
	if f.Path == "" {
		return "the output"
	}
	return f.Path
}

// related lists the schemas with every branch and part that describes the same value.
func (f Field) related() []*graph.Node {
	var all []*graph.Node
	for _, n := range f.schemas {
		all = append(all, n.Related()...)
	}
	return all
}

// Member returns a property. A schema that names some properties has only those,
// unless it gives a schema for others.
func (f Field) Member(name string) (Field, error) {
	if f.Types()&graph.Object == 0 {
		return Field{}, fmt.Errorf("%s is %s in the schema, so it has no field %q", f, Describe(f.Types()), name)
	}
	member := Field{Path: f.Path + "/" + jsontree.EscapeKey(name)}
	var names []string
	var others []*graph.Node
	for _, n := range f.related() {
		if declared := n.Property(name); declared != nil {
			member.schemas = append(member.schemas, declared)
		}
		for _, p := range n.Properties {
			names = append(names, p.Name)
		}
		names = append(names, n.Required...)
		others = append(others, undeclared(n)...)
	}
	switch {
	case len(member.schemas) > 0:
	case len(others) > 0:
		member.schemas = others
	case len(names) > 0 && !slices.Contains(names, name):
		slices.Sort(names)
		return Field{}, fmt.Errorf("the schema has no field %q in %s%s", name, f, spell.Suggest(name, slices.Compact(names)))
	}
	return member, nil
}

// Names lists the properties that the schema declares, in its order.
func (f Field) Names() []string {
	var names []string
	for _, n := range f.related() {
		for _, p := range n.Properties {
			if !slices.Contains(names, p.Name) {
				names = append(names, p.Name)
			}
		}
	}
	return names
}

// undeclared returns the schemas that a node gives to properties that it does not name.
func undeclared(n *graph.Node) []*graph.Node {
	var schemas []*graph.Node
	for _, p := range n.PatternProperties {
		schemas = append(schemas, p.Schema)
	}
	for _, rest := range []*graph.Node{n.AdditionalProperties, n.UnevaluatedProperties} {
		if rest != nil && !rest.Never && !rest.Always {
			schemas = append(schemas, rest)
		}
	}
	return schemas
}

// Each returns every item of a list, or every member of an object.
func (f Field) Each() (Field, error) {
	if f.Types()&(graph.Array|graph.Object) == 0 {
		return Field{}, fmt.Errorf("%s is %s in the schema, not a list", f, Describe(f.Types()))
	}
	each := Field{Path: f.Path + "/*"}
	for _, n := range f.related() {
		each.schemas = slices.Concat(each.schemas, n.PrefixItems, undeclared(n))
		if n.Items != nil {
			each.schemas = append(each.schemas, n.Items)
		}
		for _, p := range n.Properties {
			each.schemas = append(each.schemas, p.Schema)
		}
	}
	return each, nil
}

// Item returns one item of a list.
func (f Field) Item(index int) (Field, error) {
	item, err := f.Each()
	item.Path = f.Path + "/" + strconv.Itoa(index)
	return item, err
}

// Follow returns the field at a JSON Pointer, in which * stands for every item or member.
func (f Field) Follow(path string) (Field, error) {
	for _, step := range strings.Split(path, "/")[1:] {
		index, notIndex := strconv.Atoi(step)
		var err error
		switch {
		case step == "*":
			f, err = f.Each()
		case notIndex == nil && index >= 0 && f.Types()&graph.Array != 0:
			f, err = f.Item(index)
		case f.Types()&^graph.Null == graph.Array:
			err = fmt.Errorf("%s is a list in the schema; for each of its items, write %s/*/%s", f, f.Path, step)
		default:
			f, err = f.Member(jsontree.UnescapeKey(step))
		}
		if err != nil {
			return Field{}, err
		}
	}
	return f, nil
}

// Describe names types for a message, as in "of type string or null".
func Describe(types graph.Types) string {
	return "of type " + strings.Join(types.Names(), " or ")
}
