package native_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/tmc/langchaingo/agents"
	"github.com/tmc/langchaingo/chains"
	"github.com/tmc/langchaingo/llms"
	"github.com/tmc/langchaingo/tools"

	"github.com/redraft-go/redraft/adapters/langchain"
	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/middleware"
	"github.com/redraft-go/redraft/schema"
)

var refundTool = llms.WithTools([]llms.Tool{{Type: "function", Function: &llms.FunctionDefinition{Name: "refund"}}})

func delta(members string) string { return `{"choices":[{"delta":{` + members + `}}]}` }

const stop = `{"choices":[{"delta":{},"finish_reason":"stop"}]}`

func TestHookRestoresTextThatTheClientMisreads(t *testing.T) {
	for name, reply := range map[string]response{
		"Mistral's lists":    events(delta(`"content":[{"type":"thinking","thinking":[]},{"type":"text","text":"[1"}]`), delta(`"content":"250]"`), stop),
		"filed as reasoning": events(delta(`"reasoning_content":"[1250]"`), stop),
		"no finish reason":   events(delta(`"content":"[1250]"`)),
	} {
		var shown strings.Builder
		llm := middleware.Model(openAIProvider().model(t, serve(t, reply)), schema.MustFor[[]int]())
		text, err := llm.Call(t.Context(), "Totals?", llms.WithStreamingFunc(func(_ context.Context, chunk []byte) error {
			shown.Write(chunk)
			return nil
		}))
		expect.NoError(t, err)
		expect.Equal(t, name, text+shown.String(), "[1250][1250]")
	}
}

func TestHookRestoresCallsThatTheClientMisreads(t *testing.T) {
	const call = `"tool_calls":[{"id":"a","type":"function","function":{"name":"refund","arguments":"{\"id\":1}"}}]`
	eachMode(t, func(t *testing.T, streamed bool, options []llms.CallOption) {
		reply := response{body: `{"choices":[{"message":{"content":"Yes."}},{"index":1,"message":{` + call + `}}]}`}
		if streamed {
			reply = events(delta(`"content":"Yes."`), delta(call), delta(call), stop)
		}
		llm := middleware.Model(openAIProvider().model(t, serve(t, reply)), nil)
		turn := must(llm.GenerateContent(t.Context(), question(), options...)).AssistantMessage()
		expect.Equal(t, "parts", len(turn.Parts), 2)
		expect.Equal(t, "arguments", argumentsOf(turn), `{"id":1}`)
	})
}

func TestReasoningDetailsGoBackAsWholeBlocks(t *testing.T) {
	const (
		call    = `"tool_calls":[{"id":"a","type":"function","function":{"name":"refund","arguments":"{}"}}]`
		sealed  = `{"type":"reasoning.encrypted","index":0,"data":"ZA=="}`
		details = `"reasoning_details":[{"type":"reasoning.text","index":0,"text":"Let me see.","signature":"c2ln"},` + sealed + "," + sealed + `]`
	)
	p := openAIProvider()
	eachMode(t, func(t *testing.T, streamed bool, options []llms.CallOption) {
		reply := response{body: `{"choices":[{"message":{` + call + "," + details + `}}]}`}
		if streamed {
			text := func(member string) string {
				return delta(`"reasoning_details":[{"type":"reasoning.text","index":0,` + member + `}]`)
			}
			reply = events(text(`"text":"Let me "`), text(`"text":"see."`), text(`"signature":"c2ln"`), delta(`"reasoning_details":[`+sealed+","+sealed+`]`), delta(call), stop)
		}
		s := serve(t, reply, p.reply("Done.", "stop", streamed))
		twoSteps(t, p.model(t, s), options...)
		expect.Contains(t, s.requests()[1], details)
	})
}

func TestEveryTurnGetsReasoningWhereTheServerWantsIt(t *testing.T) {
	p := openAIProvider()
	thinks := response{body: `{"choices":[{"message":{"content":"Unsure.","reasoning_content":"Hm."},"finish_reason":"stop"}]}`}
	s := serve(t, thinks, p.reply("7", "stop", false))
	must(middleware.Model(p.model(t, s), schema.MustFor[int]()).Call(t.Context(), "How many?", refundTool))
	expect.Contains(t, s.requests()[1], `"content":"Unsure.","reasoning_content":""`)

	refusal := response{400, "{\"error\":{\"message\":\"The `reasoning_content` in the thinking mode must be passed back to the API.\"}}"}
	s = serve(t, refusal, thinks)
	history := append(question(), llms.TextParts(llms.ChatMessageTypeAI, "Which?"), llms.TextParts(llms.ChatMessageTypeHuman, "Order 7."))
	must(middleware.Model(p.model(t, s), nil).GenerateContent(t.Context(), history, refundTool))
	expect.Lacks(t, s.requests()[0], "reasoning_content")
	expect.Contains(t, s.requests()[1], `"content":"Which?","reasoning_content":""`)
}

func TestSchemaThatCaughtTheReasoningIsNotSentAgain(t *testing.T) {
	p := openAIProvider()
	s := serve(t, response{body: `{"choices":[{"message":{"reasoning_content":"Perhaps Oslo."},"finish_reason":"stop"}]}`}, p.reply(city, "stop", false))
	must(middleware.Model(p.model(t, s), must(schema.Compile([]byte(citySchema)))).Call(t.Context(), "Which city?"))
	expect.Contains(t, s.requests()[0], "response_format")
	expect.Lacks(t, s.requests()[1], "response_format")
}

func TestToolAgentNeverRunsACallWithMarkupInIt(t *testing.T) {
	var saved []string
	note := middleware.NewTool("note", "Saves a note.", func(_ context.Context, in struct {
		Text string `json:"text"`
	}) (string, error) {
		saved = append(saved, in.Text)
		return "done", nil
	})
	calls := func(text string) response {
		return response{body: fmt.Sprintf(`{"choices":[{"message":{"tool_calls":[{"id":"a","type":"function","function":{"name":"note","arguments":%q}}]}}]}`, `{"text":"`+text+`"}`)}
	}
	p := openAIProvider()
	s := serve(t, calls("Hi.</text></invoke>"), calls("Hi."), p.reply("Done.", "stop", false))
	must(chains.Run(t.Context(), agents.NewExecutor(langchain.NewToolAgent(p.model(t, s), []tools.Tool{note})), "Note it."))
	expect.Equal(t, "saved", saved, []string{"Hi."})
}

func TestEmptyTurnOfClaudesIsAskedAgain(t *testing.T) {
	p := anthropicProvider()
	eachMode(t, func(t *testing.T, streamed bool, options []llms.CallOption) {
		empty := response{body: `{"content":[],"stop_reason":"end_turn"}`}
		if streamed {
			empty = events(messageStart, `{"type":"message_delta","delta":{"stop_reason":"end_turn"},"usage":{}}`, `{"type":"message_stop"}`)
		}
		s := serve(t, empty, p.reply("Oslo.", p.finished, streamed))
		expect.Equal(t, "text", must(middleware.Model(p.model(t, s), nil).Call(t.Context(), "Where?", options...)), "Oslo.")
		expect.Lacks(t, s.requests()[1], "assistant")
	})
}

func TestToolAgentStreamsOnAnthropicOnlyUnderTheHook(t *testing.T) {
	p := anthropicProvider()
	refund := middleware.NewTool("refund", "Refunds an order.", func(context.Context, struct {
		Order int `json:"order"`
	}) (string, error) {
		return "done", nil
	})
	eachHooking(t, p, func(t *testing.T, connect func(*server) llms.Model, hooked bool) {
		s := serve(t, anthropicCall(`{"order":1234}`, hooked), p.reply("Done.", p.finished, hooked))
		var shown strings.Builder
		executor := agents.NewExecutor(langchain.NewToolAgent(connect(s), []tools.Tool{refund}))
		must(chains.Run(t.Context(), executor, "Refund it.", chains.WithStreamingFunc(func(_ context.Context, chunk []byte) error {
			shown.Write(chunk)
			return nil
		})))
		expect.Equal(t, "shown", shown.String(), "Done.")
		expect.Equal(t, "streamed", at(s.requests()[1], "stream") == "true", hooked)
		expect.Contains(t, s.requests()[1], `"signature":"c2ln"`)
	})
}

func TestWrappedModelEnforcesToolChoice(t *testing.T) {
	p := openAIProvider()
	calls := func(arguments string) response {
		return response{body: fmt.Sprintf(`{"choices":[{"message":{"tool_calls":[{"id":"a","type":"function","function":{"name":"refund","arguments":%q}}]}}]}`, arguments)}
	}
	named := llms.WithToolChoice(llms.ToolChoice{Type: "function", Function: &llms.FunctionReference{Name: "refund"}})
	prose := p.reply("Gladly.", "stop", false)

	llm := middleware.Model(p.model(t, serve(t, prose, calls(city), calls(city), prose)), nil, middleware.WithToolCallChecks())
	got := must(llm.GenerateContent(t.Context(), question(), refundTool, llms.WithToolChoice("required")))
	expect.Equal(t, "required", argumentsOf(got.AssistantMessage()), city)
	expect.Equal(t, "none", must(llm.Call(t.Context(), "Refund it.", refundTool, llms.WithToolChoice("none"))), "Gladly.")

	llm = middleware.Model(p.model(t, serve(t, calls(`{"name":"Oslo"}`), calls(city))), must(schema.Compile([]byte(citySchema))))
	got = must(llm.GenerateContent(t.Context(), question(), refundTool, named))
	expect.Equal(t, "a forced call under a schema", argumentsOf(got.AssistantMessage()), city)

	llm = middleware.Model(p.model(t, serve(t, prose)), nil)
	expect.Equal(t, "with no checks", must(llm.Call(t.Context(), "Refund it.", refundTool, named)), "Gladly.")
}
