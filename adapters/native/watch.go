package native

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"net/http"

	"github.com/redraft-go/redraft/internal/wire"
)

// What is larger than these passes to the client unread.
const (
	maxResponse = 16 << 20
	maxLine     = 1 << 20 // above the longest line that any of the clients reads
)

// watch notes on call what the response says, before the client can read that far.
func (h *hook) watch(resp *http.Response, call *wire.Call, streamed bool) {
	var seen wire.Dropped
	note := func(event []byte) {
		h.observe(event, &seen)
		call.Note(seen)
	}
	if streamed {
		resp.Body = &lineWatcher{ReadCloser: resp.Body, note: note}
		return
	}
	// A client stops at the closing brace, so there is no waiting for it to reach the end.
	head, whole, again := peek(resp.Body, maxResponse)
	resp.Body = again
	if whole {
		note(head)
	}
}

// A lineWatcher sees each line of JSON Lines or server-sent events, and holds nothing back.
type lineWatcher struct {
	io.ReadCloser
	note    func(event []byte)
	line    []byte
	tooLong bool
}

func (w *lineWatcher) Read(p []byte) (int, error) {
	n, err := w.ReadCloser.Read(p)
	for piece := range bytes.Lines(p[:n]) {
		w.tooLong = w.tooLong || len(w.line)+len(piece) > maxLine
		if !w.tooLong {
			w.line = append(w.line, piece...)
		}
		if piece[len(piece)-1] == '\n' {
			w.endLine()
		}
	}
	if err != nil {
		w.endLine()
	}
	return n, err
}

func (w *lineWatcher) endLine() {
	event := bytes.TrimSpace(bytes.TrimPrefix(w.line, []byte("data:")))
	if !w.tooLong && bytes.HasPrefix(event, []byte("{")) {
		w.note(event)
	}
	w.line, w.tooLong = w.line[:0], false
}

// peek reads up to limit bytes of body, and reports whether that was all of it.
// The returned body gives everything again, a read error included.
func peek(body io.ReadCloser, limit int64) (head []byte, whole bool, again io.ReadCloser) {
	head, err := io.ReadAll(io.LimitReader(body, limit+1))
	return head, err == nil && int64(len(head)) <= limit, replay(head, err, body, body)
}

// peekLine is peek for the first line of a stream, and does not wait for more.
func peekLine(body io.ReadCloser, limit int) (line []byte, again io.ReadCloser) {
	buffered := bufio.NewReaderSize(body, limit)
	line, err := buffered.ReadSlice('\n')
	if errors.Is(err, bufio.ErrBufferFull) {
		err = nil
	}
	line = bytes.Clone(line)
	return line, replay(line, err, buffered, body)
}

// replay gives head, and then err or else the rest.
func replay(head []byte, err error, rest io.Reader, closer io.Closer) io.ReadCloser {
	if err != nil {
		rest = failedReader{err}
	}
	return struct {
		io.Reader
		io.Closer
	}{io.MultiReader(bytes.NewReader(head), rest), closer}
}

type failedReader struct{ err error }

func (r failedReader) Read([]byte) (int, error) { return 0, r.err }
