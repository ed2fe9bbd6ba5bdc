package episode

import (
	"cmp"
	"context"
	"slices"

	"github.com/tmc/langchaingo/llms"

	"github.com/redraft-go/redraft/middleware/problem"
)

// reworded shows a model each tool's result in a form that the library does not send.
type reworded struct {
	llms.Model
	reword func(result string) string
}

func (m reworded) GenerateContent(ctx context.Context, messages []llms.MessageContent, options ...llms.CallOption) (*llms.ContentResponse, error) {
	messages = slices.Clone(messages)
	for i := range messages {
		parts := slices.Clone(messages[i].Parts)
		for j, part := range parts {
			if result, ok := part.(llms.ToolCallResponse); ok {
				result.Content = m.reword(result.Content)
				parts[j] = result
			}
		}
		messages[i].Parts = parts
	}
	return m.Model.GenerateContent(ctx, messages, options...)
}

// fullForms finds the full object of each problem of an episode by its brief form.
type fullForms map[string]string

func (f fullForms) note(_ context.Context, tool string, p *problem.Problem) error {
	full := p.Render(problem.WithTool(tool))
	f[problem.Shorten(full, tool)] = full
	return nil
}

func (f fullForms) restore(result string) string { return cmp.Or(f[result], result) }
