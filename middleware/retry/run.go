package retry

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/redraft-go/redraft/internal/journal"
	"github.com/redraft-go/redraft/internal/option"
	"github.com/redraft-go/redraft/internal/scope"
)

const (
	unlimited   = -1
	mostReports = 1000
)

// A Run holds what must span the calls of one task but never cross users: the
// reports, a budget, and the journal of its tools' calls. It is safe for concurrent use.
type Run struct {
	parent   *Run
	budget   budget
	watching watching

	// uncounted means that a reply has reported no tokens.
	uncounted atomic.Bool

	mu      sync.Mutex
	retries int
	usage   Usage
	reports []*Report
}

// A budget holds the soft caps on retries and tokens, and the hard limit on tokens.
type budget struct{ retries, tokens, limit int }

// accounts is this package's part of the context's scope.
type accounts struct {
	run   *Run   // nil outside a run
	meter *meter // nil outside an attempt
}

func accountsOf(ctx context.Context) accounts {
	a, _ := scope.Of(ctx).Budget.(accounts)
	return a
}

func (a accounts) Spend(needsTokens bool) bool { return a.run.spendRetry(needsTokens) }

// NewRun marks one task, such as one user's request, for every wrapper called
// with the returned context. A run inside another charges its parent, reports
// to it and to its observers, and shares its journal.
func NewRun(ctx context.Context, opts ...RunOption) (context.Context, *Run) {
	options, outer := option.ListOf(opts), accountsOf(ctx)
	run := &Run{
		parent:   outer.run,
		budget:   option.Apply(budget{retries: unlimited, tokens: unlimited, limit: unlimited}, options),
		watching: option.Apply(watching{}, options),
	}
	inner := scope.Of(ctx)
	inner.Budget = accounts{run: run, meter: outer.meter}
	if inner.Memory == nil {
		inner.Memory = &journal.Memory{}
	}
	inner.Journal = cmp.Or(inner.Journal, &journal.Journal{})
	return inner.In(ctx), run
}

// WithRetryBudget caps the retries of all wrappers in the run together. Zero or
// less allows none. It stops no first attempt.
func WithRetryBudget(n int) RunOption {
	return option.Set(func(b *budget) { b.retries = max(n, 0) })
}

// WithTokenBudget is the soft cap: it stops asking a model again once the run has
// used n tokens. First attempts and an agent's steps are still made, so the total
// can pass n by any amount. WithTokenLimit is the hard cap, which stops those too.
func WithTokenBudget(n int) RunOption {
	return option.Set(func(b *budget) { b.tokens = max(n, 0) })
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
	reached := func(n int) bool { return n != unlimited && r.usage.TotalTokens >= n }
	noTokens := reached(r.budget.tokens) || reached(r.budget.limit)
	if noRetries || needsTokens && noTokens || !r.parent.spendRetry(needsTokens) {
		return false
	}
	r.retries++
	return true
}

func (r *Run) charge(u Usage) {
	for ; r != nil; r = r.parent {
		r.mu.Lock()
		r.usage = r.usage.Add(u)
		r.mu.Unlock()
	}
}

// keep stores a copy of the report, in place of an outdated copy if that is not nil, and returns it.
func (r *Run) keep(report, outdated *Report, m mask) *Report {
	if r == nil {
		return nil
	}
	kept := &Report{Kind: report.Kind, Name: report.Name, Stop: report.Stop} // all that is kept if a redactor panics
	ignoringPanic(func() {
		copied := report.clone() // the caller gets the original
		m.report(copied)
		kept = copied
	})
	for ; r != nil; r = r.parent {
		r.mu.Lock()
		if outdated != nil {
			r.reports = slices.DeleteFunc(r.reports, func(old *Report) bool { return old == outdated })
		}
		if len(r.reports) == mostReports {
			r.reports[0] = nil
			r.reports = r.reports[1:]
		}
		r.reports = append(r.reports, kept)
		r.mu.Unlock()
	}
	return kept
}
