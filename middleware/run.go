package middleware

import (
	"context"
	"sync"

	"github.com/redraft-go/redraft/internal/wire"
)

const (
	unlimited   = -1
	mostReports = 1000
)

// A Run holds what must span the calls of one task but never cross users: the
// reports, a budget, and the memory of tool failures. It is safe for concurrent use.
type Run struct {
	parent    *Run
	observers []Observer
	budget    budget
	failures  *failureMemory
	results   *resultMemory

	mu      sync.Mutex
	retries int
	usage   Usage
	reports []*Report
}

type budget struct{ retries, tokens int }

type runKey struct{}

// NewRun marks one task, such as one user's request, for every wrapper called
// with the returned context. A run inside another charges its parent, reports
// to it and to its observers, and shares its memory of tool failures.
func NewRun(ctx context.Context, opts ...RunOption) (context.Context, *Run) {
	c := configure(defaultConfig(""), opts)
	run := &Run{parent: runFrom(ctx), observers: c.observers, budget: c.budget}
	if run.parent != nil {
		run.failures, run.results = run.parent.failures, run.parent.results
	} else {
		run.failures, run.results = newFailureMemory(), newResultMemory()
	}
	ctx = wire.WithResults(ctx, run.results.in(nil))
	return context.WithValue(ctx, runKey{}, run), run
}

func runFrom(ctx context.Context) *Run {
	run, _ := ctx.Value(runKey{}).(*Run)
	return run
}

// WithRetryBudget caps the retries of all wrappers in the run together. Zero or
// less allows none. First attempts are always made.
func WithRetryBudget(n int) RunOption {
	return setting{set: func(c *config) { c.budget.retries = max(n, 0) }}
}

// WithTokenBudget stops asking a model again once the run has used n tokens.
// First attempts are always made, so the total can pass n.
func WithTokenBudget(n int) RunOption {
	return setting{set: func(c *config) { c.budget.tokens = max(n, 0) }}
}

// Reports returns the reports of the last 1,000 calls, in the order that they ended.
func (r *Run) Reports() []*Report {
	r.mu.Lock()
	defer r.mu.Unlock()
	reports := make([]*Report, len(r.reports))
	for i, report := range r.reports {
		reports[i] = report.clone()
	}
	return reports
}

// Usage returns the tokens used so far, each counted once, a judge's included.
func (r *Run) Usage() Usage {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.usage
}

// Retries returns the retries made so far.
func (r *Run) Retries() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.retries
}

// spendRetry takes one retry from this run and all above it, or from none.
// Locks are always taken from child to parent.
func (r *Run) spendRetry(needsTokens bool) bool {
	if r == nil {
		return true
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	noRetries := r.budget.retries != unlimited && r.retries >= r.budget.retries
	noTokens := r.budget.tokens != unlimited && r.usage.TotalTokens >= r.budget.tokens
	if noRetries || needsTokens && noTokens || !r.parent.spendRetry(needsTokens) {
		return false
	}
	r.retries++
	return true
}

// knowsIdempotent reports whether every tool of this name that the run has called was Idempotent.
func (r *Run) knowsIdempotent(tool string) bool { return r != nil && r.results.idempotent(tool) }

func (r *Run) charge(u Usage) {
	for ; r != nil; r = r.parent {
		r.mu.Lock()
		r.usage = r.usage.Add(u)
		r.mu.Unlock()
	}
}

func (r *Run) keep(report *Report) {
	if r != nil {
		report = report.clone() // the caller gets the original
	}
	for ; r != nil; r = r.parent {
		r.mu.Lock()
		if len(r.reports) == mostReports {
			r.reports[0] = nil
			r.reports = r.reports[1:]
		}
		r.reports = append(r.reports, report)
		r.mu.Unlock()
	}
}
