package native

import (
	"encoding/json"
	"fmt"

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

// observeOpenAI reads the first choice, which is the reply.
func observeOpenAI(event []byte, seen *wire.Dropped) {
	var response struct {
		Choices []struct {
			Index          int
			Message, Delta struct{ Refusal string }
			FinishReason   string `json:"finish_reason"`
		}
	}
	_ = json.Unmarshal(event, &response) // what does not decode says nothing
	for _, choice := range response.Choices {
		if choice.Index != 0 {
			continue
		}
		if len(seen.Refusal) < maxRefusal {
			seen.Refusal += choice.Message.Refusal + choice.Delta.Refusal
		}
		seen.Refused = seen.Refused || seen.Refusal != "" || choice.FinishReason == "content_filter"
		seen.CutOff = seen.CutOff || choice.FinishReason == "length"
		return
	}
}
