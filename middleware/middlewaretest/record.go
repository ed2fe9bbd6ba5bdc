package middlewaretest

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/redraft-go/redraft/internal/recording"
	"github.com/redraft-go/redraft/internal/redact"
)

const jsonType = "application/json"

// Replay returns an HTTP client that answers from the recording at path and never
// uses the network. Give it to any provider's client, with any key.
//
// A request is known by its method, path, query and the exact bytes of its body,
// but not by its host, headers or credentials. Equal requests get the same
// response. One that is not in the recording fails the test, and gets a 424.
// The client is safe for concurrent use.
func Replay(t testing.TB, path string) *http.Client {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatalf("middlewaretest: %v; make the recording with Record", err)
	}
	file, err := recording.Parse(data)
	if err != nil {
		t.Fatalf("middlewaretest: %s: %v", path, err)
	}
	return &http.Client{Transport: &recorder{t: t, path: path, file: file}}
}

// Record is Replay, except that a request that is not in the recording goes out
// through base, which may be nil, and its response is added. So only what has
// changed is paid for again. Nothing is ever dropped: delete the file to start
// anew. Give each test a file of its own.
//
// Of a request only a hash is saved, and of a response its body, status and
// content type. The request's own credentials, keys of a well-known format and
// passwords in URLs are masked in that body, and the client already gets it so.
// A key that a stream splits between two events is not seen. A token that the
// server grants, as in OAuth, is masked only in the file.
//
// A response that refuses the request itself, such as a 400, is saved, but
// Record asks for it again. A redirect, 401, 402, 403, 407, 408, 429 or 5xx is
// not saved. A stream arrives in one piece. A body must be UTF-8, of at most 64 MiB.
//
// langchaingo's Mistral client takes no HTTP client, and cannot be recorded.
func Record(t testing.TB, path string, base *http.Client) *http.Client {
	t.Helper()
	file, err := recording.Open(path, "", "")
	if err != nil {
		t.Fatalf("middlewaretest: %v", err)
	}
	var client http.Client
	if base != nil {
		client = *base
	}
	client.Transport = &recorder{t: t, path: path, file: file, live: cmp.Or(client.Transport, http.DefaultTransport)}
	return &client
}

type recorder struct {
	t    testing.TB
	path string
	file *recording.File
	live http.RoundTripper // nil in a replay
}

func (r *recorder) RoundTrip(req *http.Request) (*http.Response, error) {
	var body []byte
	if req.Body != nil {
		defer req.Body.Close()
		var err error
		body, err = recording.ReadBody(req.Body)
		if err != nil {
			return nil, err
		}
	}
	if err := req.Context().Err(); err != nil {
		return nil, err
	}
	saved, found := r.find(req, body)
	switch {
	case found && (r.live == nil || !saved.Provisional):
		return respond(req, saved), nil
	case r.live == nil:
		return r.fail(req, errors.New("it has no such request: the request is new or its bytes have changed, so Record it")), nil
	}
	return r.record(req, body)
}

func (r *recorder) find(req *http.Request, body []byte) (recording.Exchange, bool) {
	if r.file.Provider() == "" {
		return r.file.Find(keyOf(req, body))
	}
	// The quickstart and the evaluation record the path below the base URL, which is not known here.
	for start, c := range req.URL.Path {
		if c != '/' {
			continue
		}
		if saved, ok := r.file.Find(recording.Key(req.URL.Path[start:], body)); ok {
			return saved, true
		}
	}
	return recording.Exchange{}, false
}

// keyOf leaves out the credentials in the query, so that a replay needs none.
func keyOf(req *http.Request, body []byte) string {
	query := req.URL.Query()
	for name := range query {
		if redact.Parameter(name) {
			query.Del(name)
		}
	}
	return recording.Key(cmp.Or(req.Method, http.MethodGet)+" "+req.URL.Path+"?"+query.Encode(), body)
}

func (r *recorder) record(req *http.Request, body []byte) (*http.Response, error) {
	out := req.Clone(req.Context())
	out.Header.Del("Accept-Encoding") // so that the transport decompresses
	if req.Body != nil && req.Body != http.NoBody {
		out.Body = io.NopCloser(bytes.NewReader(body))
	}
	resp, err := r.live.RoundTrip(out)
	if err != nil || !concernsRequest(resp.StatusCode) {
		return resp, err
	}
	defer resp.Body.Close()
	live, err := recording.ReadBody(resp.Body)
	if err != nil {
		return nil, err
	}
	if !utf8.Valid(live) {
		return r.fail(req, errors.New("the response is not UTF-8, so it cannot be saved")), nil
	}

	exchange, grantsToken := exchangeOf(req, resp, string(live))
	exchange.Request = keyOf(req, body)
	exchange, err = r.file.Add(exchange)
	if err != nil {
		return r.fail(req, err), nil
	}
	if grantsToken { // the live requests that follow need the real one
		exchange.Response = string(live)
	}
	return respond(req, exchange), nil
}

// concernsRequest is false for a status that tells of the moment or the account,
// and for a redirect, which would name a host.
func concernsRequest(status int) bool {
	switch status {
	case http.StatusUnauthorized, http.StatusPaymentRequired, http.StatusForbidden,
		http.StatusProxyAuthRequired, http.StatusRequestTimeout, http.StatusTooManyRequests:
		return false
	}
	return status/100 == 2 || status/100 == 4
}

// fail fails the test itself, since the code under test may swallow an error. It
// answers with a response, whose message langchaingo keeps, as it does not a transport's error.
func (r *recorder) fail(req *http.Request, cause error) *http.Response {
	message := fmt.Sprintf("middlewaretest: %s %s: recording %s: %v", req.Method, redact.Text(req.URL.Path), r.path, cause)
	r.t.Error(message)
	return respond(req, recording.Refusal(req.URL.Path, message))
}

func respond(req *http.Request, e recording.Exchange) *http.Response {
	status := cmp.Or(e.Status, http.StatusOK)
	return &http.Response{
		Status:        fmt.Sprintf("%d %s", status, http.StatusText(status)),
		StatusCode:    status,
		Proto:         "HTTP/1.1",
		ProtoMajor:    1,
		ProtoMinor:    1,
		Header:        http.Header{"Content-Type": {cmp.Or(e.Type, jsonType)}},
		Body:          io.NopCloser(strings.NewReader(e.Response)),
		ContentLength: int64(len(e.Response)),
		Request:       req,
	}
}
