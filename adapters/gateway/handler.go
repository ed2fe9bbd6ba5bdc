package gateway

import (
	"context"
	"errors"
	"io"
	"log"
	"maps"
	"net/http"
	"net/http/httputil"
	"net/url"
	"regexp"
	"strings"

	"github.com/redraft-go/redraft/internal/option"
	"github.com/redraft-go/redraft/internal/text/quote"
	"github.com/redraft-go/redraft/middleware/retry"
)

// Handler is the gateway as a reverse proxy, for clients in any language. Every
// request goes to upstream, whatever host it names, with the caller's own credentials.
// The handler holds none, ignores any in upstream, and logs nothing.
//
// A request's path goes after that of upstream, unless it already starts with it,
// so a client's base URL works with or without a "/v1". To expect something of a
// request, wrap the handler and give the request a context from Expect.
//
// A request's X-Request-Id and traceparent become the labels "request_id" and
// "traceparent" of its call, and so reach the report, the log and the span.
//
// A network error is a 502, a passed deadline a 504, and a broken check a 500.
// The handler sets no timeout and asks for no authentication: that is for the server around it.
func Handler(upstream *url.URL, opts ...Option) http.Handler {
	if upstream == nil || upstream.Host == "" || upstream.Scheme != "http" && upstream.Scheme != "https" {
		return http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
			writeError(w, req, &loopError{errors.New("the gateway's upstream must start with http:// or https:// and name a host")})
		})
	}
	fixed, gateway := *upstream, newTransport(pooledTransport(), opts)
	gateway.config.isProxy = true
	return &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			target := fixed
			if strings.HasPrefix(r.In.URL.Path, strings.TrimSuffix(target.Path, "/")+"/") {
				target.Path, target.RawPath = "", ""
			}
			r.SetURL(&target)
			// A transport reads once past a body's end. If the response has begun by then, the
			// server has closed that body, and the transport would break the response off.
			if length := r.Out.ContentLength; length > 0 {
				r.Out.Body = readCloser{io.LimitReader(r.Out.Body, length), r.Out.Body}
			}
		},
		Transport:    gateway,
		BufferPool:   buffers,
		ErrorHandler: writeError,
		ErrorLog:     log.New(io.Discard, "", 0),
	}
}

// pooledTransport is the default transport, but keeps more than its two idle connections to a host.
func pooledTransport() http.RoundTripper {
	const idleConnections = 1024
	standard, ok := http.DefaultTransport.(*http.Transport)
	if !ok {
		return http.DefaultTransport // the app has put its own there
	}
	pooled := standard.Clone()
	pooled.MaxIdleConns, pooled.MaxIdleConnsPerHost = idleConnections, idleConnections
	return pooled
}

// traceparent is the form that W3C Trace Context gives that header.
var traceparent = regexp.MustCompile(`^[0-9a-f]{2}-[0-9a-f]{32}-[0-9a-f]{16}-[0-9a-f]{2}$`)

// labelsOf returns the names by which a caller knows its request.
func labelsOf(req *http.Request) option.List {
	const idBytes = 200
	var labels []Option
	if id := req.Header.Get("X-Request-Id"); id != "" {
		labels = append(labels, retry.WithLabel("request_id", quote.Line(quote.Clip(id, idBytes))))
	}
	if parent := req.Header.Get("Traceparent"); traceparent.MatchString(parent) {
		labels = append(labels, retry.WithLabel("traceparent", parent))
	}
	return option.ListOf(labels)
}

// proxyFailure words a Go error for the caller of a proxy.
func proxyFailure(req *http.Request, err error) *failure {
	f := failureOf(err)
	var own *loopError
	switch {
	case errors.Is(req.Context().Err(), context.DeadlineExceeded):
		f.status, f.code, f.detail = http.StatusGatewayTimeout, "timeout", "The request took longer than the gateway allows."
	case !errors.As(err, &own):
		f.status, f.code, f.retryable = http.StatusBadGateway, "upstream_unreachable", true
	}
	return f
}

func writeError(w http.ResponseWriter, req *http.Request, err error) {
	resp := proxyFailure(req, err).response(req)
	defer resp.Body.Close()
	maps.Copy(w.Header(), resp.Header)
	w.WriteHeader(resp.StatusCode)
	_, _ = io.Copy(w, resp.Body) // the caller may have gone
}
