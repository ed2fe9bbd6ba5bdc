package gateway

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"

	"github.com/redraft-go/redraft/internal/text/quote"
)

var (
	errTooLarge = errors.New("too large")
	errEncoding = errors.New("unknown encoding")
)

// readBody returns a body without its Content-Encoding. length is what its header says, or negative.
func readBody(body io.Reader, header http.Header, length int64, limit bodyLimit) (string, error) {
	switch strings.ToLower(header.Get("Content-Encoding")) {
	case "", "identity":
	case "gzip":
		unzipped, err := gzip.NewReader(body)
		if err != nil {
			return "", err
		}
		body = unzipped
	default:
		return "", errEncoding
	}
	if length > int64(limit) {
		return "", errTooLarge
	}
	const trustedLength, bufferBytes = 1 << 20, 4 << 10
	var text strings.Builder
	text.Grow(int(min(max(length, 0), trustedLength)))
	n, err := io.CopyBuffer(&text, io.LimitReader(body, int64(limit)+1), make([]byte, bufferBytes))
	if n > int64(limit) {
		return "", errTooLarge
	}
	return text.String(), err
}

// takeRequestBody reads a request's body, and returns a copy of the request to send on.
// A form or a file is no request to a model, and may be of any size. For one
// of those the text is empty, and the copy has the body unread.
func takeRequestBody(req *http.Request, limit bodyLimit) (*http.Request, string, error) {
	const peekBytes = 512
	buffered := bufio.NewReaderSize(req.Body, peekBytes)
	start, err := buffered.Peek(peekBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		req.Body.Close()
		return nil, "", err
	}
	start = bytes.TrimLeft(start, " \t\r\n\ufeff")
	encoding := req.Header.Get("Content-Encoding")
	copied := req.Clone(req.Context())
	if copied.Header == nil {
		copied.Header = http.Header{}
	}
	if len(start) > 0 && start[0] != '{' && encoding == "" {
		copied.Body = struct {
			io.Reader
			io.Closer
		}{buffered, req.Body}
		return copied, "", nil
	}

	defer req.Body.Close()
	text, err := readBody(buffered, req.Header, req.ContentLength, limit)
	switch {
	case errors.Is(err, errTooLarge):
		return nil, "", &failure{status: http.StatusRequestEntityTooLarge, code: "request_too_large",
			detail: fmt.Sprintf("The request's body is over the gateway's limit of %d bytes.", limit)}
	case errors.Is(err, errEncoding):
		return nil, "", &failure{status: http.StatusUnsupportedMediaType, code: "unsupported_encoding",
			detail: "A request with the Content-Encoding " + quote.String(encoding) + " cannot be checked. Use gzip, or none."}
	}
	copied.Header.Del("Content-Encoding")
	copied.Body, copied.ContentLength = http.NoBody, 0
	return copied, strings.TrimPrefix(text, "\ufeff"), err
}

// withBody returns a copy of the request with another context and body.
func withBody(ctx context.Context, req *http.Request, body string) *http.Request {
	out := req.Clone(ctx)
	out.Header.Del("Content-Length")
	out.ContentLength, out.TransferEncoding = int64(len(body)), nil
	out.Body = io.NopCloser(strings.NewReader(body))
	out.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(body)), nil }
	return out
}

// takeResponseBody reads and closes a response's body.
func takeResponseBody(resp *http.Response, limit bodyLimit) (string, error) {
	if resp.Body == nil {
		return "", nil
	}
	defer resp.Body.Close()
	text, err := readBody(resp.Body, resp.Header, resp.ContentLength, limit)
	switch {
	case errors.Is(err, errTooLarge):
		return "", badResponse("response_too_large", fmt.Sprintf("The provider's response is over the gateway's limit of %d bytes.", limit))
	case errors.Is(err, errEncoding):
		return "", badResponse("unreadable_response", "The provider's response has a Content-Encoding that was not asked for.")
	}
	return text, err
}

// withResponseBody returns a copy of the response with another body, which has no encoding.
func withResponseBody(resp *http.Response, body string) *http.Response {
	out := *resp
	out.Header = resp.Header.Clone()
	if out.Header == nil {
		out.Header = http.Header{}
	}
	for _, ofOldBody := range []string{"Content-Encoding", "Content-Digest", "Content-Md5", "Etag"} {
		out.Header.Del(ofOldBody)
	}
	out.Header.Set("Content-Length", strconv.Itoa(len(body)))
	out.ContentLength, out.TransferEncoding, out.Trailer = int64(len(body)), nil, nil
	out.Body = io.NopCloser(strings.NewReader(body))
	return &out
}
