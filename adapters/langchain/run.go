package langchain

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/tmc/langchaingo/agents"
	"github.com/tmc/langchaingo/chains"

	"github.com/redraft-go/redraft/internal/graph/compiled"
	"github.com/redraft-go/redraft/internal/unwrap"
	"github.com/redraft-go/redraft/middleware"
	"github.com/redraft-go/redraft/middleware/retry"
	"github.com/redraft-go/redraft/schema"
)

// Run is chains.Run for a typed answer. The asking again is c's job: build it
// with Chain, or on Agent, and T's schema. An answer that is no T, or has a
// grounded field that the source lacks, gives the zero T and a *retry.RejectedError.
func Run[T any](ctx context.Context, c chains.Chain, input string, options ...chains.ChainCallOption) (T, error) {
	var zero T
	if c == nil {
		return zero, errors.New("redraft: langchain.Run: the chain is nil")
	}
	s, err := schema.For[T]()
	if own := answerSchema(c); err != nil && own != nil {
		s, err = own, nil // T may hold an interface, whose variants only that schema knows
	}
	if err != nil {
		return zero, err
	}
	if compiled.Of(s).Graph.Grounded && !checksSchema(c) {
		// Decoding alone has no source, and would pass over the grounded fields.
		c = Chain(c, s, retry.WithMaxRetries(0), middleware.WithoutSchemaPrompt())
	}
	if executor, ok := c.(*agents.Executor); ok {
		c = keptExecutor{executor}
	}
	var outermost atomic.Pointer[start]
	answer, err := chains.Run(context.WithValue(ctx, startKey{}, &outermost), c, input, options...)
	value := zero
	if err == nil {
		value, err = decodeAnswer[T](ctx, s, answer)
	}
	// The executor may have finished, and the memory or the decoding failed after it.
	if from := outermost.Load(); from != nil && !errors.As(err, new(*InterruptedError)) {
		err = from.withCheckpoint(err)
	}
	return value, err
}

// startKey names the place in a context where Run waits for the start of its chain.
type startKey struct{}

// tellRun passes a start to the Run around it, unless that has one.
func (s *start) tellRun(ctx context.Context) {
	if outermost, ok := ctx.Value(startKey{}).(*atomic.Pointer[start]); ok {
		outermost.CompareAndSwap(nil, s)
	}
}

func decodeAnswer[T any](ctx context.Context, s *schema.Schema, answer string) (T, error) {
	value, verdict, err := schema.Decode[T](ctx, s, answer)
	if err == nil && !verdict.OK() {
		attempt := retry.Attempt{Number: 1, Raw: answer, Output: answer, Verdict: verdict}
		err = &retry.RejectedError{Report: &retry.Report{
			Kind: retry.KindChain, Attempts: []retry.Attempt{attempt}, Stop: retry.StopMaxRetries,
		}}
	}
	return value, err
}

// checksSchema reports whether a wrapper in the chain checks any schema.
func checksSchema(c chains.Chain) bool {
	var inside copier
	inside.chain(c)
	return inside.hasSchema || answerSchema(c) != nil
}

// answerSchema returns the schema that a Chain, or the Agent inside it, checks its answer by, or nil.
func answerSchema(c chains.Chain) *schema.Schema {
	if outer, ok := unwrap.First[*chain](c); ok && outer.config.Checks.Stated() != nil {
		return outer.config.Checks.Stated()
	}
	if executor, ok := unwrap.First[*agents.Executor](c); ok {
		if inner, ok := unwrap.First[*agent](executor.Agent); ok {
			return inner.config.Checks.Stated()
		}
	}
	return nil
}

// A keptExecutor is an executor as Chain would call it, with no run or report around it.
type keptExecutor struct{ *agents.Executor }

func (e keptExecutor) Call(ctx context.Context, inputs map[string]any, options ...chains.ChainCallOption) (map[string]any, error) {
	from, err := startOf(ctx, e, inputs, config{})
	if err != nil {
		return nil, err
	}
	outputs, err := execute(ctx, e.Executor, from, inputs, options)
	return outputs, from.withCheckpoint(err)
}
