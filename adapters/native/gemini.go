package native

import (
	"encoding/json"
	"strings"

	"github.com/redraft-go/redraft/internal/wire"
)

func replayGemini(body *object, history []wire.Turn) bool {
	isCall := func(part object) bool { return part.get("functionCall") != nil }
	return replayCalls(body, history, callLayout{messages: "contents", calls: "parts", isCall: isCall},
		func(part *object, call wire.TurnCall) bool {
			return call.ThoughtSignature != "" && part.supply("thoughtSignature", jsonString(call.ThoughtSignature))
		})
}

// observeGemini reads the first candidate, which is the reply.
func observeGemini(event []byte, seen *observation) {
	var response struct {
		Error          json.RawMessage
		PromptFeedback struct{ BlockReason json.RawMessage }
		Candidates     []struct {
			Index         int
			FinishReason  json.RawMessage // Google's older client asks for numbers
			FinishMessage string
			Content       struct {
				Parts []struct {
					FunctionCall     *struct{}
					ThoughtSignature string
				}
			}
		}
	}
	_ = json.Unmarshal(event, &response) // what does not decode says nothing
	seen.fail(response.Error)
	if enumValue(response.PromptFeedback.BlockReason) != "" {
		seen.Refused, seen.ended = true, true
	}
	for _, candidate := range response.Candidates {
		if candidate.Index != 0 {
			continue
		}
		for _, part := range candidate.Content.Parts {
			if part.FunctionCall != nil {
				seen.calls = append(seen.calls, seenCall{TurnCall: wire.TurnCall{ThoughtSignature: part.ThoughtSignature}})
			}
		}
		seen.finish(enumValue(candidate.FinishReason))
		if seen.Malformed && candidate.FinishMessage != "" {
			seen.Cause = candidate.FinishMessage
		}
		return
	}
}

// enumValue returns a word or a number as text, and "" for one that is not set.
func enumValue(member json.RawMessage) string {
	value := strings.Trim(string(member), `"`)
	if value == "0" || value == "null" || strings.HasSuffix(value, "_UNSPECIFIED") {
		return ""
	}
	return value
}
