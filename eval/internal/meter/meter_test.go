package meter_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/redraft-go/redraft/eval/internal/meter"
	"github.com/redraft-go/redraft/internal/provider"
)

func TestEveryTokenCountsOnceAndNoUsageIsAnError(t *testing.T) {
	const choices = `"choices":[{"message":{"content":"hi"}}]`
	const usage = `"usage":{"prompt_tokens":100,"completion_tokens":11,"total_tokens":111,"prompt_tokens_details":{"cached_tokens":90}}`
	for _, c := range []struct {
		provider, body string
		tokens         int
	}{
		{"openai", choices + "," + usage, 111},
		{"mistral", choices + "," + usage, 111},
		{"ollama", `"message":{"content":"hi"},"done":true,"prompt_eval_count":100,"eval_count":11`, 111},
		{"anthropic", `"content":[{"type":"text","text":"h"},{"type":"text","text":"i"}],` +
			`"usage":{"input_tokens":3,"cache_read_input_tokens":90,"cache_creation_input_tokens":7,"output_tokens":11}`, 111},
		{"openai", choices, 0},
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintf(w, "{%s}", c.body) }))
		llm, err := provider.Config{Provider: c.provider, URL: server.URL, Model: "m", Key: provider.NoKey}.Client(nil)
		if err != nil {
			t.Fatal(err)
		}
		model := &meter.Model{Inner: llm}
		if _, err := model.Call(t.Context(), "q"); model.Tokens != c.tokens || (err == nil) != (c.tokens > 0) {
			t.Errorf("%s: %d tokens, %v; want %d", c.provider, model.Tokens, err, c.tokens)
		}
		if c.tokens > 0 && (model.OutputTokens != 11 || model.ReaskOutputTokens != 0) {
			t.Errorf("%s: got %+v, want 11 output tokens of a first call", c.provider, model)
		}
		server.Close()
	}
}
