package langchain

import (
	"encoding/json"
	"maps"

	"github.com/tmc/langchaingo/agents"
	"github.com/tmc/langchaingo/llms"
)

// historyKey is the input in which the tool agent gets a memory's messages, as JSON.
const historyKey = "redraft:history"

// An earlierTurn is a message of the conversation before this input.
type earlierTurn struct {
	Role llms.ChatMessageType
	Text string
}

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
	var turns []earlierTurn
	for _, message := range history {
		switch role := message.GetType(); role {
		case llms.ChatMessageTypeSystem, llms.ChatMessageTypeAI, llms.ChatMessageTypeHuman:
			turns = append(turns, earlierTurn{role, message.GetContent()})
		case llms.ChatMessageTypeGeneric:
			turns = append(turns, earlierTurn{llms.ChatMessageTypeHuman, message.GetContent()})
		}
	}
	encoded, _ := json.Marshal(turns) // strings always encode
	return string(encoded)
}

func decodeHistory(input string) []earlierTurn {
	var turns []earlierTurn
	_ = json.Unmarshal([]byte(input), &turns) // only encodeHistory writes this input
	return turns
}
