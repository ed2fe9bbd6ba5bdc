package gateway

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"

	"github.com/klauspost/compress/zstd"

	"github.com/redraft-go/redraft/internal/text/quote"
	"github.com/redraft-go/redraft/internal/wire"
)

var (
	errTooLarge   = errors.New("too large")
	errEncoding   = errors.New("unknown encoding")
	errOverloaded = errors.New("no room")
)

// A bodyLimit says how much may be held of the bodies of one request and its responses.
type bodyLimit struct {
	most  int64 // of each body
	share *share
}

// decoders undo each Content-Encoding that the gateway knows.
var decoders = map[string]func(io.Reader) (io.ReadCloser, error){
	"gzip":    func(r io.Reader) (io.ReadCloser, error) { return gzip.NewReader(r) },
	"deflate": zlib.NewReader,
	"zstd": func(r io.Reader) (io.ReadCloser, error) {
		const window = 8 << 20 // the most that RFC 9659 allows in HTTP; a frame's header can claim far more
		decoder, err := zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(window))
		if err != nil {
			return nil, err
		}
		return decoder.IOReadCloser(), nil
	},
}

// encodingOf is empty for a body that has none.
func encodingOf(header http.Header) string {
	return strings.TrimSuffix(strings.ToLower(strings.Join(header.Values("Content-Encoding"), ", ")), "identity")
}

// readBody returns a body without its encoding. length is what its header says, or negative.
func readBody(body io.Reader, encoding string, length int64, limit bodyLimit, ofRequest bool) (string, error) {
	if length > limit.most {
		return "", errTooLarge
	}
	if encoding != "" {
		decode := decoders[encoding]
		if decode == nil {
			return "", errEncoding
		}
		decoded, err := decode(io.LimitReader(body, limit.most))
		if err != nil {
			return "", err
		}
		defer decoded.Close()
		body = decoded
	}
	const trustedLength = 64 << 10
	held := heldText{limit: limit, ofRequest: ofRequest}
	held.text.Grow(int(min(max(length, 0), trustedLength)))
	buffer := buffers.Get()
	defer buffers.Put(buffer)
	_, err := io.CopyBuffer(&held, body, buffer)
	return held.text.String(), err
}

// heldText takes a body for as long as its limit allows.
type heldText struct {
	text      strings.Builder
	limit     bodyLimit
	ofRequest bool
}

func (h *heldText) Write(p []byte) (int, error) {
	switch {
	case int64(h.text.Len()+len(p)) > h.limit.most:
		return 0, errTooLarge
	case !h.limit.share.take(len(p), h.ofRequest):
		return 0, errOverloaded
	}
	h.text.Grow(len(p)) // this doubles the room, where Write would add a quarter and copy more often
	return h.text.Write(p)
}

type readCloser struct {
	io.Reader
	io.Closer
}

func closeBody(req *http.Request) {
	if req.Body != nil {
		req.Body.Close()
	}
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
	encoding := encodingOf(req.Header)
	if len(start) > 0 && start[0] != '{' && encoding == "" {
		copied := *req
		copied.Body = readCloser{buffered, req.Body}
		return &copied, "", nil
	}

	defer req.Body.Close()
	text, err := readBody(buffered, encoding, req.ContentLength, limit, true)
	switch {
	case errors.Is(err, errTooLarge):
		return nil, "", &failure{status: http.StatusRequestEntityTooLarge, code: "request_too_large",
			detail: fmt.Sprintf("The request's body is over the gateway's limit of %d bytes.", limit.most)}
	case errors.Is(err, errOverloaded):
		return nil, "", overloaded()
	case errors.Is(err, errEncoding):
		return nil, "", &failure{status: http.StatusUnsupportedMediaType, code: "unsupported_encoding",
			detail: "A request with the Content-Encoding " + quote.String(encoding) + " cannot be checked. Use gzip, deflate, zstd or none."}
	case err != nil && encoding != "":
		return nil, "", badRequest(fmt.Sprintf("The request's body cannot be read as %s: %v.", encoding, err))
	case err != nil:
		return nil, "", err
	}
	text = strings.TrimPrefix(text, "\ufeff")
	copied := wire.WithBody(req.Context(), req, text)
	copied.Header.Del("Content-Encoding")
	return copied, text, nil
}

// takeResponseBody reads and closes a response's body.
func takeResponseBody(resp *http.Response, limit bodyLimit) (string, error) {
	if resp.Body == nil {
		return "", nil
	}
	defer resp.Body.Close()
	text, err := readBody(resp.Body, encodingOf(resp.Header), resp.ContentLength, limit, false)
	switch {
	case errors.Is(err, errTooLarge):
		return "", badResponse("response_too_large", fmt.Sprintf("The provider's response is over the gateway's limit of %d bytes.", limit.most))
	case errors.Is(err, errOverloaded):
		noRoom := overloaded()
		noRoom.retryable = false // the provider may have run a tool in the part that was not read
		return "", noRoom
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

// ownResponse returns a response that the gateway has made. header may be nil, and is not changed.
func ownResponse(req *http.Request, status int, header http.Header, body string) *http.Response {
	return withResponseBody(&http.Response{
		Status: fmt.Sprintf("%d %s", status, http.StatusText(status)), StatusCode: status,
		Proto: "HTTP/1.1", ProtoMajor: 1, ProtoMinor: 1, Header: header, Request: req,
	}, body)
}

// buffers are for copying bodies. To allocate them would be most of a small request's garbage.
var buffers = bufferPool{&sync.Pool{New: func() any { return new(copyBuffer) }}}

type (
	bufferPool struct{ pool *sync.Pool }
	copyBuffer [32 << 10]byte
)

func (p bufferPool) Get() []byte { return p.pool.Get().(*copyBuffer)[:] }

func (p bufferPool) Put(buffer []byte) { p.pool.Put((*copyBuffer)(buffer)) }
