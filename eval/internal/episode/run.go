package episode

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/tmc/langchaingo/llms"

	"github.com/redraft-go/redraft/adapters/httpproblem"
	"github.com/redraft-go/redraft/eval/internal/meter"
	"github.com/redraft-go/redraft/eval/internal/results"
	"github.com/redraft-go/redraft/eval/internal/strategy"
	"github.com/redraft-go/redraft/middleware"
)

// The two ways to tell the model of the failure.
const (
	RawError = "raw-error"
	Problem  = "problem"
)

// Calls are plain text, since not every client can send a tool's result.
const instructions = `You act for the user through these tools:
- %s
- wait(seconds): Pauses before your next action.
- ask_owner(message): Asks a person for help with something that you cannot fix.
Reply with only your next action, as JSON: {"tool":"name","arguments":{...}}`

// Run shows the model the failure in one of the two ways, and scores its reply.
func (e Episode) Run(ctx context.Context, llm llms.Model, way string, maxTokens int) (results.Outcome, error) {
	result, err := e.result(ctx, way)
	if err != nil {
		return results.Outcome{}, err
	}
	model := &meter.Model{Inner: llm}
	resp, err := model.GenerateContent(ctx, []llms.MessageContent{
		llms.TextParts(llms.ChatMessageTypeSystem, fmt.Sprintf(instructions, e.Tool)),
		llms.TextParts(llms.ChatMessageTypeHuman, e.Request),
		llms.TextParts(llms.ChatMessageTypeAI, string(e.Call)),
		llms.TextParts(llms.ChatMessageTypeHuman, "Tool result: "+result+"\n\nWhat is your next action?"),
	}, llms.WithMaxTokens(maxTokens))
	if err != nil {
		return results.Outcome{}, err
	}
	outcome := results.Outcome{Output: strategy.Unfence(meter.Text(resp)), Calls: model.Calls, Tokens: model.Tokens, OutputTokens: model.OutputTokens}
	outcome.Valid, outcome.Correct = e.Score(outcome.Output)
	outcome.Wrong = outcome.Valid && !outcome.Correct
	return outcome, nil
}

// result is the tool's result. Both ways have the status, the body and the wait.
func (e Episode) result(ctx context.Context, way string) (string, error) {
	if way == RawError {
		status := fmt.Sprintf("%d %s", e.Status, http.StatusText(e.Status))
		if wait := e.Headers["Retry-After"]; wait != "" {
			status += " (Retry-After: " + wait + ")"
		}
		return fmt.Sprintf("error: %s: %s", status, e.Body), nil
	}
	var call struct{ Arguments json.RawMessage }
	if err := json.Unmarshal(e.Call, &call); err != nil {
		return "", err
	}
	text, _, err := middleware.CallTool(ctx, failingTool{e}, string(call.Arguments))
	return text, err
}

type failingTool struct{ episode Episode }

func (t failingTool) Name() string        { return t.episode.toolName() }
func (t failingTool) Description() string { return t.episode.Tool }

func (t failingTool) Call(context.Context, string) (string, error) {
	resp := &http.Response{StatusCode: t.episode.Status, Header: http.Header{}, Body: io.NopCloser(strings.NewReader(t.episode.Body))}
	for name, value := range t.episode.Headers {
		resp.Header.Set(name, value)
	}
	return "", httpproblem.Check(resp)
}
