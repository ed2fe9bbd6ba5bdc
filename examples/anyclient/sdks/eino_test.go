package sdks_test

import (
	"context"
	"errors"

	"github.com/cloudwego/eino-ext/components/model/openai"
	"github.com/cloudwego/eino/schema"

	"github.com/redraft-go/redraft/adapters/gateway"
	"github.com/redraft-go/redraft/internal/testing/upstream"
)

func askEino(ctx context.Context, a asking) (result, error) {
	var got result
	message, err := einoMessage(ctx, a)
	var apiErr *openai.APIError
	if errors.As(err, &apiErr) {
		got.status, got.message = apiErr.HTTPStatusCode, apiErr.Message
	}
	if err != nil {
		return got, err
	}
	got.text, got.tokens = message.Content, message.ResponseMeta.Usage.TotalTokens
	for _, call := range message.ToolCalls {
		got.calls = append(got.calls, upstream.Call{ID: call.ID, Name: call.Function.Name, Arguments: call.Function.Arguments})
	}
	return got, nil
}

func einoMessage(ctx context.Context, a asking) (*schema.Message, error) {
	model, err := openai.NewChatModel(ctx, &openai.ChatModelConfig{HTTPClient: gateway.Client(nil), BaseURL: a.url, APIKey: "test", Model: "m"})
	if err == nil && a.offers {
		err = model.BindTools([]*schema.ToolInfo{{Name: "file", ParamsOneOf: schema.NewParamsOneOfByParams(map[string]*schema.ParameterInfo{
			"vendor": {Type: schema.String, Required: true},
			"total":  {Type: schema.Number, Required: true},
			"status": {Type: schema.String, Required: true, Enum: []string{"open", "paid"}},
		})}})
	}
	if err != nil {
		return nil, err
	}
	messages := []*schema.Message{schema.UserMessage(question)}
	if !a.streams {
		return model.Generate(ctx, messages)
	}
	stream, err := model.Stream(ctx, messages)
	if err != nil {
		return nil, err
	}
	return schema.ConcatMessageStream(stream)
}
