package httpproblem_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/redraft-go/redraft/adapters/httpproblem"
	"github.com/redraft-go/redraft/middleware/problem"
)

// responseCase is a line of testdata/*.jsonl, which a model wrote and labelled.
type responseCase struct {
	ID      string
	Status  int
	Headers map[string]string
	Body    string
	Want    struct {
		Category   problem.Category
		Retryable  *bool
		RetryAfter *float64 `json:"retry_after"`
		Owner      *bool    `json:"owner_action_required"`
		Has        []string `json:"detail_has"`
		Never      []string
	}
}

func loadCases(t testing.TB) []responseCase {
	t.Helper()
	paths, _ := filepath.Glob("testdata/*.jsonl")
	var cases []responseCase
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for line := range strings.Lines(string(data)) {
			var c responseCase
			if err := json.Unmarshal([]byte(line), &c); err != nil {
				t.Fatal(err)
			}
			cases = append(cases, c)
		}
	}
	if len(cases) == 0 {
		t.Fatal("no cases in testdata")
	}
	return cases
}

func response(status int, headers map[string]string, body string) *http.Response {
	resp := &http.Response{StatusCode: status, Header: http.Header{}, Body: io.NopCloser(strings.NewReader(body))}
	for name, value := range headers {
		resp.Header[name] = []string{value}
	}
	return resp
}

func check(t testing.TB, resp *http.Response) *problem.Problem {
	t.Helper()
	var p *problem.Problem
	if err := httpproblem.Check(resp); !errors.As(err, &p) {
		t.Fatalf("Check = %v, want a problem", err)
	}
	return p
}

// rendered checks what holds for every problem, and returns its decoded text.
func rendered(t testing.TB, p *problem.Problem) string {
	t.Helper()
	text := p.Render()
	var members map[string]any
	if err := json.Unmarshal([]byte(text), &members); err != nil || len(text) > 1500 {
		t.Fatalf("%d bytes, %v: %s", len(text), err, text)
	}
	if _, ok := problem.Parse(text); !ok || p.NothingRan {
		t.Fatalf("Parse = %v, NothingRan = %v: %s", ok, p.NothingRan, text)
	}
	return fmt.Sprint(members)
}

func TestCases(t *testing.T) {
	for _, c := range loadCases(t) {
		t.Run(c.ID, func(t *testing.T) {
			p := check(t, response(c.Status, c.Headers, c.Body))
			text, want := rendered(t, p), c.Want
			t.Log(p.Render())
			if p.Status != c.Status || want.Category != "" && p.Category != want.Category {
				t.Errorf("want status %d and category %s", c.Status, want.Category)
			}
			if want.Retryable != nil && p.Retryable != *want.Retryable {
				t.Errorf("want retryable %v", *want.Retryable)
			}
			if want.Owner != nil && p.OwnerActionRequired != *want.Owner {
				t.Errorf("want owner_action_required %v", *want.Owner)
			}
			if want.RetryAfter != nil && p.RetryAfter.Seconds() != *want.RetryAfter {
				t.Errorf("RetryAfter = %v, want %vs", p.RetryAfter, *want.RetryAfter)
			}
			for _, part := range want.Has {
				if !strings.Contains(text, part) {
					t.Errorf("lacks %q", part)
				}
			}
			for _, part := range want.Never {
				if strings.Contains(text+p.Error(), part) {
					t.Errorf("shows %q", part)
				}
			}
		})
	}
}

// Secrets that start with FAKE have their label before them, so no cut may show one.
func TestACutBodyShowsNoSecret(t *testing.T) {
	for _, c := range loadCases(t) {
		for n := 0; n < len(c.Body); n += 1 + len(c.Body)/10 {
			text := rendered(t, check(t, response(c.Status, c.Headers, c.Body[:n])))
			for _, part := range c.Want.Never {
				if strings.HasPrefix(part, "FAKE") && strings.Contains(text, part) {
					t.Errorf("%s cut at %d shows %q", c.ID, n, part)
				}
			}
		}
	}
}

func FuzzCheck(f *testing.F) {
	for _, c := range loadCases(f) {
		f.Add(uint8(c.Status-400), c.Headers["Content-Type"], c.Headers["Retry-After"]+c.Headers["RateLimit"], c.Body)
	}
	f.Fuzz(func(t *testing.T, status uint8, contentType, wait, body string) {
		headers := map[string]string{"Content-Type": contentType, "Retry-After": wait, "RateLimit": wait, "X-RateLimit-Reset": wait}
		p := check(t, response(400+int(status), headers, body))
		if rendered(t, p); p.RetryAfter < 0 {
			t.Errorf("RetryAfter = %v", p.RetryAfter)
		}
	})
}
