package middleware_test

import (
	"testing"

	"github.com/tmc/langchaingo/llms"

	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/middleware"
	"github.com/redraft-go/redraft/middleware/middlewaretest"
	"github.com/redraft-go/redraft/middleware/retry"
)

type bill struct {
	Vendor   string `json:"vendor"`
	Currency string `json:"currency"`
	Total    int    `json:"total" jsonschema:"minimum=0"`
}

const (
	weakBill   = `{"vendor":"Birch","currency":"EUR","total":-120}`
	strongBill = `{"vendor":"Acme","currency":"EUR","total":120}`
)

func TestARetryModelIsAskedForTheWholeValue(t *testing.T) {
	strong := middlewaretest.NewModel(strongBill)
	got, report, err := middleware.GenerateWithReport[bill](t.Context(), middlewaretest.NewModel(weakBill), "?",
		middleware.WithRetryModel(strong), retry.WithMending(true))
	expect.NoError(t, err)
	expect.Equal(t, "value", got, bill{"Acme", "EUR", 120})
	expect.Equal(t, "places", report.Attempts[1].Places, nil)
	expect.Contains(t, strong.Requests()[0].Text(), `"vendor": string`)
}

func TestAModelThatAnOptionNamesIsAskedForTheWholeValue(t *testing.T) {
	for name, places := range map[string][]string{"strong": nil, "weak": {"/total"}} {
		chosen := 0
		escalate := middleware.WithAttemptOptions(func(attempt int, _ *retry.Feedback) []llms.CallOption {
			chosen++
			return []llms.CallOption{llms.WithModel([]string{"weak", name}[attempt-1])}
		})
		_, report, err := middleware.GenerateWithReport[bill](t.Context(), middlewaretest.NewModel(weakBill, strongBill), "?", escalate)
		expect.NoError(t, err)
		expect.Equal(t, "places", report.Attempts[1].Places, places)
		expect.Equal(t, "choices", chosen, 2)
	}
}
