package native

import (
	"net/http"

	"github.com/redraft-go/redraft/internal/wire"
	"github.com/redraft-go/redraft/internal/wire/format"
)

// maxErrorBody is how much of an error is searched for its cause.
const maxErrorBody = 64 << 10

// refusedSchema reports whether the request may succeed without its schema. It
// leaves the body of resp readable from the start.
func (r responseReader) refusedSchema(resp *http.Response) bool {
	if resp.Body == nil {
		return false
	}
	switch resp.StatusCode {
	case http.StatusBadRequest, http.StatusUnprocessableEntity, http.StatusInternalServerError, http.StatusNotImplemented:
		text, _ := peek(&resp.Body, maxErrorBody)
		// A reply that was rejected as malformed shows that the schema was taken, and that the model missed it.
		modelMissed := resp.StatusCode < http.StatusInternalServerError && format.Rejection(text).Malformed
		return !modelMissed && wire.MayBlameSchema(resp.StatusCode, text)
	case http.StatusOK:
		// A server that has sent its status can only fail in the body.
		seen := r.opening(resp)
		end, _ := seen.Outcome()
		return !seen.Began() && end.BrokenOff && wire.MayBlameSchema(resp.StatusCode, seen.Failure())
	default:
		return false
	}
}

// wantsReasoning reports whether the response is DeepSeek's refusal of a turn that lacks its reasoning.
func wantsReasoning(resp *http.Response) bool {
	if resp.StatusCode != http.StatusBadRequest || resp.Body == nil {
		return false
	}
	text, _ := peek(&resp.Body, maxErrorBody)
	return wire.BlamesReasoning(text)
}

// opening reads a response until the model has written something or the response
// has ended, so it holds back no text. It leaves the body readable from the start.
func (r responseReader) opening(resp *http.Response) *format.Watcher {
	seen := r.request.Watch()
	if r.frames == oneValue {
		head, _ := peek(&resp.Body, maxErrorBody)
		seen.Whole(head)
		return seen
	}
	events := splitter{frames: r.frames, note: func(event string) { seen.Event(event) }}
	var head []byte
	var err error
	buffer := make([]byte, 4<<10)
	for err == nil && !seen.Began() && !seen.Ended() && len(head) < maxErrorBody {
		var n int
		n, err = resp.Body.Read(buffer)
		head = append(head, buffer[:n]...)
		events.write(buffer[:n])
	}
	if err != nil {
		events.end()
	}
	resp.Body = replay(string(head), err, resp.Body)
	return seen
}
