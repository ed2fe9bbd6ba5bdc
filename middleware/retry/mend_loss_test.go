package retry_test

import (
	"errors"
	"testing"

	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/middleware/retry"
)

// A mendCase is a reply that fails, and the answer to its mend.
type mendCase struct {
	schema, first, answer string
	// want is the accepted output, or empty if the call must fail.
	want string
}

func (c mendCase) run(t *testing.T, opts ...retry.Option) {
	t.Helper()
	report, err := retry.Do(t.Context(), compile(t, c.schema), saying(c.first, c.answer).attempt, append(opts, mending)...)
	if len(report.Attempts) != 2 || report.Attempts[1].Places == nil {
		t.Fatalf("the second attempt is no mend: %v", report)
	}
	got := report.Attempts[1].Output
	if c.want != "" {
		expect.NoError(t, err)
		expect.Equal(t, "output", got, c.want)
	} else if !errors.Is(err, retry.ErrRejected) {
		t.Errorf("got %s and the error %v, want a rejection", got, err)
	}
}

func TestOnlyAnAnswerWithAPlaceForAllThatPassedIsWhole(t *testing.T) {
	const (
		list    = `{"type":"array","items":{"type":"object","properties":{"qty":{"type":"integer","minimum":1}}}}`
		a, c    = `{"sku":"A","qty":1,"sum":5}`, `{"sku":"C","qty":3,"sum":9}`
		b, badB = `{"sku":"B","qty":2,"sum":0}`, `{"sku":"B","qty":0,"sum":0}`
		lines   = `[` + a + `,` + badB + `,` + c + `]`
		stock   = `{"type":"object","additionalProperties":{"type":"integer","minimum":1}}`
		counts  = `{"tea":1,"pie":0,"jam":3}`
		trip    = `{"type":"object","required":["city"],"properties":{"city":{"type":"string"},"day":{"type":"string"},"seats":{"type":"integer"}}}`
		booked  = `{"city":"Oslo","day":"Monday","seats":"two"}`
	)
	for name, c := range map[string]mendCase{
		"the one item":                    {list, lines, `[` + b + `]`, `[` + a + `,` + b + `,` + c + `]`},
		"the one item, changed elsewhere": {list, lines, `[{"sku":"B","qty":2,"sum":14}]`, ""},
		"the other items":                 {list, lines, `[` + a + `,` + c + `]`, ""},
		"no item":                         {list, lines, `[]`, ""},
		"one item more":                   {list, lines, `[` + a + `,` + b + `,{},` + c + `]`, `[` + a + `,` + b + `,{},` + c + `]`},
		"more items, with less in them":   {list, lines, `[{"qty":1},{"qty":2},{"qty":3},{"qty":4}]`, ""},
		"the one entry, and a new one":    {stock, counts, `{"pie":2,"bun":4}`, `{"tea":1,"pie":2,"jam":3}`},
		"the one entry, and another":      {stock, counts, `{"pie":2,"tea":7}`, `{"tea":1,"pie":2,"jam":3}`},
		"the one entry, renamed":          {stock, counts, `{"pies":2}`, ""},
		"every entry, in another case":    {stock, counts, `{"Tea":1,"Pie":2,"Jam":3}`, `{"tea":1,"pie":2,"jam":3}`},
		"every entry":                     {stock, counts, `{"tea":7,"pie":2,"jam":3}`, `{"tea":7,"pie":2,"jam":3}`},
		"null for what passed":            {trip, booked, `{"city":"Oslo","day":null,"seats":2}`, `{"city":"Oslo","day":"Monday","seats":2}`},
		"a part of another value":         {trip, booked, `{"city":"Rome","seats":2}`, ""},
	} {
		t.Run(name, func(t *testing.T) { c.run(t) })
	}
}

func TestAMendLeavesOutOnlyWhatTheSourceLacks(t *testing.T) {
	const (
		source  = "Ann and Bob owe 120, 80, 1250 and 40 in Oslo, due on 3 March 2025."
		amounts = `{"type":"array","items":{"type":"integer"}}`
		gaps    = `{"type":"array","items":{"type":["integer","null"]}}`
		names   = `{"type":"array","items":{"type":"string"},"x-grounded":true}`
		debt    = `{"type":"object","properties":{"city":{"type":"string"},"who":{"type":"string"},"sum":{"type":["integer","null"]},
			"due":{"type":"string","format":"date"},"hotel":{"type":"string","x-grounded":true}}}`
		known = `{"city":"Oslo","who":"Ann"`
	)
	for name, c := range map[string]mendCase{
		"an item":                          {amounts, `[120,80,"1,250",40]`, `{"/2":null}`, ""},
		"an item, by a shorter list":       {amounts, `[120,80,"1,250",40]`, `[120,80,40]`, ""},
		"an item that may be null":         {gaps, `[120,80,"1,250",40]`, `{"/2":null}`, ""},
		"a gap that may be null":           {gaps, `[120,80,"n/a",40]`, `{"/2":null}`, `[120,80,null,40]`},
		"an invented item":                 {names, `["Ann","Zed","Bob"]`, `{"/1":null}`, ""},
		"an invented item, by a new list":  {names, `["Ann","Zed","Bob"]`, `["Ann","Bob"]`, `["Ann","Bob"]`},
		"a date as the text has it":        {debt, known + `,"due":"3 March 2025"}`, `{"due":null}`, ""},
		"a date in a third spelling":       {debt, known + `,"due":"Mar 3, 2025"}`, `{"due":"null"}`, ""},
		"a date, by null in a whole value": {debt, known + `,"due":"3 March 2025"}`, known + `,"due":null}`, ""},
		"a date, by silence":               {debt, known + `,"due":"3 March 2025"}`, known + `}`, ""},
		"an amount with a unit":            {debt, known + `,"sum":"$1,250.00 in all"}`, `{"sum":null}`, ""},
		"an object that holds an amount":   {debt, known + `,"due":{"sum":120}}`, `{"due":null}`, ""},
		"another date":                     {debt, known + `,"due":"3 April 2025"}`, `{"due":null}`, known + `}`},
		"a placeholder":                    {debt, known + `,"due":"unknown"}`, `{"due":null}`, known + `}`},
		"an invented value":                {debt, known + `,"hotel":"Hotel 40"}`, `{"hotel":null}`, known + `}`},
	} {
		t.Run(name, func(t *testing.T) { c.run(t, retry.WithSource(source)) })
	}
}

func TestAMendOffersNoNullForAListItem(t *testing.T) {
	model := saying(`[120,80,"1,250",40]`, `{"/2":1250}`)
	_, err := retry.Do(t.Context(), compile(t, `{"type":"array","items":{"type":"integer"}}`), model.attempt, mending)
	expect.NoError(t, err)
	expect.Lacks(t, model.feedback[1].Message, "null")
}
