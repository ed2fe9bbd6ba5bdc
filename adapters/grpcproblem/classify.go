// Package grpcproblem turns the errors of gRPC calls into problems that a model
// can act on. Give [Classify] to middleware.WithClassifier.
package grpcproblem

import (
	"cmp"
	"errors"
	"net/http"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/redraft-go/redraft/internal/unwrap"
	"github.com/redraft-go/redraft/middleware/problem"
)

// maxErrors bounds the walk through an error, which may unwrap to itself.
const maxErrors = 1000

// httpStatuses is the mapping that google/rpc/code.proto documents, except that
// a failed precondition is a conflict. A code that is not here is a fault of no known kind.
var httpStatuses = map[codes.Code]int{
	codes.InvalidArgument:    http.StatusBadRequest,
	codes.OutOfRange:         http.StatusBadRequest,
	codes.Unauthenticated:    http.StatusUnauthorized,
	codes.PermissionDenied:   http.StatusForbidden,
	codes.NotFound:           http.StatusNotFound,
	codes.AlreadyExists:      http.StatusConflict,
	codes.Aborted:            http.StatusConflict,
	codes.FailedPrecondition: http.StatusConflict,
	codes.ResourceExhausted:  http.StatusTooManyRequests,
	codes.Unavailable:        http.StatusServiceUnavailable,
	codes.DeadlineExceeded:   http.StatusGatewayTimeout,
}

// titles stand where the category's own would say less.
var titles = map[codes.Code]string{
	codes.Canceled:      "Cancelled",
	codes.AlreadyExists: "Already exists",
	codes.Unimplemented: "Not implemented",
	codes.DataLoss:      "Data lost",
}

// Classify is a [problem.Classifier] for an error that is, wraps or joins a gRPC
// status. It returns nil for any other, and for a status under a problem that
// the tool's author stated.
//
// The code gives the category, RetryInfo the wait, and BadRequest the field
// errors. DebugInfo is left out. No status promises that nothing ran: even
// UNAVAILABLE may come after the server has done the work.
//
//   - invalid_input: InvalidArgument and OutOfRange.
//   - not_found, auth and permission: NotFound, Unauthenticated and PermissionDenied.
//   - conflict: AlreadyExists, FailedPrecondition and Aborted, which alone is retryable.
//   - rate_limit: ResourceExhausted. It is a quota for a daily or monthly limit, or
//     a QuotaFailure with no wait and no short window.
//   - timeout: DeadlineExceeded.
//   - unavailable: Unavailable. A failed TLS handshake is not retryable.
//   - internal, not retryable: any other code, and a message over the size limit.
//
// RetryInfo makes retryable any failure that does not need the owner, but for DataLoss
// and Unimplemented. ErrorInfo's reason counts as a known code does in an HTTP body. QuotaFailure,
// PreconditionFailure, ResourceInfo and LocalizedMessage go into the detail.
// Trailers are no part of the error, so grpc-retry-pushback-ms is not seen.
func Classify(err error) *problem.Problem {
	w := walk{left: maxErrors}
	return w.classify(err)
}

type walk struct{ left int }

func (w *walk) classify(err error) *problem.Problem {
	for link := err; link != nil && w.left > 0; link = errors.Unwrap(link) {
		w.left--
		switch typed := link.(type) { //nolint:errorlint // each link is looked at by itself
		case *problem.Problem:
			return nil
		case interface{ GRPCStatus() *status.Status }:
			st := typed.GRPCStatus()
			if st.Code() == codes.OK { // as is a nil status
				continue
			}
			// What the tool wrapped around the status stays, without gRPC's own prefix.
			p := fromStatus(st, strings.Replace(err.Error(), st.String(), st.Message(), 1))
			p.Cause = err
			return p
		case interface{ Unwrap() []error }:
			return w.join(err, typed.Unwrap())
		}
	}
	return nil
}

// join lets no refusal in one part hide that another may have taken effect.
func (w *walk) join(err error, parts []error) *problem.Problem {
	var problems []error
	found := false
	for part := range unwrap.Joined(parts...) {
		if p := w.classify(part); p != nil {
			part, found = p, true
		}
		problems = append(problems, problem.FromCall(part, problem.Call{}))
	}
	if !found {
		return nil
	}
	p := problem.From(errors.Join(problems...))
	p.Cause = err
	return p
}

func fromStatus(st *status.Status, message string) *problem.Problem {
	if p := transportProblem(st, message); p != nil {
		return p
	}
	body := bodyOf(st, message)
	p := problem.FromResponse(cmp.Or(httpStatuses[st.Code()], http.StatusInternalServerError), nil, body)
	if p.Category == problem.Internal {
		p.Retryable = p.Retryable && body.RetryDelay != "" // unlike a 500, these codes promise no better luck
	}
	p.Status = 0
	p.Title = problem.New(p.Category, "", "").Title
	if title, ok := titles[st.Code()]; ok {
		p.Title = title
	}
	return p
}

// transportProblem knows the failures that grpc-go gives a retryable code,
// although they will come again.
func transportProblem(st *status.Status, message string) *problem.Problem {
	says := func(phrase string) bool { return strings.Contains(st.Message(), phrase) }
	switch {
	case st.Code() == codes.ResourceExhausted && says("larger than max"):
		// It may be the answer that was too large, after the handler ran.
		p := problem.New(problem.Internal, message, "Send less, or ask for less at once.")
		p.Title = "Message too large"
		return p
	case st.Code() == codes.Unavailable && says("handshake failed") && (says("x509: ") || says("tls: ")):
		p := problem.New(problem.Unavailable, message, "")
		p.Title, p.Retryable, p.OwnerActionRequired = "TLS handshake failed", false, true
		return p
	}
	return nil
}
