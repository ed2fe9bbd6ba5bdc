package main

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/tmc/langchaingo/llms"

	"github.com/redraft-go/redraft/middleware"
	"github.com/redraft-go/redraft/middleware/retry"
)

const email = "Hi Sam, Alder Print sent invoice INV-2041 for 120 dollars, due March 14, 2025. " +
	"It is marked pending in their portal. Thanks, Mira"

// Invoice is the value to extract. Its tags are the schema.
type Invoice struct {
	Number   string  `json:"number"`
	Vendor   string  `json:"vendor"`
	Total    float64 `json:"total" jsonschema:"minimum=0"`
	Currency string  `json:"currency" jsonschema:"enum=USD,enum=EUR,enum=GBP"`
	Due      string  `json:"due" jsonschema:"format=date"`
	Status   string  `json:"status" jsonschema:"enum=open,enum=paid,enum=overdue"`
}

func extract(ctx context.Context, out io.Writer, llm llms.Model, text string) error {
	section(out, "Text", text)

	// This option only lets the quickstart print each re-ask.
	printReask := middleware.WithAttemptOptions(func(_ int, feedback *retry.Feedback) []llms.CallOption {
		if feedback != nil {
			section(out, "Rejected reply", feedback.Output)
			section(out, "Feedback sent to the model", feedback.Message)
		}
		return nil
	})

	invoice, err := middleware.Generate[Invoice](ctx, llm, "Extract the invoice:\n\n"+text, printReask)
	if rejected := new(retry.RejectedError); errors.As(err, &rejected) {
		section(out, "No reply was accepted", rejected.Report.String())
	}
	if err != nil {
		return err
	}
	section(out, "Accepted value", fmt.Sprintf("%+v", invoice))
	return nil
}
