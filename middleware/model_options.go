package middleware

import (
	"github.com/tmc/langchaingo/llms"

	"github.com/redraft-go/redraft/internal/lcclient"
	"github.com/redraft-go/redraft/internal/option"
	"github.com/redraft-go/redraft/middleware/retry"
)

type modelSettings struct {
	freshContext   bool
	compact        bool
	checksCalls    bool
	retryModel     llms.Model
	attemptOptions func(attempt int, feedback *retry.Feedback) []llms.CallOption
}

// WithCallOptions adds call options to every request. They add up, and those
// given to the call itself come after them.
func WithCallOptions(o ...llms.CallOption) RequestOption {
	return option.Set(func(s *lcclient.GateSettings) { s.CallOptions = append(s.CallOptions, o...) })
}

// WithFreshContext re-asks in one turn: the original request, with the rejected
// output and the feedback folded in. Use it for a client that sends only the
// first message and is not one of langchaingo's own, which are recognised.
func WithFreshContext() ModelOption {
	return option.Set(func(s *modelSettings) { s.freshContext = true })
}

// WithRetryModel sends every retry to llm, so that a cheap model goes first and
// a strong one repairs. If llm is itself wrapped, its checks apply to every
// attempt, its call options to the retries, and its other options not at all.
func WithRetryModel(llm llms.Model) ModelOption {
	return option.Set(func(s *modelSettings) { s.retryModel = llm }).Require(llm != nil, "WithRetryModel: the model is nil")
}

// WithAttemptOptions chooses call options for each attempt, such as more tokens
// after a CutOff. attempt counts from 1, and feedback is nil on the first. The
// options come after all others.
func WithAttemptOptions(choose func(attempt int, feedback *retry.Feedback) []llms.CallOption) ModelOption {
	return option.Set(func(s *modelSettings) { s.attemptOptions = choose })
}

// WithCompaction sends each request's messages through Compact.
func WithCompaction() RequestOption {
	return option.Set(func(s *modelSettings) { s.compact = true })
}
