package langchain

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tmc/langchaingo/agents"
	"github.com/tmc/langchaingo/chains"
	"github.com/tmc/langchaingo/llms"
	lcschema "github.com/tmc/langchaingo/schema"
	"github.com/tmc/langchaingo/tools"

	"github.com/redraft-go/redraft/internal/option"
	"github.com/redraft-go/redraft/internal/stream"
	"github.com/redraft-go/redraft/middleware"
)

// NewToolAgent returns an agent on native tool calling, for agents.NewExecutor.
// It sends each tool's real argument schema, takes parallel calls, replays signed
// thinking, and wraps ts as middleware.Tools would, with the same options.
//
// Its input is "input", with "history" from the executor's memory, and its
// output is "output". Requests are never streamed, because Anthropic's client
// then loses signatures: a streaming callback gets the final answer in one piece.
// To check that answer, wrap the result in Agent.
func NewToolAgent(llm llms.Model, ts []tools.Tool, opts ...ToolAgentOption) agents.Agent {
	nativeInput := option.Func(func(s *option.Settings) { s.NativeInput = true })
	a := &toolAgent{
		settings: settingsOf(opts),
		model:    middleware.Model(llm, nil, option.As[middleware.ModelOption](modelOptions(opts))...),
		tools:    middleware.Tools(ts, append(option.As[middleware.ToolOption](opts), nativeInput)...),
	}
	for i, t := range a.tools {
		a.definitions = append(a.definitions, middleware.Definition(t))
		if t.Name() == "" {
			a.err = fmt.Errorf("redraft: langchain.NewToolAgent: tool %d is nil or has no name", i)
		} else if slices.ContainsFunc(a.tools[:i], func(other tools.Tool) bool { return sameTool(other.Name(), t.Name()) }) {
			a.err = fmt.Errorf("redraft: langchain.NewToolAgent: two tools are named %q, letter case aside", t.Name())
		}
	}
	return a
}

// modelOptions keeps a schema that is meant for the tools away from the model.
func modelOptions(opts []ToolAgentOption) []ToolAgentOption {
	return append(slices.Clip(opts), option.Func(func(s *option.Settings) { s.Schema = nil }))
}

type toolAgent struct {
	settings    option.Settings
	model       llms.Model
	tools       []tools.Tool
	definitions []llms.Tool
	err         error
}

func (a *toolAgent) GetInputKeys() []string  { return []string{defaultInputKey} }
func (a *toolAgent) GetOutputKeys() []string { return []string{defaultOutputKey} }
func (a *toolAgent) GetTools() []tools.Tool  { return slices.Clone(a.tools) }

func (a *toolAgent) Plan(ctx context.Context, steps []lcschema.AgentStep, inputs map[string]string, options ...chains.ChainCallOption) ([]lcschema.AgentAction, *lcschema.AgentFinish, error) {
	return a.plan(ctx, steps, inputs, nil, options)
}

func (a *toolAgent) plan(ctx context.Context, steps []lcschema.AgentStep, inputs map[string]string, reasks []reask, options []chains.ChainCallOption) ([]lcschema.AgentAction, *lcschema.AgentFinish, error) {
	if a.err != nil {
		return nil, nil, a.err
	}
	callOptions := chains.GetLLMCallOptions(options...)
	callbacks := stream.Resolve(slices.Concat(a.settings.CallOptions, callOptions))
	callOptions = append(callOptions, llms.WithStreamingFunc(nil), llms.WithStreamingReasoningFunc(nil))
	if len(a.definitions) > 0 {
		callOptions = append(callOptions, llms.WithTools(a.definitions))
	}
	response, err := a.model.GenerateContent(ctx, a.conversation(steps, inputs, reasks), callOptions...)
	if err != nil {
		return nil, nil, err
	}
	if actions := newTurn(response, len(steps)).actions(); len(actions) > 0 {
		return actions, nil, nil
	}
	if response.Choices[0].FuncCall != nil {
		return nil, nil, errors.New("redraft: langchain.NewToolAgent: the model made a legacy function call, not a tool call")
	}
	answer := response.Choices[0].Content
	if err := stream.NewGate(callbacks, option.Defaults()).Accept(ctx, answer); err != nil {
		return nil, nil, err
	}
	return nil, &lcschema.AgentFinish{ReturnValues: map[string]any{defaultOutputKey: answer}, Log: answer}, nil
}
