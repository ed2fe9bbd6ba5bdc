package doubt

import (
	"slices"
	"strings"
	"unicode"

	"github.com/redraft-go/redraft/internal/graph"
	"github.com/redraft-go/redraft/internal/ground"
	"github.com/redraft-go/redraft/internal/jsontree"
)

// A field is a scalar of an answer, or a part that the answer leaves empty.
type field struct {
	*column
	path string
	// item is the path of the innermost list item that is or holds the field, or "".
	item string
	// value is nil if the field is empty.
	value *jsontree.Value
	// schema is never nil.
	schema     *graph.Node
	isOptional bool

	// claim is set if the value is grounded in the source that is being read.
	claim    *ground.Claim
	place    ground.Place
	isPlaced bool
}

// A column is what the same field of every list item has in common. A field outside any list has its own.
type column struct {
	// pattern is the path with a star for each index, and list is the pattern of the items, or "".
	pattern, list string
	// label has the words of the field's name, in lower case.
	label []string
	size  int
	inner map[string]*column
}

// member returns the column of an object's member.
func (c *column) member(key string) *column {
	return c.child(key, func() *column {
		return &column{pattern: c.pattern + jsontree.Segment(key), list: c.list, label: wordsOf(key)}
	})
}

// items returns the column of a list's items.
func (c *column) items() *column {
	return c.child("*", func() *column { return &column{pattern: c.pattern + "/*", list: c.pattern + "/*", label: c.label} })
}

func (c *column) child(key string, build func() *column) *column {
	if c.inner == nil {
		c.inner = map[string]*column{}
	}
	if c.inner[key] == nil {
		c.inner[key] = build()
	}
	return c.inner[key]
}

// listOf returns the path of the list that has an item.
func listOf(item string) string { return item[:strings.LastIndexByte(item, '/')] }

func isEmpty(v *jsontree.Value) bool {
	return v == nil || v.Kind == jsontree.Null || v.Kind == jsontree.String && v.Text == "" || v.Kind == jsontree.Array && len(v.Items) == 0
}

// fields lists what the value has, and after each object's members those that only its schema has.
func (a Answer) fields() []*field {
	var fields []*field
	anything := graph.Anything()
	var walk func(at field, v *jsontree.Value)
	walk = func(at field, v *jsontree.Value) {
		if at.schema == nil {
			at.schema = anything
		}
		if isEmpty(v) || !v.IsContainer() {
			leaf := at
			if !isEmpty(v) {
				leaf.value = v
			}
			leaf.size++
			fields = append(fields, &leaf)
			return
		}
		shape := shapeOf(at.schema, v)
		member := func(key string) field {
			isRequired := slices.Contains(shape.Demands(), key)
			return field{column: at.member(key), path: at.path + jsontree.Segment(key), item: at.item, schema: shape.Declared(key), isOptional: !isRequired}
		}
		for i, inner := range v.Items {
			if v.Kind == jsontree.Object {
				walk(member(inner.Key), inner)
				continue
			}
			path := at.path + v.Segment(i)
			walk(field{column: at.items(), path: path, item: path, schema: itemOf(shape, i)}, inner)
		}
		for _, name := range shape.Names().All {
			if v.Kind == jsontree.Object && shape.Declared(name) != nil && v.Get(name) == nil {
				walk(member(name), nil)
			}
		}
	}
	if a.Value != nil {
		walk(field{column: &column{}, schema: a.Schema}, a.Value)
	}
	return fields
}

// shapeOf follows a union into the branch that a container's type or tag names. If
// neither tells, the branches' properties stay unknown, and none of them is missed.
func shapeOf(n *graph.Node, v *jsontree.Value) *graph.Node {
	if n.Reference() != nil && len(n.Properties) == 0 {
		return shapeOf(n.Reference(), v)
	}
	branches := slices.DeleteFunc(graph.OfType(slices.Concat(n.AnyOf, n.OneOf), v), func(branch *graph.Node) bool {
		tag := branch.Tag()
		return tag.Schema != nil && (v.Get(tag.Name) == nil || !tag.Schema.HasChoice(v.Get(tag.Name)))
	})
	if len(branches) == 1 && len(n.Properties) == 0 {
		return shapeOf(branches[0], v)
	}
	return n
}

// itemOf returns the schema of a list's item, or nil.
func itemOf(list *graph.Node, index int) *graph.Node {
	for _, n := range list.Related() {
		if item := n.Item(index); item != nil {
			return item
		}
	}
	return nil
}

// wordsOf splits a name such as check_in_date or checkInDate, or a phrase, into words in lower case.
func wordsOf(name string) []string {
	var spaced strings.Builder
	previous := ' '
	for _, r := range name {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		previous = r
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return !isInWord(r) })
}

func isInWord(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) }

// choices lists the values of an enum. A constant, such as a union's tag, is no choice of the model's.
func (f *field) choices() []*jsontree.Value {
	if choices, _ := f.schema.Choices(); len(choices) > 1 {
		return choices
	}
	return nil
}

// isFlag reports whether the field takes only yes or no, as a boolean or in words.
func (f *field) isFlag() bool {
	if f.value != nil && f.value.Kind == jsontree.Bool || f.schema.Allows&^graph.Null == graph.Boolean {
		return true
	}
	isOther := func(v *jsontree.Value) bool { return !isEmpty(v) && !isYes(v) && !isNo(v) }
	return f.choices() != nil && !slices.ContainsFunc(f.choices(), isOther)
}

func isYes(v *jsontree.Value) bool {
	return strings.EqualFold(v.Text, "true") || strings.EqualFold(v.Text, "yes")
}

func isNo(v *jsontree.Value) bool {
	return strings.EqualFold(v.Text, "false") || strings.EqualFold(v.Text, "no")
}

// takes says what sort of mention could fill the field, by its type, its format or its name.
func (f *field) takes() sort {
	schema := f.schema
	if item := itemOf(schema, 0); item != nil {
		schema = item
	}
	isNumber := f.value != nil && f.value.Kind == jsontree.Number || schema.Allows&^(graph.Number|graph.Null) == 0
	hasFormat := func(formats ...string) bool {
		return slices.ContainsFunc(schema.Related(), func(n *graph.Node) bool { return slices.Contains(formats, n.Format) })
	}
	switch {
	case isNumber:
		return aNumber
	case hasFormat("date", "date-time"):
		return aFullDate
	case hasFormat("time") || slices.Contains(f.label, "time"):
		return aTime
	case slices.Contains(f.label, "date") || slices.Contains(f.label, "day") || slices.Contains(wordsOf(schema.Description), "date"):
		return aDate
	}
	return aName
}
