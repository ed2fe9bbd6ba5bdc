package released_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/tmc/langchaingo/llms"

	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/middleware"
	"github.com/redraft-go/redraft/middleware/middlewaretest"
	"github.com/redraft-go/redraft/middleware/reports"
	"github.com/redraft-go/redraft/middleware/retry"
)

// The reports of 34fd799 are tested in middleware/reports.

type stay struct {
	City   string `json:"city" redraft:"grounded"`
	Nights int    `json:"nights" jsonschema:"minimum=1"`
}

// savedReports returns the sample's reports by their label "case".
func savedReports(t *testing.T) map[string]*retry.Report {
	byCase := map[string]*retry.Report{}
	for report, err := range reports.Read(strings.NewReader(read(t, samples+"reports.jsonl"))) {
		expect.NoError(t, err)
		byCase[report.Labels["case"]] = report
	}
	return byCase
}

// If saving them again gives the same bytes, then nothing was lost in loading.
func TestSavedReportsOpenWhole(t *testing.T) {
	for _, name := range []string{"reports.jsonl", "batches/finished/reports.jsonl"} {
		saved := read(t, samples+name)
		var again strings.Builder
		for report, err := range reports.Read(strings.NewReader(saved)) {
			expect.NoError(t, err)
			expect.NoError(t, reports.NewWriter(&again).Write(report))
		}
		expect.Equal(t, name, again.String(), saved)
	}
}

func TestASavedDeadLetterGoesOnFromItsFeedback(t *testing.T) {
	letter := savedReports(t)["dead letter"]
	var messages []llms.MessageContent
	expect.NoError(t, json.Unmarshal(letter.Request, &messages))

	llm := middlewaretest.NewModel(`{"/nights": 2}`)
	got, err := middleware.GenerateContent[stay](t.Context(), llm, messages, retry.WithResume(letter))
	expect.NoError(t, err)
	expect.Equal(t, "stay", got, stay{City: "Oslo", Nights: 2})
	expect.Contains(t, llm.Requests()[0].Text(), "two nights in Oslo", "/nights (minimum)")
}

func TestASavedCallWithASideEffectIsNotResumed(t *testing.T) {
	llm := middlewaretest.NewModel(`1`)
	_, err := middleware.Generate[int](t.Context(), llm, "Pay.", retry.WithResume(savedReports(t)["side effect"]))
	expect.Error(t, err)
	expect.Equal(t, "requests", len(llm.Requests()), 0)
}
