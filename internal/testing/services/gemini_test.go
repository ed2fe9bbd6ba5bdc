package services_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/tmc/langchaingo/llms"
	"github.com/tmc/langchaingo/llms/googleai"
	"google.golang.org/api/option"

	"github.com/redraft-go/redraft/adapters/native"
	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/middleware"
	"github.com/redraft-go/redraft/middleware/retry"
)

// gemini connects Google's real client to a server that gives each candidate in
// turn. It also returns the requests' bodies.
func gemini(t *testing.T, hook func(*http.Client) *http.Client, candidates ...string) (llms.Model, *[]string) {
	t.Helper()
	var bodies []string
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		bodies = append(bodies, strings.Join(strings.Fields(string(body)), ""))
		response := "{\n\"candidates\": [\n" + candidates[len(bodies)-1] + "\n]\n}"
		if strings.HasSuffix(r.URL.Path, ":streamGenerateContent") {
			response = "[" + response + "\n]"
		}
		fmt.Fprint(w, response)
	}))
	t.Cleanup(server.Close)
	// Every address that the client knows must be this server's.
	t.Setenv("GCE_METADATA_HOST", server.Listener.Addr().String())
	toServer := func(o *googleai.Options) {
		o.ClientOptions = append(o.ClientOptions, option.WithEndpoint(server.URL))
	}
	llm, err := googleai.New(t.Context(), googleai.WithAPIKey("test"), googleai.WithHTTPClient(hook(server.Client())), toServer)
	expect.NoError(t, err)
	t.Cleanup(func() { _ = llm.Close() })
	return llm, &bodies
}

func noHook(client *http.Client) *http.Client { return client }

func candidate(part string, reason int) string {
	return fmt.Sprintf(`{"content":{"role":"model","parts":[%s]},"finishReason":%d}`, part, reason)
}

func question() []llms.MessageContent {
	return []llms.MessageContent{llms.TextParts(llms.ChatMessageTypeHuman, "Refund it.")}
}

func TestGeminiSignaturesAreReplayed(t *testing.T) {
	streamed := llms.WithStreamingFunc(func(context.Context, []byte) error { return nil })
	for _, options := range [][]llms.CallOption{nil, {streamed}} {
		call := func(name, signature string) string {
			return candidate(`{"text":"A \"}\" first."},{"functionCall":{"name":"`+name+`","args":{}},"thoughtSignature":"`+signature+`"}`, 1)
		}
		client, sent := gemini(t, native.Gemini, call("find", "b25l"), call("refund", "dHdv"), candidate(`{"text":"Done."}`, 1))
		llm, messages := middleware.Model(client, nil), question()
		for _, tool := range []string{"find", "refund", "none"} {
			response, err := llm.GenerateContent(t.Context(), messages, options...)
			expect.NoError(t, err)
			result := llms.ToolCallResponse{Name: tool, Content: "ok"}
			messages = append(messages, response.AssistantMessage(), llms.MessageContent{Role: llms.ChatMessageTypeTool, Parts: []llms.ContentPart{result}})
		}
		expect.Contains(t, (*sent)[2], `"find","args":{}},"thoughtSignature":"b25l"}`, `"refund","args":{}},"thoughtSignature":"dHdv"}`)
	}
}

func TestGeminiFinishReasons(t *testing.T) {
	for reason, want := range map[int]retry.StopReason{
		0: retry.StopError, 5: retry.StopError, 99: retry.StopError,
		7: retry.StopFinal, 8: retry.StopFinal, 9: retry.StopFinal,
		2: retry.StopAccepted, 10: retry.StopAccepted,
	} {
		llm, _ := gemini(t, noHook, candidate(`{"text":"12"}`, reason), candidate(`{"text":"1250"}`, 1))
		got, report, err := middleware.GenerateWithReport[int](t.Context(), llm, "How many?")
		if report.Stop != want || got == 12 {
			t.Errorf("reason %d: got %d, %s, %v", reason, got, report.Stop, err)
		}
	}
}

func TestGeminiRoundedNumberIsRefused(t *testing.T) {
	for _, hook := range []func(*http.Client) *http.Client{noHook, native.Gemini} {
		call := func(id string) string { return candidate(`{"functionCall":{"name":"refund","args":{"id":`+id+`}}}`, 1) }
		llm, _ := gemini(t, hook, call(`1234567890123456789`), call(`"1234567890123456789"`))
		response, err := middleware.Model(llm, nil).GenerateContent(t.Context(), question())
		expect.NoError(t, err)
		expect.Equal(t, "arguments", response.Choices[0].ToolCalls[0].FunctionCall.Arguments, `{"id":"1234567890123456789"}`)
	}
}
