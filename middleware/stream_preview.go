package middleware

import (
	"context"
	"reflect"
	"strings"
	"time"

	"github.com/redraft-go/redraft/internal/graph/compiled"
	"github.com/redraft-go/redraft/internal/jsontree"
)

// A preview makes partial values of the events of a streamed call.
type preview[T any] struct {
	parts *compiled.Parts
	yield func(Partial[T], error) bool

	// These belong to the current attempt.
	attempt attemptStart
	text    strings.Builder
	read    int             // how much of the text has been looked at
	shown   *jsontree.Value // the latest value, or nil
	pace    pace
}

// follow yields partial values until the call has ended. It reports false if the caller left.
func (p *preview[T]) follow(ctx context.Context, events <-chan streamEvent, ended <-chan struct{}) bool {
	// The timer shows text that had to wait, should the model pause after it.
	timer := time.NewTimer(0)
	defer timer.Stop()
	for {
		var event streamEvent
		select {
		case <-ended:
			return true
		case <-timer.C:
		case event = <-events:
			p.take(event)
		}
		if p.read == p.text.Len() {
			continue
		}
		if wait := p.pace.wait(p.text.Len()); wait > 0 && !event.end {
			timer.Reset(wait)
			continue
		}
		if !p.show(ctx) {
			return false
		}
	}
}

func (p *preview[T]) take(event streamEvent) {
	if event.start != nil {
		*p = preview[T]{parts: p.parts, yield: p.yield, attempt: *event.start}
	}
	// The answer to a mend is not the value, and a longer reply will be rejected.
	if !p.attempt.isMend && p.text.Len() <= jsontree.MaxBytes {
		p.text.WriteString(event.text)
	}
}

// show yields the value of the text so far, if it is new. It reports false if the caller left.
func (p *preview[T]) show(ctx context.Context) bool {
	var value T
	start := time.Now()
	shown := p.parts.Preview(ctx, p.text.String(), p.shown, reflect.ValueOf(&value).Elem())
	p.read = p.text.Len()
	p.pace.made(p.read, start)
	if shown == nil {
		return true
	}
	p.shown = shown
	return p.yield(Partial[T]{Value: value, Attempt: p.attempt.number}, nil)
}
