package native_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/tmc/langchaingo/llms"

	"github.com/redraft-go/redraft/middleware"
	"github.com/redraft-go/redraft/middleware/retry"
)

func question() []llms.MessageContent {
	return []llms.MessageContent{llms.TextParts(llms.ChatMessageTypeHuman, "Refund it.")}
}

// twoSteps runs a hand-written tool loop, and returns the model's first turn.
func twoSteps(t *testing.T, llm llms.Model, options ...llms.CallOption) llms.MessageContent {
	t.Helper()
	llm = middleware.Model(llm, nil)
	turn := must(llm.GenerateContent(t.Context(), question(), options...)).AssistantMessage()
	messages := append(question(), turn)
	for _, part := range turn.Parts {
		if call, ok := part.(llms.ToolCall); ok {
			result := llms.ToolCallResponse{ToolCallID: call.ID, Name: call.FunctionCall.Name, Content: "done"}
			messages = append(messages, llms.MessageContent{Role: llms.ChatMessageTypeTool, Parts: []llms.ContentPart{result}})
		}
	}
	must(llm.GenerateContent(t.Context(), messages, options...))
	return turn
}

func TestReasoningAndSignaturesAreReplayed(t *testing.T) {
	const (
		signature = `"extra_content":{"google":{"thought_signature":"c2ln"}}`
		first     = `{"id":"a","type":"function","function":{"name":"refund","arguments":"{}"},` + signature + `}`
		second    = `{"id":"b","type":"function","function":{"name":"notify","arguments":"{}"}}`
	)
	p := openAIProvider()
	eachMode(t, func(t *testing.T, streamed bool, options []llms.CallOption) {
		calls := response{body: `{"choices":[{"message":{"reasoning_content":"Let me see.","tool_calls":[` + first + "," + second + `]},"finish_reason":"tool_calls"}]}`}
		if streamed {
			calls = events(`{"choices":[{"delta":{"reasoning_content":"Let me "}}]}`, `{"choices":[{"delta":{"reasoning_content":"see."}}]}`,
				`{"choices":[{"delta":{"reasoning_content":null,"tool_calls":[`+first+`]}}]}`,
				`{"choices":[{"delta":{"tool_calls":[`+second+`]},"finish_reason":"tool_calls"}]}`, `[DONE]`)
		}
		s := serve(t, calls, p.reply("Done.", "stop", streamed))
		twoSteps(t, p.model(t, s), options...)
		want := `"tool_calls":[` + first + "," + second + `],"reasoning_content":"Let me see."}`
		if sent := s.requests()[1]; !strings.Contains(sent, want) || strings.Contains(sent, "redraft") {
			t.Errorf("sent %s", sent)
		}
	})
}

func anthropicCall(input string, streamed bool) response {
	if !streamed {
		return response{body: `{"content":[{"type":"thinking","thinking":"Hm.","signature":"c2ln"},` +
			`{"type":"tool_use","id":"a","name":"refund","input":` + input + `}],"stop_reason":"tool_use"}`}
	}
	const piece = `{"type":"content_block_delta","index":1,"delta":{"type":"input_json_delta","partial_json":%q}}`
	return events(messageStart,
		`{"type":"content_block_start","index":0,"content_block":{"type":"thinking"}}`,
		`{"type":"content_block_delta","index":0,"delta":{"type":"thinking_delta","thinking":"Hm."}}`,
		`{"type":"content_block_delta","index":0,"delta":{"type":"signature_delta","signature":"c2ln"}}`,
		`{"type":"content_block_start","index":1,"content_block":{"type":"tool_use","id":"a","name":"refund","input":{}}}`,
		fmt.Sprintf(piece, input[:10]), fmt.Sprintf(piece, input[10:]),
		`{"type":"content_block_stop","index":1}`,
		`{"type":"message_delta","delta":{"stop_reason":"tool_use"},"usage":{"output_tokens":1}}`, `{"type":"message_stop"}`)
}

func argumentsOf(turn llms.MessageContent) string {
	return turn.Parts[len(turn.Parts)-1].(llms.ToolCall).FunctionCall.Arguments
}

func TestHookRestoresDigitsBothWays(t *testing.T) {
	p := anthropicProvider()
	eachMode(t, func(t *testing.T, streamed bool, options []llms.CallOption) {
		for _, input := range []string{`{"id":1234567890123456789}`, `{"id":1234567890123456800}`, `{"id":[0.12345678901234567891]}`} {
			s := serve(t, anthropicCall(input, streamed), p.reply("Done.", p.finished, streamed))
			got := argumentsOf(twoSteps(t, p.model(t, s), options...))
			if sent := s.requests()[1]; got != input || !strings.Contains(sent, `"input":`+input) || !strings.Contains(sent, `"signature":"c2ln"`) {
				t.Errorf("got %s, and then sent %s", got, sent)
			}
		}
	})
}

// opaque is a decorator with no Unwrap.
type opaque struct{ llms.Model }

func (o opaque) GenerateContent(ctx context.Context, m []llms.MessageContent, options ...llms.CallOption) (*llms.ContentResponse, error) {
	return o.Model.GenerateContent(ctx, m, options...)
}

func TestRoundedNumberIsRefusedWithoutTheHook(t *testing.T) {
	p := anthropicProvider()
	eachHooking(t, p, func(t *testing.T, connect func(*server) llms.Model, hooked bool) {
		s := serve(t, anthropicCall(`{"id":9007199254740991}`, false))
		must(middleware.Model(connect(s), nil).GenerateContent(t.Context(), question()))
		if hooked {
			return
		}
		const quoted = `{"id":"9007199254740993"}`
		bare := anthropicCall(`{"id":9007199254740993}`, false)
		s = serve(t, bare, anthropicCall(quoted, false))
		got := argumentsOf(must(middleware.Model(opaque{connect(s)}, nil).GenerateContent(t.Context(), question())).AssistantMessage())
		if got != quoted || !strings.Contains(s.requests()[1], "in quotes") {
			t.Errorf("got %s after %s", got, s.requests())
		}
		lenient := middleware.Model(connect(serve(t, bare, bare)), nil, retry.WithBestEffort())
		if response, err := lenient.GenerateContent(t.Context(), question()); err == nil {
			t.Errorf("got %v", response.AssistantMessage())
		}
	})
}

// The tool has run once already, but the model chose to call it again before any feedback.
func TestFailedToolCallGetsFeedback(t *testing.T) {
	const (
		call   = `{"choices":[{"message":{"tool_calls":[{"id":"a","type":"function","function":{"name":"refund","arguments":"{}"}}]},"finish_reason":"tool_calls"}]}`
		failed = `{"error":{"message":"Tool call validation failed: missing properties: 'id'","code":"tool_use_failed",` +
			`"failed_generation":"{\"name\": \"refund\", \"arguments\": {}}"}}`
	)
	corrected := strings.Replace(call, `"{}"`, `"{\"id\":2}"`, 1)
	s := serve(t, response{body: call}, response{400, failed}, response{body: corrected})
	turn := twoSteps(t, openAIProvider().model(t, s))
	if sent := s.requests()[2]; !strings.Contains(sent, "missing properties: 'id'") || !strings.Contains(sent, "nothing ran") {
		t.Errorf("sent %s", sent)
	}

	// Feedback must not turn the failed call into the one that has run.
	result := llms.MessageContent{Role: llms.ChatMessageTypeTool, Parts: []llms.ContentPart{llms.ToolCallResponse{ToolCallID: "a", Content: "done"}}}
	llm := middleware.Model(openAIProvider().model(t, serve(t, response{400, failed}, response{body: call})), nil)
	if _, err := llm.GenerateContent(t.Context(), append(question(), turn, result)); err == nil || !strings.Contains(err.Error(), "repeated_side_effect") {
		t.Errorf("got %v", err)
	}
}
