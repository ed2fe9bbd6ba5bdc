package langchain

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/tmc/langchaingo/agents"
	"github.com/tmc/langchaingo/chains"
	lcschema "github.com/tmc/langchaingo/schema"

	"github.com/redraft-go/redraft/internal/chat"
	"github.com/redraft-go/redraft/internal/ground"
	"github.com/redraft-go/redraft/internal/journal"
	"github.com/redraft-go/redraft/internal/scope"
	"github.com/redraft-go/redraft/middleware/problem"
)

// A start is where the executor begins in each attempt of one call to a chain.
type start struct {
	input string // as Checkpoint.Input
	// given is what the user has said, and named is the source of WithSource, or nil.
	given, named []string
	// earlier gives the user's words in a text memory, which is read only if a source is needed.
	earlier func() []string

	saved   *Checkpoint // nil for a new run
	state   savedState
	journal *journal.Journal // nil until journalFor has chosen it
	last    *execution       // nil until an executor has been called
	// mustResume means that one of the attempts has done what a new run of the task could repeat.
	mustResume bool
}

// startOf returns the start of one call to a chain, and uses up the configuration's resumption.
func startOf(ctx context.Context, c chains.Chain, inputs map[string]any, config config) (*start, error) {
	s := &start{named: config.Source}
	s.earlier = sync.OnceValue(func() []string { return userWordsIn(messagesBehind(ctx, c.GetMemory())) })
	s.tellRun(ctx)
	var remembered, parts []string
	if m := c.GetMemory(); m != nil {
		remembered = m.MemoryVariables(ctx) // the conversation may go on while a call waits
	}
	for _, key := range slices.Sorted(maps.Keys(inputs)) {
		if text, isText := inputs[key].(string); isText && !slices.Contains(remembered, key) {
			parts, s.given = append(parts, key, text), append(s.given, text)
		}
		s.given = append(s.given, userWordsIn(inputs[key])...)
	}
	s.input = fmt.Sprintf("%x", journal.FingerprintOf(parts...))

	r := config.resumption
	switch {
	case r == nil:
		return s, nil
	case r.saved.Input != "" && r.saved.Input != s.input:
		return nil, errors.New("redraft: langchain.WithCheckpoint: the checkpoint is of a run with another input")
	case r.used.Swap(true):
		return nil, errors.New("redraft: langchain.WithCheckpoint: the checkpoint has been resumed already, and its calls would run again")
	}
	s.saved = &r.saved
	if len(s.saved.Journal) == 0 {
		return s, nil
	}
	if err := json.Unmarshal(s.saved.Journal, &s.state); err != nil {
		return nil, fmt.Errorf("redraft: langchain.WithCheckpoint: the checkpoint's journal is damaged: %w", err)
	}
	return s, nil
}

// journalFor returns the journal of all the call's attempts: the checkpoint's, else the run's, else a new one.
func (s *start) journalFor(ctx context.Context, a agents.Agent) *journal.Journal {
	switch {
	case s.journal != nil:
	case s.saved == nil:
		s.journal = cmp.Or(scope.Of(ctx).Journal, &journal.Journal{})
	case s.state.Run == "":
		s.journal = journalOfSteps(*s.saved, a)
	default:
		s.journal = s.state.Journal()
	}
	return s.journal
}

// journalOfSteps makes a journal for a checkpoint that was saved without one. The
// run's id is a hash of that checkpoint, so that each resume of it gives the same keys.
func journalOfSteps(saved Checkpoint, a agents.Agent) *journal.Journal {
	encoded, _ := json.Marshal(saved) // it holds only strings
	j := journal.Saved{Run: fmt.Sprintf("%x", journal.FingerprintOf(string(encoded)))}.Journal()
	for _, step := range saved.Steps {
		if promise, isWrapped := journal.PromiseOf(toolNamed(a, step.Action.Tool)); isWrapped {
			use := chat.Use{Call: callOf(step.Action), Result: step.Observation}
			j.Enter(use, promise, outcomeOf(step.Observation))
		}
	}
	return j
}

func outcomeOf(observation string) journal.Outcome {
	p, failed := problem.Parse(observation)
	switch {
	case !failed:
		return journal.Ran
	case p.MayHaveRun:
		return journal.MayHaveRun
	}
	return journal.NothingRan
}

// pending returns the checkpoint's pending calls as the model wrote them, unless the app has changed the first.
func (s *start) pending() []lcschema.AgentAction {
	pending := slices.Clone(s.saved.Pending)
	if awaited := s.state.Awaited; awaited != nil && len(pending) > 0 && pending[0].ToolInput == awaited.Shown {
		pending[0].ToolInput = awaited.Written
	}
	return pending
}

func (s *start) source(a agents.Agent, steps []lcschema.AgentStep) ground.Indexer {
	return ground.IndexerOf(func() ground.Material {
		if s.named != nil {
			return ground.Material{Texts: s.named}
		}
		return materialOf(a, slices.Concat(s.given, s.earlier()), steps)
	})
}

// withCheckpoint gives an error the checkpoint of the latest execution, if the task must not start over.
func (s *start) withCheckpoint(err error) error {
	e := s.last
	if err == nil || !s.mustResume {
		return err
	}
	checkpoint := Checkpoint{Steps: e.steps, Pending: slices.Clone(e.pending), Input: s.input}
	state := savedState{Saved: s.journal.Save(journal.Place{Attempt: e.attempt, Reply: e.scope.reply})}
	if e.awaited != nil && len(e.pending) > 0 && e.pending[0].ToolInput == e.awaited.Written {
		state.Awaited, checkpoint.Pending[0].ToolInput = e.awaited, e.awaited.Shown
	}
	checkpoint.Journal, _ = json.Marshal(state) // it holds only strings and numbers
	return &InterruptedError{Checkpoint: checkpoint, Err: err}
}
