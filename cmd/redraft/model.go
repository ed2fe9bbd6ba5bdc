package main

import (
	"errors"
	"io"
	"math/rand/v2"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/tmc/langchaingo/llms"

	"github.com/redraft-go/redraft/adapters/httpproblem"
	"github.com/redraft-go/redraft/adapters/native"
	"github.com/redraft-go/redraft/internal/provider"
	"github.com/redraft-go/redraft/middleware/problem"
)

// modelFlags name a model, and say how to reach it.
type modelFlags struct {
	provider.Config
	// native sends the schema as the provider's structured output.
	native      bool
	httpRetries int
	connections int
}

func (m modelFlags) client() (llms.Model, error) {
	config, err := m.Resolve()
	if err != nil {
		return nil, err
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = m.connections // or all but two calls would each open their own
	client := &http.Client{Transport: &patientTransport{base: transport, retries: m.httpRetries}}
	if m.native {
		hooks := map[string]func(*http.Client) *http.Client{"openai": native.OpenAI, "anthropic": native.Anthropic, "ollama": native.Ollama}
		hook, ok := hooks[config.Provider]
		if !ok {
			return nil, errors.New("-native works with openai, anthropic and ollama")
		}
		client = hook(client)
	}
	return config.Client(client)
}

// A patientTransport sends a request again after a failure that may pass, such
// as a 429. langchaingo's clients do not, and their errors drop Retry-After.
type patientTransport struct {
	base    http.RoundTripper
	retries int
	// reached means that the server has answered. Until it has, a failed connection is likelier a wrong URL.
	reached atomic.Bool
}

func (t *patientTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	const firstWait, longestWait = time.Second, 2 * time.Minute
	backoff := firstWait
	for tries := 0; ; tries++ {
		response, err := t.base.RoundTrip(request)
		mayPass, asked := t.classify(response, err)
		if !mayPass || tries == t.retries || asked > longestWait || request.GetBody == nil {
			return response, err
		}
		if response != nil {
			_ = response.Body.Close() // it has been read
		}
		wait := asked
		if wait == 0 {
			wait, backoff = backoff, min(2*backoff, longestWait)
		}
		wait += rand.N(wait/4 + 1) // so that the workers do not all come back at once
		select {
		case <-request.Context().Done():
			return nil, request.Context().Err()
		case <-time.After(wait):
		}
		var body io.ReadCloser
		body, err = request.GetBody()
		if err != nil {
			return nil, err
		}
		request = request.Clone(request.Context())
		request.Body = body
	}
}

// classify reports whether a failure may pass, and the wait that the server asked for.
func (t *patientTransport) classify(response *http.Response, err error) (mayPass bool, wait time.Duration) {
	if err != nil {
		return t.reached.Load(), 0
	}
	t.reached.Store(true)
	var p *problem.Problem
	if !errors.As(httpproblem.Check(response), &p) {
		return false, 0
	}
	return p.Retryable || response.StatusCode == http.StatusInternalServerError, p.RetryAfter
}
