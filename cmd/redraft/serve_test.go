package main

import (
	"bufio"
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/internal/testing/upstream"
	"github.com/redraft-go/redraft/middleware/reports"
)

const servedRequest = `{"model":"m","messages":[{"role":"user","content":"private question"}],"response_format":{"type":"json_schema","json_schema":{"schema":` +
	`{"type":"object","properties":{"a":{"type":"string"},"b":{"type":"string"},"n":{"type":"integer","minimum":1}}}}}}`

// A servedProxy is "redraft serve" on a free port.
type servedProxy struct {
	url, admin string
	interrupt  func()
	exit       chan int
	log        string // the path of its standard error
}

func startServe(t *testing.T, args ...string) *servedProxy {
	ctx, interrupt := context.WithCancel(t.Context())
	p := &servedProxy{interrupt: interrupt, exit: make(chan int, 1), log: filepath.Join(t.TempDir(), "log")}
	stderr, err := os.Create(p.log)
	expect.NoError(t, err)
	t.Cleanup(func() { stderr.Close() })
	output, stdout := io.Pipe()
	go func() {
		defer stdout.Close()
		p.exit <- serveUntil(ctx, &console{command: serveCommand(), stdout: stdout, stderr: stderr}, append(args, "-listen", ":0"))
	}()
	lines := bufio.NewReader(output)
	line, err := lines.ReadString('\n')
	expect.NoError(t, err)
	p.url = strings.Fields(line)[2]
	if slices.Contains(args, "-admin") {
		line, err = lines.ReadString('\n')
		expect.NoError(t, err)
		p.admin = strings.Fields(line)[5]
	}
	return p
}

// ask returns the status and the body, or the error's text.
func (p *servedProxy) ask() (int, string) {
	req, _ := http.NewRequest(http.MethodPost, p.url+"/v1/chat/completions?key=private-key", strings.NewReader(servedRequest))
	req.Header.Set("Authorization", "Bearer private-token")
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return 0, err.Error()
	}
	defer resp.Body.Close()
	body, _ := io.ReadAll(resp.Body)
	return resp.StatusCode, string(body)
}

func TestServeMendsAndLogsNoText(t *testing.T) {
	server := upstream.Script(t, upstream.Reply{Text: `{"a":"private answer","b":"x","n":0}`}, upstream.Reply{Text: `{"/n":7}`})
	saved := filepath.Join(t.TempDir(), "reports.jsonl")
	p := startServe(t, "-upstream", server.URL+"/v1", "-reports", saved)
	expect.Contains(t, p.url, "http://127.0.0.1:")

	_, body := p.ask()
	expect.Contains(t, body, `private answer`, `\"n\":7`)
	expect.Equal(t, "credentials", server.Requests()[1].Header.Get("Authorization"), "Bearer private-token")
	p.interrupt()
	expect.Equal(t, "exit code", <-p.exit, exitOK)

	log, err := os.ReadFile(p.log)
	expect.NoError(t, err)
	expect.Contains(t, string(log), "/n (minimum)", "status=200")
	expect.Lacks(t, string(log), "private")

	file, err := os.ReadFile(saved)
	expect.NoError(t, err)
	expect.Lacks(t, string(file), "private-")
	var attempts []int
	for report, err := range reports.Read(strings.NewReader(string(file))) {
		expect.NoError(t, err)
		attempts = append(attempts, len(report.Attempts))
	}
	expect.Equal(t, "attempts of each report", attempts, []int{2})
}

// slowUpstream says when a request has come, and answers when told to.
func slowUpstream(t *testing.T) (url string, came, answer chan struct{}) {
	came, answer = make(chan struct{}, 1), make(chan struct{})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		came <- struct{}{}
		select {
		case <-answer:
			upstream.Reply{Text: `{"n":1}`}.Write(w, upstream.Request{})
		case <-r.Context().Done():
		}
	}))
	t.Cleanup(server.Close)
	return server.URL, came, answer
}

func TestServeFinishesARequestBeforeItExits(t *testing.T) {
	url, came, answer := slowUpstream(t)
	p := startServe(t, "-upstream", url)
	go func() {
		<-came
		p.interrupt()
		for { // until it has stopped listening
			conn, err := net.Dial("tcp", strings.TrimPrefix(p.url, "http://"))
			if err != nil {
				break
			}
			conn.Close()
			time.Sleep(time.Millisecond)
		}
		close(answer)
	}()
	status, _ := p.ask()
	expect.Equal(t, "status", status, 200)
	expect.Equal(t, "exit code", <-p.exit, exitOK)
}

func TestServeCutsShortWhatOutlastsTheGrace(t *testing.T) {
	url, came, _ := slowUpstream(t)
	saved := filepath.Join(t.TempDir(), "reports.jsonl")
	p := startServe(t, "-upstream", url, "-grace", "0s", "-reports", saved)
	go func() { <-came; p.interrupt() }()
	status, _ := p.ask()
	expect.Equal(t, "status", status, 502)
	expect.Equal(t, "exit code", <-p.exit, exitFailed)
	file, err := os.ReadFile(saved)
	expect.NoError(t, err)
	expect.Contains(t, string(file), `"stop":"error"`)
}

func TestServeTimesOut(t *testing.T) {
	url, _, _ := slowUpstream(t)
	p := startServe(t, "-upstream", url, "-timeout", "20ms")
	status, _ := p.ask()
	expect.Equal(t, "status", status, 504)
	p.interrupt()
	expect.Equal(t, "exit code", <-p.exit, exitOK)
}

func TestServeNamesBadArguments(t *testing.T) {
	for args, cause := range map[string]string{
		"":                      "-upstream is required",
		"-upstream localhost:1": "must start with http",
		"-upstream http://me:private@127.0.0.1:1":      "no user or query",
		"-upstream http://127.0.0.1:1?key=private":     "no user or query",
		"-upstream http://127.0.0.1:1 -max-retries 11": "from 0 to 10",
		"-upstream http://127.0.0.1:1 -listen 99999":   "invalid port",
	} {
		var stderr strings.Builder
		expect.Equal(t, args, run(strings.Fields("serve "+args), nil, io.Discard, &stderr), exitCannotRun)
		expect.Contains(t, stderr.String(), cause)
		expect.Lacks(t, stderr.String(), "private")
	}
}
