package batch

import (
	"context"
	"net/http"
	"regexp"
	"slices"
	"sync/atomic"

	"github.com/redraft-go/redraft/cmd/redraft/internal/results"
	"github.com/redraft-go/redraft/internal/text/quote"
	"github.com/redraft-go/redraft/middleware/problem"
	"github.com/redraft-go/redraft/middleware/retry"
)

// A lastResponse holds the problem in the latest response of a call, or nil after a success.
// Some clients' errors lack the status and others' the message, so the transport tells of both.
type lastResponse struct {
	atomic.Pointer[problem.Problem]
}

type responseKey struct{}

// NoteResponse tells the call that ctx belongs to of the problem in a response, which is nil for a success.
func NoteResponse(ctx context.Context, p *problem.Problem) {
	if last, ok := ctx.Value(responseKey{}).(*lastResponse); ok {
		last.Store(p)
	}
}

var (
	// aboutInput matches the providers' words for an input that they will never take.
	aboutInput = regexp.MustCompile(`(?i)context[ _](length|window|size)|too (long|large for model)|too many tokens|token count|than \d+ tokens|content[ _](filter|policy|management)|was flagged`)
	// aboutAccount matches those for a fault that some send as a 400, and that passes when the owner acts.
	aboutAccount = regexp.MustCompile(`(?i)credit|billing|balance|quota|usage limit|api[ _]?key|organi[sz]ation|location|not (found|loaded)`)
)

// explain completes the cause of a call that a response ended, and marks one that the provider refused as invalid.
func (j Job) explain(r *retry.Report, p *problem.Problem) {
	const messageBytes = 1000
	delete(r.Labels, results.LabelRefused) // A resumed report has the earlier one's labels.
	if p == nil || results.StateOf(r) != results.Errored || r.Cause.Kind == "broken_check" || r.Cause.Kind == string(problem.Timeout) {
		return
	}
	r.Cause.Kind, r.Cause.Status = string(p.Category), p.Status
	if p.Detail != "" {
		r.Cause.Message = quote.Clip(p.Detail, messageBytes)
	}
	invalid := []int{http.StatusBadRequest, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity}
	mayPass := p.Retryable || p.OwnerActionRequired || aboutAccount.MatchString(p.Detail)
	if slices.Contains(invalid, p.Status) && (isAboutInput(r) || !mayPass) {
		r.Labels[results.LabelRefused] = j.settingsHash()
	}
}

func isAboutInput(r *retry.Report) bool {
	return r.Cause.Status == http.StatusRequestEntityTooLarge || aboutInput.MatchString(r.Cause.Message)
}

// isHopeless reports whether asking again would send the very request that was refused. Where the provider
// has not said that the input is at fault, only its answers to others show that the fault is not its own.
func (j Job) isHopeless(r *retry.Report, othersAnswered bool) bool {
	isSameRequest := r.Labels[results.LabelRefused] == j.settingsHash()
	return isSameRequest && !j.RetryDead && (othersAnswered || isAboutInput(r))
}

// settingsHash keeps a URL, which may hold a secret, out of the reports.
func (j Job) settingsHash() string {
	return results.KeyOf([]byte(j.Settings)).String()[:8]
}
