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
	"github.com/redraft-go/redraft/internal/ground"
	"github.com/redraft-go/redraft/internal/journal"
	"github.com/redraft-go/redraft/internal/option"
	"github.com/redraft-go/redraft/internal/unwrap"
	"github.com/redraft-go/redraft/internal/wrapper"
	"github.com/redraft-go/redraft/middleware/problem"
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
func Agent(a agents.Agent, v validators.Validator, opts ...AgentOption) agents.Agent {
	if a == nil {
		a = &toolAgent{err: errors.New("redraft: langchain.Agent: the agent is nil")}
	}
	return &agent{inner: a, validator: v, settings: settingsOf(opts)}
}

type agent struct {
	inner     agents.Agent
	validator validators.Validator
	settings  settings
	paused    sync.Map // the calls that wait for their next step
}

func (a *agent) GetInputKeys() []string  { return a.inner.GetInputKeys() }
func (a *agent) GetOutputKeys() []string { return a.inner.GetOutputKeys() }
func (a *agent) GetTools() []tools.Tool  { return a.inner.GetTools() }
func (a *agent) Unwrap() agents.Agent    { return a.inner }

func (a *agent) Plan(ctx context.Context, steps []lcschema.AgentStep, inputs map[string]string, options ...chains.ChainCallOption) ([]lcschema.AgentAction, *lcschema.AgentFinish, error) {
	p := &planning{agent: a, inputs: inputs, gate: newGate(a.inner, options, a.settings)}
	var inErr, outErr error
	p.in, inErr = inputKey(a.settings.inputKey, a.GetInputKeys(), true)
	p.out, outErr = outputKey(a.settings.outputKey, a.GetOutputKeys())
	if err := errors.Join(inErr, outErr); err != nil {
		return nil, nil, err
	}
	p.steps, p.progress = takeProgress(steps)
	if p.progress.Call == "" {
		p.progress.Call = rand.Text()
	}

	stepwise := option.Set(func(s *wrapper.Settings) {
		s.ToolRequest, s.Material = p.toolRequest, p.material
		s.Request = func() any { return inputs }
		s.Steps = &wrapper.Steps{Paused: &a.paused, ID: p.progress.Call}
	})
	opts := append(a.settings.forLoop(retry.KindAgent, stepwise), retry.WithResume(p.progress.Report))
	report, err := retry.Do(ctx, a.validator, p.attempt, opts...)
	switch {
	case err != nil:
		return nil, nil, p.gate.Abandon(ctx, err)
	case report.Stop == retry.StopInterim:
		return p.step(report), nil, p.gate.Discard(ctx) // what a step streamed is no part of the answer
	}
	finish, err := p.finish(ctx, report)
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
func (p *planning) finish(ctx context.Context, report *retry.Report) (*lcschema.AgentFinish, error) {
	best, _ := report.Best()
	if err := p.gate.Accept(ctx, best.Output); err != nil {
		return nil, err
	}
	// Under best effort the answer may be an earlier step's, of which only the text is left.
	finish := lcschema.AgentFinish{ReturnValues: map[string]any{}, Log: best.Raw}
	earlier := len(report.Attempts) - len(p.finishes)
	if i := best.Number - earlier - 1; i >= 0 && p.finishes[i] != nil {
		finish = *p.finishes[i]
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

func (p *planning) attempt(ctx context.Context, feedback *retry.Feedback) (retry.Reply, error) {
	if len(p.finishes) > 0 { // a step's first attempt goes on with feedback that is already noted
		r := reask{Step: len(p.steps), Output: feedback.Output, Message: feedback.Message}
		r.OfAnswer = p.finishes[len(p.finishes)-1] != nil || feedback.Shape != nil
		if label := traitsOf(p.inner).label; label != "" && feedback.Shape != nil {
			r.Message += "\nThat is for your final answer only, after \"" + label + "\"."
		}
		p.progress.note(r)
	}
	if err := p.gate.Discard(ctx); err != nil {
		return retry.Reply{}, err
	}
	actions, finish, err := p.ask(ctx, feedback != nil && feedback.Shape != nil)
	p.actions, p.finishes = actions, append(p.finishes, nil)

	switch {
	case errors.Is(err, agents.ErrUnableToParseOutput):
		return traitsOf(p.inner).unparsable(strings.TrimPrefix(err.Error(), agents.ErrUnableToParseOutput.Error()+": ")), nil
	case err != nil:
		return retry.Reply{}, err
	case finish == nil:
		return retry.Reply{Interim: true}, nil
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
	return retry.Reply{Output: text}, err
}

func (p *planning) ask(ctx context.Context, isMend bool) ([]lcschema.AgentAction, *lcschema.AgentFinish, error) {
	inputs := map[string]string{}
	maps.Copy(inputs, p.inputs)
	_, nested := unwrap.First[*agent](p.inner)
	// The tool agent's input never changes, which would void the signed thinking after it.
	asTurns := traitsOf(p.inner).takesReasks && !nested
	if asTurns || !isMend { // a mend states the shape that is wanted now
		inputs[p.in] = chat.Paragraphs(inputs[p.in], statement(p.validator, p.settings, p.inner))
	}
	if p.settings.streaming.Live && traitsOf(p.inner).takesReasks {
		inputs[liveKey] = "true"
	}
	if asTurns {
		inputs[reasksKey] = encodeReasks(p.progress.Reasks)
	} else {
		for _, r := range p.progress.current(len(p.steps)) {
			inputs[p.in] = chat.Paragraphs(inputs[p.in], chat.WithRejected(r.Output, r.Message))
		}
	}
	return p.inner.Plan(ctx, p.steps, inputs, p.gate.options...)
}

// material returns the user's input, and what the tools have found.
func (p *planning) material() ground.Material {
	material := ground.Material{Texts: []string{p.inputs[p.in]}}
	for _, step := range p.steps {
		// A problem quotes the arguments that the model made up, and the executor a tool's name that it did.
		_, failed := problem.Parse(step.Observation)
		exists := slices.ContainsFunc(p.GetTools(), func(t tools.Tool) bool { return chat.SameTool(t.Name(), step.Action.Tool) })
		if exists && !failed {
			material.Texts = append(material.Texts, step.Observation)
		}
	}
	return material
}

// toolRequest sets the latest actions against the steps that a re-ask must not repeat.
func (p *planning) toolRequest(context.Context) journal.Request {
	var request journal.Request
	for _, step := range p.steps[:p.progress.guardedSteps(len(p.steps))] {
		request.Past = append(request.Past, chat.Use{Call: callOf(step.Action), Result: step.Observation})
	}
	if p.finishes[len(p.finishes)-1] == nil {
		for _, action := range p.actions {
			request.Asked = append(request.Asked, callOf(action))
		}
	}
	// A name that no tool has ran nothing, so it too is safe to ask for again.
	request.Idempotent = func(name string) bool {
		return !slices.ContainsFunc(p.GetTools(), func(t tools.Tool) bool {
			promise, _ := journal.PromiseOf(t)
			return chat.SameTool(t.Name(), name) && !promise.Idempotent
		})
	}
	return request
}

func callOf(action lcschema.AgentAction) chat.Call {
	return chat.Call{ID: action.ToolID, Name: action.Tool, Arguments: action.ToolInput}
}
