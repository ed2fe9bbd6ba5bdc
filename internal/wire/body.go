package wire

import (
	"context"
	"io"
	"net/http"
	"strings"
)

// WithBody returns a copy of the request with another context and body, which can be sent again.
func WithBody(ctx context.Context, req *http.Request, body string) *http.Request {
	out := req.Clone(ctx)
	if out.Header == nil {
		out.Header = http.Header{}
	}
	out.Header.Del("Content-Length")
	out.ContentLength, out.TransferEncoding = int64(len(body)), nil
	out.Body = io.NopCloser(strings.NewReader(body))
	out.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(body)), nil }
	return out
}
