// Package upstream is a scripted server that speaks five chat APIs, whole and
// streamed. It shares no code with the formats that it helps to test. It shows what
// goes on the wire, never what a provider accepts.
package upstream

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
)

// Every reply reports this usage.
const (
	InputTokens  = 10
	OutputTokens = 5
)

// Signature is what the APIs that sign thinking put with it.
const Signature = "c2lnbmVk"

// A Reply is one scripted response.
type Reply struct {
	Text, Thinking  string
	Calls           []Call
	CutOff, Refused bool
	// Searched means that the provider ran a search of its own.
	Searched bool
	// Unfinished ends a stream early, and Error ends it with the provider's error event.
	Unfinished, Error bool

	// Body, if set, is sent as it is, with Status if that is set too.
	Status int
	Body   string
}

// A Call is a tool call.
type Call struct{ ID, Name, Arguments string }

// A Request is what the server got.
type Request struct {
	Path, Body string
	Header     http.Header
}

// A Server records its requests.
type Server struct {
	URL string

	mu       sync.Mutex
	requests []Request
}

// Script starts a server that gives each reply in turn, and fails the test if asked for more.
func Script(t testing.TB, replies ...Reply) *Server {
	s := &Server{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		request := Request{Path: r.URL.RequestURI(), Body: string(body), Header: r.Header}
		s.mu.Lock()
		n := len(s.requests)
		s.requests = append(s.requests, request)
		s.mu.Unlock()
		if n >= len(replies) {
			t.Errorf("request %d has no scripted reply:\n%s", n+1, body)
			w.WriteHeader(http.StatusBadRequest)
			return
		}
		replies[n].Write(w, request)
	}))
	t.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

// Requests returns the requests so far.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Write answers a request in the format that its path and its body ask for.
func (r Reply) Write(w http.ResponseWriter, request Request) {
	w.Header().Set("Content-Type", "application/json")
	if r.Body != "" {
		w.WriteHeader(max(r.Status, http.StatusOK))
		_, _ = io.WriteString(w, r.Body)
		return
	}
	var asked struct{ Stream *bool }
	_ = json.Unmarshal([]byte(request.Body), &asked)
	streams := asked.Stream != nil && *asked.Stream

	var s script
	switch path := request.Path; {
	case strings.Contains(path, "/responses"):
		s = r.responses()
	case strings.Contains(path, "/messages"):
		s = r.anthropic()
	case strings.Contains(path, "/api/chat"):
		s, streams = r.ollama(), streams || asked.Stream == nil
	case strings.Contains(path, "enerateContent"):
		s, streams = r.gemini(), strings.Contains(path, ":stream")
	default:
		s = r.chat()
	}
	if !streams {
		_ = json.NewEncoder(w).Encode(s.whole)
		return
	}
	switch {
	case r.Error:
		s.ending = []string{s.failure}
	case r.Unfinished:
		s.ending = nil
	}
	w.Header().Set("Content-Type", s.streamType)
	_, _ = io.WriteString(w, strings.Join(slices.Concat(s.events, s.ending), ""))
}
