package gateway

import (
	"net/http"
	"strconv"
	"strings"
	"unicode"

	"github.com/redraft-go/redraft/middleware/retry"
)

// attemptsHeader tells a caller in any language how many attempts a response took.
const attemptsHeader = "Redraft-Attempts"

// deliver builds the caller's response from the accepted attempt.
func (x *exchange) deliver(report *retry.Report) (*http.Response, error) {
	if x.lastSuccess == nil { // best effort chose an attempt from before a resume, and there is no response to carry it
		return nil, rejection(&retry.RejectedError{Report: report}, x.last.Header)
	}
	// own finds an attempt's response. Of one before a resume only the text is left, which the latest then carries.
	own := func(number int) int {
		at := number - 1 - (len(report.Attempts) - len(x.responses))
		if at < 0 {
			return len(x.responses) - 1
		}
		return at
	}
	response := x.latest()
	switch {
	case x.calls != nil && len(x.calls.Accepted) > 0:
		response = x.responses[own(x.calls.Reply)].WithCalls(x.calls.Accepted)
	case report.Stop != retry.StopInterim:
		best, _ := report.Best()
		text, ok := afterPrefill(best.Output, x.request.Prefill)
		if !ok {
			return nil, &failure{status: http.StatusUnprocessableEntity, code: "output_rejected", header: x.last.Header,
				detail: "The accepted output does not continue the request's last turn. Leave that prefill out."}
		}
		response = x.responses[own(best.Number)].WithText(text)
	}

	resp := withResponseBody(x.lastSuccess, response.ForAll(x.responses).Encode())
	resp.Header.Set(attemptsHeader, strconv.Itoa(len(report.Attempts)))
	resp.Request = x.original
	x.delivered = true
	return resp, nil
}

// afterPrefill returns the text that makes the output when the caller puts it after
// the prefill. Repair may have dropped the words before a JSON value, and a mend may have
// laid the value out anew, so only the prefill's part of the value must match, white space aside.
func afterPrefill(output, prefill string) (string, bool) {
	if rest, ok := strings.CutPrefix(output, prefill); ok {
		return rest, true
	}
	start := strings.IndexAny(prefill, "{[")
	if start < 0 { // words may stand before an object or a list, but would change a number or a text
		return output, strings.HasPrefix(output, "{") || strings.HasPrefix(output, "[")
	}
	inString, escaped := false, false
	for _, r := range prefill[start:] {
		if !inString {
			output = strings.TrimLeftFunc(output, unicode.IsSpace)
		}
		if !inString && unicode.IsSpace(r) {
			continue
		}
		rest, ok := strings.CutPrefix(output, string(r))
		if !ok {
			return "", false
		}
		output = rest
		if r == '"' && !escaped {
			inString = !inString
		}
		escaped = r == '\\' && !escaped
	}
	return output, true
}
