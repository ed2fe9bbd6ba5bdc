package native

import (
	"bytes"
	"encoding/json"

	"github.com/redraft-go/redraft/internal/graph"
)

// These find the requests in which a schema would rule out a right reply.

// continuesReply reports whether the last message is the start of the model's own reply.
func continuesReply(body object) bool {
	messages := field[[]struct{ Role string }](body, "messages")
	return len(messages) > 0 && messages[len(messages)-1].Role == "assistant"
}

// offersTools reports whether the reply may be a tool call, which a server that
// applies the schema as a grammar would prevent.
func offersTools(body object) bool {
	offers := func(list, choice string) bool {
		return len(field[[]json.RawMessage](body, list)) > 0 && field[string](body, choice) != "none"
	}
	return offers("tools", "tool_choice") || offers("functions", "function_call")
}

// maxGrammarDigits is where llama.cpp's grammar ends a number, whatever the model meant to write.
const maxGrammarDigits = 16

// quotesLongNumber reports whether the messages hold a longer number than that,
// which the answer may have to repeat. The numbers of the schema, which the
// prompt states, do not count.
func quotesLongNumber(body object, schema *graph.Graph) bool {
	stated := []byte(schema.Source.JSON())
	text, start := body.get("messages"), 0
	for end, c := range text {
		if c >= '0' && c <= '9' {
			continue
		}
		// The text opens with a bracket, so a run of digits never starts at 0.
		if end-start > maxGrammarDigits && start > 0 && text[start-1] != '.' && !bytes.Contains(stated, text[start:end]) {
			return true
		}
		start = end + 1
	}
	return false
}
