package native

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/redraft-go/redraft/internal/graph"
	"github.com/redraft-go/redraft/internal/subset"
	"github.com/redraft-go/redraft/internal/wire"
)

// maxRefusal is the length past which no more of a streamed refusal is kept.
const maxRefusal = 16 << 10

// setResponseFormat replaces JSON mode or a schema set on the client, since the
// call's schema is the one that the reply is checked against.
func setResponseFormat(body *object, schema *graph.Graph) bool {
	if offersTools(*body) {
		return false
	}
	rewrite, ok := subset.OpenAI(schema)
	if !ok || rewrite.ShortNumbers && quotesLongNumber(*body, schema) {
		return false
	}
	const format = `{"type":"json_schema","json_schema":{"name":"response","strict":%t,"schema":%s}}`
	body.set("response_format", fmt.Appendf(nil, format, rewrite.Strict, rewrite.Schema))
	return true
}

func replayOpenAI(body *object, history []wire.Turn) bool {
	if !slices.ContainsFunc(history, wire.Turn.MustReplay) {
		return false
	}
	layout := callLayout{
		messages: "messages",
		calls:    "tool_calls",
		isCall:   func(object) bool { return true },
		editTurn: func(message *object, turn wire.Turn) bool {
			return turn.Reasoning != nil && message.supply("reasoning_content", jsonString(*turn.Reasoning))
		},
	}
	return replayCalls(body, history, layout, func(item *object, call wire.TurnCall) bool {
		return call.ExtraContent != nil && item.supply("extra_content", call.ExtraContent)
	})
}

// An openAIMessage is a whole message, or one delta of a stream.
type openAIMessage struct {
	Content, Refusal, Reasoning string
	ReasoningContent            *string `json:"reasoning_content"`
	ToolCalls                   []struct {
		ID           string
		Function     struct{ Name string }
		ExtraContent *json.RawMessage `json:"extra_content"`
	} `json:"tool_calls"`
}

// observeOpenAI reads the first choice, which is the reply.
func observeOpenAI(event []byte, seen *observation) {
	if string(event) == "[DONE]" {
		seen.ended = true
		return
	}
	var response struct {
		Error   json.RawMessage
		Groq    struct{ Error json.RawMessage } `json:"x_groq"`
		Choices []struct {
			Index          int
			Message, Delta openAIMessage
			FinishReason   string          `json:"finish_reason"`
			Error          json.RawMessage // OpenRouter's
		}
	}
	_ = json.Unmarshal(event, &response) // what does not decode says nothing
	seen.fail(response.Error)
	seen.fail(response.Groq.Error)
	for _, choice := range response.Choices {
		if choice.Index != 0 {
			continue
		}
		choice.Message.observe(seen)
		choice.Delta.observe(seen)
		seen.fail(choice.Error)
		seen.finish(choice.FinishReason)
		return
	}
}

func (m openAIMessage) observe(seen *observation) {
	if len(seen.Refusal) < maxRefusal {
		seen.Refusal += m.Refusal
	}
	seen.Refused = seen.Refused || seen.Refusal != ""
	if m.ReasoningContent != nil {
		if seen.reasoning == nil {
			seen.reasoning = []byte{}
		}
		seen.reasoning = append(seen.reasoning, *m.ReasoningContent...)
	}
	for _, call := range m.ToolCalls {
		// Gemini gives every call of a stream the index 0, so a name marks the start of one.
		last := len(seen.calls) - 1
		continues := last >= 0 && call.Function.Name == "" && (call.ID == "" || call.ID == seen.calls[last].id)
		if !continues {
			seen.calls = append(seen.calls, seenCall{id: call.ID})
			last++
		}
		if call.ExtraContent != nil {
			seen.calls[last].ExtraContent = *call.ExtraContent
		}
	}
	wrote := m.Content != "" || m.Reasoning != "" || len(seen.reasoning) > 0 || len(seen.calls) > 0
	seen.began = seen.began || wrote || seen.Refused
}
