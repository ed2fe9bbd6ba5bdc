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
	count := tokens(resp.Choices[0].GenerationInfo)
	if count == 0 {
		return nil, errors.New("the server reported no token usage")
	}
	m.Calls++
	m.Tokens += count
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

func tokens(info map[string]any) int {
	// OpenAI and Ollama count cached tokens as prompt tokens; Anthropic lists them apart.
	for _, keys := range [][]string{
		{"InputTokens", "CacheReadInputTokens", "CacheCreationInputTokens", "OutputTokens"},
		{"PromptTokens", "CompletionTokens"},
	} {
		total := 0
		for _, key := range keys {
			n, _ := info[key].(int)
			total += n
		}
		if total > 0 {
			return total
		}
	}
	// Mistral gives a struct of its SDK.
	var usage struct {
		Total int `json:"total_tokens"`
	}
	if data, err := json.Marshal(info["usage"]); err != nil || json.Unmarshal(data, &usage) != nil {
		return 0
	}
	return usage.Total
}
