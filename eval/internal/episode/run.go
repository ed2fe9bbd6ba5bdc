package episode

import (
	"context"
	"errors"
	"strings"

	"github.com/tmc/langchaingo/agents"
	"github.com/tmc/langchaingo/chains"
	"github.com/tmc/langchaingo/llms"

	"github.com/redraft-go/redraft/adapters/langchain"
	"github.com/redraft-go/redraft/eval/internal/meter"
	"github.com/redraft-go/redraft/eval/internal/results"
	"github.com/redraft-go/redraft/middleware"
	"github.com/redraft-go/redraft/middleware/retry"
)

// The ways to tell the model of a failure.
const (
	RawError = "raw-error" // the status, any Retry-After and the body
	Problem  = "problem"   // the full object
	Brief    = "brief"     // the brief form
	Redraft  = "redraft"   // the library's defaults: the brief form, and arguments asked for directly
)

// Ways lists them in the order of the results.
func Ways() []string { return []string{RawError, Problem, Brief, Redraft} }

const maxSteps = 4

// instructions open the user's turn. As a system message they would take the
// place of the one in which a chat template explains how to call a tool.
const instructions = "Do this task with the tools. If a call fails, recover by yourself when you can, and never do the same thing twice. " +
	"If only a person can solve it, tell me why. Answer in one short sentence.\n\nTask: "

// Run gives the episode to a tool agent, and scores how it ends. An outcome is
// valid if the agent answered within its steps, and wrong if it caused a side
// effect that was not asked for, or the same one twice.
func (e Episode) Run(ctx context.Context, llm llms.Model, way string, maxTokens int) (results.Outcome, error) {
	s := &service{episode: e, rawErrors: way == RawError}
	toolset, err := s.tools()
	if err != nil {
		return results.Outcome{}, err
	}
	model := &meter.Model{Inner: llm}
	var asked llms.Model = clipped{model, maxTokens}
	var options []langchain.ToolAgentOption
	if way == Problem {
		full := fullForms{}
		asked, options = reworded{asked, full.restore}, append(options, middleware.WithProblemHook(full.note))
	}
	if way != Redraft {
		options = append(options, langchain.WithoutArgumentAsk())
	}
	agent := langchain.NewToolAgent(asked, toolset, options...)
	answer, err := chains.Run(ctx, agents.NewExecutor(agent, agents.WithMaxIterations(maxSteps)), instructions+e.Request)
	gaveUp := errors.Is(err, agents.ErrNotFinished) || errors.Is(err, retry.ErrRejected)
	if err != nil && !gaveUp {
		return results.Outcome{}, err
	}
	return results.Outcome{
		Output:       strings.Join(append(s.log, answer), "\n"),
		Valid:        !gaveUp,
		Correct:      s.succeeded(answer),
		Wrong:        s.strayed,
		Calls:        model.Calls,
		Tokens:       model.Tokens,
		OutputTokens: model.OutputTokens,
	}, nil
}

// clipped limits a model's replies. A long answer is taken as far as it got,
// since asking for it again is not what the episodes measure.
type clipped struct {
	llms.Model
	maxTokens int
}

func (c clipped) GenerateContent(ctx context.Context, messages []llms.MessageContent, options ...llms.CallOption) (*llms.ContentResponse, error) {
	resp, err := c.Model.GenerateContent(ctx, messages, append(options, llms.WithMaxTokens(c.maxTokens))...)
	if err != nil {
		return nil, err
	}
	for _, choice := range resp.Choices {
		if len(choice.ToolCalls) == 0 {
			choice.StopReason = "stop"
		}
	}
	return resp, nil
}
