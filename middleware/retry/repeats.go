package retry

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
func (l *loop[T]) repeatedSideEffects(ctx context.Context, b *batch) validators.Verdict {
	var verdict validators.Verdict
	if l.ToolRequest == nil {
		return verdict
	}
	request := l.ToolRequest(ctx)
	if len(request.Past) == 0 {
		return verdict
	}
	if b != nil {
		// A call of a kind that is not checked, such as a shell's, is in no batch, and stays.
		isChecked := func(call chat.Call) bool { return slices.Contains(l.ToolCalls.Latest, call) }
		request.Asked = append(slices.DeleteFunc(slices.Clone(request.Asked), isChecked), b.calls()...)
	}
	if l.ToolCalls != nil && l.ToolCalls.Idempotent != nil {
		request.Idempotent = l.ToolCalls.Idempotent
	}
	if b != nil && b.chosen != nil {
		request.Chosen = b.chosen
	}
	for _, repeat := range request.Repeats(func(use chat.Use) journal.Outcome { return outcomeOf(ctx, use) }) {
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
	return verdict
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
