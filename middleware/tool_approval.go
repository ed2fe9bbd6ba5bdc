package middleware

import (
	"context"
	"errors"
	"fmt"

	"github.com/redraft-go/redraft/internal/journal"
	"github.com/redraft-go/redraft/internal/option"
	"github.com/redraft-go/redraft/internal/scope"
	"github.com/redraft-go/redraft/middleware/internal/check"
	"github.com/redraft-go/redraft/middleware/problem"
)

// WithApproval asks approve before each try of a call. It gets the input exactly as
// it will run: checked, repaired and with its defaults. IdempotencyKey gives it the
// call's name. WithTimeout does not bound it.
//
// Return nil to allow the call, or Refuse(reason) to tell the model why not. The
// tool returns any other error without running, which ends an agent's run; see
// langchain.InterruptedError for how to resume it. Gates add up, and all must allow.
//
// That error also ends a wrapped tool that called this one and fails. On a resume, an
// Idempotent one starts again. Of any other, the model is told that it may have run.
//
// Within a run a no is final, and stops the later calls of that reply. A yes serves
// one call: the same call runs a second time only if the gate has first kept that
// one waiting, as a gate does that files its decisions by the call's name.
func WithApproval(approve func(ctx context.Context, tool, input string) error) ToolOption {
	return option.Set(func(c *toolConfig) { c.gates = extend(c.gates, approve) }).
		Require(approve != nil, "WithApproval: the function is nil")
}

// Refuse returns the error by which a function given to WithApproval turns a call
// down. The model reads the reason, in a problem of the category permission.
func Refuse(reason string) error { return &refusal{reason} }

type refusal struct{ reason string }

func (r *refusal) Error() string { return "the call was not approved: " + r.reason }

// approve returns the problem of a try that the gates do not allow, or nil if they do.
// An error means that one of them has not decided.
func (t *tool) approve(ctx context.Context, call *journal.Call, input string) (*problem.Problem, error) {
	if len(t.gates) == 0 {
		return nil, nil
	}
	inner := scope.Of(ctx)
	inner.Try = call.ForGate()
	err := t.askGates(inner.In(ctx), input)
	var refused *refusal
	switch {
	case ctx.Err() != nil:
		// A person may take longer to allow a call than its caller waits.
		return nil, check.Cancellation(ctx, err)
	case errors.As(err, &refused):
		call.Refuse(refused.reason)
		return objectionProblem(journal.Refused, refused.reason), nil
	case err != nil:
		call.Wait()
		return nil, err
	}
	return objectionProblem(call.Approve()), nil
}

func (t *tool) askGates(ctx context.Context, input string) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("redraft: %w", check.Panicked("an approval function", cause))
		}
	}()
	for _, gate := range t.gates {
		if err := check.Cancellation(ctx, gate(ctx, t.Name(), input)); err != nil {
			return err
		}
	}
	return nil
}
