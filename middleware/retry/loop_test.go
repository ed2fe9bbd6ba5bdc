package retry_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/middleware"
	"github.com/redraft-go/redraft/middleware/retry"
	"github.com/redraft-go/redraft/validators"
)

var wantsYes = validators.OneOf("yes")

// paying returns an attempt that runs a tool with a side effect, and then gives the script's next output.
func paying(s *script) func(context.Context, *retry.Feedback) (retry.Reply, error) {
	pay := middleware.NewTool("pay", "Pays.", func(context.Context, struct{}) (string, error) { return "paid", nil })
	return func(ctx context.Context, told *retry.Feedback) (retry.Reply, error) {
		if _, err := pay.Call(ctx, "{}"); err != nil {
			return retry.Reply{}, err
		}
		return s.attempt(ctx, told)
	}
}

// Where a case has two reasons to stop, its name says which one the report must give.
func TestWhyTheLoopStops(t *testing.T) {
	const plenty = 9
	for name, c := range map[string]struct {
		outputs         []string
		check           validators.Validator
		retries, budget int
		// paysFrom is the first attempt that has a side effect, or zero.
		paysFrom   int
		idempotent bool
		want       retry.StopReason
	}{
		"a pass after a side effect":        {outputs: []string{"yes"}, paysFrom: 1, want: retry.StopAccepted},
		"final before the cap":              {outputs: []string{"no"}, check: validators.Final(wantsYes), want: retry.StopFinal},
		"the cap before a side effect":      {outputs: []string{"no"}, paysFrom: 1, want: retry.StopMaxRetries},
		"a side effect before a repeat":     {outputs: []string{"no", "no"}, retries: plenty, budget: plenty, paysFrom: 2, want: retry.StopSideEffect},
		"a repeat before the budget":        {outputs: []string{"no", "no"}, retries: plenty, budget: 1, want: retry.StopRepeated},
		"the budget":                        {outputs: []string{"no", "never"}, retries: plenty, budget: 1, want: retry.StopBudget},
		"the cap":                           {outputs: []string{"no", "never", "nope"}, retries: 2, budget: plenty, want: retry.StopMaxRetries},
		"a side effect":                     {outputs: []string{"no"}, retries: plenty, budget: plenty, paysFrom: 1, want: retry.StopSideEffect},
		"a side effect that is vouched for": {outputs: []string{"no", "yes"}, retries: plenty, budget: plenty, paysFrom: 1, idempotent: true, want: retry.StopAccepted},
	} {
		t.Run(name, func(t *testing.T) {
			model := saying(c.outputs...)
			attempt := func(ctx context.Context, told *retry.Feedback) (retry.Reply, error) {
				if c.paysFrom > 0 && len(model.feedback)+1 >= c.paysFrom {
					return paying(model)(ctx, told)
				}
				return model.attempt(ctx, told)
			}
			opts := []retry.Option{retry.WithMaxRetries(c.retries)}
			if c.idempotent {
				opts = append(opts, retry.Idempotent())
			}
			if c.check == nil {
				c.check = wantsYes
			}
			ctx, _ := retry.NewRun(t.Context(), retry.WithRetryBudget(c.budget))
			report, _ := retry.Do(ctx, c.check, attempt, opts...)
			expect.Equal(t, "stop", report.Stop, c.want)
			expect.Equal(t, "attempts", len(report.Attempts), len(c.outputs))
		})
	}
}

func TestNoAttemptIsMadeThatCannotServe(t *testing.T) {
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	model := saying("yes")
	report, err := retry.Do(ended, wantsYes, model.attempt)
	expect.Equal(t, "it is cancellation", errors.Is(err, context.Canceled), true)
	expect.Equal(t, "stop", report.Stop, retry.StopError)

	_, err = retry.Do(t.Context(), compile(t, `{"type":"string","x-grounded":true}`), model.attempt)
	expect.Error(t, err, "the check broke", "retry.WithSource")
	expect.Equal(t, "attempts", len(model.feedback), 0)
}

func TestAReplyThatComesAfterCancellationIsNotAccepted(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := retry.Do(ctx, nil, func(context.Context, *retry.Feedback) (retry.Reply, error) {
		cancel()
		return retry.Reply{Output: "a part of"}, nil
	})
	expect.Equal(t, "it is cancellation", errors.Is(err, context.Canceled), true)
}

func TestWhatOnlyTheCallerKnowsOfAReply(t *testing.T) {
	cutOff := validators.Failure{Criterion: retry.CutOff}
	slow := validators.Failure{Criterion: "slow", Advisory: true}
	for name, c := range map[string]struct {
		reply     retry.Reply
		isChecked bool
		stop      retry.StopReason
	}{
		"a failure":           {retry.Reply{Output: "yes", Failures: []validators.Failure{cutOff}}, false, retry.StopMaxRetries},
		"an advisory failure": {retry.Reply{Output: "yes", Failures: []validators.Failure{slow}}, true, retry.StopAccepted},
		"a call":              {retry.Reply{Interim: true}, false, retry.StopInterim},
		"a call that failed":  {retry.Reply{Interim: true, Failures: []validators.Failure{cutOff}}, false, retry.StopMaxRetries},
	} {
		t.Run(name, func(t *testing.T) {
			isChecked := false
			check := validators.Rule("any", func(string) error { isChecked = true; return nil })
			report, _ := retry.Do(t.Context(), check, func(context.Context, *retry.Feedback) (retry.Reply, error) { return c.reply, nil }, retry.WithMaxRetries(0))
			expect.Equal(t, "checked", isChecked, c.isChecked)
			expect.Equal(t, "stop", report.Stop, c.stop)
			expect.Equal(t, "failures", report.Attempts[0].Verdict.Failures, c.reply.Failures)
		})
	}
}

func TestAVerdictHasNoOutputUnlessItChangedTheReply(t *testing.T) {
	report, err := retry.Do(t.Context(), validators.Chars(1, 0), saying("yes").attempt)
	expect.NoError(t, err)
	expect.Equal(t, "output", report.Attempts[0].Verdict.Output, "")
}

func TestAFinalFailureOfAWholeAnswerIsNotMendedAway(t *testing.T) {
	secret := validators.Final(validators.Rule("secret", func(output string) error {
		if strings.Contains(output, "pin") {
			return errors.New("it holds a secret")
		}
		return nil
	}))
	report, err := retry.Do(t.Context(), compile(t, invoiceSchema), saying(withBadLine, invoice(`"note":"pin"`)).attempt, mending, retry.WithValidator(secret))
	expect.Error(t, err, "secret")
	expect.Equal(t, "stop", report.Stop, retry.StopFinal)
}

func TestAWholeAnswerIsCheckedOnce(t *testing.T) {
	checks := 0
	never := validators.Rule("never", func(string) error { checks++; return errors.New("no") })
	_, err := retry.Do(t.Context(), compile(t, invoiceSchema), saying(withBadLine, invoice()).attempt, mending, retry.WithValidator(never))
	expect.Error(t, err, "never")
	expect.Equal(t, "checks", checks, 1)
}

func TestALoopWithNoChecksInsideAnAttemptLeavesMendingOn(t *testing.T) {
	inner := saying(withBadLine, `{"/lines/1/qty":2}`)
	report, err := retry.Do(t.Context(), compile(t, invoiceSchema), func(ctx context.Context, _ *retry.Feedback) (retry.Reply, error) {
		own, err := retry.Do(ctx, nil, inner.attempt)
		best, _ := own.Best()
		return retry.Reply{Output: best.Output}, err
	}, mending)
	expect.NoError(t, err)
	expect.Equal(t, "output", report.Attempts[1].Output, invoice())
}

func TestAWholeAnswerThatGivesNoPlaceEarnsTheKeptValueNoSecondChance(t *testing.T) {
	checks := 0
	fickle := validators.Rule("fickle", func(string) error {
		checks++
		if checks == 1 {
			return &validators.Failure{Path: "/id"}
		}
		return nil
	})
	_, err := retry.Do(t.Context(), compile(t, invoiceSchema), saying(invoice(), `{`+soundLines+`}`).attempt, mending, retry.WithValidator(fickle))
	expect.Error(t, err, "required")
}
