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

// deliver builds the caller's response from the chosen attempt.
func (b *backend) deliver(choice retry.Choice, report *retry.Report) (*http.Response, error) {
	if b.lastSuccess == nil { // best effort chose an attempt from before a resume, and there is no response to carry it
		return nil, rejection(&retry.RejectedError{Report: report}, b.last.Header)
	}
	response := b.responses[len(b.responses)-1] // it also carries the text of an attempt from before a resume
	if choice.Asked >= 0 {
		response = b.responses[choice.Asked]
	}
	switch {
	case choice.Calls != nil:
		response = response.WithCalls(choice.Calls)
	case report.Stop != retry.StopInterim:
		text, ok := afterPrefill(choice.Output, b.request.Prefill)
		if !ok {
			return nil, &failure{status: http.StatusUnprocessableEntity, code: "output_rejected", header: b.last.Header,
				detail: "The accepted output does not continue the request's last turn. Leave that prefill out."}
		}
		response = response.WithText(text)
	}

	resp := withResponseBody(b.lastSuccess, response.ForAll(b.responses).Encode())
	resp.Header.Set(attemptsHeader, strconv.Itoa(len(report.Attempts)))
	resp.Request = b.original
	b.delivered = true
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
