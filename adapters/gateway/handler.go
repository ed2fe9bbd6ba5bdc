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
	"strings"
)

// Handler is the gateway as a reverse proxy, for clients in any language. Every
// request goes to upstream, whatever host it names, with the caller's own credentials.
// The handler holds none, ignores any in upstream, and logs nothing.
//
// A request's path goes after that of upstream, unless it already starts with it,
// so a client's base URL works with or without a "/v1". To expect something of a
// request, wrap the handler and give the request a context from Expect.
//
// A network error is a 502, a passed deadline a 504, and a broken check a 500.
// The handler sets no timeout and asks for no authentication: that is for the server around it.
func Handler(upstream *url.URL, opts ...Option) http.Handler {
	if upstream == nil || upstream.Host == "" || upstream.Scheme != "http" && upstream.Scheme != "https" {
		return http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
			writeError(w, req, &loopError{errors.New("the gateway's upstream must start with http:// or https:// and name a host")})
		})
	}
	fixed := *upstream
	return &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			target := fixed
			if strings.HasPrefix(r.In.URL.Path, strings.TrimSuffix(target.Path, "/")+"/") {
				target.Path, target.RawPath = "", ""
			}
			r.SetURL(&target)
		},
		Transport:    newTransport(nil, opts),
		ErrorHandler: writeError,
		ErrorLog:     log.New(io.Discard, "", 0),
	}
}

func writeError(w http.ResponseWriter, req *http.Request, err error) {
	f := failureOf(err)
	var own *loopError
	switch {
	case errors.Is(req.Context().Err(), context.DeadlineExceeded):
		f.status, f.code, f.detail = http.StatusGatewayTimeout, "timeout", "The request took longer than the gateway allows."
	case !errors.As(err, &own):
		f.status, f.code, f.retryable = http.StatusBadGateway, "upstream_unreachable", true
	}
	resp := f.response(req)
	defer resp.Body.Close()
	maps.Copy(w.Header(), resp.Header)
	w.WriteHeader(resp.StatusCode)
	_, _ = io.Copy(w, resp.Body) // the caller may have gone
}
