package langchain

import (
	"context"
	"maps"

	"github.com/tmc/langchaingo/agents"
	"github.com/tmc/langchaingo/llms"
	"github.com/tmc/langchaingo/memory"
	lcschema "github.com/tmc/langchaingo/schema"

	"github.com/redraft-go/redraft/internal/chat"
	"github.com/redraft-go/redraft/internal/lcclient"
)

// historyKey is the input in which the tool agent gets a memory's messages, as JSON.
const historyKey = "redraft:history"

// withTextHistory returns the inputs with a memory's messages as text, which is
// all that an executor takes. The tool agent also gets them as turns.
func withTextHistory(inputs map[string]any, a agents.Agent) (map[string]any, error) {
	converted := maps.Clone(inputs)
	for key, input := range inputs {
		history, ok := input.([]llms.ChatMessage)
		if !ok {
			continue
		}
		text, err := llms.GetBufferString(history, "Human", "AI")
		if err != nil {
			return nil, err
		}
		converted[key] = text
		if traitsOf(a).takesReasks {
			converted[historyKey] = encodeHistory(history)
		}
	}
	return converted, nil
}

// encodeHistory leaves out tool results. Memory keeps no calls, and providers refuse a result without one.
func encodeHistory(history []llms.ChatMessage) string {
	var turns []chat.Said
	for _, message := range history {
		if role := lcclient.RoleOf(message.GetType()); role != chat.RoleTool {
			turns = append(turns, chat.Said{Role: role, Text: message.GetContent()})
		}
	}
	return encodeInput(turns)
}

// messagesBehind returns the messages of a stock memory that gives them as one text, or nil.
// That text cannot tell who spoke, since the model may write "Human:" too.
func messagesBehind(ctx context.Context, m lcschema.Memory) []llms.ChatMessage {
	var buffer *memory.ConversationBuffer
	switch m := m.(type) {
	case *memory.ConversationBuffer:
		buffer = m
	case *memory.ConversationWindowBuffer:
		buffer = &m.ConversationBuffer
	case *memory.ConversationTokenBuffer:
		buffer = &m.ConversationBuffer
	}
	if buffer == nil || buffer.ReturnMessages {
		return nil
	}
	messages, _ := buffer.ChatHistory.Messages(ctx) // a history that cannot be read supports no value
	return messages
}

// userWordsIn returns what the user said, if an input is a memory's messages.
func userWordsIn(input any) []string {
	history, _ := input.([]llms.ChatMessage)
	var words []string
	for _, message := range history {
		if lcclient.RoleOf(message.GetType()) == chat.RoleUser {
			words = append(words, message.GetContent())
		}
	}
	return words
}
