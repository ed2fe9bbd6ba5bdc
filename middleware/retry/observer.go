package retry

import (
	"bytes"
	"context"
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/redraft-go/redraft/internal/chat"
	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/internal/text/quote"
	"github.com/redraft-go/redraft/middleware/problem"
	"github.com/redraft-go/redraft/schema"
)

// An Observer sees what wrappers do. Observe runs on the caller's goroutine, so
// it must be quick and safe for concurrent use. It gets its own copy of each
// event, and a panic in it is ignored. The one exception is the EventStop of an
// agent that its executor left unfinished, which comes when the context ends.
//
// Events hold the model's text. reports.LogObserver and otelredraft leave it out.
type Observer interface {
	Observe(ctx context.Context, e Event)
}

// A ContextObserver also marks the context of each call and attempt, as a
// tracer does. Begin runs before Observe for EventStart and EventAttemptStart.
// The values in its result reach all the work inside that call or attempt, and
// the event that ends it. Its deadline and cancellation are ignored.
type ContextObserver interface {
	Observer
	Begin(ctx context.Context, e Event) context.Context
}

// ObserverFunc makes an Observer of a function.
type ObserverFunc func(ctx context.Context, e Event)

// Observe calls f.
func (f ObserverFunc) Observe(ctx context.Context, e Event) { f(ctx, e) }

// EventType says what happened. Later releases may add more.
type EventType string

// A call's events come in this order, with the middle three once per attempt.
// Each tool step of an agent is told as an attempt, under the number of the one that it leads to.
const (
	EventStart        EventType = "start"
	EventAttemptStart EventType = "attempt_start"
	EventAttempt      EventType = "attempt" // an attempt ended, with its verdict and repairs
	EventWait         EventType = "wait"    // a tool is about to wait before its retry
	EventStop         EventType = "stop"
)

// An Event is one step of a call to a wrapper.
type Event struct {
	Type EventType
	Kind Kind
	// Name is the tool's name, or the one given by WithName.
	Name string
	// Provider and Model say who the call's first attempt asks, as far as that is known beforehand.
	Provider, Model string
	// Schema describes the output, or a tool's input. It is nil if nothing does.
	Schema *schema.Schema
	// Labels are those of WithLabel.
	Labels map[string]string
	// Attempt is set for EventAttempt. EventAttemptStart has only its Number.
	Attempt Attempt
	// Usage, for EventAttempt, is the part of the attempt's usage that no
	// wrapper inside it has reported. Summing it counts each token once.
	Usage Usage
	// Problem is a tool's failure, for EventAttempt and EventStop.
	Problem *problem.Problem
	// Wait is set for EventWait.
	Wait time.Duration
	// Report is set for EventStop.
	Report *Report
	// Err is the error that ended the attempt or the call.
	Err error

	// offered are the tools whose calls are checked. A failure's path may be in their arguments.
	offered []chat.Tool
}

// PublicPath stars a failure's path at its indexes, and at every key that neither the event's Schema
// nor an offered tool names. Such a key was written by the model, so it is not for a log or a label.
func (e Event) PublicPath(path string) string {
	var document []byte
	if e.Schema != nil {
		document, _ = e.Schema.MarshalJSON() // without a document, every key is starred
	}
	return jsontree.StarSteps(jsontree.StarIndexes(path), func(step string) bool {
		key := []byte(quote.String(jsontree.UnescapeKey(step)))
		names := func(tool chat.Tool) bool { return bytes.Contains(tool.Parameters, key) }
		return !bytes.Contains(document, key) && !slices.ContainsFunc(e.offered, names)
	})
}

func (e Event) clone() Event {
	e.Labels = maps.Clone(e.Labels)
	e.Attempt = e.Attempt.clone()
	if e.Report != nil {
		e.Report = e.Report.clone()
	}
	if e.Problem != nil {
		cause := e.Problem.Cause
		e.Problem = problem.From(e.Problem) // a deep copy
		e.Problem.Cause = cause
	}
	if rejected, ok := e.Err.(*RejectedError); ok && rejected != nil && rejected.Report != nil { //nolint:errorlint // only a bare one can be rebuilt
		e.Err = &RejectedError{Report: rejected.Report.clone()}
	}
	return e
}

type observers []Observer

// gatherObservers lists each observer once, though it be set on wrapper and run.
func gatherObservers(own []Observer, run *Run) observers {
	var all observers
	add := func(more []Observer) {
		for _, o := range more {
			if !reflect.ValueOf(o).Comparable() || !slices.Contains(all, o) {
				all = append(all, o)
			}
		}
	}
	add(own)
	for ; run != nil; run = run.parent {
		add(run.watching.observers)
	}
	return all
}

func (all observers) notify(ctx context.Context, e Event, m mask) {
	for _, o := range all {
		ignoringPanic(func() {
			own := e.clone()
			m.event(&own)
			o.Observe(ctx, own)
		})
	}
}

func (all observers) begin(ctx context.Context, e Event) context.Context {
	for _, o := range all {
		if marker, ok := o.(ContextObserver); ok {
			ignoringPanic(func() {
				if marked := marker.Begin(ctx, e.clone()); marked != nil {
					ctx = markedContext{Context: ctx, marks: context.WithoutCancel(marked)}
				}
			})
		}
	}
	all.notify(ctx, e, nil) // it holds no text
	return ctx
}

// markedContext takes values from an observer, and all else from the caller.
type markedContext struct {
	context.Context
	marks context.Context
}

func (c markedContext) Value(key any) any {
	if v := c.marks.Value(key); v != nil {
		return v
	}
	return c.Context.Value(key)
}

func ignoringPanic(f func()) {
	defer func() { _ = recover() }()
	f()
}
