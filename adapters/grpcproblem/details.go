package grpcproblem

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/middleware/problem"
)

// body is a status as an envelope that [problem.FromResponse] reads, so that a
// service's failure means the same over gRPC as over HTTP.
type body struct {
	Messages   []string             `json:"messages"`
	Reason     string               `json:"code,omitempty"`
	Code       string               `json:"status,omitempty"`
	RetryDelay string               `json:"retry_delay,omitempty"`
	QuotaID    string               `json:"quota_id,omitempty"`
	RequestID  string               `json:"request_id,omitempty"`
	Fields     []problem.FieldError `json:"errors,omitempty"`
}

func bodyOf(st *status.Status, message string) body {
	b := body{Messages: []string{message}, Code: st.Code().String()}
	quotaFailure := false
	for _, detail := range st.Details() {
		switch detail := detail.(type) {
		case *errdetails.RetryInfo:
			if delay := detail.GetRetryDelay(); delay != nil && delay.AsDuration() >= 0 {
				b.RetryDelay = delay.AsDuration().String()
			}
		case *errdetails.BadRequest:
			for _, v := range detail.GetFieldViolations() {
				text := cmp.Or(v.GetDescription(), v.GetLocalizedMessage().GetMessage(), v.GetReason(), "invalid")
				b.Fields = append(b.Fields, problem.FieldError{Pointer: fieldPointer(v.GetField()), Detail: text})
			}
		case *errdetails.ErrorInfo:
			b.Reason = detail.GetReason()
			b.QuotaID = cmp.Or(b.QuotaID, detail.GetMetadata()["quota_limit"])
		case *errdetails.QuotaFailure:
			quotaFailure = true
			for _, v := range detail.GetViolations() {
				b.say(v.GetSubject(), v.GetQuotaId(), v.GetDescription())
				b.QuotaID = cmp.Or(b.QuotaID, v.GetQuotaId())
			}
		case *errdetails.PreconditionFailure:
			for _, v := range detail.GetViolations() {
				b.say(v.GetType(), v.GetSubject(), v.GetDescription())
			}
		case *errdetails.ResourceInfo:
			b.say(detail.GetResourceType(), detail.GetResourceName(), detail.GetDescription())
		case *errdetails.LocalizedMessage:
			b.say(detail.GetMessage())
		case *errdetails.RequestInfo:
			b.RequestID = detail.GetRequestId()
		}
	}
	// A named quota with no wait is spent, unless its wording names a short window.
	if st.Code() == codes.ResourceExhausted && quotaFailure && b.RetryDelay == "" {
		b.Code = "QuotaExceeded"
		b.say(b.QuotaID)
	}
	return b
}

// say adds a message made of the parts that are not empty, unless it has been said.
func (b *body) say(parts ...string) {
	message := strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ": ")
	if !slices.ContainsFunc(b.Messages, func(said string) bool { return strings.Contains(said, message) }) {
		b.Messages = append(b.Messages, message)
	}
}

// pathStep matches a quoted key of a map, or else a name or an index.
var pathStep = regexp.MustCompile(`\["([^"]*)"\]|([^.\[\]]+)`)

// fieldPointer writes a path such as lines[2].sku as a JSON Pointer.
func fieldPointer(path string) string {
	var b strings.Builder
	for _, step := range pathStep.FindAllStringSubmatch(path, -1) {
		b.WriteString("/" + jsontree.EscapeKey(step[1]+step[2]))
	}
	return b.String()
}
