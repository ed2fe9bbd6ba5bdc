// Package loopback gives tests langchaingo's real clients, each connected to a
// scripted server that speaks its provider's format. It shows what a client puts
// on the wire, never what a provider accepts.
package loopback

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"

	"github.com/tmc/langchaingo/llms"

	"github.com/redraft-go/redraft/internal/provider"
)

// A Provider names a client.
type Provider string

// The providers.
const (
	OpenAI    Provider = "openai"
	Anthropic Provider = "anthropic"
	Ollama    Provider = "ollama"
	Mistral   Provider = "mistral"
)

// Every reply reports this usage.
const (
	InputTokens  = 10
	OutputTokens = 5
)

// A Reply is one scripted response.
type Reply struct {
	Text, Thinking  string
	Calls           []Call
	CutOff, Refused bool
	Status          int    // of an error
	Body            string // sent as it is, for any other format
}

// A Call is a tool call.
type Call struct{ ID, Name, Arguments string }

// A Request is a request's body.
type Request struct {
	Body     string `json:"-"`
	Stream   bool
	Messages []struct {
		Role    string
		Content json.RawMessage
	}
}

// A Server records its requests.
type Server struct {
	URL string

	provider Provider
	mu       sync.Mutex
	requests []Request
}

// Script starts a server that gives each reply in turn, and fails the test if asked for more.
func Script(t *testing.T, p Provider, replies ...Reply) *Server {
	return Start(t, p, func(n int, _ Request) Reply {
		if n >= len(replies) {
			t.Errorf("request %d has no scripted reply", n+1)
			return Reply{Status: http.StatusBadRequest}
		}
		return replies[n]
	})
}

// Start starts a server that answers request n, counted from 0, by respond.
func Start(t *testing.T, p Provider, respond func(n int, r Request) Reply) *Server {
	s := &Server{provider: p}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		request := Request{Body: string(body)}
		if err := json.Unmarshal(body, &request); err != nil {
			t.Errorf("request body: %v", err)
		}
		s.mu.Lock()
		n := len(s.requests)
		s.requests = append(s.requests, request)
		s.mu.Unlock()
		p.write(w, respond(n, request), request.Stream)
	}))
	t.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

// Requests returns the requests so far.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return append([]Request(nil), s.requests...)
}

// Client returns the provider's client. Mistral's takes no HTTP client.
func (s *Server) Client(t *testing.T, hooked ...*http.Client) llms.Model {
	t.Helper()
	config := provider.Config{Provider: string(s.provider), URL: s.URL, Model: "test", Key: "test"}
	llm, err := config.Client(append(hooked, http.DefaultClient)[0])
	if err != nil {
		t.Fatal(err)
	}
	return llm
}
