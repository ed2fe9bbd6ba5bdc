package gateway_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/redraft-go/redraft/adapters/gateway"
	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/internal/testing/upstream"
	"github.com/redraft-go/redraft/middleware/retry"
	"github.com/redraft-go/redraft/schema"
)

// sentAt returns the JSON at a path in a request, or "nothing".
func sentAt(r upstream.Request, path string) string {
	if found := jsontree.Unambiguous(r.Body).At(path); found != nil {
		return found.JSON()
	}
	return "nothing"
}

// completion is a whole reply of Chat Completions, with more members in its message and at its top.
func completion(text, inMessage, atTop string) upstream.Reply {
	return upstream.Reply{Body: fmt.Sprintf(`{"choices":[{"message":{"content":%q%s},"finish_reason":"stop"}]%s}`, text, inMessage, atTop)}
}

func (m mode) output(items ...string) upstream.Reply {
	body := `{"status":"completed","output":[` + strings.Join(items, ",") + `]}`
	if m.streams {
		return stream(`{"type":"response.output_item.done","item":`+items[len(items)-1]+`}`, `{"type":"response.completed","response":`+body+`}`)
	}
	return upstream.Reply{Body: body}
}

func inPhase(phase, text string) string {
	return fmt.Sprintf(`{"type":"message","role":"assistant","phase":%q,"content":[{"type":"output_text","text":%q}]}`, phase, text)
}

func TestCommentaryIsNoPartOfTheAnswer(t *testing.T) {
	for _, m := range []mode{responses, responses.streamed()} {
		a, _ := m.ask(expecting(t), t, m.body(""), m.output(inPhase("commentary", other), inPhase("final_answer", right)))
		expect.Equal(t, "text", a.text(), right)

		a, requests := m.ask(expecting(t), t, m.body(""), m.output(inPhase("commentary", right), inPhase("final_answer", "Unsure.")), says(right))
		expect.Equal(t, "text after a draft", a.text(), right)
		expect.Equal(t, "the rejected turn", sentAt(requests[1], "/input/1"), `{"role":"assistant","content":"Unsure.","phase":"final_answer"}`)

		m.ask(expecting(t), t, m.body(""), m.output(inPhase("commentary", right)), says(right))

		prose := m.output(inPhase("commentary", "Looking."), inPhase("final_answer", "Paid."))
		a, _ = m.ask(t.Context(), t, m.body("", m.tools), prose)
		expect.Equal(t, "prose of which nothing is asked", a.raw, prose.Body)
	}
}

func TestAnswerAfterASearchOfXIsChecked(t *testing.T) {
	reply := responses.output(`{"type":"custom_tool_call","name":"x_user_search","input":"{}"}`, inPhase("", wrong))
	a, _ := responses.ask(expecting(t), t, responses.body("", `"tools":[{"type":"x_search"}]`), reply)
	expect.Contains(t, a.raw, `"stop":"side_effect"`)
	a, _ = responses.ask(expecting(t), t, responses.body("", `"tools":[{"type":"x_search"},{"type":"custom","name":"x_user_search"}]`), reply)
	expect.Equal(t, "a call to the caller's own tool", a.raw, reply.Body)
}

func TestCheckSeesWhatTheCallerJoins(t *testing.T) {
	const start = `{"vendor":`
	rest := strings.TrimPrefix(right, start)
	unmarked, marked := fmt.Sprintf(`,{"role":"assistant","content":%q}`, start), fmt.Sprintf(`,{"role":"assistant","content":%q,"prefix":true}`, start)
	for server, test := range map[string]struct{ turn, skips string }{
		"OpenRouter": {unmarked, start}, "OpenAI": {unmarked, ""}, "DeepSeek": {marked, start}, "Mistral": {marked, ""},
	} {
		for _, m := range []mode{chat, chat.streamed()} {
			want := strings.TrimPrefix(right, test.skips)
			a, _ := m.ask(expecting(t), t, m.body(test.turn), says(want))
			expect.Equal(t, server, a.text(), want)

			a, requests := m.ask(expecting(t), t, m.body(test.turn), says(strings.TrimPrefix(wrong, test.skips)), says(mend))
			expect.Equal(t, server+" after a mend", a.text(), want)
			expect.Equal(t, server+" gets the turn again", sentAt(requests[1], "/messages/1/role") != "nothing", server == "OpenAI")
		}
	}

	a, _ := responses.ask(expecting(t), t, responses.body(unmarked), says(strings.TrimPrefix(wrong, start)), says(mend))
	expect.Equal(t, "OpenRouter's Responses", a.text(), rest)
	a, _ = responses.ask(expecting(t), t, responses.body(unmarked), says(right))
	expect.Equal(t, "OpenAI's Responses", a.text(), right)

	a, _ = chat.ask(expecting(t), t, chat.body(`,{"role":"assistant","content":"Invoice: ","prefix":true}`), says("Invoice: "+wrong), says(mend))
	expect.Equal(t, "Mistral's words before the value", a.text(), "Invoice: "+right)

	small := gateway.Expect(t.Context(), must(schema.Compile([]byte(`{"type":"integer","maximum":100}`))), retry.WithMaxRetries(0))
	a, _ = chat.ask(small, t, chat.body(`,{"role":"assistant","content":"12"}`), completion("50", "", `,"provider":"DeepInfra"`))
	expect.Equal(t, "status of 12 and then 50", a.StatusCode, 422)

	a, requests := chat.ask(expecting(t), t, chat.body(unmarked, `"continue_final_message":true,"add_generation_prompt":false`), says("no"), says(right))
	expect.Equal(t, "vLLM", a.text(), rest)
	expect.Contains(t, requests[0].Body, "continue_final_message", "add_generation_prompt")
	expect.Lacks(t, requests[1].Body, "continue_final_message", "add_generation_prompt")
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestReasoningGoesBackOnlyInARequestWithTools(t *testing.T) {
	for _, m := range []mode{chat, chat.streamed()} {
		first := upstream.Reply{Text: "Unsure.", Thinking: "Let me see."}
		_, requests := m.ask(expecting(t), t, m.body("", m.tools), first, says(right))
		expect.Equal(t, "with tools", sentAt(requests[1], "/messages/1/reasoning_content"), `"Let me see."`)
		_, requests = m.ask(expecting(t), t, m.body(fmt.Sprintf(m.ran, "Filed."), m.tools), upstream.Reply{Text: wrong, Thinking: "Hm."}, says(mend))
		expect.Equal(t, "in a mend after results", sentAt(requests[1], "/messages/3/reasoning_content"), `"Hm."`)
		_, requests = m.ask(expecting(t), t, m.body(""), first, says(right))
		expect.Lacks(t, requests[1].Body, "reasoning_content")
	}
}

func TestExamplesGetReasoningWhereTheServerWantsIt(t *testing.T) {
	refusal := upstream.Reply{Status: 400, Body: `{"error":{"message":"The reasoning_content in the thinking mode must be passed back to the API."}}`}
	ctx := expecting(t, retry.WithExamples(retry.Example{Input: "Globex billed 1.", Output: other}))
	_, requests := chat.ask(ctx, t, chat.body("", chat.tools), refusal, says(right))
	expect.Equal(t, "reasoning", sentAt(requests[1], "/messages/1/reasoning_content"), `""`)

	a, _ := chat.ask(t.Context(), t, chat.body(fmt.Sprintf(chat.ran, "Filed."), chat.tools), refusal)
	expect.Equal(t, "the refusal of the caller's own turn", a.raw, refusal.Body)
}

func TestParsedFileIsSentBackAndDelivered(t *testing.T) {
	const files = `[{"type":"file","file":{"hash":"f00d"}}]`
	for _, texts := range [][2]string{{wrong, mend}, {"Unsure.", right}} {
		a, requests := chat.ask(expecting(t), t, chat.body(""), completion(texts[0], `,"annotations":`+files, ""), says(texts[1]))
		expect.Equal(t, "sent back", sentAt(requests[1], "/messages/1/annotations"), files)
		expect.Equal(t, "text", a.text(), right)
		expect.Contains(t, a.raw, files)
	}
}

func TestMendGoesOnWhenItsKeysAreRefused(t *testing.T) {
	refusal := upstream.Reply{Status: 400, Body: `{"error":{"message":"tools.0.custom.input_schema.properties: Property keys should match pattern"}}`}
	a, requests := chat.ask(t.Context(), t, chat.body("", chat.declared), says(wrong), refusal, says(mend))
	expect.Equal(t, "text", a.text(), right)
	expect.Lacks(t, requests[2].Body, "response_format")
}

func TestFeedbackNeverFollowsASystemTurn(t *testing.T) {
	_, requests := anthropic.ask(expecting(t), t, anthropic.body(`,{"role":"system","content":"Be exact."}`), says(wrong), says(mend))
	expect.Equal(t, "roles", sentAt(requests[1], "/messages/2/role")+sentAt(requests[1], "/messages/3/role"), `"assistant""user"`)
}

func TestToolThatATurnAddsIsChecked(t *testing.T) {
	turn := `,{"role":"system","content":[{"type":"tool_addition","tool":{"type":"tool_definition","definition":{"name":"file","input_schema":` + document + `}}}]}`
	a, _ := anthropic.ask(t.Context(), t, anthropic.body(turn, `"tools":[{"name":"file"},{"name":"today"}]`), calls(wrong), calls(right))
	expect.Equal(t, "arguments", a.find(anthropic.arguments), right)
}

func TestClaudeOnACloudIsChecked(t *testing.T) {
	// The scripted server chooses its format by "/messages" anywhere in the address.
	const vertex, asClaude = "/v1/projects/p/locations/l/publishers/anthropic/models/claude", "?/messages"
	bedrock := anthropic
	for path, streams := range map[string]bool{vertex + ":rawPredict": false, vertex + ":streamRawPredict": true, "/model/arn:a/claude/invoke": false} {
		m := mode{anthropic.api, streams}
		m.path = path + asClaude
		a, _ := m.ask(expecting(t), t, m.body("", `"anthropic_version":"v"`), says(wrong), says(mend))
		expect.Equal(t, path, a.text(), right)
	}

	bedrock.path = "/model/claude/invoke" + asClaude
	body := " " + bedrock.body("", `"anthropic_version":"v"`) + "\n"
	for text, status := range map[string]int{"```\n" + right + "\n```": 200, wrong: 422} {
		server := upstream.Script(t, says(text))
		a := bedrock.through(expecting(t), t, gateway.Client(nil), server.URL, body, "Authorization", "AWS4-HMAC-SHA256 Signature=0", "Accept-Encoding", "identity")
		sent := server.Requests()[0]
		expect.Equal(t, "status", a.StatusCode, status)
		expect.Equal(t, "what the signature covers", sent.Body+sent.Header.Get("Accept-Encoding"), body+"identity")
	}
}

func TestGeminisPiecesAreOneReply(t *testing.T) {
	for _, m := range []mode{gemini, gemini.streamed()} {
		part := func(text, ending string) upstream.Reply {
			body := fmt.Sprintf(`{"candidates":[{"content":{"parts":[{"text":%q}]},%s}],"usageMetadata":{"promptTokenCount":10}}`, text, ending)
			if m.streams {
				return stream(body)
			}
			return upstream.Reply{Body: body}
		}
		first := part(wrong[:9], `"finishReason":"CONTINUATION","continuationToken":"YQ=="`)
		a, requests := m.ask(expecting(t), t, m.body(""), first, part(wrong[9:20], `"continuationToken":"Yg=="`), part(wrong[20:], `"finishReason":"STOP"`), says(mend))
		expect.Equal(t, "text and input tokens", a.text()+a.find(m.inputTokens), right+"40")
		expect.Equal(t, "tokens", sentAt(requests[1], "/continuationToken")+sentAt(requests[2], "/continuationToken"), `"YQ==""Yg=="`)
		expect.Lacks(t, a.raw+requests[3].Body, "continuationToken")

		a, _ = m.ask(expecting(t), t, m.body(""), first, first)
		expect.Equal(t, "status when the token stays the same", a.StatusCode, 502)
		a, _ = m.ask(expecting(t), t, m.body("", `"continuationToken":"YQ=="`))
		expect.Equal(t, "status of a request for the rest alone", a.StatusCode, 400)
	}
}
