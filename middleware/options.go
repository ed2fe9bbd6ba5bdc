package middleware

import (
	"context"
	"slices"

	"github.com/redraft-go/redraft/internal/exchange"
	"github.com/redraft-go/redraft/internal/lcclient"
	"github.com/redraft-go/redraft/internal/option"
	"github.com/redraft-go/redraft/middleware/retry"
	"github.com/redraft-go/redraft/schema"
)

// Options are sealed interfaces, typed by the wrappers that they suit. A later
// option overrides an earlier one, unless its comment says that they add up.
type (
	// ModelOption suits Model, Generate, GenerateContent and Judge.
	ModelOption interface{ option.Model }
	// ToolOption suits Tool, Tools, NewTool and langchain.NewToolAgent.
	ToolOption interface {
		option.Tool
		option.ToolAgent
	}
	// AnswerOption suits the wrappers that write their own prompt: model, chain and agent.
	AnswerOption interface {
		ModelOption
		option.Chain
		option.Agent
	}
	// RequestOption suits a model and langchain.NewToolAgent.
	RequestOption interface {
		ModelOption
		option.ToolAgent
	}
	// SchemaOption suits a model and a tool.
	SchemaOption interface {
		ModelOption
		ToolOption
	}
)

// WithSchema sets the schema of a model's reply or of a tool's input. In
// Generate and NewTool it replaces the schema derived from the type.
func WithSchema(s *schema.Schema) SchemaOption {
	return option.Set(func(c *retry.Config) { c.Checks.Schema = s }).Require(s != nil, "WithSchema: the schema is nil")
}

// WithoutSchemaPrompt keeps the schema out of the prompt, for a prompt that
// already states it. The schema is still checked, and still reaches native hooks.
func WithoutSchemaPrompt() AnswerOption {
	return option.Set(func(c *exchange.Config) { c.OmitSchema = true })
}

// WithLiveStreaming passes each attempt's chunks on as they come. It calls
// discard when what was streamed is void: before another attempt, before the
// repaired text is sent in its place, and on giving up. An error from discard
// ends the call. Under a validators.Final guard, chunks still wait for the verdict.
func WithLiveStreaming(discard func(ctx context.Context) error) AnswerOption {
	return option.Set(func(c *lcclient.Config) { c.Live, c.Discard = true, discard })
}

// extend appends without writing into an array that another list still uses.
func extend[T any](list []T, more ...T) []T {
	return append(slices.Clip(list), more...)
}
