package middleware_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"testing"

	"github.com/tmc/langchaingo/llms"

	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/internal/testing/loopback"
	"github.com/redraft-go/redraft/middleware"
	"github.com/redraft-go/redraft/middleware/middlewaretest"
	"github.com/redraft-go/redraft/middleware/reports"
	"github.com/redraft-go/redraft/middleware/retry"
)

func TestAReportNamesEachAttemptsModel(t *testing.T) {
	names := map[loopback.Provider]string{loopback.OpenAI: "openai", loopback.Anthropic: "anthropic", loopback.Ollama: "ollama", loopback.Mistral: "mistral_ai"}
	for provider, name := range names {
		llm := loopback.Script(t, provider, loopback.Reply{Text: badOrder}, loopback.Reply{Text: goodOrder}).Client(t)
		_, report, err := middleware.GenerateWithReport[order](t.Context(), llm, "?",
			middleware.WithAttemptOptions(func(attempt int, _ *retry.Feedback) []llms.CallOption {
				return []llms.CallOption{llms.WithModel("strong")}[:attempt-1]
			}))
		expect.NoError(t, err)
		first, second := report.Attempts[0], report.Attempts[1]
		expect.Equal(t, "targets", []string{first.Provider, first.Model, second.Model}, []string{name, "test", "strong"})
	}
}

func TestADeadLetterResumesFromItsSavedReportAlone(t *testing.T) {
	var file bytes.Buffer
	ctx, _ := retry.NewRun(t.Context(), retry.WithObserver(reports.NewWriter(&file)), retry.WithRequestInReport())
	limited := loopback.Script(t, loopback.OpenAI, loopback.Reply{Text: badOrder}, loopback.Reply{Status: 429})
	_, err := middleware.Generate[order](ctx, limited.Client(t), "Two are paid.\nAuthorization: Bearer FAKE-token-0123456789", retry.WithLabel("doc", "17"))
	expect.Error(t, err, "429")
	expect.Lacks(t, file.String(), "FAKE-token")

	saved, _ := readAll(file.String())
	letter := saved[0]
	expect.Equal(t, "cause", letter.Cause, retry.Cause{Kind: "rate_limit", Status: 429, Message: err.Error()})
	expect.Equal(t, "model of the failed attempt", letter.Attempts[1].Model, "test")
	var messages []llms.MessageContent
	expect.NoError(t, json.Unmarshal(letter.Request, &messages))

	// The attempt that met the 429 does not count, so a cap of two leaves two more.
	llm := middlewaretest.NewModel(`{"/status":"open"}`, `{"/status":"paid"}`)
	got, report, err := middleware.GenerateContentWithReport[order](t.Context(), llm, messages, retry.WithResume(letter), retry.WithMaxRetries(2))
	expect.NoError(t, err)
	expect.Equal(t, "order", got, order{"paid", 2})
	expect.Contains(t, llm.Requests()[0].Text(), "Two are paid.", opening, "/status")
	expect.Equal(t, "attempts", len(report.Attempts), 4)
	expect.Equal(t, "labels", report.Labels, map[string]string{"doc": "17"})
	expect.Equal(t, "cause", report.Cause, retry.Cause{})
}

func TestAResumedModelMaySettleForAnEarlierAttempt(t *testing.T) {
	_, err := middleware.Model(middlewaretest.NewModel("bad"), saysGood, retry.WithMaxRetries(0)).Call(t.Context(), "?")
	earlier := rejection(t, err)
	expect.Equal(t, "request kept unasked", earlier.Request, nil)
	got, err := middleware.Model(middlewaretest.NewModel("worse"), saysGood, retry.WithResume(earlier), retry.WithBestEffort()).Call(t.Context(), "?")
	expect.NoError(t, err)
	expect.Equal(t, "answer", got, "bad")
}

func TestResumeNeverRepeatsASideEffect(t *testing.T) {
	pay := returning("paid", nil)
	attempt := func(ctx context.Context, _ *retry.Feedback) (retry.Reply, error) {
		_, _ = middleware.Tool(pay).Call(ctx, "")
		return retry.Reply{}, errors.New("status code: 429")
	}
	earlier, _ := retry.Do(t.Context(), nil, attempt)
	_, err := retry.Do(t.Context(), nil, attempt, retry.WithResume(earlier))
	expect.Error(t, err, "WithResume", "not Idempotent")
	expect.Equal(t, "payments", pay.calls.Load(), 1)

	_, _ = retry.Do(t.Context(), nil, attempt, retry.WithResume(earlier), retry.Idempotent())
	expect.Equal(t, "payments once allowed", pay.calls.Load(), 2)
}

func TestAResumedModelDoesNotCallAToolAgainOnFeedback(t *testing.T) {
	pay := middlewaretest.ToolCall("1", "pay", "{}")
	messages := []llms.MessageContent{
		llms.TextParts(llms.ChatMessageTypeHuman, "Pay."),
		{Role: llms.ChatMessageTypeAI, Parts: []llms.ContentPart{pay}},
		{Role: llms.ChatMessageTypeTool, Parts: []llms.ContentPart{llms.ToolCallResponse{ToolCallID: "1", Content: "paid"}}},
	}
	llm := middlewaretest.NewScript(middlewaretest.Reply{Text: "bad"}, middlewaretest.Reply{ToolCalls: []llms.ToolCall{pay}})
	_, err := middleware.Model(llm, saysGood, retry.WithMaxRetries(0)).GenerateContent(t.Context(), messages)
	_, err = middleware.Model(llm, saysGood, retry.WithResume(rejection(t, err))).GenerateContent(t.Context(), messages)
	expect.Error(t, err, "repeated_side_effect")
}
