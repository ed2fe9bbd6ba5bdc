package langchain

import (
	"context"
	"errors"

	"github.com/tmc/langchaingo/agents"
	"github.com/tmc/langchaingo/chains"

	"github.com/redraft-go/redraft/middleware/retry"
	"github.com/redraft-go/redraft/schema"
)

// Run is chains.Run for a typed answer. The asking again is c's job: build it
// with Chain, or on Agent, and T's schema. An answer that is no T gives the zero
// T and a *retry.RejectedError.
func Run[T any](ctx context.Context, c chains.Chain, input string, options ...chains.ChainCallOption) (T, error) {
	var zero T
	if c == nil {
		return zero, errors.New("redraft: langchain.Run: the chain is nil")
	}
	s, err := schema.For[T]()
	if err != nil {
		return zero, err
	}
	if executor, ok := c.(*agents.Executor); ok {
		c = keptExecutor{executor}
	}
	answer, err := chains.Run(ctx, c, input, options...)
	if err != nil {
		return zero, err
	}
	value, verdict, err := schema.Decode[T](ctx, s, answer)
	if err == nil && !verdict.OK() {
		attempt := retry.Attempt{Number: 1, Raw: answer, Output: answer, Verdict: verdict}
		err = &retry.RejectedError{Report: &retry.Report{
			Kind: retry.KindChain, Attempts: []retry.Attempt{attempt}, Stop: retry.StopMaxRetries,
		}}
	}
	return value, err
}

// A keptExecutor is an executor as Chain would call it, with no run or report around it.
type keptExecutor struct{ *agents.Executor }

func (e keptExecutor) Call(ctx context.Context, inputs map[string]any, options ...chains.ChainCallOption) (map[string]any, error) {
	return execute(ctx, e.Executor, nil, inputs, options)
}
