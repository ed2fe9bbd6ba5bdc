package langchain

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tmc/langchaingo/llms"
	lcschema "github.com/tmc/langchaingo/schema"

	"github.com/redraft-go/redraft/internal/chat"
	"github.com/redraft-go/redraft/internal/graph"
	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/internal/scope"
	"github.com/redraft-go/redraft/internal/text/quote"
	"github.com/redraft-go/redraft/middleware/problem"
)

// messages is a conversation that is being built.
type messages []llms.MessageContent

// say adds a text, and keeps to alternate turns, on which some providers insist.
func (m *messages) say(role llms.ChatMessageType, text string) {
	if strings.TrimSpace(text) == "" {
		return
	}
	last := len(*m) - 1
	switch {
	case last >= 0 && (*m)[last].Role == role && len((*m)[last].Parts) == 1:
		text = chat.Paragraphs(fmt.Sprint((*m)[last].Parts[0]), text)
		*m = (*m)[:last]
	case last >= 0 && (*m)[last].Role == llms.ChatMessageTypeTool && role == llms.ChatMessageTypeHuman:
		m.say(llms.ChatMessageTypeAI, chat.NoReply)
	}
	*m = append(*m, llms.TextParts(role, text))
}

// conversation rebuilds the messages that led to the steps, and those of the steps.
func (s *step) conversation(ctx context.Context, steps []lcschema.AgentStep) []llms.MessageContent {
	var m messages
	reasks := decodeReasks(s.inputs[reasksKey])
	sayReasks := func(step int) {
		for _, r := range reasks {
			if r.Step == step {
				m.say(llms.ChatMessageTypeAI, r.Output)
				m.say(llms.ChatMessageTypeHuman, r.Message)
			}
		}
	}
	m.say(llms.ChatMessageTypeSystem, s.settings.systemPrompt)
	if encoded, asTurns := s.inputs[historyKey]; asTurns {
		for _, earlier := range decodeHistory(encoded) {
			m.say(earlier.Role, earlier.Text)
		}
	} else if history := cmp.Or(s.inputs["history"], s.inputs["chat_history"]); history != "" {
		m.say(llms.ChatMessageTypeHuman, "The conversation so far:\n"+chat.Fence(history))
	}
	m.say(llms.ChatMessageTypeHuman, s.inputs[defaultInputKey])

	for _, t := range turnsOf(steps) {
		sayReasks(t.start)
		m = append(m, s.replayed(ctx, t.turn).message())
		m = append(m, s.results(ctx, t)...)
	}
	sayReasks(len(steps))
	return m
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
func (a *toolAgent) results(ctx context.Context, t takenTurn) []llms.MessageContent {
	var parts []llms.ContentPart
	for i, action := range t.actions() {
		parts = append(parts, llms.ToolCallResponse{ToolCallID: action.ToolID, Name: a.offeredName(action.Tool), Content: a.observation(ctx, t.steps[i])})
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

// observation is a step's result as the model reads it. The step keeps the full problem, for the program.
func (a *toolAgent) observation(ctx context.Context, step lcschema.AgentStep) string {
	result, tool := step.Observation, step.Action.Tool
	if _, known := a.find(tool); !known {
		// The executor has only a fixed sentence for this.
		detail, hint := chat.UnknownTool(tool, a.offered)
		p := problem.New(problem.NotFound, detail, hint)
		p.Title = "Unknown tool"
		result = p.Render()
	}
	if a.settings.fullProblems || scope.Of(ctx).Memory.Succeeded(tool, result) {
		return result
	}
	return problem.Shorten(result, a.offeredName(tool))
}
