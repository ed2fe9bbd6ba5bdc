package native_test

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"os"
	"slices"
	"testing"

	"github.com/tmc/langchaingo/llms"
	"github.com/tmc/langchaingo/llms/ollama"
	"github.com/tmc/langchaingo/llms/openai"

	"github.com/redraft-go/redraft/adapters/native"
	"github.com/redraft-go/redraft/middleware"
	"github.com/redraft-go/redraft/middleware/retry"
	"github.com/redraft-go/redraft/schema"
)

// liveServer skips a test unless its variable names a real server. REDRAFT_LIVE_OPENAI_KEY may give
// a key.
//
//	REDRAFT_LIVE_OPENAI_URL=URL REDRAFT_LIVE_MODEL=NAME go test ./adapters/native -run LiveOpenAI -v
//	REDRAFT_LIVE_OLLAMA_URL=URL REDRAFT_LIVE_MODEL=NAME go test ./adapters/native -run LiveOllama -v
func liveServer(t *testing.T, variable string) (url, model string) {
	t.Helper()
	if url = os.Getenv(variable); url == "" {
		t.Skipf("%s does not name a server", variable)
	}
	if model = os.Getenv("REDRAFT_LIVE_MODEL"); model == "" {
		t.Fatal("REDRAFT_LIVE_MODEL does not name a model")
	}
	return url, model
}

func TestLiveOpenAI(t *testing.T) {
	url, model := liveServer(t, "REDRAFT_LIVE_OPENAI_URL")
	key := cmp.Or(os.Getenv("REDRAFT_LIVE_OPENAI_KEY"), "none")
	testLive(t, func(base *http.Client) llms.Model {
		return must(openai.New(openai.WithBaseURL(url), openai.WithModel(model), openai.WithToken(key), openai.WithHTTPClient(native.OpenAI(base))))
	})
}

func TestLiveOllama(t *testing.T) {
	url, model := liveServer(t, "REDRAFT_LIVE_OLLAMA_URL")
	testLive(t, func(base *http.Client) llms.Model {
		return must(ollama.New(ollama.WithServerURL(url), ollama.WithModel(model), ollama.WithHTTPClient(native.Ollama(base))))
	})
}

// testLive never states the schema in the prompt, so a reply fits only if the server enforced it.
func testLive(t *testing.T, connect func(base *http.Client) llms.Model) {
	ask := func(t *testing.T, document, prompt string, options ...llms.CallOption) (statuses []int, err error) {
		llm := connect(&http.Client{Transport: transport(func(r *http.Request) (*http.Response, error) {
			resp, err := http.DefaultTransport.RoundTrip(r)
			if err == nil {
				statuses = append(statuses, resp.StatusCode)
			}
			return resp, err
		})})
		checked := middleware.Model(llm, must(schema.Compile([]byte(document), schema.Strict())),
			middleware.WithoutSchemaPrompt(), retry.WithMaxRetries(0), middleware.WithCallOptions(llms.WithMaxTokens(100)))
		reply, err := llms.GenerateFromSinglePrompt(t.Context(), checked, prompt, options...)
		var rejected *retry.RejectedError
		if errors.As(err, &rejected) {
			reply = rejected.Report.Attempts[0].Raw
		}
		t.Logf("statuses %v, reply %q, error %v", statuses, reply, err)
		return statuses, err
	}
	streamed := llms.WithStreamingFunc(func(context.Context, []byte) error { return nil })

	t.Run("schema", func(t *testing.T) {
		if statuses, err := ask(t, citySchema, "Oslo has an area of 454 km2."); err != nil || len(statuses) != 1 {
			t.Error("the schema was not enforced")
		}
	})
	t.Run("rewritten schema, streamed", func(t *testing.T) {
		const order = `{"$ref":"#/$defs/order","$defs":{"order":{"type":"object","additionalProperties":false,"required":["id","at","qty","note"],"properties":{
			"id":{"type":"string","pattern":"^A-\\d{3}$"},"at":{"type":"string","format":"date-time"},
			"qty":{"oneOf":[{"type":"integer","minimum":1,"maximum":18446744073709551615},{"type":"null"}]},
			"note":true}}}}`
		const prompt = "Order A-417, placed at 2026-03-04T05:06:07.123456Z, is for 3 lamps. Its note is: fragile. Give it as JSON."
		if statuses, err := ask(t, order, prompt, streamed); err != nil || len(statuses) != 1 {
			t.Error("the schema was not enforced")
		}
	})
	t.Run("cut-off", func(t *testing.T) {
		for _, options := range [][]llms.CallOption{nil, {streamed}} {
			_, err := ask(t, citySchema, "Oslo has an area of 454 km2.", append(options, llms.WithMaxTokens(3))...)
			var rejected *retry.RejectedError
			if !errors.As(err, &rejected) || rejected.Report.Attempts[0].Verdict.Failures[0].Criterion != retry.CutOff {
				t.Error("no cut-off was reported")
			}
		}
	})
	t.Run("refused schema", func(t *testing.T) {
		// llama.cpp takes a property of this name for a reference.
		const document = `{"type":"object","properties":{"$ref":{"type":"string"}}}`
		statuses, _ := ask(t, document, "Reply with {} and nothing else.", llms.WithMaxTokens(4))
		if slices.Equal(statuses, []int{http.StatusOK}) {
			t.Skip("this server accepts the schema")
		}
		if len(statuses) != 2 || statuses[1] != http.StatusOK {
			t.Error("the request did not go once more, and succeed")
		}
	})
}
