package retry

import (
	"context"
	"errors"
	"slices"

	"github.com/redraft-go/redraft/internal/quote"
	"github.com/redraft-go/redraft/middleware/internal/check"
	"github.com/redraft-go/redraft/validators"
)

// A loop is one call to Do or Value.
type loop[T any] struct {
	settings
	ask        func(context.Context, *Feedback) (Reply, error)
	judge      func(context.Context, check.Chain, string) (check.Result[T], error)
	needsValue bool

	// results are those of the attempts, by number. A resumed call lacks the earlier ones.
	results map[int]check.Result[T]
	value   T // set once the call has succeeded
}

func (l *loop[T]) run(ctx context.Context) (*Report, error) {
	if l.ask == nil {
		l.err = errors.Join(l.err, errors.New("redraft: the attempt function is nil"))
	}
	if l.err != nil {
		return &Report{Kind: Kind(l.Kind), Name: l.Name, Stop: StopError}, l.err
	}
	l.results = map[int]check.Result[T]{}
	ctx, call := beginCall(ctx, l.settings)
	for {
		stop, err := l.attempt(ctx, call, l.nextQuestion(call.report))
		if stop == StopInterim && l.Steps != nil {
			return call.pause(ctx, l.Steps), nil
		}
		if stop != "" {
			if err == nil {
				err = l.conclude(ctx, call.report, stop)
			}
			return call.end(ctx, stop, nil, err), err
		}
	}
}

// attempt makes one attempt and returns why it must be the last, if it must.
func (l *loop[T]) attempt(ctx context.Context, call *call, q question) (StopReason, error) {
	if err := check.Cancellation(ctx, nil); err != nil {
		return StopError, err
	}
	ctx, pending := call.beginAttempt(ctx)
	reply, err := l.ask(pending.within(ctx), q.feedback())
	err = check.Cancellation(ctx, err)

	var result check.Result[T]
	if err == nil {
		result, err = l.examine(ctx, q, reply)
	}
	l.results[pending.number] = result
	pending.end(ctx, reply, result.Verdict, nil, err)

	switch {
	case err != nil:
		return StopError, err
	case result.OK() && reply.Interim:
		return StopInterim, nil
	case result.OK():
		return StopAccepted, nil
	case check.HasFinal(result.Verdict):
		return StopFinal, nil
	case len(call.report.Attempts) > l.MaxRetries:
		return StopMaxRetries, nil
	case pending.effects.Happened() && !l.Idempotent:
		return StopSideEffect, nil
	case call.report.lastRepeats():
		return StopRepeated, nil
	case !call.run.spendRetry(true):
		return StopBudget, nil
	}
	return "", nil
}

// examine judges a reply. One that is known to have failed, or is no answer, is not validated.
func (l *loop[T]) examine(ctx context.Context, q question, reply Reply) (check.Result[T], error) {
	known := validators.Verdict{Failures: slices.Clone(reply.Failures)}
	if known.OK() {
		known.Failures = append(known.Failures, l.repeatedSideEffects(ctx)...)
	}
	if reply.Interim || !known.OK() {
		return check.Result[T]{Verdict: known}, nil
	}
	result, err := l.judge(ctx, l.checks, q.output(reply.Output))
	if err != nil {
		return check.Result[T]{}, err
	}
	result.Verdict = check.Then(known, result.Verdict)
	return result, nil
}

// repeatedSideEffects returns a failure for each tool that the reply would run
// again only because the model was asked again.
func (l *loop[T]) repeatedSideEffects(ctx context.Context) []validators.Failure {
	if l.ToolRequest == nil {
		return nil
	}
	var failures []validators.Failure
	for _, tool := range l.ToolRequest(ctx).Repeats() {
		failures = append(failures, validators.Failure{
			Criterion: check.SideEffect,
			Expected:  "a final answer, not another call to " + quote.String(tool),
			Hint:      "That tool has already run, and was not run again. Use the result that you have.",
		})
	}
	return failures
}
