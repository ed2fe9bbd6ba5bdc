package langchain

import (
	"context"
	"errors"

	"github.com/tmc/langchaingo/agents"
	"github.com/tmc/langchaingo/chains"
	"github.com/tmc/langchaingo/llms"
	lcschema "github.com/tmc/langchaingo/schema"
	"github.com/tmc/langchaingo/tools"

	"github.com/redraft-go/redraft/internal/chat"
	"github.com/redraft-go/redraft/internal/lcclient"
	"github.com/redraft-go/redraft/internal/option"
	"github.com/redraft-go/redraft/middleware"
	"github.com/redraft-go/redraft/middleware/retry"
)

// NewToolAgent returns an agent on native tool calling, for agents.NewExecutor.
// It sends each tool's real argument schema, under an alias if providers would
// refuse its name, takes parallel calls, replays signed thinking, and wraps ts as
// middleware.Tools would, with the same options.
//
// The model reads a problem in its brief form. When a tool rejects its arguments,
// the model is asked directly for corrected ones, and may decline. Those run only if
// each new value respells the old one or is in the conversation. An empty reply,
// a cut-off one and a call written as text get feedback. WithMaxRetries caps each
// of these, and the tools' own retries.
//
// Its input is "input", with "history" from the executor's memory, and its output
// is "output". An executor refuses a memory that returns messages; wrap it in
// Chain, and they are sent as real turns. To check the answer, wrap the agent in Agent.
//
// A streaming callback gets only the final answer, once it is known to be that,
// unless an Agent or a Chain around it has WithLiveStreaming.
// Requests are not streamed where the client
// would lose signatures: on Anthropic's without native.Anthropic, on Bedrock's, or on an unknown one that is asked to think.
func NewToolAgent(llm llms.Model, ts []tools.Tool, opts ...ToolAgentOption) agents.Agent {
	options := option.ListOf(opts)
	a := &toolAgent{config: configOf(nil, options), client: lcclient.NameOf(llm)}
	// A schema among the options is meant for the tools.
	a.model = lcclient.Wrap(llm, options.With(option.Set(func(c *retry.Config) { c.Checks.Schema = nil })))
	a.toolset, a.err = newToolset(middleware.Tools(ts, option.As[middleware.ToolOption](options)...), a.client)
	return a
}

type toolAgent struct {
	toolset
	config   config
	model    *lcclient.Model
	client   string // as lcclient.NameOf gives it
	err      error
	handover handover
}

func (a *toolAgent) GetInputKeys() []string  { return []string{defaultInputKey} }
func (a *toolAgent) GetOutputKeys() []string { return []string{defaultOutputKey} }
func (a *toolAgent) GetTools() []tools.Tool  { return a.handover.tools(a.tools) }

// A step is the state of one call to Plan.
type step struct {
	*toolAgent
	done   []lcschema.AgentStep
	inputs map[string]string
	// callOptions route a request through the outlet.
	callOptions []llms.CallOption
	outlet      *outlet
}

func (a *toolAgent) Plan(ctx context.Context, steps []lcschema.AgentStep, inputs map[string]string, options ...chains.ChainCallOption) ([]lcschema.AgentAction, *lcschema.AgentFinish, error) {
	if a.err != nil {
		return nil, nil, a.err
	}
	source := sourceOf(a, []string{inputs[defaultInputKey]}, steps)
	return a.handover.plan(ctx, steps, source, func(ctx context.Context) ([]lcschema.AgentAction, *lcschema.AgentFinish, error) {
		return a.plan(ctx, steps, inputs, options)
	})
}

func (a *toolAgent) plan(ctx context.Context, steps []lcschema.AgentStep, inputs map[string]string, options []chains.ChainCallOption) ([]lcschema.AgentAction, *lcschema.AgentFinish, error) {
	s := &step{toolAgent: a, done: steps, inputs: inputs, callOptions: chains.GetLLMCallOptions(options...)}
	s.outlet = a.newOutlet(s.callOptions, inputs)
	s.callOptions = append(s.callOptions, s.outlet.options...)
	if len(a.definitions) > 0 {
		s.callOptions = append(s.callOptions, llms.WithTools(a.definitions))
	}

	response, mends, err := s.askForArguments(ctx)
	if err == nil && response == nil {
		response, err = s.ask(ctx, steps, nil)
	}
	if err != nil {
		return nil, nil, s.outlet.Abandon(ctx, err)
	}
	if actions := s.actionsOf(response, mends); len(actions) > 0 {
		return actions, nil, s.outlet.Discard(ctx)
	}
	if response.Choices[0].FuncCall != nil {
		err := errors.New("redraft: langchain.NewToolAgent: the model made a legacy function call, not a tool call")
		return nil, nil, s.outlet.Abandon(ctx, err)
	}
	answer := response.Choices[0].Content
	if err := s.outlet.deliver(ctx, answer); err != nil {
		return nil, nil, err
	}
	return nil, &lcschema.AgentFinish{ReturnValues: map[string]any{defaultOutputKey: answer}, Log: answer}, nil
}

// ask has the model go on from the steps. With refused calls it asks, only once, for their arguments.
func (s *step) ask(ctx context.Context, steps []lcschema.AgentStep, refused []chat.Use) (*llms.ContentResponse, error) {
	model := *s.model
	// The outlet decides what the caller sees, so the model's own gate holds nothing back.
	model.Config.Streaming = lcclient.Streaming{Live: true, Discard: s.outlet.Discard}
	if refused != nil {
		model.Config.MaxRetries, model.Config.BestEffort = new(int), false
	}
	response, _, err := lcclient.Generate[struct{}](ctx, &model, lcclient.Call{
		Messages: s.conversation(ctx, steps),
		Options:  s.callOptions,
		Tools:    chat.Tooling{Checking: chat.ByTools, Refused: refused, Idempotent: s.isIdempotent},
	})
	return response, err
}

// actionsOf returns a response's calls under the names that the executor knows.
func (s *step) actionsOf(response *llms.ContentResponse, mends int) []lcschema.AgentAction {
	t := newTurn(response, s.done)
	for i, part := range t {
		if part.CallID != "" {
			t[i].Tool, t[i].Mends = s.ownName(part.Tool), mends
		}
	}
	return t.actions()
}
