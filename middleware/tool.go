package middleware

import (
	"context"
	"slices"
	"strings"

	"github.com/tmc/langchaingo/tools"

	"github.com/redraft-go/redraft/internal/graph/compiled"
	"github.com/redraft-go/redraft/internal/journal"
	"github.com/redraft-go/redraft/internal/option"
	"github.com/redraft-go/redraft/internal/scope"
	"github.com/redraft-go/redraft/internal/unwrap"
	"github.com/redraft-go/redraft/middleware/internal/check"
	"github.com/redraft-go/redraft/middleware/problem"
	"github.com/redraft-go/redraft/schema"
	"github.com/redraft-go/redraft/validators"
)

// Tool returns t with its errors and panics turned into problems, which come
// back as the result, with a nil error, so that an agent goes on. The caller's
// own cancellation, a broken validator and the error of a hook or a gate stay Go errors.
//
// A failed call is repeated, once by default, only if the failure is retryable
// and t is Idempotent or its error says that nothing ran.
//
// Wrapping a wrapped tool merges the two: the outer options win, and retries do
// not multiply. The result has an Unwrap() tools.Tool method. A decorator of your
// own with that method hides nothing of a wrapped tool inside it: its schema,
// its being Idempotent and its failures all show.
func Tool(t tools.Tool, opts ...ToolOption) tools.Tool {
	return newTool(t, option.ListOf(opts))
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
	journal.Promiser
	// Handle holds the schema that the model is shown, if there is one, for the tool agent to read.
	compiled.Handle
	inner tools.Tool
	// toolConfig is the sum of the options of every wrapper that was merged into this one.
	toolConfig

	// checked is the tool's own schema, or else the first inside the input checks.
	checked *schema.Schema
	// behind is a wrapped tool that a user's decorator stands in front of, or nil.
	behind *tool
	// identity is the same for all the wrappers that were merged around one tool.
	identity *scope.Tool
}

func newTool(inner tools.Tool, options option.List) *tool {
	t := &tool{inner: inner, identity: new(scope.Tool), toolConfig: toolConfig{maxWait: defaultMaxWait, backoff: defaultBackoff}}
	t.Promise = journal.NewPromise()
	if wrapped, ok := inner.(*tool); ok {
		*t = *wrapped
		if len(options) == 0 {
			return t
		}
	} else if behind, ok := unwrap.First[*tool](inner); ok {
		t.behind, t.Idempotent, t.rendering = behind, behind.Idempotent, behind.rendering
		t.Promise = behind.Promise
	}
	if inner == nil {
		t.inner = function[string]{}
	}
	earlier := t.Checks.Schema
	t.toolConfig = t.with(options.Require(inner != nil, "the tool is nil"))
	if earlier != nil && earlier != t.Checks.Schema {
		// The outer schema is the one shown, but the tool still needs its own to hold.
		t.inputChecks = slices.Concat([]validators.Validator{earlier}, t.inputChecks)
	}
	t.Redact = problem.Redactor(t.rendering...)
	t.Promise.Idempotent, t.Promise.Redact = t.Idempotent, t.Redact
	t.Promise.Gated = t.Promise.Gated || len(t.gates) > 0
	t.checked = t.inputChain().Stated()
	t.Handle = compiled.Hold(compiled.Of(t.inputSchema()))
	return t
}

func (t *tool) Name() string { return t.inner.Name() }

// Description adds the arguments, which a ReAct agent has no other way to show.
func (t *tool) Description() string { return t.purpose() + t.argumentsSentence() }

// purpose is the description without the arguments.
func (t *tool) purpose() string {
	if t.behind == nil {
		return t.inner.Description()
	}
	return strings.Replace(t.inner.Description(), t.behind.argumentsSentence(), "", 1)
}

func (t *tool) argumentsSentence() string {
	parts := compiled.Of(t.inputSchema())
	if parts == nil {
		return "" // there is no schema, or a broken one that Call reports
	}
	return " The input is JSON that fits this schema: " + parts.Graph.Stated()
}

func (t *tool) Call(ctx context.Context, input string) (string, error) {
	text, _, err := t.call(ctx, input, false)
	return text, err
}

func (t *tool) Unwrap() tools.Tool { return t.inner }

func (t *tool) inputChain() check.Chain {
	return check.Chain{Schema: t.Checks.Schema, After: t.inputChecks}
}

// inputSchema returns the schema that the model is shown, or nil.
func (t *tool) inputSchema() *schema.Schema {
	if t.checked == nil && t.behind != nil {
		return t.behind.inputSchema()
	}
	return t.checked
}
