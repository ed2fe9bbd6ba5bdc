package batch

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync"

	"github.com/tmc/langchaingo/llms"

	"github.com/redraft-go/redraft/cmd/redraft/internal/input"
	"github.com/redraft-go/redraft/cmd/redraft/internal/results"
	"github.com/redraft-go/redraft/internal/option"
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
	folder *results.Folder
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
func askAll(ctx context.Context, job Job, folder *results.Folder, todo plan) (stopped, err error) {
	var limit []retry.RunOption
	if job.TokenLimit > 0 {
		limit = append(limit, retry.WithTokenLimit(job.TokenLimit))
	}
	ctx, spent := retry.NewRun(ctx, limit...)
	a := &asker{Job: job, folder: folder, spent: spent, room: make(chan struct{}, job.Concurrency), warned: map[string]bool{}}

	a.progress = Progress{Earlier: todo.done, Total: todo.fresh + todo.failed}
	job.Progress(a.progress)

	// Inputs that met an error before come last, from where the errors last stopped a
	// run. So those that always meet one never hold up the rest.
	hasFailed := func(e results.Entry) bool {
		return e.State == results.Errored || e.State == results.Refused && !job.isHopeless(e.Report, todo.othersAnswered)
	}
	if todo.fresh > 0 {
		err = a.round(ctx, func(e results.Entry) bool { return job.isFresh(e.State) })
	}
	if err == nil && todo.failed > 0 {
		err = a.round(ctx, func(e results.Entry) bool { return hasFailed(e) && e.Line > todo.lastFailed })
	}
	if err == nil && todo.failed > 0 {
		err = a.round(ctx, hasFailed)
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
func (a *asker) round(ctx context.Context, isDue func(results.Entry) bool) error {
	defer a.workers.Wait()
	return a.folder.Each(func(e results.Entry) error {
		if e.Fault != "" || e.IsOfThisRun || !isDue(e) {
			return nil
		}
		a.room <- struct{}{}
		if a.whyStopped(ctx) != nil {
			<-a.room
			return errStop
		}
		a.workers.Go(func() {
			defer func() { <-a.room }()
			report, err := a.ask(ctx, e)
			a.count(e, report, err)
		})
		return nil
	})
}

// ask makes one call and saves its report. An error is the batch's own, never the call's.
func (a *asker) ask(ctx context.Context, e results.Entry) (*retry.Report, error) {
	prompt, err := promptFor(a.Spec, e.Input)
	if err != nil {
		return nil, err
	}
	var report *retry.Report
	opts := []middleware.ModelOption{
		retry.WithLabel(results.LabelInput, e.Key.String()),
		retry.WithLabel(results.LabelSpec, a.Spec.Fingerprint()),
		retry.WithLabel(results.LabelModel, a.ModelName),
		retry.WithObserver(retry.ObserverFunc(func(_ context.Context, e retry.Event) {
			if e.Type == retry.EventStop {
				report = e.Report
			}
		})),
	}
	opts = append(opts, a.optionsFor(e, prompt)...)
	if e.ID != nil {
		opts = append(opts, retry.WithLabel(results.LabelID, results.IDLabel(e.Input)))
	}
	earlier := &retry.Report{}
	if e.Report != nil && hasWork(e.Report) {
		earlier, opts = e.Report, append(opts, retry.WithResume(e.Report))
	}

	ctx, cancel := context.WithTimeout(ctx, a.Timeout)
	defer cancel()
	var last lastResponse
	ctx, own := retry.NewRun(context.WithValue(ctx, responseKey{}, &last))
	err = call(ctx, middleware.Model(a.Model, a.Spec, opts...), prompt, a.CallOptions)
	if report == nil {
		return nil, fmt.Errorf("%s:%d: %w", a.Inputs.Name, e.Line, err)
	}
	a.explain(report, last.Load())
	if results.StateOf(report) == results.CutShort && !hasNewVerdict(report, earlier) {
		return report, nil // the input stays as it was
	}
	if byJudge := own.Usage().TotalTokens - (report.Usage.TotalTokens - earlier.Usage.TotalTokens); byJudge > 0 {
		report.Labels[results.LabelJudgeTokens] = strconv.Itoa(results.JudgeTokens(earlier) + byJudge)
	}
	return report, a.folder.Add(e.Key, report)
}

// loopConfig returns what the spec sets of the loop.
func (j Job) loopConfig() retry.Config {
	return retry.Config{Checks: retry.Checks{}.With(j.Spec)}.Settled()
}

// optionsFor gives an input's call its source, its examples and the cascade.
func (a *asker) optionsFor(e results.Entry, prompt string) []middleware.ModelOption {
	// The prompt's own words, such as an example in it, are no source.
	texts := input.Texts(e.Sources(a.folder.Setup.Fields))
	config := a.loopConfig()
	// An input that has been edited is still scored by its correction, which is then known by the id.
	examples := config.Examples.Without(slices.Concat(texts, []string{prompt}, a.Spec.ExampleInputs(e.IDText()))...)
	options := []middleware.ModelOption{retry.WithSource(texts...), option.Set(func(c *retry.Config) { c.Examples = examples })}
	if a.RetryModel == nil {
		return options
	}
	// Where no doubt can arise, the second model gets only the answers that fail.
	config.RejectsDoubts = true
	if config.CheckDoubting() == nil {
		options = append(options, retry.RejectDoubts())
	}
	return append(options, middleware.WithRetryModel(a.RetryModel))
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

// count notes how a call ended, and whether the run should go on.
func (a *asker) count(e results.Entry, report *retry.Report, err error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if err != nil {
		if a.err == nil {
			a.err = err
		}
		return
	}
	s := results.StateOf(report)
	switch {
	case s == results.CutShort:
		a.stop(errors.New(report.Cause.Message))
		return
	case s.Finished():
		a.errorsInARow = 0
	case !isAboutInput(report):
		a.errorsInARow++
	}
	if !s.Finished() && !a.warned[report.Cause.Kind] {
		a.warned[report.Cause.Kind] = true
		a.Warn(fmt.Errorf("%s:%d: %s", a.Inputs.Name, e.Line, report.Cause))
	}
	a.progress.Done++
	if a.errorsInARow >= mostErrorsInARow && a.progress.Done < a.progress.Total {
		a.stop(fmt.Errorf("%d calls in a row ended in an error", mostErrorsInARow))
	}
	if s == results.Accepted {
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
