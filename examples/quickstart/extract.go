package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/tmc/langchaingo/llms"

	"github.com/redraft-go/redraft/middleware"
	"github.com/redraft-go/redraft/middleware/retry"
)

const email = "Hi Sam, Alder Print sent invoice INV-2041 for 120 dollars. " +
	"It is still open, and due next Friday. Thanks, Mira"

// Invoice is the value to extract. Its tags are the schema, and a grounded field must be found in the text.
type Invoice struct {
	Number   string  `json:"number" redraft:"grounded"`
	Vendor   string  `json:"vendor" redraft:"grounded"`
	Total    float64 `json:"total" jsonschema:"minimum=0" redraft:"grounded"`
	Currency string  `json:"currency" jsonschema:"enum=USD,enum=EUR,enum=GBP"`
	Due      string  `json:"due,omitempty" jsonschema:"format=date" redraft:"grounded"`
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

	invoice, report, err := middleware.GenerateWithReport[Invoice](ctx, llm, "Extract the invoice:\n\n"+text, printReask)
	if len(report.Attempts) > 1 {
		section(out, "Second reply", report.Attempts[1].Raw)
	}
	if errors.Is(err, retry.ErrRejected) {
		section(out, "No reply was accepted", report.String())
	}
	if err != nil {
		return err
	}
	section(out, "Accepted value", fmt.Sprintf("%+v", invoice))

	var evidence, doubts strings.Builder
	for _, e := range report.Evidence() {
		fmt.Fprintf(&evidence, "%s is %q, at bytes %d to %d of the prompt\n", e.Path, e.Text, e.Start, e.End)
	}
	for _, d := range report.Doubts() {
		fmt.Fprintf(&doubts, "%s (%s): %s\n", d.Path, d.Kind, d.Detail)
	}
	section(out, "Evidence", evidence.String())
	section(out, "Doubts", cmp.Or(doubts.String(), "None."))
	return nil
}
