package recording_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tmc/langchaingo/llms"

	"github.com/redraft-go/redraft/internal/provider"
	"github.com/redraft-go/redraft/internal/recording"
)

// reply has the members of all four APIs, so that each client finds its text.
const reply = `{"choices":[{"message":{"role":"assistant","content":"reply %d"},"finish_reason":"stop"}],` +
	`"content":[{"type":"text","text":"reply %[1]d"}],"message":{"role":"assistant","content":"reply %[1]d"},"done":true}`

func counting(t *testing.T) string {
	var calls atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, reply, calls.Add(1))
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func ask(t *testing.T, config provider.Config, prompt string) (string, error) {
	t.Helper()
	llm, err := config.Client(nil)
	if err != nil {
		t.Fatal(err)
	}
	return llms.GenerateFromSinglePrompt(t.Context(), llm, prompt)
}

func want(t *testing.T, config provider.Config, prompt, text string) {
	t.Helper()
	if got, err := ask(t, config, prompt); err != nil || got != text {
		t.Errorf("%s: got %q, %v; want %q", prompt, got, err, text)
	}
}

func record(t *testing.T, path, name, url string) (*recording.File, provider.Config) {
	t.Helper()
	r, err := recording.Open(path, name, "m")
	if err != nil {
		t.Fatal(err)
	}
	server := r.Serve(url)
	t.Cleanup(server.Close)
	return r, provider.Config{Provider: name, URL: server.URL, Model: "m", Key: "secret-key"}
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestEveryClientRecordsAndReplays(t *testing.T) {
	for _, name := range []string{"openai", "anthropic", "ollama", "mistral"} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "new", "r.jsonl")
			_, live := record(t, path, name, counting(t))
			want(t, live, "private one", "reply 1")
			want(t, live, "private two", "reply 2")
			want(t, live, "private one", "reply 1")

			saved := read(t, path)
			for _, secret := range []string{"private", "secret-key", "127.0.0.1"} {
				if strings.Contains(saved, secret) {
					t.Errorf("the recording holds %q", secret)
				}
			}
			r, err := recording.Parse([]byte(saved))
			if err != nil {
				t.Fatal(err)
			}
			server := r.Serve("")
			defer server.Close()
			replay := provider.Config{Provider: r.Provider(), Model: r.Model(), URL: server.URL, Key: provider.NoKey}
			want(t, replay, "private two", "reply 2")
			if _, err := ask(t, replay, "new"); err == nil || !strings.Contains(err.Error(), "no recording") {
				t.Errorf("a new request gave %v", err)
			}
		})
	}
}

func TestResumeAfterATornLineAndPrune(t *testing.T) {
	path, url := filepath.Join(t.TempDir(), "r.jsonl"), counting(t)
	_, live := record(t, path, "openai", url)
	want(t, live, "stale", "reply 1")
	want(t, live, "kept", "reply 2")
	if err := os.WriteFile(path, []byte(read(t, path)+`{"request":"ab`), 0o644); err != nil {
		t.Fatal(err)
	}

	r, live := record(t, path, "openai", url)
	want(t, live, "kept", "reply 2")
	want(t, live, "added", "reply 3")
	if _, err := recording.Parse([]byte(read(t, path))); err != nil {
		t.Fatal(err)
	}
	if err := r.Prune(); err != nil {
		t.Fatal(err)
	}
	if saved := read(t, path); strings.Contains(saved, "reply 1") || strings.Count(saved, "\n") != 3 {
		t.Errorf("after pruning:\n%s", saved)
	}
}

func TestFailuresAreNotRecorded(t *testing.T) {
	for body, status := range map[string]int{
		`{"error":{"message":"busy"}}`:        http.StatusServiceUnavailable,
		`{"error":{"message":"busy, sorry"}}`: http.StatusOK,
		`<html>busy</html>`:                   http.StatusOK,
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(status)
			fmt.Fprint(w, body)
		}))
		path := filepath.Join(t.TempDir(), "r.jsonl")
		_, live := record(t, path, "openai", server.URL)
		if _, err := ask(t, live, "q"); err == nil || !strings.Contains(err.Error(), "busy") {
			t.Errorf("%s: got %v", body, err)
		}
		if strings.Contains(read(t, path), "busy") {
			t.Errorf("%s was recorded", body)
		}
		server.Close()
	}
}

func TestOtherFilesAreRefusedAndLeftAlone(t *testing.T) {
	const header = `{"version":1,"provider":"openai","model":"m"}` + "\n"
	for content, cause := range map[string]string{
		`{"prompt":"a task"}`:                    "not a recording",
		`{"version":2}` + "\n":                   "version 2",
		strings.Replace(header, `"m"`, `"x"`, 1): "records x",
		header + "junk\n":                        "line 2",
	} {
		path := filepath.Join(t.TempDir(), "r.jsonl")
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
		if _, err := recording.Open(path, "openai", "m"); err == nil || !strings.Contains(err.Error(), cause) || read(t, path) != content {
			t.Errorf("%s: got %v, want %q", content, err, cause)
		}
	}
}
