package langchain

import (
	"encoding/json"
	"maps"

	"github.com/tmc/langchaingo/agents"
	"github.com/tmc/langchaingo/llms"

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
	encoded, _ := json.Marshal(turns) // strings always encode
	return string(encoded)
}

func decodeHistory(input string) []chat.Said {
	var turns []chat.Said
	_ = json.Unmarshal([]byte(input), &turns) // only encodeHistory writes this input
	return turns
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
