package langchain

import (
	"context"
	"crypto/rand"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/tmc/langchaingo/agents"
	"github.com/tmc/langchaingo/chains"
	lcschema "github.com/tmc/langchaingo/schema"
	"github.com/tmc/langchaingo/tools"

	"github.com/redraft-go/redraft/internal/chat"
	"github.com/redraft-go/redraft/internal/exchange"
	"github.com/redraft-go/redraft/internal/ground"
	"github.com/redraft-go/redraft/internal/journal"
	"github.com/redraft-go/redraft/internal/option"
	"github.com/redraft-go/redraft/internal/unwrap"
	"github.com/redraft-go/redraft/middleware/retry"
	"github.com/redraft-go/redraft/validators"
)

// Agent returns a with its final answer checked by v, and asked for again with
// feedback. The tool work already done is kept. A step that cannot be parsed
// gets feedback too, under the same cap, which holds for the executor's whole call.
// That call has one report, in which a tool step counts with the attempt that it leads to.
//
// If the model answers a re-ask by calling a tool that has run and is not
// Idempotent, that call is not made and the attempt is rejected under the
// criterion "repeated_side_effect". Any other tool call goes to the executor.
// Unwrapped tools count as not idempotent.
//
// An executor does not say when it gives up, as after a tool's error. The run then
// holds the report with the stop "interim", and observers get it when ctx ends, or after an hour.
//
// An answer after an observation that the model made up gets feedback too. An executor hands back
// nothing but steps, so the call's state rides at the end of an action's Log, where callbacks see
// it and the model does not.
func Agent(a agents.Agent, v validators.Validator, opts ...AgentOption) agents.Agent {
	if a == nil {
		a = &toolAgent{err: errors.New("redraft: langchain.Agent: the agent is nil")}
	}
	return &agent{inner: a, config: configOf(v, option.ListOf(opts))}
}

type agent struct {
	inner    agents.Agent
	config   config
	paused   sync.Map // the calls that wait for their next step
	handover handover
}

func (a *agent) GetInputKeys() []string  { return a.inner.GetInputKeys() }
func (a *agent) GetOutputKeys() []string { return a.inner.GetOutputKeys() }
func (a *agent) GetTools() []tools.Tool  { return a.handover.tools(a.inner.GetTools()) }
func (a *agent) Unwrap() agents.Agent    { return a.inner }

func (a *agent) Plan(ctx context.Context, steps []lcschema.AgentStep, inputs map[string]string, options ...chains.ChainCallOption) ([]lcschema.AgentAction, *lcschema.AgentFinish, error) {
	p := &planning{agent: a, inputs: inputs, gate: newGate(a.inner, options, a.config.Streaming)}
	var inErr, outErr error
	p.in, inErr = inputKey(a.config.inputKey, a.GetInputKeys(), true)
	p.out, outErr = outputKey(a.config.outputKey, a.GetOutputKeys())
	if err := errors.Join(inErr, outErr); err != nil {
		return nil, nil, err
	}
	return a.handover.plan(ctx, steps, sourceOf(a, []string{inputs[p.in]}, steps), func(ctx context.Context) ([]lcschema.AgentAction, *lcschema.AgentFinish, error) {
		return p.plan(ctx, steps)
	})
}

// plan goes on with the executor's call, until the model has chosen actions or given an answer that passes.
func (p *planning) plan(ctx context.Context, steps []lcschema.AgentStep) ([]lcschema.AgentAction, *lcschema.AgentFinish, error) {
	a, inputs := p.agent, p.inputs
	p.steps, p.progress = takeProgress(steps)
	if p.progress.Call == "" {
		p.progress.Call = rand.Text()
	}

	config := a.config.Loop()
	config.Resume, config.Redact = p.progress.Report, redactorOf(a.inner)
	result, err := retry.Perform[struct{}](ctx, config, retry.Task{
		Kind:    retry.KindAgent,
		Ask:     p.attempt,
		Source:  func() ground.Material { return exchange.Source(conversationOf(a, []string{inputs[p.in]}, p.steps)) },
		Request: func() any { return inputs },
		Tools:   chat.Tooling{Past: p.guardedUses, Idempotent: p.isSafeToRepeat},
		Steps:   &retry.Steps{Paused: &a.paused, ID: p.progress.Call},

		NeedsText: true,
	})
	switch {
	case err != nil:
		return nil, nil, p.gate.Abandon(ctx, err)
	case result.Report.Stop == retry.StopInterim:
		return p.step(result.Report), nil, p.gate.Discard(ctx) // what a step streamed is no part of the answer
	}
	finish, err := p.finish(ctx, result)
	return nil, finish, err
}

// step returns the actions for the executor, with what the next step must know of this one.
func (p *planning) step(report *retry.Report) []lcschema.AgentAction {
	wasRejected := len(report.Attempts) > 1
	if wasRejected {
		p.progress.Report = report
	}
	_, isPaused := p.paused.Load(p.progress.Call)
	return putProgress(p.actions, p.progress, isPaused || wasRejected)
}

// finish returns the best attempt as the end of the executor's whole call.
func (p *planning) finish(ctx context.Context, result retry.Result[struct{}]) (*lcschema.AgentFinish, error) {
	best, _ := result.Report.Best()
	if err := p.gate.Accept(ctx, best.Output); err != nil {
		return nil, err
	}
	// Under best effort the answer may be an earlier step's, of which only the text is left.
	finish := lcschema.AgentFinish{ReturnValues: map[string]any{}, Log: best.Raw}
	if result.Asked >= 0 && p.finishes[result.Asked] != nil {
		finish = *p.finishes[result.Asked]
	}
	finish.ReturnValues[p.out] = best.Output
	return &finish, nil
}

// planning is the state of one call to Plan.
type planning struct {
	*agent
	steps    []lcschema.AgentStep
	inputs   map[string]string
	in, out  string
	gate     gate
	progress progress

	actions  []lcschema.AgentAction  // of the last attempt
	finishes []*lcschema.AgentFinish // one per attempt; nil where it gave no answer
}

func (p *planning) attempt(ctx context.Context, feedback *retry.Feedback) (retry.Answer, error) {
	if len(p.finishes) > 0 { // a step's first attempt goes on with feedback that is already noted
		r := reask{Step: len(p.steps), Output: feedback.Output, Message: feedback.Message}
		r.OfAnswer = p.finishes[len(p.finishes)-1] != nil || feedback.Shape != nil
		if label := traitsOf(p.inner).label; label != "" && feedback.Shape != nil {
			r.Message += "\nThat is for your final answer only, after \"" + label + "\"."
		}
		p.progress.note(r)
	}
	if err := p.gate.Discard(ctx); err != nil {
		return retry.Answer{}, err
	}
	actions, finish, err := p.ask(ctx, exchange.IsMend(feedback))
	p.actions, p.finishes = actions, append(p.finishes, nil)
	if ended, ok := endedInside(err); ok {
		return ended, nil
	}

	switch {
	case errors.Is(err, agents.ErrUnableToParseOutput):
		return traitsOf(p.inner).unparsable(strings.TrimPrefix(err.Error(), agents.ErrUnableToParseOutput.Error()+": ")), nil
	case err != nil:
		return retry.Answer{}, err
	case finish == nil:
		step := retry.Answer{Reply: retry.Reply{Interim: true}}
		for _, action := range actions {
			step.OtherCalls = append(step.OtherCalls, callOf(action))
		}
		return step, nil
	}

	values := maps.Clone(finish.ReturnValues)
	if _, ok := values[p.out]; !ok && len(values) == 1 { // the functions agent ignores its own output key
		values = map[string]any{p.out: values[defaultOutputKey]}
	}
	text, err := checkedText(values, p.out)
	if _, checked := unwrap.First[*agent](p.inner); !checked {
		var found bool
		text, found = traitsOf(p.inner).wholeAnswer(text, finish.Log)
		if !found {
			return traitsOf(p.inner).unparsable(finish.Log), nil
		}
		if traitsOf(p.inner).label != "" && p.inventsAStep(strings.TrimSuffix(strings.TrimSpace(finish.Log), text)) {
			return inventedStep(finish.Log), nil
		}
	}
	p.finishes[len(p.finishes)-1] = &lcschema.AgentFinish{ReturnValues: values, Log: finish.Log}
	return retry.Answer{Reply: retry.Reply{Output: text}}, err
}

func (p *planning) ask(ctx context.Context, isMend bool) ([]lcschema.AgentAction, *lcschema.AgentFinish, error) {
	inputs := map[string]string{}
	maps.Copy(inputs, p.inputs)
	_, nested := unwrap.First[*agent](p.inner)
	// The tool agent's input never changes, which would void the signed thinking after it.
	asTurns := traitsOf(p.inner).takesReasks && !nested
	inputs[p.in] = chat.Ask{Statement: p.config.statement(p.inner), IsMend: isMend && !asTurns}.After(inputs[p.in])
	if p.config.Live && traitsOf(p.inner).takesReasks {
		inputs[liveKey] = "true"
	}
	if asTurns {
		inputs[reasksKey] = encodeInput(p.progress.Reasks)
	} else {
		for _, r := range p.progress.current(len(p.steps)) {
			inputs[p.in] = r.ask().After(inputs[p.in])
		}
	}
	return copyOf(&copier{}, p.inner).Plan(ctx, p.steps, inputs, p.gate.options...)
}

// guardedUses returns the steps that the answer to a re-ask must not repeat.
func (p *planning) guardedUses() []chat.Use {
	var uses []chat.Use
	for _, step := range p.steps[:p.progress.guardedSteps(len(p.steps))] {
		uses = append(uses, chat.Use{Call: callOf(step.Action), Result: step.Observation})
	}
	return uses
}

// isSafeToRepeat also holds for a name that no tool has, since such a call ran nothing.
func (a *agent) isSafeToRepeat(name string) bool {
	return !slices.ContainsFunc(a.inner.GetTools(), func(t tools.Tool) bool {
		promise, _ := journal.PromiseOf(t)
		return chat.SameTool(t.Name(), name) && !promise.Idempotent
	})
}

func callOf(action lcschema.AgentAction) chat.Call {
	return chat.Call{ID: action.ToolID, Name: action.Tool, Arguments: action.ToolInput}
}
