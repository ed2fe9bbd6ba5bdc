package gateway_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/redraft-go/redraft/internal/scope"
	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/internal/testing/upstream"
	"github.com/redraft-go/redraft/middleware/problem"
	"github.com/redraft-go/redraft/middleware/retry"
)

func TestBadCallIsMendedInTheResponseThatMadeIt(t *testing.T) {
	const other = `{"vendor":"Globex","total":1,"status":"open"}`
	inEveryMode(t, func(t *testing.T, m mode) {
		first, second := calls(wrong, other), calls(right)
		first.Thinking, second.Calls[0].ID = "Two.", "later"
		a, requests := m.ask(t.Context(), t, m.body("", m.tools), first, second)
		expect.Equal(t, "arguments", a.find(m.arguments), right+other)
		expect.Equal(t, "input tokens", a.find(m.inputTokens), "20")
		expect.Contains(t, requests[1].Body, opening, m.tools)
		expect.Contains(t, a.raw, "Two.")
		expect.Lacks(t, a.raw, "settled", "later")
		if m.name != "chat" && m.name != "ollama" {
			expect.Contains(t, a.raw, upstream.Signature)
		}
	})
}

func TestCallIsRepairedWithoutAskingAndKeepsItsDigits(t *testing.T) {
	inEveryMode(t, func(t *testing.T, m mode) {
		a, _ := m.ask(expecting(t), t, m.body("", m.tools), calls(`{"vendor":"Acme","total":"1234567890123456789","status":"paid"}`))
		expect.Equal(t, "arguments", a.find(m.arguments), `{"vendor":"Acme","total":1234567890123456789,"status":"paid"}`)
	})
}

func TestCallThatStaysBadNeverReachesTheCaller(t *testing.T) {
	inEveryMode(t, func(t *testing.T, m mode) {
		unknown := upstream.Reply{Calls: []upstream.Call{{ID: "c1", Name: "shred", Arguments: "{}"}}}
		a, _ := m.ask(t.Context(), t, m.body("", m.tools), unknown, unknown)
		expect.Equal(t, "status", a.StatusCode, 422)
	})
}

func TestReaskDoesNotRepeatASideEffect(t *testing.T) {
	inEveryMode(t, func(t *testing.T, m mode) {
		a, _ := m.ask(expecting(t), t, m.body(fmt.Sprintf(m.ran, "Filed."), m.tools), says(wrong), calls(right))
		expect.Equal(t, "status", a.StatusCode, 422)
		expect.Contains(t, a.raw, "repeated_side_effect")

		nothingRan := problem.New(problem.InvalidInput, "No vendor.", "").Render()
		a, _ = m.ask(expecting(t), t, m.body(fmt.Sprintf(m.ran, nothingRan), m.tools), says(wrong), calls(right))
		expect.Equal(t, "a call that had not run", a.find(m.arguments), right)
	})
}

func TestProviderThatActedIsNotAskedAgain(t *testing.T) {
	inEveryMode(t, func(t *testing.T, m mode) {
		if m.name == "ollama" {
			return // it runs no tools
		}
		a, _ := m.ask(expecting(t), t, m.body(""), upstream.Reply{Text: wrong, Searched: true})
		expect.Equal(t, "status", a.StatusCode, 422)
		expect.Contains(t, a.raw, `"stop":"side_effect"`)

		a, _ = m.ask(expecting(t, retry.Idempotent()), t, m.body(""), upstream.Reply{Text: wrong, Searched: true}, says(mend))
		sameJSON(t, a.text(), right)
	})
	for _, state := range []string{`"conversation":"conv_1"`, `"previous_response_id":"resp_0"`, `"store":true`} {
		ctx := expecting(t, retry.Idempotent(), retry.WithSource(question))
		a, _ := responses.ask(ctx, t, responses.body("", state), says(wrong))
		expect.Equal(t, state, a.StatusCode, 422)

		a, _ = responses.ask(ctx, t, responses.body("", state), says("```\n"+right+"\n```"))
		expect.Equal(t, "repaired under "+state, a.text(), right)
	}
}

func TestCallsOfOtherKindsPass(t *testing.T) {
	const body = `{"status":"completed","output":[{"type":"custom_tool_call","call_id":"c1","name":"sql","input":"SELECT 1"}]}`
	a, _ := responses.ask(expecting(t), t, responses.body("", responses.tools), upstream.Reply{Body: body})
	expect.Equal(t, "response", a.raw, body)

	const ran = `,{"type":"custom_tool_call","call_id":"c0","name":"sql","input":"DELETE"},{"type":"custom_tool_call_output","call_id":"c0","output":"ok"}`
	a, _ = responses.ask(expecting(t), t, responses.body(ran), says(wrong), upstream.Reply{Body: body})
	expect.Contains(t, a.raw, "repeated_side_effect")
}

func TestLegacyFunctionCall(t *testing.T) {
	call := func(arguments string) upstream.Reply {
		return upstream.Reply{Body: fmt.Sprintf(`{"choices":[{"message":{"function_call":{"name":"file","arguments":%q}},"finish_reason":"function_call"}]}`, arguments)}
	}
	a, _ := chat.ask(t.Context(), t, chat.body("", `"functions":[{"name":"file","parameters":`+document+`}]`), call(wrong), call(right))
	expect.Equal(t, "response", a.raw, call(right).Body)
}

func TestGroqsFailedGenerationGetsFeedback(t *testing.T) {
	const failure = `{"error":{"message":"Failed to call a function.","code":"tool_use_failed","failed_generation":"<function=file>{"}}`
	a, requests := chat.ask(t.Context(), t, chat.body("", chat.tools), upstream.Reply{Status: 400, Body: failure}, calls(right))
	expect.Equal(t, "arguments", a.find(chat.arguments), right)
	expect.Contains(t, requests[1].Body, opening)

	// The model chose to call the tool again before any feedback.
	a, _ = chat.ask(t.Context(), t, chat.body(fmt.Sprintf(chat.ran, "Filed."), chat.tools), upstream.Reply{Status: 400, Body: failure}, calls(right))
	expect.Equal(t, "arguments of a second call", a.find(chat.arguments), right)

	m := chat.streamed()
	a, _ = m.ask(t.Context(), t, m.body("", m.tools), upstream.Reply{Body: "event: error\ndata: " + failure + "\n\n"}, calls(right))
	expect.Equal(t, "streamed arguments", a.find(m.arguments), right)
}

func TestProblemsAreBriefAndFlagged(t *testing.T) {
	full := problem.New(problem.NotFound, "No such vendor.", "").Render()
	inEveryMode(t, func(t *testing.T, m mode) {
		_, requests := m.ask(t.Context(), t, m.body(fmt.Sprintf(m.ran, full)), says("Sorry."))
		expect.Contains(t, requests[0].Body, fmt.Sprintf("%q", problem.Shorten(full, "file")), unknown)
		expect.Equal(t, "flag", strings.Contains(requests[0].Body, `"is_error":true`), m.name == "anthropic")

		// A tool may well return a problem that it read somewhere.
		ctx, _ := retry.NewRun(t.Context())
		scope.Of(ctx).Memory.NoteResult("file", full, false)
		body := m.body(fmt.Sprintf(m.ran, full))
		_, requests = m.ask(ctx, t, body, says("Found it."))
		expect.Equal(t, "request after a success", requests[0].Body, body)
	})
}
