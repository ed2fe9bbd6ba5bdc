package httpproblem

import "net/http"

// accept ranks every type alike, as a request without the header does, and
// names problems first, which is what decides at Cloudflare.
const accept = mediaType + ", */*"

// Transport asks for application/problem+json in each request that has no
// Accept header, and changes nothing else: a failed response is still a
// response, for [Check]. A nil base means [http.DefaultTransport].
func Transport(base http.RoundTripper) http.RoundTripper {
	if base == nil {
		base = http.DefaultTransport
	}
	return &transport{base}
}

type transport struct{ base http.RoundTripper }

func (t *transport) RoundTrip(req *http.Request) (*http.Response, error) {
	for name := range req.Header {
		if http.CanonicalHeaderKey(name) == "Accept" {
			return t.base.RoundTrip(req)
		}
	}
	req = req.Clone(req.Context())
	if req.Header == nil {
		req.Header = http.Header{}
	}
	req.Header.Set("Accept", accept)
	return t.base.RoundTrip(req)
}

// CloseIdleConnections keeps the client's method of that name working.
func (t *transport) CloseIdleConnections() {
	if closer, ok := t.base.(interface{ CloseIdleConnections() }); ok {
		closer.CloseIdleConnections()
	}
}
