package langchain

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tmc/langchaingo/llms"
	lcschema "github.com/tmc/langchaingo/schema"

	"github.com/redraft-go/redraft/internal/chat"
	"github.com/redraft-go/redraft/internal/lcclient"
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
	// Mends goes with a call. It counts the asks for corrected arguments that led to it.
	Mends int `json:"mends,omitempty"`
}

func newTurn(response *llms.ContentResponse, done []lcschema.AgentStep) turn {
	var t turn
	ids := usedIDs{}
	for _, step := range done {
		ids[step.Action.ToolID] = true
	}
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
				t = append(t, turnPart{CallID: ids.unique(part.ID), Tool: call.Name, Arguments: call.Arguments})
			}
		}
	}
	return t
}

type usedIDs map[string]bool

// unique returns the id, or a new one if it is empty or taken. Some servers give
// none, others start again in every reply, and providers refuse a history with
// one twice. Nine letters and digits is the form that Mistral insists on.
func (used usedIDs) unique(id string) string {
	for n := len(used); id == "" || used[id]; n++ {
		id = fmt.Sprintf("call%05d", n)
	}
	used[id] = true
	return id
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
	return turn{{CallID: cmp.Or(action.ToolID, fmt.Sprintf("step%05d", i)), Tool: action.Tool, Arguments: action.ToolInput}}
}

// A takenTurn is a turn with the steps that its calls became.
type takenTurn struct {
	turn
	start int // the index of its first step
	steps []lcschema.AgentStep
}

func turnsOf(steps []lcschema.AgentStep) []takenTurn {
	var turns []takenTurn
	for i := 0; i < len(steps); {
		t := turnAt(steps, i)
		end := i + len(t.actions())
		turns = append(turns, takenTurn{turn: t, start: i, steps: steps[i:end]})
		i = end
	}
	return turns
}

func (t turn) mends() int {
	return slices.MaxFunc(t, func(a, b turnPart) int { return a.Mends - b.Mends }).Mends
}

func (t turn) hasThinking() bool {
	return slices.ContainsFunc(t, func(p turnPart) bool { return p.Thinking != "" || p.Signature != "" || p.Redacted != "" })
}

func (t turn) message() llms.MessageContent {
	m := llms.MessageContent{Role: llms.ChatMessageTypeAI}
	for _, part := range t {
		switch {
		case part.CallID != "":
			m.Parts = append(m.Parts, lcclient.ToolCallOf(chat.Call{ID: part.CallID, Name: part.Tool, Arguments: part.Arguments}))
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
