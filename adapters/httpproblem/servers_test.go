package httpproblem_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/redraft-go/redraft/adapters/httpproblem"
	"github.com/redraft-go/redraft/internal/testing/need"
	"github.com/redraft-go/redraft/middleware/problem"
)

// fetch does what a tool would: it posts the body, or gets if there is none.
func fetch(t *testing.T, url, body string) *problem.Problem {
	t.Helper()
	client := &http.Client{Transport: httpproblem.Transport(&http.Transport{})}
	defer client.CloseIdleConnections()
	method := http.MethodGet
	if body != "" {
		method = http.MethodPost
	}
	req, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	resp, err := client.Do(req)
	if err != nil {
		return problem.From(err)
	}
	defer resp.Body.Close()
	return problem.From(httpproblem.Check(resp))
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func expect(t *testing.T, p *problem.Problem, category problem.Category, retryable bool, says string) {
	t.Helper()
	if p == nil {
		t.Fatalf("no problem, want %s", category)
	}
	if text := rendered(t, p); p.Category != category || p.Retryable != retryable || !strings.Contains(text, says) || strings.Contains(text, "<") {
		t.Errorf("got %s\nwant %s, retryable %v, %q", p.Render(), category, retryable, says)
	}
}

// closedAddress is a loopback address that this test held a moment ago.
func closedAddress(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().String()
}

const nginxConfig = `daemon off; master_process off; pid nginx.pid; error_log stderr crit;
events {}
http {
	access_log off;
	client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp; uwsgi_temp_path tmp; scgi_temp_path tmp;
	limit_req_zone $binary_remote_addr zone=slow:1m rate=1r/m;
	limit_req_status 429;
	server {
		listen %s;
		root .;
		client_max_body_size 1k;
		location /limited { limit_req zone=slow; empty_gif; }
		location /proxied { proxy_pass http://%s; }
	}
}`

func startNginx(t *testing.T) string {
	binary := need.Program(t, "nginx", "/usr/sbin/nginx")
	dir, address := t.TempDir(), closedAddress(t)
	config := filepath.Join(dir, "nginx.conf")
	if err := os.WriteFile(config, fmt.Appendf(nil, nginxConfig, address, closedAddress(t)), 0o600); err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), binary, "-p", dir, "-c", config, "-e", "stderr")
	cmd.Stderr = t.Output()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() })
	// nginx writes its process ID once it listens.
	for range 500 {
		if _, err := os.Stat(filepath.Join(dir, "nginx.pid")); err == nil {
			return "http://" + address
		}
		time.Sleep(20 * time.Millisecond)
	}
	t.Fatal("nginx did not start")
	return ""
}

func TestNginx(t *testing.T) {
	url := startNginx(t)
	expect(t, fetch(t, url+"/absent", ""), problem.NotFound, false, "404 Not Found")
	expect(t, fetch(t, url+"/upload", strings.Repeat("x", 2000)), problem.InvalidInput, false, "413 Request Entity Too Large")
	if p := fetch(t, url+"/limited", ""); p != nil {
		t.Fatalf("the first call failed: %v", p)
	}
	expect(t, fetch(t, url+"/limited", ""), problem.RateLimit, true, "429 Too Many Requests")
	expect(t, fetch(t, url+"/proxied", ""), problem.Unavailable, true, "502 Bad Gateway")
}

func TestClosedPort(t *testing.T) {
	p := fetch(t, "http://"+closedAddress(t)+"/?api_key=FAKE-key-01", "")
	expect(t, p, problem.Unavailable, true, "api_key=[redacted]")
	if p.NothingRan {
		t.Error("NothingRan was inferred")
	}
}

func TestDroppedConnection(t *testing.T) {
	for name, linger := range map[string]int{"reset": 0, "closed": -1} {
		t.Run(name, func(t *testing.T) {
			url := serve(t, func(w http.ResponseWriter, _ *http.Request) {
				conn, _, _ := http.NewResponseController(w).Hijack()
				_ = conn.(*net.TCPConn).SetLinger(linger)
				conn.Close()
			})
			expect(t, fetch(t, url, "order"), problem.Unavailable, true, "Connection lost")
		})
	}
}

func TestStalledBody(t *testing.T) {
	t.Parallel()
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		w.WriteHeader(http.StatusServiceUnavailable)
		fmt.Fprint(w, `{"message":"The index is rebuilding.","retry_after":30,`)
		w.(http.Flusher).Flush()
		<-r.Context().Done() // so the test ends only if Check drops the connection
	})
	p := fetch(t, url, "")
	expect(t, p, problem.Unavailable, true, "Wait 30 seconds")
	expect(t, p, problem.Unavailable, true, "The index is rebuilding.")
}

func TestCutBody(t *testing.T) {
	url := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", "500")
		w.WriteHeader(http.StatusBadGateway)
		fmt.Fprint(w, "cannot reach postgres://app:FAKE-pass")
	})
	p := fetch(t, url, "")
	if p.Detail != "cannot reach" || !errors.Is(p, io.ErrUnexpectedEOF) {
		t.Errorf("detail %q, cause %v", p.Detail, p.Cause)
	}
}

type endless struct {
	read   int
	closed bool
}

func (e *endless) Read(p []byte) (int, error) {
	e.read += copy(p, bytes.Repeat([]byte("busy "), len(p)))
	return len(p), nil
}

func (e *endless) Close() error { e.closed = true; return nil }

func TestEndlessBody(t *testing.T) {
	body := &endless{}
	expect(t, check(t, &http.Response{StatusCode: 503, Body: body}), problem.Unavailable, true, "busy")
	if body.read > 512<<10 || !body.closed {
		t.Errorf("read %d bytes, closed %v", body.read, body.closed)
	}
}

func TestEncodings(t *testing.T) {
	var zipped bytes.Buffer
	writer := gzip.NewWriter(&zipped)
	fmt.Fprint(writer, `{"message":"café"}`)
	writer.Close()
	for _, c := range []struct{ contentType, body, want string }{
		{"text/plain; charset=iso-8859-1", "caf\xe9", "café"},
		{"application/json; charset=utf-8", "{\"message\":\"caf\xe9\"}", "caf\ufffd"},
		{"text/plain; charset=iso-8859-1", "café", "cafÃ©"},
		{"application/json", strings.Repeat(" ", 2000) + `{"message":"café"}`, "café"},
		{"image/png", "\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR\x00\x00\x00\x01", ""},
		{"text/plain; charset=shift_jis", "\x83\x47\x83\x89\x81\x5b", "エラー"},
		{"text/html", "<meta charset=windows-1251><p>\xed\xe5\xf2", "нет"},
		{"", "\xff\xfec\x00a\x00f\x00\xe9\x00", "café"},
		{"application/json", zipped.String(), "café"},
	} {
		if p := check(t, response(500, map[string]string{"Content-Type": c.contentType}, c.body)); p.Detail != c.want {
			t.Errorf("%q as %q gives %q", c.body, c.contentType, p.Detail)
		}
	}
}

func TestLargePageShrinksAndKeepsItsMessage(t *testing.T) {
	const message = "Checkout is paused while we move the order database."
	repeat := func(format string) string {
		var b strings.Builder
		for i := 0; b.Len() < 60_000; i++ {
			fmt.Fprintf(&b, format, i)
		}
		return b.String()
	}
	notice := "<h1>Back soon</h1><p>" + message + "</p>"
	for name, body := range map[string]string{
		"styles":     "<style>" + repeat(".a%d{margin:0}") + "</style>" + notice,
		"scripts":    "<script>" + repeat("var a%d='<p>error</p>';") + "</script>" + notice,
		"navigation": "<nav>" + repeat("<p>Error guide %d</p>") + "</nav>" + notice,
		"links":      "<ul>" + repeat("<li><a href=/>Department %d</a>") + "</ul>" + notice,
		"prose":      repeat("<p>Our story, part %d: we have sold fine goods for years.</p>") + notice,
		"long text":  notice + "<p>" + repeat("Term %d applies. ") + "</p>",
		"nesting":    repeat("<div id=d%d>") + notice,
	} {
		page := "<!DOCTYPE html><html><head><title>Shop</title></head><body>" + body + "</body></html>"
		text := check(t, response(503, nil, page)).Render()
		t.Logf("%s: %d bytes to %d, %d times smaller", name, len(page), len(text), len(page)/len(text))
		if len(text)*100 > len(page) || !strings.Contains(text, message) {
			t.Errorf("%s: %s", name, text)
		}
	}
}
