package httpproblem

import (
	"errors"
	"io"
	"net/http"
	"strconv"
	"time"

	"github.com/redraft-go/redraft/middleware/problem"
)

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
// service's answer: the client learns only whether and when to call again.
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
	if wait := min(p.RetryAfter, maxWait); wait > 0 {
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
	return errors.As(p, &response) && p.Detail == response.detail && p.Status == response.status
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
