package retry

import (
	"context"
	"errors"
	"slices"

	"github.com/redraft-go/redraft/internal/ground"
	"github.com/redraft-go/redraft/internal/scope"
	"github.com/redraft-go/redraft/middleware/internal/check"
	"github.com/redraft-go/redraft/validators"
)

// A loop is one call to Do or Value.
type loop[T any] struct {
	settings
	ask        func(context.Context, *Feedback) (Reply, error)
	judge      func(context.Context, check.Chain, string) (check.Result[T], error)
	needsValue bool

	source ground.Indexer
	// outcomes are those of the attempts, by number. A resumed call lacks the earlier ones.
	outcomes map[int]outcome[T]
	// batch holds the tool calls of a reply while some of them still fail.
	batch *batch
	value T // set once the call has succeeded
}

// An outcome is what the loop knows of an attempt, beyond what the report says.
type outcome[T any] struct {
	check.Result[T]
	// checked is the text that the checks were given.
	checked string
	// checkedInside means that another loop with checks ran within the attempt.
	checkedInside bool
	// interim means that the attempt gave tool calls, and no answer.
	interim bool
}

func (l *loop[T]) run(ctx context.Context) (*Report, error) {
	if l.ask == nil {
		l.err = errors.Join(l.err, errors.New("redraft: the attempt function is nil"))
	}
	if l.err != nil {
		return &Report{Kind: Kind(l.Kind), Name: l.Name, Stop: StopError, Cause: classify(l.err)}, l.err
	}
	l.outcomes, l.source = map[int]outcome[T]{}, l.sourceIndexer(ctx)
	accountsOf(ctx).meter.noteChecks(len(l.checks.All()) > 0)
	ctx, call := beginCall(ctx, l.settings)
	return call.guard(ctx, l.keepAsking)
}

// keepAsking makes attempts until one must be the last, and ends or pauses the call.
func (l *loop[T]) keepAsking(ctx context.Context, call *call) (*Report, error) {
	if err := l.searchable(); err != nil {
		err = check.Broken(ctx, err)
		return call.end(ctx, StopError, nil, err), err
	}
	l.batch = l.refusedBatch()
	for {
		stop, err := l.attempt(ctx, call, l.nextQuestion(ctx, call.report))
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
	if err := call.run.checkLimit(); err != nil {
		return StopBudget, err
	}
	ctx, pending := call.beginAttempt(ctx)
	pending.places, pending.ownWords = q.places(), l.ownWords(q.feedback())
	reply, err := l.askThroughHook(pending.within(ctx), q.feedback())
	err = check.Cancellation(ctx, err)

	var result outcome[T]
	if err == nil {
		result, err = l.examine(ctx, q, reply, pending.number)
	}
	result.checkedInside = pending.nested.sawChecks.Load()
	l.outcomes[pending.number] = result
	pending.end(ctx, reply, result.Verdict, nil, err)

	switch {
	case err != nil:
		return StopError, err
	case result.OK() && result.interim:
		return StopInterim, nil
	case result.OK():
		return StopAccepted, nil
	case check.HasFinal(result.Verdict):
		return StopFinal, nil
	case call.report.judged() > l.MaxRetries:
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
func (l *loop[T]) examine(ctx context.Context, q question, reply Reply, number int) (outcome[T], error) {
	var o outcome[T]
	known := validators.Verdict{Failures: slices.Clone(reply.Failures)}
	if known.OK() {
		ofCalls, interim, err := l.examineCalls(ctx, reply, number)
		if err != nil {
			return o, err
		}
		known, o.interim = check.Then(known, ofCalls), interim
	}
	if o.interim || !known.OK() {
		o.Verdict, o.checked = known, reply.Output
		return o, nil
	}
	read, err := q.read(ctx, reply.Output)
	if err != nil {
		return o, check.Broken(ctx, err)
	}
	o.Failures = read.failures
	for i, output := range read.outputs {
		result, err := l.check(ctx, output)
		if err != nil {
			return outcome[T]{}, err
		}
		if i == 0 || result.OK() {
			o = outcome[T]{Result: result, checked: output}
		}
		if result.OK() || check.HasFinal(result.Verdict) {
			break
		}
	}
	if o.Output == "" && o.checked != reply.Output {
		o.Output = o.checked
	}
	o.Verdict = check.Then(known, o.Verdict)
	return o, nil
}

// check runs all the checks on an output.
func (l *loop[T]) check(ctx context.Context, output string) (check.Result[T], error) {
	return l.judge(l.withSource(ctx), l.checks, output)
}

// withSource returns the context for a check.
func (l *loop[T]) withSource(ctx context.Context) context.Context {
	inner := scope.Of(ctx)
	inner.Source = l.source
	inner.Request = nil // a check may ask a model, but not for the output
	return inner.In(ctx)
}
