package problem_test

import (
	"context"
	"errors"
	"fmt"
	"regexp"

	"github.com/redraft-go/redraft/middleware/problem"
)

func Example() {
	err := problem.New(problem.InvalidInput, "Query too broad.", "Add a status filter, such as status:open.")
	fmt.Println(err.Render())
	// Output:
	// {"is_error":true,"type":"about:blank","title":"Invalid input","detail":"Query too broad.","hint":"Add a status filter, such as status:open.","error_category":"invalid_input","retryable":false,"owner_action_required":false}
}

func ExampleFrom() {
	p := problem.From(fmt.Errorf("query postgres://app:hunter2@db/shop: %w", context.DeadlineExceeded))
	fmt.Println(p.Category, p.Retryable)
	fmt.Println(p)
	// Output:
	// timeout true
	// Timed out: query postgres://[redacted]@db/shop: context deadline exceeded
}

type apiError struct {
	StatusCode int
	Message    string
}

func (e *apiError) Error() string { return e.Message }

func ExampleClassifier() {
	// docs:begin classifier
	classify := func(err error) *problem.Problem {
		var failure *apiError
		if !errors.As(err, &failure) {
			return nil
		}
		p := problem.FromStatus(failure.StatusCode)
		p.Detail = failure.Message
		return p
	}
	// docs:end
	fmt.Println(classify(&apiError{StatusCode: 404, Message: "No such customer."}))
	// Output: Not Found: No such customer.
}

func ExampleWithRedactor() {
	p := problem.New(problem.NotFound, "No patient MRN-204817.", "")
	records := regexp.MustCompile(`MRN-\d+`)
	text := p.Render(problem.WithRedactor(func(s string) string { return records.ReplaceAllString(s, "[record]") }))
	read, _ := problem.Parse(text)
	fmt.Println(read.Detail)
	// Output: No patient [record].
}
