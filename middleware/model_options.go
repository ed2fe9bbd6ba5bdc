package middleware

import (
	"github.com/tmc/langchaingo/llms"

	"github.com/redraft-go/redraft/internal/option"
	"github.com/redraft-go/redraft/validators"
)

type modelConfig struct {
	// checks are those of a wrapped model, then the wrapper's own, in order.
	checks         []validators.Validator
	freshContext   bool
	compact        bool
	retryModel     llms.Model
	attemptOptions func(attempt int, feedback *Feedback) []llms.CallOption
}

// WithValidator adds a check that follows the schema. Several run in order, up
// to the first that rejects; join them with validators.All to gather every failure.
func WithValidator(v validators.Validator) ModelOption {
	return setting{set: func(c *config) { c.model.checks = extend(c.model.checks, v) }}
}

// WithCallOptions adds call options to every request. They add up, and those
// given to the call itself come after them.
func WithCallOptions(o ...llms.CallOption) RequestOption {
	return option.Func(func(s *option.Settings) { s.CallOptions = extend(s.CallOptions, o...) })
}

// WithFreshContext re-asks in one turn: the original request, with the rejected
// output and the feedback folded in. Use it for a client that sends only the
// first message and is not one of langchaingo's own, which are recognised.
func WithFreshContext() ModelOption {
	return setting{set: func(c *config) { c.model.freshContext = true }}
}

// WithRetryModel sends every retry to llm, so that a cheap model goes first and
// a strong one repairs. If llm is itself wrapped, its checks apply to every
// attempt, its call options to the retries, and its other options not at all.
func WithRetryModel(llm llms.Model) ModelOption {
	return setting{set: func(c *config) {
		c.model.retryModel = llm
		c.require(llm != nil, "WithRetryModel: the model is nil")
		if wrapped, ok := asWrapped(llm); ok {
			c.model.checks = extend(c.model.checks, wrapped.config.model.checks...)
		}
	}}
}

// WithAttemptOptions chooses call options for each attempt, such as more tokens
// after a CutOff. attempt counts from 1, and feedback is nil on the first. The
// options come after all others.
func WithAttemptOptions(choose func(attempt int, feedback *Feedback) []llms.CallOption) ModelOption {
	return setting{set: func(c *config) { c.model.attemptOptions = choose }}
}

// WithCompaction sends each request's messages through Compact.
func WithCompaction() RequestOption {
	return setting{set: func(c *config) { c.model.compact = true }}
}
