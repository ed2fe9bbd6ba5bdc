// Package meter counts a model's calls and tokens. It shares no code with the
// library's own count, so that every strategy is measured from outside.
package meter

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/tmc/langchaingo/llms"
)

// A Model counts what passes through it. It is for one goroutine.
type Model struct {
	Inner  llms.Model
	Calls  int
	Tokens int // prompt and reply, cached prompt tokens included

	OutputTokens      int // of Tokens, those of the replies
	ReaskOutputTokens int // of those, the ones after the first call
}

// GenerateContent calls the inner model. A response without usage is an error.
func (m *Model) GenerateContent(ctx context.Context, messages []llms.MessageContent, options ...llms.CallOption) (*llms.ContentResponse, error) {
	resp, err := m.Inner.GenerateContent(ctx, messages, options...)
	if err = errors.Join(err, ctx.Err()); err != nil {
		return nil, err
	}
	if len(resp.Choices) == 0 {
		return nil, errors.New("the server sent no reply")
	}
	input, output := tokens(resp.Choices[0].GenerationInfo)
	if input+output == 0 {
		return nil, errors.New("the server reported no token usage")
	}
	if m.Calls > 0 {
		m.ReaskOutputTokens += output
	}
	m.Calls++
	m.Tokens += input + output
	m.OutputTokens += output
	return resp, nil
}

// Call sends one prompt through GenerateContent.
func (m *Model) Call(ctx context.Context, prompt string, options ...llms.CallOption) (string, error) {
	return llms.GenerateFromSinglePrompt(ctx, m, prompt, options...)
}

// Text joins a response's choices, which for Claude are the blocks of one reply.
func Text(resp *llms.ContentResponse) string {
	text := ""
	for _, choice := range resp.Choices {
		text += choice.Content
	}
	return text
}

func tokens(info map[string]any) (input, output int) {
	count := func(key string) int {
		n, _ := info[key].(int)
		return n
	}
	// Anthropic lists cached tokens apart; OpenAI and Ollama count them as prompt tokens.
	input = count("InputTokens") + count("CacheReadInputTokens") + count("CacheCreationInputTokens")
	output = count("OutputTokens")
	if input+output > 0 {
		return input, output
	}
	input, output = count("PromptTokens"), count("CompletionTokens")
	if input+output > 0 {
		return input, output
	}
	// Mistral gives a struct of its SDK.
	var usage struct {
		Total  int `json:"total_tokens"`
		Output int `json:"completion_tokens"`
	}
	if data, err := json.Marshal(info["usage"]); err != nil || json.Unmarshal(data, &usage) != nil {
		return 0, 0
	}
	return usage.Total - usage.Output, usage.Output
}
