package middleware

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/tmc/langchaingo/llms"

	"github.com/redraft-go/redraft/internal/ground"
	"github.com/redraft-go/redraft/internal/lcclient"
	"github.com/redraft-go/redraft/internal/option"
	"github.com/redraft-go/redraft/internal/scope"
	"github.com/redraft-go/redraft/internal/unwrap"
	"github.com/redraft-go/redraft/internal/wrapper"
	"github.com/redraft-go/redraft/middleware/internal/check"
	"github.com/redraft-go/redraft/middleware/retry"
	"github.com/redraft-go/redraft/schema"
	"github.com/redraft-go/redraft/validators"
)

// Model returns llm with its replies checked by v, and asked for again with
// feedback when they fail. With a nil v it still rejects a cut-off or a refusal.
//
// The first schema in v is stated in the prompt, and where only some places of a
// JSON value fail, only those are asked for again. The accepted, repaired text is
// choice 0, with the usage of all attempts, and is all that a streaming callback
// gets. A reply with tool calls is no final answer, and passes unchanged without
// WithToolCallChecks, unless it answers a re-ask by calling again a tool that has
// run and is not known to be Idempotent.
//
// Wrapping a wrapped model merges the two: the inner checks run first, the outer
// options win, and retries do not multiply. The result has an Unwrap() llms.Model
// method, and is an llms.ReasoningModel if llm is or wraps one.
func Model(llm llms.Model, v validators.Validator, opts ...ModelOption) llms.Model {
	m := newModel(llm, option.ListOf(opts), func(own check.Chain) check.Chain {
		if v == nil {
			return own
		}
		own.After = slices.Concat([]validators.Validator{v}, own.After)
		if first, _ := unwrap.First[*schema.Schema](v); first == own.Schema {
			own.Schema, own.Shown = nil, own.Schema // v runs it, and once is enough
		}
		return own
	})
	if reasoner, ok := unwrap.First[llms.ReasoningModel](m.client); ok {
		return reasoningModel{model: m, reasoner: reasoner}
	}
	return m
}

type model struct {
	client llms.Model
	// options are those of every wrapper that was merged into this one, and end with its checks.
	options option.List
	checks  check.Chain
	modelSettings
	streaming lcclient.GateSettings
	statement *schema.Schema // the one to state in the prompt, or nil
}

type reasoningModel struct {
	*model
	reasoner llms.ReasoningModel
}

func (m reasoningModel) SupportsReasoning() bool { return m.reasoner.SupportsReasoning() }

// newModel merges a wrapper with the one that it wraps. The checks are the inner
// wrapper's, those of the options as complete returns them, and the retry model's.
func newModel(llm llms.Model, options option.List, complete func(check.Chain) check.Chain) *model {
	inner, ok := asWrapped(llm)
	if !ok {
		inner = &model{client: llm, options: option.List{option.Set(func(s *wrapper.Settings) { s.Mend = true })}}
	}
	checks := complete(option.Apply(check.Chain{Schema: chosenSchema(options)}, options))
	if retrier, ok := findWrapped(option.Apply(modelSettings{}, options).retryModel); ok {
		checks.After = extend(checks.After, retrier.checks.All()...)
	}
	inherited := inner.options
	if len(checks.All()) > 0 {
		// The inner wrapper's leniency was never meant for checks that are added here.
		inherited = inherited.With(option.Set(func(s *wrapper.Settings) { s.BestEffort = false }))
	}
	checks.Before = inner.checks.All()
	options = inherited.With(options...).
		With(wrapper.OfKind(retry.KindModel), withChecks(checks)).
		Require(llm != nil, "the model is nil")

	m := &model{
		client:        inner.client,
		options:       options,
		checks:        checks,
		modelSettings: option.Apply(modelSettings{}, options),
		streaming:     option.Apply(lcclient.GateSettings{}, options),
	}
	hidden, _ := findWrapped(m.client)
	statedInside := hidden != nil && hidden.statement == checks.Stated()
	if !option.Apply(wrapper.Settings{}, options).OmitSchema && !statedInside {
		m.statement = checks.Stated()
	}
	return m
}

// findWrapped returns the first of our models, also behind a user's decorators.
func findWrapped(llm llms.Model) (*model, bool) {
	found, ok := unwrap.First[interface{ wrapped() *model }](llm)
	if !ok {
		return nil, false
	}
	return found.wrapped(), true
}

func (m *model) retriesBehindDecorator() bool {
	_, isDirect := asWrapped(m.retryModel)
	hidden, isWrapped := findWrapped(m.retryModel)
	return isWrapped && !isDirect && len(hidden.checks.All()) > 0
}

func (m *model) wrapped() *model { return m }

// asWrapped matches our own types only. Two wrappers cannot merge across a
// user's decorator, which would then be skipped.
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
	return m.generate(ctx, messages, options, func(ctx context.Context, ask attemptFunc, opts []retry.Option) (*retry.Report, error) {
		return retry.Do(ctx, nil, ask, opts...)
	})
}

type (
	attemptFunc = func(context.Context, *retry.Feedback) (retry.Reply, error)
	// A loopFunc calls retry.Do or retry.Value.
	loopFunc func(context.Context, attemptFunc, []retry.Option) (*retry.Report, error)
)

func (m *model) generate(ctx context.Context, messages []llms.MessageContent, options []llms.CallOption, loop loopFunc) (*llms.ContentResponse, error) {
	options = slices.Concat(m.streaming.CallOptions, options)
	resolved := lcclient.CallOptions(options)
	reAct := slices.ContainsFunc(resolved.StopWords, isReActStopWord)
	if reAct && m.checks.Stated() != nil {
		return nil, errReActUnderSchema
	}
	if inner := scope.Of(ctx); inner.Memory != nil {
		inner.CalledTools = toolsByCallID(messages)
		ctx = inner.In(ctx)
	}
	if m.compact {
		messages = Compact(ctx, messages)
	}
	if scope.Of(ctx).Memory != nil && !option.Apply(wrapper.Settings{}, m.options).FullProblems {
		messages = shortenProblems(ctx, messages)
	}

	calls, err := m.callChecks(resolved)
	if err != nil {
		return nil, err
	}

	x := &exchange{model: m, calls: calls, messages: messages, callOptions: options, reAct: reAct, gate: lcclient.NewGate(resolved, m.streaming)}
	watched := m.options.With(option.Set(func(s *wrapper.Settings) {
		s.ToolRequest, s.ToolCalls = x.toolRequest, calls
		s.Material = func() ground.Material { return materialOf(messages) }
		s.Request, s.Target = func() any { return messages }, lcclient.TargetOf(m.client, resolved.Model)
		// A ReAct agent reads the reply by its labels, and a retry model behind a
		// decorator would judge a few places as if they were the output.
		s.Mend = s.Mend && !reAct && !m.retriesBehindDecorator()
	}))
	report, err := loop(ctx, x.ask, option.As[retry.Option](watched))
	if err != nil {
		return nil, x.gate.Abandon(ctx, err)
	}
	return x.deliver(ctx, report)
}

var errReActUnderSchema = errors.New("redraft: a ReAct agent's steps are not JSON, so its model cannot take a schema: " +
	"give the agent the plain model, and check its final answer with langchain.Agent")

func isReActStopWord(word string) bool { return strings.TrimSpace(word) == "Observation:" }
