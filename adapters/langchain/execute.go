package langchain

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/tmc/langchaingo/agents"
	"github.com/tmc/langchaingo/chains"
	lcschema "github.com/tmc/langchaingo/schema"
	"github.com/tmc/langchaingo/tools"

	"github.com/redraft-go/redraft/internal/chat"
	"github.com/redraft-go/redraft/internal/exchange"
	"github.com/redraft-go/redraft/internal/journal"
	"github.com/redraft-go/redraft/internal/scope"
)

// stepsKey is the output in which an executor returns its steps.
const stepsKey = "intermediateSteps"

// execute calls an executor with an agent that keeps the steps, which the executor drops on an error.
func execute(ctx context.Context, executor *agents.Executor, from *start, inputs map[string]any, options []chains.ChainCallOption) (map[string]any, error) {
	inputs, err := withTextHistory(inputs, executor.Agent)
	if err != nil {
		return nil, err
	}
	own := *executor
	return executeWithin(ctx, &own, &own, from, inputs, options)
}

// executeWithin is execute for a chain that is the executor, or has it as a step. It changes the executor.
func executeWithin(ctx context.Context, whole chains.Chain, executor *agents.Executor, from *start, inputs map[string]any, options []chains.ChainCallOption) (map[string]any, error) {
	e := &execution{Agent: executor.Agent, from: from, attempt: scope.Of(ctx).Effects}
	e.scope = replyScope{journal: from.journalFor(ctx, executor.Agent), reply: from.state.Reply()}
	executor.Agent = e
	if saved := from.saved; saved != nil {
		e.earlier, e.steps, e.pending = saved.Steps, slices.Clone(saved.Steps), from.pending()
		e.resuming, e.awaited = len(e.pending) > 0, from.state.Awaited
		e.guardEarlierSteps()
	}
	if e.resuming {
		executor.MaxIterations++ // the pending calls ask nothing of the model
	}
	outputs, err := whole.Call(ctx, inputs, options...)
	from.last, from.mustResume = e, from.mustResume || e.mustNotStartOver()
	if steps, ok := outputs[stepsKey].([]lcschema.AgentStep); ok && from.saved != nil {
		outputs = maps.Clone(outputs)
		outputs[stepsKey] = slices.Concat(e.earlier, steps)
	}
	return outputs, err
}

// An execution is an agent for one call of an executor. It can always give a checkpoint.
type execution struct {
	agents.Agent
	from    *start
	attempt *journal.Tracker
	// scope is that of the latest reply.
	scope replyScope

	steps   []lcschema.AgentStep
	pending []lcschema.AgentAction
	// earlier are the steps before a resume, of which the executor knows nothing.
	earlier []lcschema.AgentStep
	// resuming means that the next actions are the pending ones.
	resuming    bool
	interrupted bool
	// awaited is set while the first pending call waits for its gate.
	awaited *awaited
}

func (e *execution) Plan(ctx context.Context, steps []lcschema.AgentStep, inputs map[string]string, options ...chains.ChainCallOption) ([]lcschema.AgentAction, *lcschema.AgentFinish, error) {
	e.steps = slices.Concat(e.earlier, steps)
	e.scope.source = e.from.source(e.Agent, slices.Clone(e.steps))
	if e.resuming {
		e.resuming = false
		return slices.Clone(e.pending), nil, nil
	}
	e.pending, e.scope.reply = nil, &journal.Reply{}
	actions, finish, err := e.Agent.Plan(e.scope.forPlan(ctx), slices.Clone(e.steps), inputs, options...)
	if err == nil && finish == nil {
		e.pending = slices.Clone(actions)
	}
	return actions, finish, err
}

func (e *execution) GetTools() []tools.Tool {
	return decorateEach(e.Agent.GetTools(), func(t tools.Tool) tools.Tool { return watchedTool{t, e} })
}

// guardEarlierSteps makes the steps before a resume count as this attempt's, as they
// would have with no interruption. Feedback must not lead the model to take them again.
func (e *execution) guardEarlierSteps() {
	isRetry := e.from.last != nil
	for _, step := range e.earlier {
		t := toolNamed(e.Agent, step.Action.Tool)
		promise, _ := journal.PromiseOf(t)
		switch {
		case t == nil || outcomeOf(step.Observation) == journal.NothingRan:
		case !promise.Idempotent:
			e.attempt.Begin()
		case isRetry:
			e.scope.journal.ExpectRepeats(t.Name(), 1)
		}
	}
}

// done moves the first pending call to the steps.
func (e *execution) done(observation string) {
	e.steps = append(e.steps, lcschema.AgentStep{Action: e.pending[0], Observation: observation})
	e.pending, e.awaited = e.pending[1:], nil
}

// mustNotStartOver reports whether a new run of the task could repeat a side effect, or lose a pending call.
func (e *execution) mustNotStartOver() bool {
	return e.interrupted || e.from.saved != nil || slices.ContainsFunc(e.steps, func(step lcschema.AgentStep) bool {
		t := toolNamed(e.Agent, step.Action.Tool)
		promise, _ := journal.PromiseOf(t)
		return t != nil && promise.HasEffects()
	})
}

type watchedTool struct {
	tools.Tool
	execution *execution
}

// Call relies on the executor making the pending calls in order, and passing over those to no tool.
func (t watchedTool) Call(ctx context.Context, input string) (string, error) {
	e := t.execution
	for !chat.SameTool(e.pending[0].Tool, t.Name()) {
		e.done(chat.NoSuchTool(e.pending[0].Tool))
	}
	var heard endings
	inner := scope.Of(ctx)
	inner.Relay = heard.add
	result, err := e.scope.call(inner.In(ctx), t.Tool, input)
	if err == nil {
		e.done(result)
		return result, nil
	}
	e.interrupted = true
	switch ending := heard.interruption(t.Tool); {
	case ending.Owed != "":
		e.done(ending.Owed)
	case ending.Awaits != nil:
		e.awaited = &awaited{Written: e.pending[0].ToolInput, Shown: *ending.Awaits}
	}
	return result, err
}

// endings gathers how the wrapped tools ended that one call reached.
type endings struct {
	mu  sync.Mutex
	all []scope.Ending
}

func (e *endings) add(ending scope.Ending) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.all = append(e.all, ending)
}

// interruption returns how a call ended that returned an error. Only a wrapped tool can say that it had not started.
func (e *endings) interruption(t tools.Tool) scope.Ending {
	e.mu.Lock()
	defer e.mu.Unlock()
	if !isUnwrapped(t) && len(e.all) == 1 && e.all[0].Interrupted {
		return e.all[0]
	}
	return scope.Ending{Owed: exchange.Interrupted(true).Render()}
}
