package format

import (
	"strings"

	"github.com/redraft-go/redraft/internal/chat"
	"github.com/redraft-go/redraft/internal/markup"
)

// An openTurn is a request's last turn, where that is the model's own.
type openTurn struct {
	text string
	use  turnUse
}

// A turnUse is what a server may do with an openTurn.
type turnUse int

const (
	// continued is Anthropic's and Ollama's, and vLLM's under continue_final_message.
	continued turnUse = iota
	// continuedOrEchoed is for a turn marked "prefix". DeepSeek gives the rest, and Mistral the turn with its rest.
	continuedOrEchoed
	// continuedOrAnswered is for a turn with no mark. OpenRouter and llama.cpp give the rest, and OpenAI a new turn.
	continuedOrAnswered
)

// continueLastTurn notes that the model may go on from the last turn, if that is its own.
func (r *Request) continueLastTurn(use turnUse) {
	if len(r.Turns) == 0 {
		return
	}
	last := r.Turns[len(r.Turns)-1]
	// A turn with more than text in it is one that the provider paused.
	if last.Role != chat.RoleModel || last.Opaque || len(last.Calls) > 0 || len(last.Texts) == 0 {
		return
	}
	r.open = openTurn{text: last.Texts[len(last.Texts)-1], use: use}
	if use != continuedOrAnswered {
		r.Prefill = r.open.text
	}
}

// continuedBy returns the words that the caller will put before a reply's text, if any.
// A check must see what the caller will have, so where servers differ the reply decides.
func (r *Request) continuedBy(body *value, text string) string {
	prefill := r.open.text
	if prefill == "" || r.open.use == continued {
		return prefill
	}
	isJSON := func(s string) bool { return parse(markup.WithoutFences(s)) != nil }
	fitsJoined, fitsAlone := isJSON(prefill+text), isJSON(text)
	repeats := strings.HasPrefix(strings.TrimSpace(text), strings.TrimSpace(prefill))
	// These members are OpenRouter's and llama.cpp's own.
	serverContinues := isSet(body.Get("provider")) || isSet(body.Get("timings")) || strings.HasPrefix(textOf(body, "id"), "gen-")
	switch {
	case fitsJoined && !fitsAlone: // {"a": and then 1}
		return prefill
	case repeats: // {"a": and then {"a":1}
		return ""
	case r.open.use == continuedOrEchoed:
		return prefill
	case fitsAlone && !fitsJoined: // a whole answer, and then another
		return ""
	case serverContinues: // prose, or JSON that is broken either way
		return prefill
	}
	return ""
}

// Echoes reports whether the reply starts with the request's prefill, which its caller may cut off by its length.
func (r *Response) Echoes() bool { return r.request.open.use == continuedOrEchoed && r.Prefill == "" }
