package main

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/internal/testing/upstream"
)

// fetch returns the status and the body. header holds names and values in turn.
func fetch(t *testing.T, method, url, body string, header ...string) (int, string) {
	t.Helper()
	req, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	expect.NoError(t, err)
	for i := 0; i < len(header); i += 2 {
		req.Header.Set(header[i], header[i+1])
	}
	resp, err := http.DefaultClient.Do(req)
	expect.NoError(t, err)
	defer resp.Body.Close()
	answer, err := io.ReadAll(resp.Body)
	expect.NoError(t, err)
	return resp.StatusCode, string(answer)
}

// stop interrupts the proxy, and returns its log.
func (p *servedProxy) stop(t *testing.T) string {
	p.interrupt()
	expect.Equal(t, "exit code", <-p.exit, exitOK)
	log, err := os.ReadFile(p.log)
	expect.NoError(t, err)
	return string(log)
}

func TestServeShowsItsHealthAndMetrics(t *testing.T) {
	url, came, answer := slowUpstream(t)
	p := startServe(t, "-upstream", url, "-admin", ":0", "-max-requests", "1")
	probe := func(path string) int {
		status, _ := fetch(t, "GET", p.admin+path, "")
		return status
	}
	expect.Equal(t, "ready", probe("/readyz"), 200)
	answered := make(chan int)
	ask := func() {
		status, _ := p.ask()
		answered <- status
	}
	go ask()
	<-came
	answer <- struct{}{}
	expect.Equal(t, "status", <-answered, 200)
	go ask()
	<-came
	status, _ := p.ask()
	expect.Equal(t, "past the bound", status, 503)
	_, metrics := fetch(t, "GET", p.admin+"/metrics", "")
	expect.Contains(t, metrics, `redraft_outcome="passed"} 1`, "gen_ai_client_token_usage_sum", "http_server_active_requests 1",
		`http_server_request_duration_seconds_count{http_response_status_code="503"} 1`)

	p.interrupt()
	expect.Equal(t, "while it drains", []int{probe("/healthz"), probe("/readyz")}, []int{200, 503})
	close(answer)
	expect.Equal(t, "status", <-answered, 200)
	p.stop(t)
}

func TestServeTakesRequestsWhileItDrains(t *testing.T) {
	p := startServe(t, "-upstream", upstream.Script(t, upstream.Reply{Text: `{"n":1}`}).URL, "-drain", "2s")
	p.interrupt()
	time.Sleep(2 * lastCall)
	status, _ := p.ask()
	expect.Equal(t, "status", status, 200)
	p.stop(t)
}

func TestServeReadsVariablesThatFlagsOverride(t *testing.T) {
	t.Setenv("REDRAFT_UPSTREAM", upstream.Script(t, upstream.Reply{Text: `{"n":0}`}).URL)
	t.Setenv("REDRAFT_MAX_RETRIES", "0")
	t.Setenv("REDRAFT_LISTEN", "99999")
	p := startServe(t)
	status, _ := p.ask()
	expect.Equal(t, "status", status, 422)
	p.stop(t)

	t.Setenv("REDRAFT_TIMEOUT", "soon")
	t.Setenv("REDRAFT_MAX_BODY", "64MB")
	t.Setenv("REDRAFT_AUDIT", "yes")
	expect.Contains(t, redraft(t, 2, "serve"), `"soon" for REDRAFT_TIMEOUT`, "such as 30s", "such as 67108864", "true or false")
}

func TestServeAuditsUnderTheCallersIDs(t *testing.T) {
	const parent = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"
	const reply = `{"choices": [{"message":{"content":"{\"n\":0}"},"finish_reason":"stop"}]}`
	inFolder(t, "specs/slow.yaml", "criteria: [{command: [sh, -c, 'sleep 0.5; exit 1']}]")
	server := upstream.Script(t, upstream.Reply{Body: reply}, upstream.Reply{Body: reply})
	p := startServe(t, "-upstream", server.URL, "-audit", "-specs", "specs", "-allow-commands", "-reports", "reports.jsonl")
	const request = `{"messages":[{"role":"user","content":"Count."}]}`
	for i, name := range []string{"unknown", "slow"} {
		_, body := fetch(t, "POST", p.url+"/chat/completions", request, specHeader, name, "X-Request-Id", "order-17", "Traceparent", parent)
		expect.Equal(t, "response", body, reply)
		expect.Equal(t, "request", server.Requests()[i].Body, request)
	}
	log := p.stop(t)
	expect.Contains(t, log, "would refuse", "redraft attempt", "redraft stop")
	for line := range strings.Lines(log) {
		if !strings.Contains(line, "would refuse") && !strings.Contains(line, "redraft specs") {
			expect.Contains(t, line, "request_id=order-17", "traceparent="+parent)
		}
	}
	saved, err := os.ReadFile("reports.jsonl")
	expect.NoError(t, err)
	expect.Contains(t, string(saved), `"mode":"audit"`, `"request_id":"order-17"`, parent, `"stop":"max_retries"`)
}

// The provider answers anything, as a lenient server would, and some of its replies break the spec.
func TestServeNeverSkipsANamedSpec(t *testing.T) {
	inFolder(t, "specs/count.yaml", "max_retries: 0\nschema: {required: [n], properties: {n: {minimum: 1}}}")
	const good, bad = `{"n":1,"mark":"GOOD"}`, `{"n":0,"mark":"BAD"}`
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		var redirect int
		if json.Unmarshal([]byte(r.Header.Get("Redirect")), &redirect) == nil && !strings.HasPrefix(r.URL.Path, "/moved") {
			http.Redirect(w, r, "http://"+r.Host+"/moved"+r.URL.Path, redirect)
			return
		}
		upstream.Reply{Text: r.Header.Get("Reply")}.Write(w, upstream.Request{Path: r.URL.RequestURI(), Body: string(body)})
	}))
	defer server.Close()
	p := startServe(t, "-upstream", server.URL, "-specs", "specs")

	random := rand.New(rand.NewPCG(22, 1))
	oneOf := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	odd := func(usual string, others ...string) string { // one time in five
		if random.IntN(5) > 0 {
			return usual
		}
		return oneOf(others...)
	}
	const turns = `[{"role":"user","content":"Count.","parts":[{"text":"Count."}]}]`
	endpoints := [][2]string{
		{"/v1/chat/completions", "messages"}, {"/v1/responses", "input"}, {"/v1/messages", "messages"}, {"/api/chat", "messages"},
		{"/v1beta/models/m:generateContent", "contents"}, {"/v1beta/models/m:streamGenerateContent?alt=sse", "contents"},
	}
	delivered := 0
	for range 1000 {
		endpoint := endpoints[random.IntN(len(endpoints))]
		path, key := endpoint[0], endpoint[1]
		path = odd(path, path+"/", path+"//", path+";a", "/x/.."+path, strings.ToUpper(path), strings.Replace(path, "e", "%65", 1),
			"/v1/completions", "/api/generate", "/v1/models", "/v1/embeddings", "/v1/files", "/")
		member := odd(`"model":"m"`, `"a":NaN`, `"a":-Infinity`, `"a":1,"a":2`, `"a":1e999`, `"a":"\ud800"`, `"Stream":true`, `"n":2`,
			`"background":true`, `"tool_choice":"none"`, `"tools":[]`, `"response_format":{"type":"text"}`, `"a":`+strings.Repeat("[", 20_000)+strings.Repeat("]", 20_000))
		body := `{"` + odd(key, strings.ToUpper(key), "prompt") + `":` + odd(turns, "[]", "null", `"Count."`, "{}") + "," + member + oneOf("", `,"stream":true`) + "}"
		body = odd(body, "", "\ufeff"+body, strings.Repeat(" ", 600)+body, "["+body+"]", body+body, "/**/"+body, strings.Join(strings.Split(body, ""), "\x00"))
		encoding := odd("", "gzip", "GZIP", "identity", "br", "zstd", "gzip, identity")
		if strings.Contains(strings.ToLower(encoding), "gzip") {
			var zipped bytes.Buffer
			w := gzip.NewWriter(&zipped)
			_, _ = io.WriteString(w, body)
			w.Close()
			body = zipped.String()
		}
		method := odd("POST", "GET", "PUT", "PATCH", "DELETE", "OPTIONS", "HEAD", "post")
		header := []string{
			oneOf(specHeader, "X-"+specHeader), "count", "Reply", oneOf(good, bad), "Content-Encoding", encoding,
			"Redirect", odd("", "301", "302", "303", "307", "308"), "Connection", odd("keep-alive", specHeader, "Content-Encoding"),
		}
		status, answer := fetch(t, method, p.url+path, body, header...)
		if status/100 != 2 {
			continue
		}
		delivered++
		if header[3] != good || !strings.Contains(answer, "mark") {
			t.Errorf("%s %s %q %.200q got %d: %.300s", method, path, header, body, status, answer)
		}
	}
	if delivered < 100 {
		t.Errorf("only %d requests were served", delivered)
	}
	p.stop(t)
}
