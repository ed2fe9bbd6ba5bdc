package problem

import (
	"cmp"
	"net/http"
	"strings"
	"time"

	"github.com/redraft-go/redraft/internal/errorbody"
)

// secondaryLimitWait is what GitHub documents for a secondary limit that states no wait.
const secondaryLimitWait = time.Minute

// FromResponse returns the problem that a service's answer to a failed call
// stands for. The body is a message, or any value that marshals to the service's
// JSON, in any envelope. The header and the body may be nil.
//
// The body's codes and wording outrank the status. A status below 400 counts as
// none: the one that the body states is used, and a failure of no known kind is
// [Internal] and not retryable. The texts are redacted when they are rendered.
func FromResponse(status int, header http.Header, body any) *Problem {
	plain, _ := jsonValue(body) // a copy, with every number a json.Number
	root := errorbody.Root(plain)
	if status < http.StatusBadRequest {
		status = errorbody.Status(root)
	}
	said := errorbody.Read(root, status, strings.Contains(header.Get("Content-Type"), "problem+"))
	limits := errorbody.ReadLimits(header)
	var p *Problem
	if root["is_error"] == true {
		p, _ = Parse(string(marshal(root)))
	}
	if p == nil {
		p = fromStatement(said, status, categorize(status, said, header, limits))
	}
	// This cannot wait for rendering, since only the body says which of the words in a
	// message were a submitted secret.
	if secrets := errorbody.EchoedSecrets(root); len(secrets) > 0 {
		p = p.mapText(errorbody.Masker(secrets))
	}
	p.Status = status
	p.advise(said, header, limits)
	return p
}

func fromStatement(said *errorbody.Statement, status int, category Category) *Problem {
	p := FromStatus(status)
	if category != p.Category {
		p = New(category, "", "")
	}
	p.Retryable = p.Retryable || category == Conflict && hasCode(said, passingCodes)
	p.Title = cmp.Or(said.Title, p.Title)
	p.Type, p.Instance = said.URI, said.Instance
	p.Detail, p.Hint = said.Detail, said.Hint
	p.Extensions, p.MayHaveRun = said.Extensions, said.MayHaveRun
	for _, field := range said.Fields {
		p.Errors = append(p.Errors, FieldError(field))
	}
	return p
}

// advise sets whether and when to call again, and whether a person has to act.
func (p *Problem) advise(said *errorbody.Statement, header http.Header, limits errorbody.Limits) {
	inBody := said.Wait(limits.Now)
	wait, stated := max(limits.Wait, inBody), limits.Stated || inBody > 0
	if limits.Exact {
		wait = limits.Wait
	}
	if stated && !p.OwnerActionRequired {
		p.Retryable = true
	}
	if hasCode(said, lastingCodes) {
		p.Retryable = false
	}
	if flag := said.Flag("retryable", "retriable", "isretryable", "istransient", "extensions.retryable"); flag != nil {
		p.Retryable = *flag
	}
	if verdict, ok := errorbody.RetryVerdict(header); ok {
		p.Retryable = verdict
	}
	if flag := said.Flag("owneractionrequired"); flag != nil {
		p.OwnerActionRequired = *flag
	}
	switch {
	case !p.Retryable && p.RetryAfter == 0: // a wait would suggest that waiting helps
	case stated:
		p.RetryAfter = wait
	case p.Category == RateLimit:
		words := wordsOf(said, p.Status)
		p.RetryAfter = cmp.Or(limits.Reset, limits.LooseReset, errorbody.WaitInWords(words))
		if p.RetryAfter == 0 && strings.Contains(words, "secondary rate limit") {
			p.RetryAfter = secondaryLimitWait
		}
	default:
		p.RetryAfter = limits.Reset
	}
}
