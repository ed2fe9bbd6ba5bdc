package middleware

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/tmc/langchaingo/llms"

	"github.com/redraft-go/redraft/internal/prompt"
	"github.com/redraft-go/redraft/internal/stream"
	"github.com/redraft-go/redraft/internal/wire"
	"github.com/redraft-go/redraft/validators"
)

// Model returns llm with its replies checked by v, and asked for again with
// feedback when they fail. With a nil v it still rejects a cut-off or a refusal.
//
// The first schema in v is stated in the prompt. The accepted, repaired text is
// choice 0, with the usage of all attempts, and is all that a streaming callback
// gets. A reply with tool calls is no final answer, and passes unchanged, unless
// it answers a re-ask by calling again a tool that is not known to be Idempotent.
//
// Wrapping a wrapped model merges the two: the inner checks run first, the outer
// options win, and retries do not multiply. The result has an Unwrap() llms.Model
// method, and is an llms.ReasoningModel if llm is.
func Model(llm llms.Model, v validators.Validator, opts ...ModelOption) llms.Model {
	m := newModel(llm, func(*config) validators.Validator { return v }, opts)
	if reasoner, ok := m.client.(llms.ReasoningModel); ok {
		return reasoningModel{model: m, reasoner: reasoner}
	}
	return m
}

type model struct {
	client llms.Model
	config config
}

type reasoningModel struct {
	*model
	reasoner llms.ReasoningModel
}

func (m reasoningModel) SupportsReasoning() bool { return m.reasoner.SupportsReasoning() }

// newModel orders the checks: a wrapped model's, the schema of WithSchema, the
// one that own makes of the finished configuration, and those of WithValidator.
func newModel(llm llms.Model, own func(*config) validators.Validator, opts []ModelOption) *model {
	c := defaultConfig(KindModel)
	if wrapped, ok := asWrapped(llm); ok {
		llm, c = wrapped.client, wrapped.config
	}
	inner, innerBestEffort := c.model.checks, c.BestEffort
	c.model.checks, c.Schema, c.BestEffort = nil, nil, false
	c = configure(c, opts)
	c.require(llm != nil, "the model is nil")

	first := []validators.Validator{own(&c)}
	if c.Schema != nil && prompt.FirstSchema(first[0]) != c.Schema {
		first = slices.Insert(first, 0, validators.Validator(c.Schema))
	}
	c.model.checks = slices.DeleteFunc(slices.Concat(inner, first, c.model.checks),
		func(v validators.Validator) bool { return v == nil })
	// The inner wrapper's leniency was never meant for checks that are added here.
	c.BestEffort = c.BestEffort || innerBestEffort && len(c.model.checks) == len(inner)
	if c.Schema == nil {
		c.Schema = prompt.FirstSchema(validators.Sequence(c.model.checks...))
	}
	return &model{client: llm, config: c}
}

// asWrapped matches our own types only: a user's decorator that embeds one of
// them must not be skipped.
func asWrapped(llm llms.Model) (*model, bool) {
	switch m := llm.(type) {
	case *model:
		return m, true
	case reasoningModel:
		return m.model, true
	}
	return nil, false
}

func (m *model) Unwrap() llms.Model { return m.client }

func (m *model) Call(ctx context.Context, prompt string, options ...llms.CallOption) (string, error) {
	return llms.GenerateFromSinglePrompt(ctx, m, prompt, options...)
}

func (m *model) GenerateContent(ctx context.Context, messages []llms.MessageContent, options ...llms.CallOption) (*llms.ContentResponse, error) {
	return m.generate(ctx, messages, options, nil)
}

// generate runs the loop. admit, if set, has the last word on its outcome.
func (m *model) generate(ctx context.Context, messages []llms.MessageContent, options []llms.CallOption, admit func(*Report) error) (*llms.ContentResponse, error) {
	options = slices.Concat(m.config.CallOptions, options)
	resolved := stream.Resolve(options)
	reAct := slices.ContainsFunc(resolved.StopWords, isReActStopWord)
	if reAct && m.config.Schema != nil {
		return nil, errReActUnderSchema
	}
	if run := runFrom(ctx); run != nil {
		ctx = wire.WithResults(ctx, run.results.in(messages))
	}
	if m.config.model.compact {
		messages = Compact(ctx, messages)
	}

	x := &exchange{model: m, messages: messages, options: options, reAct: reAct, gate: stream.NewGate(resolved, m.config.Settings)}
	l := loop{config: &m.config, ask: x.ask}
	if len(m.config.model.checks) > 0 {
		l.validator = validators.Sequence(m.config.model.checks...)
	}
	report, err := l.run(ctx)
	if err == nil && admit != nil {
		err = admit(report)
	}
	if err != nil {
		return nil, x.gate.Abandon(ctx, err)
	}
	return x.deliver(ctx, report)
}

var errReActUnderSchema = errors.New("redraft: a ReAct agent's steps are not JSON, so its model cannot take a schema: " +
	"give the agent the plain model, and check its final answer with langchain.Agent")

func isReActStopWord(word string) bool { return strings.TrimSpace(word) == "Observation:" }
