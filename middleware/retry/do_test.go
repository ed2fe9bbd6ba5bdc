package retry_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/middleware/retry"
	"github.com/redraft-go/redraft/schema"
	"github.com/redraft-go/redraft/validators"
)

type order struct {
	Status string `json:"status" jsonschema:"enum=draft,enum=sent,enum=paid"`
	Qty    int    `json:"qty" jsonschema:"minimum=1"`
}

const (
	goodOrder = `{"status":"paid","qty":2}`
	badOrder  = `{"status":"payed","qty":2}`
)

// A script gives each output in turn, for 10 tokens, and keeps the feedback that it got.
type script struct {
	outputs  []string
	feedback []*retry.Feedback
}

func saying(outputs ...string) *script { return &script{outputs: outputs} }

func (s *script) attempt(_ context.Context, feedback *retry.Feedback) (retry.Reply, error) {
	if len(s.feedback) == len(s.outputs) {
		return retry.Reply{}, errors.New("the script has ended")
	}
	s.feedback = append(s.feedback, feedback)
	return retry.Reply{Output: s.outputs[len(s.feedback)-1], Usage: retry.Usage{InputTokens: 7, OutputTokens: 3}}, nil
}

func rewriting(old, replacement string) retry.Option {
	return retry.WithValidator(validators.Func(func(_ context.Context, output string) (validators.Verdict, error) {
		return validators.Verdict{Output: strings.Replace(output, old, replacement, 1)}, nil
	}))
}

func TestValueIsWhatTheLastCheckLeft(t *testing.T) {
	got, _, err := retry.Value[order](t.Context(), saying(goodOrder).attempt, rewriting("2", "3"))
	expect.NoError(t, err)
	expect.Equal(t, "value", got, order{"paid", 3})

	got, report, err := retry.Value[order](t.Context(), saying(goodOrder).attempt, rewriting("2", "0"), retry.WithMaxRetries(0), retry.WithBestEffort())
	expect.Error(t, err, "minimum")
	expect.Equal(t, "value", got, order{})
	expect.Equal(t, "stop", report.Stop, retry.StopMaxRetries)
}

func TestValueOfAnEarlierAttemptUnderBestEffort(t *testing.T) {
	never := retry.WithValidator(validators.Rule("never", func(string) error { return errors.New("no") }))
	got, _, err := retry.Value[order](t.Context(), saying(goodOrder, "sorry").attempt, never, retry.WithBestEffort())
	expect.NoError(t, err)
	expect.Equal(t, "value", got, order{"paid", 2})
}

func TestValueRefusesWhatGivesNone(t *testing.T) {
	_, report, err := retry.Value[chan int](t.Context(), saying("1").attempt)
	expect.Error(t, err, "chan int")
	expect.Equal(t, "attempts", len(report.Attempts), 0)

	_, _, err = retry.Value[order](t.Context(), nil)
	expect.Error(t, err, "attempt function is nil")

	_, _, err = retry.Value[order](t.Context(), func(context.Context, *retry.Feedback) (retry.Reply, error) {
		return retry.Reply{Interim: true}, nil
	})
	expect.Error(t, err, "called a tool")
}

func TestResumeGoesOnFromAReport(t *testing.T) {
	v := schema.MustFor[order]()
	earlier, err := retry.Do(t.Context(), v, saying(badOrder).attempt, retry.WithMaxRetries(0))
	expect.Error(t, err, "enum")

	model := saying(goodOrder)
	report, err := retry.Do(t.Context(), v, model.attempt, retry.WithResume(earlier))
	expect.NoError(t, err)
	expect.Contains(t, model.feedback[0].Message, `"payed" is wrong`)
	expect.Equal(t, "attempts", []int{report.Attempts[0].Number, report.Attempts[1].Number}, []int{1, 2})
	expect.Equal(t, "tokens", report.Usage.TotalTokens, 20)
	expect.Equal(t, "attempts of the earlier report", len(earlier.Attempts), 1)

	capped, _ := retry.Do(t.Context(), v, saying("no", goodOrder).attempt, retry.WithResume(earlier))
	expect.Equal(t, "stop", capped.Stop, retry.StopMaxRetries)

	for _, stop := range []retry.StopReason{retry.StopSideEffect, retry.StopFinal, retry.StopAccepted} {
		_, err = retry.Do(t.Context(), v, saying(goodOrder).attempt, retry.WithResume(&retry.Report{Stop: stop}))
		expect.Error(t, err, "WithResume")
	}
}
