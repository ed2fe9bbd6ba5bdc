package native_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tmc/langchaingo/llms"
	"github.com/tmc/langchaingo/llms/anthropic"
	"github.com/tmc/langchaingo/llms/ollama"
	"github.com/tmc/langchaingo/llms/openai"

	"github.com/redraft-go/redraft/adapters/native"
	"github.com/redraft-go/redraft/internal/graph/compiled"
	"github.com/redraft-go/redraft/internal/scope"
	"github.com/redraft-go/redraft/internal/wire"
	"github.com/redraft-go/redraft/schema"
)

// citySchema is one that every provider takes as it is.
const (
	citySchema = `{"type":"object","properties":{"name":{"type":"string"},"area":{"type":"integer"}},"required":["name","area"],"additionalProperties":false}`
	city       = `{"name":"Oslo","area":454}`
)

type response struct {
	status int // 0 means 200
	body   string
}

// A server gives its responses in turn, and keeps the requests' bodies.
type server struct {
	url    string
	mu     sync.Mutex
	bodies []string
}

func serve(t *testing.T, responses ...response) *server {
	t.Helper()
	s := &server{}
	listener := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		s.mu.Lock()
		defer s.mu.Unlock()
		s.bodies = append(s.bodies, string(body))
		if len(s.bodies) > len(responses) {
			t.Errorf("request %d was not expected: %.500s", len(s.bodies), body)
			w.WriteHeader(http.StatusTeapot)
			return
		}
		next := responses[len(s.bodies)-1]
		w.WriteHeader(max(next.status, http.StatusOK))
		_, _ = io.WriteString(w, next.body)
	}))
	t.Cleanup(listener.Close)
	s.url = listener.URL
	return s
}

func (s *server) requests() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.bodies)
}

// at returns the JSON under the keys, or "" if there is none.
func at(document string, keys ...string) string {
	for _, key := range keys {
		var members map[string]json.RawMessage
		_ = json.Unmarshal([]byte(document), &members)
		document = string(members[key])
	}
	return document
}

// A provider is one of langchaingo's real clients, and the wire format that it speaks.
type provider struct {
	name       string
	path       string
	hook       func(*http.Client) *http.Client
	connect    func(url string, client *http.Client) (llms.Model, error)
	schemaPath []string
	reply      func(text, stop string, streamed bool) response
	finished   string
	cutOff     string
}

func openAIProvider() provider {
	return provider{
		name: "OpenAI", path: "/chat/completions", hook: native.OpenAI, finished: "stop", cutOff: "length",
		schemaPath: []string{"response_format", "json_schema", "schema"},
		connect: func(url string, client *http.Client) (llms.Model, error) {
			return openai.New(openai.WithBaseURL(url+"/gateway/v1"), openai.WithToken("test"), openai.WithModel("any"), openai.WithHTTPClient(client))
		},
		reply: func(text, stop string, streamed bool) response {
			if !streamed {
				return response{body: fmt.Sprintf(`{"choices":[{"message":{"content":%q,"refusal":null},"finish_reason":%q}]}`, text, stop)}
			}
			return events(
				fmt.Sprintf(`{"choices":[{"delta":{"content":%q}}]}`, text),
				fmt.Sprintf(`{"choices":[{"delta":{},"finish_reason":%q}]}`, stop),
				`{"choices":[{"delta":{},"finish_reason":null}]}`, // makes the client forget the reason
				`[DONE]`)
		},
	}
}

func anthropicProvider() provider {
	return provider{
		name: "Anthropic", path: "/messages", hook: native.Anthropic, finished: "end_turn", cutOff: "max_tokens",
		schemaPath: []string{"output_config", "format", "schema"},
		connect: func(url string, client *http.Client) (llms.Model, error) {
			return anthropic.New(anthropic.WithBaseURL(url+"/gateway/v1"), anthropic.WithToken("test"), anthropic.WithModel("any"), anthropic.WithHTTPClient(client))
		},
		reply: func(text, stop string, streamed bool) response {
			if !streamed {
				return response{body: fmt.Sprintf(`{"content":[{"type":"text","text":%q}],"stop_reason":%q}`, text, stop)}
			}
			return events(
				messageStart,
				`{"type":"content_block_start","index":0,"content_block":{"type":"text"}}`,
				fmt.Sprintf(`{"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":%q}}`, text),
				fmt.Sprintf(`{"type":"message_delta","delta":{"stop_reason":%q},"usage":{"output_tokens":1}}`, stop),
				`{"type":"message_stop"}`)
		},
	}
}

const messageStart = `{"type":"message_start","message":{"stop_reason":null,"usage":{"input_tokens":1}}}`

func ollamaProvider() provider {
	return provider{
		name: "Ollama", path: "/api/chat", hook: native.Ollama, finished: "stop", cutOff: "length",
		schemaPath: []string{"format"},
		connect: func(url string, client *http.Client) (llms.Model, error) {
			return ollama.New(ollama.WithServerURL(url+"/gateway"), ollama.WithModel("any"), ollama.WithHTTPClient(client))
		},
		// The client never sends "stream":false, so Ollama always streams.
		reply: func(text, stop string, _ bool) response {
			return response{body: fmt.Sprintf("{\"message\":{\"content\":%q}}\n"+`{"message":{},"done":true,"done_reason":%q}`, text, stop)}
		},
	}
}

func events(data ...string) response {
	return response{body: "data: " + strings.Join(data, "\n\ndata: ") + "\n\n"}
}

func (p provider) model(t *testing.T, s *server) llms.Model {
	t.Helper()
	return must(p.connect(s.url, p.hook(nil)))
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func eachProvider(t *testing.T, test func(t *testing.T, p provider)) {
	t.Helper()
	for _, p := range []provider{openAIProvider(), anthropicProvider(), ollamaProvider()} {
		t.Run(p.name, func(t *testing.T) { test(t, p) })
	}
}

// eachMode runs test with a whole and with a streamed response.
func eachMode(t *testing.T, test func(t *testing.T, streamed bool, options []llms.CallOption)) {
	t.Helper()
	t.Run("whole", func(t *testing.T) { test(t, false, nil) })
	t.Run("streamed", func(t *testing.T) {
		test(t, true, []llms.CallOption{llms.WithStreamingFunc(func(context.Context, []byte) error { return nil })})
	})
}

// calling returns the context that the model decorator gives its inner call.
func calling(t *testing.T, document string) (context.Context, *wire.Call) {
	call := &wire.Call{}
	if document != "" {
		call.Schema = compiled.Of(must(schema.Compile([]byte(document)))).Graph
	}
	return scope.Scope{Request: call}.In(t.Context()), call
}
