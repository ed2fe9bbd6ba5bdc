package middleware

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tmc/langchaingo/llms"

	"github.com/redraft-go/redraft/internal/chat"
	"github.com/redraft-go/redraft/internal/option"
)

// WithToolCallChecks checks each tool call against the request's llms.WithTools
// before the app sees it. Arguments are repaired as any output is, and a call that
// still fails is asked for again, under the cap, while the good calls beside it
// are kept. An unknown name, and a call written as text, get feedback too.
//
// The model may decline to correct a call. It is then left out, and if no other
// remains, the model's words are the answer. Giving up is a *RejectedError with no
// calls, or under WithSalvage the good ones. A tool's schema that does not compile is an error.
func WithToolCallChecks() ModelOption {
	return option.Set(func(s *modelSettings) { s.checksCalls = true })
}

// callChecks returns the checks for one request's tool calls, or nil.
func (m *model) callChecks(request llms.CallOptions) (*chat.Checks, error) {
	checks := option.Apply(chat.Checks{}, m.options) // the tool agent's
	if !m.checksCalls && !checks.LeavesCallsToTools {
		return nil, nil
	}
	if m.checksCalls && checks.Refused == nil {
		checks.LeavesCallsToTools = false
	}
	definitions := slices.Clone(request.Functions)
	for _, tool := range request.Tools {
		if tool.Function != nil {
			definitions = append(definitions, *tool.Function)
		}
	}
	needsSchemas := !checks.LeavesCallsToTools || checks.Refused != nil
	for _, definition := range definitions {
		tool := chat.Tool{Name: definition.Name}
		if definition.Parameters != nil && needsSchemas {
			var err error
			tool.Parameters, err = json.Marshal(definition.Parameters)
			if err != nil {
				return nil, fmt.Errorf("redraft: the parameters of the tool %q are not JSON: %w", tool.Name, err)
			}
		}
		checks.Tools = append(checks.Tools, tool)
	}
	if checks.Tools == nil && !checks.LeavesCallsToTools {
		return nil, nil // a decorator further in may be offering some
	}
	return &checks, nil
}

func callOf(call llms.ToolCall) chat.Call {
	return chat.Call{ID: call.ID, Name: call.FunctionCall.Name, Arguments: call.FunctionCall.Arguments}
}

// callsOf returns a response's calls, a legacy function call among them.
func callsOf(response *llms.ContentResponse) []chat.Call {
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
	var text strings.Builder
	for _, choice := range answerChoices(response) {
		text.WriteString(choice.Content)
	}
	return text.String()
}

// withCalls returns a copy of a response with these calls in place of its own. All
// the blocks of the reply merge into choice 0, and its alternatives, which were not checked, go.
func withCalls(response *llms.ContentResponse, calls []chat.Call) *llms.ContentResponse {
	text := textOf(response)
	if len(callsOf(response)) == 0 {
		text = "" // it was the arguments
	}
	merged := withAnswer(response, text, false)
	choice := merged.Choices[0]
	choice.Parts = slices.DeleteFunc(choice.Parts, isToolCall)

	original := answerChoices(response)[0]
	hasParts, isLegacy := len(original.Parts) > 0, original.FuncCall != nil && len(original.ToolCalls) == 0
	choice.FuncCall = &llms.FunctionCall{Name: calls[0].Name, Arguments: calls[0].Arguments}
	if isLegacy {
		return merged
	}
	for _, call := range calls {
		made := llms.ToolCall{ID: call.ID, Type: "function", FunctionCall: &llms.FunctionCall{Name: call.Name, Arguments: call.Arguments}}
		choice.ToolCalls = append(choice.ToolCalls, made)
		if hasParts {
			choice.Parts = append(choice.Parts, made)
		}
	}
	return merged
}
