package gateway

import (
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/redraft-go/redraft/middleware/retry"
	"github.com/redraft-go/redraft/validators"
)

// attemptsHeader tells a caller in any language how many attempts a response took.
const attemptsHeader = "Redraft-Attempts"

// doubtsHeader lists the doubts on the accepted answer, and is absent if there are none.
const doubtsHeader = "Redraft-Doubts"

// listDoubts writes "/date;kind=mended, /seat;kind=unsupported". A path may hold a model's own
// keys, so it is escaped as in a URL. The list stays within what every proxy lets through.
func listDoubts(doubts []validators.Doubt) string {
	const mostBytes = 2000
	var items []string
	size := 0
	for i, d := range doubts {
		item := strings.ReplaceAll(url.PathEscape(d.Path), "%2F", "/") + ";kind=" + d.Kind
		size += len(item) + len(", ")
		if size > mostBytes {
			items = append(items, "more;count="+strconv.Itoa(len(doubts)-i))
			break
		}
		items = append(items, item)
	}
	return strings.Join(items, ", ")
}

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
		if b.checksText {
			response = response.WithoutCommentary()
		}
		text, ok := afterPrefill(choice.Output, b.prefill)
		switch {
		case b.echoes && choice.Asked == 0 && choice.Output == response.Text:
			text = response.Text
		case b.echoes && ok:
			text = b.prefill + text
		case !ok:
			return nil, &failure{status: http.StatusUnprocessableEntity, code: "output_rejected", header: b.last.Header,
				detail: "The accepted output does not continue the request's last turn. Leave that prefill out."}
		}
		response = response.WithText(text)
	}

	resp := withResponseBody(b.lastSuccess, response.ForAll(slices.Concat(b.responses, b.asides)).Encode())
	resp.Header.Set(attemptsHeader, strconv.Itoa(len(report.Attempts)))
	if doubts := report.Doubts(); len(doubts) > 0 {
		resp.Header.Set(doubtsHeader, listDoubts(doubts))
	}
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
