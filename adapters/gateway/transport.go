package gateway

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"

	"github.com/redraft-go/redraft/internal/option"
	"github.com/redraft-go/redraft/internal/wire/format"
	"github.com/redraft-go/redraft/internal/wrapper"
	"github.com/redraft-go/redraft/validators"
)

// A transport is the gateway. It decides which requests go through the loop.
type transport struct {
	base    http.RoundTripper // nil for the default
	options option.List
	schemas schemaCache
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
	checks, options := t.settingsFor(ctx, expected)
	if _, err := wrapper.Read(options); err != nil {
		req.Body.Close()
		return nil, &loopError{err}
	}
	limit := option.Apply(defaultBodyLimit, options)

	req, body, err := takeRequestBody(req, limit)
	if err != nil {
		return nil, err
	}
	if body == "" {
		return t.next().RoundTrip(req)
	}
	given, err := api.ReadRequest(body)
	if err != nil {
		return nil, badRequest("The request's body cannot be checked: " + err.Error() + ".")
	}
	if given == nil {
		return t.next().RoundTrip(withBody(ctx, req, body))
	}
	request := withBriefProblems(ctx, given)

	isExpected := expected != nil || len(checks) > 0
	if request.Deferred && isExpected {
		return nil, badRequest("A reply that is made in the background cannot be checked. Ask for a stream, or leave background out.")
	}
	if request.Deferred || !isExpected && request.Schema == nil && len(request.Tools) == 0 {
		if request != given {
			body = request.Encode()
		}
		return t.next().RoundTrip(withBody(ctx, req, body))
	}

	x := &exchange{next: t.next(), original: req, request: request.WithWholeCalls(), limit: limit, checksText: isExpected || request.Schema != nil}
	if err := x.setChecks(checks, &t.schemas); err != nil {
		return nil, err
	}
	// A check may itself ask a model through this client, and its reply is not the one that is expected.
	ctx = context.WithValue(ctx, expectationKey{}, (*expectation)(nil))
	resp, err := x.run(context.WithValue(ctx, insideKey{t}, true), options)
	if expected != nil && x.delivered {
		expected.served.Store(true)
	}
	return resp, err
}

// settingsFor returns the app's checks on a request, in order, and its other options.
func (t *transport) settingsFor(ctx context.Context, expected *expectation) ([]validators.Validator, option.List) {
	checks, options := option.Take[[]validators.Validator](t.options)
	if ctx.Value(insideKey{t}) != nil {
		checks = nil // one of them is making this request
	}
	if expected != nil {
		more, moreOptions := option.Take[[]validators.Validator](expected.options)
		checks = slices.Concat([]validators.Validator{expected.validator}, checks, more)
		options = options.With(moreOptions...)
	}
	return slices.DeleteFunc(checks, func(v validators.Validator) bool { return v == nil }), options
}
