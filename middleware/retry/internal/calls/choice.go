package calls

import (
	"context"
	"slices"

	"github.com/redraft-go/redraft/internal/chat"
	"github.com/redraft-go/redraft/middleware/internal/check"
	"github.com/redraft-go/redraft/validators"
)

// isAnswer reports whether the loop's checks apply to a call's arguments, since the request leaves no other way to answer.
func (c *Checker) isAnswer() bool { return c.Choice.Required && !c.Checks.Empty() }

// callsAgainstChoice reports whether the latest reply calls a tool that the request rules out.
// None of its calls is kept then, since the others may depend on that one.
func (c *Checker) callsAgainstChoice(ctx context.Context) bool {
	reply := c.latest
	isRuledOut := func(call chat.Call) bool {
		if at := chat.FindTool(c.Offered, call.Name); at >= 0 {
			call.Name = c.Offered[at].Name
		}
		return !c.Choice.Allows(call.Name)
	}
	escapesChecks := c.isAnswer() && len(reply.OtherCalls) > 0
	return escapesChecks || slices.ContainsFunc(slices.Concat(reply.Calls, reply.OtherCalls), isRuledOut) ||
		c.Choice.None && c.isWrittenCall(ctx, reply.Text)
}

// choiceVerdict fails a reply from a server that ignored the tool choice. Its model has never been told of that.
func (c *Checker) choiceVerdict() validators.Verdict {
	f := validators.Failure{Criterion: check.ToolChoice, Allowed: c.Choice.Only}
	if f.Allowed == nil {
		f.Allowed = chat.ToolNames(c.Callable())
	}
	switch {
	case c.Choice.None:
		f.Expected, f.Hint = "an answer with no tool call", "No tool may be called now, and nothing ran. Answer from what you have."
	case c.Choice.Required:
		f.Expected, f.Hint = "a call to an allowed tool", "Nothing ran. Reply with a tool call, not with text, and call no other tool."
	default:
		f.Expected, f.Hint = "an answer, or a call to an allowed tool", "Nothing ran. No other tool may be called now."
	}
	return validators.Verdict{Failures: []validators.Failure{f}}
}

// severalCalls fails a reply with more calls than the one that the request allows. To keep
// only the first would lose the others unseen, so the model chooses which comes first.
func severalCalls() validators.Verdict {
	return validators.Verdict{Failures: []validators.Failure{{
		Criterion: check.ToolChoice,
		Expected:  "one tool call at a time",
		Hint:      "Nothing ran. Make only the call that must come first. You can make the next after its result.",
	}}}
}

// forNamedTool returns the checker by which to find repeats. A caller that names a
// tool wants it called, also if it has run before. Only the very same call is then a repeat.
func (c *Checker) forNamedTool(b *batch) *Checker {
	if !c.Choice.Required || len(c.Choice.Only) != 1 || c.Past == nil {
		return c
	}
	narrowed := *c
	narrowed.Past = func() []chat.Use {
		return slices.DeleteFunc(slices.Clone(c.Past()), func(use chat.Use) bool { return !isAmong(b.slots, use.Call) })
	}
	return &narrowed
}
