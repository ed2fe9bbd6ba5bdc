package main

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/redraft-go/redraft/adapters/httpproblem"
	"github.com/redraft-go/redraft/cmd/redraft/internal/batch"
	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/internal/scope"
	"github.com/redraft-go/redraft/internal/text"
	"github.com/redraft-go/redraft/internal/wire"
	"github.com/redraft-go/redraft/middleware/problem"
)

// mostBodyMiB bounds a response.
const mostBodyMiB = 64

// A patientTransport sends a request again after a failure that may pass, such
// as a 429. langchaingo's clients do not, and their errors drop Retry-After.
type patientTransport struct {
	base    http.RoundTripper
	retries int
	// guessesTemperature means that the user set none, so that the client's own may be left out.
	guessesTemperature bool
	// omitsTemperature is set for a model that is known to refuse one, or once it has.
	omitsTemperature atomic.Bool
	// reached means that the server has answered. Until it has, a failure to connect is likelier a wrong URL.
	reached atomic.Bool
}

func (t *patientTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	const firstWait, longestWait = time.Second, 2 * time.Minute
	body, err := io.ReadAll(request.Body) // Each client posts JSON.
	if err = errors.Join(err, request.Body.Close()); err != nil {
		return nil, err
	}
	backoff := firstWait
	for tries := 0; ; {
		omits := t.omitsTemperature.Load()
		response, p, err := t.send(request, string(body), omits)
		batch.NoteResponse(request.Context(), p)
		if t.guessesTemperature && !omits && refusesTemperature(p) {
			t.omitsTemperature.Store(true)
			continue
		}
		mayPass, asked := t.classify(p, err)
		if !mayPass || tries == t.retries || asked > longestWait {
			return response, err
		}
		tries++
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
	}
}

// send makes one try. It reads the whole response, so that a connection lost midway can be tried again too.
func (t *patientTransport) send(request *http.Request, body string, omitsTemperature bool) (*http.Response, *problem.Problem, error) {
	if omitsTemperature {
		if fields := jsontree.Unambiguous(body); fields.Has("temperature") {
			body = fields.Without("temperature").JSON()
		}
	}
	response, err := t.base.RoundTrip(wire.WithBody(request.Context(), request, body))
	if err != nil {
		return nil, nil, err
	}
	t.reached.Store(true)
	var p *problem.Problem
	if errors.As(httpproblem.Check(response), &p) {
		return response, p, nil
	}
	defer response.Body.Close()
	content, err := text.ReadAll(response.Body, mostBodyMiB)
	if err != nil {
		return nil, nil, err
	}
	response.Body = io.NopCloser(bytes.NewReader(content))
	return response, nil, nil
}

func refusesTemperature(p *problem.Problem) bool {
	return p != nil && p.Category == problem.InvalidInput && strings.Contains(strings.ToLower(p.Detail), "temperature")
}

// classify reports whether a failure may pass, and the wait that the server asked for.
func (t *patientTransport) classify(p *problem.Problem, err error) (mayPass bool, wait time.Duration) {
	if p != nil {
		return p.Retryable || p.Status == http.StatusInternalServerError, p.RetryAfter
	}
	isLost := errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, syscall.ECONNRESET)
	return isLost || err != nil && t.reached.Load(), 0
}

// unconstrained keeps the call's schema from a hook, which then only reports how the reply ended.
type unconstrained struct{ hook http.RoundTripper }

func (u unconstrained) RoundTrip(request *http.Request) (*http.Response, error) {
	if call := scope.Of(request.Context()).Request; call != nil {
		schema := call.Schema
		call.Schema = nil
		defer func() { call.Schema = schema }()
	}
	return u.hook.RoundTrip(request)
}
