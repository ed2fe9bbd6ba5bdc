package langchain

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/tmc/langchaingo/agents"
	"github.com/tmc/langchaingo/chains"
	lcschema "github.com/tmc/langchaingo/schema"
	"github.com/tmc/langchaingo/tools"

	"github.com/redraft-go/redraft/internal/effect"
	"github.com/redraft-go/redraft/internal/guard"
	"github.com/redraft-go/redraft/internal/option"
	"github.com/redraft-go/redraft/internal/prompt"
	"github.com/redraft-go/redraft/middleware"
	"github.com/redraft-go/redraft/validators"
)

// Agent returns a with its final answer checked by v, and asked for again with
// feedback. The tool work already done is kept. A step that cannot be parsed
// gets feedback too, under the same cap, which holds for the executor's whole call.
//
// If the model answers a re-ask by calling a tool that has run and is not
// Idempotent, that call is not made and the attempt is rejected under the
// criterion "repeated_side_effect". Any other tool call goes to the executor.
func Agent(a agents.Agent, v validators.Validator, opts ...AgentOption) agents.Agent {
	if a == nil {
		a = &toolAgent{err: errors.New("redraft: langchain.Agent: the agent is nil")}
	}
	return &agent{inner: a, validator: v, settings: settingsOf(opts), loop: loopOptions(middleware.KindAgent, opts), mark: "\nredraft:" + rand.Text()}
}

type agent struct {
	inner     agents.Agent
	validator validators.Validator
	settings  option.Settings
	loop      []middleware.RetryOption
	mark      string // starts the progress in an action's log; a model cannot guess it
}

func (a *agent) GetInputKeys() []string  { return a.inner.GetInputKeys() }
func (a *agent) GetOutputKeys() []string { return a.inner.GetOutputKeys() }
func (a *agent) GetTools() []tools.Tool  { return a.inner.GetTools() }
func (a *agent) Unwrap() agents.Agent    { return a.inner }

func (a *agent) Plan(ctx context.Context, steps []lcschema.AgentStep, inputs map[string]string, options ...chains.ChainCallOption) ([]lcschema.AgentAction, *lcschema.AgentFinish, error) {
	p := &planning{agent: a, inputs: inputs, gate: newGate(a.inner, options, a.settings)}
	var inErr, outErr error
	p.in, inErr = inputKey(a.settings.InputKey, a.GetInputKeys(), true)
	p.out, outErr = outputKey(a.settings.OutputKey, a.GetOutputKeys())
	if err := errors.Join(inErr, outErr); err != nil {
		return nil, nil, err
	}
	p.steps, p.progress = takeProgress(steps, a.mark)

	left := middleware.WithMaxRetries(a.settings.MaxRetries - len(p.progress.Rejected))
	report, err := middleware.Retry(ctx, a.validator, p.attempt, append(slices.Clip(a.loop), left)...)
	if err == nil && report.Stop == middleware.StopInterim {
		if rejected := report.Attempts[:len(report.Attempts)-1]; len(rejected) > 0 {
			p.progress.Rejected = append(p.progress.Rejected, rejected...)
			p.actions = putProgress(p.actions, a.mark, p.progress)
		}
		return p.actions, nil, p.gate.Discard(ctx) // what a step streamed is no part of the answer
	}

	finish, err := p.conclude(ctx, report, err)
	return nil, finish, err
}

// conclude turns the end of the loop into the end of the executor's whole call.
func (p *planning) conclude(ctx context.Context, report *middleware.Report, err error) (*lcschema.AgentFinish, error) {
	whole := p.progress.joinedWith(report)
	if err != nil {
		var rejected *middleware.RejectedError
		if errors.As(err, &rejected) && rejected.Report == report {
			err = &middleware.RejectedError{Report: whole}
		}
		return nil, p.gate.Abandon(ctx, err)
	}
	best, _ := whole.Best()
	if best.Number <= len(p.progress.Rejected) { // best effort, with an answer that the loop has not cleared
		if guarded, err := guard.Of(p.validator).Validate(ctx, best.Output); err != nil || !guarded.OK() {
			return nil, p.gate.Abandon(ctx, cmp.Or[error](err, &middleware.RejectedError{Report: whole}))
		}
	}
	if err := p.gate.Accept(ctx, best.Output); err != nil {
		return nil, err
	}
	finish := lcschema.AgentFinish{ReturnValues: map[string]any{}, Log: best.Raw}
	if i := best.Number - len(p.progress.Rejected) - 1; i >= 0 && p.finishes[i] != nil {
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

func (p *planning) attempt(ctx context.Context, feedback *middleware.Feedback) (middleware.Reply, error) {
	if feedback != nil {
		p.progress.note(reask{
			Step: len(p.steps), Output: feedback.Output, Message: feedback.Message,
			OfAnswer: p.finishes[len(p.finishes)-1] != nil,
		})
	}
	if err := p.gate.Discard(ctx); err != nil {
		return middleware.Reply{}, err
	}
	actions, finish, err := p.ask(ctx)
	p.actions, p.finishes = actions, append(p.finishes, nil)

	switch {
	case errors.Is(err, agents.ErrUnableToParseOutput):
		return traitsOf(p.inner).unparsable(strings.TrimPrefix(err.Error(), agents.ErrUnableToParseOutput.Error()+": ")), nil
	case err != nil:
		return middleware.Reply{}, err
	case finish == nil:
		return middleware.Reply{Interim: true, Failures: p.repeatedSideEffects(actions)}, nil
	}

	values := maps.Clone(finish.ReturnValues)
	if _, ok := values[p.out]; !ok && len(values) == 1 { // the functions agent ignores its own output key
		values = map[string]any{p.out: values[defaultOutputKey]}
	}
	text, err := checkedText(values, p.out)
	if _, checked := p.inner.(*agent); !checked {
		var found bool
		if text, found = traitsOf(p.inner).wholeAnswer(text, finish.Log); !found {
			return traitsOf(p.inner).unparsable(finish.Log), nil
		}
	}
	p.finishes[len(p.finishes)-1] = &lcschema.AgentFinish{ReturnValues: values, Log: finish.Log}
	return middleware.Reply{Output: text}, err
}

func (p *planning) ask(ctx context.Context) ([]lcschema.AgentAction, *lcschema.AgentFinish, error) {
	inputs := map[string]string{}
	maps.Copy(inputs, p.inputs)
	inputs[p.in] = prompt.Join(inputs[p.in], statement(p.validator, p.settings, p.inner))
	if native, ok := p.inner.(*toolAgent); ok {
		// As new turns: editing the input would void the signed thinking after it.
		return native.plan(ctx, p.steps, inputs, p.progress.Reasks, p.gate.options)
	}
	for _, r := range p.progress.current(len(p.steps)) {
		inputs[p.in] = prompt.Join(inputs[p.in], prompt.Fold(r.Output, r.Message))
	}
	return p.inner.Plan(ctx, p.steps, inputs, p.gate.options...)
}

// repeatedSideEffects returns a failure for each tool that a re-ask would run again.
func (p *planning) repeatedSideEffects(actions []lcschema.AgentAction) []validators.Failure {
	done := p.steps[:p.progress.guardedSteps(len(p.steps))]
	var failures []validators.Failure
	for _, t := range p.GetTools() {
		if wrapped, ok := t.(effect.Tool); ok && wrapped.Safety().Idempotent {
			continue
		}
		calls := func(action lcschema.AgentAction) bool { return sameTool(action.Tool, t.Name()) }
		ran := slices.ContainsFunc(done, func(step lcschema.AgentStep) bool { return calls(step.Action) })
		if ran && slices.ContainsFunc(actions, calls) {
			failures = append(failures, effect.RepeatedFailure(t.Name()))
		}
	}
	return failures
}

// sameTool matches names as the executor does.
func sameTool(a, b string) bool {
	return strings.ToUpper(a) == strings.ToUpper(b) //nolint:staticcheck // EqualFold differs for some letters
}
