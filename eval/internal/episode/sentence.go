package episode

import (
	"context"
	"slices"
	"strings"

	"github.com/tmc/langchaingo/llms"

	"github.com/redraft-go/redraft/middleware/problem"
)

// inSentences shows a model each problem's diagnosis and hint as plain text. The
// library has no such form. It tells the effect of the words from that of the JSON.
type inSentences struct{ llms.Model }

func (m inSentences) GenerateContent(ctx context.Context, messages []llms.MessageContent, options ...llms.CallOption) (*llms.ContentResponse, error) {
	messages = slices.Clone(messages)
	for i := range messages {
		parts := slices.Clone(messages[i].Parts)
		for j, part := range parts {
			if result, ok := part.(llms.ToolCallResponse); ok {
				result.Content = sentence(result.Content)
				parts[j] = result
			}
		}
		messages[i].Parts = parts
	}
	return m.Model.GenerateContent(ctx, messages, options...)
}

func sentence(result string) string {
	p, failed := problem.Parse(result)
	if !failed {
		return result
	}
	words := []string{"error:", p.Detail}
	for _, field := range p.Errors {
		words = append(words, field.Pointer, field.Detail)
	}
	return strings.Join(strings.Fields(strings.Join(append(words, p.Hint), " ")), " ")
}
