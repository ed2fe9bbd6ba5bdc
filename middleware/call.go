package middleware

import (
	"cmp"
	"context"
	"encoding/json"
	"time"

	"github.com/redraft-go/redraft/internal/pointer"
	"github.com/redraft-go/redraft/middleware/problem"
	"github.com/redraft-go/redraft/validators"
)

// A call keeps the books of one call to a wrapper: it fills the report, charges
// the run and tells the observers.
type call struct {
	report    *Report
	run       *Run // nil outside a run
	observers observers
}

func beginCall(ctx context.Context, c *config) (context.Context, *call) {
	run := runFrom(ctx)
	call := &call{
		report:    &Report{Kind: Kind(c.Kind), Name: c.name, Start: time.Now().UTC()},
		run:       run,
		observers: gatherObservers(c.observers, run),
	}
	if len(call.observers) > 0 {
		var described json.Marshaler
		if c.Schema != nil {
			described = c.Schema
		}
		ctx = pointer.WithSchema(ctx, described)
	}
	return call.observers.begin(ctx, call.event(EventStart)), call
}

func (c *call) event(t EventType) Event {
	return Event{Type: t, Kind: c.report.Kind, Name: c.report.Name}
}

func (c *call) waiting(ctx context.Context, wait time.Duration) {
	e := c.event(EventWait)
	e.Wait = wait
	c.observers.notify(ctx, e)
}

func (c *call) end(ctx context.Context, stop StopReason, p *problem.Problem, err error) *Report {
	c.report.Stop = stop
	c.run.keep(c.report)
	e := c.event(EventStop)
	e.Report, e.Problem, e.Err = c.report, p, err
	c.observers.notify(ctx, e)
	return c.report
}

type pendingAttempt struct {
	call   *call
	number int
	start  time.Time
	outer  *meter
	nested meter
}

func (c *call) beginAttempt(ctx context.Context) (context.Context, *pendingAttempt) {
	a := &pendingAttempt{call: c, number: len(c.report.Attempts) + 1, start: time.Now(), outer: meterFrom(ctx)}
	e := c.event(EventAttemptStart)
	e.Attempt.Number = a.number
	return c.observers.begin(ctx, e), a
}

// metered adds the usage of the wrappers called under the result to this attempt's.
func (a *pendingAttempt) metered(ctx context.Context) context.Context {
	return context.WithValue(ctx, meterKey{}, &a.nested)
}

func (a *pendingAttempt) end(ctx context.Context, reply Reply, verdict validators.Verdict, p *problem.Problem, err error) {
	// Wrappers inside this attempt have charged the run for their own tokens.
	nested := a.nested.read()
	own := reply.Usage.totalled().beyond(nested)
	attempt := Attempt{
		Number:   a.number,
		Raw:      reply.Output,
		Output:   cmp.Or(verdict.Output, reply.Output),
		Verdict:  verdict,
		Usage:    own.Add(nested),
		Duration: time.Since(a.start),
		Broken:   err != nil,
	}
	if err == nil {
		attempt.Score = score(verdict)
	}
	report := a.call.report
	report.Attempts = append(report.Attempts, attempt)
	report.Usage = report.Usage.Add(attempt.Usage)
	a.outer.add(attempt.Usage)
	a.call.run.charge(own)

	e := a.call.event(EventAttempt)
	e.Attempt, e.Usage, e.Problem, e.Err = attempt, own, p, err
	a.call.observers.notify(ctx, e)
}

func score(v validators.Verdict) float64 {
	if len(v.Scores) == 0 {
		if v.OK() {
			return 1
		}
		return 0
	}
	var sum float64
	for _, s := range v.Scores {
		sum += s.Value
	}
	return sum / float64(len(v.Scores))
}
