package gateway_test

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/redraft-go/redraft/internal/testing/upstream"
)

// BenchmarkAdded makes each request twice on loopback, without and with the gateway, and
// reports the median difference. The reply is a valid list of 10 KB, whose schema the request declares.
// A streamed one comes in 2,500 events.
func BenchmarkAdded(b *testing.B) {
	reply := says("[" + strings.Repeat(right+",", 10_000/len(right+",")) + right + "]")
	declared := `"response_format":{"type":"json_schema","json_schema":{"name":"list","schema":{"type":"array","items":` + document + `}}}`
	for _, test := range []struct {
		name  string
		mode  mode
		route int
	}{{"client", chat, 0}, {"proxy", chat, 1}, {"client streamed", chat.streamed(), 0}} {
		b.Run(test.name, func(b *testing.B) {
			body, canned := test.mode.body("", declared), httptest.NewRecorder()
			reply.Write(canned, upstream.Request{Body: body})
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				_, _ = io.Copy(io.Discard, r.Body)
				_, _ = w.Write(canned.Body.Bytes())
			}))
			defer server.Close()
			through := routes(b, server.URL)[test.route]

			var added []time.Duration
			for b.Loop() {
				added = append(added, timed(b, through, body, "1")-timed(b, route{http.DefaultClient, server.URL}, body, ""))
			}
			slices.Sort(added)
			b.ReportMetric(added[len(added)/2].Seconds()*1000, "added-ms")
		})
	}
}

func timed(b *testing.B, r route, body, attempts string) time.Duration {
	start := time.Now()
	resp, err := post(context.Background(), r.client, chat.url(r.base), body)
	if err != nil {
		b.Fatal(err)
	}
	defer resp.Body.Close()
	n, _ := io.Copy(io.Discard, resp.Body)
	if resp.StatusCode != http.StatusOK || n < 10_000 || resp.Header.Get("Redraft-Attempts") != attempts {
		b.Fatalf("got status %d, %d bytes and %v", resp.StatusCode, n, resp.Header)
	}
	return time.Since(start)
}
