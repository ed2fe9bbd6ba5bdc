package format

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/internal/wire"
)

// A chatAssembler joins the deltas of the first choice.
type chatAssembler struct {
	progress
	body, choice, message merger
	// parts is the content, if it came as a list of parts and not as text.
	parts        []*value
	calls        []*merger
	callAt       map[int]*merger // by the index that the stream gives it
	finishReason string
	sawOthers    bool
}

func (completions) newAssembler() assembler { return &chatAssembler{callAt: map[int]*merger{}} }

func (a *chatAssembler) add(event *value) {
	a.body.replaceMembers(event, "choices", "obfuscation")
	for _, choice := range listOf(event.Get("choices")) {
		if countAt(choice, "/index") != 0 {
			a.sawOthers = true
			continue
		}
		a.choice.replaceMembers(choice, "delta", "logprobs", "finish_reason")
		a.choice.at("logprobs").extend(choice.Get("logprobs"))
		// OpenRouter sends another chunk after the last, whose reason must not hide a cut-off.
		if reason := textOf(choice, "finish_reason"); reason != "" && reason != "null" && wire.Finish(a.finishReason) == (wire.Dropped{}) {
			a.finishReason, a.ended = reason, true
		}
		// A server that cannot stream may send its whole message as one event.
		for _, delta := range membersOf(cmp.Or(choice.Get("delta"), choice.Get("message"))) {
			a.began = a.began || delta.Key != "role" && (len(delta.Items) > 0 || isString(delta) && delta.Text != "")
			a.addDelta(delta)
		}
	}
}

func (a *chatAssembler) addDelta(delta *value) {
	switch {
	case delta.Key == "role" || delta.Key == "channel":
		a.message.at(delta.Key).replace(delta)
	case delta.Key == "tool_calls":
		for _, call := range listOf(delta) {
			a.addCall(call)
		}
	case delta.Key == "content" && isArray(delta):
		for _, part := range delta.Items {
			if text := part.Get("text"); isString(text) {
				a.message.at("content").extend(text)
			} else {
				a.parts = append(a.parts, part)
			}
		}
	default:
		a.message.at(delta.Key).extend(delta)
	}
}

func (a *chatAssembler) addCall(delta *value) {
	index := countAt(delta, "/index")
	call := a.callAt[index]
	if call == nil || startsAnother(call, delta) {
		call = &merger{}
		a.calls, a.callAt[index] = append(a.calls, call), call
	}
	call.replaceMembers(delta, "index", "function", "custom")
	if custom := delta.Get("custom"); isSet(custom) {
		call.at("custom").extend(custom)
	}
	for _, part := range membersOf(delta.Get("function")) {
		merged := call.at("function").at(part.Key)
		if isRepeatedName := part.Key == "name" && part.Text == merged.text.String(); !isRepeatedName {
			merged.extend(part)
		}
	}
}

// startsAnother is for the servers that give no index or, as Gemini does, the same one
// for every call. A name alone is no sign, since others repeat it in each delta.
func startsAnother(call *merger, delta *value) bool {
	function := delta.Get("function")
	name, id := textOf(function, "name"), textOf(delta, "id")
	if name == "" {
		return false
	}
	if known := call.at("id").text.String(); id != "" && known != "" && id != known {
		return true
	}
	soFar := call.at("function").at("arguments").text.String()
	isComplete := strings.HasSuffix(soFar, "}") && json.Valid([]byte(soFar))
	return isComplete && (textOf(function, "arguments") != "" || name != call.at("function").at("name").text.String())
}

func (a *chatAssembler) finish() *value {
	if a.choice.last == nil {
		return a.body.value()
	}
	message := with(a.message.value())
	if a.parts != nil {
		message = message.With("content", array(append(a.parts, completions{}.names().textPart(textOf(message, "content")))...))
	}
	if len(a.calls) > 0 {
		calls := make([]*value, len(a.calls))
		for i, call := range a.calls {
			calls[i] = with(call.value())
		}
		message = message.With("tool_calls", array(calls...))
	}
	choices := []*value{with(a.choice.value(), member("message", message), textMember("finish_reason", a.finishReason))}
	if a.sawOthers {
		choices = append(choices, object()) // stands for them, so that the stream is written anew without them
	}
	return with(a.body.value(), member("choices", array(choices...)))
}

func (completions) events(body *value, r *Request) []*value {
	choice := body.At("/choices/0")
	message, usage := choice.Get("message"), body.Get("usage")
	head := without(body, "choices", "usage")
	var events []*value
	send := func(delta ...*value) {
		part := object(member("index", number(0)), member("delta", object(delta...)), member("finish_reason", jsontree.NewNull()))
		events = append(events, with(head, member("choices", array(part))))
	}

	// Thinking comes before the text, and a client takes each call as ended when the next thing starts.
	send(textMember("role", "assistant"))
	last := []string{"content", "function_call"}
	for _, m := range membersOf(message) {
		if m.Key != "role" && m.Key != "tool_calls" && !slices.Contains(last, m.Key) {
			sendInPieces(m, send)
		}
	}
	for _, key := range last {
		sendInPieces(message.Get(key), send)
	}
	for i, call := range listOf(message.Get("tool_calls")) {
		index, function := member("index", number(i)), call.Get("function")
		if !isString(function.Get("arguments")) {
			send(member("tool_calls", array(with(call, index))))
			continue
		}
		send(member("tool_calls", array(with(call, index, member("function", with(function, textMember("arguments", "")))))))
		for piece := range pieces(textOf(function, "arguments")) {
			send(member("tool_calls", array(object(index, member("function", object(textMember("arguments", piece)))))))
		}
	}

	ending := with(without(choice, "message"), member("index", number(0)), member("delta", object()))
	if textOf(ending, "finish_reason") == "" {
		ending = with(ending, textMember("finish_reason", "stop"))
	}
	final := with(head, member("choices", array(ending)))
	// Only a caller that asked for it expects a chunk without choices.
	if isSet(usage) && r.body.At("/stream_options/include_usage").IsTrue() {
		return append(events, final, with(head, member("choices", array()), usage))
	}
	return append(events, with(final, usage))
}

// sendInPieces sends a member that is a string in pieces, and any other whole.
func sendInPieces(m *value, send func(members ...*value)) {
	switch {
	case isString(m):
		for piece := range pieces(m.Text) {
			send(textMember(m.Key, piece))
		}
	case isSet(m):
		send(m)
	}
}
