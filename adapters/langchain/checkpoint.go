package langchain

import (
	"encoding/json"
	"sync/atomic"

	lcschema "github.com/tmc/langchaingo/schema"

	"github.com/redraft-go/redraft/internal/journal"
	"github.com/redraft-go/redraft/internal/option"
)

// A Checkpoint is how far an agent's run got. Save it with encoding/json, which later
// releases will read. It holds the tools' arguments and results, unmasked.
type Checkpoint struct {
	// Steps are done, and are never run again. A call that failed or was broken off is among them, with its problem.
	Steps []lcschema.AgentStep `json:"steps"`
	// Pending are the calls that the model asked for and that have not started. If a gate
	// ended the run, the first awaits approval, and its ToolInput is what the gate was asked about.
	Pending []lcschema.AgentAction `json:"pending"`
	// Input is a hash of the run's input, so that its calls are not made for another.
	Input string `json:"input,omitempty"`
	// Journal keeps the calls' idempotency keys and approvals across the resume. Leave it as it is.
	Journal json.RawMessage `json:"journal,omitempty"`
}

// An InterruptedError is any error of an executor under Chain or Run that came from
// a tool, such as a gate's, or after a side effect, such as a provider's or the step
// limit. Give its Checkpoint to WithCheckpoint to go on.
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
// The executor may also be a step of a sequential chain, whose earlier steps then run again.
// So there is no checkpoint if another step is an executor, an APIChain or a SQLDatabaseChain.
// Nor is there one if a decorator of your own stands between Chain and the executor.
//
// The option serves one call, and a second is an error. If the saved copy is resumed
// again, its calls have the same idempotency keys as the first time, so only a tool
// that uses no key acts twice. If the resumed executor fails, for whatever cause,
// its error is an *InterruptedError with a new checkpoint.
func WithCheckpoint(saved Checkpoint) ChainOption {
	r := &resumption{saved: saved}
	return option.Set(func(c *config) { c.resumption = r })
}

// A resumption is a checkpoint that serves one call.
type resumption struct {
	saved Checkpoint
	used  atomic.Bool
}

// savedState is the JSON of Checkpoint.Journal.
type savedState struct {
	journal.Saved
	Awaited *awaited `json:"awaited,omitempty"`
}

// awaited has the two spellings of the call that waits for its gate. It is resumed as
// the model wrote it, since a check that rewrites an input must not do so twice.
type awaited struct {
	Written string `json:"written"`
	Shown   string `json:"shown"`
}
