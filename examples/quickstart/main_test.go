package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

// When a prompt's or the feedback's wording changes, start eval/serve.sh and run:
//
//	go run ./examples/quickstart -url http://127.0.0.1:8089/v1 -model granite-3.3-2b-instruct-Q4_0 -record examples/quickstart/recording.jsonl
func TestReplay(t *testing.T) {
	var out strings.Builder
	if err := run(t.Context(), nil, &out); err != nil {
		t.Fatalf("%v (the comment on this test says how to record again)", err)
	}
	rest := out.String()
	for _, want := range []string{
		"a replay of replies recorded from granite",
		"== Rejected reply", `"due": "20`,
		"Your previous output failed the following criteria:\n1. /due (grounded)",
		"== Second reply\n{\"due\": null}",
		"== Accepted value\n{Number:INV-2041 Vendor:Alder Print Total:120 Currency:USD Due: Status:open}",
		`/vendor is "Alder Print", at bytes 30 to 41`,
		"== Doubts\n/due (removed)",
		`{"is_error":true`, `"retry_after":30`,
	} {
		var found bool
		if _, rest, found = strings.Cut(rest, want); !found {
			t.Fatalf("no %q in its place in\n%s", want, &out)
		}
	}
}

func TestOwnTextNeedsALiveModel(t *testing.T) {
	if err := run(t.Context(), []string{"Invoice 7"}, io.Discard); err == nil || !strings.Contains(err.Error(), "-model") {
		t.Errorf("got %v", err)
	}
}

func TestLiveOnEachClient(t *testing.T) {
	// The response has the members of all four APIs.
	const response = `{"choices":[{"message":{"content":%q},"finish_reason":"stop"}],` +
		`"content":[{"type":"text","text":%[1]q}],"message":{"content":%[1]q},"done":true}`
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		body, _ := io.ReadAll(req.Body)
		reply := `{}`
		if strings.Contains(string(body), "My own text") && strings.Contains(string(body), "failed the following criteria") {
			reply = `{"number":"7","vendor":"V","total":1,"currency":"EUR","due":"2025-01-01","status":"paid"}`
		}
		fmt.Fprintf(w, response, reply)
	}))
	defer server.Close()
	for _, name := range []string{"openai", "anthropic", "ollama", "mistral"} {
		var out strings.Builder
		err := run(t.Context(), []string{"-provider", name, "-url", server.URL, "-model", "m", "My own text: 7, V, 1, 2025-01-01"}, &out)
		if got := out.String(); err != nil || !strings.Contains(got, "{Number:7 ") || strings.Contains(got, "replay") {
			t.Errorf("%s: %v\n%s", name, err, got)
		}
	}
}
