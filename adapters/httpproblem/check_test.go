package httpproblem_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/redraft-go/redraft/adapters/httpproblem"
	"github.com/redraft-go/redraft/middleware/problem"
)

func TestCheckLeavesASuccessAlone(t *testing.T) {
	for _, status := range []int{200, 304, 399} {
		body := &endless{}
		if err := httpproblem.Check(&http.Response{StatusCode: status, Body: body}); err != nil || body.read > 0 || body.closed {
			t.Errorf("status %d: %v, %+v", status, err, body)
		}
	}
}

func TestCheckWithPartsMissing(t *testing.T) {
	expect(t, check(t, nil), problem.Internal, false, "no HTTP response")
	expect(t, check(t, &http.Response{StatusCode: 404}), problem.NotFound, false, "Not Found")
}

func TestTheProgramKeepsTheWholeBody(t *testing.T) {
	const body = "bad login: password=FAKE-01"
	resp := response(401, nil, body)
	p := check(t, resp)
	again, _ := io.ReadAll(resp.Body)
	if string(again) != body || !strings.Contains(p.Cause.Error(), body) || strings.Contains(p.Error(), "FAKE") {
		t.Errorf("body %q, cause %v, problem %v", again, p.Cause, p)
	}
}

func TestTheRequestsOwnCredentialsAreMasked(t *testing.T) {
	resp := response(401, nil, "unknown: plainword, otherword and thirdword in Lisbon")
	resp.Request = httptest.NewRequest(http.MethodGet, "/?token=thirdword&city=Lisbon", nil)
	resp.Request.SetBasicAuth("bob", "plainword")
	resp.Request.Header.Set("X-Api-Key", "otherword")
	if got, want := check(t, resp).Detail, "unknown: [redacted], [redacted] and [redacted] in Lisbon"; got != want {
		t.Errorf("detail = %q, want %q", got, want)
	}
}

func TestRelativeURIsAreResolved(t *testing.T) {
	resp := response(409, nil, `{"type":"/problems/locked","title":"Locked","instance":"/runs/7"}`)
	resp.Request = httptest.NewRequest(http.MethodGet, "https://u:p@api.example.com/v1/docs?q=1", nil)
	if p := check(t, resp); p.Type != "https://api.example.com/problems/locked" || p.Instance != "https://api.example.com/runs/7" {
		t.Errorf("type %q, instance %q", p.Type, p.Instance)
	}
}

func TestAResponseCannotPromiseThatNothingRan(t *testing.T) {
	p := check(t, response(500, nil, `{"data":{"a":1},"errors":[{"message":"b failed"}],"NothingRan":true,"nothing_ran":true}`))
	if p.NothingRan || !p.MayHaveRun {
		t.Errorf("NothingRan %v, MayHaveRun %v", p.NothingRan, p.MayHaveRun)
	}
}

func TestTransport(t *testing.T) {
	url := serve(t, func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.Header["Accept"]) })
	client := &http.Client{Transport: httpproblem.Transport(nil)}
	for own, want := range map[string]string{"": "[application/problem+json, */*]", "text/csv": "[text/csv]"} {
		req, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
		if own != "" {
			req.Header.Set("Accept", own)
		}
		resp, err := client.Do(req)
		if err != nil {
			t.Fatal(err)
		}
		got, _ := io.ReadAll(resp.Body)
		resp.Body.Close()
		if string(got) != want || req.Header.Get("Accept") != own {
			t.Errorf("sent %s, want %s; the caller's request has %q", got, want, req.Header.Get("Accept"))
		}
	}
}

// BenchmarkCheck reads the largest body, in the shapes that cost most.
func BenchmarkCheck(b *testing.B) {
	for name, parts := range map[string][2]string{
		"text": {"", "It failed. "}, "page": {"<html>", "<p>It failed."}, "nested page": {"<html>", "<div>"},
		"entries": {`{"errors":[`, `{"message":"no","errors":[{"a":1}]},`}, "xml": {"<Error>", "<a>1</a>"},
		"fields": {`{"a":[`, `{"b":["no"]},`}, "long name": {`{"errors":{"` + strings.Repeat("n", 200<<10) + `":[`, `{"b":["no"]},`},
		"repeated paths": {strings.Repeat(`{"errors":{"code":"a","message":"b","error":[`, 10), `{"a":1},`},
		"markdown":       {"# No\n", "[a](b) x\n"},
	} {
		body := parts[0] + strings.Repeat(parts[1], 512<<10/len(parts[1]))
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				_ = check(b, response(400, nil, body))
			}
		})
	}
}
