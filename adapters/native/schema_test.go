package native_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/tmc/langchaingo/llms"
	"github.com/tmc/langchaingo/llms/openai"

	"github.com/redraft-go/redraft/adapters/native"
)

func TestSchemaIsTheOnlyChange(t *testing.T) {
	eachProvider(t, func(t *testing.T, p provider) {
		eachMode(t, func(t *testing.T, streamed bool, options []llms.CallOption) {
			reply := p.reply(city, p.finished, streamed)
			s := serve(t, reply, reply)
			ctx, _ := calling(t, citySchema)
			options = append(options, llms.WithSeed(1<<30+1), llms.WithTemperature(0.1))
			for _, llm := range []llms.Model{must(p.connect(s.url, http.DefaultClient)), p.model(t, s)} {
				if got, err := llms.GenerateFromSinglePrompt(ctx, llm, "Oslo <é>?", options...); got != city || err != nil {
					t.Fatalf("got %q, %v", got, err)
				}
			}
			plain, hooked := s.requests()[0], s.requests()[1]
			want := strings.TrimSuffix(plain, "}") + map[string]string{
				"OpenAI":    `,"response_format":{"type":"json_schema","json_schema":{"name":"response","strict":true,"schema":` + citySchema + `}}}`,
				"Anthropic": `,"output_config":{"format":{"type":"json_schema","schema":` + citySchema + `}}}`,
				"Ollama":    `}`,
			}[p.name]
			if want = strings.Replace(want, `"format":""`, `"format":`+citySchema, 1); hooked != want {
				t.Errorf("sent %s\nwant %s", hooked, want)
			}
		})
	})
}

func TestSchemaReplacesTheClientsFormat(t *testing.T) {
	eachProvider(t, func(t *testing.T, p provider) {
		s := serve(t, p.reply(city, p.finished, false))
		ctx, _ := calling(t, citySchema)
		must(llms.GenerateFromSinglePrompt(ctx, p.model(t, s), "Oslo?", llms.WithJSONMode()))
		if sent := s.requests()[0]; at(sent, p.schemaPath...) != citySchema || strings.Count(sent, `"`+p.schemaPath[0]+`"`) != 1 {
			t.Errorf("sent %s", sent)
		}
	})
	t.Run("a schema set on the client", func(t *testing.T) {
		p := openAIProvider()
		s := serve(t, p.reply(city, p.finished, false))
		other := &openai.ResponseFormat{Type: "json_schema", JSONSchema: &openai.ResponseFormatJSONSchema{Name: "other"}}
		llm := must(openai.New(openai.WithBaseURL(s.url), openai.WithToken("test"), openai.WithResponseFormat(other), openai.WithHTTPClient(native.OpenAI(nil))))
		ctx, _ := calling(t, citySchema)
		must(llms.GenerateFromSinglePrompt(ctx, llm, "Oslo?"))
		if sent := s.requests()[0]; at(sent, p.schemaPath...) != citySchema {
			t.Errorf("sent %s", sent)
		}
	})
}

func TestAnthropicKeepsEffort(t *testing.T) {
	p := anthropicProvider()
	s := serve(t, response{400, `{"error":{"message":"Schema is too complex for compilation."}}`}, p.reply(city, p.finished, false))
	ctx, _ := calling(t, citySchema)
	must(llms.GenerateFromSinglePrompt(ctx, p.model(t, s), "Oslo?", llms.WithModel("claude-opus-4-7"), llms.WithThinkingEffort(llms.ThinkingEffortHigh)))
	first, second := at(s.requests()[0], "output_config"), at(s.requests()[1], "output_config")
	if first != `{"effort":"high","format":{"type":"json_schema","schema":`+citySchema+`}}` || second != `{"effort":"high"}` {
		t.Errorf("sent %s, then %s", first, second)
	}
}

func TestRequestsThatGetNoSchema(t *testing.T) {
	ask := llms.TextParts(llms.ChatMessageTypeHuman, "Oslo?")
	tools := llms.WithTools([]llms.Tool{{Type: "function", Function: &llms.FunctionDefinition{Name: "find", Parameters: map[string]any{"type": "object"}}}})
	tests := []struct {
		name, schema string
		messages     []llms.MessageContent
		options      []llms.CallOption
		sentBy       string
	}{
		{"no schema", "", []llms.MessageContent{ask}, nil, ""},
		{"a begun reply", citySchema, []llms.MessageContent{ask, llms.TextParts(llms.ChatMessageTypeAI, `{"name":`)}, nil, ""},
		// The Ollama client drops tools.
		{"tools", citySchema, []llms.MessageContent{ask}, []llms.CallOption{tools}, "Anthropic Ollama"},
		{"tools that may not be called", citySchema, []llms.MessageContent{ask}, []llms.CallOption{tools, llms.WithToolChoice("none")}, "OpenAI Anthropic Ollama"},
		{"an array", `{"type":"array","items":{"type":"string"}}`, []llms.MessageContent{ask}, nil, "Anthropic Ollama"},
		{"a number that a grammar would cut short", citySchema,
			[]llms.MessageContent{llms.TextParts(llms.ChatMessageTypeHuman, "Its area is 12345678901234567.")}, nil, "Anthropic"},
		{"numbers that it would not", strings.Replace(citySchema, `"integer"`, `"integer","maximum":9223372036854775807`, 1),
			[]llms.MessageContent{llms.TextParts(llms.ChatMessageTypeHuman, "1234567890123456, 0.30000000000000004, 9223372036854775807")}, nil, "OpenAI Anthropic Ollama"},
	}
	eachProvider(t, func(t *testing.T, p provider) {
		for _, test := range tests {
			s := serve(t, p.reply(city, p.finished, false))
			ctx, _ := calling(t, test.schema)
			must(p.model(t, s).GenerateContent(ctx, test.messages, test.options...))
			if sent := s.requests()[0]; strings.HasPrefix(at(sent, p.schemaPath...), "{") != strings.Contains(test.sentBy, p.name) {
				t.Errorf("%s: sent %s", test.name, sent)
			}
		}
	})
}

func TestRefusedSchemaGoesOnceMoreWithout(t *testing.T) {
	refusals := []response{
		{400, `{"error":{"message":"Invalid schema for response_format 'response': 'temperature' is not permitted.","param":"response_format"}}`},
		{400, `{"error":{"message":"output_config.format.schema: For 'integer' type, property 'minimum' is not supported"}}`},
		{400, `{"error":{"message":"The compiled grammar is too large."}}`},
		{400, `Bad Request`},
		{422, `{"detail":[{"loc":["body","response_format","type"],"msg":"Input should be 'text' or 'json_object'"}]}`},
		{500, `{"error":"invalid JSON schema in format"}`},
		{500, `{"error":"failed to load model vocabulary required for format"}`},
	}
	eachProvider(t, func(t *testing.T, p provider) {
		eachMode(t, func(t *testing.T, streamed bool, options []llms.CallOption) {
			options = append(options, llms.WithJSONMode())
			for _, refusal := range refusals {
				reply := p.reply(city, p.finished, streamed)
				s := serve(t, refusal, reply, reply)
				ctx, _ := calling(t, citySchema)
				if got, err := llms.GenerateFromSinglePrompt(ctx, p.model(t, s), "Oslo?", options...); got != city || err != nil {
					t.Fatalf("after %v: got %q, %v", refusal, got, err)
				}
				must(llms.GenerateFromSinglePrompt(ctx, must(p.connect(s.url, http.DefaultClient)), "Oslo?", options...))
				if sent := s.requests(); sent[1] != sent[2] {
					t.Errorf("after %v: sent %s, where the client sends %s", refusal, sent[1], sent[2])
				}
			}
		})
	})
}

func TestOllamaRefusesSchemaInAStream(t *testing.T) {
	p := ollamaProvider()
	s := serve(t, response{body: `{"error":"invalid JSON schema in format"}` + "\n"}, p.reply(city, p.finished, true))
	ctx, _ := calling(t, citySchema)
	if got, err := llms.GenerateFromSinglePrompt(ctx, p.model(t, s), "Oslo?"); got != city || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}

// failure is an error body in the form that the provider's client reads.
func (p provider) failure(status int, message string) response {
	if p.name == "Ollama" {
		return response{status, `{"error":"` + message + `"}`}
	}
	return response{status, `{"error":{"message":"` + message + `"}}`}
}

func TestOtherFailuresAreNotSentAgain(t *testing.T) {
	eachProvider(t, func(t *testing.T, p provider) {
		for message, status := range map[string]int{
			"no key for response_format":                   401,
			"json_schema is not for you":                   403,
			"no such model":                                404,
			"too many json_schema requests":                429,
			"the server had an error":                      500,
			"the grammar service is down":                  503,
			"overloaded":                                   529,
			"maximum context length is 8192 tokens":        400,
			"prompt is too long":                           400,
			"Your credit balance is too low":               400,
			"messages.1: text blocks must be non-empty":    400,
			"tools.0.input_schema: JSON schema is invalid": 400,
		} {
			s := serve(t, p.failure(status, message))
			ctx, _ := calling(t, citySchema)
			if _, err := llms.GenerateFromSinglePrompt(ctx, p.model(t, s), "Oslo?"); err == nil || !strings.Contains(err.Error(), message) {
				t.Errorf("%d %s: got %v", status, message, err)
			}
		}
	})
}

func TestSecondFailureIsReturned(t *testing.T) {
	eachProvider(t, func(t *testing.T, p provider) {
		s := serve(t, p.failure(400, "first json_schema"), p.failure(400, "second json_schema"), p.failure(400, "third json_schema"))
		for _, test := range []struct{ schema, want string }{{citySchema, "second"}, {"", "third"}} {
			ctx, _ := calling(t, test.schema)
			if _, err := llms.GenerateFromSinglePrompt(ctx, p.model(t, s), "Oslo?"); err == nil || !strings.Contains(err.Error(), test.want) {
				t.Errorf("got %v, want the %s failure", err, test.want)
			}
		}
	})
}
