package middleware

import (
	"context"
	"errors"
	"fmt"

	"github.com/redraft-go/redraft/internal/option"
	"github.com/redraft-go/redraft/middleware/internal/check"
	"github.com/redraft-go/redraft/middleware/problem"
)

// WithApproval asks approve before each call. It gets the input as the tool will,
// checked and repaired, and is not asked again for that call's retries. WithTimeout does not bound it.
//
// Return nil to allow the call, or Refuse(reason) to tell the model why not. The
// tool returns any other error without running, which ends an agent's run; see
// langchain.InterruptedError for how to resume it. Gates add up, and all must allow.
func WithApproval(approve func(ctx context.Context, tool, input string) error) ToolOption {
	return option.Set(func(c *toolConfig) { c.gates = extend(c.gates, approve) }).
		Require(approve != nil, "WithApproval: the function is nil")
}

// Refuse returns the error by which a function given to WithApproval turns a call
// down. The model reads the reason, in a problem of the category permission.
func Refuse(reason string) error { return &refusal{reason} }

type refusal struct{ reason string }

func (r *refusal) Error() string { return "the call was not approved: " + r.reason }

// approve returns the problem of a call that a gate refuses, or nil if all allow it.
func (t *tool) approve(ctx context.Context, input string) (p *problem.Problem, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("redraft: %w", check.Panicked("an approval function", cause))
		}
	}()
	for _, gate := range t.gates {
		// A person may take longer to allow a call than its caller waits.
		err := check.Cancellation(ctx, gate(ctx, t.Name(), input))
		var refused *refusal
		if ctx.Err() == nil && errors.As(err, &refused) {
			return refusalProblem(refused), nil
		}
		if err != nil {
			return nil, err
		}
	}
	return nil, nil
}

func refusalProblem(r *refusal) *problem.Problem {
	p := problem.New(problem.Permission, "The call was not approved, and did not run. "+r.reason,
		"Do not repeat this call. Do as the reason says, or tell the user.")
	p.Title, p.OwnerActionRequired, p.Cause = "Not approved", false, r
	return p
}
