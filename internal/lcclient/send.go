package lcclient

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"

	"github.com/tmc/langchaingo/llms"

	"github.com/redraft-go/redraft/internal/scope"
	"github.com/redraft-go/redraft/internal/wire"
)

// send makes one request, and makes up for what the client loses on the way out and
// on the way back. It also returns what a hook or an error told of the reply's end.
func send(ctx context.Context, client llms.Model, messages []llms.MessageContent, options []llms.CallOption) (*llms.ContentResponse, wire.Dropped, error) {
	if _, wrapped := findWrapped(client); wrapped { // the wrapper next to the client does all this
		response, err := client.GenerateContent(ctx, messages, options...)
		return response, wire.Dropped{}, err
	}
	call := scope.Of(ctx).Request
	messages, call.History = takeTurns(messages)
	response, err := client.GenerateContent(ctx, messages, options...)
	end, turn := call.Dropped(), call.Turn()
	if err != nil {
		end.Empty = turn != nil && turn.Empty && end == wire.Dropped{}
		return nil, end.With(endingInError(err)), err
	}
	resolved := CallOptions(options)
	switch {
	case turn != nil:
		response = withTurn(response, *turn)
	case lacksEnding(response, resolved, call):
		end = end.With(wire.Unfinished())
	case reachedLimit(response, resolved):
		end.CutOff = true
	}
	if response != nil && wantsSeveral(resolved) { // the caller is owed each of them whole
		for _, choice := range response.Choices {
			end = end.With(endingOf(cmp.Or(choice, &llms.ContentChoice{})))
		}
	}
	end.Rounded = mayBeRounded(response, turn)
	return response, end, nil
}

// reachedLimit reports whether a reply that gives no stop reason, as Ollama's client
// never does, has used all the tokens that it was allowed.
func reachedLimit(response *llms.ContentResponse, options llms.CallOptions) bool {
	choices := answerChoices(response)
	if options.MaxTokens <= 0 || len(choices) != 1 || choices[0].StopReason != "" {
		return false
	}
	return usageOf(choices[0].GenerationInfo).OutputTokens >= options.MaxTokens && !closesItself(choices[0])
}

// lacksEnding reports whether a stream seems to have stopped short, where no hook
// saw it. Several clients return such a stream as a success. Its last events bring
// the finish reason and the usage, and a whole reply has at least one of the two.
func lacksEnding(response *llms.ContentResponse, options llms.CallOptions, call *wire.Call) bool {
	choices := answerChoices(response)
	// closesItself reads the whole reply, so it comes last.
	return len(choices) == 1 && lacksLastEvents(choices[0], options, call) && !closesItself(choices[0])
}

// lacksLastEvents reports whether a streamed choice has neither a finish reason nor its usage.
func lacksLastEvents(choice *llms.ContentChoice, options llms.CallOptions, call *wire.Call) bool {
	if choice.StopReason == "FinishReasonUnspecified" { // Google's counts come with every chunk
		return true
	}
	if choice.StopReason != "" || usageOf(choice.GenerationInfo).OutputTokens > 0 {
		return false
	}
	streamed := options.StreamingFunc != nil || options.StreamingReasoningFunc != nil
	switch madeBy(choice) {
	case openAIClient, mistralClient, bedrockClient:
		return streamed
	case ollamaClient: // it always streams, and returns no text for a short stream that it was asked for
		return call.Schema != nil || streamed && choice.Content == ""
	}
	return false
}

// closesItself reports whether a reply shows by its own brackets that it is whole.
func closesItself(choice *llms.ContentChoice) bool {
	text := choice.Content
	if n := len(choice.ToolCalls); n > 0 && choice.ToolCalls[n-1].FunctionCall != nil {
		text = choice.ToolCalls[n-1].FunctionCall.Arguments
	}
	text = strings.TrimSpace(text)
	return (strings.HasPrefix(text, "{") || strings.HasPrefix(text, "[")) && json.Valid([]byte(text))
}

// mayBeRounded reports whether a tool call may have lost digits that no hook restored.
// Gemini's arguments are float64 in its API itself, so its hook has none to restore.
func mayBeRounded(response *llms.ContentResponse, turn *wire.Turn) bool {
	next := 0
	for _, choice := range answerChoices(response) {
		for _, call := range choice.ToolCalls {
			exact := turn != nil && next < len(turn.Calls) && json.Valid([]byte(turn.Calls[next].Arguments))
			next++
			if !exact && madeBy(choice).rounds() && call.FunctionCall != nil && wire.MayBeRounded(call.FunctionCall.Arguments) {
				return true
			}
		}
	}
	return false
}
