package middleware

import (
	"context"

	"github.com/tmc/langchaingo/llms"

	"github.com/redraft-go/redraft/internal/option"
	"github.com/redraft-go/redraft/middleware/internal/check"
	"github.com/redraft-go/redraft/middleware/retry"
	"github.com/redraft-go/redraft/schema"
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
	m, err := typedModel[T](llm, option.ListOf(opts))
	if err != nil {
		var zero T
		return zero, failedReport(), err
	}
	return generateValue[T](ctx, m, messages, func(ask attemptFunc) attemptFunc { return ask })
}

// typedModel returns a model whose schema is T's, unless an option gives another.
func typedModel[T any](llm llms.Model, options option.List) (*model, error) {
	var err error
	m := newModel(llm, options, func(own check.Chain) check.Chain {
		if own.Schema == nil {
			own.Schema, err = schema.For[T]()
		}
		return own
	})
	return m, err
}

// generateValue runs the loop for a T, with each attempt made as around has it.
func generateValue[T any](ctx context.Context, m *model, messages []llms.MessageContent, around func(attemptFunc) attemptFunc) (T, *retry.Report, error) {
	var value, zero T
	report := failedReport() // until the loop gives its own
	_, err := m.generate(ctx, messages, nil, func(ctx context.Context, ask attemptFunc, opts []retry.Option) (*retry.Report, error) {
		var err error
		value, report, err = retry.Value[T](ctx, around(ask), opts...)
		return report, err
	})
	if err != nil {
		return zero, report, err
	}
	return value, report, nil
}

func failedReport() *retry.Report { return &retry.Report{Kind: retry.KindModel, Stop: retry.StopError} }
