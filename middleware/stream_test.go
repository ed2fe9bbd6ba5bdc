package middleware_test

import (
	"context"
	"testing"

	"github.com/tmc/langchaingo/llms"

	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/internal/testing/loopback"
	"github.com/redraft-go/redraft/middleware"
	"github.com/redraft-go/redraft/middleware/retry"
	"github.com/redraft-go/redraft/schema"
)

type screen struct{ text, reasoning, beside string }

func (s *screen) options() []llms.CallOption {
	return []llms.CallOption{
		llms.WithStreamingFunc(func(_ context.Context, chunk []byte) error {
			s.text += string(chunk)
			return nil
		}),
		llms.WithStreamingReasoningFunc(func(_ context.Context, reasoning, chunk []byte) error {
			s.reasoning, s.beside = s.reasoning+string(reasoning), s.beside+string(chunk)
			return nil
		}),
	}
}

func TestCallbacksGetOnlyTheAcceptedText(t *testing.T) {
	bad := loopback.Reply{Thinking: "first thought", Text: badOrder}
	server := loopback.Script(t, loopback.OpenAI, bad, loopback.Reply{Thinking: "second thought", Text: "Here it is: " + goodOrder}, bad, bad)
	model := middleware.Model(server.Client(t), schema.MustFor[order]())
	var accepted, rejected screen
	_, err := model.Call(t.Context(), "?", accepted.options()...)
	expect.NoError(t, err)
	expect.Equal(t, "streamed", accepted, screen{text: goodOrder, reasoning: "second thought", beside: goodOrder})

	_, err = model.Call(t.Context(), "?", rejected.options()...)
	rejection(t, err)
	expect.Equal(t, "streamed on giving up", rejected, screen{})
}

func TestLiveStreamingSignalsWhatIsVoid(t *testing.T) {
	for want, texts := range map[string][2]string{
		badOrder + "|" + goodOrder:                         {badOrder, goodOrder},
		badOrder + "|Here: " + goodOrder + "|" + goodOrder: {badOrder, "Here: " + goodOrder},
		badOrder + "|no|":                                  {badOrder, "no"},
	} {
		server := loopback.Script(t, loopback.OpenAI, loopback.Reply{Text: texts[0]}, loopback.Reply{Text: texts[1]})
		var s screen
		live := middleware.WithLiveStreaming(func(context.Context) error {
			s.text += "|"
			return nil
		})
		_, _ = middleware.Model(server.Client(t), schema.MustFor[order](), live).Call(t.Context(), "?", s.options()...)
		expect.Equal(t, "streamed", s.text, want)
	}
}

func TestToolCallsPassUnchangedUnlessCutOff(t *testing.T) {
	call := loopback.Reply{Text: "Let me look.", Calls: []loopback.Call{{ID: "1", Name: "find", Arguments: "{}"}}}
	cut := call
	cut.CutOff = true
	server := loopback.Script(t, loopback.OpenAI, call, call, cut)
	model := middleware.Model(server.Client(t), schema.MustFor[order](), retry.WithMaxRetries(0))
	var bare, wrapped screen
	want, err := server.Client(t).GenerateContent(t.Context(), human("?"), bare.options()...)
	expect.NoError(t, err)
	got, err := model.GenerateContent(t.Context(), human("?"), wrapped.options()...)
	expect.NoError(t, err)
	expect.Equal(t, "response", got, want)
	expect.Equal(t, "streamed", wrapped, bare)

	_, err = model.GenerateContent(t.Context(), human("?"))
	expect.Error(t, err, retry.CutOff)
}

func TestCancellingMidStreamIsAnError(t *testing.T) {
	for _, provider := range []loopback.Provider{loopback.OpenAI, loopback.Ollama, loopback.Mistral} {
		ctx, cancel := context.WithCancel(t.Context())
		server := loopback.Script(t, provider, loopback.Reply{Text: "good so far"})
		_, err := middleware.Model(server.Client(t), saysGood, middleware.WithLiveStreaming(nil)).Call(ctx, "?",
			llms.WithStreamingFunc(func(context.Context, []byte) error { cancel(); return nil }))
		cancel()
		expect.Error(t, err, context.Canceled.Error())
	}
}
