package gateway_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/redraft-go/redraft/adapters/gateway"
	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/internal/testing/upstream"
	"github.com/redraft-go/redraft/schema"
)

type invoice struct {
	Vendor string  `json:"vendor" redraft:"grounded"`
	Total  float64 `json:"total" jsonschema:"minimum=0"`
	Status string  `json:"status" jsonschema:"enum=open,enum=paid"`
}

const (
	question = "Acme billed 129.50, which is paid."
	right    = `{"vendor":"Acme","total":129.5,"status":"paid"}`
	wrong    = `{"vendor":"Acme","total":129.5,"status":"settled"}`
	mend     = `{"/status":"paid"}`
	document = `{"type":"object","properties":{"vendor":{"type":"string"},"total":{"type":"number"},` +
		`"status":{"type":"string","enum":["open","paid"]}},"required":["vendor","total","status"],"additionalProperties":false}`
	opening = "Your previous output failed the following criteria:"
)

func expecting(t *testing.T, opts ...gateway.Option) context.Context {
	return gateway.Expect(t.Context(), schema.MustFor[invoice](), opts...)
}

// An api says how to write requests in one format, and where a client looks in its responses.
type api struct {
	name, path string
	// turns is the member that lists them, with a place for more after the question.
	turns string
	// declared is the member that declares document, and tools that which offers it as the parameters of "file".
	declared, tools string
	// ran is a call to "file" and its result, for which it has a place.
	ran string
	// texts and arguments are where the events of a stream, and then a whole response, hold those. A star is any item.
	texts, arguments [2]string
	inputTokens      [2]string
}

var apis = []api{{
	name: "chat", path: "/v1/chat/completions",
	turns:       `"messages":[{"role":"user","content":%q}%s]`,
	declared:    `"response_format":{"type":"json_schema","json_schema":{"name":"invoice","schema":` + document + `}}`,
	tools:       `"tools":[{"type":"function","function":{"name":"file","parameters":` + document + `}}]`,
	ran:         `,{"role":"assistant","tool_calls":[{"id":"c0","type":"function","function":{"name":"file","arguments":"{}"}}]},{"role":"tool","tool_call_id":"c0","content":%q}`,
	texts:       [2]string{"/choices/*/delta/content", "/choices/*/message/content"},
	arguments:   [2]string{"/choices/*/delta/tool_calls/*/function/arguments", "/choices/*/message/tool_calls/*/function/arguments"},
	inputTokens: [2]string{"/usage/prompt_tokens", "/usage/prompt_tokens"},
}, {
	name: "responses", path: "/v1/responses",
	turns:       `"input":[{"role":"user","content":[{"type":"input_text","text":%q}]}%s]`,
	declared:    `"text":{"format":{"type":"json_schema","name":"invoice","schema":` + document + `}}`,
	tools:       `"tools":[{"type":"function","name":"file","parameters":` + document + `}]`,
	ran:         `,{"type":"function_call","call_id":"c0","name":"file","arguments":"{}"},{"type":"function_call_output","call_id":"c0","output":%q}`,
	texts:       [2]string{"/item/content/*/text", "/output/*/content/*/text"},
	arguments:   [2]string{"/item/arguments", "/output/*/arguments"},
	inputTokens: [2]string{"/response/usage/input_tokens", "/usage/input_tokens"},
}, {
	name: "anthropic", path: "/v1/messages",
	turns:       `"messages":[{"role":"user","content":[{"type":"text","text":%q}]}%s]`,
	declared:    `"output_config":{"effort":"low","format":{"type":"json_schema","schema":` + document + `}}`,
	tools:       `"tools":[{"name":"file","input_schema":` + document + `}]`,
	ran:         `,{"role":"assistant","content":[{"type":"tool_use","id":"c0","name":"file","input":{}}]},{"role":"user","content":[{"type":"tool_result","tool_use_id":"c0","content":%q}]}`,
	texts:       [2]string{"/delta/text", "/content/*/text"},
	arguments:   [2]string{"/delta/partial_json", "/content/*/input"},
	inputTokens: [2]string{"/message/usage/input_tokens", "/usage/input_tokens"},
}, {
	name: "gemini", path: "/v1beta/models/m:generateContent",
	turns: `"contents":[{"role":"user","parts":[{"text":%q}]}%s]`,
	declared: `"generationConfig":{"responseMimeType":"application/json","responseSchema":{"type":"OBJECT","properties":{"vendor":{"type":"STRING"},` +
		`"total":{"type":"NUMBER"},"status":{"type":"STRING","format":"enum","enum":["open","paid"]}},"required":["vendor","total","status"]}}`,
	tools:       `"tools":[{"function_declarations":[{"name":"file","parameters_json_schema":` + document + `}]}]`,
	ran:         `,{"role":"model","parts":[{"functionCall":{"name":"file","args":{}}}]},{"role":"user","parts":[{"functionResponse":{"name":"file","response":{"output":%q}}}]}`,
	texts:       [2]string{"/candidates/*/content/parts/*/text", "/candidates/*/content/parts/*/text"},
	arguments:   [2]string{"/candidates/*/content/parts/*/functionCall/args", "/candidates/*/content/parts/*/functionCall/args"},
	inputTokens: [2]string{"/usageMetadata/promptTokenCount", "/usageMetadata/promptTokenCount"},
}, {
	name: "ollama", path: "/api/chat",
	turns:       `"messages":[{"role":"user","content":%q}%s]`,
	declared:    `"format":` + document,
	tools:       `"tools":[{"type":"function","function":{"name":"file","parameters":` + document + `}}]`,
	ran:         `,{"role":"assistant","tool_calls":[{"function":{"name":"file","arguments":{}}}]},{"role":"tool","tool_name":"file","content":%q}`,
	texts:       [2]string{"/message/content", "/message/content"},
	arguments:   [2]string{"/message/tool_calls/*/function/arguments", "/message/tool_calls/*/function/arguments"},
	inputTokens: [2]string{"/prompt_eval_count", "/prompt_eval_count"},
}}

// A mode is an API, whole or streamed.
type mode struct {
	api
	streams bool
}

var (
	chat      = mode{api: apis[0]}
	responses = mode{api: apis[1]}
	anthropic = mode{api: apis[2]}
	gemini    = mode{api: apis[3]}
)

func (m mode) streamed() mode { return mode{m.api, true} }

func inEveryMode(t *testing.T, test func(t *testing.T, m mode)) {
	for _, a := range apis {
		t.Run(a.name, func(t *testing.T) { test(t, mode{a, false}) })
		t.Run(a.name+" streamed", func(t *testing.T) { test(t, mode{a, true}) })
	}
}

// unknown is a member that no API has, spelt as no encoder would.
const unknown = `"x_unknown":{ "n": 12345678901234567890.10, "s": "\u00e9" }`

// body writes a request with more turns after the question, and more members.
func (m mode) body(turns string, members ...string) string {
	members = append(members, fmt.Sprintf(m.turns, question, turns), `"model":"m"`, unknown)
	if m.name != "gemini" {
		members = append(members, fmt.Sprintf(`"stream":%t`, m.streams))
	}
	return "{" + strings.Join(members, ",") + "}"
}

func (m mode) url(base string) string {
	if m.streams {
		return base + strings.Replace(m.path, ":generateContent", ":streamGenerateContent?alt=sse", 1)
	}
	return base + m.path
}

// An answer is a response as its client sees it.
type answer struct {
	*http.Response
	mode
	raw string
}

func post(ctx context.Context, client *http.Client, url, body string, header ...string) (*http.Response, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, url, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	for i := 0; i < len(header); i += 2 {
		req.Header.Set(header[i], header[i+1])
	}
	return client.Do(req)
}

func (m mode) through(ctx context.Context, t *testing.T, client *http.Client, base, body string, header ...string) answer {
	t.Helper()
	resp, err := post(ctx, client, m.url(base), body, header...)
	expect.NoError(t, err)
	defer resp.Body.Close()
	raw, err := io.ReadAll(resp.Body)
	expect.NoError(t, err)
	return answer{resp, m, string(raw)}
}

// ask sends a request through a new gateway, and requires that the server was asked for every reply.
func (m mode) ask(ctx context.Context, t *testing.T, body string, replies ...upstream.Reply) (answer, []upstream.Request) {
	t.Helper()
	server := upstream.Script(t, replies...)
	a := m.through(ctx, t, gateway.Client(nil), server.URL, body)
	requests := server.Requests()
	if len(requests) != len(replies) {
		t.Fatalf("the server got %d requests, want %d; the answer was %s", len(requests), len(replies), a.raw)
	}
	for _, request := range requests {
		if !json.Valid([]byte(request.Body)) {
			t.Fatalf("the server got no JSON: %s", request.Body)
		}
	}
	return a, requests
}

// find joins all that the response has at one of two paths, but for Gemini's thoughts.
func (a answer) find(paths [2]string) string {
	path, bodies := paths[1], []string{a.raw}
	if a.streams {
		path, bodies = paths[0], strings.Split(a.raw, "\n")
	}
	var found strings.Builder
	var walk func(v *jsontree.Value, steps []string)
	walk = func(v *jsontree.Value, steps []string) {
		switch {
		case v == nil || v.Kind == jsontree.Null || v.Get("thought").IsTrue():
		case len(steps) == 0 && v.IsContainer():
			found.WriteString(v.JSON())
		case len(steps) == 0:
			found.WriteString(v.Text)
		case steps[0] == "*":
			for _, item := range v.Items {
				walk(item, steps[1:])
			}
		default:
			walk(v.Get(steps[0]), steps[1:])
		}
	}
	for _, body := range bodies {
		walk(jsontree.Whole(strings.TrimPrefix(body, "data: "), jsontree.Strict).Value, strings.Split(path, "/")[1:])
	}
	return found.String()
}

func (a answer) text() string { return a.find(a.texts) }

// sameJSON ignores how the texts are laid out.
func sameJSON(t *testing.T, got, want string) {
	t.Helper()
	a, b := jsontree.Whole(got, jsontree.Strict).Value, jsontree.Whole(want, jsontree.Strict).Value
	if a == nil || !jsontree.Equal(a, b) {
		t.Errorf("got %s, want %s", got, want)
	}
}

func says(text string) upstream.Reply { return upstream.Reply{Text: text} }

func calls(arguments ...string) upstream.Reply {
	var reply upstream.Reply
	for i, a := range arguments {
		reply.Calls = append(reply.Calls, upstream.Call{ID: fmt.Sprint("c", i+1), Name: "file", Arguments: a})
	}
	return reply
}
