package gateway_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/redraft-go/redraft/internal/testing/upstream"
)

// BenchmarkAdded makes each request on loopback through httputil.ReverseProxy, and then through the gateway's
// proxy. It reports the median ratio of their times, and the median difference. A list is a valid reply of
// 10 KB whose schema the request declares, and a streamed one comes in 2,500 events.
func BenchmarkAdded(b *testing.B) {
	list := says("[" + strings.Repeat(right+",", 10_000/len(right+",")) + right + "]")
	declared := `"response_format":{"type":"json_schema","json_schema":{"name":"list","schema":{"type":"array","items":` + document + `}}}`
	history := strings.Repeat(`,{"role":"assistant","content":"Noted."},{"role":"user","content":"`+strings.Repeat(question+`\n`, 25)+`"}`, 100)
	for _, test := range []struct {
		name, body string
		reply      upstream.Reply
		attempts   string
	}{
		{"nothing to check", chat.body(""), says(right), ""},
		{"object", chat.body("", chat.declared), says(right), "1"},
		{"object after 100 KB", chat.body(history, chat.declared), says(right), "1"},
		{"call", chat.body("", chat.tools), calls(right), "1"},
		{"list", chat.body("", declared), list, "1"},
		{"streamed list", chat.streamed().body("", declared), list, "1"},
	} {
		b.Run(test.name, func(b *testing.B) {
			canned := httptest.NewRecorder()
			test.reply.Write(canned, upstream.Request{Body: test.body})
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				_, _ = io.Copy(io.Discard, r.Body)
				w.Header().Set("Content-Type", canned.Header().Get("Content-Type"))
				_, _ = w.Write(canned.Body.Bytes())
			}))
			defer server.Close()
			target, _ := url.Parse(server.URL)
			plain := httptest.NewServer(httputil.NewSingleHostReverseProxy(target))
			defer plain.Close()
			checking := proxy(b, server.URL)

			var ratios, added []float64
			for b.Loop() {
				without := timed(b, plain.URL, test.body, "", canned.Body.Len())
				with := timed(b, checking.URL, test.body, test.attempts, canned.Body.Len())
				ratios, added = append(ratios, with/without), append(added, with-without)
			}
			b.ReportMetric(median(ratios), "ratio")
			b.ReportMetric(median(added), "added-ms")
		})
	}
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// timed returns the milliseconds of a request, whose response must be of that many attempts and bytes.
func timed(b *testing.B, base, body, attempts string, size int) float64 {
	start := time.Now()
	resp, err := post(b.Context(), http.DefaultClient, chat.url(base), body)
	if err != nil {
		b.Fatal(err)
	}
	defer resp.Body.Close()
	n, _ := io.Copy(io.Discard, resp.Body)
	if resp.StatusCode != http.StatusOK || n != int64(size) || resp.Header.Get("Redraft-Attempts") != attempts {
		b.Fatalf("got status %d, %d bytes and %v", resp.StatusCode, n, resp.Header)
	}
	return time.Since(start).Seconds() * 1000
}
