package grpcproblem_test

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/redraft-go/redraft/adapters/grpcproblem"
	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/middleware/problem"
)

// Each code and detail is tested against a real server in internal/testing/services.

type endless struct{}

func (endless) Error() string   { return "endless" }
func (e endless) Unwrap() error { return e }

func TestOtherErrorsAreLeftAlone(t *testing.T) {
	stated := problem.New(problem.Conflict, "Closed.", "")
	stated.Cause = status.Error(codes.Unavailable, "down")
	for _, err := range []error{nil, context.Canceled, endless{}, fmt.Errorf("shop: %w", stated), errors.Join(stated, context.Canceled)} {
		if p := grpcproblem.Classify(err); p != nil {
			t.Errorf("%v gave %v", err, p)
		}
	}
}

func TestARefusalHidesNoJoinedTimeout(t *testing.T) {
	for _, late := range []error{status.Error(codes.DeadlineExceeded, "late"), context.DeadlineExceeded} {
		p := grpcproblem.Classify(errors.Join(status.Error(codes.InvalidArgument, "bad"), late))
		expect.Equal(t, "category", p.Category, problem.InvalidInput)
		expect.Equal(t, "may have run", p.MayHaveRun, true)
	}
}
