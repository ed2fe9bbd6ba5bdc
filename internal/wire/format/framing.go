package format

import (
	"strings"

	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/internal/wire/sse"
)

// A framing is a way to put JSON values into a body.
type framing int

const (
	whole framing = iota
	eventStream
	jsonLines
	jsonArray // Gemini streams this without alt=sse
)

// framingOf goes by the body, since some servers ignore the wish for a stream, or mislabel one.
func (r *Request) framingOf(body string) framing {
	start := body[jsontree.SkipSpace(body, 0):]
	switch {
	case r.Format.lines && r.Stream:
		return jsonLines
	case strings.HasPrefix(start, "{"):
		return whole
	case strings.HasPrefix(start, "["):
		return jsonArray
	case r.Stream:
		return eventStream
	}
	return whole
}

// frame puts events into a body.
func (l layout) frame(as framing, events ...*value) string {
	switch as {
	case whole:
		return encode(events[0])
	case jsonArray:
		return encode(array(events...))
	}
	var b strings.Builder
	for _, event := range events {
		switch {
		case as == jsonLines:
			b.WriteString(oneLine(event) + "\n")
		case l.namedEvents:
			sse.Write(&b, sse.Event{Name: eventName(event), Data: oneLine(event)})
		default:
			sse.Write(&b, sse.Event{Data: oneLine(event)})
		}
	}
	if as == eventStream && l.lastEvent != "" {
		sse.Write(&b, sse.Event{Data: l.lastEvent})
	}
	return b.String()
}

// lineBreaks can only be white space in JSON.
var lineBreaks = strings.NewReplacer("\n", "", "\r", "")

func oneLine(event *value) string { return lineBreaks.Replace(encode(event)) }

// eventName names an error that has no type, and keeps any name to one line.
func eventName(event *value) string {
	name := textOf(event, "type")
	if name == "" || strings.ContainsAny(name, "\r\n") {
		return "error"
	}
	return name
}
