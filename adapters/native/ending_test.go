package native_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/tmc/langchaingo/llms"

	"github.com/redraft-go/redraft/middleware"
	"github.com/redraft-go/redraft/middleware/retry"
	"github.com/redraft-go/redraft/schema"
)

// eachHooking runs test with the provider's hook and without it.
func eachHooking(t *testing.T, p provider, test func(t *testing.T, connect func(*server) llms.Model, hooked bool)) {
	t.Helper()
	t.Run("hooked", func(t *testing.T) { test(t, func(s *server) llms.Model { return p.model(t, s) }, true) })
	t.Run("plain", func(t *testing.T) {
		test(t, func(s *server) llms.Model { return must(p.connect(s.url, http.DefaultClient)) }, false)
	})
}

func streaming() middleware.ModelOption {
	return middleware.WithCallOptions(llms.WithStreamingFunc(func(context.Context, []byte) error { return nil }))
}

func TestBrokenOffReplyIsAnError(t *testing.T) {
	const twelve = `{"choices":[{"delta":{"content":"12"}}]}`
	openAI := openAIProvider()
	tests := []struct {
		name     string
		provider provider
		response
		streamed bool
		cause    string // as a hook reports it
	}{
		{"error", openAI, openAI.reply("12", "error", false), false, "finish reason error"},
		{"abort", openAI, openAI.reply("12", "abort", true), true, "abort"},
		{"resources", openAI, openAI.reply("12", "insufficient_system_resource", false), false, "insufficient"},
		{"error event", openAI, events(twelve, `{"error":{"message":"upstream died","code":502}}`, `[DONE]`), true, "upstream died"},
		{"Groq's event", openAI, events(twelve, `{"x_groq":{"error":"over capacity"}}`, `[DONE]`), true, "over capacity"},
		{"llama-server's event", openAI, response{body: events(twelve).body + "error: {\"message\":\"slot lost\"}\n\n"}, true, "slot lost"},
		{"no end", openAI, events(twelve), true, "ended before"},
		{"Ollama", ollamaProvider(), response{body: `{"message":{"content":"12"}}` + "\n"}, false, "ended before"},
		{"Ollama streamed", ollamaProvider(), response{body: `{"message":{"content":"12"}}` + "\n"}, true, "ended before"},
		{"paused", anthropicProvider(), anthropicProvider().reply("12", "pause_turn", false), false, "pause_turn"},
		{"paused stream", anthropicProvider(), anthropicProvider().reply("12", "pause_turn", true), true, "pause_turn"},
		{"Anthropic", anthropicProvider(), events(messageStart), true, "ended before"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			eachHooking(t, test.provider, func(t *testing.T, connect func(*server) llms.Model, hooked bool) {
				var options []middleware.ModelOption
				if test.streamed {
					options = append(options, streaming())
				}
				got, err := middleware.Generate[int](t.Context(), connect(serve(t, test.response)), "How many?", options...)
				if err == nil || hooked && !strings.Contains(err.Error(), test.cause) {
					t.Errorf("got %d, %v", got, err)
				}
			})
		})
	}
}

func TestStreamWithABlankedReasonIsWhole(t *testing.T) {
	eachHooking(t, openAIProvider(), func(t *testing.T, connect func(*server) llms.Model, _ bool) {
		s := serve(t, events(`{"choices":[{"delta":{"content":"1250"},"finish_reason":"stop"}],"error":null}`,
			`{"choices":[{"delta":{}}],"usage":{"completion_tokens":2}}`, `[DONE]`))
		if got, err := middleware.Generate[int](t.Context(), connect(s), "How many?", streaming()); got != 1250 || err != nil {
			t.Errorf("got %d, %v", got, err)
		}
	})
}

type town struct {
	Name string `json:"name"`
	Area int    `json:"area" jsonschema:"minimum=1"`
	Land string `json:"land"`
}

const oslo = `{"name":"Oslo","area":454,"land":"Norway"}`

func TestFailedGenerationGetsFeedback(t *testing.T) {
	const failed = `{"error":{"message":"Failed to validate JSON. Please adjust your prompt. See 'failed_generation' for more details.",` +
		`"code":"json_validate_failed","failed_generation":"{\"name\":\"Oslo\",\"land\":\"Norge\"}"}}`
	p := openAIProvider()
	eachHooking(t, p, func(t *testing.T, connect func(*server) llms.Model, hooked bool) {
		s := serve(t, response{400, failed}, p.reply(oslo, "stop", false))
		got, report, err := middleware.GenerateWithReport[town](t.Context(), connect(s), "Oslo?")
		if err != nil || got.Area != 454 || len(report.Attempts) != 2 {
			t.Fatalf("got %+v, %v", got, err)
		}
		second := s.requests()[1]
		if !strings.Contains(second, "Failed to validate JSON") || strings.Contains(second, "adjust your prompt") {
			t.Errorf("the re-ask is %s", second)
		}
		if hooked && (!strings.Contains(second, "Norge") || !strings.Contains(second, "/area") || at(second, "response_format") == "") {
			t.Errorf("the re-ask lacks the generation, its fault or the schema: %s", second)
		}
	})
	s := serve(t, events(failed), p.reply(oslo, "stop", true))
	if got, err := middleware.Generate[town](t.Context(), p.model(t, s), "Oslo?", streaming()); err != nil || got.Area != 454 {
		t.Errorf("in a stream: got %+v, %v", got, err)
	}
}

func TestSchemaRefusedInsideAStream(t *testing.T) {
	const refusal = `{"type":"error","error":{"message":"Failed to initialize samplers: bad grammar"}}`
	const role = `{"choices":[{"delta":{"role":"assistant","content":""}}]}`
	for _, test := range []struct {
		provider
		refusal response
	}{
		{openAIProvider(), events(refusal)},
		{openAIProvider(), events(role, refusal, `[DONE]`)},
		{anthropicProvider(), events(messageStart, `{"type":"ping"}`, refusal)},
	} {
		s := serve(t, test.refusal, test.reply(oslo, test.finished, true))
		_, report, err := middleware.GenerateWithReport[town](t.Context(), test.model(t, s), "Oslo?", streaming())
		sent := s.requests()
		if err != nil || len(report.Attempts) != 1 || at(sent[0], test.schemaPath...) == "" || at(sent[1], test.schemaPath...) != "" {
			t.Errorf("%s: got %v after %q", test.name, err, sent)
		}
	}
	// Once the model has written, the schema was taken.
	s := serve(t, events(`{"choices":[{"delta":{"content":"{"}}]}`, refusal))
	if _, err := middleware.Generate[town](t.Context(), openAIProvider().model(t, s), "Oslo?", streaming()); err == nil {
		t.Error("got no error")
	}
}

func asking(llm llms.Model) func(context.Context, *retry.Feedback) (retry.Reply, error) {
	return func(ctx context.Context, feedback *retry.Feedback) (retry.Reply, error) {
		text, err := llms.GenerateFromSinglePrompt(ctx, llm, fmt.Sprint("Oslo? ", feedback != nil))
		return retry.Reply{Output: text}, err
	}
}

func TestHooksWorkUnderTheBareLoop(t *testing.T) {
	eachProvider(t, func(t *testing.T, p provider) {
		s := serve(t, p.reply(strings.Replace(oslo, "454", "0", 1), p.finished, false), p.reply(`{"/area":454}`, p.finished, false))
		got, _, err := retry.Value[town](t.Context(), asking(p.model(t, s)), retry.WithMending(true))
		if err != nil || got != (town{"Oslo", 454, "Norway"}) {
			t.Fatalf("got %+v, %v", got, err)
		}
		whole, mend := at(s.requests()[0], p.schemaPath...), at(s.requests()[1], p.schemaPath...)
		if !strings.Contains(whole, `"land"`) || !strings.Contains(mend, `area"`) || strings.Contains(mend, `"land"`) {
			t.Errorf("sent %s and then %s", whole, mend)
		}

		s = serve(t, p.reply(oslo, p.cutOff, false), p.reply(oslo, p.finished, false))
		report, err := retry.Do(t.Context(), schema.MustFor[town](), asking(p.model(t, s)))
		if err != nil || report.Attempts[0].Verdict.Failures[0].Criterion != retry.CutOff || at(s.requests()[0], p.schemaPath...) == "" {
			t.Errorf("got %v, %v", report, err)
		}
	})
	p := openAIProvider()
	if got, _, err := retry.Value[int](t.Context(), asking(p.model(t, serve(t, p.reply("12", "abort", false))))); err == nil {
		t.Errorf("got %d of a broken-off reply", got)
	}
}

func TestAnOuterLoopsSchemaStaysOutOfAnInnerOne(t *testing.T) {
	p := openAIProvider()
	s := serve(t, p.reply("Some notes.", "stop", false))
	_, _, err := retry.Value[town](t.Context(), func(ctx context.Context, _ *retry.Feedback) (retry.Reply, error) {
		_, err := middleware.Model(p.model(t, s), nil).Call(ctx, "Take notes.")
		return retry.Reply{Output: oslo}, err
	})
	if err != nil || at(s.requests()[0], "response_format") != "" {
		t.Errorf("got %v after %s", err, s.requests())
	}
}
