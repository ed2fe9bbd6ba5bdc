package episode

import (
	"cmp"
	"context"
	"slices"
	"strings"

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

// sentence is a problem's diagnosis and hint as plain text. It tells the effect of the words from that of the JSON.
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

// fullForms finds the full object of each problem of an episode by its brief form.
type fullForms map[string]string

func (f fullForms) note(_ context.Context, tool string, p *problem.Problem) error {
	full := p.Render(problem.WithTool(tool))
	f[problem.Shorten(full, tool)] = full
	return nil
}

func (f fullForms) restore(result string) string { return cmp.Or(f[result], result) }
