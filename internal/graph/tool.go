package graph

import "github.com/redraft-go/redraft/internal/jsontree"

// SoleArgument holds the input of a tool that does not take an object.
const SoleArgument = "input"

// ToolParameters returns the schema of a tool's arguments as a new map, the one
// form that every client takes. Providers take only an object of arguments, so
// any other input is wrapped as SoleArgument. A nil graph stands for plain text.
func ToolParameters(input *Graph) (parameters map[string]any, wraps bool) {
	root := &Node{Types: String}
	if input != nil {
		root = input.Root
	}
	wraps = input == nil || !declaresObject(input.Source)
	if wraps {
		root = &Node{Types: Object, Properties: []Property{{Name: SoleArgument, Schema: root}}, Required: []string{SoleArgument}}
	}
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
	parameters, _ = document.Plain().(map[string]any)
	return parameters, wraps
}

// declaresObject follows no reference. Callers have stored arguments in the
// form that this decides, so it looks only at what the root itself says.
func declaresObject(root *jsontree.Value) bool {
	isEmpty := root.Kind == jsontree.Object && len(root.Items) == 0
	return isEmpty || textOf(root, "type") == "object" || root.Get("properties") != nil
}
