package gateway

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/redraft-go/redraft/internal/chat"
	"github.com/redraft-go/redraft/internal/redact"
	"github.com/redraft-go/redraft/internal/text/quote"
	"github.com/redraft-go/redraft/internal/wire/format"
	"github.com/redraft-go/redraft/middleware/problem"
	"github.com/redraft-go/redraft/middleware/retry"
)

// shouldRetryHeader overrides the rule by which OpenAI's and Anthropic's SDKs send a request again.
const shouldRetryHeader = "X-Should-Retry"

// A failure is an error that the gateway reports in a response of its own.
type failure struct {
	status       int
	code, detail string
	// retryable means that the same request may succeed, and is safe to send again.
	retryable bool
	// retryAfter is zero if no wait is known.
	retryAfter time.Duration
	// report is that of a loop that gave up, or nil.
	report *retry.Report
	// header is that of the provider's last response, with its request ID and rate limits, or nil.
	header http.Header
}

func (f *failure) Error() string { return "redraft: " + f.detail }

// Unwrap gives a report the failure's status as its cause.
func (f *failure) Unwrap() error { return problem.FromStatus(f.status) }

func badRequest(detail string) *failure {
	return &failure{status: http.StatusBadRequest, code: "request_not_checkable", detail: detail}
}

func badResponse(code, detail string) *failure {
	return &failure{status: http.StatusBadGateway, code: code, detail: detail}
}

func rejection(rejected *retry.RejectedError, header http.Header) *failure {
	detail := strings.TrimPrefix(rejected.Error(), "redraft: ")
	return &failure{status: http.StatusUnprocessableEntity, code: "output_rejected", detail: detail, report: rejected.Report, header: header}
}

// A providerError is a provider's own error, which reaches the caller as it came.
type providerError struct {
	response       *http.Response
	cause          error
	mayBlameSchema bool
}

func (e *providerError) Error() string { return e.cause.Error() }

// A networkError is one from sending a request or reading its response.
type networkError struct{ error }

func (e *networkError) Unwrap() error { return e.error }

// fail returns what the caller gets of a loop that ended in an error.
func (b *backend) fail(ctx context.Context, report *retry.Report, err error) (*http.Response, error) {
	var rejected *retry.RejectedError
	var fromProvider *providerError
	var own *failure
	var network *networkError
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err() // as it is, since callers test its type for a timeout
	case errors.As(err, &rejected) && rejected.Report == report: // and not that of a check's own call
		own = rejection(rejected, b.last.Header)
		if b.acted && report.Stop == retry.StopSideEffect {
			own.detail = "output rejected, and not asked for again, since the provider ran a tool or keeps state for this request"
		}
		return nil, own
	case errors.As(err, &fromProvider):
		resp := fromProvider.response
		if resp.StatusCode/100 == 2 && !b.request.Stream { // an error inside a 200, which an SDK would take for a reply
			resp.StatusCode, resp.Status = http.StatusBadGateway, "502 Bad Gateway"
			resp.Header.Set(shouldRetryHeader, strconv.FormatBool(!b.acted))
		}
		return resp, nil
	case errors.As(err, &own):
		return nil, own
	case errors.Is(err, chat.ErrParameters):
		return nil, badRequest(failureOf(err).detail)
	case b.acted && b.lastSuccess != nil:
		// An SDK takes any Go error for a lost connection, and would send the request again.
		return nil, failureOf(err)
	case errors.As(err, &network):
		return nil, network.error // callers test its type, for a timeout
	}
	return nil, &loopError{err}
}

// A loopError ended the loop through no fault of the provider's or of the network.
type loopError struct{ error }

func (e *loopError) Unwrap() error { return e.error }

// failureOf words a Go error for a caller that can only be given a response.
func failureOf(err error) *failure {
	const detailBytes = 500
	return &failure{status: http.StatusInternalServerError, code: "gateway_error",
		detail: quote.Clip(redact.Text(strings.TrimPrefix(err.Error(), "redraft: ")), detailBytes)}
}

// response writes the failure as a problem, with the member "error" that the API's SDKs read.
func (f *failure) response(req *http.Request) *http.Response {
	p := problem.FromStatus(f.status)
	p.Detail, p.Retryable, p.Extensions = f.detail, f.retryable, map[string]any{}
	message := "redraft: " + f.detail
	if f.report != nil {
		p.Title, p.Hint = "Output rejected", "The request was sound, but the model gave no acceptable reply. Change the prompt, the model or the checks."
		p.Errors = fieldErrors(f.report)
		p.Extensions["stop"], p.Extensions["attempts"], p.Extensions["usage"] = f.report.Stop, len(f.report.Attempts), f.report.Usage
		for _, field := range p.Errors { // most SDKs show nothing but the message
			message += "\n" + strings.TrimSpace(field.Pointer+" "+field.Detail)
		}
	}
	api := cmp.Or(format.ForPath(req.URL.Path), format.ForPath("/chat/completions"))
	p.Extensions["error"] = json.RawMessage(api.ErrorMember(f.status, f.code, message))
	body, _ := p.MarshalJSON() // every extension is JSON

	resp := ownResponse(req, f.status, f.header, string(body))
	resp.Header.Set("Content-Type", "application/problem+json")
	resp.Header.Set(shouldRetryHeader, strconv.FormatBool(f.retryable))
	resp.Header.Del("Retry-After")
	if f.retryAfter > 0 {
		resp.Header.Set("Retry-After", strconv.Itoa(int(f.retryAfter.Seconds())))
	}
	if f.report != nil {
		resp.Header.Set(attemptsHeader, strconv.Itoa(len(f.report.Attempts)))
	}
	return resp
}

// fieldErrors lists what the last attempt failed. It leaves out the values received, since errors get logged.
func fieldErrors(report *retry.Report) []problem.FieldError {
	const mostFields, mostAllowed, detailBytes = 20, 50, 300
	var fields []problem.FieldError
	for _, f := range report.Attempts[len(report.Attempts)-1].Verdict.Failures {
		if f.Advisory || len(fields) == mostFields {
			continue
		}
		detail := "(" + f.Criterion + ")"
		if f.Expected != "" {
			detail += " expected " + f.Expected
		} else if f.Hint != "" {
			detail += " " + f.Hint
		}
		allowed := f.Allowed[:min(len(f.Allowed), mostAllowed)]
		fields = append(fields, problem.FieldError{Pointer: f.Path, Detail: quote.Clip(detail, detailBytes), Allowed: allowed})
	}
	return fields
}
