package gateway_test

import (
	"bufio"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/redraft-go/redraft/adapters/gateway"
	"github.com/redraft-go/redraft/adapters/httpproblem"
	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/internal/testing/upstream"
	"github.com/redraft-go/redraft/middleware/problem"
	"github.com/redraft-go/redraft/middleware/retry"
	"github.com/redraft-go/redraft/schema"
	"github.com/redraft-go/redraft/validators"
)

func TestGivingUpIsAProblem(t *testing.T) {
	inEveryMode(t, func(t *testing.T, m mode) {
		a, _ := m.ask(expecting(t), t, m.body(""), says(wrong), says(`{"/status":"late"}`))
		expect.Lacks(t, a.raw, "settled", "late")
		a.Body = io.NopCloser(strings.NewReader(a.raw))
		var p *problem.Problem
		if !errors.As(httpproblem.Check(a.Response), &p) || p.Status != 422 || p.Retryable || len(p.Errors) != 1 {
			t.Fatalf("got %+v from %s", p, a.raw)
		}
		expect.Equal(t, "pointer", p.Errors[0].Pointer, "/status")
		expect.Contains(t, p.Detail, "2 attempts")
	})
}

func TestRefusalIsFinal(t *testing.T) {
	inEveryMode(t, func(t *testing.T, m mode) {
		if m.name == "ollama" {
			return // it reports none
		}
		a, _ := m.ask(expecting(t), t, m.body(""), upstream.Reply{Text: right, Refused: true})
		expect.Equal(t, "status", a.StatusCode, 422)
		expect.Contains(t, a.raw, retry.Refused)
	})
}

func TestProvidersErrorPassesThrough(t *testing.T) {
	const body = `{"error":{"message":"Slow down."}}`
	inEveryMode(t, func(t *testing.T, m mode) {
		a, _ := m.ask(expecting(t), t, m.body(""), upstream.Reply{Status: 429, Body: body})
		expect.Equal(t, "status", a.StatusCode, 429)
		expect.Equal(t, "body", a.raw, body)
	})
}

func TestBrokenOffReplyIsNeverDelivered(t *testing.T) {
	for _, api := range apis {
		t.Run(api.name, func(t *testing.T) {
			m := mode{api, true}
			a, _ := m.ask(gateway.Expect(t.Context(), schema.MustFor[int]()), t, m.body(""), upstream.Reply{Text: "12", Unfinished: true})
			expect.Equal(t, "status", a.StatusCode, 502)

			a, _ = m.ask(expecting(t), t, m.body(""), upstream.Reply{Text: right, Error: true})
			expect.Contains(t, a.raw, "overloaded")
			expect.Equal(t, "text", a.text(), "")
		})
	}
	for name, body := range map[string]string{
		"finish reason": `{"choices":[{"message":{"content":"12"},"finish_reason":"abort"}]}`,
		"repeated key":  `{"choices":[{"message":{"content":"12","content":"x"},"finish_reason":"stop"}]}`,
		"no reply":      `{"choices":[]}`,
		"a page":        `<html>12</html>`,
	} {
		a, _ := chat.ask(gateway.Expect(t.Context(), nil), t, chat.body(""), upstream.Reply{Body: body})
		expect.Equal(t, name, a.StatusCode, 502)
	}
}

func TestBodiesPastTheLimit(t *testing.T) {
	limited := gateway.WithMaxBodyBytes(1000)
	a, _ := chat.ask(expecting(t, limited), t, chat.body("", `"user":"`+strings.Repeat("x", 1000)+`"`))
	expect.Equal(t, "request", a.StatusCode, 413)
	expect.Contains(t, a.raw, "1000 bytes")

	for _, m := range []mode{chat, chat.streamed()} {
		a, _ = m.ask(expecting(t, limited), t, m.body(""), says(right+strings.Repeat(" ", 5000)))
		expect.Equal(t, "response", a.StatusCode, 502)
		expect.Contains(t, a.raw, "1000 bytes")
	}
}

func TestRequestsThatCannotBeChecked(t *testing.T) {
	for cause, body := range map[string]string{
		"twice":         chat.body("", chat.declared, `"response_format":{"type":"text"}`),
		"output schema": chat.body("", `"response_format":{"type":"json_schema","json_schema":{"schema":{"type":"text"}}}`),
	} {
		a, _ := chat.ask(t.Context(), t, body)
		expect.Equal(t, cause, a.StatusCode, 400)
		expect.Contains(t, a.raw, cause)
	}
	a, _ := responses.ask(expecting(t), t, responses.body("", `"background":true`))
	expect.Equal(t, "background", a.StatusCode, 400)
}

func TestStreamWithNothingToCheckIsNotHeld(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		_, _ = io.WriteString(w, "data: first\n")
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	}))
	defer server.Close()
	for _, route := range routes(t, server.URL) {
		resp, err := post(t.Context(), route.client, chat.url(route.base), chat.streamed().body(""))
		expect.NoError(t, err)
		line, _ := bufio.NewReader(resp.Body).ReadString('\n')
		resp.Body.Close()
		expect.Equal(t, "line", line, "data: first\n")
	}
}

func TestCancellationReachesTheUpstream(t *testing.T) {
	began, ended := make(chan struct{}), make(chan struct{})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		w.(http.Flusher).Flush()
		began <- struct{}{}
		<-r.Context().Done()
		ended <- struct{}{}
	}))
	defer server.Close()
	for _, route := range routes(t, server.URL) {
		ctx, cancel := context.WithCancel(t.Context())
		go func() { <-began; cancel() }()
		resp, err := post(ctx, route.client, chat.url(route.base), chat.streamed().body("", chat.declared))
		if err == nil {
			resp.Body.Close()
		}
		expect.Equal(t, "cancelled", errors.Is(err, context.Canceled), true)
		<-ended
	}
}

func TestBrokenCheck(t *testing.T) {
	cause := errors.New("the database is down")
	ctx := gateway.Expect(t.Context(), validators.Func(func(context.Context, string) (validators.Verdict, error) { return validators.Verdict{}, cause }))
	resp, err := post(ctx, gateway.Client(nil), chat.url(upstream.Script(t, says(right)).URL), chat.body(""))
	if err == nil {
		resp.Body.Close()
	}
	expect.Equal(t, "keeps its cause", errors.Is(err, cause), true)

	// An SDK would answer a Go error by sending the request again.
	a, _ := chat.ask(ctx, t, chat.body(""), upstream.Reply{Text: right, Searched: true})
	expect.Equal(t, "status after a tool ran", a.StatusCode, 500)
	expect.Equal(t, "X-Should-Retry", a.Header.Get("X-Should-Retry"), "false")
}

func TestCompressionAndIdempotencyKeys(t *testing.T) {
	var keys []string
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		keys = append(keys, r.Header.Get("Idempotency-Key"))
		expect.Equal(t, "encodings", r.Header.Get("Accept-Encoding")+"|"+r.Header.Get("Content-Encoding"), "gzip|")
		plain := httptest.NewRecorder()
		says([]string{wrong, mend}[len(keys)-1]).Write(plain, upstream.Request{})
		w.Header().Set("Content-Encoding", "gzip")
		_, _ = io.WriteString(w, zipped(plain.Body.String()))
	}))
	defer server.Close()
	a := chat.through(expecting(t), t, gateway.Client(nil), server.URL, zipped(chat.body("")),
		"Accept-Encoding", "br, zstd", "Content-Encoding", "gzip", "Idempotency-Key", "k")
	sameJSON(t, a.text(), right)
	expect.Equal(t, "keys", keys, []string{"k", "k-2"})
}

func zipped(text string) string {
	var b strings.Builder
	w := gzip.NewWriter(&b)
	_, _ = io.WriteString(w, text)
	w.Close()
	return b.String()
}
