package native

import (
	"bytes"
	"net/http"
	"slices"

	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/internal/wire/format"
)

// maxEvent is the size past which an event goes to the client unread. It is above
// the longest line that any of the clients reads.
const maxEvent = 1 << 20

// A framing is a way to cut a response into events.
type framing int

const (
	oneValue   framing = iota
	lines              // JSON Lines or server-sent events
	arrayItems         // the objects in one JSON array
)

func framingOf(req *http.Request, request *format.Request) framing {
	switch api := request.Format.API; {
	case api == format.Gemini && request.Stream && req.URL.Query().Get("alt") != "sse":
		return arrayItems
	case api == format.Ollama || request.Stream: // Ollama's client reads even a whole response by lines
		return lines
	}
	return oneValue
}

// A splitter is given a stream in pieces of any size, and calls back with each event.
type splitter struct {
	frames framing
	note   func(event string)

	event   []byte
	tooLong bool
	nesting jsontree.Nesting // where in an array the last piece ended
}

func (s *splitter) write(piece []byte) {
	if s.frames == arrayItems {
		s.writeItems(piece)
		return
	}
	for line := range bytes.Lines(piece) {
		s.keep(line)
		if line[len(line)-1] == '\n' {
			s.end()
		}
	}
}

func (s *splitter) writeItems(piece []byte) {
	for i, c := range piece {
		if s.nesting.Depth == 0 && c != '{' {
			continue
		}
		s.keep(piece[i : i+1])
		s.nesting.Step(c)
		if s.nesting.Depth == 0 {
			s.end()
		}
	}
}

func (s *splitter) keep(text []byte) {
	s.tooLong = s.tooLong || len(s.event)+len(text) > maxEvent
	if !s.tooLong {
		s.event = append(s.event, text...)
	}
}

// end finishes the current event.
func (s *splitter) end() {
	event := bytes.TrimSpace(bytes.TrimPrefix(s.event, []byte("data:")))
	if failure, ok := bytes.CutPrefix(event, []byte("error:")); ok { // llama-server's older form
		event = slices.Concat([]byte(`{"error":`), failure, []byte("}"))
	}
	if !s.tooLong && (bytes.HasPrefix(event, []byte("{")) || string(event) == "[DONE]") {
		s.note(string(event))
	}
	s.event, s.tooLong = s.event[:0], false
}
