package middleware_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/middleware"
	"github.com/redraft-go/redraft/middleware/middlewaretest"
	"github.com/redraft-go/redraft/middleware/retry"
	"github.com/redraft-go/redraft/schema"
)

// disputes returns the doubts that a second reading raises on an answer, with nothing grounded.
func disputes(t testing.TB, document, first, second string) string {
	t.Helper()
	s, err := schema.Compile([]byte(document))
	if err != nil {
		t.Fatal(err)
	}
	_, report, err := middleware.GenerateWithReport[json.RawMessage](t.Context(), middlewaretest.NewModel(first, second), "Read this.",
		middleware.WithSchema(s), retry.WithSecondReading())
	if err != nil {
		t.Fatal(err)
	}
	return doubted(report)
}

func TestASecondReadingIsReadInAnyShape(t *testing.T) {
	const first = `{"buyer":{"city":"Oslo"},"items":[{"name":"saw","unit_price":9,"tags":[]},{"name":"tea","unit_price":3,"tags":["hot"]}]}`
	for _, second := range []string{
		first,
		`{"answers":` + first + `}`,
		`{"buyer/city":"Oslo","items/*/name":["tea","saw"],"items/*/unit_price":["$3.00",9],"items/*/tags":null,"items/*/tags/*":["hot"]}`,
		`{"/buyer/city":"Oslo","/items/0/name":"saw","/items/0/unit_price":9,"/items/1/name":"tea","/items/1/unit_price":3,"/items/1/tags/0":"hot"}`,
		`{"Buyer city":"Oslo","items[0].name":"saw","items[0].unitPrice":9,"items[1].name":"tea","items[1].unitPrice":3,"items[1].tags":["hot"]}`,
	} {
		expect.Equal(t, second, disputes(t, `{"type":"object"}`, first, second), "")
		swapped := strings.NewReplacer("9", "3", "3", "9").Replace(second)
		expect.Equal(t, swapped, disputes(t, `{"type":"object"}`, first, swapped), "/items/0/unit_price disputed, /items/1/unit_price disputed")
	}
}

func TestWhatASecondReadingAgreesWith(t *testing.T) {
	const object, label = `{"type":"object"}`, `{"type":"string","enum":["economy","premium economy"]}`
	for _, c := range []struct{ document, first, second, want string }{
		{label, `"economy"`, `"economy"`, ""},
		{label, `"economy"`, `{"answer":"premium economy"}`, " disputed"},
		{object, `{"to":"北京"}`, `{"to":"北京大学"}`, "/to disputed"},
		{object, `{"to":"Oslo"}`, `{"error":"busy"}`, "/to unconfirmed"},
		{object, `{"2024":5,"2025":6,"a/b":7}`, `{"2024":5,"2025":7,"a/b":7}`, "/2025 disputed"},
		{object, `{"why":"The parcel was late, and so she wants a refund."}`, `{"why":"A late parcel."}`, ""},
	} {
		expect.Equal(t, c.second, disputes(t, c.document, c.first, c.second), c.want)
	}
}

func TestNoSecondReadingPastTheTokenLimit(t *testing.T) {
	reply := middlewaretest.Reply{Text: toOslo, InputTokens: 10}
	for limit, want := range map[int]string{10: "10 /city unconfirmed, /meals unconfirmed, /seat unconfirmed", 11: "20 "} {
		ctx, run := retry.NewRun(t.Context(), retry.WithTokenLimit(limit))
		_, report, err := middleware.GenerateWithReport[flight](ctx, middlewaretest.NewScript(reply, reply), "To Oslo.", retry.WithSecondReading())
		expect.NoError(t, err)
		expect.Equal(t, "tokens and doubts", fmt.Sprint(run.Usage().TotalTokens, " ", doubted(report)), want)
	}
	ctx, _ := retry.NewRun(t.Context(), retry.WithTokenLimit(10))
	_, err := middleware.Generate[flight](ctx, middlewaretest.NewScript(reply), "To Oslo.", retry.WithSecondReading(), retry.RejectDoubts())
	expect.Equal(t, "the limit is the cause", errors.Is(err, retry.ErrTokenLimit), true)
}

func TestASalvagedAnswerHasHadNoSecondReading(t *testing.T) {
	_, report, err := middleware.GenerateWithReport[[]int](t.Context(), middlewaretest.NewModel(`[1,"x"]`), "List them.",
		retry.WithSecondReading(), retry.WithSalvage(), retry.WithMaxRetries(0))
	expect.NoError(t, err)
	expect.Equal(t, "doubts", doubted(report), "/1 removed, /0 unconfirmed")
}

// BenchmarkSecondReading compares two long lists that share no value. Its time should grow as they do.
func BenchmarkSecondReading(b *testing.B) {
	for _, size := range []int{500, 5000} {
		first, second := "["+strings.Repeat(`"a",`, size)+"1]", "["+strings.Repeat(`"b",`, size)+"1]"
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			for b.Loop() {
				disputes(b, `{"type":"array"}`, first, second)
			}
		})
	}
}
