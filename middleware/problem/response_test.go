package problem_test

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/middleware/problem"
)

// The shapes of bodies are tested through adapters/httpproblem.
func TestFromResponseTakesAnyFormOfABody(t *testing.T) {
	for _, body := range []any{
		map[string]any{"status": 429.0, "retry_after": 3},
		json.RawMessage(`{"status":429,"retry_after":3}`),
		struct{ Status, RetryAfter int }{429, 3},
	} {
		p := problem.FromResponse(0, nil, body)
		expect.Equal(t, "category", p.Category, problem.RateLimit)
		expect.Equal(t, "wait", p.RetryAfter, 3*time.Second)
	}
	expect.Equal(t, "detail", problem.FromResponse(404, nil, "No such shelf.").Detail, "No such shelf.")
	expect.Equal(t, "category", problem.FromResponse(0, nil, nil).Category, problem.Internal)
}

type sqlStateError string

func (e sqlStateError) Error() string    { return "the statement failed" }
func (e sqlStateError) SQLState() string { return string(e) }

// internal/testing/services has the states that a real PostgreSQL can be made to give.
func TestSQLStatesOfUnknownOutcome(t *testing.T) {
	for state, want := range map[sqlStateError]problem.Category{
		"08007": problem.Unavailable, "40003": problem.Unavailable, "53300": problem.Unavailable,
		"08P01": problem.Internal, "XX000": problem.Internal, "": problem.Internal, "2": problem.Internal,
	} {
		p := problem.FromCall(fmt.Errorf("saving: %w", state), problem.Call{})
		if p.Category != want || !p.MayHaveRun || p.NothingRan {
			t.Errorf("%q gave %s", string(state), p.Render())
		}
	}
}
