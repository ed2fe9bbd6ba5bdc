package middleware_test

import (
	"encoding/json"
	"errors"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/middleware"
	"github.com/redraft-go/redraft/middleware/problem"
	"github.com/redraft-go/redraft/middleware/retry"
)

func TestErrorTexts(t *testing.T) {
	data, err := os.ReadFile("testdata/error-texts.jsonl")
	expect.NoError(t, err)
	for line := range strings.Lines(string(data)) {
		var c struct {
			Error     string
			DetailHas []string `json:"detail_has"`
			Never     []string
		}
		expect.NoError(t, json.Unmarshal([]byte(line), &c))
		text, p, err := middleware.CallTool(t.Context(), returning("", errors.New(c.Error)), "")
		expect.NoError(t, err)
		rendered, _ := problem.Parse(p.Render())
		expect.Contains(t, rendered.Detail, c.DetailHas...)
		expect.Lacks(t, text+p.Detail, c.Never...)
	}
}

func TestASyntaxErrorsExcerptShowsNoCredential(t *testing.T) {
	type login struct {
		User     string `json:"user"`
		Password string `json:"password"`
	}
	tool := middleware.NewTool("login", "", echo[login])
	for arguments, shown := range map[string]string{
		`{"user":"ada","password":"a long phrase that ends in FAKEhunter" ]`:         "line 1",
		`{"user":"ada","password":"a long phrase that is cut off after FAKEhunter`:   "line 1",
		`{"user":"ada","password" "FAKEhunter"}`:                                     "line 1",
		`{"user":"https://ada:one-two-three-four-five-FAKEhunter@example.com" ]`:     "line 1",
		`{"user":["lovelace"}, "note":"thirty bytes or so","password":"FAKEhunter"}`: "lovelace",
		`{"user":"lovelace" ]`: "lovelace",
	} {
		ctx, run := retry.NewRun(t.Context())
		text, err := tool.Call(ctx, arguments)
		expect.NoError(t, err)
		report, err := json.Marshal(run.Reports())
		expect.NoError(t, err)
		expect.Contains(t, text, shown)
		expect.Lacks(t, text+string(report), "hunter")
	}
}

// slowError takes a minute to give its text.
type slowError struct{}

func (slowError) Error() string {
	time.Sleep(time.Minute)
	return "no such order"
}

func TestReadingAnErrorDoesNotCountAgainstTheTimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		tool := middleware.Tool(returning("", slowError{}), middleware.WithTimeout(time.Second))
		_, p, err := middleware.CallTool(t.Context(), tool, "")
		expect.NoError(t, err)
		expect.Equal(t, "category", p.Category, problem.Internal)
		expect.Equal(t, "detail", p.Detail, "no such order")
	})
}

func TestAHugeErrorIsCutBeforeItIsRedacted(t *testing.T) {
	huge := "import failed: " + strings.Repeat("row is bad; ", 200_000) + "disk full"
	for _, failure := range []error{errors.New(huge), problem.New(problem.Conflict, huge, "")} {
		longest := 0
		measure := problem.WithRedactor(func(s string) string {
			longest = max(longest, len(s))
			return s
		})
		inner := returning("", failure)
		text, err := middleware.Tool(inner, middleware.WithRendering(measure)).Call(t.Context(), "")
		expect.NoError(t, err)
		expect.Contains(t, text, "import failed", "disk full")
		expect.Equal(t, "within 64 KiB", longest > 0 && longest <= 64<<10, true)
	}
}
