package lcclient

import (
	"cmp"
	"context"
	"slices"

	"github.com/tmc/langchaingo/llms"

	"github.com/redraft-go/redraft/internal/exchange"
	"github.com/redraft-go/redraft/internal/option"
	"github.com/redraft-go/redraft/internal/unwrap"
	"github.com/redraft-go/redraft/middleware/retry"
)

// Config is what options say of a wrapper around a langchaingo model, chain or agent.
type Config struct {
	exchange.Config
	Streaming
	// CallOptions go with every request, before the call's own.
	CallOptions []llms.CallOption
	// AttemptOptions chooses the options that go last. It may be nil.
	AttemptOptions func(attempt int, feedback *retry.Feedback) []llms.CallOption
	// RetryModel takes every attempt that has feedback. It may be nil.
	RetryModel llms.Model

	FreshContext, Compacts, ChecksCalls bool
}

// With returns c as the options change it.
func (c Config) With(options option.List) Config {
	c.Config = c.Config.With(options)
	return option.Apply(c, options)
}

// A Model is a client with its checks. It is an llms.Model, and is not changed once it is in use.
type Model struct {
	client llms.Model
	Config Config
}

// Wrap returns llm as the options have it. If llm is a Model already, the two
// merge: the inner checks run first, the outer options win, and retries do not multiply.
func Wrap(llm llms.Model, options option.List) *Model {
	inner, ok := asWrapped(llm)
	if !ok {
		inner = &Model{client: llm}
		inner.Config.Mend = true
	}
	// These are cleared so that what the options set can be told from what is inherited.
	config := inner.Config
	config.Checks, config.BestEffort, config.RetryModel = retry.Checks{}, false, nil
	config = config.With(options.Require(llm != nil, "the model is nil"))

	if retrier, ok := findWrapped(config.RetryModel); ok {
		config.Checks.After = slices.Concat(config.Checks.After, retrier.Config.Checks.All())
	}
	if config.Checks.Empty() { // the inner wrapper's leniency was never meant for checks that are added here
		config.BestEffort = config.BestEffort || inner.Config.BestEffort
	}
	config.Checks.Before = inner.Config.Checks.All()
	config.RetryModel = cmp.Or(config.RetryModel, inner.Config.RetryModel)
	return &Model{client: inner.client, Config: config}
}

// Public returns m as an llms.Model that is an llms.ReasoningModel too if its client is or wraps one.
func (m *Model) Public() llms.Model {
	if reasoner, ok := unwrap.First[llms.ReasoningModel](m.client); ok {
		return reasoningModel{Model: m, reasoner: reasoner}
	}
	return m
}

type reasoningModel struct {
	*Model
	reasoner llms.ReasoningModel
}

func (m reasoningModel) SupportsReasoning() bool { return m.reasoner.SupportsReasoning() }

// asWrapped matches our own types only. Two wrappers cannot merge across a
// user's decorator, which would then be skipped.
func asWrapped(llm llms.Model) (*Model, bool) {
	switch m := llm.(type) {
	case *Model:
		return m, true
	case reasoningModel:
		return m.Model, true
	}
	return nil, false
}

// findWrapped returns the first of our models, also behind a user's decorators.
func findWrapped(llm llms.Model) (*Model, bool) {
	found, ok := unwrap.First[interface{ wrapped() *Model }](llm)
	if !ok {
		return nil, false
	}
	return found.wrapped(), true
}

// HasSchema reports whether llm is or wraps a Model that checks a schema.
func HasSchema(llm llms.Model) bool {
	m, isWrapped := findWrapped(llm)
	return isWrapped && m.Config.Checks.Stated() != nil
}

func (m *Model) wrapped() *Model { return m }

// Unwrap returns the client.
func (m *Model) Unwrap() llms.Model { return m.client }

// Call goes through GenerateContent, and so is checked too.
func (m *Model) Call(ctx context.Context, prompt string, options ...llms.CallOption) (string, error) {
	return llms.GenerateFromSinglePrompt(ctx, m, prompt, options...)
}

// GenerateContent returns the accepted response.
func (m *Model) GenerateContent(ctx context.Context, messages []llms.MessageContent, options ...llms.CallOption) (*llms.ContentResponse, error) {
	if ctx.Value(uncheckedKey{}) != nil {
		m = m.unchecked()
	}
	response, _, err := Generate[struct{}](ctx, m, Call{Messages: messages, Options: options})
	return response, err
}

// decorated is a client with another way to make its requests.
type decorated struct {
	client   llms.Model
	generate func(context.Context, []llms.MessageContent, ...llms.CallOption) (*llms.ContentResponse, error)
}

func (d decorated) Unwrap() llms.Model { return d.client }

func (d decorated) GenerateContent(ctx context.Context, messages []llms.MessageContent, options ...llms.CallOption) (*llms.ContentResponse, error) {
	return d.generate(ctx, messages, options...)
}

func (d decorated) Call(ctx context.Context, prompt string, options ...llms.CallOption) (string, error) {
	return llms.GenerateFromSinglePrompt(ctx, d, prompt, options...)
}
