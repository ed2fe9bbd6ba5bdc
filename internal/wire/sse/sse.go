// Package sse reads and writes server-sent events, as the HTML standard defines them.
package sse

import (
	"iter"
	"strings"
)

// An Event is one message of a stream.
type Event struct {
	// Name is empty for an event that has none.
	Name string
	Data string
}

// Events yields the events of a whole stream, and skips comments and fields that
// it does not know. Unlike a browser it keeps a last event that no blank line
// follows, since some servers end that way and their clients accept it. The field
// "error", which older versions of llama-server send, becomes an event like the newer ones'.
func Events(stream string) iter.Seq[Event] {
	return func(yield func(Event) bool) {
		var name string
		var data []string
		for line := range lines(strings.TrimPrefix(stream, "\ufeff")) {
			field, content, _ := strings.Cut(line, ":")
			content = strings.TrimPrefix(content, " ")
			switch {
			case field == "event":
				name = content
			case field == "data":
				data = append(data, content)
			case field == "error":
				name, data = field, append(data[:0], `{"error":`+content+"}")
			case line == "":
				if len(data) > 0 && !yield(Event{Name: name, Data: strings.Join(data, "\n")}) {
					return
				}
				name, data = "", data[:0]
			}
		}
	}
}

// lines splits at LF, CRLF and CR, and adds a blank line at the end.
func lines(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for line := range strings.Lines(text) {
			line = strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")
			for part := range strings.SplitSeq(line, "\r") {
				if !yield(part) {
					return
				}
			}
		}
		yield("")
	}
}

// Write adds an event to a stream. Its name and data must each be one line.
func Write(stream *strings.Builder, e Event) {
	if e.Name != "" {
		stream.WriteString("event: " + e.Name + "\n")
	}
	stream.WriteString("data: ")
	stream.WriteString(e.Data)
	stream.WriteString("\n\n")
}
