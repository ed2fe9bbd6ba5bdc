package middleware_test

import (
	"context"
	"fmt"

	"github.com/redraft-go/redraft/middleware"
	"github.com/redraft-go/redraft/middleware/middlewaretest"
)

func Example_evidenceAndDoubts() {
	ctx, llm := context.Background(), middlewaretest.NewModel(`{"city":"Oslo","seat":"window"}`)

	// docs:begin doubts
	type Flight struct {
		City string `json:"city" redraft:"grounded"`
		Seat string `json:"seat,omitempty" jsonschema:"enum=aisle,enum=window"`
	}
	flight, report, err := middleware.GenerateWithReport[Flight](ctx, llm, "Extract the flight: one seat to OSLO.")
	for _, e := range report.Evidence() {
		fmt.Println(e.Path, e.Text, e.Start, e.End) // /city OSLO 32 36
	}
	for _, d := range report.Doubts() {
		fmt.Println(d.Path, d.Detail) // /seat The text does not say "window", so it may be a guess.
	}
	// docs:end

	fmt.Println(flight, err)
	// Output:
	// /city OSLO 32 36
	// /seat The text does not say "window", so it may be a guess.
	// {Oslo window} <nil>
}
