package native

import (
	"bytes"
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
