package strategy

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/tmc/langchaingo/llms"

	"github.com/redraft-go/redraft/eval/internal/meter"
	"github.com/redraft-go/redraft/eval/internal/task"
)

const blindTemperature = 0.7

// baseline is what a competent user writes without the library. Giving up yields
// an empty output.
func (r Runner) baseline(ctx context.Context, model llms.Model, name string, t *task.Task) (string, error) {
	messages, err := firstRequest(ctx, t)
	if err != nil {
		return "", err
	}
	options := []llms.CallOption{llms.WithMaxTokens(r.MaxTokens)}
	resp, err := model.GenerateContent(ctx, messages, options...)
	if err != nil {
		return "", err
	}
	reply := meter.Text(resp)
	invalid := t.Check(read(t, reply))
	switch {
	case invalid == nil || name == None:
		return accepted(t, reply), nil
	case name == Blind:
		options = append(options, llms.WithTemperature(blindTemperature), llms.WithSeed(1))
	default:
		if strings.TrimSpace(reply) != "" {
			messages = append(messages, llms.TextParts(llms.ChatMessageTypeAI, reply))
		}
		messages = append(messages, llms.TextParts(llms.ChatMessageTypeHuman,
			"Your reply was invalid:\n"+invalid.Error()+"\nFix it and reply again."))
	}
	resp, err = model.GenerateContent(ctx, messages, options...)
	if err != nil {
		return "", err
	}
	return accepted(t, meter.Text(resp)), nil
}

func accepted(t *task.Task, reply string) string {
	output := read(t, reply)
	if invalid := t.Check(output); invalid != nil {
		return ""
	}
	return output
}

func read(t *task.Task, reply string) string {
	if t.Schema == nil {
		return reply
	}
	return t.DropNulls(Unfence(reply))
}

// Unfence strips a code fence and takes the outermost JSON value. If that value
// is broken, it returns the text from its start, for a parser to complain about.
func Unfence(reply string) string {
	text := strings.TrimSpace(reply)
	if json.Valid([]byte(text)) {
		return text
	}
	if _, fenced, ok := strings.Cut(text, "```"); ok {
		fenced, _, _ = strings.Cut(fenced, "```")
		fenced = strings.TrimSpace(strings.TrimPrefix(fenced, "json"))
		if fenced != "" {
			text = fenced
		}
	}
	start := strings.IndexAny(text, "{[")
	if start < 0 || json.Valid([]byte(text)) {
		return text
	}
	var value json.RawMessage
	if json.NewDecoder(strings.NewReader(text[start:])).Decode(&value) == nil {
		return string(value)
	}
	return text[start:]
}
