package retry

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/redraft-go/redraft/internal/journal"
	"github.com/redraft-go/redraft/internal/scope"
	"github.com/redraft-go/redraft/internal/wire"
	"github.com/redraft-go/redraft/middleware/problem"
	"github.com/redraft-go/redraft/validators"
)

// A call keeps the books of one call to a wrapper: it fills the report, charges
// the run and tells the observers.
type call struct {
	report    *Report
	run       *Run // nil outside a run
	observers observers
	// subject is what all the call's events have in common. It is nil if nobody observes them.
	subject *Event
	// kept is the run's copy of the report, once it has one.
	kept *Report
	// steps is the cost of the interim replies since the last attempt. The next one takes it over.
	steps cost
	// effects are those of the latest attempt, or nil.
	effects *journal.Tracker
	mask    mask
	// open is the attempt under way, or nil.
	open *pendingAttempt
}

type cost struct {
	Usage    Usage
	Duration time.Duration
}

func beginCall(ctx context.Context, config Config, task Task) (context.Context, *call) {
	if marked, paused := takePaused(ctx, task.Steps); paused != nil {
		return marked, paused
	}
	run := accountsOf(ctx).run
	c := &call{
		report:    &Report{Kind: task.Kind, Name: config.Name, Start: time.Now().UTC()},
		run:       run,
		mask:      config.Redact,
		observers: gatherObservers(config.watching.observers, run),
	}
	if c.observers != nil {
		c.subject = &Event{
			Kind: task.Kind, Name: config.Name, Schema: config.Checks.Stated(),
			Provider: task.Target.Provider, Model: task.Target.Model, offered: task.Tools.Offered,
		}
	}
	if config.Resume != nil {
		c.resume(config.Resume)
	}
	c.note(config.watching, task.Request)
	return c.observers.begin(ctx, c.event(EventStart)), c
}

func (c *call) event(t EventType) Event {
	if c.subject == nil {
		return Event{}
	}
	e := *c.subject
	e.Type, e.Labels = t, c.report.Labels
	return e
}

func (c *call) end(ctx context.Context, stop StopReason, p *problem.Problem, err error) *Report {
	c.report.Stop = stop
	c.report.Cause = c.causeOf(p, err)
	c.kept = c.run.keep(c.report, c.kept, c.mask)
	e := c.event(EventStop)
	e.Report, e.Problem, e.Err = c.report, p, err
	c.observers.notify(ctx, e, c.mask)
	return c.report
}

type pendingAttempt struct {
	call     *call
	marks    context.Context // holds the values that observers gave the attempt
	number   int
	start    time.Time
	effects  *journal.Tracker
	outer    *meter
	nested   meter
	places   []string
	doubts   []validators.Doubt
	ownWords func() []string // nil for a tool, which adds none to a request
}

func (c *call) beginAttempt(ctx context.Context) (context.Context, *pendingAttempt) {
	a := &pendingAttempt{
		call:    c,
		number:  len(c.report.Attempts) + 1,
		start:   time.Now(),
		effects: scope.Of(ctx).Effects.After(c.effects),
		outer:   accountsOf(ctx).meter,
	}
	e := c.event(EventAttemptStart)
	e.Attempt.Number = a.number
	a.marks = c.observers.begin(ctx, e)
	c.open, c.effects = a, a.effects
	return a.marks, a
}

// within returns the context for the attempt's own work. The tokens and the side
// effects of the wrappers called with it count as the attempt's; a check's do not.
func (a *pendingAttempt) within(ctx context.Context) context.Context {
	inner := scope.Of(ctx)
	inner.Budget, inner.Effects = accounts{run: a.call.run, meter: &a.nested}, a.effects
	inner.Source, inner.Notes = nil, nil // a check may call a wrapper, whose own work is no check
	inner.Request = nil                  // an enclosing loop's schema is not that of this attempt's requests
	if a.ownWords != nil {
		inner.OwnWords = append(slices.Clip(inner.OwnWords), a.ownWords)
	}
	return inner.In(ctx)
}

func (a *pendingAttempt) end(ctx context.Context, reply Reply, verdict validators.Verdict, p *problem.Problem, err error) {
	// Wrappers inside this attempt have charged the run for their own tokens.
	nested := a.nested.read()
	own := reply.Usage.totalled().beyond(nested)
	usage := own.Add(nested)
	a.outer.add(usage)
	a.call.run.charge(own)
	a.call.open = nil

	target := cmp.Or(wire.Target{Provider: reply.Provider, Model: reply.Model}, a.nested.lastTarget())
	a.outer.noteTarget(target)

	steps := a.call.steps
	attempt := Attempt{
		Number:     a.number,
		Provider:   target.Provider,
		Model:      target.Model,
		Places:     a.places,
		Raw:        reply.Output,
		Output:     cmp.Or(verdict.Output, reply.Output),
		Verdict:    verdict,
		Doubts:     a.doubts,
		Usage:      usage.Add(steps.Usage),
		Duration:   time.Since(a.start) + steps.Duration,
		Broken:     err != nil,
		SideEffect: a.effects.Happened(),
	}
	if err == nil {
		attempt.Score = score(verdict)
	}
	a.call.steps = cost{}
	report := a.call.report
	report.Attempts = append(report.Attempts, attempt)
	report.Usage = report.Usage.Add(usage)

	e := a.call.event(EventAttempt)
	e.Attempt, e.Usage, e.Problem, e.Err = attempt, own.Add(a.nested.readUntold()), p, err
	a.call.observers.notify(ctx, e, a.call.mask)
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
