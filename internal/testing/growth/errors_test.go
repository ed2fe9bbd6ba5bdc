package growth_test

import (
	"errors"
	"fmt"
	"io/fs"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/redraft-go/redraft/adapters/grpcproblem"
	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/middleware"
	"github.com/redraft-go/redraft/middleware/problem"
	"github.com/redraft-go/redraft/middleware/retry"
	"github.com/redraft-go/redraft/schema"
	"github.com/redraft-go/redraft/validators"
)

const manyErrors = 1000

// chain joins errors as a loop does, each join inside the next.
func chain(n int, link func(i int) error) (err error) {
	for i := range n {
		err = errors.Join(err, link(i))
	}
	return err
}

func plainError(i int) error { return fmt.Errorf("line %d has no price", i) }

func placedFailure(i int) error {
	return &validators.Failure{Path: fmt.Sprint("/", i), Expected: "a price"}
}

func TestARuleThatJoinsInALoop(t *testing.T) {
	for name, link := range map[string]func(int) error{"errors": plainError, "failures": placedFailure} {
		t.Run(name, func(t *testing.T) {
			requireLinear(t, manyErrors, func(n int) {
				rule := validators.Rule("priced", func(string) error { return chain(n, link) })
				verdict, err := rule.Validate(t.Context(), "")
				expect.NoError(t, err)
				expect.Equal(t, "failures", len(verdict.Failures), n)
				expect.Contains(t, verdict.Failures[n-1].Error(), fmt.Sprint(n-1))

				// The failures also become feedback, a mend and a report.
				model := middleware.Model(fixedReply("["+series(n, "<i>")+"]"), validators.All(compile(t, `{"type":"array"}`), rule))
				_, err = model.Call(t.Context(), "List the prices.")
				expect.Equal(t, "gave up", errors.Is(err, retry.ErrRejected), true)
			})
		})
	}
}

func TestABrokenRuleThatJoinsInALoop(t *testing.T) {
	requireLinear(t, manyErrors, func(n int) {
		rule := validators.Rule("priced", func(string) error {
			return errors.Join(chain(n, plainError), validators.Broken(fs.ErrClosed))
		})
		_, err := rule.Validate(t.Context(), "")
		expect.Error(t, err, "line 0 has no price\nline 1 has")
		expect.Equal(t, "the cause is kept", errors.Is(err, fs.ErrClosed), true)
	})
}

type prices []int

func (p prices) Validate() error { return chain(len(p), plainError) }

func TestATypeThatJoinsInALoop(t *testing.T) {
	s := schema.MustFor[prices]()
	requireLinear(t, manyErrors, func(n int) {
		verdict, err := s.Validate(t.Context(), "["+series(n, "<i>")+"]")
		expect.NoError(t, err)
		expect.Equal(t, "the second hint", verdict.Failures[1].Hint, "line 1 has no price")
	})
}

func TestAToolThatJoinsInALoop(t *testing.T) {
	for name, c := range map[string]struct {
		link func(i int) error
		want problem.Category
	}{
		"unknown errors": {plainError, problem.Internal},
		"known errors":   {func(i int) error { return fmt.Errorf("file %d: %w", i, fs.ErrNotExist) }, problem.NotFound},
		"problems":       {func(i int) error { return problem.New(problem.Conflict, fmt.Sprint("Seat ", i, " is taken."), "") }, problem.Conflict},
		"statuses":       {func(i int) error { return status.Errorf(codes.NotFound, "no order %d", i) }, problem.NotFound},
	} {
		t.Run(name, func(t *testing.T) {
			requireLinear(t, manyErrors, func(n int) {
				tool := middleware.Tool(failingTool{chain(n, c.link)}, middleware.WithClassifier(grpcproblem.Classify))
				_, p, err := middleware.CallTool(t.Context(), tool, `{"input":"x"}`)
				expect.NoError(t, err)
				expect.Equal(t, "category", p.Category, c.want)
			})
		})
	}
}
