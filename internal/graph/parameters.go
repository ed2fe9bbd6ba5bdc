package graph

import (
	"slices"
	"strings"

	"github.com/redraft-go/redraft/internal/jsontree"
)

// SoleArgument holds the input of a tool that does not take an object.
const SoleArgument = "input"

// ToolRoot returns the schema of a tool's arguments as providers take it. They take
// only an object, so any other input is wrapped as SoleArgument. A nil graph stands for plain text.
func ToolRoot(input *Graph) (root *Node, wraps bool) {
	switch {
	case input == nil:
		root = &Node{Types: String, Allows: String}
	case declaresObject(input.Source):
		return loosened(input.Root), false
	default:
		root = input.Root
	}
	return ObjectWith(SoleArgument, root), true
}

// ToolParameters writes the schema that ToolRoot returned.
func ToolParameters(root *Node) *jsontree.Value {
	// Gemini's client takes nullable, and refuses a list of types.
	w := writer{root: root, keepsNullable: true}
	document := w.document()
	if document.Kind != jsontree.Object { // The root only refers to true or false.
		document = jsontree.NewObject()
	}
	document = document.With("type", jsontree.NewString("object"))
	if document.Get("properties") == nil {
		document = document.With("properties", jsontree.NewObject()) // Some providers insist on it.
	}
	return document
}

// declaresObject follows no reference. Callers have stored arguments in the
// form that this decides, so it looks only at what the root itself says.
func declaresObject(root *jsontree.Value) bool {
	isEmpty := root.Kind == jsontree.Object && len(root.Items) == 0
	return isEmpty || textOf(root, "type") == "object" || root.Get("properties") != nil
}

// loosened returns an object without oneOf, anyOf, allOf or not at its root, where
// Anthropic and OpenAI refuse them. It has the properties of every branch, and
// admits all that root does. The tool still checks its arguments against root.
func loosened(root *Node) *Node {
	if root.AllOf == nil && root.AnyOf == nil && root.OneOf == nil && root.Not == nil {
		return root
	}
	names, forms := root.Forms()
	properties := make([]Property, len(names))
	for i, name := range names {
		always := root.Declared(name) // it holds in every branch
		if always == nil {
			always = AnyOf(distinctNodes(forms[name])...)
		}
		properties[i] = Property{Name: name, Schema: always}
	}
	loose := ObjectOf(properties, root.Demands())
	loose.AdditionalProperties = nil
	loose.Description = strings.TrimSpace(root.Description + " " + alternatives(root))
	if loose.Description != "" {
		loose.Notes = []*jsontree.Value{jsontree.NewString(loose.Description).WithKey("description")}
	}
	return loose
}

// Forms returns the properties that n and its related nodes declare, in order,
// and for each the schemas that they give it.
func (n *Node) Forms() (names []string, forms map[string][]*Node) {
	forms = map[string][]*Node{}
	for _, related := range n.Related() {
		for _, p := range related.Properties {
			if forms[p.Name] == nil {
				names = append(names, p.Name)
			}
			forms[p.Name] = append(forms[p.Name], p.Schema)
		}
	}
	return names, forms
}

// distinctNodes leaves out the nodes that are written as an earlier one is.
func distinctNodes(nodes []*Node) []*Node {
	seen := map[string]bool{}
	return slices.DeleteFunc(nodes, func(n *Node) bool {
		text := Document(n).JSON()
		isRepeat := seen[text]
		seen[text] = true
		return isRepeat
	})
}

// alternatives says in words what the root's branches require, or is empty if they do not differ in that.
func alternatives(root *Node) string {
	var sets []string
	for _, branch := range slices.Concat(root.OneOf, root.AnyOf) {
		names := slices.Clone(branch.Demands())
		if len(names) == 0 {
			return ""
		}
		tag := branch.Tag()
		if at := slices.Index(names, tag.Name); at >= 0 && tag.Schema != nil {
			names[at] += " = " + tag.Schema.listed()[0].JSON()
		}
		sets = append(sets, "("+strings.Join(names, ", ")+")")
	}
	if sets = slices.Compact(sets); len(sets) < 2 {
		return ""
	}
	return "Give one of these sets of arguments: " + strings.Join(sets, " or ") + "."
}
