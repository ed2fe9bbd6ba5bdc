package gateway_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/internal/testing/upstream"
)

const other = `{"vendor":"Globex","total":1,"status":"open"}`

func stream(events ...string) upstream.Reply {
	return upstream.Reply{Body: "data: " + strings.Join(events, "\n\ndata: ") + "\n\n"}
}

// piece is an event of Chat Completions with a part of a call.
func piece(index int, id, name, arguments string) string {
	return fmt.Sprintf(`{"choices":[{"delta":{"tool_calls":[{"index":%d,"id":%q,"function":{"name":%q,"arguments":%q}}]}}]}`, index, id, name, arguments)
}

const callsEnd = `{"choices":[{"delta":{},"finish_reason":"tool_calls"}]}`

func TestCallsInLaterChoicesAreJoined(t *testing.T) {
	call := func(id, arguments string) string {
		return fmt.Sprintf(`{"tool_calls":[{"id":%q,"function":{"name":"file","arguments":%q}}]}`, id, arguments)
	}
	for _, m := range []mode{chat, chat.streamed()} {
		key := map[bool]string{false: "message", true: "delta"}[m.streams]
		body := fmt.Sprintf(`{"choices":[{"index":0,%[1]q:{"content":"Filing."},"finish_reason":"stop"},{"index":1,%[1]q:%[2]s,"finish_reason":"tool_calls"},`+
			`{"index":2,%[1]q:%[3]s},{"index":3,%[1]q:%[4]s}]}`, key, call("a", right), call("b", other), call("c", right))
		reply := upstream.Reply{Body: body}
		if m.streams {
			reply = stream(body)
		}
		a, _ := m.ask(t.Context(), t, m.body("", m.tools), reply)
		expect.Equal(t, "reply", a.text()+a.find(m.arguments), "Filing."+right+other)
		expect.Contains(t, a.raw, `"finish_reason":"tool_calls"`)
		expect.Lacks(t, a.raw, `"index":2`)
	}
	m := gemini.streamed()
	a, _ := m.ask(t.Context(), t, m.body("", m.tools), stream(`{"candidates":[{"content":{"parts":[{"text":"Filing."}]},"finishReason":"STOP"}]}`,
		`{"candidates":[{"index":1,"content":{"parts":[{"functionCall":{"name":"file","args":`+right+`}}]},"finishReason":"STOP"}]}`))
	expect.Equal(t, "Gemini's reply", a.text()+a.find(m.arguments), "Filing."+right)
}

func TestStreamedCallIsReadAsItWasMeant(t *testing.T) {
	head, tail := right[:10], right[10:]
	m := chat.streamed()
	for name, test := range map[string]struct {
		events []string
		want   string
	}{
		"sent again":               {[]string{piece(0, "a", "file", head), piece(0, "", "", tail), piece(0, "a", "file", right)}, right},
		"sent again with no id":    {[]string{piece(0, "a", "file", right), piece(0, "", "file", right)}, right},
		"sent again with no name":  {[]string{piece(0, "a", "file", right), piece(0, "", "", strings.ReplaceAll(right, ",", ", "))}, right},
		"sent again in a new slot": {[]string{piece(0, "a", "file", right), piece(1, "b", "file", other), piece(2, "a", "file", right)}, right + other},
		"sent whole after a part":  {[]string{piece(0, "a", "file", right[:20]), piece(0, "a", "file", right)}, right},
		"cumulative":               {[]string{piece(0, "a", "file", "{"), piece(0, "", "", head), piece(0, "", "", right), piece(0, "", "", right)}, right},
		"after a placeholder":      {[]string{piece(0, "a", "file", "{}"), piece(0, "", "", head), piece(0, "", "", tail)}, right},
		"named after one":          {[]string{piece(0, "a", "file", "{}"), piece(0, "a", "file", head), piece(0, "a", "file", tail)}, right},
		"before a placeholder":     {[]string{piece(0, "a", "file", right), piece(0, "", "", "{}")}, right},
		"a new slot for each part": {[]string{piece(0, "a", "file", ""), piece(1, "", "", head), piece(2, "", "", tail)}, right},
		"halves in two slots":      {[]string{piece(0, "a", "file", head), piece(1, "a", "file", tail)}, right},
		"named last":               {[]string{piece(0, "a", "", right), piece(0, "a", "file", "")}, right},
		"two that share an id":     {[]string{piece(0, "a", "file", right), piece(1, "a", "file", other)}, right + other},
		"two that are alike":       {[]string{piece(0, "a", "file", right), piece(1, "b", "file", right)}, right + right},
	} {
		a, _ := m.ask(t.Context(), t, m.body("", m.tools), stream(append(test.events, callsEnd)...))
		expect.Equal(t, name, strings.ReplaceAll(a.find(m.arguments), " ", ""), test.want)
	}
}

// An SDK joins the names and the arguments that come under one index, and takes that index for a place in its list.
func TestDeltasThatAnSDKWouldMisreadAreWrittenAnew(t *testing.T) {
	m := chat.streamed()
	for want, events := range map[string][]string{
		"0 0 1 1 file file": {piece(0, "a", "file", right), piece(0, "b", "file", other)},
		"0 0 file":          {piece(1, "a", "file", right[:9]), piece(1, "", "file", right[9:])},
	} {
		a, _ := m.ask(t.Context(), t, m.body("", m.tools), stream(append(events, callsEnd)...))
		got := a.find([2]string{"/choices/*/delta/tool_calls/*/index"}) + a.find([2]string{"/choices/*/delta/tool_calls/*/function/name"})
		expect.Equal(t, "indexes and names", got, strings.ReplaceAll(want, " ", ""))
	}
}

func TestAnswerInALaterChoiceIsDeliveredIfItIsWhole(t *testing.T) {
	inSecond := func(text, reason string) upstream.Reply {
		const body = `{"choices":[{"message":{"content":""},"finish_reason":"stop"},{"index":1,"message":{"content":%q},"finish_reason":%q}]}`
		return upstream.Reply{Body: fmt.Sprintf(body, text, reason)}
	}
	a, _ := chat.ask(t.Context(), t, chat.body("", chat.declared), inSecond(other, "length"), inSecond(right, "stop"))
	expect.Equal(t, "text", a.text(), right)
}

func TestLostCallIsAskedAgain(t *testing.T) {
	for _, test := range []struct {
		mode
		reply upstream.Reply
	}{
		{chat.streamed(), stream(callsEnd)},
		{chat, upstream.Reply{Thinking: `I will file it. <tool_call>{"name":"file","arguments":` + right + `}</tool_call>`}},
		{anthropic, upstream.Reply{Body: `{"content":[],"stop_reason":"tool_use"}`}},
	} {
		a, _ := test.ask(t.Context(), t, test.body("", test.tools), test.reply, calls(right))
		expect.Equal(t, test.name, a.find(test.arguments), right)
	}
}

func TestCallWithTwoReadingsIsAskedAgain(t *testing.T) {
	m := chat.streamed()
	for name, events := range map[string][]string{
		"two values in one call":     {piece(0, "a", "file", other), piece(0, "", "", right)},
		"arguments of either of two": {piece(0, "a", "file", ""), piece(1, "b", "file", ""), piece(2, "", "", other)},
	} {
		reply := stream(append(events, callsEnd)...)
		a, _ := m.ask(t.Context(), t, m.body("", m.tools), reply, reply)
		expect.Equal(t, name, a.StatusCode, 422)
	}

	open := `"tools":[{"type":"function","function":{"name":"file"}}]`
	const nested = `{"a":{"a":1}}`
	a, _ := m.ask(t.Context(), t, m.body("", open), stream(piece(0, "a", "file", `{"a":`), piece(0, "", "", `{"a":1}`), piece(0, "", "", "}"), callsEnd))
	expect.Equal(t, "a piece that starts as the whole does", a.find(m.arguments), nested)
	a, _ = chat.ask(t.Context(), t, chat.body("", open), calls(`{"a":{"a":1}`), calls(nested))
	expect.Equal(t, "a missing brace", a.find(chat.arguments), nested)
}

func TestCallSentTwiceIsOneInEveryFormat(t *testing.T) {
	inEveryMode(t, func(t *testing.T, m mode) {
		if m.name == "gemini" || m.name == "ollama" {
			return // their calls have no ids, and their arguments are no text
		}
		twice := calls(right, right)
		twice.Calls[1].ID = twice.Calls[0].ID
		a, _ := m.ask(t.Context(), t, m.body("", m.tools), twice)
		expect.Equal(t, "under one id", a.find(m.arguments), right)
		if m.name != "anthropic" {
			a, _ = m.ask(t.Context(), t, m.body("", m.tools), calls(right+right))
			expect.Equal(t, "in one text", a.find(m.arguments), right)
		}
	})
}

func TestDeltasThatContradictTheLastEventAreWrittenAnew(t *testing.T) {
	m := responses.streamed()
	last := fmt.Sprintf(`{"type":"response.completed","response":{"output":[{"type":"function_call","name":"file","arguments":%q}]}}`, right)
	delta := func(text string) string {
		return fmt.Sprintf(`{"type":"response.function_call_arguments.delta","delta":%q}`, text)
	}
	a, _ := m.ask(t.Context(), t, m.body("", m.tools), stream(delta(right[:9]), delta(right), last))
	expect.Equal(t, "deltas", a.find([2]string{"/delta"}), right)

	sound := stream(delta(right[:9]), delta(right[9:]), last)
	a, _ = m.ask(t.Context(), t, m.body("", m.tools), sound)
	expect.Equal(t, "a sound stream", a.raw, sound.Body)
}

func TestGeminiCallAcrossChunks(t *testing.T) {
	m := gemini.streamed()
	part := func(call string) string {
		return `{"candidates":[{"content":{"parts":[{"functionCall":` + call + `}]}}]}`
	}
	a, _ := m.ask(t.Context(), t, m.body("", m.tools), stream(
		part(`{"name":"file","args":{}}`), part(`{"args":`+right+`},"thoughtSignature":"c2ln"`),
		part(`{"name":"file"}`), part(`{"args":{"vendor":"Globex"}}`), part(`{"args":{"total":1,"status":"open"}}`), part(`{}`),
		`{"candidates":[{"finishReason":"STOP"}]}`))
	expect.Equal(t, "arguments", a.find(m.arguments), right+other)
	expect.Equal(t, "calls", strings.Count(a.raw, "functionCall"), 2)
	expect.Contains(t, a.raw, "c2ln")
}

func TestCallMarkupInAnArgumentIsAskedAgain(t *testing.T) {
	garbled := `{"vendor":"Acme</vendor>\n<parameter name=\"note\">late","total":129.5,"status":"paid"}`
	inEveryMode(t, func(t *testing.T, m mode) {
		a, requests := m.ask(t.Context(), t, m.body("", m.tools), calls(garbled), calls(right))
		expect.Equal(t, "arguments", a.find(m.arguments), right)
		expect.Contains(t, requests[1].Body, "tags of a tool call")
	})
}

func TestWholeValueNeedsNoFinishReason(t *testing.T) {
	endings := map[string]string{"chat": `"finish_reason":"stop"`, "responses": "response.completed", "anthropic": "end_turn", "gemini": "STOP", "ollama": `"done":true`}
	for _, api := range apis {
		t.Run(api.name, func(t *testing.T) {
			m := mode{api, true}
			a, _ := m.ask(expecting(t), t, m.body(""), upstream.Reply{Text: right, Unfinished: true})
			expect.Equal(t, "text", a.text(), right)
			expect.Contains(t, a.raw, endings[m.name])

			a, _ = m.ask(t.Context(), t, m.body("", m.tools), upstream.Reply{Calls: calls(right).Calls, Unfinished: true})
			expect.Equal(t, "arguments", a.find(m.arguments), right)

			a, _ = m.ask(t.Context(), t, m.body("", m.tools), upstream.Reply{Calls: calls(right, "{}").Calls, Unfinished: true})
			expect.Equal(t, "status with a call that has only begun", a.StatusCode, 502)

			a, _ = m.ask(t.Context(), t, m.body("", m.tools), upstream.Reply{Text: "It is paid.", Unfinished: true})
			expect.Equal(t, "prose of which nothing is asked", a.text(), "It is paid.")
			expect.Lacks(t, a.raw, endings[m.name])
		})
	}
}

func TestAnswerFiledAsReasoning(t *testing.T) {
	inEveryMode(t, func(t *testing.T, m mode) {
		if m.name != "chat" && m.name != "ollama" { // their own makers serve these, and thinking there is a draft
			m.ask(t.Context(), t, m.body("", m.declared), upstream.Reply{Thinking: right}, says(right))
			return
		}
		a, _ := m.ask(t.Context(), t, m.body("", m.declared), upstream.Reply{Thinking: right})
		expect.Equal(t, "text", a.text(), right)

		a, requests := m.ask(t.Context(), t, m.body("", m.declared), upstream.Reply{Thinking: "Perhaps " + other}, says(right))
		expect.Equal(t, "text after a draft", a.text(), right)
		expect.Lacks(t, requests[1].Body, m.declared)
		expect.Contains(t, requests[1].Body, "vendor")

		a, _ = m.ask(t.Context(), t, m.body("", m.declared), upstream.Reply{Thinking: other, CutOff: true}, says(right))
		expect.Equal(t, "text after a cut-off", a.text(), right)

		a, _ = m.ask(t.Context(), t, m.body("", m.tools), upstream.Reply{Thinking: right})
		expect.Equal(t, "text where no JSON is wanted", a.text(), "")
	})
}

func TestDanglingRefLeavesTheRestChecked(t *testing.T) {
	inEveryMode(t, func(t *testing.T, m mode) {
		tools := strings.Replace(m.tools, `"vendor":{"type":"string"}`, `"vendor":{"oneOf":[{"$ref":"#/$defs/A"},{"$ref":"b.json"}]}`, 1)
		a, _ := m.ask(t.Context(), t, m.body("", tools), calls(wrong), calls(right))
		expect.Equal(t, "arguments", a.find(m.arguments), right)
	})
}

func TestToolWithFaultyParameters(t *testing.T) {
	unset := strings.Replace(chat.tools, `"type":"number"`, `"type":"number","enum":null,"required":null`, 1)
	a, _ := chat.ask(t.Context(), t, chat.body("", unset), calls(wrong), calls(right))
	expect.Equal(t, "arguments", a.find(chat.arguments), right)

	noSchema := chat.body("", strings.Replace(chat.tools, `"number"`, `"float"`, 1))
	a, _ = chat.ask(t.Context(), t, noSchema, calls(right))
	expect.Equal(t, "status", a.StatusCode, 400)
	expect.Contains(t, a.raw, "/properties/total/type")
	a, _ = chat.ask(t.Context(), t, noSchema, says("It is paid."))
	expect.Equal(t, "text where the tool is not called", a.text(), "It is paid.")
}

func TestRefInAnOutputSchema(t *testing.T) {
	declaring := func(ref string) string {
		properties := `"vendor":{"$ref":"` + ref + `"},"total":{"$ref":"#amount"},"tip":{"$anchor":"amount","type":"number"}`
		return chat.body("", strings.Replace(chat.declared, `"vendor":{"type":"string"},"total":{"type":"number"}`, properties, 1))
	}
	a, _ := chat.ask(t.Context(), t, declaring("#/$defs/Vendor"), says(wrong), says(mend))
	sameJSON(t, a.text(), right)
	a, _ = chat.ask(t.Context(), t, declaring("#/$defs/Vendor"), says(strings.Replace(right, "129.5", "[]", 1)), says(right))
	sameJSON(t, a.text(), right)
	a, _ = chat.ask(t.Context(), t, declaring("vendor.json"))
	expect.Equal(t, "status with a document that the gateway lacks", a.StatusCode, 400)
}

func TestLogProbabilitiesOfALongReplyAreDelivered(t *testing.T) {
	const token = `{"token":"a","logprob":-1,"bytes":[1,2,3,4,5,6,7,8,9,0,1,2,3,4,5,6]`
	entry := token + `,"top_logprobs":[` + strings.Repeat(token+"},", 19) + token + `}]}`
	logprobs := `"logprobs":{"content":[` + strings.Repeat(entry+",", 2500) + entry + `]}` // over a million values
	reply := upstream.Reply{Body: fmt.Sprintf(`{"choices":[{"message":{"content":%q},%s,"finish_reason":"stop"}]}`, right, logprobs)}
	a, _ := chat.ask(expecting(t), t, chat.body(""), reply)
	expect.Equal(t, "is as it came", a.raw == reply.Body, true)

	m := chat.streamed()
	a, _ = m.ask(expecting(t), t, m.body(""), stream(fmt.Sprintf(`{"choices":[{"delta":{"content":%q},"logprobs":{"content":[%s]}}]}`, right, entry)))
	expect.Contains(t, a.raw, entry, `"stop"`)
}
