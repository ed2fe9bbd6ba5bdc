package format

import (
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/redraft-go/redraft/internal/jsontree"
)

// These are for a stream that has begun before its reply is known.

// framingNamed goes by the Content-Type of a response to a request for a stream.
func (f *Format) framingNamed(contentType string) framing {
	switch {
	case f.lines:
		return jsonLines
	case !strings.HasPrefix(contentType, "application/json"):
		return eventStream
	case f.API == Gemini:
		return jsonArray
	}
	return whole // the server has ignored the wish for a stream
}

// Streams reports whether a response of this type, to a request for a stream, is one.
func (f *Format) Streams(contentType string) bool { return f.framingNamed(contentType) != whole }

// SignOfLife returns what the API's clients pass over at the start of a stream
// of this type, however often it comes. It is empty for a response that is no stream.
func (r *Request) SignOfLife(contentType string) string {
	switch f := r.Format; {
	case !f.Streams(contentType):
		return ""
	case f.API == Gemini: // genai v1.84.0 takes a comment for an error, and white space suits the array too
		return "\n\n"
	case f.API == Anthropic:
		return "event: ping\ndata: {\"type\":\"ping\"}\n\n"
	case f.API == Ollama: // its clients decode every line
		noText := member("message", object(textMember("role", "assistant"), textMember("content", "")))
		now := textMember("created_at", time.Now().UTC().Format(time.RFC3339))
		return object(textMember("model", r.Target.Model), now, noText, member("done", jsontree.NewBool(false))).JSON() + "\n"
	}
	return ": keep-alive\n" // no blank line follows, which some clients would take for an empty event
}

// ErrorEvent returns the end of a stream of this type, for a response with this status and body that came too late to be sent.
func (f *Format) ErrorEvent(contentType string, status int, body string) string {
	cause := parse(validUTF8(body)).Get("error")
	isProvidersOwn := len(membersOf(cause)) > 0 || f.lines && isString(cause)
	if !isProvidersOwn {
		message := fmt.Sprintf("redraft: the provider answered with status code %d, and no stream", status)
		cause = f.errorMember(http.StatusBadGateway, "provider_error", message)
	}
	event := object(member("error", cause))
	if f.namedEvents {
		event = with(event, textMember("type", "error"))
	}
	if f.API == Responses { // its documented event has these at the top, but its SDKs raise only for "error"
		event = with(event, cause.Get("code"), cause.Get("message"))
	}
	return f.frame(f.framingNamed(contentType), event)
}
