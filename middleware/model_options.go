package middleware

import (
	"slices"

	"github.com/tmc/langchaingo/llms"

	"github.com/redraft-go/redraft/internal/lcclient"
	"github.com/redraft-go/redraft/internal/option"
	"github.com/redraft-go/redraft/middleware/retry"
)

// WithCallOptions adds call options to every request. They add up, and those
// given to the call itself come after them.
func WithCallOptions(o ...llms.CallOption) RequestOption {
	return option.Set(func(c *lcclient.Config) { c.CallOptions = slices.Concat(c.CallOptions, o) })
}

// WithFreshContext re-asks in one turn: the original request, with the rejected
// output and the feedback folded in. Use it for a client that sends only the
// first message and is not one of langchaingo's own, which are recognised.
func WithFreshContext() ModelOption {
	return option.Set(func(c *lcclient.Config) { c.FreshContext = true })
}

// WithRetryModel sends every retry to llm, so that a cheap model goes first and
// a strong one answers in its place: it is asked for the whole output, never for
// a mend. If llm is itself wrapped, its checks apply to every attempt, its call
// options to the retries, and its other options not at all.
func WithRetryModel(llm llms.Model) ModelOption {
	return option.Set(func(c *lcclient.Config) { c.RetryModel = llm }).Require(llm != nil, "WithRetryModel: the model is nil")
}

// WithAttemptOptions chooses call options for each attempt, such as more tokens
// after a CutOff. attempt counts from 1, and feedback is nil on the first. The
// options come after all others. If they name another model, it is asked for the whole output.
func WithAttemptOptions(choose func(attempt int, feedback *retry.Feedback) []llms.CallOption) ModelOption {
	return option.Set(func(c *lcclient.Config) { c.AttemptOptions = choose })
}

// WithCompaction sends each request's messages through Compact.
//
// Each edit costs a miss in a provider's prompt cache.
func WithCompaction() RequestOption {
	return option.Set(func(c *lcclient.Config) { c.Compacts = true })
}

// WithToolCallChecks checks each tool call against the request's llms.WithTools
// before the app sees it. Arguments are repaired as any output is, and a call that
// still fails is asked for again, under the cap, while the good calls beside it
// are kept. An unknown name, and a call written as text, get feedback too.
//
// The model may decline to correct a call. It is then left out, and if no other
// remains, the model's words are the answer. Giving up is a *RejectedError with no
// calls, or under WithSalvage the good ones. A tool's schema that does not compile is an error.
func WithToolCallChecks() ModelOption {
	return option.Set(func(c *lcclient.Config) { c.ChecksCalls = true })
}
