package gateway_test

import (
	"strings"
	"testing"

	"github.com/redraft-go/redraft/adapters/gateway"
	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/internal/testing/upstream"
	"github.com/redraft-go/redraft/middleware/retry"
	"github.com/redraft-go/redraft/validators"
)

type toolChoices struct{ required, named, none, secondTool string }

var chatChoices = toolChoices{`"tool_choice":"required"`, `"tool_choice":{"type":"function","function":{"name":"file"}}`, `"tool_choice":"none"`,
	`{"type":"function","function":{"name":"shred"}}`}

var choices = map[string]toolChoices{
	"chat": chatChoices, "ollama": chatChoices,
	"responses": {`"tool_choice":"required"`, `"tool_choice":{"type":"function","name":"file"}`, `"tool_choice":"none"`, `{"type":"function","name":"shred"}`},
	"anthropic": {`"tool_choice":{"type":"any"}`, `"tool_choice":{"type":"tool","name":"file"}`, `"tool_choice":{"type":"none"}`, `{"name":"shred"}`},
	"gemini": {`"toolConfig":{"functionCallingConfig":{"mode":"ANY"}}`, `"tool_config":{"function_calling_config":{"mode":2,"allowed_function_names":["file"]}}`,
		`"toolConfig":{"functionCallingConfig":{"mode":"NONE"}}`, `{"functionDeclarations":[{"name":"shred"}]}`},
}

// toolsAnd offers one more tool.
func (m mode) toolsAnd(tool string) string { return strings.Replace(m.tools, "[", "["+tool+",", 1) }

var shred = upstream.Reply{Calls: []upstream.Call{{ID: "c9", Name: "shred", Arguments: "{}"}}}

func TestToolChoiceIsEnforced(t *testing.T) {
	inEveryMode(t, func(t *testing.T, m mode) {
		choice := choices[m.name]
		tools := m.toolsAnd(choice.secondTool)

		a, requests := m.ask(t.Context(), t, m.body("", tools, choice.required), says("Gladly."), calls(right))
		expect.Equal(t, "required", a.text()+a.find(m.arguments), right)
		expect.Contains(t, requests[1].Body, "Reply with a tool call", choice.required)

		a, _ = m.ask(t.Context(), t, m.body("", tools, choice.named), shred, calls(right))
		expect.Equal(t, "named", a.find(m.arguments), right)

		a, _ = m.ask(t.Context(), t, m.body("", tools, choice.none), calls(right), says("It is paid."))
		expect.Equal(t, "none", a.text()+a.find(m.arguments), "It is paid.")

		// A model may decline a corrected call, but not where the caller needs one.
		server := upstream.Script(t, calls(wrong), says("I cannot."))
		a = m.through(t.Context(), t, gateway.Client(nil, retry.WithBestEffort()), server.URL, m.body("", tools, choice.required))
		expect.Equal(t, "status", a.StatusCode, 422)

		m.ask(t.Context(), t, m.body("", tools, choice.required), shred)
		m.ask(t.Context(), t, m.body("", tools, choice.none), says("It is paid."))
	})
}

func TestAllowedToolsAreEnforced(t *testing.T) {
	body := chat.body("", chat.toolsAnd(chatChoices.secondTool),
		`"tool_choice":{"type":"allowed_tools","allowed_tools":{"mode":"auto","tools":[{"type":"function","function":{"name":"file"}}]}}`)
	a, _ := chat.ask(t.Context(), t, body, shred, says("It is paid."))
	expect.Equal(t, "text", a.text(), "It is paid.")
}

func TestOneCallAtATimeIsEnforced(t *testing.T) {
	const single = `"parallel_tool_calls":false`
	for m, wish := range map[mode]string{
		chat: single, chat.streamed(): single, responses: single, anthropic: `"tool_choice":{"type":"auto","disable_parallel_tool_use":true}`,
	} {
		a, requests := m.ask(t.Context(), t, m.body("", m.tools, wish), calls(right, other), calls(other))
		expect.Equal(t, m.name, a.find(m.arguments), other)
		expect.Contains(t, requests[1].Body, "one tool call at a time")
		a, _ = m.ask(t.Context(), t, m.body("", m.tools, wish), calls(right, other), calls(right, other))
		expect.Equal(t, "status", a.StatusCode, 422)
	}
	a, _ := chat.ask(t.Context(), t, chat.body("", chat.tools, `"parallel_tool_calls":true`), calls(right, other))
	expect.Equal(t, "both calls", a.find(chat.arguments), right+other)
}

func TestProvidersOwnToolMayMeetTheChoice(t *testing.T) {
	searched := upstream.Reply{Text: right, Searched: true}
	a, _ := responses.ask(expecting(t), t, responses.body("", responses.toolsAnd(`{"type":"web_search"}`), `"tool_choice":"required"`), searched)
	expect.Equal(t, "Responses", a.text(), right)
	tools := anthropic.toolsAnd(`{"type":"web_search_20250305","name":"web_search"}`)
	a, _ = anthropic.ask(expecting(t), t, anthropic.body("", tools, `"tool_choice":{"type":"tool","name":"web_search"}`), searched)
	expect.Equal(t, "Anthropic", a.text(), right)
}

func TestToolChoiceDoesNotRepeatASideEffect(t *testing.T) {
	ran := strings.NewReplacer("%q", `"Filed."`, `"{}"`, `"`+strings.ReplaceAll(other, `"`, `\"`)+`"`).Replace(chat.ran)
	a, _ := chat.ask(t.Context(), t, chat.body(ran, chat.tools, chatChoices.required), says("Done."), calls(right))
	expect.Contains(t, a.raw, "repeated_side_effect")
	a, _ = chat.ask(t.Context(), t, chat.body(ran, chat.tools, chatChoices.named), says("Done."), calls(other))
	expect.Contains(t, a.raw, "repeated_side_effect")
	a, _ = chat.ask(t.Context(), t, chat.body(ran, chat.tools, chatChoices.named), says("Done."), calls(right))
	expect.Equal(t, "a new call to the tool that the caller names", a.find(chat.arguments), right)
}

func TestChecksApplyToAForcedCall(t *testing.T) {
	inEveryMode(t, func(t *testing.T, m mode) {
		choice := choices[m.name]
		anyObject := strings.Replace(m.tools, document, `{"type":"object"}`, 1)
		for _, answer := range []string{right, `{"status":"paid"}`} {
			a, _ := m.ask(expecting(t), t, m.body("", anyObject, choice.named), calls(wrong), calls(answer))
			sameJSON(t, a.find(m.arguments), right)
		}
		a, _ := m.ask(expecting(t), t, m.body("", m.tools, choice.required), calls(other), calls(other))
		expect.Equal(t, "status with a vendor that the source lacks", a.StatusCode, 422)

		several := m.body("", m.toolsAnd(choice.secondTool), choice.required)
		a, _ = m.ask(expecting(t), t, several)
		expect.Equal(t, "status with two tools that may answer", a.StatusCode, 400)
		a, _ = m.ask(expecting(t, retry.WithSecondReading()), t, m.body("", m.tools, choice.named))
		expect.Equal(t, "status with a second reading", a.StatusCode, 400)
		a, _ = m.ask(gateway.Expect(t.Context(), validators.Words(1, 5)), t, several, shred)
		expect.Equal(t, "status under a check that is no schema", a.StatusCode, 200)

		a, _ = m.ask(t.Context(), t, m.body("", m.toolsAnd(choice.secondTool), choice.required, m.declared), shred)
		expect.Equal(t, "status under a schema that is declared for text", a.StatusCode, 200)
	})
}

func TestSchemaIsStatedOnceTheServerHasIgnoredIt(t *testing.T) {
	inEveryMode(t, func(t *testing.T, m mode) {
		stated := func(r upstream.Request) bool {
			return strings.Contains(strings.Replace(r.Body, m.declared, "", 1), "open")
		}
		for _, first := range []string{"Acme has been paid.", `{"company":"Acme"}`, ""} {
			a, requests := m.ask(t.Context(), t, m.body("", m.declared), says(first), says(right))
			expect.Equal(t, "text", a.text(), right)
			expect.Equal(t, "stated after "+first, []bool{stated(requests[0]), stated(requests[1])}, []bool{false, true})
		}
		_, requests := m.ask(t.Context(), t, m.body("", m.declared), upstream.Reply{Text: right[:20], CutOff: true}, says(right))
		expect.Equal(t, "stated after a cut-off", stated(requests[1]), false)
	})
}
