package lcclient

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strconv"

	"github.com/tmc/langchaingo/llms"

	"github.com/redraft-go/redraft/internal/chat"
	"github.com/redraft-go/redraft/internal/exchange"
	"github.com/redraft-go/redraft/internal/journal"
	"github.com/redraft-go/redraft/internal/text/quote"
	"github.com/redraft-go/redraft/middleware/problem"
)

// timesMember is the extension that counts the repeats folded into a failure.
const timesMember = "times"

// Compact is middleware.Compact.
func Compact(ctx context.Context, messages []llms.MessageContent) []llms.MessageContent {
	conversation := Read(messages)
	frozen := -1 // the last turn that must stay as it is
	for i, turn := range conversation.Turns {
		if turn.Signed {
			frozen = i
		}
	}
	edit := conversation.Edit()
	var gone []*toolUse
	for _, repeats := range groupFailures(toolUses(ctx, conversation)) {
		repeats = slices.DeleteFunc(repeats, func(u *toolUse) bool { return u.ResultAt.Turn <= frozen })
		times := 0
		for _, u := range repeats {
			times += u.times()
		}
		folded := 0
		for i, u := range repeats {
			if times >= journal.MostRepeats && i < len(repeats)-1 && u.CallAt.Turn > frozen {
				gone = append(gone, u)
				folded += u.times()
				continue
			}
			edit.Problems = append(edit.Problems, chat.Problem{At: u.ResultAt, Text: u.compacted(folded)})
		}
	}
	return without(Apply(messages, edit), gone)
}

// A toolUse is a call with its result, and how that ended.
type toolUse struct {
	chat.Use
	problem   *problem.Problem // nil for a success
	recovered bool             // the tool succeeded in a later turn
}

// toolUses returns the calls that have their results.
func toolUses(ctx context.Context, conversation chat.Conversation) []*toolUse {
	var uses []*toolUse
	for _, use := range conversation.Uses() {
		if use.CallAt.Turn != chat.Nowhere && use.ResultAt.Turn != chat.Nowhere {
			uses = append(uses, &toolUse{Use: use, problem: exchange.ProblemIn(ctx, use.Name, use.Result)})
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
			lastSuccess[u.Name] = u.CallAt.Turn
		}
	}
	var groups [][]*toolUse
	at, successes := map[key]int{}, map[string]int{}
	for _, u := range uses {
		if u.problem == nil {
			successes[u.Name]++
			continue
		}
		// A success beside it, in the same turn, is no recovery.
		u.recovered = lastSuccess[u.Name] > u.CallAt.Turn
		k := key{journal.CallKey(u.Name, u.Arguments), exchange.FailureKey(u.problem), successes[u.Name]}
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
		return u.Result
	}
	text := u.inFull(folded)
	if wasBrief := problem.Shorten(u.Result, u.Name) == u.Result; wasBrief {
		return problem.Shorten(text, u.Name)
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
	return counted.Render(problem.WithMaxBytes(len(u.Result) + countBytes))
}

// without removes the calls and their results. A turn that loses its last call or
// result goes as a whole, with any words that led up to the call.
func without(messages []llms.MessageContent, uses []*toolUse) []llms.MessageContent {
	type place struct{ message, part int }
	gone := map[place]bool{}
	for _, u := range uses {
		gone[place{u.CallAt.Turn, partAt[llms.ToolCall](messages[u.CallAt.Turn], u.CallAt.Index)}] = true
		gone[place{u.ResultAt.Turn, partAt[llms.ToolCallResponse](messages[u.ResultAt.Turn], u.ResultAt.Index)}] = true
	}
	result := make([]llms.MessageContent, 0, len(messages))
	for i, m := range messages {
		var parts []llms.ContentPart
		for j, part := range m.Parts {
			if !gone[place{i, j}] {
				parts = append(parts, part)
			}
		}
		lost := len(parts) < len(m.Parts)
		if lost && (len(parts) == 0 || m.Role == llms.ChatMessageTypeAI && !slices.ContainsFunc(parts, is[llms.ToolCall])) {
			continue
		}
		result = append(result, llms.MessageContent{Role: m.Role, Parts: parts})
	}
	return result
}
