// Package strategy holds the ways to answer a task that the evaluation compares.
package strategy

import (
	"context"
	"fmt"

	"github.com/tmc/langchaingo/llms"

	"github.com/redraft-go/redraft/eval/internal/meter"
	"github.com/redraft-go/redraft/eval/internal/results"
	"github.com/redraft-go/redraft/eval/internal/task"
)

// The strategies. All but Native send the same first request.
const (
	None     = "none"
	Blind    = "blind"
	RawError = "raw-error"
	Redraft  = "redraft"
	NoRepair = "redraft-no-repair"
	Native   = "redraft-native"
)

// Names lists the strategies, with Native last.
func Names() []string { return []string{None, Blind, RawError, Redraft, NoRepair, Native} }

// A Runner answers tasks. Its models must give equal requests equal replies, as
// a recording does, for the strategies to share a first reply.
type Runner struct {
	Model     llms.Model
	Hooked    llms.Model // the same model behind its native schema hook
	MaxTokens int        // for each reply
}

// Run answers one task by one strategy, and scores the answer.
func (r Runner) Run(ctx context.Context, name string, t *task.Task) (results.Outcome, error) {
	model := &meter.Model{Inner: r.Model}
	var output string
	var err error
	switch name {
	case None, Blind, RawError:
		output, err = r.baseline(ctx, model, name, t)
	case Redraft, NoRepair:
		output, err = r.redraft(ctx, model, t, name == NoRepair)
	case Native:
		model.Inner = r.Hooked
		output, err = r.redraft(ctx, model, t, false)
	default:
		err = fmt.Errorf("unknown strategy %q", name)
	}
	return Score(t, output, model.Calls, model.Tokens), err
}

// Score judges a final output, which is empty if the strategy gave up.
func Score(t *task.Task, output string, calls, tokens int) results.Outcome {
	return results.Outcome{Output: output, Valid: t.Check(output) == nil, Correct: t.Correct(output), Calls: calls, Tokens: tokens}
}
