package httpproblem

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/redraft-go/redraft/internal/errorbody"
	"github.com/redraft-go/redraft/internal/redact"
	"github.com/redraft-go/redraft/internal/scope"
	"github.com/redraft-go/redraft/middleware/problem"
)

const (
	mediaType = "application/problem+json"
	// maxProblemBytes bounds a problem that is read from or written to a response.
	maxProblemBytes = 16 << 10
)

// Check returns nil for a status below 400, and leaves that response untouched.
// For any other it returns a *[problem.Problem] made from the status, the
// headers and the body, without credentials, markup, stack frames or submitted
// values that the server echoed.
//
// It reads at most 512 KiB of the body, for at most two seconds, and closes
// it. What it read is put back in resp.Body, and is in the problem's Cause.
//
// A server's own hint is kept, and is as untrusted as the rest of its text.
func Check(resp *http.Response) error {
	if resp == nil {
		return problem.New(problem.Internal, "There is no HTTP response to check.", "")
	}
	if resp.StatusCode < 400 {
		noteWrite(resp.Request)
		return nil
	}
	raw, readErr := takeBody(resp)
	header := canonical(resp.Header)
	text := decodeText(raw, header)
	if readErr != nil && !jsonStart.MatchString(text) { // the JSON reader sees its own cuts
		text = errorbody.WithoutCutWord(text)
	}
	doc := readDocument(text, strings.ToLower(header.Get("Content-Type")))
	return interpret(resp, doc, &responseError{status: resp.StatusCode, body: raw, readErr: readErr})
}

// noteWrite tells the tool that made a successful request, if its method can change
// something. A 4xx on that tool's next request then no longer shows that nothing was done.
func noteWrite(req *http.Request) {
	safe := []string{"", http.MethodGet, http.MethodHead, http.MethodOptions, http.MethodTrace, "QUERY"}
	if req != nil && !slices.Contains(safe, req.Method) {
		scope.Of(req.Context()).Try.NoteWrite()
	}
}

// interpret makes the problem of a failed response, whose body reads as doc.
func interpret(resp *http.Response, doc document, cause *responseError) *problem.Problem {
	// Whatever the body came as, it is JSON values now.
	header := canonical(resp.Header)
	header.Set("Content-Type", "application/json")
	if doc.isProblem {
		header.Set("Content-Type", mediaType)
	}
	p := problem.FromResponse(resp.StatusCode, header, doc.root)
	if doc.root["is_error"] != true { // what Write sent reads back the same
		p.Type = resolve(p.Type, resp.Request)
		if strings.HasPrefix(p.Instance, "/") { // anything else is more likely a request's ID
			p.Instance = resolve(p.Instance, resp.Request)
		}
	}
	p = sanitize(p, append(errorbody.EchoedSecrets(doc.root), redact.Sent(resp.Request)...))
	cause.problemStatus, cause.detail = p.Status, p.Detail
	p.Cause = cause
	return p
}

// resolve makes a relative URI absolute, since a tool's result has no base.
func resolve(uri string, req *http.Request) string {
	ref, err := url.Parse(uri)
	relative := uri != "" && err == nil && !ref.IsAbs()
	if !relative || req == nil || req.URL == nil {
		return uri
	}
	base := url.URL{Scheme: req.URL.Scheme, Host: req.URL.Host, Path: req.URL.Path}
	return base.ResolveReference(ref).String()
}

// sanitize cleans and bounds every text of p, as rendering does.
func sanitize(p *problem.Problem, secrets []string) *problem.Problem {
	// Render always writes what Parse reads.
	clean, _ := problem.Parse(p.Render(problem.WithMaxBytes(maxProblemBytes), problem.WithRedactor(errorbody.Masker(secrets))))
	clean.Status, clean.RetryAfter = p.Status, p.RetryAfter
	return clean
}

// canonical also finds the headers of a response that was built by hand.
func canonical(header http.Header) http.Header {
	out := make(http.Header, len(header))
	for name, values := range header {
		for _, value := range values {
			out.Add(name, strings.TrimSpace(value))
		}
	}
	return out
}

// responseError is the unredacted cause of a problem that Check made.
type responseError struct {
	status  int
	body    []byte
	readErr error
	// These are the problem's, as Check made it.
	problemStatus int
	detail        string
}

func (e *responseError) Error() string {
	if e.readErr != nil {
		return fmt.Sprintf("HTTP %d (%v): %s", e.status, e.readErr, e.body)
	}
	return fmt.Sprintf("HTTP %d: %s", e.status, e.body)
}

func (e *responseError) Unwrap() error { return e.readErr }

// accept ranks every type alike, as a request without the header does, and
// names problems first, which is what decides at Cloudflare.
const accept = mediaType + ", */*"

// Transport asks for application/problem+json in each request that has no
// Accept header, and changes nothing else: a failed response is still a
// response, for [Check]. A nil base means [http.DefaultTransport]. If a server
// picks the format of its successes by that header, set your own.
//
// Inside a wrapped tool, it and Check also note each request that has written
// something, so that a later failure of that call says may_have_run.
func Transport(base http.RoundTripper) http.RoundTripper {
	return &transport{cmp.Or(base, http.DefaultTransport)}
}

type transport struct{ base http.RoundTripper }

func (t *transport) RoundTrip(req *http.Request) (*http.Response, error) {
	resp, err := t.base.RoundTrip(acceptingProblems(req))
	// A 307 or a 308 only says where to send the request.
	if err == nil && resp.StatusCode < http.StatusTemporaryRedirect {
		noteWrite(req)
	}
	return resp, err
}

func acceptingProblems(req *http.Request) *http.Request {
	for name := range req.Header {
		if http.CanonicalHeaderKey(name) == "Accept" {
			return req
		}
	}
	req = req.Clone(req.Context())
	if req.Header == nil {
		req.Header = http.Header{}
	}
	req.Header.Set("Accept", accept)
	return req
}

// CloseIdleConnections keeps the client's method of that name working.
func (t *transport) CloseIdleConnections() {
	(&http.Client{Transport: t.base}).CloseIdleConnections()
}
