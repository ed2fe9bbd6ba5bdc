package retry

import (
	"context"
	"errors"
	"sync"

	"github.com/redraft-go/redraft/internal/chat"
	"github.com/redraft-go/redraft/internal/graph/compiled"
	"github.com/redraft-go/redraft/internal/ground"
	"github.com/redraft-go/redraft/internal/wire"
)

// A Task is what changes from one call of a wrapper to the next. Like Config, it is
// for redraft's own wrappers, and may change in any release.
type Task struct {
	Kind Kind
	// Ask makes one attempt. feedback is nil the first time.
	Ask func(ctx context.Context, feedback *Feedback) (Answer, error)
	// Reread asks for a second reading, in the feedback's words and shape. Its reply is no
	// attempt, and is neither streamed nor delivered. It is nil for a wrapper that has no turns.
	Reread func(ctx context.Context, feedback *Feedback) (Answer, error)
	// RetriesElsewhere means that every request with feedback goes to another model.
	RetriesElsewhere bool
	// NeedsValue has the accepted output decoded by the checks' schema. A tool call is then an error.
	NeedsValue bool
	// Target is where the first attempt will go, for a span that starts before it.
	Target wire.Target
	// Source returns what the wrapper's caller gave it, which WithSource overrides. It may be nil.
	Source func() ground.Material
	// SourceGrows means that an attempt may add texts to the end of it.
	SourceGrows bool
	// NeedsText rejects an empty answer even if there is no check. Some clients give one for a refusal.
	NeedsText bool
	// ChangesModel reports whether the attempt with this feedback goes to another model than the last. It may be nil.
	ChangesModel func(*Feedback) bool
	// Request returns the caller's request as a JSON value, for WithRequestInReport. It may be nil.
	Request func() any
	Tools   chat.Tooling
	// Steps, if set, makes an interim reply pause the call instead of ending it.
	Steps *Steps
}

// An Answer is a Reply, with what only redraft's own wrappers know of it.
type Answer struct {
	Reply
	// Calls can be checked against the task's tools, and OtherCalls cannot.
	Calls, OtherCalls []chat.Call
	// Beside is the other text that reaches the caller with an answer. Only the guards check it.
	Beside string
	// End says how the reply ended. The loop makes a failure or an error of it.
	End wire.Dropped
}

// Steps joins the steps of an agent into one call.
type Steps struct {
	// Paused belongs to the wrapper. The loop keeps a paused call there, under
	// its id, if a run or an observer waits for the end of that call.
	Paused *sync.Map
	ID     string
}

// A Result is how a Task ended. With an error it has only the Report.
type Result[T any] struct {
	Report *Report
	Value  T
	Choice
}

// A Choice says what a wrapper is to deliver.
type Choice struct {
	// Asked is the index of the chosen attempt, among those that Task.Ask made. It
	// is negative for an attempt from before a resume, of which only the text is left.
	Asked int
	// Output is that attempt's, as the checks left it.
	Output string
	// Calls is nil unless the loop ends in calls that it has checked. They take the
	// places of those in that attempt's reply.
	Calls []chat.Call
}

// Perform is the one way into the loop. Do, Value and every wrapper that asks for an answer call it.
func Perform[T any](ctx context.Context, config Config, task Task) (Result[T], error) {
	config = config.Settled()
	if err := errors.Join(config.Err, config.checkSchema(), config.checkResumable(task), config.checkTurns(task), config.CheckDoubting()); err != nil {
		return Result[T]{Report: &Report{Kind: task.Kind, Name: config.Name, Stop: StopError, Cause: classify(err)}}, err
	}
	l := newLoop[T](ctx, config, task)
	accountsOf(ctx).meter.noteChecks(!config.Checks.Empty())
	ctx, call := beginCall(ctx, config, task)
	l.earlier = len(call.report.Attempts)
	report, err := call.guard(ctx, l.keepAsking)
	if err != nil {
		return Result[T]{Report: report}, err
	}
	return Result[T]{Report: report, Value: l.value, Choice: l.choice(report)}, nil
}

// checkSchema refuses a zero Schema, which would otherwise show only after the first reply.
func (c Config) checkSchema() error {
	if stated := c.Checks.Stated(); stated != nil && compiled.Of(stated) == nil {
		return compiled.ErrEmpty
	}
	return nil
}
