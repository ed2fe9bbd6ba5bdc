package retry

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/redraft-go/redraft/internal/chat"
	"github.com/redraft-go/redraft/internal/ground"
	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/internal/scope"
	"github.com/redraft-go/redraft/internal/wire"
	"github.com/redraft-go/redraft/middleware/internal/check"
	"github.com/redraft-go/redraft/middleware/retry/internal/calls"
	"github.com/redraft-go/redraft/validators"
)

// A loop is the state of one call to Perform.
type loop[T any] struct {
	Config
	task   Task
	judge  func(context.Context, check.Chain, string) (check.Result[T], error)
	source ground.Indexer
	calls  calls.Checker

	// earlier counts the attempts from before a resume.
	earlier int
	// outcomes are those of the other attempts, in order.
	outcomes []outcome[T]
	// beside is the latest attempt's Answer.Beside.
	beside string
	value  T // set once the call has succeeded
	// readings has the reply to a second reading, by its questions.
	readings map[string]*jsontree.Value
}

// An outcome is what the loop knows of an attempt, beyond what the report says.
type outcome[T any] struct {
	check.Result[T]
	// checked is the text that the checks were given.
	checked string
	// searches are what those checks looked for in a source, and findings what came of that.
	searches []ground.Search
	findings
	// checkedInside means that another loop with checks ran within the attempt.
	checkedInside bool
	// interim means that the attempt gave tool calls, and no answer.
	interim bool
}

func newLoop[T any](ctx context.Context, config Config, task Task) *loop[T] {
	l := &loop[T]{Config: config, task: task, judge: check.Judge[T]}
	if task.NeedsValue {
		l.judge = check.Decode[T]
	}
	l.source = l.sourceIndexer(ctx)
	l.calls = calls.Checker{Tooling: task.Tools, Checks: config.Checks, Mend: config.Mend, FeedbackBytes: config.FeedbackBytes}
	return l
}

// outcomeOf returns the outcome of an attempt, by its number. It is zero for one from before a resume.
func (l *loop[T]) outcomeOf(number int) (o outcome[T]) {
	if number > l.earlier {
		o = l.outcomes[number-l.earlier-1]
	}
	return o
}

// keepAsking makes attempts until one must be the last, and ends or pauses the call.
func (l *loop[T]) keepAsking(ctx context.Context, call *call) (*Report, error) {
	if err := l.checkable(); err != nil {
		err = check.Broken(ctx, err)
		return call.end(ctx, StopError, nil, err), err
	}
	l.calls.Begin()
	for {
		stop, err := l.attempt(ctx, call, l.nextQuestion(ctx, call.report))
		if stop == StopInterim && l.task.Steps != nil {
			return call.pause(ctx, l.task.Steps), nil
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
	pending.places, pending.ownWords = q.places(), l.ownWords(q.feedback)
	within := pending.within(ctx)
	reply, err := l.ask(within, q.feedback)
	err = check.Cancellation(ctx, err)
	if l.task.SourceGrows {
		l.source = l.sourceIndexer(ctx)
	}

	var result outcome[T]
	if err == nil {
		result, err = l.examine(ctx, q, reply)
	}
	if err == nil {
		var reading Usage
		reading, err = l.weigh(within, call.report, q, reply, &result)
		reply.Usage = reply.Usage.totalled().Add(reading.totalled())
	}
	pending.doubts = result.Raised
	result.checkedInside = pending.nested.sawChecks.Load()
	l.outcomes = append(l.outcomes, result)
	pending.end(ctx, reply, result.Verdict, nil, err)
	if err == nil && reply.Failures == nil {
		call.run.noteCounted(call.report.last().Usage)
	}

	switch {
	case err != nil:
		return StopError, err
	case result.OK() && result.interim:
		return StopInterim, nil
	case result.OK():
		return StopAccepted, nil
	case check.HasFinal(result.Verdict):
		return StopFinal, nil
	case call.report.judged() > l.Retries():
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

var jsonStart = regexp.MustCompile(`\{\s*"|\[\s*["{]|^\s*\[`)

// ask has the task make an attempt, and makes a failure or an error of the way in which its reply ended.
func (l *loop[T]) ask(ctx context.Context, feedback *Feedback) (Reply, error) {
	answer, err := l.task.Ask(ctx, feedback)
	reply, end := answer.Reply, answer.End
	l.beside = answer.Beside
	if err != nil {
		return reply, end.Explain(err)
	}
	if tool := end.CalledTool(); tool != "" { // the provider rejected the call, but it shows what the model chose
		answer.OtherCalls = append(slices.Clip(answer.OtherCalls), chat.Call{Name: tool})
	}
	l.calls.Note(calls.Reply{Text: reply.Output, Calls: answer.Calls, OtherCalls: answer.OtherCalls, Interim: reply.Interim, WasReasked: feedback != nil})

	isData := reply.Interim || end.CutOff && jsonStart.MatchString(reply.Output)
	failures := check.Ending(ctx, end, l.Wanted(feedback), isData)
	if failures == nil {
		return reply, end.Err()
	}
	isKnown := func(f validators.Failure) bool { return f.Criterion == failures[0].Criterion && !f.Advisory }
	if !slices.ContainsFunc(reply.Failures, isKnown) { // a user's own attempt may have said so already
		reply.Failures = slices.Concat(reply.Failures, failures)
	}
	return reply, nil
}

// examine judges a reply. One that is known to have failed, or is no answer, is not validated.
func (l *loop[T]) examine(ctx context.Context, q question, reply Reply) (outcome[T], error) {
	var o outcome[T]
	known := validators.Verdict{Failures: slices.Clone(reply.Failures)}
	if known.OK() {
		ofCalls, interim, err := l.calls.Examine(l.withSource(ctx))
		if err != nil {
			return o, err
		}
		known, o.interim = check.Then(known, ofCalls), interim
	}
	if o.interim {
		l.beside = reply.Output
	}
	if l.beside != "" {
		guarded, err := l.Checks.Beside(l.withSource(ctx), l.beside)
		if err != nil {
			return o, err
		}
		known = check.Then(known, guarded)
		if !guarded.OK() {
			l.calls.Accepted = nil
		}
	}
	if o.interim || !known.OK() {
		o.Verdict, o.checked = known, reply.Output
		return o, nil
	}
	outputs, err := l.outputs(ctx, q, reply.Output)
	if err != nil {
		return o, check.Broken(ctx, err)
	}
	if len(outputs) == 0 {
		o.Failures = []validators.Failure{unreadableMend(reply.Output)}
	}
	for i, output := range outputs {
		result, err := l.check(ctx, output)
		if err != nil {
			return outcome[T]{}, err
		}
		if i == 0 || result.OK() {
			o = result
		}
		if result.OK() || check.HasFinal(result.Verdict) {
			break
		}
	}
	if o.Output == "" && o.checked != reply.Output {
		o.Output = o.checked
	}
	o.Verdict = check.Then(known, o.Verdict)
	if o.OK() && l.lacksText(cmp.Or(o.Output, reply.Output)) {
		o.Failures = append(o.Failures, check.Ending(ctx, wire.Dropped{Empty: true}, nil, false)...)
	}
	return o, nil
}

// lacksText reports whether an answer is empty that must not be. Checks that only forbid would pass it.
func (l *loop[T]) lacksText(output string) bool {
	return strings.TrimSpace(output) == "" && (l.task.NeedsText || !l.Checks.Empty())
}

// check runs all the checks on an output.
func (l *loop[T]) check(ctx context.Context, output string) (outcome[T], error) {
	notes := new(ground.Notes)
	result, err := l.judge(l.noting(ctx, notes), l.Checks, output)
	return outcome[T]{Result: result, checked: output, searches: notes.Searches()}, err
}

// withSource returns the context for a check.
func (l *loop[T]) withSource(ctx context.Context) context.Context { return l.noting(ctx, nil) }

// noting is withSource for a check whose searches are to be noted.
func (l *loop[T]) noting(ctx context.Context, notes *ground.Notes) context.Context {
	inner := scope.Of(ctx)
	inner.Source, inner.Notes = l.source, notes
	inner.Request = nil // a check may ask a model, but not for the output
	return inner.In(ctx)
}
