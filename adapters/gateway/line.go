package gateway

import (
	"cmp"
	"encoding/json"
	"math/rand/v2"
	"net/http"
	"time"

	"github.com/redraft-go/redraft/internal/wire/format"
	"github.com/redraft-go/redraft/middleware/problem"
)

// A line carries the attempts of one checked request to the provider. It sees
// to the answers that are not the loop's to judge: a redirect, and "not now".
type line struct {
	next    http.RoundTripper
	limit   bodyLimit
	isProxy bool
	// began gets the header of the first success, before its body is read.
	began chan http.Header
	// used means that an attempt has been made, so a later request is the gateway's own.
	used   bool
	waited time.Duration
}

func newLine(next http.RoundTripper, config config) *line {
	return &line{next: next, limit: config.limit, isProxy: config.isProxy, began: make(chan http.Header, 1)}
}

const (
	mostResends = 3
	firstWait   = 500 * time.Millisecond
	// patience is the longest that the re-asks of one request wait in all.
	patience = 20 * time.Second
	// statusOverloaded is Anthropic's 503.
	statusOverloaded = 529
)

// RoundTrip takes a request of the backend's own, which it may change.
func (l *line) RoundTrip(req *http.Request) (*http.Response, error) {
	isReask := l.used
	l.used = true
	req.Header.Del("Upgrade") // nothing could be checked in another protocol
	for resends := 0; ; resends++ {
		resp, err := l.next.RoundTrip(req)
		if err != nil {
			return nil, err
		}
		status, mayResend := resp.StatusCode, resends < mostResends
		isBusy := status == http.StatusTooManyRequests || status == http.StatusServiceUnavailable || status == statusOverloaded
		var again *http.Request
		switch {
		case status/100 == 2 && len(l.began) == 0:
			l.began <- resp.Header.Clone()
		case status/100 == 3:
			again, err = l.redirected(req, resp, mayResend)
		case isBusy && isReask && mayResend: // the SDK would pay for the first attempt again
			resp, again, err = l.waitOut(req, resp, firstWait<<resends)
		}
		if err != nil {
			return nil, err
		}
		if again == nil {
			return resp, nil
		}
		again.Body, _ = req.GetBody() // that of wire.WithBody cannot fail
		req = again
	}
}

// redirected returns the request that follows a redirect, or nil if the caller may
// follow it. A proxy's caller never may, since it would go round the checks.
func (l *line) redirected(req *http.Request, resp *http.Response, mayResend bool) (*http.Request, error) {
	target, err := req.URL.Parse(resp.Header.Get("Location"))
	keepsBody := err == nil && (resp.StatusCode == http.StatusTemporaryRedirect || resp.StatusCode == http.StatusPermanentRedirect)
	if keepsBody && !l.isProxy && format.ForPath(target.Path) != nil {
		return nil, nil // the http.Client follows it by its own rules, and so through this gateway
	}
	if resp.Body != nil {
		resp.Body.Close()
	}
	// The request has the caller's credentials, which are for one host.
	if !keepsBody || !mayResend || target.Host != req.URL.Host || target.Scheme != req.URL.Scheme {
		return nil, badRequest("The provider answered with a redirect, and a reply from there would not be checked. " +
			"Give the gateway the address that the provider redirects to.")
	}
	again := req.Clone(req.Context())
	again.URL = target
	return again, nil
}

// waitOut waits as long as a busy provider asks, or else for the backoff, and returns
// the request to send again. Where waiting cannot help, as with a spent quota, it returns the response.
func (l *line) waitOut(req *http.Request, resp *http.Response, backoff time.Duration) (*http.Response, *http.Request, error) {
	body, err := takeResponseBody(resp, l.limit)
	if err != nil {
		return nil, nil, err
	}
	ctx, busy := req.Context(), problem.FromResponse(resp.StatusCode, resp.Header, json.RawMessage(body))
	wait := cmp.Or(busy.RetryAfter, backoff)
	l.waited += wait
	deadline, hasDeadline := ctx.Deadline()
	if !busy.Retryable || l.waited > patience || hasDeadline && time.Until(deadline) < wait {
		return withResponseBody(resp, body), nil, nil
	}
	select {
	case <-ctx.Done():
		return nil, nil, ctx.Err()
	case <-time.After(wait + rand.N(backoff/2)): // so that those who wait do not all come back at once
		return nil, req.Clone(ctx), nil
	}
}
