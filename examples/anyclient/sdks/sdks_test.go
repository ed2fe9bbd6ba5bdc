package sdks_test

import (
	"context"
	"encoding/json"
	"testing"

	"github.com/redraft-go/redraft/adapters/gateway"
	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/internal/testing/upstream"
	"github.com/redraft-go/redraft/schema"
)

type invoice struct {
	Vendor string  `json:"vendor"`
	Total  float64 `json:"total"`
	Status string  `json:"status" jsonschema:"enum=open,enum=paid"`
}

const (
	question = "Acme billed 129.50, which is paid."
	right    = `{"vendor":"Acme","total":129.5,"status":"paid"}`
	wrong    = `{"vendor":"Acme","total":129.5,"status":"settled"}`
	other    = `{"vendor":"Globex","total":1,"status":"open"}`
	thinking = "Let me see."
)

// parameters are those of the tool "file".
func parameters() map[string]any {
	return map[string]any{"type": "object", "required": []string{"vendor", "total", "status"}, "properties": map[string]any{
		"vendor": map[string]any{"type": "string"},
		"total":  map[string]any{"type": "number"},
		"status": map[string]any{"type": "string", "enum": []string{"open", "paid"}},
	}}
}

// An asking is one use of an SDK.
type asking struct {
	url             string
	streams, offers bool
}

// A result is what the SDK made of the response.
type result struct {
	text, signature string
	calls           []upstream.Call
	tokens          int
	// status and message are those of the SDK's own error type.
	status  int
	message string
}

type sdk func(context.Context, asking) (result, error)

func withEverySDK(t *testing.T, test func(t *testing.T, ask sdk, a asking, name string)) {
	for name, ask := range map[string]sdk{
		"openai chat": askChat, "openai responses": askResponses, "anthropic": askAnthropic, "gemini": askGemini, "eino": askEino,
	} {
		t.Run(name, func(t *testing.T) { test(t, ask, asking{}, name) })
		t.Run(name+" streamed", func(t *testing.T) { test(t, ask, asking{streams: true}, name) })
	}
}

const twoAttempts = 2 * (upstream.InputTokens + upstream.OutputTokens)

func TestMendedAnswer(t *testing.T) {
	withEverySDK(t, func(t *testing.T, ask sdk, a asking, _ string) {
		server := upstream.Script(t, upstream.Reply{Text: wrong}, upstream.Reply{Text: `{"/status":"paid"}`, Thinking: thinking})
		a.url = server.URL
		ctx := gateway.Expect(t.Context(), schema.MustFor[invoice]())
		got, err := ask(ctx, a)
		expect.NoError(t, err)
		expect.Equal(t, "text", got.text, right)
		expect.Equal(t, "tokens", got.tokens, twoAttempts)
		expect.Contains(t, server.Requests()[1].Body, question, "failed the following criteria")

		value, err := gateway.Decode[invoice](ctx, got.text)
		expect.NoError(t, err)
		expect.Equal(t, "value", value, invoice{"Acme", 129.5, "paid"})
	})
}

func TestCheckedToolCall(t *testing.T) {
	withEverySDK(t, func(t *testing.T, ask sdk, a asking, name string) {
		a.offers, a.url = true, upstream.Script(t,
			upstream.Reply{Thinking: thinking, Calls: []upstream.Call{{ID: "c1", Name: "file", Arguments: wrong}, {ID: "c2", Name: "file", Arguments: other}}},
			upstream.Reply{Calls: []upstream.Call{{ID: "c3", Name: "file", Arguments: right}}}).URL
		got, err := ask(t.Context(), a)
		expect.NoError(t, err)

		var filed []invoice
		var ids string
		for _, call := range got.calls {
			var value invoice
			expect.NoError(t, json.Unmarshal([]byte(call.Arguments), &value))
			expect.Equal(t, "name", call.Name, "file")
			filed, ids = append(filed, value), ids+call.ID
		}
		expect.Equal(t, "calls", filed, []invoice{{"Acme", 129.5, "paid"}, {"Globex", 1, "open"}})
		expect.Equal(t, "tokens", got.tokens, twoAttempts)
		if name != "gemini" { // whose calls came without
			expect.Equal(t, "ids", ids, "c1c2")
		}
		if name != "openai chat" && name != "eino" { // whose format has none
			expect.Equal(t, "signature", got.signature, upstream.Signature)
		}
	})
}

// The script has no third reply, so an SDK that sent the request again would fail the test.
func TestGivingUpIsTheSDKsOwnError(t *testing.T) {
	withEverySDK(t, func(t *testing.T, ask sdk, a asking, _ string) {
		a.url = upstream.Script(t, upstream.Reply{Text: wrong}, upstream.Reply{Text: wrong}).URL
		got, err := ask(gateway.Expect(t.Context(), schema.MustFor[invoice]()), a)
		expect.Error(t, err)
		expect.Equal(t, "status", got.status, 422)
		expect.Contains(t, got.message, "output rejected", "/status")
	})
}

func TestSDKsOwnRetryStillWorks(t *testing.T) {
	for name, ask := range map[string]sdk{"openai": askChat, "anthropic": askAnthropic} {
		server := upstream.Script(t, upstream.Reply{Status: 503, Body: `{"error":{"message":"busy"}}`}, upstream.Reply{Text: right})
		got, err := ask(gateway.Expect(t.Context(), schema.MustFor[invoice]()), asking{url: server.URL})
		expect.NoError(t, err)
		expect.Equal(t, name, got.text, right)
	}
}

func TestErrorInAStreamReachesTheSDK(t *testing.T) {
	withEverySDK(t, func(t *testing.T, ask sdk, a asking, _ string) {
		if !a.streams {
			return
		}
		a.url = upstream.Script(t, upstream.Reply{Text: right, Error: true}).URL
		got, err := ask(gateway.Expect(t.Context(), schema.MustFor[invoice]()), a)
		expect.Error(t, err)
		expect.Equal(t, "text", got.text, "")
	})
}
