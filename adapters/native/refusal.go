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
	var text []byte
	switch resp.StatusCode {
	case http.StatusBadRequest, http.StatusUnprocessableEntity:
		text, _, resp.Body = peek(resp.Body, maxErrorBody)
		if format.Rejection(string(text)).Malformed { // the schema was taken, and the model missed it
			return false
		}
		return wire.MayBlameSchema(resp.StatusCode, string(text))
	case http.StatusInternalServerError, http.StatusNotImplemented:
		text, _, resp.Body = peek(resp.Body, maxErrorBody)
		return wire.MayBlameSchema(resp.StatusCode, string(text))
	case http.StatusOK:
		// A server that has sent its status can only fail in the body.
		seen := r.opening(resp)
		return !seen.Began() && seen.End().BrokenOff && wire.MayBlameSchema(resp.StatusCode, seen.Failure())
	default:
		return false
	}
}

// opening reads a response until the model has written something or the response
// has ended, so it holds back no text. It leaves the body readable from the start.
func (r responseReader) opening(resp *http.Response) *format.Watcher {
	seen := r.api.Watch()
	if r.frames == oneValue {
		var head []byte
		head, _, resp.Body = peek(resp.Body, maxErrorBody)
		seen.Whole(string(head))
		return seen
	}
	events := newSplitter(r.frames, func(event []byte) { seen.Event(string(event)) })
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
	resp.Body = replay(head, err, resp.Body, resp.Body)
	return seen
}
