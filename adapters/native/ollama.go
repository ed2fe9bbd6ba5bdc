package native

import (
	"encoding/json"

	"github.com/redraft-go/redraft/internal/graph"
	"github.com/redraft-go/redraft/internal/subset"
	"github.com/redraft-go/redraft/internal/wire"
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

func observeOllama(event []byte, seen *wire.Dropped) {
	var response struct {
		DoneReason string `json:"done_reason"`
	}
	_ = json.Unmarshal(event, &response) // what does not decode says nothing
	seen.CutOff = seen.CutOff || response.DoneReason == "length"
}
