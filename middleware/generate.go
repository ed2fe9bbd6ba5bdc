package middleware

import (
	"cmp"
	"context"
	"errors"

	"github.com/tmc/langchaingo/llms"

	"github.com/redraft-go/redraft/schema"
	"github.com/redraft-go/redraft/validators"
)

// Generate asks llm for a value of type T. It states T's schema in the prompt,
// checks the reply against it and then against any WithValidator, and asks again
// with feedback. With an error it returns the zero T.
func Generate[T any](ctx context.Context, llm llms.Model, prompt string, opts ...ModelOption) (T, error) {
	return GenerateContent[T](ctx, llm, []llms.MessageContent{llms.TextParts(llms.ChatMessageTypeHuman, prompt)}, opts...)
}

// GenerateContent is Generate for a conversation, which may hold images and a system message.
func GenerateContent[T any](ctx context.Context, llm llms.Model, messages []llms.MessageContent, opts ...ModelOption) (T, error) {
	var zero T
	var d decoder[T]
	var err error
	m := newModel(llm, func(c *config) validators.Validator {
		if c.Schema == nil {
			c.Schema, err = schema.For[T]()
		}
		d.schema = c.Schema
		return &d
	}, opts)
	if err != nil {
		return zero, err
	}
	// A later check may have rewritten the output, so the schema looks once more.
	m.config.model.checks = append(m.config.model.checks, &d)

	_, err = m.generate(ctx, messages, nil, func(report *Report) error {
		if report.Stop == StopInterim {
			return errToolCallForValue
		}
		best, _ := report.Best() // under best effort, not always the last
		verdict, err := validate(ctx, &d, best.Output)
		if err == nil && !verdict.OK() {
			return &RejectedError{Report: report}
		}
		return err
	})
	if err != nil {
		return zero, err
	}
	return d.value, nil
}

var errToolCallForValue = errors.New("redraft: the model called a tool instead of giving a value: " +
	"for a typed answer after tool calls, use langchain.NewToolAgent and langchain.Run")

// A decoder is a schema that keeps the value it last accepted, so that a reply
// is parsed and decoded once.
type decoder[T any] struct {
	schema   *schema.Schema
	value    T
	accepted string // the text of value; empty if there is none
}

func (d *decoder[T]) Unwrap() validators.Validator { return d.schema }

func (d *decoder[T]) Validate(ctx context.Context, output string) (validators.Verdict, error) {
	if output != "" && output == d.accepted {
		return validators.Verdict{}, nil
	}
	value, verdict, err := schema.Decode[T](ctx, d.schema, output)
	if err == nil && verdict.OK() {
		d.value, d.accepted = value, cmp.Or(verdict.Output, output)
	}
	return verdict, err
}
