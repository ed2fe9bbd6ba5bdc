// Package middlewaretest tests an app's prompts, validators and tools with no
// key and no network: [Model] answers from a script, and [Replay] with what a real
// model said to [Record].
package middlewaretest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/tmc/langchaingo/llms"
)

// ErrScriptEnded is returned for a request that comes after the last reply.
var ErrScriptEnded = errors.New("middlewaretest: the script has no reply left")

// A Reply is what the model does for one request.
type Reply struct {
	Text      string
	ToolCalls []llms.ToolCall
	// StopReason is "stop", or "tool_calls", if empty. Use "length" for a
	// cut-off and "content_filter" for a refusal.
	StopReason string
	// InputTokens and OutputTokens are reported as OpenAI's client reports them.
	InputTokens, OutputTokens int
	// Err, if set, is returned in place of a response.
	Err error
}

// A Request is what the model received.
type Request struct {
	Messages []llms.MessageContent
	Options  llms.CallOptions
}

// Text returns the texts and tool results of all the messages, one to a line.
func (r Request) Text() string {
	var texts []string
	for _, m := range r.Messages {
		for _, part := range m.Parts {
			if cached, ok := part.(llms.CachedContent); ok {
				part = cached.ContentPart
			}
			switch part := part.(type) {
			case llms.TextContent:
				texts = append(texts, part.Text)
			case llms.ToolCallResponse:
				texts = append(texts, part.Content)
			}
		}
	}
	return strings.Join(texts, "\n")
}

// A Model answers from a script and records its requests. It is safe for
// concurrent use. The zero Model has an empty script.
type Model struct {
	script  []Reply
	respond func(Request) Reply

	mu       sync.Mutex
	requests []Request
}

// NewModel returns a model that replies with each text in turn.
func NewModel(texts ...string) *Model {
	m := &Model{}
	for _, text := range texts {
		m.script = append(m.script, Reply{Text: text})
	}
	return m
}

// NewScript returns a model that gives each reply in turn.
func NewScript(replies ...Reply) *Model { return &Model{script: slices.Clone(replies)} }

// NewFunc returns a model whose reply depends on the request, for tests in which
// requests come in no fixed order. respond may be called concurrently.
func NewFunc(respond func(Request) Reply) *Model { return &Model{respond: respond} }

// Requests returns the requests so far, in order.
func (m *Model) Requests() []Request {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.requests)
}

// Call sends the prompt as one human message.
func (m *Model) Call(ctx context.Context, prompt string, options ...llms.CallOption) (string, error) {
	return llms.GenerateFromSinglePrompt(ctx, m, prompt, options...)
}

// GenerateContent records the request and gives the next reply. A streaming
// callback gets the text word by word.
func (m *Model) GenerateContent(ctx context.Context, messages []llms.MessageContent, options ...llms.CallOption) (*llms.ContentResponse, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	request := Request{Messages: slices.Clone(messages)}
	for i, message := range messages {
		request.Messages[i].Parts = slices.Clone(message.Parts)
	}
	for _, set := range options {
		set(&request.Options)
	}
	reply := m.next(request)
	if reply.Err != nil {
		return nil, reply.Err
	}
	if stream := request.Options.StreamingFunc; stream != nil && reply.Text != "" {
		for word := range strings.SplitAfterSeq(reply.Text, " ") {
			if err := stream(ctx, []byte(word)); err != nil {
				return nil, err
			}
		}
	}
	return &llms.ContentResponse{Choices: []*llms.ContentChoice{reply.choice()}}, nil
}

func (m *Model) next(request Request) Reply {
	m.mu.Lock()
	m.requests = append(m.requests, request)
	number := len(m.requests)
	m.mu.Unlock()
	switch {
	case m.respond != nil:
		return m.respond(request)
	case number > len(m.script):
		return Reply{Err: fmt.Errorf("%w for request %d", ErrScriptEnded, number)}
	}
	return m.script[number-1]
}

func (r Reply) choice() *llms.ContentChoice {
	choice := &llms.ContentChoice{
		Content:    r.Text,
		ToolCalls:  slices.Clone(r.ToolCalls),
		StopReason: "stop",
		GenerationInfo: map[string]any{
			"PromptTokens":     r.InputTokens,
			"CompletionTokens": r.OutputTokens,
			"TotalTokens":      r.InputTokens + r.OutputTokens,
		},
	}
	if len(r.ToolCalls) > 0 {
		choice.FuncCall, choice.StopReason = r.ToolCalls[0].FunctionCall, "tool_calls"
	}
	if r.StopReason != "" {
		choice.StopReason = r.StopReason
	}
	return choice
}

// ToolCall returns a call for a Reply. arguments is JSON text.
func ToolCall(id, name, arguments string) llms.ToolCall {
	return llms.ToolCall{ID: id, Type: "function", FunctionCall: &llms.FunctionCall{Name: name, Arguments: arguments}}
}
