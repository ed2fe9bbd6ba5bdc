package langchain

import (
	"context"
	"slices"

	"github.com/tmc/langchaingo/agents"
	"github.com/tmc/langchaingo/callbacks"
	"github.com/tmc/langchaingo/chains"
	"github.com/tmc/langchaingo/llms"

	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/internal/lcclient"
)

// liveKey is the input by which a wrapper tells the tool agent that it streams live.
const liveKey = "redraft:live"

// An outlet stands between one step of the tool agent and its caller's streaming callbacks.
type outlet struct {
	*lcclient.Gate
	// options set the callbacks of the step's requests.
	options []llms.CallOption
	// holdsChunks means that the gate has the answer in the pieces in which it came.
	holdsChunks bool
}

func (a *toolAgent) newOutlet(callOptions []llms.CallOption, inputs map[string]string) *outlet {
	call := lcclient.CallOptions(slices.Concat(a.config.CallOptions, callOptions))
	// A live wrapper's own gate discards what turns out to be no part of the answer.
	settings := lcclient.Streaming{Live: inputs[liveKey] != ""}
	o := &outlet{Gate: lcclient.NewGate(call, settings)}

	o.options = []llms.CallOption{llms.WithStreamingFunc(nil), llms.WithStreamingReasoningFunc(nil)}
	if a.losesSignatures(call) {
		return o
	}
	o.options = append(o.options, o.Options()...)
	o.holdsChunks = !settings.Live
	if take := lcclient.CallOptions(o.options).StreamingFunc; take != nil && settings.Live {
		o.options = append(o.options, llms.WithStreamingFunc(func(ctx context.Context, chunk []byte) error {
			if len(chunk) == 0 || isCallDelta(chunk) {
				return nil
			}
			return take(ctx, chunk)
		}))
	}
	return o
}

// losesSignatures reports whether a streamed response may come without the signatures of its thinking.
func (a *toolAgent) losesSignatures(call llms.CallOptions) bool {
	switch a.client {
	case "anthropic":
		return !lcclient.RestoresSignatures(a.model)
	case "bedrock":
		return true
	case "": // it may be either of them, behind a decorator
		thinking := llms.GetThinkingConfig(&call)
		return thinking != nil && thinking.Mode != llms.ThinkingModeNone
	}
	return false
}

// isCallDelta matches a part of a tool call, which OpenAI's client hands to the callback for text.
func isCallDelta(chunk []byte) bool {
	return chunk[0] == '[' && jsontree.Unambiguous(string(chunk)).At("/0/function/arguments") != nil
}

// deliver leaves the callbacks holding the answer.
func (o *outlet) deliver(ctx context.Context, answer string) error {
	if o.holdsChunks {
		return o.Release(ctx)
	}
	return o.Accept(ctx, answer)
}

// A gate holds back a chain's or an agent's stream. options route an attempt through it.
type gate struct {
	*lcclient.Gate
	options []chains.ChainCallOption
}

func newGate(a agents.Agent, options []chains.ChainCallOption, s lcclient.Streaming) gate {
	call, t := lcclient.CallOptions(chains.GetLLMCallOptions(options...)), traitsOf(a)
	switch {
	case call.StreamingFunc != nil:
	case t.handler != nil:
		call.StreamingFunc = func(ctx context.Context, chunk []byte) error {
			if !s.Live && t.label != "" && waitsForLabel(t.handler) {
				t.handler.HandleStreamingFunc(ctx, []byte(t.label))
			}
			t.handler.HandleStreamingFunc(ctx, chunk)
			return nil
		}
	default:
		call.StreamingFunc = t.stream
	}
	g := gate{Gate: lcclient.NewGate(call, s), options: options}
	if held := lcclient.CallOptions(g.Options()).StreamingFunc; held != nil {
		g.options = append(slices.Clip(options), chains.WithStreamingFunc(held))
	}
	return g
}

// waitsForLabel reports whether the handler shows only what follows the answer's label.
func waitsForLabel(h callbacks.Handler) bool {
	switch h := h.(type) {
	case *callbacks.AgentFinalStreamHandler:
		return true
	case callbacks.CombiningHandler:
		return slices.ContainsFunc(h.Callbacks, waitsForLabel)
	}
	return false
}
