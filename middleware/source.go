package middleware

import (
	"github.com/tmc/langchaingo/llms"

	"github.com/redraft-go/redraft/internal/ground"
	"github.com/redraft-go/redraft/middleware/problem"
)

// materialOf returns what a grounded field may be found in: all that the caller's
// messages say, but for the model's own turns.
func materialOf(messages []llms.MessageContent) ground.Material {
	var material ground.Material
	for _, message := range messages {
		if message.Role == llms.ChatMessageTypeAI {
			continue
		}
		for _, part := range message.Parts {
			if cached, ok := part.(llms.CachedContent); ok {
				part = cached.ContentPart
			}
			switch part := part.(type) {
			case llms.TextContent:
				material.Texts = append(material.Texts, part.Text)
			case llms.ToolCallResponse:
				// A problem quotes the arguments that the model made up.
				if _, failed := problem.Parse(part.Content); !failed {
					material.Texts = append(material.Texts, part.Content)
				}
			default:
				material.Unsearchable = true
			}
		}
	}
	return material
}
