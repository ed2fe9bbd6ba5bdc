package gateway

import (
	"context"
	"slices"

	"github.com/redraft-go/redraft/internal/ground"
	"github.com/redraft-go/redraft/internal/journal"
	"github.com/redraft-go/redraft/internal/scope"
	"github.com/redraft-go/redraft/internal/wire/format"
	"github.com/redraft-go/redraft/middleware/problem"
)

// withBriefProblems gives the model each tool's problem in the brief form, marked
// as a failure. In a run, a success that only looks like a problem is left alone.
func withBriefProblems(ctx context.Context, request *format.Request) *format.Request {
	return request.WithResults(func(result format.Result) (string, bool) {
		_, isProblem := problem.Parse(result.Text)
		if !isProblem || scope.Of(ctx).Memory.Succeeded(result.Tool, result.Text) {
			return result.Text, false
		}
		return problem.Shorten(result.Text, result.Tool), true
	})
}

// material returns what a grounded field may be found in: all that the request
// says, but for the model's own turns.
func (x *exchange) material() ground.Material {
	material := ground.Material{Unsearchable: x.request.Remote}
	for _, turn := range append([]format.Turn{x.request.System}, x.request.Turns...) {
		if turn.Role == format.RoleModel {
			continue
		}
		material.Texts = append(material.Texts, turn.Texts...)
		material.Unsearchable = material.Unsearchable || turn.Opaque
		for _, result := range turn.Results {
			// A failure quotes the arguments that the model made up.
			if _, isProblem := problem.Parse(result.Text); !isProblem && !result.Failed {
				material.Texts = append(material.Texts, result.Texts()...)
			}
		}
	}
	return material
}

// toolRequest sets the latest reply's calls against those of the conversation.
// Outside a run nothing says that a tool is idempotent, so none is taken to be.
func (x *exchange) toolRequest(ctx context.Context) journal.Request {
	if !x.wasReasked {
		return journal.Request{}
	}
	return journal.Request{
		Asked:      attemptedCalls(x.latest()),
		Chosen:     x.chosen,
		Past:       x.request.Uses,
		Idempotent: scope.Of(ctx).Memory.Idempotent,
	}
}

// attemptedCalls returns a reply's calls of every kind, and the one that the provider rejected.
func attemptedCalls(response *format.Response) []format.Call {
	calls := slices.Concat(response.Calls, response.OtherCalls)
	if tool := response.End.CalledTool(); tool != "" {
		calls = append(calls, format.Call{Name: tool})
	}
	return calls
}
