package format

import (
	"cmp"
	"slices"
	"strings"

	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/internal/wire"
)

// A chatAssembler joins the deltas of each choice.
type chatAssembler struct {
	progress
	body    merger
	choices indexed[streamedChoice]
}

type streamedChoice struct {
	choice, message merger
	// parts is the content that is no text, if it came as a list of parts.
	parts        []*value
	calls        []*streamedCall
	callAt       indexed[streamedCall] // the latest call with each index
	finishReason string
	// misleads means that a client that joins the deltas of calls by their index would read other calls.
	misleads bool
}

type streamedCall struct {
	merger
	// nesting follows the arguments, since to parse them at each delta would take quadratic time.
	nesting jsontree.Nesting
}

func (completions) newAssembler() assembler { return &chatAssembler{} }

func (a *chatAssembler) add(event *value) {
	a.body.replaceMembers(event, "choices", "obfuscation")
	for _, choice := range listOf(event.Get("choices")) {
		index := countAt(choice, "/index")
		c := a.choices.at(index)
		c.choice.replaceMembers(choice, "delta", "logprobs", "finish_reason")
		c.choice.at("logprobs").extend(choice.Get("logprobs"))
		// OpenRouter sends another chunk after the last, whose reason must not hide a cut-off.
		if reason := textOf(choice, "finish_reason"); reason != "" && reason != "null" && wire.Finish(c.finishReason) == (wire.Dropped{}) {
			c.finishReason, a.ended = reason, a.ended || index == 0
		}
		// A server that cannot stream may send its whole message as one event.
		for _, delta := range membersOf(cmp.Or(choice.Get("delta"), choice.Get("message"))) {
			a.began = a.began || delta.Key != "role" && (len(delta.Items) > 0 || isString(delta) && delta.Text != "")
			a.sawParts = a.sawParts || delta.Key == "content" && isArray(delta)
			c.addDelta(delta)
		}
		a.contradicts = a.contradicts || c.misleads
	}
}

func (c *streamedChoice) addDelta(delta *value) {
	switch {
	case delta.Key == "role" || delta.Key == "channel":
		c.message.at(delta.Key).replace(delta)
	case delta.Key == "tool_calls":
		for _, call := range listOf(delta) {
			c.addCall(call)
		}
	case delta.Key == "content" && isArray(delta):
		for _, part := range delta.Items {
			if text := part.Get("text"); isString(text) {
				c.message.at("content").extend(text)
			} else {
				c.parts = append(c.parts, part)
			}
		}
	default:
		c.message.at(delta.Key).extend(delta)
	}
}

func (c *streamedChoice) addCall(delta *value) {
	index := countAt(delta, "/index")
	if known := c.callAt[index]; known == nil || known.isFollowedBy(delta) {
		c.misleads = c.misleads || index != len(c.calls)
		delete(c.callAt, index)
		c.calls = append(c.calls, c.callAt.at(index))
	}
	call := c.callAt[index]
	call.replaceMembers(delta, "index", "function", "custom")
	if custom := delta.Get("custom"); isSet(custom) {
		call.at("custom").extend(custom)
	}
	for _, part := range membersOf(delta.Get("function")) {
		merged := call.at("function").at(part.Key)
		isRepeatedName := part.Key == "name" && part.Text != "" && part.Text == merged.text.String()
		if isRepeatedName {
			c.misleads = true
			continue
		}
		merged.extend(part)
	}
	for _, b := range []byte(textOf(delta.Get("function"), "arguments")) {
		call.nesting.Step(b)
	}
}

// isFollowedBy reports whether a delta starts another call. It is for the servers that give no index or,
// as Gemini does, the same one for every call. A name alone is no sign, since others repeat it in each delta.
func (call *streamedCall) isFollowedBy(delta *value) bool {
	function := delta.Get("function")
	name, id := textOf(function, "name"), textOf(delta, "id")
	if name == "" {
		return false
	}
	if known := call.at("id").text.String(); id != "" && known != "" && id != known {
		return true
	}
	knownName := call.at("function").at("name").text.String()
	soFar := call.at("function").at("arguments").text.String()
	isComplete := strings.HasSuffix(soFar, "}") && call.nesting.Depth == 0
	return isComplete && (strings.TrimSpace(textOf(function, "arguments")) != "" || knownName != "" && name != knownName)
}

func (a *chatAssembler) finish() *value {
	return with(a.body.value(), a.choices.list("choices", (*streamedChoice).finish))
}

func (c *streamedChoice) finish() *value {
	message := with(c.message.value())
	if c.parts != nil {
		message = message.With("content", array(append(c.parts, completions{}.names().textPart(textOf(message, "content")))...))
	}
	if details := message.Get("reasoning_details"); isArray(details) {
		message = with(message, details.WithItems(joinDetails(details.Items)))
	}
	if len(c.calls) > 0 {
		calls := make([]*value, len(c.calls))
		for i, call := range c.calls {
			calls[i] = with(call.value())
		}
		message = message.With("tool_calls", array(calls...))
	}
	return with(c.choice.value(), member("message", message), textMember("finish_reason", c.finishReason))
}

// joinDetails makes blocks of OpenRouter's streamed reasoning_details, since a signature
// holds only for a block's whole text: https://github.com/agno-agi/agno/issues/8794.
func joinDetails(fragments []*value) []*value {
	var blocks []*merger
	var last *value
	for _, fragment := range fragments {
		isOfSame := textOf(fragment, "type") == textOf(last, "type") && countAt(fragment, "/index") == countAt(last, "/index")
		isSealed := isSet(last.Get("data")) || textOf(last, "signature") != "" && textOf(fragment, "text") != "" && last.Get("index") == nil
		if last == nil || !isOfSame || isSealed {
			blocks = append(blocks, &merger{})
		}
		block := blocks[len(blocks)-1]
		block.replaceMembers(fragment, "text", "summary")
		block.extend(object(fragment.Get("text"), fragment.Get("summary")))
		last = fragment
	}
	joined := make([]*value, len(blocks))
	for i, block := range blocks {
		joined[i] = block.value()
	}
	return joined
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
	if isSet(usage) && r.body.At("/stream_options/include_usage").IsTrue() && !r.addedUsage {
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
