package gateway

import (
	"cmp"
	"context"
	"errors"
	"net/http"

	"github.com/redraft-go/redraft/internal/exchange"
	"github.com/redraft-go/redraft/internal/option"
	"github.com/redraft-go/redraft/internal/wire/format"
	"github.com/redraft-go/redraft/middleware/retry"
)

// A transport is the gateway. It decides which requests go through the loop.
type transport struct {
	base    http.RoundTripper // nil for the default
	config  config
	schemas schemaCache
}

// newTransport merges with a base that is a gateway too. base may be nil.
func newTransport(base http.RoundTripper, opts []Option) *transport {
	t := &transport{base: base, config: config{limit: defaultBodyLimit}}
	t.config.Mend = true
	if inner, ok := base.(*transport); ok {
		t.base, t.config = inner.base, inner.config
	}
	t.config = t.config.with(option.ListOf(opts))
	return t
}

func (t *transport) next() http.RoundTripper { return cmp.Or(t.base, http.DefaultTransport) }

// CloseIdleConnections keeps the method of that name on http.Client working.
func (t *transport) CloseIdleConnections() {
	(&http.Client{Transport: t.next()}).CloseIdleConnections()
}

func (t *transport) RoundTrip(req *http.Request) (*http.Response, error) {
	api := format.ForPath(req.URL.Path)
	if api == nil || req.Method != http.MethodPost || req.Body == nil || req.Body == http.NoBody {
		return t.next().RoundTrip(req)
	}
	resp, err := t.serve(req, api)
	var refusal *failure
	if errors.As(err, &refusal) {
		return refusal.response(req), nil
	}
	return resp, err
}

// insideKey marks the context of a transport's own loop.
type insideKey struct{ *transport }

func (t *transport) serve(req *http.Request, api *format.Format) (*http.Response, error) {
	ctx := req.Context()
	expected := expectationOf(ctx)
	config := t.configFor(ctx, expected)
	if config.Err != nil {
		req.Body.Close()
		return nil, &loopError{config.Err}
	}
	req, body, err := takeRequestBody(req, config.limit)
	if err != nil {
		return nil, err
	}
	if body == "" {
		return t.next().RoundTrip(req)
	}
	request, err := api.ReadRequest(body)
	if err != nil {
		return nil, badRequest("The request's body cannot be checked: " + err.Error() + ".")
	}
	if request == nil {
		return t.next().RoundTrip(withBody(ctx, req, body))
	}

	request.Signed = format.IsSigned(req.Header)
	isExpected := expected != nil || len(config.Checks.All()) > 0
	if request.Deferred && isExpected {
		return nil, badRequest("A reply that is made in the background cannot be checked. Ask for a stream, or leave background out.")
	}
	if request.Deferred || !isExpected && request.Schema == nil && len(request.Tools) == 0 {
		if shortened := request.WithEdit(exchange.Shorten(ctx, request.Conversation)); shortened != request {
			body = shortened.Encode()
		}
		return t.next().RoundTrip(withBody(ctx, req, body))
	}

	b := &backend{next: t.next(), original: req, request: request.WithWholeCalls(), limit: config.limit, checksText: isExpected || request.Schema != nil}
	// A check may itself ask a model through this client, and its reply is not the one that is expected.
	ctx = context.WithValue(ctx, expectationKey{}, (*expectation)(nil))
	resp, err := b.run(context.WithValue(ctx, insideKey{t}, true), config.Config, &t.schemas)
	if expected != nil && b.delivered {
		expected.served.Store(true)
	}
	return resp, err
}

// configFor returns the configuration of one request. expected may be nil.
func (t *transport) configFor(ctx context.Context, expected *expectation) config {
	config := t.config
	if ctx.Value(insideKey{t}) != nil {
		config.Checks = retry.Checks{} // one of them is making this request
	}
	if expected != nil {
		config = config.with(expected.options)
		config.Checks = config.Checks.With(expected.validator)
	}
	return config
}
