package gateway_test

import (
	"net/http"
	"regexp"
	"testing"

	"github.com/redraft-go/redraft/adapters/gateway"
	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/internal/testing/upstream"
	"github.com/redraft-go/redraft/middleware/retry"
	"github.com/redraft-go/redraft/validators"
)

func TestATokenLimitHoldsWithNothingToCheck(t *testing.T) {
	inEveryMode(t, func(t *testing.T, m mode) {
		ctx, run := retry.NewRun(t.Context(), retry.WithTokenLimit(upstream.InputTokens))
		a, _ := m.ask(ctx, t, m.body(""), says("Hello."))
		expect.Equal(t, "text", a.text(), "Hello.")
		expect.Lacks(t, a.raw, `"choices":[]`)
		expect.Equal(t, "tokens", run.Usage().TotalTokens, upstream.InputTokens+upstream.OutputTokens)

		resp, err := post(ctx, gateway.Client(nil), m.url(upstream.Script(t).URL), m.body(""))
		if err == nil {
			resp.Body.Close()
			expect.Equal(t, "succeeded", resp.StatusCode == http.StatusOK, false)
		}
	})
}

func TestAGuardCoversTheTextBesideACall(t *testing.T) {
	guard := validators.Final(validators.NoMatch(regexp.MustCompile(`\d{3}-\d\d`), "a number"))
	inEveryMode(t, func(t *testing.T, m mode) {
		for text, status := range map[string]int{"Filing 123-45.": http.StatusUnprocessableEntity, "Filing it.": http.StatusOK} {
			reply := calls(right)
			reply.Text = text
			a, _ := m.ask(gateway.Expect(t.Context(), guard), t, m.body("", m.tools), reply)
			expect.Equal(t, "status", a.StatusCode, status)
			expect.Lacks(t, a.raw, "123-45")
		}
	})
}

func TestSeveralChoicesAreRefusedBeforeAnyIsPaidFor(t *testing.T) {
	a, _ := chat.ask(expecting(t), t, chat.body("", `"n":3`))
	expect.Equal(t, "status", a.StatusCode, http.StatusBadRequest)
	expect.Contains(t, a.raw, "asks for several")

	a, _ = chat.ask(t.Context(), t, chat.body("", `"n":3`), says("Hello."))
	expect.Equal(t, "status with nothing to check", a.StatusCode, http.StatusOK)
}

func TestAnEmptyReplyIsNotWhatIsExpected(t *testing.T) {
	a, _ := chat.ask(gateway.Expect(t.Context(), nil), t, chat.body(""), says(""), says(""))
	expect.Equal(t, "status", a.StatusCode, http.StatusUnprocessableEntity)
}

func TestADeclaredListOfWordsIsEnforced(t *testing.T) {
	const config = `"generationConfig":{"responseMimeType":"text/x.enum","responseSchema":{"type":"STRING","enum":["red","blue"]}}`
	a, _ := gemini.ask(t.Context(), t, gemini.body("", config), says("green"), says("Blue."))
	expect.Equal(t, "text", a.text(), "blue")
}
