package native

import (
	"errors"
	"io"
	"net/http"
	"strings"
	"sync/atomic"

	"github.com/redraft-go/redraft/internal/wire"
	"github.com/redraft-go/redraft/internal/wire/format"
)

// maxResponse is the size past which a whole response goes to the client unread.
const maxResponse = 16 << 20

// A responseReader reads the responses to one request, and leaves them whole for the client.
type responseReader struct {
	request *format.Request
	frames  framing
}

// watch notes on call what the response says, before the client can read that far.
func (r responseReader) watch(resp *http.Response, call *wire.Call) {
	if resp.StatusCode == http.StatusBadRequest {
		text, _ := peek(&resp.Body, maxResponse)
		if failure := format.Rejection(text); failure.Malformed {
			call.Note(failure)
		}
	}
	if resp.StatusCode != http.StatusOK {
		return
	}
	seen := r.request.Watch()
	noteEnd := func() {
		end, turn := seen.Outcome()
		call.Note(end)
		call.NoteTurn(turn)
	}
	if r.frames != oneValue {
		events := &splitter{frames: r.frames, note: func(event string) {
			seen.Event(event)
			if seen.Ended() {
				noteEnd()
			}
		}}
		resp.Body = &watcher{body: resp.Body, events: events, stopped: func(err error) {
			if seen.Ended() {
				return
			}
			noteEnd()
			if !errors.Is(err, io.EOF) { // a value that looks whole counts only if the server closed the stream
				call.Note(call.Dropped().With(wire.Unfinished()))
			}
		}}
		return
	}
	// A client stops at the closing brace, so there is no waiting for it to reach the end.
	if text, whole := peek(&resp.Body, maxResponse); whole {
		seen.Whole(text)
		noteEnd()
	}
}

// A watcher sees each event of a stream, and holds nothing back.
type watcher struct {
	body   io.ReadCloser
	events *splitter
	// stopped is called when the server has no more to give.
	stopped func(error)
	closed  atomic.Bool // some clients read on one goroutine, and close on another
}

func (w *watcher) Read(p []byte) (int, error) {
	n, err := w.body.Read(p)
	w.events.write(p[:n])
	if err != nil && !w.closed.Load() {
		w.events.end()
		w.stopped(err)
	}
	return n, err
}

func (w *watcher) Close() error {
	w.closed.Store(true)
	return w.body.Close()
}

// peek reads up to limit bytes of a body, and reports whether that was all of it. In the
// body's place it puts one that gives everything again, a read error included.
func peek(body *io.ReadCloser, limit int64) (head string, whole bool) {
	var text strings.Builder
	n, err := io.Copy(&text, io.LimitReader(*body, limit+1))
	*body = replay(text.String(), err, *body)
	return text.String(), err == nil && n <= limit
}

// replay gives head, and then err or else the rest of the body.
func replay(head string, err error, body io.ReadCloser) io.ReadCloser {
	var rest io.Reader = body
	if err != nil {
		rest = failedReader{err}
	}
	return struct {
		io.Reader
		io.Closer
	}{io.MultiReader(strings.NewReader(head), rest), body}
}

type failedReader struct{ err error }

func (r failedReader) Read([]byte) (int, error) { return 0, r.err }
