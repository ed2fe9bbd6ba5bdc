package gateway_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/redraft-go/redraft/adapters/gateway"
	"github.com/redraft-go/redraft/adapters/native"
	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/internal/testing/upstream"
	"github.com/redraft-go/redraft/middleware/retry"
	"github.com/redraft-go/redraft/schema"
	"github.com/redraft-go/redraft/validators"
)

func TestValidReplyAndItsRequestKeepTheirBytes(t *testing.T) {
	inEveryMode(t, func(t *testing.T, m mode) {
		body := m.body("", m.declared)
		direct := m.through(t.Context(), t, http.DefaultClient, upstream.Script(t, says(right)).URL, body)
		a, requests := m.ask(t.Context(), t, body, says(right))
		expect.Equal(t, "request", requests[0].Body, body)
		expect.Equal(t, "response", a.raw, direct.raw)
		expect.Equal(t, "attempts", a.Header.Get("Redraft-Attempts"), "1")
	})
}

func TestRepairNeedsNoSecondRequest(t *testing.T) {
	inEveryMode(t, func(t *testing.T, m mode) {
		a, _ := m.ask(expecting(t), t, m.body(""), upstream.Reply{Text: "Sure:\n```json\n" + right + "\n```", Thinking: "Let me see."})
		expect.Equal(t, "text", a.text(), right)
		expect.Contains(t, a.raw, "Let me see.", `"x_vendor":"kept"`)
		expect.Lacks(t, a.raw, "Sure")
	})
}

func TestExpectedSchemaIsStatedAndMended(t *testing.T) {
	inEveryMode(t, func(t *testing.T, m mode) {
		ctx, run := retry.NewRun(expecting(t))
		a, requests := m.ask(ctx, t, m.body(""), says(wrong), says(mend))
		sameJSON(t, a.text(), right)
		expect.Equal(t, "input tokens", a.find(m.inputTokens), "20")
		expect.Equal(t, "the run's tokens", run.Usage().TotalTokens, 30)
		expect.Equal(t, "model", run.Reports()[0].Attempts[0].Model, "m")

		statement, _, _ := strings.Cut(schema.MustFor[invoice]().Instruction(), "\n")
		expect.Contains(t, requests[0].Body, statement, question, unknown)
		expect.Contains(t, requests[1].Body, question, opening, "/status", unknown)
		expect.Equal(t, "user's turns", strings.Count(requests[1].Body, `"role":`), 1)

		value, err := gateway.Decode[invoice](ctx, a.text())
		expect.NoError(t, err)
		expect.Equal(t, "value", value, invoice{"Acme", 129.5, "paid"})
	})
}

func TestDeclaredSchemaGivesWayToThatOfTheMend(t *testing.T) {
	inEveryMode(t, func(t *testing.T, m mode) {
		a, requests := m.ask(t.Context(), t, m.body("", m.declared), says(wrong), says(mend))
		sameJSON(t, a.text(), right)
		expect.Contains(t, requests[1].Body, `status":{`)
		expect.Lacks(t, requests[1].Body, `"vendor":{`)
	})
}

func TestMendGoesWithoutASchemaThatIsRefused(t *testing.T) {
	refusal := upstream.Reply{Status: 400, Body: `{"error":{"message":"Invalid schema for response_format"}}`}
	a, requests := chat.ask(t.Context(), t, chat.body("", chat.declared), says(wrong), refusal, says(mend))
	sameJSON(t, a.text(), right)
	expect.Lacks(t, requests[2].Body, "response_format")
}

func TestWholeOutputIsAskedForInNewTurns(t *testing.T) {
	inEveryMode(t, func(t *testing.T, m mode) {
		a, requests := m.ask(expecting(t, retry.WithMending(false)), t, m.body(""), says(wrong), says(right))
		expect.Equal(t, "text", a.text(), right)
		expect.Equal(t, "turns", strings.Count(requests[1].Body, `"role":`), 3)
		expect.Contains(t, requests[1].Body, fmt.Sprintf("%q", wrong), opening)
	})
}

func TestGrounding(t *testing.T) {
	invented := strings.Replace(right, "Acme", "Globex", 1)
	inEveryMode(t, func(t *testing.T, m mode) {
		a, _ := m.ask(expecting(t), t, m.body(""), says(invented), says(`{"/vendor":"Acme"}`))
		sameJSON(t, a.text(), right)

		a, _ = m.ask(expecting(t), t, m.body(fmt.Sprintf(m.ran, "It was Globex.")), says(invented))
		expect.Equal(t, "text found in a tool's result", a.text(), invented)
	})
	t.Run("not in the model's own turn", func(t *testing.T) {
		a, _ := chat.ask(expecting(t, retry.WithMaxRetries(0)), t, chat.body(`,{"role":"assistant","content":"Globex"},{"role":"user","content":"Go on."}`), says(invented))
		expect.Equal(t, "status", a.StatusCode, 422)
	})
	t.Run("an image breaks the check", func(t *testing.T) {
		body := chat.body(`,{"role":"user","content":[{"type":"image_url","image_url":{"url":"data:,"}}]}`)
		resp, err := post(expecting(t), gateway.Client(nil), chat.url(upstream.Script(t).URL), body)
		if err == nil {
			resp.Body.Close()
		}
		expect.Error(t, err, "WithSource")
	})
}

func TestCutOff(t *testing.T) {
	inEveryMode(t, func(t *testing.T, m mode) {
		a, requests := m.ask(expecting(t), t, m.body(""), upstream.Reply{Text: right, CutOff: true}, says(right))
		expect.Equal(t, "text", a.text(), right)
		expect.Contains(t, requests[1].Body, "cut off", "every item")

		a, _ = m.ask(t.Context(), t, m.body("", m.tools), upstream.Reply{Text: "Once upon", CutOff: true})
		expect.Equal(t, "prose of which nothing was asked", a.text(), "Once upon")
	})
}

func TestBothSchemasAreEnforced(t *testing.T) {
	const small = `"response_format":{"type":"json_schema","json_schema":{"schema":{"properties":{"total":{"maximum":200}}}}}`
	a, requests := chat.ask(expecting(t), t, chat.body("", small),
		says(`{"vendor":"Acme","total":1295,"status":"settled"}`), says(right))
	sameJSON(t, a.text(), right)
	expect.Contains(t, requests[1].Body, "/total", "/status")

	t.Run("a null that strict mode requires", func(t *testing.T) {
		type note struct {
			Due string `json:"due,omitempty"`
		}
		const strict = `"response_format":{"type":"json_schema","json_schema":{"schema":{"properties":{"due":{"type":["string","null"]}},"required":["due"]}}}`
		a, _ := chat.ask(gateway.Expect(t.Context(), schema.MustFor[note]()), t, chat.body("", strict), says(`{"due":null}`))
		sameJSON(t, a.text(), `{}`)
	})
}

func TestJSONMode(t *testing.T) {
	a, _ := chat.ask(t.Context(), t, chat.body("", `"response_format":{"type":"json_object"}`), says("No."), says("```json\n{\"a\":1}\n```"))
	expect.Equal(t, "text", a.text(), `{"a":1}`)
}

func TestGeminisOwnSchema(t *testing.T) {
	const config = `"generation_config":{"response_schema":{"type":"OBJECT","required":["ids"],"properties":{` +
		`"ids":{"type":"ARRAY","min_items":"1","items":{"type":"INTEGER","format":"enum","enum":["101","202"]}},"note":{"type":"STRING","nullable":true}}}}`
	for text, want := range map[string]int{`{"ids":[101],"note":null}`: 200, `{"ids":[]}`: 422, `{"ids":[7]}`: 422} {
		a, _ := gemini.ask(gateway.Expect(t.Context(), nil, retry.WithMaxRetries(0)), t, gemini.body("", config), says(text))
		expect.Equal(t, text, a.StatusCode, want)
	}
}

func TestPrefillIsPartOfTheOutput(t *testing.T) {
	const prefill = `Here: {"vendor": `
	body := anthropic.body(fmt.Sprintf(`,{"role":"assistant","content":%q}`, prefill))
	a, requests := anthropic.ask(expecting(t), t, body, says(`"Acme","total":129.5,"status":"settled"}`), says(mend))
	sameJSON(t, `{"vendor": `+a.text(), right)
	expect.Lacks(t, requests[1].Body, `"assistant"`)

	// The caller would read 1250.
	a, _ = anthropic.ask(gateway.Expect(t.Context(), schema.MustFor[int]()), t, anthropic.body(`,{"role":"assistant","content":"12"}`), says(".5"), says("50"))
	expect.Equal(t, "status", a.StatusCode, 422)
}

func TestUncheckedAlternativesAreDropped(t *testing.T) {
	choice := func(index int, key, text string) string {
		return fmt.Sprintf(`{"index":%d,%q:{"content":%q},"finish_reason":"stop"}`, index, key, text)
	}
	a, _ := chat.ask(expecting(t), t, chat.body(""), upstream.Reply{Body: `{"choices":[` + choice(0, "message", right) + "," + choice(1, "message", wrong) + `]}`})
	expect.Equal(t, "text", a.text(), right)

	stream := `data: {"choices":[` + choice(1, "delta", wrong) + "]}\r\n\r\n: ping\r\n\r\n" + `data:{"choices":[` + choice(0, "delta", right) + "]}"
	a, _ = chat.streamed().ask(expecting(t), t, chat.streamed().body(""), upstream.Reply{Body: stream})
	expect.Equal(t, "streamed text", a.text(), right)
}

func TestGeminiStreamsAnArrayWithoutAltSSE(t *testing.T) {
	m := gemini
	m.path = "/v1beta/models/m:streamGenerateContent"
	body := fmt.Sprintf(`[{"candidates":[{"content":{"parts":[{"text":"Sure: "}]}}]},`+"\r\n"+`{"candidates":[{"content":{"parts":[{"text":%q}]},"finishReason":"STOP"}]}]`, right)
	a, _ := m.ask(expecting(t), t, m.body(""), upstream.Reply{Body: body})
	expect.Equal(t, "text", a.find([2]string{"", "/*" + m.texts[1]}), right)
}

func TestLongStreamHasShortLines(t *testing.T) {
	long := `["` + strings.Repeat("é\\n", 20_000) + `"]`
	for _, m := range []mode{chat.streamed(), anthropic.streamed(), {apis[4], true}} {
		a, _ := m.ask(gateway.Expect(t.Context(), schema.MustFor[[]string]()), t, m.body(""), says("```\n"+long+"\n```"))
		expect.Equal(t, "text is whole", a.text() == long, true)
		for line := range strings.Lines(a.raw) {
			expect.Equal(t, "line fits a bufio.Scanner", len(line) < 64<<10, true)
		}
	}
}

func TestSalvageAndBestEffortDeliverAnEarlierAttempt(t *testing.T) {
	short := validators.Func(func(_ context.Context, output string) (validators.Verdict, error) {
		return validators.Verdict{Failures: []validators.Failure{{Criterion: "short"}}, Scores: []validators.Score{{Name: "s", Value: 1 / float64(len(output))}}}, nil
	})
	a, _ := chat.ask(gateway.Expect(t.Context(), short, retry.WithBestEffort()), t, chat.body(""), says("ab"), says("abcd"))
	expect.Equal(t, "best effort", a.text(), "ab")

	type note struct {
		Name string `json:"name"`
		Age  int    `json:"age,omitempty" jsonschema:"minimum=0"`
	}
	ctx := gateway.Expect(t.Context(), schema.MustFor[note](), retry.WithSalvage(), retry.WithMaxRetries(0))
	a, _ = chat.ask(ctx, t, chat.body(""), says(`{"name":"Al","age":-1}`))
	sameJSON(t, a.text(), `{"name":"Al"}`)
}

func TestClientsOwnValidatorAndOptions(t *testing.T) {
	server := upstream.Script(t, says(wrong), says(`{"/status":"late"}`), says(mend))
	inner := gateway.Client(nil, retry.WithValidator(schema.MustFor[invoice]()))
	a := chat.through(t.Context(), t, gateway.Client(inner, retry.WithMaxRetries(2), gateway.WithoutSchemaPrompt()), server.URL, chat.body(""))
	sameJSON(t, a.text(), right)
	expect.Equal(t, "first request", server.Requests()[0].Body, chat.body(""))
}

func TestCheckMayAskThroughTheSameClient(t *testing.T) {
	server := upstream.Script(t, says(right), says("fine"))
	var client *http.Client
	judge := validators.Func(func(ctx context.Context, _ string) (validators.Verdict, error) {
		if grade := chat.through(ctx, t, client, server.URL, chat.body("")).text(); grade != "fine" {
			return validators.Verdict{}, errors.New(grade)
		}
		return validators.Verdict{}, nil
	})
	client = gateway.Client(nil, retry.WithValidator(judge))
	expect.Equal(t, "text", chat.through(expecting(t), t, client, server.URL, chat.body("")).text(), right)
}

func TestNativeHookBelowSendsTheExpectedSchema(t *testing.T) {
	server := upstream.Script(t, says(wrong), says(mend), says(right))
	client := gateway.Client(native.OpenAI(nil))
	sameJSON(t, chat.through(expecting(t), t, client, server.URL, chat.body("")).text(), right)
	chat.through(expecting(t), t, client, server.URL, chat.body("", chat.declared))
	requests := server.Requests()
	expect.Contains(t, requests[0].Body, "response_format", `"vendor":{`)
	expect.Contains(t, requests[1].Body, "response_format")
	expect.Lacks(t, requests[1].Body, `"vendor":{`)
	expect.Contains(t, requests[2].Body, chat.declared)
}

func TestDecode(t *testing.T) {
	_, err := gateway.Decode[invoice](expecting(t), right)
	expect.Error(t, err, "gateway.Client")

	_, err = gateway.Decode[invoice](t.Context(), wrong)
	expect.Error(t, err, "/status")
	expect.Lacks(t, err.Error(), "settled")

	id, err := gateway.Decode[int64](t.Context(), "1234567890123456789")
	expect.NoError(t, err)
	expect.Equal(t, "id", id, 1234567890123456789)
}
