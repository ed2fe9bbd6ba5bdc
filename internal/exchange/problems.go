package exchange

import (
	"context"
	"fmt"
	"strings"

	"github.com/redraft-go/redraft/internal/chat"
	"github.com/redraft-go/redraft/internal/journal"
	"github.com/redraft-go/redraft/internal/scope"
	"github.com/redraft-go/redraft/middleware/problem"
)

// ProblemIn returns the problem that a tool's result is, or nil for a success. In a
// run, a success that only looks like a problem, such as a file that holds one, is known for what it is.
func ProblemIn(ctx context.Context, tool, result string) *problem.Problem {
	p, isProblem := problem.Parse(result)
	if !isProblem || scope.Of(ctx).Memory.Succeeded(tool, result) {
		return nil
	}
	return p
}

// Flag returns the edit that marks each problem in a conversation as a failure.
func Flag(ctx context.Context, c chat.Conversation) *chat.Edit {
	return rewordProblems(ctx, c, func(result, _ string) string { return result })
}

// Shorten is Flag, and also puts each problem in the brief form. It edits what
// stands before signed thinking too: the model wrote that after reading the brief
// form, and a result is shortened alike in every request.
func Shorten(ctx context.Context, c chat.Conversation) *chat.Edit {
	return rewordProblems(ctx, c, problem.Shorten)
}

func rewordProblems(ctx context.Context, c chat.Conversation, reword func(result, tool string) string) *chat.Edit {
	edit := c.Edit()
	edit.Problems = problemsIn(ctx, c, reword)
	return edit
}

func problemsIn(ctx context.Context, c chat.Conversation, reword func(result, tool string) string) []chat.Problem {
	var problems []chat.Problem
	for _, use := range c.Uses() {
		if ProblemIn(ctx, use.Name, use.Result) != nil {
			problems = append(problems, chat.Problem{At: use.ResultAt, Text: reword(use.Result, use.Name)})
		}
	}
	return problems
}

// FailureKey is the same for problems that say the same thing.
func FailureKey(p *problem.Problem) journal.Fingerprint {
	return journal.FingerprintOf(string(p.Category), fmt.Sprint(p.Status, p.Errors), p.Type, journal.Steady(p.Detail))
}

// UnknownTool is the problem of a call to a name that none of the tools has.
func UnknownTool(name string, tools []chat.Tool) *problem.Problem {
	hint := "Answer without tools."
	if len(tools) > 0 {
		hint = "Call one of these instead: " + strings.Join(chat.ToolNames(tools), ", ") + "."
	}
	p := problem.New(problem.NotFound, "There is no tool named "+chat.QuotedName(name)+".", hint)
	p.Title = "Unknown tool"
	return p
}

// Interrupted is the problem of a call that an error ended after its tool had started.
func Interrupted(mayHaveRun bool) *problem.Problem {
	p := problem.New(problem.Unavailable, "The call was interrupted, and its result is not known.", "")
	p.MayHaveRun = mayHaveRun
	return p
}

// Objected is the problem of a call that the journal kept from running. It is nil for no objection.
func Objected(objection journal.Objection, text string) *problem.Problem {
	const repeated, useThat = "Repeated call", "Do not repeat this call. Use that result."
	titled := func(title string, category problem.Category, detail, hint string) *problem.Problem {
		p := problem.New(category, detail, hint)
		p.Title = title
		return p
	}
	var p *problem.Problem
	switch objection {
	case journal.AfterRefusal:
		p = titled("Not run", problem.Conflict, "The call did not run, because an earlier call of the same reply was not approved.",
			"Make it again only if it is still right without that call.")
	case journal.Refused:
		p = titled("Not approved", problem.Permission, "The call was not approved, and did not run. "+text,
			"Do not repeat this call. Do as the reason says, or tell the user.")
		p.OwnerActionRequired = false
	case journal.Twice:
		p = titled(repeated, problem.Conflict, "Your reply held this call twice, and it was made only once. Its result was: "+text, useThat)
	case journal.Spent:
		p = titled(repeated, problem.Conflict, "This call was approved once and has been made, so it was not made again. Its result was: "+text, useThat)
	case journal.MayBeSpent:
		p = titled(repeated, problem.Permission, "The approval for this call went to an earlier one, whose outcome is not known, so it was not made again.",
			"Do not repeat this call. Tell the user that it needs a new approval.")
	case journal.Unsure:
		p = titled(repeated, problem.Conflict, "The same call failed earlier and may have taken effect, so it was not made again.", "")
		p.MayHaveRun = true
	}
	return p
}
