package format

import (
	"cmp"
	"slices"
	"strings"

	"github.com/redraft-go/redraft/internal/chat"
	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/internal/markup"
	"github.com/redraft-go/redraft/internal/wire"
)

// quirks is what servers get wrong in a response, each with a public report of it. They are
// mended in this order. Each returns the body as it was meant, or nil if the response does not
// have the fault or could be read in two ways. The checks then reject it, and the model is asked again.
//
// Three more faults need no body to be seen, so the loop finds them on every backend:
//
//   - a call as text, by chat.IsWrittenCall: https://github.com/Gitlawb/openclaude/pull/380
//   - call markup inside an argument, by chat.MarkupIn: https://github.com/anthropics/claude-code/issues/83088
//   - a dangling $ref in a schema, by chat.LoosenSchema: https://github.com/gemini-cli-extensions/stitch/issues/13
var quirks = []func(*Response) *value{
	// One reply comes as several choices: https://github.com/zeroclaw-labs/zeroclaw/pull/2136
	joinChoices,
	// A call's arguments follow it with no name: https://github.com/smallmain/vscode-unify-chat-provider/pull/49
	overCalls(joinNameless),
	// Each piece holds all the arguments so far: https://github.com/NousResearch/hermes-agent/pull/35718
	overCalls(keepLastCopy),
	// A call is sent again, whole: https://github.com/elizaOS/eliza/pull/16973
	overCalls(dropResent),
	// Deltas do not add up to the reply, though that is plain: https://github.com/icoretech/codex-pooler/pull/193
	writeAnew,
	// A stream ends with no finish reason: https://github.com/anomalyco/opencode/issues/43882
	endWholeValue,
	// The answer is filed as reasoning: https://github.com/lmstudio-ai/lmstudio-bug-tracker/issues/1773
	answerFromThoughts,
	// A call is announced, and none comes: https://github.com/mastra-ai/mastra/pull/14187
	noteLostCall,
}

// mendQuirks reports whether the response had any.
func (r *Response) mendQuirks() (mended bool) {
	for _, mend := range quirks {
		if body := mend(r); body != nil {
			r.body, r.original, mended = body, "", true
			r.read()
		}
	}
	return mended
}

// joinChoices makes one choice of several that hold its text or its calls, if the request asked for one.
func joinChoices(r *Response) *value {
	f := r.request.Format
	choices := listOf(r.body.Get(f.alternatives))
	if f.alternatives == "" || len(choices) < 2 || r.request.WantsSeveral {
		return nil
	}
	alone := func(choice *value) *value { return with(r.body, member(f.alternatives, array(choice))) }
	first, text, end := choices[0], r.Text, r.End
	items := slices.Clone(f.itemsIn(r.body))
	seen := map[Call]bool{}
	for i, choice := range choices {
		body := alone(choice)
		reply, _ := f.readReply(body)
		givesText := strings.TrimSpace(text) == "" && reply.Text != ""
		if givesText {
			text = reply.Text
		}
		for _, item := range f.itemsIn(body) {
			call, isCall := f.calls().read(item)
			call.ID = ""
			if isCall && i > 0 && !seen[call] { // true alternatives may well make the same call
				items = append(items, item)
			}
			seen[call] = isCall
		}
		// The reply ends as its last part does, unless an earlier part was cut off.
		reason := cmp.Or(choice.Get("finish_reason"), choice.Get("finishReason"))
		if (givesText || len(reply.Calls) > 0) && enumOf(reason) != "" && end == (wire.Dropped{}) {
			first, end = with(first, reason), reply.End
		}
	}
	body := alone(first)
	switch {
	case len(f.calls().all(items)) > 0:
		body = f.withItems(body, items)
	case text == r.Text:
		return nil
	}
	if body != nil && text != r.Text {
		body = f.withText(body, text)
	}
	return body
}

// writeAnew has a stream written anew, since a client that joins its deltas would read what was not checked.
func writeAnew(r *Response) *value {
	if !r.contradicts {
		return nil
	}
	return r.body
}

// endWholeValue ends a stream whose brackets show that it is whole. Prose or a number
// does not, since 12 may be the start of 1250, and nor does a call that has no arguments yet.
func endWholeValue(r *Response) *value {
	if !r.stoppedShort || r.End != wire.Unfinished() {
		return nil
	}
	f := r.request.Format
	last := r.Prefill + r.Text
	if calls := slices.Concat(r.OtherCalls, r.Calls); len(calls) > 0 {
		last = calls[len(calls)-1].Arguments
	}
	closed := jsontree.Unambiguous(markup.WithoutFences(last))
	isWhole := closed != nil && closed.IsContainer() && (len(closed.Items) > 0 || !r.IsInterim())
	if !isWhole {
		return nil
	}
	r.stoppedShort = false
	holder := r.body.At(f.endingAt)
	body := replaced(r.body, holder, with(holder, parse(f.ending).Items...))
	if len(r.Calls) > 0 {
		body = f.withCalls(body, r.request, r.Calls)
	}
	return body
}

// answerFromThoughts takes reasoning for the answer if JSON is wanted, and the reasoning is nothing else.
func answerFromThoughts(r *Response) *value {
	answer := strings.TrimSpace(markup.WithoutFences(r.OnlyThoughts()))
	if !r.request.WantsJSON || jsontree.Unambiguous(answer) == nil {
		return nil
	}
	return r.request.Format.withText(r.body, answer)
}

// noteLostCall fails a reply with no call and no text, whose finish reason or reasoning
// shows that a call was meant. An agent would take it for the end of its task.
func noteLostCall(r *Response) *value {
	tools, choice := r.request.Tools, r.request.Choice
	isBlank := strings.TrimSpace(r.Text) == "" && !r.IsInterim() && r.End == wire.Dropped{}
	if !isBlank || len(tools) == 0 || choice.None {
		return nil
	}
	ending := r.body.At(r.request.Format.endingAt)
	r.lostCall = textOf(ending, "finish_reason") == "tool_calls" || textOf(ending, "stop_reason") == "tool_use" ||
		chat.IsWrittenCall(r.OnlyThoughts(), tools)
	if !r.lostCall {
		return nil
	}
	return r.body
}

// OnlyThoughts returns the reasoning of a finished reply that holds nothing else.
func (r *Response) OnlyThoughts() string {
	hasMore := strings.TrimSpace(r.Text) != "" || r.IsInterim() || slices.ContainsFunc(listOf(r.body.Get("output")), isCommentary)
	if hasMore || r.End != (wire.Dropped{}) || r.body == nil {
		return ""
	}
	var thoughts strings.Builder
	for _, path := range r.request.Format.thoughts {
		for _, match := range r.body.Select(path) {
			if match.Missing == "" && isString(match.Value) {
				thoughts.WriteString(match.Value.Text)
			}
		}
		if thoughts.Len() > 0 { // some servers give it under both names
			break
		}
	}
	return thoughts.String()
}
