package lcclient

import (
	"bytes"
	"context"
	"errors"
	"sync"

	"github.com/tmc/langchaingo/llms"
)

// Streaming says how a wrapper streams its answer.
type Streaming struct {
	// Live passes chunks on as they come, and has Discard called when they turn out void.
	Live    bool
	Discard func(context.Context) error
}

// A Gate stands between one call's attempts and its caller's callbacks. By
// default it holds every chunk until the verdict. When live, it lets them
// through and signals when what was shown must be discarded.
type Gate struct {
	text      func(ctx context.Context, chunk []byte) error
	reasoning func(ctx context.Context, reasoningChunk, chunk []byte) error
	live      bool
	discard   func(context.Context) error
	// tap, if set, gets the text of every attempt as it comes, beside any callbacks.
	tap func(ctx context.Context, text []byte) error

	mu     sync.Mutex // some clients call back on their own goroutine
	chunks []chunk
}

type chunk struct {
	toReasoning     bool
	reasoning, text []byte
}

// NewGate returns a gate for the callbacks in call, which may have none.
func NewGate(call llms.CallOptions, s Streaming) *Gate {
	return &Gate{text: call.StreamingFunc, reasoning: call.StreamingReasoningFunc, live: s.Live, discard: s.Discard}
}

// CallOptions returns what the options set.
func CallOptions(options []llms.CallOption) llms.CallOptions {
	if len(options) == 0 { // without allocating
		return llms.CallOptions{}
	}
	var call llms.CallOptions
	for _, set := range options {
		set(&call)
	}
	return call
}

// hasCallback reports whether the caller has any.
func (g *Gate) hasCallback() bool { return g.text != nil || g.reasoning != nil }

// Options returns the call options that route an attempt through the gate.
func (g *Gate) Options() []llms.CallOption {
	var options []llms.CallOption
	if g.text != nil || g.tap != nil {
		options = append(options, llms.WithStreamingFunc(g.takeText))
	}
	if g.reasoning != nil {
		options = append(options, llms.WithStreamingReasoningFunc(func(ctx context.Context, reasoning, text []byte) error {
			return g.take(ctx, chunk{toReasoning: true, reasoning: bytes.Clone(reasoning), text: bytes.Clone(text)})
		}))
	}
	return options
}

func (g *Gate) takeText(ctx context.Context, text []byte) error {
	if g.tap != nil {
		if err := g.tap(ctx, text); err != nil {
			return err
		}
	}
	if g.text == nil {
		return nil
	}
	return g.take(ctx, chunk{text: bytes.Clone(text)})
}

func (g *Gate) take(ctx context.Context, c chunk) error {
	g.mu.Lock()
	g.chunks = append(g.chunks, c)
	g.mu.Unlock()
	if !g.live {
		return nil
	}
	return g.send(ctx, c)
}

func (g *Gate) send(ctx context.Context, chunks ...chunk) error {
	for _, c := range chunks {
		var err error
		switch {
		case c.toReasoning && g.reasoning != nil:
			err = g.reasoning(ctx, c.reasoning, c.text)
		case !c.toReasoning && g.text != nil:
			err = g.text(ctx, c.text)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (g *Gate) drain() []chunk {
	g.mu.Lock()
	defer g.mu.Unlock()
	chunks := g.chunks
	g.chunks = nil
	return chunks
}

// Discard forgets the current attempt. If any of it was shown, the caller is told.
func (g *Gate) Discard(ctx context.Context) error {
	if len(g.drain()) == 0 || !g.live || g.discard == nil {
		return nil
	}
	return g.discard(ctx)
}

// Release delivers the current attempt as it came.
func (g *Gate) Release(ctx context.Context) error {
	if g.live {
		return nil
	}
	return g.send(ctx, g.drain()...)
}

// Accept leaves the callbacks holding exactly text, after the current attempt's reasoning.
func (g *Gate) Accept(ctx context.Context, text string) error {
	if !g.hasCallback() {
		return nil
	}
	var shown, shownBeside []byte
	var chunks []chunk
	g.mu.Lock()
	for _, c := range g.chunks {
		if !c.toReasoning {
			shown = append(shown, c.text...)
			continue
		}
		// OpenAI's client also hands the answer to the reasoning callback.
		shownBeside = append(shownBeside, c.text...)
		if len(c.reasoning) > 0 {
			chunks = append(chunks, chunk{toReasoning: true, reasoning: c.reasoning})
		}
	}
	g.mu.Unlock()

	besideIsRight := len(shownBeside) == 0 || string(shownBeside) == text
	alreadyShown := string(shown) == text || g.text == nil && besideIsRight
	if g.live && alreadyShown {
		return nil
	}
	if err := g.Discard(ctx); err != nil {
		return err
	}
	if len(shownBeside) > 0 {
		chunks = append(chunks, chunk{toReasoning: true, text: []byte(text)})
	}
	return g.send(ctx, append(chunks, chunk{text: []byte(text)})...)
}

// Abandon discards the current attempt of a call that ends in err, and returns err.
func (g *Gate) Abandon(ctx context.Context, err error) error {
	if discardErr := g.Discard(ctx); discardErr != nil {
		return errors.Join(err, discardErr)
	}
	return err
}
