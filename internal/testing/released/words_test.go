package released_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/middleware"
	"github.com/redraft-go/redraft/middleware/middlewaretest"
	"github.com/redraft-go/redraft/middleware/problem"
	"github.com/redraft-go/redraft/middleware/retry"
)

func TestStopReasonsAndCategoriesKeepTheirNames(t *testing.T) {
	stops := fmt.Sprint([]retry.StopReason{
		retry.StopAccepted, retry.StopInterim, retry.StopMaxRetries, retry.StopBudget, retry.StopFinal,
		retry.StopRepeated, retry.StopSideEffect, retry.StopLongWait, retry.StopError,
	})
	expect.Equal(t, "stops", stops, "[accepted interim max_retries budget final repeated side_effect long_wait error]")
	categories := fmt.Sprint([]problem.Category{
		problem.InvalidInput, problem.NotFound, problem.Conflict, problem.Auth, problem.Quota,
		problem.Permission, problem.RateLimit, problem.Timeout, problem.Unavailable, problem.Internal,
	})
	expect.Equal(t, "categories", categories, "[invalid_input not_found conflict auth quota permission rate_limit timeout unavailable internal]")
}

func TestAReaskKeepsItsFirstLineAndTakesBothFormsOfAnswer(t *testing.T) {
	for _, answer := range []string{`[1, 2]`, `{"/1": 2}`} {
		llm := middlewaretest.NewModel(`[1, "two"]`, answer)
		numbers, err := middleware.Generate[[]int](t.Context(), llm, "Count to two.")
		expect.NoError(t, err)
		expect.Equal(t, "numbers", numbers, []int{1, 2})
		expect.Contains(t, llm.Requests()[1].Text(), "Your previous output failed the following criteria:\n", "/1 (type)")
	}
}

// Both texts are from the manual, and stand in conversations that users have saved.
func TestProblemsKeepTheirMembers(t *testing.T) {
	const full = `{"is_error":true,"type":"about:blank","title":"Too Many Requests","status":429,"detail":"Search allowance spent.",` +
		`"hint":"Wait 30 seconds before calling again.","error_category":"rate_limit","retryable":true,"retry_after":30,"owner_action_required":false}`
	const brief = `{"is_error":true,"error_category":"rate_limit","retryable":true,"retry_after":30,` +
		`"detail":"Search allowance spent.","hint":"Wait 30 seconds, then call search again."}`
	for _, text := range []string{full, brief} {
		p, ok := problem.Parse(text)
		if !ok {
			t.Fatalf("not read as a problem: %s", text)
		}
		expect.Equal(t, "category", p.Category, problem.RateLimit)
		expect.Equal(t, "retryable", p.Retryable, true)
		expect.Equal(t, "wait", p.RetryAfter, 30*time.Second)
		expect.Equal(t, "detail", p.Detail, "Search allowance spent.")
		expect.Equal(t, "hint", strings.HasPrefix(p.Hint, "Wait 30 seconds"), true)
	}

	p, _ := problem.Parse(full)
	expect.Equal(t, "written again", p.Render(), full)
	p.MayHaveRun, p.Errors = true, []problem.FieldError{{Pointer: "/status", Detail: "is unknown", Allowed: []string{"open"}}}
	expect.Contains(t, p.Render(), `"may_have_run":true`, `"errors":[{"pointer":"/status","detail":"is unknown","allowed":["open"]}]`)
}
