package calls

import (
	"context"
	"slices"

	"github.com/redraft-go/redraft/internal/chat"
	"github.com/redraft-go/redraft/internal/journal"
	"github.com/redraft-go/redraft/internal/scope"
	"github.com/redraft-go/redraft/internal/text/quote"
	"github.com/redraft-go/redraft/middleware/internal/check"
	"github.com/redraft-go/redraft/middleware/problem"
	"github.com/redraft-go/redraft/validators"
)

// repeatedSideEffects fails each tool that would run again only because the model
// was asked again. The calls are those of b, or else of the latest reply.
func (c *Checker) repeatedSideEffects(ctx context.Context, b *batch) validators.Verdict {
	var verdict validators.Verdict
	if !c.latest.WasReasked || c.Past == nil {
		return verdict
	}
	isIdempotent := c.Idempotent
	if isIdempotent == nil { // outside a run nothing says that a tool is idempotent, so none is taken to be
		isIdempotent = scope.Of(ctx).Memory.Idempotent
	}
	var safe []journal.Repeat
	request := c.request(b)
	for _, repeat := range request.Repeats(func(use chat.Use) journal.Outcome { return outcomeOf(ctx, use) }) {
		if isIdempotent(repeat.Tool) {
			safe = append(safe, repeat)
			continue
		}
		hint := "That tool has already run, and was not run again. Use the result that you have."
		if repeat.Outcome == journal.MayHaveRun {
			hint = "Your earlier call to it may have taken effect, so it was not run again. Say that its outcome is not known."
		}
		verdict.Failures = append(verdict.Failures, validators.Failure{
			Criterion: check.SideEffect,
			Expected:  "a final answer, not another call to " + quote.String(repeat.Tool),
			Hint:      hint,
		})
	}
	if verdict.OK() && (b == nil || b.verdict().OK()) { // the calls will be made, and must have the keys that they had
		for _, repeat := range safe {
			scope.Of(ctx).Journal.ExpectRepeats(repeat.Tool, repeat.Calls)
		}
	}
	return verdict
}

// request is all that the guard against repeats reads, for every wrapper.
func (c *Checker) request(b *batch) journal.Request {
	request := journal.Request{
		Asked:  slices.Concat(c.latest.Calls, c.latest.OtherCalls),
		Chosen: slices.Concat(c.unasked.Calls, c.unasked.OtherCalls),
		Past:   c.Past(),
	}
	if b != nil {
		request.Asked = slices.Concat(c.latest.OtherCalls, b.calls())
	}
	if b != nil && b.chosen != nil {
		request.Chosen = b.chosen
	}
	if c.ReAct {
		for _, action := range chat.InReAct(c.latest.Text) {
			request.Asked = append(request.Asked, action.Call)
		}
		request.Chosen = slices.Concat(request.Chosen, chat.NewActions(c.unasked.Text, request.Past))
	}
	return request
}

// outcomeOf says what a past call did. The tool's wrapper decided that, and its
// problem carries the decision: without may_have_run, nothing took effect.
func outcomeOf(ctx context.Context, use chat.Use) journal.Outcome {
	p, failed := problem.Parse(use.Result)
	switch {
	case use.Result == chat.NoSuchTool(use.Name):
		return journal.NothingRan
	case !failed || scope.Of(ctx).Memory.Succeeded(use.Name, use.Result):
		return journal.Ran
	case p.MayHaveRun:
		return journal.MayHaveRun
	}
	return journal.NothingRan
}
