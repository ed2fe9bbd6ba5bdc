package middleware

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/redraft-go/redraft/internal/option"
	"github.com/redraft-go/redraft/schema"
)

// Options are sealed interfaces, typed by the wrappers that they suit. A later
// option overrides an earlier one, unless its comment says that they add up.
type (
	// RetryOption suits Retry and langchain.Chain.
	RetryOption interface {
		option.Retry
		option.Chain
	}
	// ModelOption suits Model, Generate, GenerateContent and Judge.
	ModelOption interface{ option.Model }
	// ToolOption suits Tool, Tools, NewTool and langchain.NewToolAgent.
	ToolOption interface {
		option.Tool
		option.ToolAgent
	}
	// RunOption suits NewRun.
	RunOption interface{ option.Run }

	// AnswerOption suits the wrappers that ask for an answer: model, chain and agent.
	AnswerOption interface {
		ModelOption
		option.Chain
		option.Agent
	}
	// LoopOption suits those and Retry.
	LoopOption interface {
		AnswerOption
		RetryOption
	}
	// Option suits every wrapper.
	Option interface {
		LoopOption
		ToolOption
	}
	// ObserverOption suits every wrapper and NewRun.
	ObserverOption interface {
		Option
		RunOption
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
	// EffectOption suits a tool, Retry and langchain.Chain.
	EffectOption interface {
		ToolOption
		RetryOption
	}
)

const (
	mostRetries          = 10
	defaultFeedbackBytes = 2000
	leastFeedbackBytes   = 400
)

// config is the sum of a wrapper's options. It is frozen once built.
type config struct {
	option.Settings
	name          string
	idempotent    bool
	feedbackBytes int
	observers     []Observer
	model         modelConfig
	tool          toolConfig
	budget        budget
	err           error // the bad arguments
}

func defaultConfig(kind Kind) config {
	c := config{
		Settings:      option.Defaults(),
		feedbackBytes: defaultFeedbackBytes,
		tool:          toolConfig{maxWait: defaultMaxWait, backoff: defaultBackoff},
		budget:        budget{retries: unlimited, tokens: unlimited},
	}
	c.Kind = string(kind)
	return c
}

// setting is an option that adapters need not read.
type setting struct {
	option.Func
	set func(*config)
}

func configure[O option.Option](c config, opts []O) config {
	for _, o := range opts {
		option.Apply(&c.Settings, o)
		if s, ok := option.Option(o).(setting); ok {
			s.set(&c)
		}
	}
	if c.MaxRetries < 0 || c.MaxRetries > mostRetries {
		c.refuse(fmt.Sprintf("WithMaxRetries(%d): the value must be from 0 to %d", c.MaxRetries, mostRetries))
	}
	return c
}

func (c *config) require(ok bool, complaint string) {
	if !ok {
		c.refuse(complaint)
	}
}

func (c *config) refuse(complaint string) {
	c.err = errors.Join(c.err, errors.New("redraft: "+complaint))
}

// extend appends without writing into an array that a wrapped wrapper still uses.
func extend[T any](list []T, more ...T) []T {
	return append(slices.Clip(list), more...)
}

// WithMaxRetries sets the retries after the first attempt, from 0 to 10. The default is 1.
func WithMaxRetries(n int) Option {
	return option.Func(func(s *option.Settings) { s.MaxRetries = n })
}

// WithBestEffort returns the best attempt as a success when none passed. It is
// still a *RejectedError if that attempt was unreadable, cut off or Final, or
// if Generate cannot make a value of it that fits the schema.
func WithBestEffort() LoopOption {
	return option.Func(func(s *option.Settings) { s.BestEffort = true })
}

// WithMaxFeedbackBytes bounds the feedback message. The default is 2,000 and the least is 400.
func WithMaxFeedbackBytes(n int) LoopOption {
	return setting{set: func(c *config) {
		c.feedbackBytes = n
		c.require(n >= leastFeedbackBytes, fmt.Sprintf("WithMaxFeedbackBytes(%d): the least is %d", n, leastFeedbackBytes))
	}}
}

// WithName labels a wrapper's reports, logs, spans and metrics. Use a fixed
// name for each task, such as "extract_invoice". A tool goes by its own name.
func WithName(name string) LoopOption {
	return setting{set: func(c *config) { c.name = name }}
}

// Idempotent says that running again is safe. On a tool it allows retries. On
// Retry or a chain it allows another attempt after any tool has run.
func Idempotent() EffectOption {
	return setting{set: func(c *config) { c.idempotent = true }}
}

// WithSchema sets the schema of a model's reply or of a tool's input. In
// Generate and NewTool it replaces the schema derived from the type.
func WithSchema(s *schema.Schema) SchemaOption {
	return setting{set: func(c *config) {
		c.Schema = s
		c.require(s != nil, "WithSchema: the schema is nil")
	}}
}

// WithoutSchemaPrompt keeps the schema out of the prompt, for a prompt that
// already states it. The schema is still checked, and still reaches native hooks.
func WithoutSchemaPrompt() AnswerOption {
	return option.Func(func(s *option.Settings) { s.OmitSchema = true })
}

// WithLiveStreaming passes each attempt's chunks on as they come. It calls
// discard when what was streamed is void: before another attempt, before the
// repaired text is sent in its place, and on giving up. An error from discard
// ends the call.
func WithLiveStreaming(discard func(ctx context.Context) error) AnswerOption {
	return option.Func(func(s *option.Settings) { s.Live, s.Discard = true, discard })
}

// WithObserver sends events to o. Observers add up, and a wrapper's come before its run's.
func WithObserver(o Observer) ObserverOption {
	return setting{set: func(c *config) {
		if o != nil {
			c.observers = extend(c.observers, o)
		}
	}}
}
