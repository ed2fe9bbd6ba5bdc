package langchain

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tmc/langchaingo/llms"
	lcschema "github.com/tmc/langchaingo/schema"

	"github.com/redraft-go/redraft/internal/chat"
	"github.com/redraft-go/redraft/internal/exchange"
	"github.com/redraft-go/redraft/internal/graph"
	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/internal/lcclient"
	"github.com/redraft-go/redraft/internal/text/quote"
)

// conversation rebuilds the messages that led to the steps, and those of the steps.
func (s *step) conversation(ctx context.Context, steps []lcschema.AgentStep) []llms.MessageContent {
	opening := chat.Conversation{}.Edit()
	opening.Say(chat.RoleSystem, s.config.systemPrompt)
	if encoded, asTurns := s.inputs[historyKey]; asTurns {
		for _, earlier := range decodeInput[chat.Said](encoded) {
			opening.Say(earlier.Role, earlier.Text)
		}
	} else if history := cmp.Or(s.inputs["history"], s.inputs["chat_history"]); history != "" {
		opening.Say(chat.RoleUser, "The conversation so far:\n"+chat.Fence(history))
	}
	opening.Say(chat.RoleUser, s.inputs[defaultInputKey])

	messages, reasks := lcclient.Apply(nil, opening), decodeInput[reask](s.inputs[reasksKey])
	for _, t := range turnsOf(steps) {
		messages = withReasks(messages, reasks, t.start)
		messages = append(messages, s.replayed(ctx, t.turn).message())
		messages = append(messages, s.results(t)...)
	}
	return withReasks(messages, reasks, len(steps))
}

// withReasks adds the feedback that was given after so many steps.
func withReasks(messages []llms.MessageContent, reasks []reask, steps int) []llms.MessageContent {
	for _, r := range reasks {
		if r.Step == steps {
			edit := lcclient.Read(messages).Edit()
			edit.Ask(r.ask(), chat.NewTurns)
			messages = lcclient.Apply(messages, edit)
		}
	}
	return messages
}

// replayed returns a turn with its calls as providers take them in a history.
func (a *toolAgent) replayed(ctx context.Context, t turn) turn {
	t = slices.Clone(t)
	for i, part := range t {
		if part.CallID != "" {
			t[i].Tool, t[i].Arguments = a.offeredName(part.Tool), a.replayable(ctx, part.Tool, part.Arguments)
		}
	}
	return t
}

// replayable makes arguments a JSON object, since clients and servers refuse a
// history with anything else. Those that the tool repaired stand as it read them.
func (a *toolAgent) replayable(ctx context.Context, tool, arguments string) string {
	trimmed := strings.TrimSpace(arguments)
	switch {
	case trimmed == "" || trimmed == "null":
		return "{}"
	case trimmed[0] == '{' && json.Valid([]byte(trimmed)):
		return arguments
	}
	input := quote.String(arguments)
	if i, ok := a.find(tool); ok && schemaOf(a.tools[i]) != nil {
		parts := schemaOf(a.tools[i])
		read, _ := parts.Read(ctx, arguments) // an ended context is the request's to report
		_, wraps := graph.ToolRoot(parts.Graph)
		switch {
		case read != nil && wraps:
			input = read.JSON()
		case read != nil && read.Kind == jsontree.Object:
			return read.JSON()
		}
	}
	return `{"` + graph.SoleArgument + `":` + input + `}`
}

// results returns the messages that answer a turn's calls. OpenAI's and Anthropic's
// clients carry one result to a message, and Gemini wants them all in one.
func (a *toolAgent) results(t takenTurn) []llms.MessageContent {
	var parts []llms.ContentPart
	for i, action := range t.actions() {
		parts = append(parts, llms.ToolCallResponse{ToolCallID: action.ToolID, Name: a.offeredName(action.Tool), Content: a.observation(t.steps[i])})
	}
	if strings.HasPrefix(a.client, "googleai") {
		return []llms.MessageContent{{Role: llms.ChatMessageTypeTool, Parts: parts}}
	}
	results := make([]llms.MessageContent, len(parts))
	for i := range parts {
		results[i] = llms.MessageContent{Role: llms.ChatMessageTypeTool, Parts: parts[i : i+1 : i+1]}
	}
	return results
}

// observation is a step's result. For an unknown tool the executor has only a fixed sentence.
func (a *toolAgent) observation(step lcschema.AgentStep) string {
	if _, known := a.find(step.Action.Tool); !known {
		return exchange.UnknownTool(step.Action.Tool, a.offered).Render()
	}
	return step.Observation
}
