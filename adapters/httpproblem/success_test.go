package httpproblem_test

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/redraft-go/redraft/adapters/httpproblem"
	require "github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/middleware/problem"
)

// checkBody serves a 200 on loopback, and requires that its body can still be read whole.
func checkBody(t *testing.T, body string) *problem.Problem {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, body) }))
	defer server.Close()
	resp, err := server.Client().Get(server.URL)
	require.NoError(t, err)
	defer resp.Body.Close()
	require.NoError(t, httpproblem.Check(resp))
	p := problem.From(httpproblem.CheckBody(resp))
	kept, err := io.ReadAll(resp.Body)
	require.NoError(t, err)
	require.Equal(t, "the body is whole", string(kept) == body, true)
	return p
}

func TestFailuresSentWith200(t *testing.T) {
	for _, c := range []struct {
		body                  string
		category              problem.Category
		retryable, mayHaveRun bool
		says                  string
	}{
		{`{"ok":false,"error":"channel_not_found"}`, problem.NotFound, false, false, "channel_not_found"},
		{`{"ok":false,"error":"ratelimited"}`, problem.RateLimit, true, false, "ratelimited"},
		{`{"ok":false,"error":"missing_scope","needed":"chat:write"}`, problem.Permission, false, false, "chat:write"},
		{`{"ok":false,"error":"invalid_blocks","response_metadata":{"messages":["text is too long"]}}`, problem.InvalidInput, false, false, "text is too long"},
		{`{"ok":false,"error":"fatal_error"}`, problem.Internal, false, false, "fatal_error"},
		{`{"ok":false,"error":"invalid_response"}`, problem.Internal, false, false, "invalid_response"},
		{`{"ok":false,"error_code":429,"description":"Slow.","parameters":{"retry_after":7}}`, problem.RateLimit, true, false, `"retry_after":7`},
		{`{"success":false,"data":"The shop is closed."}`, problem.Internal, false, false, "shop is closed"},
		{`{"status":"error","message":"Invalid API key"}`, problem.Auth, false, false, "Invalid API key"},
		{`{"status":"REQUEST_DENIED","error_message":"Not for this project.","results":[]}`, problem.Permission, false, false, "this project"},
		{`{"errors":[{"message":"No field colour on Item.","locations":[{"line":1,"column":3}]}]}`, problem.InvalidInput, false, false, "colour"},
		{`{"errors":[{"message":"Throttled","extensions":{"code":"THROTTLED"}}]}`, problem.RateLimit, true, false, "Throttled"},
		{`{"data":{"a":{"id":1},"b":null},"errors":[{"type":"NOT_FOUND","message":"No b.","path":["b"],"locations":[]}]}`, problem.NotFound, false, true, "No b."},
		{`{"data":null,"errors":[{"message":"Too young.","path":["pay"],"extensions":{"code":"BAD_USER_INPUT"}}]}`, problem.InvalidInput, false, true, "Too young."},
		{`{"data":{"a":"` + strings.Repeat("x", 600<<10) + `"},"errors":[{"message":"Cut short."}]}`, problem.Internal, false, true, "Cut short."},
		{`{"errors":true,"items":[{"index":{"error":{"reason":"cannot parse the date"}}}]}`, problem.Internal, false, true, "parse the date"},
		{`{"jsonrpc":"2.0","id":1,"error":{"code":-32000,"message":"Nonce too low."}}`, problem.Internal, false, false, "Nonce too low."},
		{`error=bad_verification_code&error_description=It+expired.`, problem.Auth, false, false, "It expired."},
		{`<?xml version="1.0"?><Error><Code>SlowDown</Code><Message>Less.</Message></Error>`, problem.RateLimit, true, false, "Less."},
	} {
		t.Run(c.says, func(t *testing.T) {
			p := checkBody(t, c.body)
			if p == nil {
				t.Fatal("taken for a success")
			}
			if p.Category != c.category || p.Retryable != c.retryable || p.MayHaveRun != c.mayHaveRun || p.NothingRan {
				t.Errorf("got %s", p.Render())
			}
			require.Contains(t, p.Render(), c.says)
		})
	}
}

func TestSuccessesStaySuccesses(t *testing.T) {
	for _, body := range []string{
		``, `error: none found`, `"error"`, `[{"error":"a line of a log"}]`, `<html><h1>Error handling</h1></html>`,
		`{"ok":true,"error":"ignored"}`, `{"data":{"errors":["a count"]}}`, `{"data":{},"errors":[]}`, `{"error":null,"result":1}`,
		`{"errors":false}`, `{"errors":0}`, `{"errcode":0,"errmsg":"ok"}`, `{"error":{"code":"ok","message":"Fine."}}`,
		`{"id":"job1","status":"failed","error":"out of memory"}`, `{"title":"Crash","status":"open","detail":"It crashes."}`,
		`{"ok":false,"pad":"` + strings.Repeat("x", 16<<20) + `"}`,
	} {
		if p := checkBody(t, body); p != nil {
			t.Errorf("%.80s gave %v", body, p)
		}
	}
}

func TestCheckBodyOnStreamsCutsAndFailedStatuses(t *testing.T) {
	stream := response(200, map[string]string{"Content-Type": "text/event-stream"}, "")
	stream.Body = io.NopCloser(iotest.ErrReader(io.ErrUnexpectedEOF))
	require.NoError(t, httpproblem.CheckBody(stream))

	stream.Header.Set("Content-Type", "application/json")
	require.Equal(t, "a cut body fails", errors.Is(httpproblem.CheckBody(stream), io.ErrUnexpectedEOF), true)
	require.Equal(t, "category", problem.From(httpproblem.CheckBody(response(404, nil, ""))).Category, problem.NotFound)
}
