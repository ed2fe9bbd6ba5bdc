package retry

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"

	"github.com/redraft-go/redraft/internal/redact"
	"github.com/redraft-go/redraft/internal/text/quote"
	"github.com/redraft-go/redraft/middleware/internal/check"
	"github.com/redraft-go/redraft/middleware/problem"
)

// A Cause is what a report keeps of the error that ended its call.
type Cause struct {
	// Kind is the same for errors that have the same remedy. For a provider's or
	// a tool's failure it is a problem.Category, such as "rate_limit", "auth" or
	// "timeout". Else it is "canceled", "token_limit", "broken_check", "panic",
	// "rejected" (a wrapper inside the attempt gave up) or "other". Later
	// releases may add more.
	Kind string `json:"kind"`
	// Status is the HTTP status, if the error tells one.
	Status int `json:"status,omitempty"`
	// Message is the error's text, with credentials masked, cut to 1,000 bytes.
	// It is empty for a tool, whose text a report does not hold.
	Message string `json:"message,omitempty"`
}

const (
	causeTokenLimit = "token_limit"
	causeBytes      = 1000
)

// String gives the kind, the status and the message on one line.
func (c Cause) String() string {
	line := c.Kind
	if c.Status != 0 {
		line += fmt.Sprintf(" (HTTP %d)", c.Status)
	}
	if c.Message != "" {
		line += ": " + c.Message
	}
	return quote.Line(line)
}

// causeOf returns the cause of a call's end, which is zero unless an error or a tool's problem ended it.
func (c *call) causeOf(p *problem.Problem, err error) Cause {
	if p == nil && err == nil {
		return Cause{}
	}
	var rejected *RejectedError
	gaveUp := errors.As(err, &rejected) && rejected != nil && rejected.Report == c.report
	switch {
	case gaveUp && c.report.Stop == StopBudget && c.run.checkLimit() != nil:
		return classify(c.run.checkLimit())
	case gaveUp: // the attempts say why
		return Cause{}
	case err != nil:
		cause := classify(err)
		if c.report.Kind == KindTool {
			cause.Message = ""
		}
		return cause
	}
	return Cause{Kind: string(p.Category), Status: p.Status}
}

func classify(err error) Cause {
	message := redact.Clean(fmt.Sprint(err)) // Sprint survives an error that holds a nil pointer
	cause := Cause{Message: quote.Clip(message, causeBytes)}
	switch {
	case errors.As(err, &panicked{}):
		cause.Kind = "panic"
	case errors.Is(err, ErrTokenLimit):
		cause.Kind = causeTokenLimit
	case errors.Is(err, context.Canceled):
		cause.Kind = "canceled"
	case errors.Is(err, context.DeadlineExceeded):
		cause.Kind = string(problem.Timeout)
	case errors.Is(err, ErrRejected):
		cause.Kind = "rejected"
	default:
		cause.Kind, cause.Status = serviceFailure(err, cause.Message)
		if check.IsBroken(err) {
			cause.Kind = "broken_check"
		}
	}
	return cause
}

// serviceFailure returns the kind and the HTTP status of an error from a client.
//
// langchaingo's clients return untyped errors, and the SDKs' types cannot be
// imported here, so for most errors the text is all there is to go by.
func serviceFailure(err error, message string) (kind string, status int) {
	var stated *problem.Problem
	known := problem.From(err)
	if known != nil && errors.As(err, &stated) {
		return string(known.Category), known.Status
	}
	if status := statusIn(message); status != 0 {
		return string(problem.FromStatus(status).Category), status
	}
	if known != nil && known.Category != problem.Internal {
		return string(known.Category), 0
	}
	message = strings.ToLower(message)
	for _, phrase := range clientPhrases {
		if strings.Contains(message, phrase.text) {
			return string(phrase.category), 0
		}
	}
	return "other", 0
}

// clientPhrases are for the clients that drop the status or the network's own error.
var clientPhrases = []struct {
	text     string
	category problem.Category
}{
	{"rate limit", problem.RateLimit},
	{"rate_limit", problem.RateLimit},
	{"too many requests", problem.RateLimit},
	{"code = resourceexhausted", problem.RateLimit},
	{"request timeout", problem.Timeout},
	{"network error", problem.Unavailable},
	{"overloaded", problem.Unavailable},
	{"server busy", problem.Unavailable},
	{"code = unavailable", problem.Unavailable},
}

// statusPattern matches a number that may be a status, and a label before it, as
// in "status code: 429", "StatusCode: 429", "(HTTP Error 429)" and "Error 429,".
var statusPattern = regexp.MustCompile(`(?i)\b((?:status ?code|status|http|error):? )?([45]\d\d)\b`)

// statusIn returns the first status that has a label before it or its phrase
// after it, or zero. A bare number, as in "at most 512 tokens", is none.
func statusIn(message string) int {
	for _, at := range statusPattern.FindAllStringSubmatchIndex(message, -1) {
		status, _ := strconv.Atoi(message[at[4]:at[5]]) // three digits
		labelled := at[2] >= 0
		phrase := http.StatusText(status)
		if labelled || phrase != "" && strings.HasPrefix(message[at[5]:], " "+phrase) {
			return status
		}
	}
	return 0
}
