package middleware

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strconv"

	"github.com/tmc/langchaingo/llms"

	"github.com/redraft-go/redraft/internal/journal"
	"github.com/redraft-go/redraft/internal/scope"
	"github.com/redraft-go/redraft/internal/text/quote"
	"github.com/redraft-go/redraft/middleware/problem"
)

// timesMember is the extension that counts the repeats folded into a failure.
const timesMember = "times"

// Compact shortens the tool failures in a conversation, and leaves the caller's
// messages as they are.
//
// A failure stays whole while the model is still recovering, and shrinks to one
// short line once that tool has succeeded since. Three or more repeats of one
// call and failure fold into the last, which counts them in "times"; the others
// go, each with its call. Nothing up to a signed thinking block is edited.
//
// If ctx belongs to a run, a success that only looks like a problem is left alone.
func Compact(ctx context.Context, messages []llms.MessageContent) []llms.MessageContent {
	frozen := -1 // the last message that must stay as it is
	for i, m := range messages {
		if hasSignedThinking(m) {
			frozen = i
		}
	}
	edits := map[place]llms.ContentPart{} // a nil part is removed
	for _, repeats := range groupFailures(toolUses(ctx, messages)) {
		repeats = slices.DeleteFunc(repeats, func(u *toolUse) bool { return u.resultAt.message <= frozen })
		times := 0
		for _, u := range repeats {
			times += u.times()
		}
		folded := 0
		for i, u := range repeats {
			if times >= journal.MostRepeats && i < len(repeats)-1 && u.callAt.message > frozen {
				edits[u.callAt], edits[u.resultAt] = nil, nil
				folded += u.times()
				continue
			}
			u.result.Content = u.compacted(folded)
			edits[u.resultAt] = u.result
		}
	}
	return edited(messages, edits)
}

// shortenProblems puts each failure in the brief form. Unlike Compact it also
// edits what stands before signed thinking: the model wrote that after reading
// the brief form, and a result is shortened alike on every request.
func shortenProblems(ctx context.Context, messages []llms.MessageContent) []llms.MessageContent {
	edits := map[place]llms.ContentPart{}
	for _, u := range toolUses(ctx, messages) {
		if u.problem != nil {
			u.result.Content = problem.Shorten(u.result.Content, u.call.Name)
			edits[u.resultAt] = u.result
		}
	}
	if len(edits) == 0 {
		return messages
	}
	return edited(messages, edits)
}

type place struct{ message, part int }

// A toolUse is a call with its result.
type toolUse struct {
	call             llms.FunctionCall
	result           llms.ToolCallResponse
	callAt, resultAt place
	problem          *problem.Problem // nil for a success
	recovered        bool             // the tool succeeded in a later turn
}

// toolUses pairs each result with its call. Ids may be empty, or used again in a later turn.
func toolUses(ctx context.Context, messages []llms.MessageContent) []*toolUse {
	var uses []*toolUse
	open := map[string][]*toolUse{}
	for i, m := range messages {
		for j, part := range m.Parts {
			switch part := part.(type) {
			case llms.ToolCall:
				if waiting := open[part.ID]; len(waiting) > 0 && waiting[0].callAt.message != i {
					open[part.ID] = nil
				}
				if part.FunctionCall != nil {
					open[part.ID] = append(open[part.ID], &toolUse{call: *part.FunctionCall, callAt: place{i, j}})
				}
			case llms.ToolCallResponse:
				waiting := open[part.ToolCallID]
				if len(waiting) == 0 {
					continue
				}
				at := max(slices.IndexFunc(waiting, func(u *toolUse) bool { return u.call.Name == part.Name }), 0)
				u := waiting[at]
				open[part.ToolCallID] = slices.Delete(waiting, at, at+1)
				u.result, u.resultAt = part, place{i, j}
				if p, ok := problem.Parse(part.Content); ok && !scope.Of(ctx).Succeeded(part.ToolCallID, part.Content) {
					u.problem = p
				}
				uses = append(uses, u)
			}
		}
	}
	return uses
}

// groupFailures gathers the repeats of one call and failure that no success of the tool divides.
func groupFailures(uses []*toolUse) [][]*toolUse {
	type key struct {
		call, failure journal.Fingerprint
		successes     int
	}
	lastSuccess := map[string]int{}
	for _, u := range uses {
		if u.problem == nil {
			lastSuccess[u.call.Name] = u.callAt.message
		}
	}
	var groups [][]*toolUse
	at, successes := map[key]int{}, map[string]int{}
	for _, u := range uses {
		if u.problem == nil {
			successes[u.call.Name]++
			continue
		}
		// A success beside it, in the same turn, is no recovery.
		u.recovered = lastSuccess[u.call.Name] > u.callAt.message
		k := key{callKey(u.call.Name, u.call.Arguments), failureKey(u.problem), successes[u.call.Name]}
		if _, seen := at[k]; !seen {
			at[k] = len(groups)
			groups = append(groups, nil)
		}
		groups[at[k]] = append(groups[at[k]], u)
	}
	return groups
}

func (u *toolUse) times() int {
	number, _ := u.problem.Extensions[timesMember].(json.Number)
	n, _ := strconv.ParseInt(string(number), 10, 16)
	return max(int(n), 1)
}

// compacted returns the result's text, standing for that many more repeats.
// A result that was brief stays so.
func (u *toolUse) compacted(folded int) string {
	if folded == 0 && !u.recovered {
		return u.result.Content
	}
	text := u.inFull(folded)
	if wasBrief := problem.Shorten(u.result.Content, u.call.Name) == u.result.Content; wasBrief {
		return problem.Shorten(text, u.call.Name)
	}
	return text
}

func (u *toolUse) inFull(folded int) string {
	const titleBytes = 60
	times := u.times() + folded
	if u.recovered {
		// Still a problem, so that it keeps its is_error flag on the wire.
		line := `{"is_error":true,"title":` + quote.String(quote.Clip(u.problem.Title, titleBytes)) +
			`,"hint":"Past.","error_category":` + quote.String(string(u.problem.Category)) +
			`,"retryable":false,"owner_action_required":false`
		if u.problem.MayHaveRun {
			line += `,"may_have_run":true`
		}
		if times > 1 {
			line += `,"` + timesMember + `":` + strconv.Itoa(times)
		}
		return line + "}"
	}
	counted := *u.problem
	counted.Extensions = map[string]any{}
	maps.Copy(counted.Extensions, u.problem.Extensions)
	counted.Extensions[timesMember] = times
	const countBytes = 200 // room for the count, and for members that Render always writes
	return counted.Render(problem.WithMaxBytes(len(u.result.Content) + countBytes))
}

// edited applies the edits. A turn that loses its last call or result goes as a
// whole, with any words that led up to the call.
func edited(messages []llms.MessageContent, edits map[place]llms.ContentPart) []llms.MessageContent {
	result := make([]llms.MessageContent, 0, len(messages))
	for i, m := range messages {
		var parts []llms.ContentPart
		for j, part := range m.Parts {
			if replacement, ok := edits[place{i, j}]; !ok {
				parts = append(parts, part)
			} else if replacement != nil {
				parts = append(parts, replacement)
			}
		}
		lost := len(parts) < len(m.Parts)
		if lost && (len(parts) == 0 || m.Role == llms.ChatMessageTypeAI && !slices.ContainsFunc(parts, isToolCall)) {
			continue
		}
		result = append(result, llms.MessageContent{Role: m.Role, Parts: parts})
	}
	return result
}

func isToolCall(part llms.ContentPart) bool {
	_, ok := part.(llms.ToolCall)
	return ok
}
