package httpproblem_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/redraft-go/redraft/adapters/httpproblem"
	"github.com/redraft-go/redraft/middleware/problem"
)

func answer(handler httpproblem.HandlerFunc) *http.Response {
	recorder := httptest.NewRecorder()
	handler.ServeHTTP(recorder, httptest.NewRequest(http.MethodGet, "/", nil))
	return recorder.Result()
}

func captureLog(t *testing.T) *bytes.Buffer {
	var log bytes.Buffer
	previous := slog.Default()
	slog.SetDefault(slog.New(slog.NewTextHandler(&log, nil)))
	t.Cleanup(func() { slog.SetDefault(previous) })
	return &log
}

func TestWhatIsWrittenReadsBackTheSame(t *testing.T) {
	for category, status := range map[problem.Category]int{
		problem.InvalidInput: 400, problem.NotFound: 404, problem.Conflict: 409, problem.Auth: 401, problem.Permission: 403,
		problem.Quota: 402, problem.RateLimit: 429, problem.Timeout: 504, problem.Unavailable: 503, problem.Internal: 500,
	} {
		for variant := range 8 {
			sent := problem.New(category, "Rate limit exceeded? No & never.", "")
			sent.Type, sent.Instance = "/problems/x", "/runs/7"
			sent.Errors = []problem.FieldError{{Pointer: "/a", Detail: "unknown", Allowed: []string{"b"}}}
			sent.Extensions = map[string]any{"value": json.Number("12345678901234567890")}
			sent.Retryable, sent.OwnerActionRequired = variant&1 != 0, variant&2 != 0
			sent.RetryAfter = time.Duration(variant&4) * 375 * time.Millisecond
			resp := answer(func(http.ResponseWriter, *http.Request) error { return fmt.Errorf("private: %w", sent) })
			if sent.RetryAfter > 0 && resp.Header.Get("Retry-After") != "2" || resp.Header.Get("Content-Type") != "application/problem+json" {
				t.Errorf("headers %v", resp.Header)
			}
			got, want := problem.From(httpproblem.Check(resp)), problem.From(sent)
			got.Cause, want.Cause, want.Status = nil, nil, status
			if !reflect.DeepEqual(got, want) {
				t.Errorf("got  %#v\nwant %#v", got, want)
			}
		}
	}
}

func TestInternalDetailStaysIn(t *testing.T) {
	const private = "ledger7 password=FAKE-01"
	upstream := func(status int) error {
		return httpproblem.Check(response(status, map[string]string{"Retry-After": "5"}, private))
	}
	for _, c := range []struct {
		err       error
		status    int
		retryable bool
	}{
		{errors.New(private), 500, false},
		{fmt.Errorf("%s: %w", private, fs.ErrNotExist), 500, false},
		{fmt.Errorf("%s: %w", private, context.DeadlineExceeded), 504, true},
		{fmt.Errorf("%s: %w", private, &http.MaxBytesError{}), 413, false},
		{upstream(401), 500, false},
		{problem.From(upstream(429)), 502, true},
		{nil, 500, false}, // a panic
	} {
		log := captureLog(t)
		p := check(t, answer(func(http.ResponseWriter, *http.Request) error {
			if c.err == nil {
				panic(private)
			}
			return c.err
		}))
		if p.Status != c.status || p.Retryable != c.retryable || strings.Contains(p.Cause.Error(), "ledger7") {
			t.Errorf("%v gives %v", c.err, p.Cause)
		}
		if !strings.Contains(log.String(), "ledger7") || strings.Contains(log.String(), "FAKE") {
			t.Errorf("%v logs %s", c.err, log)
		}
	}
}

func TestAStatedProblemKeepsItsCauseIn(t *testing.T) {
	own := problem.New(problem.NotFound, "No such order.", "")
	own.Cause = httpproblem.Check(response(404, nil, "ledger7"))
	p := check(t, answer(func(http.ResponseWriter, *http.Request) error { return own }))
	if p.Detail != own.Detail || strings.Contains(p.Cause.Error(), "ledger7") {
		t.Error(p.Cause)
	}
}

func TestANilProblemIsASuccess(t *testing.T) {
	if resp := answer(func(http.ResponseWriter, *http.Request) error { return (*problem.Problem)(nil) }); resp.StatusCode != 200 {
		t.Errorf("status %d", resp.StatusCode)
	}
}

func TestAFailureAfterTheResponseBeganAbortsIt(t *testing.T) {
	captureLog(t)
	url := serve(t, httpproblem.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) error {
		fmt.Fprint(w, "row 1")
		w.(http.Flusher).Flush()
		return errors.New("row 2 is missing")
	}).ServeHTTP)
	resp, err := http.Get(url)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	if body, err := io.ReadAll(resp.Body); err == nil || string(body) != "row 1" {
		t.Errorf("read %q, %v", body, err)
	}
}

func TestA401CarriesAChallenge(t *testing.T) {
	for _, c := range []struct {
		category  problem.Category
		own, want string
	}{
		{problem.Auth, "", `Bearer realm="api"`},
		{problem.Auth, `Basic realm="shop"`, `Basic realm="shop"`},
		{problem.Permission, "", ""},
	} {
		resp := answer(func(w http.ResponseWriter, _ *http.Request) error {
			if c.own != "" {
				w.Header().Set("WWW-Authenticate", c.own)
			}
			return problem.New(c.category, "", "")
		})
		if got := resp.Header.Get("WWW-Authenticate"); got != c.want {
			t.Errorf("%s: challenge %q, want %q", c.category, got, c.want)
		}
	}
}
