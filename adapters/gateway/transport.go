package gateway

import (
	"cmp"
	"context"
	"errors"
	"net/http"

	"github.com/redraft-go/redraft/internal/exchange"
	"github.com/redraft-go/redraft/internal/option"
	"github.com/redraft-go/redraft/internal/scope"
	"github.com/redraft-go/redraft/internal/wire"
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
	t := &transport{base: base, config: config{limit: bodyLimit{most: defaultBodyBytes}, keepAlive: defaultKeepAlive}}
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
	config := t.configFor(req)
	if config.Err != nil {
		closeBody(req)
		return nil, &loopError{config.Err}
	}
	config.limit.share = config.capacity.enter()
	var resp *http.Response
	defer func() { config.limit.share.leaveAfter(resp) }() // also if a check panics

	serve := t.enforce
	if config.audit {
		serve = t.audit
	}
	resp, err := serve(req, config)
	var refusal *failure
	if errors.As(err, &refusal) {
		resp, err = refusal.response(req), nil
	}
	return resp, err
}

// enforce sends a request on unread, refuses it, or has the loop answer it.
func (t *transport) enforce(req *http.Request, config config) (*http.Response, error) {
	req, request, err := admit(req, config)
	switch {
	case err != nil:
		return nil, err
	case request == nil:
		return t.next().RoundTrip(req)
	case !config.checks(request):
		if shortened := request.WithEdit(exchange.Shorten(req.Context(), request.Conversation)); shortened != request {
			req = wire.WithBody(req.Context(), req, shortened.Encode())
		}
		return t.next().RoundTrip(req)
	}

	provider := newLine(t.next(), config)
	run := func(ctx context.Context) (*http.Response, error) {
		resp, delivered, err := t.loop(ctx, req, request, config, provider)
		if delivered && config.expected != nil {
			config.expected.served.Store(true)
		}
		return resp, err
	}
	if request.Stream {
		return hold(req, request, config, provider.began, run)
	}
	return run(req.Context())
}

// insideKey marks the context of a transport's own loop.
type insideKey struct{ *transport }

// loop makes a request's attempts through next, and reports whether the response holds an accepted reply.
func (t *transport) loop(ctx context.Context, req *http.Request, request *format.Request, config config, next http.RoundTripper) (*http.Response, bool, error) {
	b := &backend{next: next, original: req, request: request.WithWholeCalls(), limit: config.limit, checksText: config.expects() || request.DeclaresOutput()}
	// A check may itself ask a model through this client, and its reply is not the one that is expected.
	ctx = context.WithValue(ctx, expectationKey{}, (*expectation)(nil))
	resp, err := b.run(context.WithValue(ctx, insideKey{t}, true), config.Config, &t.schemas)
	return resp, b.delivered, err
}

// configFor returns the configuration of one request.
func (t *transport) configFor(req *http.Request) config {
	config := t.config
	if req.Context().Value(insideKey{t}) != nil {
		// A check is making this request, within one that has been let in already.
		config.Checks, config.capacity = retry.Checks{}, nil
	}
	if config.isProxy {
		config = config.with(labelsOf(req))
	}
	config.expected, config.countsTokens = expectationOf(req.Context()), scope.Of(req.Context()).CapsTokens()
	if config.expected != nil {
		config = config.with(config.expected.options)
		config.Checks = config.Checks.With(config.expected.validator)
	}
	return config
}
