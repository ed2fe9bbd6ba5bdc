package lcclient

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/tmc/langchaingo/llms"

	"github.com/redraft-go/redraft/internal/chat"
	"github.com/redraft-go/redraft/internal/unwrap"
	"github.com/redraft-go/redraft/internal/wire"
)

// turnPrefix opens the data of the part in which a wire.Turn rides from a response
// to the next request. That part is an llms.RedactedThinkingContent, which every
// loop that replays AssistantMessage already keeps unread. So a hook needs no state.
const turnPrefix = "redraft-turn:"

// takeTurns returns the messages without those parts, which no client can send,
// and a Turn for each message that calls tools.
func takeTurns(messages []llms.MessageContent) ([]llms.MessageContent, []wire.Turn) {
	var history []wire.Turn
	messages = slices.Clone(messages)
	for i, message := range messages {
		if !slices.ContainsFunc(message.Parts, isTurn) && !slices.ContainsFunc(message.Parts, is[llms.ToolCall]) {
			continue
		}
		var turn wire.Turn
		if at := slices.IndexFunc(message.Parts, isTurn); at >= 0 {
			data := strings.TrimPrefix(message.Parts[at].(llms.RedactedThinkingContent).Data, turnPrefix)
			_ = json.Unmarshal([]byte(data), &turn) // the provider says what a damaged turn lacks
			messages[i].Parts = slices.DeleteFunc(slices.Clone(message.Parts), isTurn)
		}
		calls := 0
		for _, part := range message.Parts {
			if call, ok := part.(llms.ToolCall); ok && call.FunctionCall != nil {
				if calls == len(turn.Calls) {
					turn.Calls = append(turn.Calls, wire.TurnCall{})
				}
				turn.Calls[calls].Arguments = call.FunctionCall.Arguments
				calls++
			}
		}
		if calls > 0 {
			turn.Calls = turn.Calls[:calls]
			history = append(history, turn)
		}
	}
	return messages, history
}

func isTurn(part llms.ContentPart) bool {
	redacted, ok := part.(llms.RedactedThinkingContent)
	return ok && strings.HasPrefix(redacted.Data, turnPrefix)
}

// withTurn returns a copy of the response with what the client lost of it.
func withTurn(response *llms.ContentResponse, turn wire.Turn) *llms.ContentResponse {
	if turn.Misread && len(answerChoices(response)) > 0 {
		response = asMeant(response, turn)
	}
	if response == nil || len(turn.Calls) == 0 && len(turn.ThinkingSignatures) == 0 {
		return response
	}
	restored := &llms.ContentResponse{}
	calls, signatures := turn.Calls, turn.ThinkingSignatures
	for _, original := range response.Choices {
		if original == nil {
			continue
		}
		choice := *original
		restored.Choices = append(restored.Choices, &choice)
		if len(choice.Parts) != 1 { // only Anthropic's client has blocks to mend, one to a choice
			continue
		}
		switch part := choice.Parts[0].(type) {
		case llms.ToolCall:
			if len(calls) > 0 {
				restoreArguments(&choice, part, calls[0].Arguments)
				calls = calls[1:]
			}
		case llms.ThinkingContent:
			if len(signatures) > 0 {
				restoreSignature(&choice, part, signatures[0])
				signatures = signatures[1:]
			}
		}
	}
	// Parts on one of several alternatives would make them read as blocks of one reply.
	if turn.MustReplay() && len(restored.Choices) == 1 {
		data, _ := json.Marshal(turn) // it holds strings and JSON that was parsed
		carrier := llms.RedactedThinkingContent{Data: turnPrefix + string(data)}
		restored.Choices[0].Parts = append([]llms.ContentPart{carrier}, restored.AssistantMessage().Parts...)
	}
	return restored
}

// asMeant returns the response's first choice, with the text and the calls that the hook has read.
func asMeant(response *llms.ContentResponse, turn wire.Turn) *llms.ContentResponse {
	choice := *answerChoices(response)[0]
	choice.Content, choice.ToolCalls = turn.Text, nil
	for _, call := range turn.Calls {
		choice.ToolCalls = append(choice.ToolCalls, ToolCallOf(chat.Call{ID: call.ID, Name: call.Name, Arguments: call.Arguments}))
		choice.FuncCall = choice.ToolCalls[0].FunctionCall
	}
	return &llms.ContentResponse{Choices: []*llms.ContentChoice{&choice}}
}

// RestoresSignatures reports whether llm is Anthropic's client with its hook as the HTTP client, so that
// streamed thinking keeps its signatures. A cache does not count, since it would keep a reply without them.
func RestoresSignatures(llm llms.Model) bool {
	return isSetAt(reflect.ValueOf(unwrap.Innermost(llm)), "client.httpClient.Transport.restoresSignatures")
}

func restoreArguments(choice *llms.ContentChoice, call llms.ToolCall, exact string) {
	if call.FunctionCall == nil || !wire.Differ(call.FunctionCall.Arguments, exact) {
		return
	}
	call.FunctionCall = &llms.FunctionCall{Name: call.FunctionCall.Name, Arguments: exact}
	choice.Parts, choice.ToolCalls = []llms.ContentPart{call}, []llms.ToolCall{call}
}

func restoreSignature(choice *llms.ContentChoice, thinking llms.ThinkingContent, signature string) {
	thinking.Signature = signature
	choice.Parts = []llms.ContentPart{thinking}
	choice.GenerationInfo = maps.Clone(choice.GenerationInfo)
	if choice.GenerationInfo != nil {
		choice.GenerationInfo["ThinkingSignature"] = signature
	}
}
