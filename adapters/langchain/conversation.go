package langchain

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/tmc/langchaingo/llms"
	lcschema "github.com/tmc/langchaingo/schema"

	"github.com/redraft-go/redraft/internal/effect"
	"github.com/redraft-go/redraft/internal/prompt"
	"github.com/redraft-go/redraft/internal/quote"
	"github.com/redraft-go/redraft/middleware/problem"
)

// A turn is an assistant message with tool calls. It rides in the log of its
// first action, so that the agent can replay it from the executor's steps alone.
type turn []turnPart

// A turnPart has exactly one of its kinds set. It does not use langchaingo's own
// JSON, which cannot read back every part that it writes.
type turnPart struct {
	Text      string `json:"text,omitempty"`
	Thinking  string `json:"thinking,omitempty"`
	Signature string `json:"signature,omitempty"`
	Redacted  string `json:"redacted,omitempty"`
	CallID    string `json:"call_id,omitempty"`
	Tool      string `json:"tool,omitempty"`
	Arguments string `json:"arguments,omitempty"`
}

func newTurn(response *llms.ContentResponse, firstStep int) turn {
	var t turn
	for _, part := range response.AssistantMessage().Parts {
		switch part := part.(type) {
		case llms.TextContent:
			t = append(t, turnPart{Text: part.Text})
		case llms.ThinkingContent:
			t = append(t, turnPart{Thinking: part.Thinking, Signature: part.Signature})
		case llms.RedactedThinkingContent:
			t = append(t, turnPart{Redacted: part.Data})
		case llms.ToolCall:
			if call := part.FunctionCall; call != nil {
				t = append(t, callPart(part.ID, call.Name, call.Arguments, firstStep))
				firstStep++
			}
		}
	}
	return t
}

// callPart makes up an id for the clients that give none.
func callPart(id, tool, arguments string, step int) turnPart {
	return turnPart{CallID: cmp.Or(id, fmt.Sprintf("call_%d", step)), Tool: tool, Arguments: arguments}
}

func (t turn) actions() []lcschema.AgentAction {
	var actions []lcschema.AgentAction
	for _, part := range t {
		if part.CallID != "" {
			actions = append(actions, lcschema.AgentAction{Tool: part.Tool, ToolInput: part.Arguments, ToolID: part.CallID})
		}
	}
	if encoded, err := json.Marshal(t); err == nil && len(actions) > 0 {
		actions[0].Log = string(encoded)
	}
	return actions
}

// turnAt returns the turn that starts at step i. A step that this agent did not
// make stands for a turn of its own.
func turnAt(steps []lcschema.AgentStep, i int) turn {
	var t turn
	action := steps[i].Action
	if json.Unmarshal([]byte(action.Log), &t) == nil {
		if calls := len(t.actions()); calls > 0 && i+calls <= len(steps) {
			return t
		}
	}
	return turn{callPart(action.ToolID, action.Tool, action.ToolInput, i)}
}

func (t turn) message() llms.MessageContent {
	m := llms.MessageContent{Role: llms.ChatMessageTypeAI}
	for _, part := range t {
		switch {
		case part.CallID != "":
			call := &llms.FunctionCall{Name: cmp.Or(part.Tool, "unnamed"), Arguments: replayable(part.Arguments)}
			m.Parts = append(m.Parts, llms.ToolCall{ID: part.CallID, Type: "function", FunctionCall: call})
		case part.Redacted != "":
			m.Parts = append(m.Parts, llms.RedactedThinkingContent{Data: part.Redacted})
		case part.Thinking != "" || part.Signature != "":
			m.Parts = append(m.Parts, llms.ThinkingContent{Thinking: part.Thinking, Signature: part.Signature})
		case strings.TrimSpace(part.Text) != "":
			m.Parts = append(m.Parts, llms.TextPart(part.Text))
		}
	}
	return m
}

// replayable makes arguments a JSON object: clients and servers refuse a history with anything else.
func replayable(arguments string) string {
	trimmed := strings.TrimSpace(arguments)
	switch {
	case trimmed == "" || trimmed == "null":
		return "{}"
	case trimmed[0] == '{' && json.Valid([]byte(trimmed)):
		return arguments
	}
	return `{"input":` + quote.String(arguments) + `}`
}

// conversation rebuilds the messages: one assistant turn with all its calls, then
// one message per result, the shape that both OpenAI's and Anthropic's client carry.
func (a *toolAgent) conversation(steps []lcschema.AgentStep, inputs map[string]string) []llms.MessageContent {
	reasks := decodeReasks(inputs[reasksKey])
	var messages []llms.MessageContent
	say := func(role llms.ChatMessageType, text string) {
		if strings.TrimSpace(text) == "" {
			return
		}
		// A mend follows the question with no answer between, and some providers insist on alternate turns.
		if last := len(messages) - 1; last >= 0 && role == llms.ChatMessageTypeHuman && messages[last].Role == role {
			text = prompt.Join(fmt.Sprint(messages[last].Parts[0]), text)
			messages = messages[:last]
		}
		messages = append(messages, llms.TextParts(role, text))
	}
	sayReasks := func(step int) {
		for _, r := range reasks {
			if r.Step == step {
				say(llms.ChatMessageTypeAI, r.Output)
				say(llms.ChatMessageTypeHuman, r.Message)
			}
		}
	}
	say(llms.ChatMessageTypeSystem, a.settings.systemPrompt)
	history := cmp.Or(inputs["history"], inputs["chat_history"])
	if history != "" {
		history = "The conversation so far:\n" + prompt.Fence(history)
	}
	say(llms.ChatMessageTypeHuman, prompt.Join(history, inputs[defaultInputKey]))

	for i := 0; i < len(steps); {
		sayReasks(i)
		t := turnAt(steps, i)
		messages = append(messages, t.message())
		for _, action := range t.actions() {
			result := llms.ToolCallResponse{ToolCallID: action.ToolID, Name: action.Tool, Content: a.observation(steps[i])}
			messages = append(messages, llms.MessageContent{Role: llms.ChatMessageTypeTool, Parts: []llms.ContentPart{result}})
			i++
		}
	}
	sayReasks(len(steps))
	return messages
}

// observation replaces the executor's fixed sentence for an unknown tool with a problem.
func (a *toolAgent) observation(step lcschema.AgentStep) string {
	const nameBytes = 80
	var names []string
	for _, t := range a.tools {
		names = append(names, t.Name())
	}
	if effect.Among(names, step.Action.Tool) {
		return step.Observation
	}
	hint := "Call one of these instead: " + strings.Join(names, ", ") + "."
	if len(names) == 0 {
		hint = "Answer without tools."
	}
	p := problem.New(problem.NotFound, "There is no tool named "+quote.String(quote.Clip(step.Action.Tool, nameBytes))+".", hint)
	p.Title = "Unknown tool"
	return p.Render()
}
