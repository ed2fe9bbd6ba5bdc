package native

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"github.com/redraft-go/redraft/internal/wire"
)

// maxErrorBody is how much of an error is searched for its cause.
const maxErrorBody = 64 << 10

// refusedSchema reports whether the request may succeed without its schema. It
// leaves the body of resp readable from the start.
func (h *hook) refusedSchema(resp *http.Response, frames framing) bool {
	if resp.Body == nil {
		return false
	}
	var text []byte
	switch resp.StatusCode {
	case http.StatusBadRequest, http.StatusUnprocessableEntity:
		// Gateways often hide the cause. The schema is then the one thing that
		// the hook changed, and a rejected request has had no effect.
		text, _, resp.Body = peek(resp.Body, maxErrorBody)
		if errorIn(text).Malformed { // the schema was taken, and the model missed it
			return false
		}
		return blamesSchema(string(text)) || !blamesOther(string(text))
	case http.StatusInternalServerError, http.StatusNotImplemented:
		// Ollama and llama.cpp report a bad schema as their own fault.
		text, _, resp.Body = peek(resp.Body, maxErrorBody)
		return blamesSchema(string(text))
	case http.StatusOK:
		// A server that has sent its status can only fail in the body.
		seen := h.opening(resp, frames)
		return seen.BrokenOff && !seen.began && blamesSchema(string(seen.fault))
	default:
		return false
	}
}

// errorIn reads the body of a response that is an error.
func errorIn(body []byte) wire.Dropped {
	var response struct{ Error json.RawMessage }
	_ = json.Unmarshal(body, &response) // what does not decode says nothing
	return wire.Failure(response.Error)
}

// opening reads a response until the model has written something or the response
// has ended, so it holds back no text. It leaves the body readable from the start.
func (h *hook) opening(resp *http.Response, frames framing) *observation {
	seen := &observation{}
	if frames == oneValue {
		var head []byte
		head, _, resp.Body = peek(resp.Body, maxErrorBody)
		h.observe(head, seen)
		return seen
	}
	events := newSplitter(frames, func(event []byte) { h.observe(event, seen) })
	var head []byte
	var err error
	buffer := make([]byte, 4<<10)
	for err == nil && !seen.began && !seen.ended && len(head) < maxErrorBody {
		var n int
		n, err = resp.Body.Read(buffer)
		head = append(head, buffer[:n]...)
		events.write(buffer[:n])
	}
	if err != nil {
		events.end()
	}
	resp.Body = replay(head, err, resp.Body, resp.Body)
	return seen
}

func blamesSchema(text string) bool {
	return mentions(text,
		"response_format", "output_config", "output_format", "output format", "structured output",
		"json_schema", "json schema", "schema is too", "grammar", "initialize samplers",
		"invalid format", "for format", "chatrequest.format",
	) && !mentions(text, "input_schema", "schema for function")
}

func blamesOther(text string) bool {
	return mentions(text,
		"context length", "context_length", "context size", "context window", "prompt is too long",
		"max_tokens", "max_completion_tokens", "temperature", "top_p",
		"messages.", "messages[", "messages:", "'messages'", "tools.", "tools[", "tool_use", "tool_call",
		"input_schema", "schema for function",
		"api key", "api_key", "credit", "billing", "quota", "usage limit", "spend limit", "rate limit",
		"content_filter", "content_policy", "invalid_prompt",
		"model_not_found", "model not found", "invalid model", "unknown model", "model is required",
	)
}

func mentions(text string, phrases ...string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
}
