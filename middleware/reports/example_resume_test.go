package reports_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/tmc/langchaingo/llms"

	"github.com/redraft-go/redraft/middleware"
	"github.com/redraft-go/redraft/middleware/middlewaretest"
	"github.com/redraft-go/redraft/middleware/reports"
	"github.com/redraft-go/redraft/middleware/retry"
)

type Invoice struct {
	Total int `json:"total"`
}

func ExampleRead_resume() {
	ctx, file := context.Background(), &bytes.Buffer{}
	llm := middlewaretest.NewScript(
		middlewaretest.Reply{Err: errors.New("API returned unexpected status code: 429")},
		middlewaretest.Reply{Text: `{"total": 120}`})
	ctx, _ = retry.NewRun(ctx, retry.WithObserver(reports.NewWriter(file)))
	_, report, err := middleware.GenerateWithReport[Invoice](ctx, llm, "Extract the invoice.",
		retry.WithLabel("document", "INV-17"), retry.WithRequestInReport())
	if err != nil {
		fmt.Println(report.Labels["document"], report.Cause.Kind) // INV-17 rate_limit
	}

	ctx = context.Background()
	// docs:begin resume
	for letter, err := range reports.Read(file) {
		var messages []llms.MessageContent
		if err != nil || letter.Stop != retry.StopError || json.Unmarshal(letter.Request, &messages) != nil {
			continue
		}
		invoice, err := middleware.GenerateContent[Invoice](ctx, llm, messages, retry.WithResume(letter))
		fmt.Println(letter.Labels["document"], invoice, err)
	}
	// docs:end

	// Output:
	// INV-17 rate_limit
	// INV-17 {120} <nil>
}
