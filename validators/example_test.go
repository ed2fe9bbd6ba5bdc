package validators_test

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/redraft-go/redraft/validators"
)

func Example() {
	// docs:begin prose
	report := validators.All(
		validators.Sections("Summary", "Next steps"),
		validators.Advisory(validators.Words(50, 200)),
	)
	// docs:end
	verdict, _ := report.Validate(context.Background(), "## Summary\nThe disk filled up.")
	for _, f := range verdict.Failures {
		fmt.Printf("%s: expected %s\n", f.Criterion, f.Expected)
	}
	// Output:
	// sections: expected a section under the heading line "## Next steps"
	// words: expected 50 to 200 words
}

func ExampleRule() {
	signed := validators.Rule("signed", func(output string) error {
		if !strings.HasSuffix(output, "The support team") {
			return errors.New(`end with the line "The support team"`)
		}
		return nil
	})
	verdict, _ := signed.Validate(context.Background(), "Goodbye.")
	fmt.Println(&verdict.Failures[0])
	// Output: (signed): end with the line "The support team"
}

func ExampleTyped() {
	type Stay struct {
		CheckIn  string `json:"check_in"`
		CheckOut string `json:"check_out"`
	}
	// docs:begin typed
	ordered := validators.Typed("dates_in_order", func(s Stay) error {
		if s.CheckOut <= s.CheckIn {
			return &validators.Failure{Path: "/check_out", Expected: "a date after check_in", Received: s.CheckOut}
		}
		return nil
	})
	// docs:end
	verdict, _ := ordered.Validate(context.Background(), `{"check_in":"2026-05-04","check_out":"2026-05-01"}`)
	fmt.Println(verdict.OK(), &verdict.Failures[0])
	// Output: false /check_out (dates_in_order): expected a date after check_in
}
