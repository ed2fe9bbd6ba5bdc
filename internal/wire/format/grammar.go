package format

import (
	"strings"

	"github.com/redraft-go/redraft/internal/graph"
	"github.com/redraft-go/redraft/internal/wire/subset"
)

// fitsGrammar reports false where a server that applies the schema as a grammar,
// as llama.cpp does, would rule out a right reply.
func fitsGrammar(body *value, schema *graph.Graph, rewrite subset.Rewrite) bool {
	offers := func(list, choice string) bool {
		return len(listOf(body.Get(list))) > 0 && textOf(body, choice) != "none"
	}
	if offers("tools", "tool_choice") || offers("functions", "function_call") {
		return false // the grammar would prevent a call
	}
	return !rewrite.ShortNumbers || !quotesLongNumber(string(sourceOf(body.Get("messages"))), schema.Stated())
}

// maxGrammarDigits is where llama.cpp's grammar ends a number, whatever the model meant to write.
const maxGrammarDigits = 16

// quotesLongNumber reports whether the messages hold a longer number than that, which the
// answer may have to repeat. The numbers of the schema, which the prompt states, do not count.
func quotesLongNumber(messages, stated string) bool {
	start := 0
	for end := range len(messages) {
		if messages[end] >= '0' && messages[end] <= '9' {
			continue
		}
		// The text opens with a bracket, so a run of digits never starts at 0.
		isLong := end-start > maxGrammarDigits && start > 0 && messages[start-1] != '.'
		if isLong && !strings.Contains(stated, messages[start:end]) {
			return true
		}
		start = end + 1
	}
	return false
}
