package lcclient

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tmc/langchaingo/llms"

	"github.com/redraft-go/redraft/internal/chat"
	"github.com/redraft-go/redraft/internal/jsontree"
)

// tooling completes what a call says of its tools with what its options say.
func (c Config) tooling(call Call, options llms.CallOptions) (chat.Tooling, error) {
	tools := call.Tools
	tools.ReAct = slices.ContainsFunc(options.StopWords, isReActStopWord)
	definitions := slices.Clone(options.Functions)
	for _, tool := range options.Tools {
		if tool.Function != nil {
			definitions = append(definitions, *tool.Function)
		}
	}
	// With no definitions, a decorator further in may be offering some.
	canCheck := tools.Refused == nil && len(definitions) > 0
	// An agent that must always call could never finish, and a typed call has no use for one.
	if canCheck && tools.Checking != chat.ByTools && !call.NeedsValue {
		tools.Choice = toolChoice(options)
	}
	isAnswer := tools.Choice.Required && !c.Checks.Empty()
	if canCheck && c.ChecksCalls || isAnswer {
		tools.Checking = chat.ByLoop
	}
	if tools.Checking == chat.Unchecked {
		return tools, nil
	}
	needsSchemas := tools.Checking == chat.ByLoop || tools.Refused != nil
	for _, definition := range definitions {
		tool := chat.Tool{Name: definition.Name}
		if definition.Parameters != nil && needsSchemas {
			var err error
			tool.Parameters, err = json.Marshal(definition.Parameters)
			if err != nil {
				return tools, fmt.Errorf("redraft: the parameters of the tool %q are not JSON: %w", tool.Name, err)
			}
		}
		tools.Offered = append(tools.Offered, tool)
	}
	return tools, nil
}

// toolChoice reads the option as OpenAI's client would send it.
func toolChoice(options llms.CallOptions) chat.ToolChoice {
	if options.ToolChoice == nil && options.FunctionCallBehavior == llms.FunctionCallBehaviorNone { //nolint:staticcheck // clients still heed it
		return chat.ToolChoice{None: true}
	}
	encoded, _ := json.Marshal(options.ToolChoice) // the client reports one that is not JSON
	return chat.ReadToolChoice(jsontree.Unambiguous(string(encoded)))
}

func callOf(call llms.ToolCall) chat.Call {
	if call.FunctionCall == nil { // it is of a kind that the client does not know
		return chat.Call{ID: call.ID, Name: call.Type}
	}
	return chat.Call{ID: call.ID, Name: call.FunctionCall.Name, Arguments: call.FunctionCall.Arguments}
}

// ToolCallOf is the reverse of callOf.
func ToolCallOf(call chat.Call) llms.ToolCall {
	return llms.ToolCall{ID: call.ID, Type: "function", FunctionCall: &llms.FunctionCall{Name: call.Name, Arguments: call.Arguments}}
}

// CallsOf returns a response's calls, a legacy function call among them.
func CallsOf(response *llms.ContentResponse) []chat.Call {
	var calls []chat.Call
	for _, choice := range answerChoices(response) {
		for _, call := range choice.ToolCalls {
			if call.FunctionCall != nil {
				calls = append(calls, callOf(call))
			}
		}
		if legacy := choice.FuncCall; legacy != nil && len(choice.ToolCalls) == 0 {
			calls = append(calls, chat.Call{Name: legacy.Name, Arguments: legacy.Arguments})
		}
	}
	return calls
}

func textOf(response *llms.ContentResponse) string {
	blocks := make([]string, 0, 4) // which stays on the stack
	for _, choice := range answerChoices(response) {
		blocks = append(blocks, choice.Content)
	}
	return strings.Join(blocks, "")
}

// withCalls returns a copy of a response with these calls in place of its own. All
// the blocks of the reply merge into choice 0, and its alternatives, which were not checked, go.
func withCalls(response *llms.ContentResponse, calls []chat.Call) *llms.ContentResponse {
	text := textOf(response)
	if len(CallsOf(response)) == 0 {
		text = "" // it was the arguments
	}
	merged := withAnswer(response, text, false)
	choice := merged.Choices[0]
	choice.Parts = slices.DeleteFunc(choice.Parts, is[llms.ToolCall])

	original := answerChoices(response)[0]
	hasParts, isLegacy := len(original.Parts) > 0, original.FuncCall != nil && len(original.ToolCalls) == 0
	choice.FuncCall = &llms.FunctionCall{Name: calls[0].Name, Arguments: calls[0].Arguments}
	if isLegacy {
		return merged
	}
	for _, call := range calls {
		made := ToolCallOf(call)
		choice.ToolCalls = append(choice.ToolCalls, made)
		if hasParts {
			choice.Parts = append(choice.Parts, made)
		}
	}
	return merged
}
