package native_test

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/tmc/langchaingo/llms"

	"github.com/redraft-go/redraft/internal/wire"
)

func TestCutOffIsNoted(t *testing.T) {
	eachProvider(t, func(t *testing.T, p provider) {
		eachMode(t, func(t *testing.T, streamed bool, options []llms.CallOption) {
			// The text of a reply must not pass for the fields around it.
			const text = `"done_reason":"length","finish_reason":"length","stop_reason":"max_tokens"`
			s := serve(t, p.reply(text, p.cutOff, streamed), p.reply(text, p.finished, streamed))
			ctx, call := calling(t, "")
			for _, want := range []wire.Dropped{{CutOff: true}, {}} {
				got := must(llms.GenerateFromSinglePrompt(ctx, p.model(t, s), "Oslo?", options...))
				if got != text || call.Dropped() != want {
					t.Errorf("got %q and %+v, want %+v", got, call.Dropped(), want)
				}
			}
		})
	})
}

func openAIRefusal(streamed bool) response {
	if streamed {
		return events(`{"choices":[{"delta":{"refusal":""}}]}`, `{"choices":[{"delta":{"refusal":"I cannot "}}]}`,
			`{"choices":[{"delta":{"refusal":"help."},"finish_reason":"stop"}]}`, `[DONE]`)
	}
	return response{body: "{\n \"choices\": [{\"message\": {\"content\": null,\n \"refusal\": \"I cannot help.\"}, \"finish_reason\": \"stop\"}]\n}"}
}

// anthropicRefusal has no content blocks.
func anthropicRefusal(streamed bool) response {
	const stop = `"stop_reason":"refusal","stop_details":{"type":"refusal","explanation":"I cannot help."}`
	if streamed {
		return events(messageStart, `{"type":"message_delta","delta":{`+stop+`},"usage":{"output_tokens":0}}`, `{"type":"message_stop"}`)
	}
	return response{body: `{"content":[],` + stop + `}`}
}

func eachRefusal(t *testing.T, test func(t *testing.T, llm llms.Model, options []llms.CallOption)) {
	t.Helper()
	eachMode(t, func(t *testing.T, streamed bool, options []llms.CallOption) {
		t.Run("OpenAI", func(t *testing.T) { test(t, openAIProvider().model(t, serve(t, openAIRefusal(streamed))), options) })
		t.Run("Anthropic", func(t *testing.T) {
			test(t, anthropicProvider().model(t, serve(t, anthropicRefusal(streamed))), options)
		})
	})
}

func TestRefusalIsNoted(t *testing.T) {
	eachRefusal(t, func(t *testing.T, llm llms.Model, options []llms.CallOption) {
		ctx, call := calling(t, citySchema)
		_, _ = llms.GenerateFromSinglePrompt(ctx, llm, "Oslo?", options...)
		if got := call.Dropped(); got != (wire.Dropped{Refused: true, Refusal: "I cannot help."}) {
			t.Errorf("got %+v", got)
		}
	})
}

func TestChunksAreNotHeldBack(t *testing.T) {
	eachProvider(t, func(t *testing.T, p provider) {
		body := p.reply("early", p.finished, true).body
		split := strings.Index(body, "early")
		split += strings.Index(body[split:], "\n") + 1
		received := make(chan struct{})
		listener := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			_, _ = io.WriteString(w, body[:split])
			w.(http.Flusher).Flush()
			select { // a hook that waited for the end would hang here
			case <-received:
				_, _ = io.WriteString(w, body[split:])
			case <-r.Context().Done():
			}
		}))
		defer listener.Close()
		ctx, _ := calling(t, citySchema)
		got, err := llms.GenerateFromSinglePrompt(ctx, must(p.connect(listener.URL, p.hook(nil))), "Oslo?",
			llms.WithStreamingFunc(func(_ context.Context, chunk []byte) error {
				if string(chunk) == "early" {
					close(received)
				}
				return nil
			}))
		if got != "early" || err != nil {
			t.Errorf("got %q, %v", got, err)
		}
	})
}

func TestLongResponsesPassWhole(t *testing.T) {
	p := openAIProvider()
	long := strings.Repeat("x", 17<<20)
	for request, test := range map[string]struct {
		response
		cutOff bool
	}{
		`{"stream":true}`:  {response{200, "data: " + long[:2<<20] + "\n" + p.reply("", p.cutOff, true).body}, true},
		`{"stream":false}`: {response{200, long}, false},
		`{}`:               {response{500, long[:1<<20]}, false},
	} {
		ctx, call := calling(t, citySchema)
		resp := must(p.hook(nil).Do(post(ctx, serve(t, test.response).url+p.path, strings.NewReader(request))))
		if got := must(io.ReadAll(resp.Body)); string(got) != test.body || call.Dropped().CutOff != test.cutOff {
			t.Errorf("%s: got %d of %d bytes, and %+v", request, len(got), len(test.body), call.Dropped())
		}
		resp.Body.Close()
	}
}

// The response is unchanged, and what is noted does not depend on how it is split into reads.
func FuzzResponse(f *testing.F) {
	providers := []provider{openAIProvider(), anthropicProvider(), ollamaProvider()}
	for _, p := range providers {
		f.Add(p.reply(city, p.cutOff, true).body)
		f.Add(strings.ReplaceAll(p.reply(city, p.cutOff, true).body, "\n", "\r\n"))
	}
	f.Add(openAIRefusal(true).body)
	f.Fuzz(func(t *testing.T, body string) {
		for _, p := range providers {
			var noted [2]wire.Dropped
			for i, reader := range []io.Reader{strings.NewReader(body), iotest.OneByteReader(strings.NewReader(body))} {
				base := transport(func(*http.Request) (*http.Response, error) {
					return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(reader)}, nil
				})
				ctx, call := calling(t, "")
				resp := must(p.hook(&http.Client{Transport: base}).Do(post(ctx, "http://test.invalid"+p.path, strings.NewReader(`{"stream":true}`))))
				if got := must(io.ReadAll(resp.Body)); string(got) != body {
					t.Errorf("%s: got %q", p.name, got)
				}
				noted[i] = call.Dropped()
			}
			if noted[0] != noted[1] {
				t.Errorf("%s: noted %+v", p.name, noted)
			}
		}
	})
}
