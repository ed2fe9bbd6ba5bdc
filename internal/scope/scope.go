// Package scope is the one context value that spans wrappers. It is how a tool
// deep in a chain stops that chain's retry, and how an HTTP hook learns the
// schema of the call that it serves.
package scope

import (
	"context"

	"github.com/redraft-go/redraft/internal/ground"
	"github.com/redraft-go/redraft/internal/journal"
	"github.com/redraft-go/redraft/internal/wire"
)

// A Scope is what must cross a user's code: the run, the attempt under way, and the
// request that a hook serves. Outside them all it is zero. A wrapper changes its own
// copy, and passes that on.
type Scope struct {
	Run
	Attempt
	// Request is the model request that is being made, or nil. A native hook reads
	// its schema, and notes on it how the reply ended.
	Request *wire.Call
}

// Run is what spans the calls of one task.
type Run struct {
	// Budget belongs to package retry, which also counts the attempt's tokens there. It may be nil.
	Budget Budget
	// Memory is nil outside a run.
	Memory *journal.Memory
	// Journal is the run's. Outside one, an agent, Do and CallTools each keep their own.
	Journal *journal.Journal
}

// Attempt is what the innermost attempt tells the work inside it.
type Attempt struct {
	// Effects counts its side effects.
	Effects *journal.Tracker
	// Source is set while an output is checked. A schema looks for its grounded fields in it.
	Source ground.Indexer
	// Notes is set beside Source. A check that searches any source notes there what it found.
	Notes *ground.Notes
	// OwnWords lists what the enclosing loops add to a request, which is no part of a source.
	OwnWords []func() []string
	// Reply is the model's reply whose tool calls are being made, or nil.
	Reply *journal.Reply
	// Conversation is the source for the arguments of those calls, or nil.
	Conversation ground.Indexer
	// Try is that of the innermost tool, or nil.
	Try *journal.Try
	// Relay, if set, is told how the next wrapped tool's call ended. It lets a
	// wrapper hear of a failure through a user's decorator, which returns only text.
	Relay func(Ending)
}

// Place returns where a tool is being called, for the journal.
func (a Attempt) Place() journal.Place {
	return journal.Place{Attempt: a.Effects, Reply: a.Reply, Within: a.Try}
}

// An Ending is how a wrapped tool's call ended.
type Ending struct {
	Tool *Tool
	// Failure is the problem, or nil for a success.
	Failure error
	// Interrupted means that the call returned an error, such as a gate's or a hook's.
	Interrupted bool
	// Owed is what the model must be told of an interrupted call if the work is
	// resumed. It is empty if the tool never started, and the call is still to be made.
	Owed string
	// Awaits is the input that a gate was asked about, if its error ended the call.
	Awaits *string
}

// A Tool stands for one wrapped tool, by its address.
type Tool struct{ _ byte }

// A Budget is the part of a run that only package retry can read in full.
type Budget interface {
	Spend(needsTokens bool) bool
	CapsTokens() bool
}

// CapsTokens reports whether every request's tokens must be counted.
func (r Run) CapsTokens() bool { return r.Budget != nil && r.Budget.CapsTokens() }

// SpendRetry takes one retry from the run's budget, and reports whether there was one.
func (r Run) SpendRetry(needsTokens bool) bool { return r.Budget == nil || r.Budget.Spend(needsTokens) }

type key struct{}

// Of returns a copy of the context's scope.
func Of(ctx context.Context) Scope {
	if s, ok := ctx.Value(key{}).(*Scope); ok {
		return *s
	}
	return Scope{}
}

// In returns a context with s as its scope.
func (s Scope) In(ctx context.Context) context.Context { return &scoped{ctx, s} }

// scoped is context.WithValue in one allocation, since every call makes several.
type scoped struct {
	context.Context
	scope Scope
}

func (c *scoped) Value(k any) any {
	if k == (key{}) {
		return &c.scope
	}
	return c.Context.Value(k)
}
