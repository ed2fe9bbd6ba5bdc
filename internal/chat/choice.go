package chat

import (
	"cmp"
	"slices"

	"github.com/redraft-go/redraft/internal/jsontree"
)

// A ToolChoice is what a request demands of a reply's calls. The zero ToolChoice demands nothing.
type ToolChoice struct {
	// Required means that the reply must make a call, and None that it must make none.
	Required, None bool
	// Only, unless it is nil, names the tools that may be called.
	Only []string
	// Single means that the reply may make one call at most.
	Single bool
}

// ReadToolChoice reads a tool_choice as OpenAI's two APIs, Anthropic's or Mistral's
// spell it, or a legacy function_call. v may be nil. What it does not know demands nothing.
func ReadToolChoice(v *jsontree.Value) ToolChoice {
	kind := cmp.Or(stringIn(v), stringIn(v.Get("type")))
	switch kind {
	case "none":
		return ToolChoice{None: true}
	case "required", "any":
		return ToolChoice{Required: true}
	case "allowed_tools":
		allowed := cmp.Or(v.Get(kind), v)
		choice := ToolChoice{Required: stringIn(allowed.Get("mode")) == "required"}
		for _, tool := range cmp.Or(allowed.Get("tools"), jsontree.NewArray()).Items {
			choice.Only = append(choice.Only, nameIn(tool))
		}
		return choice
	case "function", "custom", "tool", "":
		if name := nameIn(v); name != "" {
			return ToolChoice{Required: true, Only: []string{name}}
		}
	}
	return ToolChoice{}
}

func nameIn(tool *jsontree.Value) string {
	return stringIn(cmp.Or(tool.At("/function/name"), tool.At("/custom/name"), tool.Get("name")))
}

func stringIn(v *jsontree.Value) string {
	if v == nil || v.Kind != jsontree.String {
		return ""
	}
	return v.Text
}

// Allows reports whether the tool of that name may be called.
func (c ToolChoice) Allows(name string) bool {
	return !c.None && (c.Only == nil || slices.Contains(c.Only, name))
}

// Callable returns the offered tools that may be called.
func (t Tooling) Callable() []Tool {
	return slices.DeleteFunc(slices.Clone(t.Offered), func(tool Tool) bool { return !t.Choice.Allows(tool.Name) })
}
