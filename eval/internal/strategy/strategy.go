// Package strategy holds the ways to answer a task that the evaluation compares.
package strategy

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tmc/langchaingo/llms"

	"github.com/redraft-go/redraft/eval/internal/meter"
	"github.com/redraft-go/redraft/eval/internal/results"
	"github.com/redraft-go/redraft/eval/internal/task"
	"github.com/redraft-go/redraft/validators"
)

// The strategies. All but Native, Examples and Both send the same first request.
const (
	None     = "none"
	Blind    = "blind"
	RawError = "raw-error"
	Whole    = "redraft-whole"
	Redraft  = "redraft"
	NoRepair = "redraft-no-repair"
	Native   = "redraft-native"
	Twice    = "redraft-twice"
	Examples = "redraft-examples"
	Both     = "redraft-both"
)

// Names lists the strategies.
func Names() []string {
	return []string{None, Blind, RawError, Whole, Redraft, NoRepair, Native, Twice, Examples, Both}
}

// Default lists the strategies that run unless others are named.
func Default() []string { return []string{None, Blind, RawError, Whole, Redraft} }

// Published lists the strategies of the published figures.
func Published() []string { return append(Default(), Native, Twice, Examples, Both) }

// CacheOrder lists the strategies in the order that asks least of a server which
// caches its last prompt: first those that continue the first exchange, then
// those that repeat its request, then those that start a fresh turn.
func CacheOrder() []string {
	return []string{None, RawError, Whole, Blind, Native, Redraft, NoRepair, Twice, Examples, Both}
}

// A Runner answers tasks. Its models must give equal requests equal replies, as
// a recording does, for the strategies to share a first reply.
type Runner struct {
	Model     llms.Model
	Hooked    llms.Model // the same model behind its native schema hook
	MaxTokens int        // for each reply, unless the task has its own limit
	// Solved are the tasks from which Examples takes those of the same form.
	Solved []*task.Task
}

// Run answers one task by one strategy, and scores the answer.
func (r Runner) Run(ctx context.Context, name string, t *task.Task) (results.Outcome, error) {
	r.MaxTokens = cmp.Or(t.MaxTokens, r.MaxTokens)
	model := &meter.Model{Inner: r.Model}
	var output string
	var doubts []validators.Doubt
	var err error
	switch name {
	case None, Blind, RawError:
		output, err = r.baseline(ctx, model, name, t)
	case Whole, Redraft, NoRepair, Twice, Examples, Both:
		output, doubts, err = r.redraft(ctx, model, name, t)
	case Native:
		model.Inner = r.Hooked
		output, doubts, err = r.redraft(ctx, model, name, t)
	default:
		err = fmt.Errorf("unknown strategy %q", name)
	}
	outcome := Score(t, output, doubts...)
	outcome.Calls, outcome.Tokens = model.Calls, model.Tokens
	outcome.OutputTokens, outcome.ReaskOutputTokens = model.OutputTokens, model.ReaskOutputTokens
	return outcome, err
}

// Score judges the output that a strategy accepted, which is empty if it gave up.
// One that it accepted counts as wrong even where the scorer finds it invalid.
func Score(t *task.Task, output string, doubts ...validators.Doubt) results.Outcome {
	correct := t.Correct(output)
	o := results.Outcome{Output: output, Valid: t.Check(output) == nil, Correct: correct, Wrong: output != "" && !correct, Doubts: doubts}
	for path, isRight := range t.Fields(output) {
		isDoubted := slices.ContainsFunc(doubts, func(d validators.Doubt) bool { return strings.HasPrefix(path+"/", d.Path+"/") })
		switch {
		case isRight && isDoubted:
			o.Fields.DoubtedRight++
		case isRight:
			o.Fields.SureRight++
		case isDoubted:
			o.Fields.DoubtedWrong++
		default:
			o.Fields.SureWrong++
		}
	}
	return o
}
