package middlewaretest_test

import (
	"context"
	"flag"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tmc/langchaingo/llms"
	"github.com/tmc/langchaingo/llms/openai"

	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/internal/testing/loopback"
	"github.com/redraft-go/redraft/middleware"
	"github.com/redraft-go/redraft/middleware/middlewaretest"
)

func read(t *testing.T, path string) string {
	data, err := os.ReadFile(path)
	expect.NoError(t, err)
	return string(data)
}

// complaints keeps the errors that would fail a test.
type complaints struct {
	testing.TB
	said []any
}

func (c *complaints) Error(args ...any) { c.said = append(c.said, args...) }

var record = flag.Bool("record", false, "ask the real model for what is not recorded")

// httpClient is the manual's way to choose between the two.
func httpClient(t *testing.T, path string) *http.Client {
	// docs:begin record
	if *record { // a flag of your own
		return middlewaretest.Record(t, path, nil)
	}
	return middlewaretest.Replay(t, path)
	// docs:end
}

func TestEveryClientRecordsAndReplays(t *testing.T) {
	for _, provider := range []loopback.Provider{loopback.OpenAI, loopback.Anthropic, loopback.Ollama} {
		path := filepath.Join(t.TempDir(), "new", "r.jsonl")
		server := loopback.Script(t, provider, loopback.Reply{Text: "many"}, loopback.Reply{Text: "3"})
		for _, client := range []func() *http.Client{
			func() *http.Client { return middlewaretest.Record(t, path, nil) },
			func() *http.Client { return middlewaretest.Record(t, path, nil) },
			func() *http.Client { return httpClient(t, path) },
		} {
			n, report, err := middleware.GenerateWithReport[int](t.Context(), server.Client(t, client()), "A private question")
			expect.NoError(t, err)
			expect.Equal(t, "value and attempts", []int{n, len(report.Attempts)}, []int{3, 2})
		}
		expect.Lacks(t, read(t, path), "private", "127.0.0.1")

		missed := &complaints{TB: t}
		_, err := server.Client(t, middlewaretest.Replay(missed, path)).Call(t.Context(), "A new question")
		expect.Error(t, err, "no such request")
		expect.Contains(t, fmt.Sprint(missed.said...), path, "no such request")
		expect.Equal(t, "live requests", len(server.Requests()), 2)
	}
}

func TestAStreamReplaysFromAFileAsPeopleSaveIt(t *testing.T) {
	path := filepath.Join(t.TempDir(), "r.jsonl")
	server := loopback.Script(t, loopback.OpenAI, loopback.Reply{Text: "one two"})
	ask := func(client *http.Client) {
		var chunks []string
		_, err := server.Client(t, client).Call(t.Context(), "?", collecting(&chunks))
		expect.NoError(t, err)
		expect.Equal(t, "chunks", chunks, []string{"one ", "two"})
	}
	ask(middlewaretest.Record(t, path, nil))
	edited := "\ufeff" + strings.ReplaceAll(strings.TrimSpace(read(t, path)), "\n", "\r\n\r\n")
	expect.NoError(t, os.WriteFile(path, []byte(edited), 0o600))
	ask(middlewaretest.Replay(t, path))
}

func collecting(chunks *[]string) llms.CallOption {
	return llms.WithStreamingFunc(func(_ context.Context, chunk []byte) error {
		if len(chunk) > 0 {
			*chunks = append(*chunks, string(chunk))
		}
		return nil
	})
}

func post(t *testing.T, client *http.Client, url, key string) string {
	req, err := http.NewRequestWithContext(t.Context(), http.MethodPost, url+"?key=query-"+key, strings.NewReader("{}"))
	expect.NoError(t, err)
	req.Header.Set("Authorization", "Bearer bearer-"+key)
	req.Header.Set("X-Api-Key", "header-"+key)
	resp, err := client.Do(req)
	expect.NoError(t, err)
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	expect.NoError(t, err)
	return fmt.Sprint(resp.StatusCode, " ", string(body))
}

func TestNoCredentialIsSaved(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Set-Cookie", "session=FAKE-cookie")
		echo := r.Header.Get("Authorization") + " " + r.Header.Get("X-Api-Key") + " " + r.URL.RawQuery
		switch r.URL.Path {
		case "/token":
			fmt.Fprint(w, `{"access_token":"FAKE-granted","token_type":"Bearer"}`)
		case "/stream":
			fmt.Fprintf(w, "event: delta\ndata: {\"text\":%q}\n\n", echo)
		default:
			fmt.Fprintf(w, `{"text":%q}`, echo+"\nsk-FAKE0123456789abcdefABCDEF postgres://app:FAKE-01@db/x the password: unknown")
		}
	}))
	defer server.Close()
	path := filepath.Join(t.TempDir(), "r.jsonl")
	recording := middlewaretest.Record(t, path, nil)
	chat, stream := post(t, recording, server.URL+"/chat", "FAKE-live-0123456789"), post(t, recording, server.URL+"/stream", "FAKE-live-0123456789")
	for range 2 {
		expect.Contains(t, post(t, recording, server.URL+"/token", "FAKE-live-0123456789"), "FAKE-granted")
	}
	expect.Lacks(t, read(t, path), "FAKE")
	expect.Contains(t, chat, "@db/x the password: unknown")

	replay := middlewaretest.Replay(t, path)
	expect.Equal(t, "chat", post(t, replay, server.URL+"/chat", "other"), chat)
	expect.Equal(t, "stream", post(t, replay, server.URL+"/stream", "other"), stream)
	expect.Contains(t, post(t, replay, server.URL+"/token", "other"), `"token_type":"Bearer"`)
}

func TestAFailureIsAskedForAgain(t *testing.T) {
	path := filepath.Join(t.TempDir(), "r.jsonl")
	server := loopback.Script(t, loopback.OpenAI, loopback.Reply{Status: 429}, loopback.Reply{Status: 400},
		loopback.Reply{Body: `data: {"error":{"message":"busy"}}`}, loopback.Reply{Body: `{"text":"good"}`})
	expect.Contains(t, post(t, middlewaretest.Record(t, path, nil), server.URL, "k"), "429")
	expect.Equal(t, "lines after a 429", strings.Count(read(t, path), "\n"), 1)
	for _, want := range []string{"400 ", "busy", "good", "good"} {
		expect.Contains(t, post(t, middlewaretest.Record(t, path, nil), server.URL, "k"), want)
		expect.Contains(t, post(t, middlewaretest.Replay(t, path), server.URL, "k"), want)
	}
}

// That release's recorder wrote the file, in front of a scripted server.
func TestARecordingOfTheReleaseReplays(t *testing.T) {
	replay := middlewaretest.Replay(t, "testdata/written-by-34fd799.jsonl")
	llm, err := openai.New(openai.WithBaseURL("http://127.0.0.1/v1"), openai.WithModel("m"), openai.WithToken("none"), openai.WithHTTPClient(replay))
	expect.NoError(t, err)
	got, err := llm.Call(t.Context(), "Say hello.")
	expect.NoError(t, err)
	expect.Equal(t, "reply", got, "hello")
}
