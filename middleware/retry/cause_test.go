package retry_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"syscall"
	"testing"

	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/middleware/problem"
	"github.com/redraft-go/redraft/middleware/retry"
	"github.com/redraft-go/redraft/validators"
)

func erring(err error) func(context.Context, *retry.Feedback) (retry.Reply, error) {
	return func(context.Context, *retry.Feedback) (retry.Reply, error) { return retry.Reply{}, err }
}

func TestAReportNamesTheCauseOfAnError(t *testing.T) {
	for _, c := range []struct {
		err    error
		kind   string
		status int
	}{
		{errors.New(`POST "https://api.example.com:443/v1/chat": 429 Too Many Requests {"limit":500}`), "rate_limit", 429},
		{errors.New(`(HTTP Error 401) {"message":"Unauthorized"}`), "auth", 401},
		{errors.New("Error 503, Message: try later"), "unavailable", 503},
		{errors.New("https response error StatusCode: 400, RequestID: 1"), "invalid_input", 400},
		{errors.New("the prompt has 14290 tokens, and at most 512 fit"), "other", 0},
		{errors.New("network error: failed to reach API server"), "unavailable", 0},
		{fmt.Errorf("dial: %w", syscall.ECONNREFUSED), "unavailable", 0},
		{fmt.Errorf("asking: %w", problem.FromStatus(402)), "quota", 402},
		{context.DeadlineExceeded, "timeout", 0},
		{context.Canceled, "canceled", 0},
		{&retry.RejectedError{}, "rejected", 0},
	} {
		report, _ := retry.Do(t.Context(), nil, erring(c.err))
		expect.Equal(t, "cause", report.Cause, retry.Cause{Kind: c.kind, Status: c.status, Message: c.err.Error()})
	}

	broken := validators.Func(func(context.Context, string) (validators.Verdict, error) {
		return validators.Verdict{}, errors.New("no answer from postgres://app:FAKE-password-01@db.example.com/x")
	})
	report, _ := retry.Do(t.Context(), broken, erring(nil))
	expect.Contains(t, report.String(), "cause: broken_check: ", "db.example.com")
	expect.Lacks(t, report.Cause.Message, "FAKE-password-01")

	report, _ = retry.Do(t.Context(), validators.OneOf("yes"), erring(nil))
	expect.Equal(t, "cause of giving up", report.Cause, retry.Cause{})
}

func TestAPanicLeavesAReportAndGoesOn(t *testing.T) {
	for message, fail := range map[string]func(){"panicked: boom": func() { panic("boom") }, "goroutine exited": runtime.Goexit} {
		ctx, run := retry.NewRun(t.Context())
		recovered := make(chan any)
		go func() {
			defer func() { recovered <- recover() }()
			_, _ = retry.Do(ctx, nil, func(context.Context, *retry.Feedback) (retry.Reply, error) {
				fail()
				return retry.Reply{}, nil
			})
			t.Error("Do returned")
		}()
		expect.Equal(t, "the caller got the panic", <-recovered == "boom", message == "panicked: boom")
		expect.Contains(t, run.Reports()[0].String(), "error after 1 attempt", "cause: panic: ", message)
	}
}

func TestTheNearestLabelWins(t *testing.T) {
	ctx, _ := retry.NewRun(t.Context(), retry.WithLabel("job", "7"), retry.WithLabel("doc", "outer"), retry.WithLabel("page", "outer"))
	ctx, _ = retry.NewRun(ctx, retry.WithLabel("doc", "inner"), retry.WithLabel("page", "inner"))
	for range 2 {
		report, _ := retry.Do(ctx, nil, erring(nil), retry.WithLabel("page", "own"))
		expect.Equal(t, "labels", report.Labels, map[string]string{"job": "7", "doc": "inner", "page": "own"})
		report.Labels["job"] = "changed"
	}
}
