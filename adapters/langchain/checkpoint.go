package langchain

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/tmc/langchaingo/agents"
	"github.com/tmc/langchaingo/chains"
	lcschema "github.com/tmc/langchaingo/schema"
	"github.com/tmc/langchaingo/tools"

	"github.com/redraft-go/redraft/internal/chat"
	"github.com/redraft-go/redraft/internal/exchange"
	"github.com/redraft-go/redraft/internal/journal"
	"github.com/redraft-go/redraft/internal/option"
	"github.com/redraft-go/redraft/internal/scope"
)

// A Checkpoint is how far an agent's run got. Save it with encoding/json, which later
// releases will read. It holds the tools' arguments and results, unmasked.
type Checkpoint struct {
	// Steps are done, and are never run again. A call that failed or was broken off is among them, with its problem.
	Steps []lcschema.AgentStep `json:"steps"`
	// Pending are the calls that the model asked for and that have not started.
	// If a gate ended the run, the first is the one that awaits approval.
	Pending []lcschema.AgentAction `json:"pending"`
	// Input is a hash of the run's input, so that its calls are not made for another.
	Input string `json:"input,omitempty"`
}

// An InterruptedError means that a tool's error, such as a gate's or a hook's,
// ended the run of an executor under Chain or Run. Give its Checkpoint to WithCheckpoint to go on.
type InterruptedError struct {
	Checkpoint Checkpoint
	Err        error
}

// Error is the cause's own text.
func (e *InterruptedError) Error() string { return e.Err.Error() }

// Unwrap returns the cause.
func (e *InterruptedError) Unwrap() error { return e.Err }

// WithCheckpoint resumes an interrupted run. The chain must wrap an *agents.Executor,
// and get the input that it got before. The pending calls are made first, through
// every check and gate, and then the model goes on from all the steps.
//
// The option serves one call, and a second is an error. Discard the saved copy too,
// since it would run the pending calls again. If the resumed executor fails, for
// whatever cause, its error is an *InterruptedError with a new checkpoint.
func WithCheckpoint(saved Checkpoint) ChainOption {
	r := &resumption{saved: saved}
	return option.Set(func(c *config) { c.resumption = r })
}

// A resumption is a checkpoint that serves one call.
type resumption struct {
	saved Checkpoint
	used  atomic.Bool
}

// A start is where an executor's run begins.
type start struct {
	input string      // as Checkpoint.Input
	saved *Checkpoint // nil for a new run
}

// startOf returns the start of one call to a chain, and uses up the resumption, which may be nil.
func startOf(ctx context.Context, c chains.Chain, inputs map[string]any, r *resumption) (start, error) {
	var remembered, parts []string
	if m := c.GetMemory(); m != nil {
		remembered = m.MemoryVariables(ctx) // the conversation may go on while a call waits
	}
	for _, key := range slices.Sorted(maps.Keys(inputs)) {
		if text, isText := inputs[key].(string); isText && !slices.Contains(remembered, key) {
			parts = append(parts, key, text)
		}
	}
	s := start{input: fmt.Sprintf("%x", journal.FingerprintOf(parts...))}
	switch {
	case r == nil:
		return s, nil
	case r.saved.Input != "" && r.saved.Input != s.input:
		return s, errors.New("redraft: langchain.WithCheckpoint: the checkpoint is of a run with another input")
	case r.used.Swap(true):
		return s, errors.New("redraft: langchain.WithCheckpoint: the checkpoint has been resumed already, and its calls would run again")
	}
	s.saved = &r.saved
	return s, nil
}

// stepsKey is the output in which an executor returns its steps.
const stepsKey = "intermediateSteps"

// execute calls an executor with an agent that keeps the steps, which the executor drops on an error.
func execute(ctx context.Context, executor *agents.Executor, from start, inputs map[string]any, options []chains.ChainCallOption) (map[string]any, error) {
	inputs, err := withTextHistory(inputs, executor.Agent)
	if err != nil {
		return nil, err
	}
	saved := from.saved
	j := &checkpointer{Agent: executor.Agent, Checkpoint: Checkpoint{Input: from.input}}
	own := *executor
	own.Agent = j
	if saved != nil {
		j.earlier, j.Steps, j.Pending = saved.Steps, slices.Clone(saved.Steps), slices.Clone(saved.Pending)
		j.resuming = len(saved.Pending) > 0
	}
	if j.resuming {
		own.MaxIterations++ // the pending calls ask nothing of the model
	}
	outputs, err := own.Call(ctx, inputs, options...)
	if steps, ok := outputs[stepsKey].([]lcschema.AgentStep); ok && saved != nil {
		outputs = maps.Clone(outputs)
		outputs[stepsKey] = slices.Concat(j.earlier, steps)
	}
	if err != nil && (j.interrupted || saved != nil) {
		err = &InterruptedError{Checkpoint: j.Checkpoint, Err: err}
	}
	return outputs, err
}

// A checkpointer is an agent for one call of an executor. Its Checkpoint is always up to date.
type checkpointer struct {
	agents.Agent
	Checkpoint
	// earlier are the steps before a resume, of which the executor knows nothing.
	earlier []lcschema.AgentStep
	// resuming means that the next actions are the pending ones.
	resuming    bool
	interrupted bool
}

func (j *checkpointer) Plan(ctx context.Context, steps []lcschema.AgentStep, inputs map[string]string, options ...chains.ChainCallOption) ([]lcschema.AgentAction, *lcschema.AgentFinish, error) {
	if j.resuming {
		j.resuming = false
		return slices.Clone(j.Pending), nil, nil
	}
	j.Steps, j.Pending = slices.Concat(j.earlier, steps), nil
	actions, finish, err := j.Agent.Plan(ctx, slices.Clone(j.Steps), inputs, options...)
	if err == nil && finish == nil {
		j.Pending = slices.Clone(actions)
	}
	return actions, finish, err
}

func (j *checkpointer) GetTools() []tools.Tool {
	var watched []tools.Tool
	for _, t := range j.Agent.GetTools() {
		watched = append(watched, journalTool{Tool: t, journal: j})
	}
	return watched
}

// done moves the first pending call to the steps.
func (j *checkpointer) done(observation string) {
	j.Steps = append(j.Steps, lcschema.AgentStep{Action: j.Pending[0], Observation: observation})
	j.Pending = j.Pending[1:]
}

type journalTool struct {
	tools.Tool
	journal *checkpointer
}

// Call relies on the executor making the pending calls in order, and passing over those to no tool.
func (t journalTool) Call(ctx context.Context, input string) (string, error) {
	j := t.journal
	for !chat.SameTool(j.Pending[0].Tool, t.Name()) {
		j.done(chat.NoSuchTool(j.Pending[0].Tool))
	}
	var heard endings
	inner := scope.Of(ctx)
	inner.Relay = heard.add
	result, err := t.Tool.Call(inner.In(ctx), input)
	if err == nil {
		j.done(result)
		return result, nil
	}
	j.interrupted = true
	if owed := heard.owed(t.Tool); owed != "" {
		j.done(owed)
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

// owed returns the result that stands for a call which ended in an error. It is
// empty if the call is known not to have started, which only a wrapped tool can say.
func (e *endings) owed(t tools.Tool) string {
	e.mu.Lock()
	defer e.mu.Unlock()
	if !isUnwrapped(t) && len(e.all) == 1 && e.all[0].Interrupted {
		return e.all[0].Owed
	}
	return exchange.Interrupted(true).Render()
}
