package sdks_test

import (
	"context"
	"errors"

	"github.com/anthropics/anthropic-sdk-go"
	"github.com/anthropics/anthropic-sdk-go/option"

	"github.com/redraft-go/redraft/adapters/gateway"
	"github.com/redraft-go/redraft/internal/testing/upstream"
)

func askAnthropic(ctx context.Context, a asking) (result, error) {
	client := anthropic.NewClient(option.WithoutEnvironmentDefaults(), option.WithHTTPClient(gateway.Client(nil)), option.WithBaseURL(a.url), option.WithAPIKey("test"))
	params := anthropic.MessageNewParams{Model: "m", MaxTokens: 100, Messages: []anthropic.MessageParam{anthropic.NewUserMessage(anthropic.NewTextBlock(question))}}
	if a.offers {
		params.Tools = append(params.Tools, anthropic.ToolUnionParamOfTool(anthropic.ToolInputSchemaParam{Properties: parameters()["properties"]}, "file"))
	}
	message, err := &anthropic.Message{}, error(nil)
	if a.streams {
		stream := client.Messages.NewStreaming(ctx, params)
		defer stream.Close()
		for err == nil && stream.Next() {
			err = message.Accumulate(stream.Current())
		}
		err = errors.Join(err, stream.Err())
	} else {
		message, err = client.Messages.New(ctx, params)
	}

	var got result
	var apiErr *anthropic.Error
	if errors.As(err, &apiErr) {
		got.status, got.message = apiErr.StatusCode, apiErr.RawJSON()
	}
	if message == nil {
		return got, err
	}
	got.tokens = int(message.Usage.InputTokens + message.Usage.OutputTokens)
	for _, block := range message.Content {
		got.text += block.Text
		got.signature += block.Signature
		if block.Type == "tool_use" {
			got.calls = append(got.calls, upstream.Call{ID: block.ID, Name: block.Name, Arguments: string(block.Input)})
		}
	}
	return got, err
}
