package httpproblem

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"runtime/debug"
	"strconv"
	"time"

	"github.com/redraft-go/redraft/internal/errorbody"
	"github.com/redraft-go/redraft/internal/redact"
	"github.com/redraft-go/redraft/middleware/problem"
)

// defaultChallenge is there because RFC 9110 allows no 401 without one.
const defaultChallenge = `Bearer realm="api"`

var statusOf = map[problem.Category]int{
	problem.InvalidInput: http.StatusBadRequest,
	problem.NotFound:     http.StatusNotFound,
	problem.Conflict:     http.StatusConflict,
	problem.Auth:         http.StatusUnauthorized,
	problem.Permission:   http.StatusForbidden,
	problem.Quota:        http.StatusPaymentRequired,
	problem.RateLimit:    http.StatusTooManyRequests,
	problem.Timeout:      http.StatusGatewayTimeout,
	problem.Unavailable:  http.StatusServiceUnavailable,
	problem.Internal:     http.StatusInternalServerError,
}

// Write answers a request with err as application/problem+json, which [Check]
// reads back the same. It writes nothing for a nil error.
//
// A *[problem.Problem] in err is sent without its cause, with its own status or
// else its category's, and with Retry-After if it has a wait. The text of any
// other error stays in, and so does a problem that Check made of another
// service's answer: the client learns only whether and when to call again. It
// gets 504 for a timeout, 503 for another retryable failure (502 for another
// service's), 413 for too large a body, and else 500.
//
// A 401 carries the WWW-Authenticate header that the handler has set, or else a
// Bearer challenge.
func Write(w http.ResponseWriter, err error) {
	if problem.From(err) == nil {
		return
	}
	p, _ := public(err)
	header := w.Header()
	// These would describe the success that the handler had begun to prepare.
	for _, name := range []string{"Content-Length", "Content-Disposition", "Content-Range", "Etag", "Last-Modified"} {
		header.Del(name)
	}
	header.Set("Content-Type", mediaType)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Cache-Control", "no-store")
	if p.Status == http.StatusUnauthorized && header.Get("WWW-Authenticate") == "" {
		header.Set("WWW-Authenticate", defaultChallenge)
	}
	if wait := min(p.RetryAfter, errorbody.MaxWait); wait > 0 {
		header.Set("Retry-After", strconv.FormatInt(int64((wait+time.Second-1)/time.Second), 10))
		if wait%time.Second != 0 {
			header.Set("Retry-After-Ms", strconv.FormatFloat(float64(wait)/float64(time.Millisecond), 'f', -1, 64))
		}
	}
	w.WriteHeader(p.Status)
	_, _ = io.WriteString(w, p.Render(problem.WithMaxBytes(maxProblemBytes))) // it fails only if the client has gone
}

// public is what a client may know of err, and whether the service stated it.
func public(err error) (p *problem.Problem, stated bool) {
	var own *problem.Problem
	if !errors.As(err, &own) || own == nil {
		return withheld(err, http.StatusServiceUnavailable), false
	}
	if isUpstream(own) {
		return withheld(err, http.StatusBadGateway), false
	}
	p = problem.From(own)
	if p.Status < 400 || p.Status > 599 {
		p.Status = statusOf[p.Category]
	}
	return p, true
}

// isUpstream is true of a problem that still has the detail that Check gave
// it. One that only wraps such a problem is the service's own.
func isUpstream(p *problem.Problem) bool {
	var response *responseError
	return errors.As(p, &response) && p.Detail == response.detail && p.Status == response.problemStatus
}

// withheld does not pass on a category such as auth or not_found, which was
// about the service's own call and not about its client's.
func withheld(err error, unavailable int) *problem.Problem {
	inner := problem.From(err)
	status := http.StatusInternalServerError
	var tooLarge *http.MaxBytesError
	switch {
	case errors.As(err, &tooLarge):
		status = http.StatusRequestEntityTooLarge
	case inner.Category == problem.Timeout:
		status = http.StatusGatewayTimeout
	case inner.Retryable:
		status = unavailable
	}
	p := problem.FromStatus(status)
	p.Retryable, p.RetryAfter, p.MayHaveRun = inner.Retryable, inner.RetryAfter, inner.MayHaveRun
	return p
}

// HandlerFunc is an [http.Handler] that may fail. Its error or panic is
// answered as by [Write]; what the client is not told goes, redacted, to
// [slog.Default]. If the response has already begun, it is aborted instead, so
// that the client cannot take it for a whole one.
type HandlerFunc func(http.ResponseWriter, *http.Request) error

// ServeHTTP calls f and answers its failure.
func (f HandlerFunc) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	watched := &watchedWriter{ResponseWriter: w}
	err := f.call(watched, r)
	if problem.From(err) == nil {
		return
	}
	if _, stated := public(err); !stated || watched.begun {
		slog.ErrorContext(r.Context(), "httpproblem: handler failed", "method", r.Method, "pattern", r.Pattern, "error", redact.Text(redact.Bound(err.Error())))
	}
	if watched.begun {
		panic(http.ErrAbortHandler)
	}
	Write(w, err)
}

func (f HandlerFunc) call(w http.ResponseWriter, r *http.Request) (err error) {
	defer func() {
		switch value := recover(); value {
		case nil:
		case http.ErrAbortHandler:
			panic(value)
		default:
			err = fmt.Errorf("panic: %v\n%s", value, debug.Stack())
		}
	}()
	return f(w, r)
}

// watchedWriter notes whether the response has begun.
type watchedWriter struct {
	http.ResponseWriter
	begun bool
}

func (w *watchedWriter) WriteHeader(status int) {
	w.begun = w.begun || status >= http.StatusOK || status == http.StatusSwitchingProtocols
	w.ResponseWriter.WriteHeader(status)
}

func (w *watchedWriter) Write(p []byte) (int, error) {
	w.begun = true
	return w.ResponseWriter.Write(p)
}

func (w *watchedWriter) Flush() { _ = w.FlushError() }

func (w *watchedWriter) FlushError() error {
	w.begun = true
	return http.NewResponseController(w.ResponseWriter).Flush()
}

func (w *watchedWriter) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	conn, buffered, err := http.NewResponseController(w.ResponseWriter).Hijack()
	w.begun = w.begun || err == nil
	return conn, buffered, err
}

// Unwrap serves [http.ResponseController].
func (w *watchedWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }
