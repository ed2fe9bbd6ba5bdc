package batch

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"strconv"
	"sync"

	"github.com/tmc/langchaingo/llms"

	"github.com/redraft-go/redraft/internal/text/quote"
	"github.com/redraft-go/redraft/middleware"
	"github.com/redraft-go/redraft/middleware/retry"
)

// mostErrorsInARow stops a run whose key, model or server is at fault, and not its inputs.
const mostErrorsInARow = 20

// errStop ends a walk over the plan.
var errStop = errors.New("no more inputs are to be asked about")

// An asker is one run's work on the model.
type asker struct {
	Job
	past *journal
	// spent counts the tokens, and holds their limit.
	spent   *retry.Run
	workers sync.WaitGroup
	room    chan struct{}

	mu           sync.Mutex
	progress     Progress
	errorsInARow int
	warned       map[string]bool // by the kind of cause
	// stopped is why no more calls begin, and err a failure of the journal.
	stopped, err error
}

// askAll returns why it stopped early, if it did.
func askAll(ctx context.Context, job Job, todo *plan, past *journal) (stopped, err error) {
	var limit []retry.RunOption
	if job.TokenLimit > 0 {
		limit = append(limit, retry.WithTokenLimit(job.TokenLimit))
	}
	ctx, spent := retry.NewRun(ctx, limit...)
	a := &asker{Job: job, past: past, spent: spent, room: make(chan struct{}, job.Concurrency), warned: map[string]bool{}}

	// Inputs that met an error before come last, so that those which always do never hold up the rest.
	isNew := func(s state) bool { return s == unasked || s == cutShort || s == rejected && job.RetryDead }
	isErrored := func(s state) bool { return s == errored }
	for s, count := range todo.states {
		if isNew(s) || isErrored(s) {
			a.progress.Total += count
		} else {
			a.progress.Earlier += count
		}
	}
	job.Progress(a.progress)
	err = a.round(ctx, todo, isNew)
	if err == nil && todo.states[errored] > 0 {
		err = a.round(ctx, todo, isErrored)
	}
	if errors.Is(err, errStop) {
		err = nil
	}
	return a.whyStopped(ctx), errors.Join(err, a.err)
}

func (a *asker) whyStopped(ctx context.Context) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return errors.Join(a.stopped, a.err)
}

// round asks about each input that was in a due state before this run.
func (a *asker) round(ctx context.Context, todo *plan, isDue func(state) bool) error {
	defer a.workers.Wait()
	return todo.each(func(it item) error {
		if it.Fault != "" {
			return nil
		}
		e, err := a.past.find(it.Key)
		isOfThisRun := e.state != unasked && e.offset >= a.past.earlierBytes
		if err != nil || isOfThisRun || !isDue(e.state) {
			return err
		}
		a.room <- struct{}{}
		if a.whyStopped(ctx) != nil {
			<-a.room
			return errStop
		}
		a.workers.Go(func() {
			defer func() { <-a.room }()
			report, err := a.ask(ctx, it, e)
			a.count(it, e, report, err)
		})
		return nil
	})
}

// ask makes one call and saves its report. An error is the batch's own, never the call's.
func (a *asker) ask(ctx context.Context, it item, before entry) (*retry.Report, error) {
	const idBytes = 200
	in, err := readInput(a.Spec, it.Text)
	if err != nil {
		return nil, err
	}
	var report *retry.Report
	opts := []middleware.ModelOption{
		retry.WithLabel(labelInput, hex.EncodeToString(it.Key[:])),
		retry.WithLabel(labelSpec, a.Spec.Fingerprint()),
		retry.WithLabel(labelModel, a.ModelName),
		retry.WithObserver(retry.ObserverFunc(func(_ context.Context, e retry.Event) {
			if e.Type == retry.EventStop {
				report = e.Report
			}
		})),
	}
	if in.id != nil {
		opts = append(opts, retry.WithLabel(labelID, quote.Clip(in.idText(), idBytes)))
	}
	earlier := &retry.Report{}
	if before.state != unasked {
		saved, err := a.past.report(before)
		if err != nil {
			return nil, err
		}
		if hasWork(saved) {
			earlier, opts = saved, append(opts, retry.WithResume(saved))
		}
	}

	ctx, cancel := context.WithTimeout(ctx, a.Timeout)
	defer cancel()
	ctx, own := retry.NewRun(ctx)
	err = call(ctx, middleware.Model(a.Model, a.Spec, opts...), in.prompt, a.CallOptions)
	if report == nil {
		return nil, fmt.Errorf("%s:%d: %w", a.InputsName, it.Line, err)
	}
	if stateOf(report) == cutShort && !hasNewVerdict(report, earlier) {
		return report, nil // the input stays as it was
	}
	if byJudge := own.Usage().TotalTokens - (report.Usage.TotalTokens - earlier.Usage.TotalTokens); byJudge > 0 {
		report.Labels[labelJudgeTokens] = strconv.Itoa(judgeTokens(earlier) + byJudge)
	}
	return report, a.past.add(it.Key, report)
}

// call keeps a client that panics on one odd response from ending the batch. The report has the cause.
func call(ctx context.Context, llm llms.Model, prompt string, options []llms.CallOption) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the call panicked: %v", cause)
		}
	}()
	_, err = llms.GenerateFromSinglePrompt(ctx, llm, prompt, options...)
	return err
}

// hasWork reports whether a report holds a verdict or a cost, which a new call would lose.
func hasWork(r *retry.Report) bool { return verdicts(r) > 0 || r.Usage.TotalTokens > 0 }

func hasNewVerdict(r, earlier *retry.Report) bool { return verdicts(r) > verdicts(earlier) }

func verdicts(r *retry.Report) int {
	n := 0
	for _, attempt := range r.Attempts {
		if !attempt.Broken {
			n++
		}
	}
	return n
}

func judgeTokens(r *retry.Report) int {
	n, _ := strconv.Atoi(r.Labels[labelJudgeTokens]) // none is zero
	return n
}

// count notes how a call ended, and whether the run should go on.
func (a *asker) count(it item, before entry, report *retry.Report, err error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if err != nil {
		if a.err == nil {
			a.err = err
		}
		return
	}
	s := stateOf(report)
	switch {
	case s == cutShort:
		a.stop(errors.New(report.Cause.Message))
		return
	case s != errored:
		a.errorsInARow = 0
	case before.state != errored:
		a.errorsInARow++
	}
	if s == errored && !a.warned[report.Cause.Kind] {
		a.warned[report.Cause.Kind] = true
		a.Warn(fmt.Errorf("%s:%d: %s", a.InputsName, it.Line, report.Cause))
	}
	if a.errorsInARow >= mostErrorsInARow {
		a.stop(fmt.Errorf("%d calls in a row ended in an error", mostErrorsInARow))
	}
	a.progress.Done++
	if s == accepted {
		a.progress.Accepted++
	}
	a.progress.Tokens = a.spent.Usage().TotalTokens
	a.Progress(a.progress)
}

func (a *asker) stop(reason error) {
	if a.stopped == nil {
		a.stopped = reason
	}
}
