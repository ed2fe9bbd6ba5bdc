package middleware_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/middleware"
	"github.com/redraft-go/redraft/middleware/retry"
	"github.com/redraft-go/redraft/validators"
)

type retryOptions = []retry.Option

func TestRetryStops(t *testing.T) {
	five := retry.WithMaxRetries(5)
	for name, c := range map[string]struct {
		v        validators.Validator
		outputs  []string
		opts     retryOptions
		stop     retry.StopReason
		rejected bool
	}{
		"at once":        {saysGood, []string{"good"}, nil, retry.StopAccepted, false},
		"no validator":   {nil, []string{"any"}, nil, retry.StopAccepted, false},
		"after feedback": {saysGood, []string{"bad", "good"}, nil, retry.StopAccepted, false},
		"default cap":    {saysGood, []string{"a", "b"}, nil, retry.StopMaxRetries, true},
		"zero retries":   {saysGood, []string{"a"}, retryOptions{retry.WithMaxRetries(0)}, retry.StopMaxRetries, true},
		"A-B-A":          {saysGood, []string{"a", "b", "a"}, retryOptions{five}, retry.StopRepeated, true},
		"final":          {validators.Final(saysGood), []string{"a"}, retryOptions{five}, retry.StopFinal, true},
		"advisory":       {validators.Advisory(validators.Final(saysGood)), []string{"a"}, nil, retry.StopAccepted, false},
		"best effort":    {saysGood, []string{"a", "b"}, retryOptions{retry.WithBestEffort()}, retry.StopMaxRetries, false},
		"best effort, final": {
			validators.Final(saysGood), []string{"a"}, retryOptions{retry.WithBestEffort()}, retry.StopFinal, true,
		},
	} {
		t.Run(name, func(t *testing.T) {
			report, err := retry.Do(t.Context(), c.v, replying(c.outputs...), c.opts...)
			expect.Equal(t, "stop", report.Stop, c.stop)
			expect.Equal(t, "attempts", len(report.Attempts), len(c.outputs))
			expect.Equal(t, "tokens", report.Usage.TotalTokens, 10*len(c.outputs))
			expect.Equal(t, "rejected", errors.Is(err, retry.ErrRejected), c.rejected)
			expect.Equal(t, "failed", err != nil, c.rejected)
		})
	}
}

func TestRetryRefusesBadArgumentsBeforeAnyCall(t *testing.T) {
	for want, o := range map[string]retry.Option{
		"WithMaxRetries(-1)":      retry.WithMaxRetries(-1),
		"WithMaxRetries(11)":      retry.WithMaxRetries(11),
		"WithMaxFeedbackBytes(5)": retry.WithMaxFeedbackBytes(5),
	} {
		report, err := retry.Do(t.Context(), saysGood, replying(), nil, o)
		expect.Error(t, err, want)
		expect.Equal(t, "attempts", len(report.Attempts), 0)
	}
	_, err := retry.Do(t.Context(), saysGood, nil)
	expect.Error(t, err, "nil")
}

func TestErrorsEndTheCallAndKeepTheirCause(t *testing.T) {
	cause := errors.New("the cause")
	for name, v := range map[string]validators.Func{
		"error": func(context.Context, string) (validators.Verdict, error) { return validators.Verdict{}, cause },
		"panic": func(context.Context, string) (validators.Verdict, error) { panic(cause) },
	} {
		report, err := retry.Do(t.Context(), v, replying("good"))
		_, hasBest := report.Best()
		if !errors.Is(err, cause) || hasBest || report.Usage.TotalTokens != 10 {
			t.Errorf("%s: got %v and\n%v", name, err, report)
		}
	}

	ctx, cancel := context.WithCancelCause(t.Context())
	_, err := retry.Do(ctx, nil, func(context.Context, *retry.Feedback) (retry.Reply, error) {
		cancel(cause)
		return retry.Reply{Output: "a part of the reply"}, nil
	})
	if !errors.Is(err, context.Canceled) || !errors.Is(err, cause) {
		t.Errorf("cancelled: got %v", err)
	}

	_, err = retry.Do(t.Context(), validators.Func(func(context.Context, string) (validators.Verdict, error) {
		return validators.Verdict{Scores: []validators.Score{{Name: "s", Value: math.NaN()}}}, nil
	}), replying("x"))
	expect.Error(t, err, "outside 0 to 1")
}

func TestInnerRejectionEndsTheOuterLoop(t *testing.T) {
	report, err := retry.Do(t.Context(), saysGood, func(ctx context.Context, _ *retry.Feedback) (retry.Reply, error) {
		_, err := retry.Do(ctx, saysGood, replying("a", "b"))
		return retry.Reply{}, err
	}, retry.WithMaxRetries(3))
	expect.Equal(t, "inner attempts", len(rejection(t, err).Attempts), 2)
	expect.Equal(t, "outer attempts", len(report.Attempts), 1)
	expect.Equal(t, "outer tokens", report.Usage.TotalTokens, 20)
}

func TestBestAttempt(t *testing.T) {
	attempt := func(score float64, criteria ...string) retry.Attempt {
		a := retry.Attempt{Score: score}
		for _, c := range criteria {
			a.Verdict.Failures = append(a.Verdict.Failures, validators.Failure{Criterion: c})
		}
		return a
	}
	for name, pair := range map[string][2]retry.Attempt{
		"passed":         {attempt(0.9, "a"), attempt(0.1)},
		"higher score":   {attempt(0.2, "a"), attempt(0.3, "a", "b")},
		"readable":       {attempt(0, validators.Unreadable), attempt(0, "a", "b")},
		"fewer failures": {attempt(0, "a", "b"), attempt(0, "a")},
	} {
		worse, better, twin := pair[0], pair[1], pair[1]
		worse.Number, better.Number, twin.Number = 1, 2, 3
		best, _ := (&retry.Report{Attempts: []retry.Attempt{worse, better, twin}}).Best()
		expect.Equal(t, name, best.Number, 2)
	}
}

func TestRejectionNamesCriteriaAndReportShowsValues(t *testing.T) {
	v := failing(validators.Failure{Criterion: "enum", Path: "/status", Received: "private", Allowed: []string{"paid"}})
	report, err := retry.Do(t.Context(), v, replying("private one", "private two"))
	expect.Error(t, err, "enum", "no retries left")
	expect.Lacks(t, err.Error(), "private")
	expect.Contains(t, report.String(), "attempt 1: rejected", "attempt 2: rejected", "/status (enum)", `"private"`)
}

func TestLoopNeverRepeatsASideEffect(t *testing.T) {
	for name, c := range map[string]struct {
		tool  []middleware.ToolOption
		loop  retryOptions
		calls int64
	}{
		"unsafe":          {calls: 1},
		"idempotent tool": {tool: []middleware.ToolOption{retry.Idempotent()}, calls: 2},
		"idempotent loop": {loop: retryOptions{retry.Idempotent()}, calls: 2},
	} {
		pay := returning("paid", nil)
		_, err := retry.Do(t.Context(), saysGood, func(ctx context.Context, _ *retry.Feedback) (retry.Reply, error) {
			text, err := middleware.Tool(pay, c.tool...).Call(ctx, "")
			return retry.Reply{Output: text}, err
		}, c.loop...)
		expect.Equal(t, name, pay.calls.Load(), c.calls)
		expect.Equal(t, name, rejection(t, err).Stop == retry.StopSideEffect, c.calls == 1)
	}
}

func feedbackFor(t *testing.T, failures ...validators.Failure) string {
	t.Helper()
	var message string
	_, _ = retry.Do(t.Context(), failing(failures...), func(_ context.Context, f *retry.Feedback) (retry.Reply, error) {
		if f != nil {
			message = f.Message
		}
		return retry.Reply{}, nil
	})
	return message
}

func TestFeedbackSaysWhereWhatAndWhich(t *testing.T) {
	message := feedbackFor(t,
		validators.Failure{Criterion: "enum", Path: "/status", Received: "payed", Allowed: []string{"draft", "sent", "paid"}},
		validators.Failure{Criterion: "tone", Hint: "Be warmer.", Advisory: true},
		validators.Failure{Criterion: "minimum", Path: "/lines/0/qty", Expected: "at least 1", Received: "0"})
	expect.Equal(t, "first line", strings.Split(message, "\n")[0], opening)
	expect.Contains(t, message, "/status", `"draft", "sent", "paid"`, `"payed"`, "/lines/0/qty", "at least 1")
	expect.Lacks(t, message, "warmer")
}

func TestFeedbackFoldsOneKindAndCountsWhatItLeavesOut(t *testing.T) {
	var same, different []validators.Failure
	for i := range 500 {
		n := strconv.Itoa(i)
		same = append(same, validators.Failure{Criterion: "minimum", Path: "/lines/" + n + "/qty", Expected: "at least 1", Received: "-" + n})
		different = append(different, validators.Failure{Criterion: "type", Path: "/field" + n, Expected: "a string", Received: n})
	}
	expect.Equal(t, "folded points", len(pointLine.FindAllString(feedbackFor(t, same...), -1)), 1)

	message := feedbackFor(t, different...)
	shown := len(pointLine.FindAllString(message, -1))
	expect.Contains(t, message, fmt.Sprintf("%d more", 500-shown))
}

var pointLine = regexp.MustCompile(`(?m)^\d+\. `)

func TestFeedbackIsBoundedStableAndCannotBeForged(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"\n99. /forged", "\r", "\u2028", `"`, "é", "\x00", "\xff", "{}", "12", strings.Repeat("long ", 200)}
	text := func() string {
		var s string
		for range random.IntN(5) {
			s += pieces[random.IntN(len(pieces))]
		}
		return s
	}
	for range 200 {
		failures := make([]validators.Failure, 1+random.IntN(12))
		for i := range failures {
			failures[i] = validators.Failure{Criterion: text(), Path: text(), Expected: text(), Received: text(), Hint: text(), Allowed: []string{text(), text()}}
		}
		message := feedbackFor(t, failures...)
		if len(message) >= 2000 || !utf8.ValidString(message) || !pointLine.MatchString(message) {
			t.Fatalf("bad message of %d bytes:\n%s", len(message), message)
		}
		expect.Lacks(t, message, "\n99. /forged", "\r", "\u2028", "\x00")
		expect.Equal(t, "second time", feedbackFor(t, failures...), message)
	}
}
