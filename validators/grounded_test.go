package validators_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/validators"
)

func TestGrounded(t *testing.T) {
	const source = "Steel Magnolias, 14 March 2025: two seats, 1.234,50 EUR."
	const output = `{"film":"steel magnolias","day":"2025-03-14","seats":2,"paid":true,"note":null,"lines":[{"sum":1234.5},{"sum":234},{"sum":""}],"city":"Oslo"}`
	for want, paths := range map[string][]string{
		"":                                {"/film", "/day", "/seats", "/paid", "/note", "/absent", "/lines/0"},
		"/lines/1/sum /lines/2/sum":       {"/lines/*/sum"},
		"/city /lines/1/sum /lines/2/sum": nil,
	} {
		verdict, err := validators.Grounded(source, paths...).Validate(t.Context(), output)
		expect.NoError(t, err)
		var failed []string
		for _, f := range verdict.Failures {
			expect.Equal(t, "criterion", f.Criterion, "grounded")
			failed = append(failed, f.Path)
		}
		expect.Equal(t, "failures", strings.Join(failed, " "), want)
	}
	_, err := validators.Grounded(" \n", "/film").Validate(t.Context(), output)
	expect.Error(t, err, "no text")
	_, err = validators.Grounded(source, "film").Validate(t.Context(), output)
	expect.Error(t, err, "slash")
}

func TestALookupsOwnErrorIsNoFailure(t *testing.T) {
	outage := errors.New("db.internal is down")
	validate := func(ctx context.Context, result error) (validators.Verdict, error) {
		return validators.TypedContext("known", func(context.Context, int) error { return result }).Validate(ctx, "1")
	}
	verdict, err := validate(t.Context(), errors.New("unknown id"))
	expect.NoError(t, err)
	expect.Equal(t, "failures", verdict.Failures, []validators.Failure{{Criterion: "known", Hint: "unknown id"}})

	_, err = validate(t.Context(), validators.Broken(nil))
	expect.NoError(t, err)
	_, err = validate(t.Context(), validators.Broken(outage))
	expect.Equal(t, "marked", errors.Is(err, outage), true)

	ended, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = validate(ended, outage)
	expect.Equal(t, "after the context's end", errors.Is(err, outage), true)
}
