package middleware

import (
	"context"
	"errors"
	"iter"

	"github.com/tmc/langchaingo/llms"

	"github.com/redraft-go/redraft/internal/compiled"
	"github.com/redraft-go/redraft/internal/lcclient"
	"github.com/redraft-go/redraft/internal/option"
	"github.com/redraft-go/redraft/middleware/retry"
)

// A Partial is a value as far as the model has written it.
type Partial[T any] struct {
	// Value shares no changeable memory with any other, so it may be kept, changed
	// or handed to another goroutine. What has not arrived is zero.
	Value T
	// Done marks the last value, which is the only one that has been checked.
	Done bool
	// Attempt counts from 1. If it rises before Done, the model has started again.
	Attempt int
}

// Stream is GenerateContent, with the value shown as it grows. The sequence ends
// with a Partial that is Done, or else with an error and the zero Partial. Each
// range over it makes a call of its own, and leaving the loop cancels that call
// and waits for it to return.
//
// Free text grows by whole characters. A number, an enum word, a date or any other
// text of a set form appears only when it is complete and fits its schema. Nothing
// is shown during a mend: its places change in the last value. A client that does
// not stream gives only that one.
//
// Values before the last have passed no validator. Show them, but do not act on them.
func Stream[T any](ctx context.Context, llm llms.Model, messages []llms.MessageContent, opts ...ModelOption) iter.Seq2[Partial[T], error] {
	return func(yield func(Partial[T], error) bool) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		call := &streamedCall[T]{events: make(chan streamEvent), ended: make(chan struct{})}
		m, err := typedModel[T](llm, option.ListOf(opts).With(option.Set(func(s *lcclient.GateSettings) { s.Tap = call.tap })))
		if err != nil {
			yield(Partial[T]{}, err)
			return
		}
		// Some clients call back on a goroutine of their own, where the body of the
		// caller's loop must not run. So the call gets one, and that body stays here.
		go call.run(ctx, m, messages)
		defer call.stop(cancel)

		view := &preview[T]{parts: compiled.Of(m.checks.Schema), yield: yield}
		if view.follow(ctx, call.events, call.ended) && call.panicked == nil {
			yield(call.result, call.err)
		}
	}
}

// A streamEvent is a chunk of text, or the start of an attempt, or its end.
type streamEvent struct {
	text  string
	start *attemptStart
	end   bool
}

type attemptStart struct {
	number int
	isMend bool
}

// A streamedCall is the loop, run on a goroutine of its own.
type streamedCall[T any] struct {
	events chan streamEvent
	ended  chan struct{}

	// These may be read once ended is closed.
	result   Partial[T]
	err      error
	panicked any
}

func (c *streamedCall[T]) run(ctx context.Context, m *model, messages []llms.MessageContent) {
	defer close(c.ended)
	defer func() { c.panicked = recover() }()
	c.err = errors.New("redraft: the model's goroutine exited") // stands after a runtime.Goexit

	attempts := 0
	value, report, err := generateValue[T](ctx, m, messages, func(ask attemptFunc) attemptFunc {
		return func(ctx context.Context, feedback *retry.Feedback) (retry.Reply, error) {
			attempts++
			if err := c.send(ctx, streamEvent{start: &attemptStart{number: attempts, isMend: isMend(feedback)}}); err != nil {
				return retry.Reply{}, err
			}
			reply, err := ask(ctx, feedback)
			if err != nil {
				return reply, err
			}
			return reply, c.send(ctx, streamEvent{end: true})
		}
	})
	c.err = err
	if err == nil {
		best, _ := report.Best()
		c.result = Partial[T]{Value: value, Done: true, Attempt: best.Number}
	}
}

func (c *streamedCall[T]) tap(ctx context.Context, text []byte) error {
	return c.send(ctx, streamEvent{text: string(text)})
}

// send waits until the event is taken, so a slow reader slows the request, and nothing piles up.
func (c *streamedCall[T]) send(ctx context.Context, e streamEvent) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	select {
	case c.events <- e:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	case <-c.ended: // a client that calls back after it has returned
		return context.Canceled
	}
}

// stop ends the call, and raises its panic where the caller can recover from it.
func (c *streamedCall[T]) stop(cancel context.CancelFunc) {
	cancel()
	for {
		select {
		case <-c.events: // from a client that calls back with a context of its own
		case <-c.ended:
			if c.panicked != nil {
				panic(c.panicked)
			}
			return
		}
	}
}
