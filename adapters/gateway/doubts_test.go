package gateway_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/redraft-go/redraft/adapters/gateway"
	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/middleware/retry"
	"github.com/redraft-go/redraft/validators"
)

func TestSecondReadingAndExamples(t *testing.T) {
	inEveryMode(t, func(t *testing.T, m mode) {
		ctx := expecting(t, retry.WithSecondReading(), retry.WithExamples(retry.Example{Input: "An earlier bill.", Output: right}))
		a, requests := m.ask(ctx, t, m.body(""), says(right), says(strings.Replace(right, "Acme", "Alder", 1)))
		sameJSON(t, a.text(), right)
		expect.Equal(t, "doubts", a.Header.Get("Redraft-Doubts"), "/vendor;kind=disputed")
		expect.Equal(t, "attempts", a.Header.Get("Redraft-Attempts"), "1")
		expect.Equal(t, "input tokens", a.find(m.inputTokens), "20")
		expect.Equal(t, "turns", strings.Count(requests[0].Body, `"role":`), 3)
		expect.Contains(t, requests[0].Body, "An earlier bill.")
		expect.Lacks(t, requests[1].Body, "An earlier bill.")
	})
}

func TestAModelsKeyStaysTextInTheDoubtsHeader(t *testing.T) {
	ctx := gateway.Expect(t.Context(), validators.Grounded("Oslo"))
	a, _ := chat.ask(ctx, t, chat.body(""), says(`{"a\r\nX: é,":"Oslo","b":"Oslo"}`))
	expect.Equal(t, "doubts", a.Header.Get("Redraft-Doubts"), "/a%0D%0AX:%20%C3%A9%2C;kind=shared, /b;kind=shared")

	many := `{"":"Oslo"`
	for i := range 500 {
		many += fmt.Sprintf(`,"k%d":"Oslo"`, i)
	}
	a, _ = chat.ask(ctx, t, chat.body(""), says(many+"}"))
	expect.Contains(t, a.Header.Get("Redraft-Doubts"), ", more;count=3")

	a, _ = chat.ask(ctx, t, chat.body(""), says(`{"a":"Oslo"}`))
	expect.Equal(t, "headers on a sure answer", len(a.Header.Values("Redraft-Doubts")), 0)
}
