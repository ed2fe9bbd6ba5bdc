package gateway_test

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/redraft-go/redraft/adapters/gateway"
	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/internal/testing/upstream"
	"github.com/redraft-go/redraft/middleware/reports"
	"github.com/redraft-go/redraft/middleware/retry"
	"github.com/redraft-go/redraft/validators"
)

// inMemory is a provider with no socket, so that a test's clock can be synctest's.
type inMemory []upstream.Reply

func (replies *inMemory) RoundTrip(*http.Request) (*http.Response, error) {
	w := httptest.NewRecorder()
	(*replies)[0].Write(w, upstream.Request{})
	*replies = (*replies)[1:]
	return w.Result(), nil
}

func TestBusyProviderIsWaitedOutOnAReask(t *testing.T) {
	busy := func(status int, message string) upstream.Reply {
		return upstream.Reply{Status: status, Body: `{"error":{"message":"` + message + `"}}`}
	}
	page := upstream.Reply{Status: 503, Body: "<html>Busy</html>"}
	for name, test := range map[string]struct {
		replies     inMemory
		status      int
		least, most time.Duration
	}{
		"as long as it asks": {inMemory{says(wrong), busy(429, "Try again in 3s."), says(mend)}, 200, 3 * time.Second, 4 * time.Second},
		"with backoff":       {inMemory{says(wrong), page, busy(529, "Overloaded"), says(mend)}, 200, 1500 * time.Millisecond, 3 * time.Second},
		"not for ever":       {inMemory{says(wrong), page, page, page, page}, 503, 3 * time.Second, 6 * time.Second},
		"not for long":       {inMemory{says(wrong), busy(429, "Try again in 60s.")}, 429, 0, 0},
		"not for a quota":    {inMemory{says(wrong), {Status: 429, Body: `{"error":{"code":"insufficient_quota"}}`}}, 429, 0, 0},
		"not at first":       {inMemory{busy(429, "Try again in 1s.")}, 429, 0, 0},
	} {
		synctest.Test(t, func(t *testing.T) {
			start, client := time.Now(), gateway.Client(&http.Client{Transport: &test.replies})
			a := chat.through(expecting(t), t, client, "http://provider.test", chat.body(""))
			expect.Equal(t, name, a.StatusCode, test.status)
			expect.Equal(t, "replies left", len(test.replies), 0)
			if waited := time.Since(start); waited < test.least || waited > test.most {
				t.Errorf("%s: waited %v", name, waited)
			}
		})
	}
}

// stalling is a provider that sends the first half of its first reply, and the rest once it is told to go on.
func stalling(t *testing.T, replies ...upstream.Reply) (url string, goOn func()) {
	told := make(chan struct{})
	var asked atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		n, reply := asked.Add(1), httptest.NewRecorder()
		replies[n-1].Write(reply, upstream.Request{Path: r.URL.RequestURI(), Body: string(body)})
		w.Header().Set("Content-Type", reply.Header().Get("Content-Type"))
		w.WriteHeader(reply.Code)
		if n == 1 {
			_, _ = w.Write(reply.Body.Next(reply.Body.Len() / 2))
			w.(http.Flusher).Flush()
			select {
			case <-told:
			case <-r.Context().Done():
				return
			}
		}
		_, _ = w.Write(reply.Body.Bytes())
	}))
	t.Cleanup(server.Close)
	return server.URL, sync.OnceFunc(func() { close(told) })
}

// afterFirstByte lets the provider go on only once the caller has some of the body.
func (m mode) afterFirstByte(t *testing.T, through route, goOn func()) answer {
	resp, err := post(t.Context(), through.client, m.url(through.base), m.body("", m.declared))
	expect.NoError(t, err)
	defer resp.Body.Close()
	first := make([]byte, 1)
	_, err = io.ReadFull(resp.Body, first)
	expect.NoError(t, err)
	goOn()
	rest, err := io.ReadAll(resp.Body)
	expect.NoError(t, err)
	return answer{resp, m, string(first) + string(rest)}
}

func TestHeldStreamShowsSignsOfLife(t *testing.T) {
	signs := map[string]string{"chat": ": keep-alive\n", "responses": ": keep-alive\n", "anthropic": "event: ping\n", "gemini": "\n\n", "ollama": `{"model":"m"`}
	for _, api := range apis {
		t.Run(api.name, func(t *testing.T) {
			m := mode{api, true}
			ask := func(way int, second upstream.Reply) answer {
				url, goOn := stalling(t, says(wrong), second)
				a := m.afterFirstByte(t, routes(t, url, gateway.WithKeepAlive(time.Millisecond))[way], goOn)
				expect.Equal(t, "starts with the sign", strings.HasPrefix(a.raw, signs[m.name]), true)
				return a
			}
			for way := range 2 {
				a := ask(way, says(mend))
				sameJSON(t, a.text(), right)
				expect.Equal(t, "attempts", a.Trailer.Get("Redraft-Attempts"), "2")

				for cause, second := range map[string]upstream.Reply{
					"output rejected": says(`{"/status":"late"}`),
					"status code 500": {Status: 500, Body: "<html>"},
					"No credit.":      {Status: 402, Body: "{\n\"error\": {\n\"message\": \"No credit.\"}}"},
					"no stream":       {Body: `{"error":"It broke."}`},
				} {
					if cause == "no stream" && m.name != "chat" {
						continue
					}
					a = ask(way, second)
					expect.Contains(t, a.find([2]string{"/error"}), cause)
					expect.Equal(t, "text", a.text(), "")
				}
			}
		})
	}
}

func TestClosingAHeldStreamEndsItsCall(t *testing.T) {
	url, _ := stalling(t, says(right))
	ctx, run := retry.NewRun(expecting(t))
	resp, err := post(ctx, gateway.Client(nil, gateway.WithKeepAlive(time.Millisecond)), chat.url(url), chat.streamed().body(""))
	expect.NoError(t, err)
	resp.Body.Close()
	expect.Equal(t, "cause", run.Reports()[0].Cause.Kind, "canceled")
}

// reporting returns an option that sends each call's report to the channel.
func reporting() (gateway.Option, chan *retry.Report) {
	reported := make(chan *retry.Report, 10)
	return retry.WithObserver(retry.ObserverFunc(func(_ context.Context, e retry.Event) {
		if e.Type == retry.EventStop {
			reported <- e.Report
		}
	})), reported
}

func TestAuditChangesNothingAndHoldsNothing(t *testing.T) {
	inEveryMode(t, func(t *testing.T, m mode) {
		direct := m.through(t.Context(), t, http.DefaultClient, upstream.Script(t, says(wrong)).URL, m.body(""))
		for way := range 2 {
			observer, reported := reporting()
			url, goOn := stalling(t, says(wrong))
			a := m.afterFirstByte(t, routes(t, url, gateway.WithAudit(), observer)[way], goOn)
			expect.Equal(t, "bytes", a.raw, direct.raw)
			expect.Equal(t, "attempts", a.Header.Get("Redraft-Attempts"), "")
			report := <-reported
			expect.Equal(t, "label", report.Labels["mode"], "audit")
			expect.Equal(t, "attempts", len(report.Attempts), 1)
			expect.Equal(t, "failure", report.Attempts[0].Verdict.Failures[0].Path, "/status")
		}
	})
}

func TestAuditPassesOnWhatItWouldRefuse(t *testing.T) {
	checks := func(check func()) gateway.Option {
		return retry.WithValidator(validators.Func(func(context.Context, string) (validators.Verdict, error) {
			check()
			return validators.Verdict{}, errors.New("the check is down")
		}))
	}
	answered := make(chan struct{}, 1)
	for cause, test := range map[string]struct {
		body, encoding string
		option         gateway.Option
	}{
		"cannot be checked": {body: chat.body("", chat.declared, `"n":NaN`)},
		"output schema":     {body: chat.body("", `"response_format":{"type":"json_schema","json_schema":{"schema":{"type":"text"}}}`)},
		"request's body":    {body: chat.body("", `"user":"`+strings.Repeat("x", 50_000)+`"`), option: gateway.WithMaxBodyBytes(1000)},
		"response is over":  {body: chat.body("", chat.declared), option: gateway.WithMaxBodyBytes(1000)},
		"check is down":     {body: zipped(chat.body("")), encoding: "gzip", option: checks(func() { <-answered })},
		"no luck":           {body: chat.body(""), option: checks(func() { panic("no luck") })},
	} {
		reply := `{"choices":[{"message":{"content":"12"},"finish_reason":"stop"}]}` + strings.Repeat(" ", 100_000)
		server := upstream.Script(t, upstream.Reply{Body: reply})
		observer, reported := reporting()
		a := chat.through(t.Context(), t, gateway.Client(nil, gateway.WithAudit(), observer, test.option), server.URL, test.body,
			"Content-Encoding", test.encoding, "Accept-Encoding", "br, gzip;q=0.5")
		if cause == "check is down" {
			answered <- struct{}{}
		}
		expect.Equal(t, cause, a.raw == reply && server.Requests()[0].Body == test.body, true)
		expect.Contains(t, (<-reported).Cause.Message, cause)
	}
}

func TestAuditReadsACompressedResponse(t *testing.T) {
	plain := httptest.NewRecorder()
	says(right).Write(plain, upstream.Request{})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		expect.Equal(t, "encodings", r.Header.Get("Accept-Encoding"), "gzip")
		w.Header().Set("Content-Encoding", "gzip")
		_, _ = io.WriteString(w, zipped(plain.Body.String()))
	}))
	defer server.Close()
	observer, reported := reporting()
	a := chat.through(expecting(t), t, gateway.Client(nil, gateway.WithAudit(), observer), server.URL, chat.body(""), "Accept-Encoding", "br, gzip")
	expect.Equal(t, "bytes", a.raw, zipped(plain.Body.String()))
	expect.Equal(t, "stop", (<-reported).Stop, retry.StopAccepted)
}

func TestBoundsInFlight(t *testing.T) {
	large := chat.body("", chat.declared, `"user":"`+strings.Repeat("x", 6000)+`"`)
	for name, bound := range map[string]gateway.Option{
		"requests": gateway.WithMaxInFlight(1, 1<<30),
		"bytes":    gateway.WithMaxInFlight(100, 20_000),
	} {
		server, client := upstream.Script(t, says(right), says(right), says(wrong)), gateway.Client(nil, bound)
		open, err := post(t.Context(), client, chat.url(server.URL), large)
		expect.NoError(t, err)

		a := chat.through(t.Context(), t, client, server.URL, large)
		expect.Equal(t, name, a.StatusCode, 503)
		expect.Equal(t, "advice", a.Header.Get("Retry-After")+a.Header.Get("X-Should-Retry"), "1true")
		a = chat.through(t.Context(), t, gateway.Client(client, gateway.WithAudit()), server.URL, large)
		expect.Equal(t, "an audit turns nobody away", a.StatusCode, 200)

		open.Body.Close()
		a = chat.through(expecting(t, retry.WithMaxRetries(0)), t, client, server.URL, large)
		expect.Equal(t, "once there is room", a.StatusCode, 422)
	}
}

func TestReplyIsBoundedByTheHeldBytesOfAll(t *testing.T) {
	long := says(right + strings.Repeat(" ", 30_000))
	server, client := upstream.Script(t, long, says(right), long), gateway.Client(nil, gateway.WithMaxInFlight(100, 20_000))
	expect.Equal(t, "alone", chat.through(expecting(t), t, client, server.URL, chat.body("")).StatusCode, 200)
	open, err := post(expecting(t), client, chat.url(server.URL), chat.body(""))
	expect.NoError(t, err)
	defer open.Body.Close()
	expect.Equal(t, "beside another", chat.through(expecting(t), t, client, server.URL, chat.body("")).StatusCode, 503)
}

func TestHandlerKeepsItsConnections(t *testing.T) {
	const atOnce, rounds = 20, 5
	var opened atomic.Int32
	var arrived sync.WaitGroup
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		arrived.Done()
		arrived.Wait()
		says(right).Write(w, upstream.Request{})
	}))
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			opened.Add(1)
		}
	}
	server.Start()
	defer server.Close()
	front := proxy(t, server.URL)
	for range rounds {
		arrived.Add(atOnce)
		var callers sync.WaitGroup
		for range atOnce {
			callers.Go(func() { chat.through(t.Context(), t, http.DefaultClient, front.URL, chat.body("", chat.declared)) })
		}
		callers.Wait()
	}
	if opened.Load() > 2*atOnce {
		t.Errorf("%d connections for %d requests at a time", opened.Load(), atOnce)
	}
}

func TestLogHoldsNoKeyThatTheModelWrote(t *testing.T) {
	const tools = `"tools":[{"type":"function","function":{"name":"file","parameters":{"properties":{"amounts":{"additionalProperties":{"type":"number"}}}}}}]`
	var log strings.Builder
	observer := retry.WithObserver(reports.LogObserver{Logger: slog.New(slog.NewTextHandler(&log, nil))})
	chat.ask(gateway.Expect(t.Context(), nil, observer, retry.WithMaxRetries(0)), t, chat.body("", tools), calls(`{"amounts":{"jane@example.org":"a lot"}}`))
	expect.Contains(t, log.String(), "/amounts/*")
	expect.Lacks(t, log.String(), "jane")
}
