package middleware

import (
	"context"
	"errors"
	"iter"

	"github.com/tmc/langchaingo/llms"

	"github.com/redraft-go/redraft/internal/graph/compiled"
	"github.com/redraft-go/redraft/internal/lcclient"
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
// not stream gives only that one, and so does a call with a validators.Final guard.
//
// Values before the last have passed no validator. Show them, but do not act on them.
//
// Nothing is shown of reasoning, a fence or a short lead-in. A value in the middle of a sentence,
// or after over 300 bytes of prose, may be a draft, and comes only as the last value. Where the
// chat template opens the reasoning, nothing marks it until it ends, so a draft at its start is
// shown until the answer replaces it.
//
// A type that decodes itself and a fixed-size array are zero until they are complete. A variant is
// nil until its tag has come, and a default is only in the last value.
//
// Each value is decoded from all the text so far. To keep the work linear, chunks are joined once a
// reply has cost 512 KiB plus 16 times its length. After that a value is made whenever the work has
// rested 20 times as long as the last one took. Mistral's client ignores cancellation until its
// next chunk.
func Stream[T any](ctx context.Context, llm llms.Model, messages []llms.MessageContent, opts ...ModelOption) iter.Seq2[Partial[T], error] {
	return func(yield func(Partial[T], error) bool) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		call := &streamedCall[T]{events: make(chan streamEvent), ended: make(chan struct{})}
		m := typedModel[T](llm, opts)
		// Some clients call back on a goroutine of their own, where the body of the
		// caller's loop must not run. So the call gets one, and that body stays here.
		go call.run(ctx, m, messages)
		defer call.stop(cancel)

		view := &preview[T]{parts: compiled.Of(m.Config.Checks.Schema), yield: yield}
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

// A streamedCall is the loop, run on a goroutine of its own. It is the lcclient.Watcher of its attempts.
type streamedCall[T any] struct {
	events chan streamEvent
	ended  chan struct{}

	// These may be read once ended is closed.
	result   Partial[T]
	err      error
	panicked any
}

func (c *streamedCall[T]) run(ctx context.Context, m *lcclient.Model, messages []llms.MessageContent) {
	defer close(c.ended)
	defer func() { c.panicked = recover() }()
	c.err = errors.New("redraft: the model's goroutine exited") // stands after a runtime.Goexit

	_, result, err := lcclient.Generate[T](ctx, m, lcclient.Call{Messages: messages, NeedsValue: true, Watcher: c})
	c.err = err
	if err == nil {
		best, _ := result.Report.Best()
		c.result = Partial[T]{Value: result.Value, Done: true, Attempt: best.Number}
	}
}

func (c *streamedCall[T]) Start(ctx context.Context, attempt int, isMend bool) error {
	return c.send(ctx, streamEvent{start: &attemptStart{number: attempt, isMend: isMend}})
}

func (c *streamedCall[T]) Text(ctx context.Context, chunk []byte) error {
	return c.send(ctx, streamEvent{text: string(chunk)})
}

func (c *streamedCall[T]) End(ctx context.Context) error { return c.send(ctx, streamEvent{end: true}) }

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
