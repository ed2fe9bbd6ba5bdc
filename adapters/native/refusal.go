package native

import (
	"encoding/json"
	"net/http"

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
		text, _, resp.Body = peek(resp.Body, maxErrorBody)
		if errorIn(text).Malformed { // the schema was taken, and the model missed it
			return false
		}
		return wire.MayBlameSchema(resp.StatusCode, string(text))
	case http.StatusInternalServerError, http.StatusNotImplemented:
		text, _, resp.Body = peek(resp.Body, maxErrorBody)
		return wire.MayBlameSchema(resp.StatusCode, string(text))
	case http.StatusOK:
		// A server that has sent its status can only fail in the body.
		seen := h.opening(resp, frames)
		return seen.BrokenOff && !seen.began && wire.MayBlameSchema(resp.StatusCode, string(seen.fault))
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
