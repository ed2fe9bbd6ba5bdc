package main

import (
	"testing"

	"github.com/openai/openai-go/v3"

	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/internal/testing/upstream"
)

func TestInventedDateIsMendedAway(t *testing.T) {
	server := upstream.Script(t,
		upstream.Reply{Text: `{"number":"7","vendor":"Acme","total":120,"currency":"USD","due":"2031-01-02","status":"open"}`},
		upstream.Reply{Text: `{"/due":null}`})
	t.Setenv("OPENAI_BASE_URL", server.URL)
	t.Setenv("OPENAI_API_KEY", "test")
	invoice, err := extract(t.Context(), openai.ChatCompletionNewParams{
		Messages: []openai.ChatCompletionMessageParamUnion{openai.UserMessage("Invoice 7 from Acme, 120 dollars, open.")},
	})
	expect.NoError(t, err)
	expect.Equal(t, "invoice", invoice, Invoice{Number: "7", Vendor: "Acme", Total: 120, Currency: "USD", Status: "open"})
}
