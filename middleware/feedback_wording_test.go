package middleware_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/redraft-go/redraft/middleware/retry"
	"github.com/redraft-go/redraft/validators"
)

func TestFeedbackOrdersAChangeOnlyWhereOneCanBeMade(t *testing.T) {
	for want, failure := range map[string]validators.Failure{
		`/s (enum): "payed" is wrong. Change it to one of "sent", "paid".`: {Path: "/s", Criterion: "enum", Received: "payed", Allowed: []string{"sent", "paid"}},
		`/n (minimum): 0 is wrong. Change it to at least 1.`:               {Path: "/n", Criterion: "minimum", Expected: "at least 1", Received: "0"},
		`/n (required): missing. Add a number.`:                            {Path: "/n", Criterion: "required", Expected: "a number", Received: "nothing"},
		`(sections): "hi" is wrong. Change it to a heading.`:               {Criterion: "sections", Expected: "a heading", Received: "hi"},
		`(tone): expected a score of 1; received 0.5.`:                     {Criterion: "tone", Expected: "a score of 1", Received: "0.5"},
		`(vet): expected success; received "a.go:1".`:                      {Criterion: "vet", Expected: "success", Received: "a.go:1"},
		`(no_match): expected no link; received "x.y".`:                    {Criterion: "no_match", Expected: "no link", Received: "x.y"},
		`/x (additionalProperties): expected a known name; received "x".`:  {Path: "/x", Criterion: "additionalProperties", Expected: "a known name", Received: "x"},
	} {
		var message string
		_, err := retry.Do(t.Context(), nil, func(_ context.Context, feedback *retry.Feedback) (retry.Reply, error) {
			if feedback != nil {
				message = feedback.Message
			}
			return retry.Reply{Output: "out", Failures: []validators.Failure{failure}}, nil
		})
		if !errors.Is(err, retry.ErrRejected) || !strings.Contains(message, "\n1. "+want+"\n") {
			t.Errorf("got %v and\n%s\nwant %s", err, message, want)
		}
	}
}
