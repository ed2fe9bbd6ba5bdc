package format

import (
	"slices"
	"strings"

	"github.com/redraft-go/redraft/internal/chat"
)

// readChoice reads a tool_choice and the wish for one call at a time, once the tools are known.
func (r *Request) readChoice(choice *value) {
	hasOwn := len(listOf(r.body.Get("mcp_servers"))) > 0
	read := chat.ReadToolChoice(choice)
	namesCallers := read.Required && len(read.Only) == 1
	for _, tool := range listOf(r.body.Get("tools")) {
		if !slices.Contains([]string{"", "function", "custom", "namespace"}, textOf(tool, "type")) {
			hasOwn = true
			namesCallers = namesCallers && read.Only[0] != textOf(tool, "name")
		}
	}
	// A provider may meet the demand with a tool of its own, such as a search, and then answer in text.
	mayBeMetUnseen := hasOwn && !namesCallers && !read.None
	hasTools := len(r.Tools) > 0 || len(listOf(r.body.Get("tools"))) > 0
	if hasTools && !mayBeMetUnseen {
		r.Choice = read
	}
	parallel := r.body.Get("parallel_tool_calls")
	r.Choice.Single = isSet(parallel) && parallel.Source() == "false" || choice.Get("disable_parallel_tool_use").IsTrue()
}

// readCallingMode reads Gemini's counterpart, whose modes Google's older client sends as numbers.
func (r *Request) readCallingMode() {
	if len(r.Tools) == 0 {
		return
	}
	calling := field(field(r.body, "toolConfig"), "functionCallingConfig")
	var names []string
	for _, name := range listOf(field(calling, "allowedFunctionNames")) {
		names = append(names, name.Text)
	}
	switch strings.ToUpper(enumOf(calling.Get("mode"))) {
	case "ANY", "2":
		r.Choice = chat.ToolChoice{Required: true, Only: names}
	case "NONE", "3":
		r.Choice = chat.ToolChoice{None: true}
	case "VALIDATED":
		r.Choice = chat.ToolChoice{Only: names}
	}
}
