// Package scope is the one context value that spans wrappers. It is how a tool
// deep in a chain stops that chain's retry, and how an HTTP hook learns the
// schema of the call that it serves.
package scope

import (
	"bytes"
	"context"
	"encoding/json"

	"github.com/redraft-go/redraft/internal/ground"
	"github.com/redraft-go/redraft/internal/journal"
	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/internal/text/quote"
	"github.com/redraft-go/redraft/internal/wire"
)

// A Scope is what the enclosing run, call and attempt tell the work inside them.
// Outside them all it is zero. A wrapper changes its own copy, and passes that on.
type Scope struct {
	// Accounts belongs to package retry: the run, and the attempt's tokens.
	Accounts Accounts
	// Memory is the run's, or nil outside one.
	Memory *journal.Memory
	// Effects counts the side effects of the innermost attempt.
	Effects *journal.Tracker
	// Schema is the document that the call's failures refer to, or nil.
	Schema json.Marshaler
	// Target is where the first attempt of an observed call goes.
	Target wire.Target
	// Source is set while an output is checked. A schema looks for its grounded fields in it.
	Source ground.Indexer
	// OwnWords lists what the enclosing loops add to a request, which is no part of a source.
	OwnWords []func() []string
	// Request is the model request that is being made, or nil.
	Request *wire.Call
	// CalledTools names the tool behind each call id in that request.
	CalledTools map[string]string
	// IdempotencyKey is that of the innermost tool call.
	IdempotencyKey string
	// KeyFor returns the key of a tool call made inside that call's current attempt, or is nil.
	KeyFor func(tool, input string) string
	// Relay, if set, is told how the next wrapped tool's call ended. It lets a
	// wrapper hear of a failure through a user's decorator, which returns only text.
	Relay func(Ending)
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
}

// A Tool stands for one wrapped tool, by its address.
type Tool struct{ _ byte }

// Accounts is the part of a Scope that only package retry can read in full.
type Accounts interface {
	// SpendRetry takes one retry from the run's budget, and reports whether there was one.
	SpendRetry(needsTokens bool) bool
}

type key struct{}

// Of returns a copy of the context's scope.
func Of(ctx context.Context) Scope {
	if s, ok := ctx.Value(key{}).(*Scope); ok {
		return *s
	}
	return Scope{}
}

// In returns a context with s as its scope.
func (s Scope) In(ctx context.Context) context.Context { return context.WithValue(ctx, key{}, &s) }

// Succeeded reports whether the run saw this result, which looks like a problem,
// come from a call that succeeded. Outside a run it is false.
func (s Scope) Succeeded(callID, text string) bool {
	return s.Memory.Succeeded(s.CalledTools[callID], text)
}

// PublicPath stars a path's indexes, and every key that the schema does not
// name. Such a key was written by the model, so it is not for a log or a label.
func (s Scope) PublicPath(path string) string {
	path = jsontree.StarIndexes(path)
	if s.Schema == nil {
		return path
	}
	document, _ := s.Schema.MarshalJSON() // without a document, every key is starred
	return jsontree.StarSteps(path, func(step string) bool {
		return !bytes.Contains(document, []byte(quote.String(jsontree.UnescapeKey(step))))
	})
}
