package sdks_test

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"

	"google.golang.org/genai"

	"github.com/redraft-go/redraft/adapters/gateway"
	"github.com/redraft-go/redraft/internal/testing/upstream"
)

func askGemini(ctx context.Context, a asking) (result, error) {
	var got result
	client, err := genai.NewClient(ctx, &genai.ClientConfig{
		HTTPClient: gateway.Client(nil), Backend: genai.BackendGeminiAPI, APIKey: "test", HTTPOptions: genai.HTTPOptions{BaseURL: a.url},
	})
	if err != nil {
		return got, err
	}
	config := &genai.GenerateContentConfig{}
	if a.offers {
		config.Tools = []*genai.Tool{{FunctionDeclarations: []*genai.FunctionDeclaration{{Name: "file", Parameters: &genai.Schema{
			Type: genai.TypeObject, Required: []string{"vendor", "total", "status"},
			Properties: map[string]*genai.Schema{
				"vendor": {Type: genai.TypeString, MinLength: genai.Ptr[int64](1)},
				"total":  {Type: genai.TypeNumber},
				"status": {Type: genai.TypeString, Enum: []string{"open", "paid"}},
			},
		}}}}}
	}
	responses := func(yield func(*genai.GenerateContentResponse, error) bool) {
		yield(client.Models.GenerateContent(ctx, "m", genai.Text(question), config))
	}
	if a.streams {
		responses = client.Models.GenerateContentStream(ctx, "m", genai.Text(question), config)
	}
	for response, err := range responses {
		var apiErr genai.APIError
		if errors.As(err, &apiErr) {
			got.status, got.message = apiErr.Code, apiErr.Message
		}
		if err != nil {
			return got, err
		}
		got.tokens = int(response.UsageMetadata.TotalTokenCount)
		for _, part := range response.Candidates[0].Content.Parts {
			got.signature += base64.StdEncoding.EncodeToString(part.ThoughtSignature)
			if !part.Thought {
				got.text += part.Text
			}
			if call := part.FunctionCall; call != nil {
				arguments, _ := json.Marshal(call.Args)
				got.calls = append(got.calls, upstream.Call{ID: call.ID, Name: call.Name, Arguments: string(arguments)})
			}
		}
	}
	return got, nil
}
