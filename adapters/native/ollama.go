package native

import (
	"encoding/json"

	"github.com/redraft-go/redraft/internal/graph"
	"github.com/redraft-go/redraft/internal/subset"
)

func setFormat(body *object, schema *graph.Graph) bool {
	if offersTools(*body) {
		return false
	}
	rewrite, ok := subset.Ollama(schema)
	if !ok || rewrite.ShortNumbers && quotesLongNumber(*body, schema) {
		return false
	}
	body.set("format", rewrite.Schema)
	return true
}

func observeOllama(event []byte, seen *observation) {
	var response struct {
		Error      json.RawMessage
		Done       bool
		DoneReason string `json:"done_reason"`
	}
	_ = json.Unmarshal(event, &response) // what does not decode says nothing
	seen.fail(response.Error)
	seen.finish(response.DoneReason)
	seen.began = seen.began || seen.fault == nil // it sends no line before its first token
	seen.ended = seen.ended || response.Done
}
