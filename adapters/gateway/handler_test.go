package gateway_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"runtime"
	"strings"
	"sync"
	"testing"
	"testing/iotest"
	"time"

	"github.com/redraft-go/redraft/adapters/gateway"
	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/internal/testing/upstream"
	"github.com/redraft-go/redraft/middleware/retry"
)

func proxy(t testing.TB, to string, opts ...gateway.Option) *httptest.Server {
	target, err := url.Parse(to)
	if err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(gateway.Handler(target, opts...))
	t.Cleanup(server.Close)
	return server
}

// A route is a way to reach a server through the gateway.
type route struct {
	client *http.Client
	base   string
}

func routes(t testing.TB, to string, opts ...gateway.Option) []route {
	return []route{{gateway.Client(nil, opts...), to}, {http.DefaultClient, proxy(t, to, opts...).URL}}
}

func TestHandlerMendsAndForwardsCredentials(t *testing.T) {
	inEveryMode(t, func(t *testing.T, m mode) {
		server := upstream.Script(t, says(wrong), says(mend))
		a := m.through(t.Context(), t, http.DefaultClient, proxy(t, server.URL).URL, m.body("", m.declared), "Authorization", "Bearer k")
		sameJSON(t, a.text(), right)
		for _, request := range server.Requests() {
			expect.Equal(t, "credentials", request.Header.Get("Authorization"), "Bearer k")
			expect.Equal(t, "path", request.Path, m.url(""))
		}
	})
}

func TestHandlerHasOneUpstream(t *testing.T) {
	server, other := upstream.Script(t, says("a"), says("b"), says("c")), upstream.Script(t)
	front := proxy(t, strings.Replace(server.URL, "//", "//user:secret@", 1)+"/v1")
	chat.through(t.Context(), t, http.DefaultClient, front.URL, chat.body(""))
	mode{api: api{path: "/chat/completions"}}.through(t.Context(), t, http.DefaultClient, front.URL, chat.body(""))

	asProxy, _ := url.Parse(front.URL)
	transport := &http.Transport{Proxy: http.ProxyURL(asProxy)}
	defer transport.CloseIdleConnections()
	chat.through(t.Context(), t, &http.Client{Transport: transport}, other.URL, chat.body(""))

	expect.Equal(t, "requests", len(server.Requests()), 3)
	for _, request := range server.Requests() {
		expect.Equal(t, "path", request.Path, "/v1/chat/completions")
		expect.Equal(t, "credentials", request.Header.Get("Authorization"), "")
	}
}

// A server closes a request's body once the response begins, which a quick provider can bring about.
func TestHandlerReadsNoFurtherThanTheLengthOfABody(t *testing.T) {
	target := must(url.Parse(upstream.Script(t, upstream.Reply{Body: "whole"}).URL))
	req := httptest.NewRequest(http.MethodPost, "/v1/embeddings", io.MultiReader(strings.NewReader("{}"), iotest.ErrReader(http.ErrBodyReadAfterClose)))
	req.ContentLength = 2
	recorder := httptest.NewRecorder()
	gateway.Handler(target).ServeHTTP(recorder, req)
	expect.Equal(t, "response", recorder.Body.String(), "whole")
}

func TestHandlersOwnErrors(t *testing.T) {
	hangsUp := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	defer hangsUp.Close()
	for _, test := range []struct {
		front  *httptest.Server
		status int
		cause  string
	}{
		{proxy(t, hangsUp.URL), 502, "upstream_unreachable"},
		{proxy(t, "localhost"), 500, "must start with http"},
		{proxy(t, hangsUp.URL, retry.WithMaxRetries(11)), 500, "WithMaxRetries"},
	} {
		a := chat.through(t.Context(), t, http.DefaultClient, test.front.URL, chat.body("", chat.declared))
		expect.Equal(t, test.cause, a.StatusCode, test.status)
		expect.Contains(t, a.raw, test.cause)
	}
}

// The upstream answers no request of a round until it has all of them, so all are in the proxy at once.
func TestHandlerHoldsManyRequestsAndKeepsNothing(t *testing.T) {
	const atOnce, rounds = 500, 4
	long := strings.Replace(wrong, "Acme", strings.Repeat("Acme ", 2000), 1)
	first, second := httptest.NewRecorder(), httptest.NewRecorder()
	says(long).Write(first, upstream.Request{})
	says(mend).Write(second, upstream.Request{})
	var arrived sync.WaitGroup
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		reply := second
		if !strings.Contains(string(body), opening) {
			reply = first
			arrived.Done()
			arrived.Wait()
		}
		_, _ = w.Write(reply.Body.Bytes())
	}))
	defer server.Close()
	front := proxy(t, server.URL)

	http.DefaultClient.CloseIdleConnections()
	before := runtime.NumGoroutine()
	var heaps []uint64
	for range rounds {
		arrived.Add(atOnce)
		var clients sync.WaitGroup
		for range atOnce {
			clients.Go(func() {
				resp, err := post(t.Context(), http.DefaultClient, chat.url(front.URL), chat.body("", chat.declared))
				if err != nil {
					t.Error(err)
					arrived.Done()
					return
				}
				defer resp.Body.Close()
				raw, _ := io.ReadAll(resp.Body)
				if !strings.Contains(string(raw), `paid`) || len(raw) < len(long) {
					t.Errorf("got %.200s", raw)
				}
			})
		}
		clients.Wait()
		// Connections end in their own time. A goroutine that never does is what fails the test.
		for patience := time.Now().Add(time.Minute); runtime.NumGoroutine() > before; time.Sleep(10 * time.Millisecond) {
			http.DefaultClient.CloseIdleConnections()
			server.CloseClientConnections() // the proxy keeps these for its next requests
			if time.Now().After(patience) {
				t.Fatalf("%d goroutines are left, of %d before", runtime.NumGoroutine(), before)
			}
		}
		heaps = append(heaps, liveHeap())
	}
	t.Logf("live heap after each round of %d, in KiB: %v", atOnce, heaps)
	// To keep a tenth of each reply would add 1,500 KiB.
	if heaps[rounds-1] > heaps[0]+1024 {
		t.Errorf("the heap grows: %v KiB", heaps)
	}
}

func liveHeap() uint64 {
	runtime.GC()
	runtime.GC() // empties the pools
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return stats.HeapAlloc >> 10
}
