package problem_test

import (
	"encoding/json"
	"fmt"
	"net/http"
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

func TestALastingFailureIsNotRetryableWhateverItsStatus(t *testing.T) {
	for body, retryable := range map[string]bool{
		`{"error":{"code":500,"message":"Chunk 7 is corrupt.","status":"DATA_LOSS"}}`:            false,
		`[{"error":{"message":"Lost.","status":"DATA_LOSS","details":[{"retryDelay":"7s"}]}}]`:   false,
		`{"error":{"errors":[{"reason":"dataLoss","message":"Lost."}]}}`:                         false,
		`{"code":"data_loss","message":"Connect's form."}`:                                       false,
		`{"code":"dataloss","msg":"Twirp's form."}`:                                              false,
		`{"code":15,"message":"grpc-gateway's form.","details":[]}`:                              false,
		`{"error":{"message":"No such method here.","status":"UNIMPLEMENTED"}}`:                  false,
		`{"code":15,"message":"Another service's number."}`:                                      true,
		`{"code":14,"message":"Down.","details":[]}`:                                             true,
		`{"error":{"message":"Paused to prevent DATA_LOSS.","status":"UNAVAILABLE"}}`:            true,
		`{"error":{"message":"The scanner is down.","code":"data_loss_prevention_unavailable"}}`: true,
		`{"error":{"message":"A replica has a copy.","status":"DATA_LOSS","retryable":true}}`:    true,
	} {
		for _, status := range []int{500, 503} {
			p := problem.FromResponse(status, http.Header{"Retry-After": {"5"}}, json.RawMessage(body))
			expect.Equal(t, body, p.Retryable, retryable)
			expect.Equal(t, "a wait for "+body, p.RetryAfter > 0, retryable)
		}
	}
}

func TestASecretNestedUnderItsLabelStaysOutOfAProblem(t *testing.T) {
	for body, kept := range map[string]string{
		`{"message":"Bad login.","password":{"value":"swordfish"}}`:                                        "Bad login.",
		`{"errors":{"password":{"value":"swordfish","strength":["is too low."]}}}`:                         "is too low.",
		`{"errors":{"password":{"old":["swordfish"],"new":["must differ from the old one"]}}}`:             "must differ",
		`{"errors":{"password":{"value":"swordfish","message":"swordfish is too common"}}}`:                "is too common",
		`{"message":"swordfish is too common","input":{"password":{"value":"swordfish"}}}`:                 "is too common",
		`{"detail":[{"loc":["password","value"],"msg":"swordfish is too common","input":"swordfish"}]}`:    "is too common",
		`{"errors":[{"pointer":"/password/value","detail":"'swordfish' is too common"}]}`:                  "is too common",
		`{"errors":[{"pointer":"/password/algorithm","detail":"'md5' is not supported"}]}`:                 "'md5'",
		`{"message":"bcrypt2 is not supported","input":{"password":{"algorithm":"bcrypt2"}}}`:              "bcrypt2 is",
		`{"type":"/weak","title":"Weak","detail":"Too common.","sent":{"password":{"value":"swordfish"}}}`: "Too common.",
	} {
		text := problem.FromResponse(422, nil, json.RawMessage(body)).Render()
		expect.Contains(t, text, kept)
		expect.Lacks(t, text, "swordfish")
	}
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
