package sdks_test

import (
	"context"
	"errors"
	"fmt"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/responses"

	"github.com/redraft-go/redraft/adapters/gateway"
	"github.com/redraft-go/redraft/internal/testing/upstream"
)

func openAIClient(a asking) openai.Client {
	return openai.NewClient(option.WithHTTPClient(gateway.Client(nil)), option.WithBaseURL(a.url), option.WithAPIKey("test"))
}

func openAIFailure(got result, err error) (result, error) {
	var apiErr *openai.Error
	if errors.As(err, &apiErr) {
		got.status, got.message = apiErr.StatusCode, apiErr.Message
	}
	return got, err
}

func askChat(ctx context.Context, a asking) (result, error) {
	client := openAIClient(a)
	params := openai.ChatCompletionNewParams{Model: "m", Messages: []openai.ChatCompletionMessageParamUnion{openai.UserMessage(question)}}
	if a.offers {
		params.Tools = append(params.Tools, openai.ChatCompletionFunctionTool(openai.FunctionDefinitionParam{Name: "file", Parameters: parameters()}))
	}
	var got result
	if !a.streams {
		completion, err := client.Chat.Completions.New(ctx, params)
		if err != nil {
			return openAIFailure(got, err)
		}
		for _, call := range completion.Choices[0].Message.ToolCalls {
			got.calls = append(got.calls, upstream.Call{ID: call.ID, Name: call.Function.Name, Arguments: call.Function.Arguments})
		}
		got.text, got.tokens = completion.Choices[0].Message.Content, int(completion.Usage.TotalTokens)
		return got, nil
	}

	params.StreamOptions.IncludeUsage = openai.Bool(true)
	stream := client.Chat.Completions.NewStreaming(ctx, params)
	defer stream.Close()
	var all openai.ChatCompletionAccumulator
	for stream.Next() {
		if !all.AddChunk(stream.Current()) {
			return got, errors.New("the accumulator refused a chunk")
		}
		if call, ok := all.JustFinishedToolCall(); ok {
			got.calls = append(got.calls, upstream.Call{ID: call.ID, Name: call.Name, Arguments: call.Arguments})
		}
		got.text, got.tokens = all.Choices[0].Message.Content, int(all.Usage.TotalTokens)
	}
	return openAIFailure(got, stream.Err())
}

func askResponses(ctx context.Context, a asking) (result, error) {
	client := openAIClient(a)
	params := responses.ResponseNewParams{Model: "m", Input: responses.ResponseNewParamsInputUnion{OfString: openai.String(question)}}
	if a.offers {
		params.Tools = append(params.Tools, responses.ToolParamOfFunction("file", parameters(), false))
	}
	if !a.streams {
		response, err := client.Responses.New(ctx, params)
		if err != nil {
			return openAIFailure(result{}, err)
		}
		return resultOfResponse(*response), nil
	}

	stream := client.Responses.NewStreaming(ctx, params)
	defer stream.Close()
	var got result
	var streamed string
	for n := int64(0); stream.Next(); n++ {
		if stream.Current().SequenceNumber != n {
			return got, fmt.Errorf("event %d has the number %d", n, stream.Current().SequenceNumber)
		}
		switch event := stream.Current().AsAny().(type) {
		case responses.ResponseTextDeltaEvent:
			streamed += event.Delta
		case responses.ResponseFunctionCallArgumentsDeltaEvent:
			streamed += event.Delta
		case responses.ResponseCompletedEvent:
			got = resultOfResponse(event.Response)
		case responses.ResponseErrorEvent:
			return result{text: streamed}, errors.New(event.Message)
		}
	}
	whole := got.text
	for _, call := range got.calls {
		whole += call.Arguments
	}
	if streamed != whole {
		return got, fmt.Errorf("the deltas say %s, and the last event %s", streamed, whole)
	}
	return openAIFailure(got, stream.Err())
}

func resultOfResponse(response responses.Response) result {
	got := result{text: response.OutputText(), tokens: int(response.Usage.TotalTokens)}
	for _, item := range response.Output {
		switch item := item.AsAny().(type) {
		case responses.ResponseFunctionToolCall:
			got.calls = append(got.calls, upstream.Call{ID: item.CallID, Name: item.Name, Arguments: item.Arguments})
		case responses.ResponseReasoningItem:
			got.signature = item.EncryptedContent
		}
	}
	return got
}
