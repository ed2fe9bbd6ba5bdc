package middleware

import (
	"cmp"
	"context"
	"slices"

	"github.com/tmc/langchaingo/tools"

	"github.com/redraft-go/redraft/internal/effect"
	"github.com/redraft-go/redraft/internal/prompt"
	"github.com/redraft-go/redraft/schema"
	"github.com/redraft-go/redraft/validators"
)

// Tool returns t with its errors and panics turned into problems, which come
// back as the result, with a nil error, so that an agent goes on. The caller's
// own cancellation, a broken validator and a hook's error stay Go errors.
//
// A failed call is repeated, once by default, only if the failure is retryable
// and t is Idempotent or its error says that nothing ran.
//
// Wrapping a wrapped tool merges the two: the outer options win, and retries do
// not multiply. The result has an Unwrap() tools.Tool method.
func Tool(t tools.Tool, opts ...ToolOption) tools.Tool {
	return newTool(t, opts)
}

// Tools applies Tool to each of ts, and returns a new slice.
func Tools(ts []tools.Tool, opts ...ToolOption) []tools.Tool {
	wrapped := make([]tools.Tool, len(ts))
	for i, t := range ts {
		wrapped[i] = Tool(t, opts...)
	}
	return wrapped
}

type tool struct {
	inner  tools.Tool
	config config
}

func newTool(inner tools.Tool, opts []ToolOption) *tool {
	c := defaultConfig(KindTool)
	if wrapped, ok := inner.(*tool); ok {
		inner, c = wrapped.inner, wrapped.config
	}
	earlier := c.Schema
	c = configure(c, opts)
	if inner == nil {
		c.refuse("the tool is nil")
		inner = function{}
	}
	if earlier != nil && earlier != c.Schema {
		// The outer schema is the one shown, but the tool still needs its own to hold.
		c.tool.inputChecks = slices.Concat([]validators.Validator{earlier}, c.tool.inputChecks)
	}
	c.name = inner.Name()
	return &tool{inner: inner, config: c}
}

func (t *tool) Name() string { return t.inner.Name() }

// Description adds the arguments, which a ReAct agent has no other way to show.
func (t *tool) Description() string {
	s := t.inputSchema()
	if s == nil {
		return t.inner.Description()
	}
	document, err := s.MarshalJSON()
	if err != nil {
		return t.inner.Description() // Call reports the broken schema
	}
	return t.inner.Description() + " The input is JSON that fits this schema: " + string(document)
}

func (t *tool) Call(ctx context.Context, input string) (string, error) {
	text, _, err := t.call(ctx, input)
	return text, err
}

func (t *tool) Unwrap() tools.Tool { return t.inner }

func (t *tool) Safety() effect.Safety { return effect.Safety{Idempotent: t.config.idempotent} }

func (t *tool) inputSchema() *schema.Schema {
	return cmp.Or(t.config.Schema, prompt.FirstSchema(validators.Sequence(t.config.tool.inputChecks...)))
}
