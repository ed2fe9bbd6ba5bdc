package retry

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/redraft-go/redraft/internal/scope"
)

// longestPause bounds the memory held for an agent whose executor never comes back.
const longestPause = time.Hour

// resume takes over the attempts of an earlier report.
func (c *call) resume(earlier *Report) {
	own := earlier.clone()
	own.Kind, own.Name = c.report.Kind, c.report.Name
	own.Salvaged, own.Cause, own.findings = nil, Cause{}, findings{}
	for i := range own.Attempts {
		own.Attempts[i].Number = i + 1 // a report from a file may number them otherwise
	}
	c.report = own
	c.reopen()
}

// checkResumable refuses to go on from an attempt that had a side effect, which
// the stop reason hides if the cap or an error came first. An agent resumes its
// own steps, and guards them itself.
func (c Config) checkResumable(task Task) error {
	if c.Resume == nil || c.Idempotent || task.Steps != nil {
		return nil
	}
	if slices.ContainsFunc(c.Resume.Attempts, func(a Attempt) bool { return a.SideEffect }) {
		return errors.New("redraft: WithResume: that call ran a tool that is not Idempotent, and another attempt could repeat it")
	}
	return nil
}

// reopen takes back an interim reply. It was a step towards the next attempt,
// and no attempt of its own, so it does not count towards the cap.
func (c *call) reopen() {
	if r := c.report; r.Stop == StopInterim && len(r.Attempts) > 0 {
		c.steps = cost{r.last().Usage, r.last().Duration}
		r.Attempts = r.Attempts[:len(r.Attempts)-1]
	}
	c.report.Stop = ""
}

// A pausedCall waits for an agent's next step.
type pausedCall struct {
	*call
	marks context.Context // holds the values that observers gave the call
	// claim reports false if the call has already been ended as abandoned.
	claim func() bool
}

// pause leaves the call open while an executor runs the agent's tools.
//
// An executor never tells its agent that it has given up, as it does after a
// tool's error. So the run gets the report as it stands, to be replaced later,
// and the observers get it when ctx ends or the pause has lasted too long.
func (c *call) pause(ctx context.Context, steps *Steps) *Report {
	c.report.Stop = StopInterim
	if c.run == nil && len(c.observers) == 0 {
		return c.report
	}
	c.kept = c.run.keep(c.report, c.kept, c.mask)
	soFar := c.report.clone()

	waiting, cancel := context.WithTimeout(ctx, longestPause)
	stored := make(chan struct{})
	stop := context.AfterFunc(waiting, func() {
		<-stored
		steps.Paused.Delete(steps.ID)
		c.end(ctx, StopInterim, nil, nil)
	})
	claim := func() bool {
		defer cancel()
		return stop()
	}
	steps.Paused.Store(steps.ID, &pausedCall{call: c, marks: ctx, claim: claim})
	close(stored)
	return soFar
}

// takePaused returns the call that these steps belong to, or nil if none is waiting.
func takePaused(ctx context.Context, steps *Steps) (context.Context, *call) {
	if steps == nil {
		return ctx, nil
	}
	held, _ := steps.Paused.LoadAndDelete(steps.ID)
	paused, ok := held.(*pausedCall)
	if !ok || !paused.claim() {
		return ctx, nil
	}
	if paused.run != accountsOf(ctx).run { // the steps were taken to another run, which must pay for the rest
		paused.end(paused.marks, StopInterim, nil, nil)
		return ctx, nil
	}
	paused.reopen()
	if len(paused.observers) == 0 {
		return ctx, paused.call
	}
	// A later step gets the values that observers gave the first, but keeps its own scope.
	return scope.Of(ctx).In(markedContext{Context: ctx, marks: context.WithoutCancel(paused.marks)}), paused.call
}
