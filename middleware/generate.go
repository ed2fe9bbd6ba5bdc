package middleware

import (
	"context"
	"errors"

	"github.com/tmc/langchaingo/llms"

	"github.com/redraft-go/redraft/internal/lcclient"
	"github.com/redraft-go/redraft/internal/option"
	"github.com/redraft-go/redraft/middleware/internal/check"
	"github.com/redraft-go/redraft/middleware/retry"
)

// Generate asks llm for a value of type T. It states T's schema in the prompt,
// checks the reply against it and then against any retry.WithValidator, and asks again
// with feedback. With an error it returns the zero T.
func Generate[T any](ctx context.Context, llm llms.Model, prompt string, opts ...ModelOption) (T, error) {
	return GenerateContent[T](ctx, llm, []llms.MessageContent{llms.TextParts(llms.ChatMessageTypeHuman, prompt)}, opts...)
}

// GenerateContent is Generate for a conversation, which may hold images and a system message.
func GenerateContent[T any](ctx context.Context, llm llms.Model, messages []llms.MessageContent, opts ...ModelOption) (T, error) {
	value, _, err := GenerateContentWithReport[T](ctx, llm, messages, opts...)
	return value, err
}

// GenerateWithReport is Generate, and also returns the call's report, with or without an error.
func GenerateWithReport[T any](ctx context.Context, llm llms.Model, prompt string, opts ...ModelOption) (T, *retry.Report, error) {
	return GenerateContentWithReport[T](ctx, llm, []llms.MessageContent{llms.TextParts(llms.ChatMessageTypeHuman, prompt)}, opts...)
}

// GenerateContentWithReport is GenerateWithReport for a conversation.
func GenerateContentWithReport[T any](ctx context.Context, llm llms.Model, messages []llms.MessageContent, opts ...ModelOption) (T, *retry.Report, error) {
	_, result, err := lcclient.Generate[T](ctx, typedModel[T](llm, opts), lcclient.Call{Messages: messages, NeedsValue: true})
	if err != nil {
		var zero T
		return zero, result.Report, err
	}
	return result.Value, result.Report, nil
}

// typedModel returns a model whose schema is T's, unless an option gives another.
func typedModel[T any](llm llms.Model, opts []ModelOption) *lcclient.Model {
	addSchema := option.Set(func(c *retry.Config) { c.Err = errors.Join(c.Err, check.DeriveSchema[T](&c.Checks)) })
	return lcclient.Wrap(llm, option.ListOf(opts).With(addSchema))
}
