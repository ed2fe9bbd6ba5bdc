package middleware

import (
	"context"

	"github.com/tmc/langchaingo/llms"

	"github.com/redraft-go/redraft/internal/lcclient"
	"github.com/redraft-go/redraft/internal/option"
	"github.com/redraft-go/redraft/middleware/retry"
	"github.com/redraft-go/redraft/validators"
)

// Model returns llm with its replies checked by v, and asked for again with
// feedback when they fail. With a nil v it still rejects a cut-off, a refusal
// or an empty reply. With a check, a request for several choices is an error.
//
// The first schema in v is stated in the prompt, and where only some places of a
// JSON value fail, only those are asked for again. The accepted, repaired text is
// choice 0, with the usage of all attempts, and is all that a streaming callback
// gets. A reply with tool calls is no final answer, and passes unchanged without
// WithToolCallChecks, unless a Final guard forbids its text, or it answers a re-ask by calling again a tool that has
// run and is not known to be Idempotent.
//
// Wrapping a wrapped model merges the two: the inner checks run first, the outer
// options win, and retries do not multiply. The result has an Unwrap() llms.Model
// method, and is an llms.ReasoningModel if llm is or wraps one.
func Model(llm llms.Model, v validators.Validator, opts ...ModelOption) llms.Model {
	addCheck := option.Set(func(c *retry.Config) { c.Checks = c.Checks.With(v) })
	return lcclient.Wrap(llm, option.ListOf(opts).With(addCheck)).Public()
}

// Compact shortens the tool failures in a conversation, and leaves the caller's
// messages as they are.
//
// A failure stays whole while the model is still recovering, and shrinks to one
// short line once that tool has succeeded since. Three or more repeats of one
// call and failure fold into the last, which counts them in "times"; the others
// go, each with its call. Nothing up to a signed thinking block is edited.
//
// If ctx belongs to a run, a success that only looks like a problem is left alone.
func Compact(ctx context.Context, messages []llms.MessageContent) []llms.MessageContent {
	return lcclient.Compact(ctx, messages)
}
