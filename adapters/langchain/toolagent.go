package langchain

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tmc/langchaingo/agents"
	"github.com/tmc/langchaingo/chains"
	"github.com/tmc/langchaingo/llms"
	lcschema "github.com/tmc/langchaingo/schema"
	"github.com/tmc/langchaingo/tools"

	"github.com/redraft-go/redraft/internal/option"
	"github.com/redraft-go/redraft/internal/stream"
	"github.com/redraft-go/redraft/middleware"
	"github.com/redraft-go/redraft/schema"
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
	a := &toolAgent{settings: settingsOf(opts)}
	// A schema among the options is meant for the tools.
	forModel := a.settings.options.With(option.Set(func(s **schema.Schema) { *s = nil }))
	a.model = middleware.Model(llm, nil, option.As[middleware.ModelOption](forModel)...)
	names := map[string]bool{}
	for i, t := range middleware.Tools(ts, option.As[middleware.ToolOption](a.settings.options)...) {
		a.tools = append(a.tools, nativeTool{t})
		a.definitions = append(a.definitions, middleware.Definition(t))
		name := strings.ToUpper(t.Name()) // as the executor matches names
		if name == "" {
			a.err = fmt.Errorf("redraft: langchain.NewToolAgent: tool %d is nil or has no name", i)
		} else if names[name] {
			a.err = fmt.Errorf("redraft: langchain.NewToolAgent: two tools are named %q, letter case aside", t.Name())
		}
		names[name] = true
	}
	return a
}

// A nativeTool is a wrapped tool that takes its arguments in the shape of its definition.
type nativeTool struct{ tools.Tool }

func (t nativeTool) Unwrap() tools.Tool { return t.Tool }

func (t nativeTool) Call(ctx context.Context, arguments string) (string, error) {
	text, _, err := middleware.CallTool(ctx, t.Tool, arguments)
	return text, err
}

type toolAgent struct {
	settings    settings
	model       llms.Model
	tools       []tools.Tool
	definitions []llms.Tool
	err         error
}

func (a *toolAgent) GetInputKeys() []string  { return []string{defaultInputKey} }
func (a *toolAgent) GetOutputKeys() []string { return []string{defaultOutputKey} }
func (a *toolAgent) GetTools() []tools.Tool  { return slices.Clone(a.tools) }

func (a *toolAgent) Plan(ctx context.Context, steps []lcschema.AgentStep, inputs map[string]string, options ...chains.ChainCallOption) ([]lcschema.AgentAction, *lcschema.AgentFinish, error) {
	if a.err != nil {
		return nil, nil, a.err
	}
	callOptions := chains.GetLLMCallOptions(options...)
	callbacks := stream.Resolve(slices.Concat(a.settings.streaming.CallOptions, callOptions))
	callOptions = append(callOptions, llms.WithStreamingFunc(nil), llms.WithStreamingReasoningFunc(nil))
	if len(a.definitions) > 0 {
		callOptions = append(callOptions, llms.WithTools(a.definitions))
	}
	response, err := a.model.GenerateContent(ctx, a.conversation(steps, inputs), callOptions...)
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
	if err := stream.NewGate(callbacks, stream.Settings{}).Accept(ctx, answer); err != nil {
		return nil, nil, err
	}
	return nil, &lcschema.AgentFinish{ReturnValues: map[string]any{defaultOutputKey: answer}, Log: answer}, nil
}
