package retry_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/middleware/retry"
	"github.com/redraft-go/redraft/schema"
	"github.com/redraft-go/redraft/validators"
)

// A readingCase is a reply that fails, the answer to its mend, and the value that they make together.
type readingCase struct {
	schema, first, answer string
	// want is the output of the second attempt, whether or not that passes.
	want string
	// failure, if set, is what a rule says of every output.
	failure *validators.Failure
}

// unchanged is the want of an answer that must leave the first reply as it is.
const unchanged = "unchanged"

func failing(f validators.Failure) retry.Option {
	return retry.WithValidator(validators.Rule("rule", func(string) error { return &f }))
}

func runReadings(t *testing.T, cases map[string]readingCase, opts ...retry.Option) {
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			all := append([]retry.Option{mending}, opts...)
			if c.failure != nil {
				all = append(all, failing(*c.failure))
			}
			report, _ := retry.Do(t.Context(), compile(t, c.schema), saying(c.first, c.answer).attempt, all...)
			if len(report.Attempts) != 2 || report.Attempts[1].Places == nil {
				t.Fatalf("the second attempt is no mend: %v", report)
			}
			if c.want == unchanged {
				c.want = c.first
			}
			expect.Equal(t, "output", report.Attempts[1].Output, c.want)
		})
	}
}

func list(items ...string) string { return "[" + strings.Join(items, ",") + "]" }

const (
	linesSchema   = `{"type":"array","items":{"type":"object","required":["qty"],"properties":{"qty":{"type":"integer","minimum":1}}}}`
	numbersSchema = `{"type":"array","items":{"type":"integer"}}`
	tripSchema    = `{"type":"object","properties":{"city":{"type":"string"},"day":{"type":"string"},
		"seats":{"type":"integer"},"bags":{"type":"integer"},"class":{"enum":["first","second","null"]}}}`
)

func TestAShorterListIsMatchedByWhatItsItemsHold(t *testing.T) {
	const (
		badC         = `{"sku":"C","qty":0}`
		smallB, bigB = `{"sku":"B","size":"S","qty":0}`, `{"sku":"B","size":"L","qty":0}`
	)
	runReadings(t, map[string]readingCase{
		"the second of two failed items": {schema: linesSchema, first: list(lineA, badLineB, badC), answer: list(lineC), want: list(lineA, badLineB, lineC)},
		"two items, in another order":    {schema: linesSchema, first: list(lineA, badLineB, badC), answer: list(lineC, lineB), want: list(lineA, lineB, lineC)},
		"an item that fits two":          {schema: linesSchema, first: list(lineA, smallB, bigB), answer: list(lineB), want: unchanged},
		"an item that fits one of two": {schema: linesSchema, first: list(lineA, smallB, bigB), answer: `[{"sku":"B","size":"L","qty":2}]`,
			want: list(lineA, smallB, `{"sku":"B","size":"L","qty":2}`)},
		"one of two equal items that passed": {schema: linesSchema, first: list(lineA, lineA, badLineB), answer: list(lineA, lineB), want: list(lineA, lineA, lineB)},
		"an item that is known by nothing":   {schema: linesSchema, first: list(lineA, badLineB, lineC), answer: `[{"qty":2}]`, want: list(lineA, lineB, lineC)},
		"one such item for two failed":       {schema: linesSchema, first: list(lineA, badLineB, badC), answer: `[{"qty":2}]`, want: unchanged},
		"two such items for one failed":      {schema: linesSchema, first: list(lineA, badLineB, lineC), answer: `[{"qty":2},{"qty":5}]`, want: unchanged},
		"a number for the failed number":     {schema: numbersSchema, first: `[1,"two",3]`, answer: `[2]`, want: `[1,2,3]`},
		"a number for each failed number":    {schema: numbersSchema, first: `[1,"two",3,"four",5]`, answer: `[2,4]`, want: `[1,2,3,4,5]`},
		"a list in a fence":                  {schema: numbersSchema, first: `[1,"two",3]`, answer: "```json\n[2,]\n```", want: `[1,2,3]`},
		"a list cut short":                   {schema: numbersSchema, first: `[1,"two",3]`, answer: `[1]`, want: unchanged},
		"the other items, with less in them": {schema: linesSchema, first: list(lineA, `7`, lineC), answer: `[{"qty":1},{"qty":3}]`, want: unchanged},
	})
}

func TestAVeryLongListIsNotSearched(t *testing.T) {
	lines := []string{badLineB}
	for i := range 600 {
		lines = append(lines, fmt.Sprintf(`{"sku":"%d","qty":1}`, i))
	}
	runReadings(t, map[string]readingCase{
		"most of it": {schema: linesSchema, first: list(lines...), answer: list(append([]string{lineB}, lines[1:500]...)...), want: unchanged},
	})
}

func TestAnObjectIsReadAgainstTheKeptOne(t *testing.T) {
	const (
		kept     = `{"city":"Oslo","day":"Monday"`
		badSeats = kept + `,"seats":"two"}`
		twoBad   = kept + `,"seats":"two","bags":"one"}`
		nested   = `{"type":"object","properties":{"n":{"type":"integer"}}}`
		needsN   = `{"type":"object","required":["n"],"properties":{"n":{"type":"integer"}}}`
	)
	runReadings(t, map[string]readingCase{
		"a restated part leaves a place out":   {schema: tripSchema, first: badSeats, answer: `{"city":"Oslo"}`, want: kept + `}`},
		"one place of two leaves the other":    {schema: tripSchema, first: twoBad, answer: `{"seats":2}`, want: kept + `,"seats":2,"bags":"one"}`},
		"a required place is never left out":   {schema: needsN, first: `{"a":1,"b":2,"n":"x"}`, answer: `{"a":1}`, want: unchanged},
		"a required place, by name":            {schema: needsN, first: `{"a":1,"b":2,"n":"x"}`, answer: `{"n":3}`, want: `{"a":1,"b":2,"n":3}`},
		"a kept null stays":                    {schema: nested, first: `{"a":1,"b":null,"n":"x"}`, answer: `{"a":5,"n":3}`, want: `{"a":1,"b":null,"n":3}`},
		"a number in place of a kept list":     {schema: nested, first: `{"a":[1,2],"n":"x"}`, answer: `{"a":1,"n":3}`, want: `{"a":[1,2],"n":3}`},
		"a list in place of a kept object":     {schema: nested, first: `{"a":{"b":1},"c":1,"n":"x"}`, answer: `{"a":[1],"c":1,"n":3}`, want: `{"a":{"b":1},"c":1,"n":3}`},
		"a whole value that changes another":   {schema: tripSchema, first: badSeats, answer: `{"city":"Rome","day":"Monday","seats":2}`, want: `{"city":"Rome","day":"Monday","seats":2}`},
		"a failed whole value is not spliced":  {schema: tripSchema, first: badSeats, answer: `{"city":"Rome","day":[],"seats":2}`, want: `{"city":"Rome","day":[],"seats":2}`},
		"a whole value that fails both ways":   {schema: tripSchema, first: badSeats, answer: kept + `,"seats":"some","bags":"one"}`, want: kept + `,"seats":"some","bags":"one"}`},
		"a whole value that fails anew":        {schema: tripSchema, first: badSeats, answer: kept + `,"bags":"one"}`, want: kept + `}`},
		"an empty object drops a stray key":    {schema: `{"properties":{"a":{},"b":{}},"additionalProperties":false}`, first: `{"a":1,"b":2,"stray":3}`, answer: `{}`, want: `{"a":1,"b":2}`},
		"a new key beside one in another case": {schema: `{}`, first: `{"a":1,"b":2}`, failure: &validators.Failure{Path: "/A"}, answer: `{"A":3}`, want: `{"a":1,"b":2,"A":3}`},
		"an enum's word null":                  {schema: tripSchema, first: kept + `,"class":"none"}`, answer: `{"class":"null"}`, want: kept + `,"class":"null"}`},
	})
}

func TestPointersAndNamesFindTheirPlaces(t *testing.T) {
	const (
		twoPlaces = `{"id":7.5,"lines":[` + lineA + `,` + badLineB + `,` + lineC + `]}`
		counts    = `{"type":"object","additionalProperties":{"type":"integer"}}`
		nested    = `{"properties":{"in":{"properties":{"n":{"type":"integer"}}}}}`
	)
	aLine := &validators.Failure{Path: "/1"}
	runReadings(t, map[string]readingCase{
		"a name beside a pointer":                    {schema: invoiceSchema, first: twoPlaces, answer: `{"id":"7","/lines/1/qty":2}`, want: invoice()},
		"a pointer with a hash":                      {schema: invoiceSchema, first: withBadLine, answer: `{"#/lines/1/qty":2}`, want: invoice()},
		"a pointer to no place":                      {schema: invoiceSchema, first: withBadLine, answer: `{"/id":"8","qty":2}`, want: invoice()},
		"a place that is given twice":                {schema: invoiceSchema, first: `{` + soundLines + `}`, answer: `{"/id":"7","id":"8"}`, want: `{` + soundLines + `,"id":"7"}`},
		"a key with a slash":                         {schema: counts, first: `{"a":1,"b":2,"km/h":"x"}`, answer: `{"km/h":3,"/a":9}`, want: `{"a":1,"b":2,"km/h":3}`},
		"a key that reads as a pointer into a place": {schema: counts, first: `{"a":1,"km":"x","km/h":2}`, answer: `{"km/h":2,"km":3}`, want: `{"a":1,"km":3,"km/h":2}`},
		"a pointer that is a key too":                {schema: counts, first: `{"a":"x","/a":1,"b":2}`, answer: `{"/a":3}`, want: `{"a":3,"/a":1,"b":2}`},
		"a name that the root has too":               {schema: nested, first: `{"n":1,"a":2,"in":{"n":"x"}}`, answer: `{"n":3}`, want: unchanged},
		"a name that two places have":                {schema: linesSchema, first: list(lineA, badLineB, badLineB), answer: `{"qty":2}`, want: unchanged},
		"a part of a place":                          {schema: linesSchema, first: list(lineA, lineB, lineC), failure: aLine, answer: `{"/1/qty":5}`, want: list(lineA, `{"sku":"B","qty":5}`, lineC)},
		"null for a part of a place":                 {schema: linesSchema, first: list(lineA, lineB, lineC), failure: aLine, answer: `{"/1/sku":null}`, want: list(lineA, `{"sku":null,"qty":2}`, lineC)},
		"a part that a list does not have":           {schema: `{}`, first: `[1,[2],3]`, failure: aLine, answer: `{"/1/4":5}`, want: unchanged},
	})
	runReadings(t, map[string]readingCase{
		"a part of a place that the source has": {schema: linesSchema, first: list(lineA, lineB, lineC), failure: aLine, answer: `{"/1/qty":5}`, want: list(lineA, `{"sku":"B","qty":5}`, lineC)},
		"null for such a part":                  {schema: linesSchema, first: list(lineA, lineB, lineC), failure: aLine, answer: `{"/1/sku":null}`, want: unchanged},
	}, retry.WithSource("2 of B"))
}

func TestABareAnswerServesOnlyWhereItCanMeanOneThing(t *testing.T) {
	const (
		kept = `{"city":"Oslo","day":"Monday"`
		box  = `{"properties":{"box":{"type":"object","required":["w"],"minProperties":2,"properties":{"w":{},"city":{}}},"tags":{"type":"array","minItems":2}}}`
	)
	runReadings(t, map[string]readingCase{
		"a word of the enum":            {schema: tripSchema, first: kept + `,"class":"third"}`, answer: `"second"`, want: kept + `,"class":"second"}`},
		"a number for two places":       {schema: tripSchema, first: kept + `,"seats":"two","bags":"one"}`, answer: `2`, want: unchanged},
		"a list for a list":             {schema: box, first: kept + `,"tags":[]}`, answer: `["a","b"]`, want: kept + `,"tags":["a","b"]}`},
		"a number for an item":          {schema: numbersSchema, first: `[1,"two",3]`, answer: `2`, want: `[1,2,3]`},
		"an object with its old keys":   {schema: box, first: kept + `,"box":{"h":1}}`, answer: `{"h":1,"d":2}`, want: kept + `,"box":{"h":1,"d":2}}`},
		"an object with strange keys":   {schema: box, first: kept + `,"box":{"h":1}}`, answer: `{"error":"no"}`, want: unchanged},
		"an object with the root's key": {schema: box, first: kept + `,"box":{"h":1}}`, answer: `{"city":"Rome"}`, want: unchanged},
	})
}

func TestNullIsNeverWrittenWhereItIsWrong(t *testing.T) {
	const (
		words = `{"type":"array","items":{"type":"string","maxLength":5}}`
		gaps  = `{"type":"array","items":{"type":["integer","null"]}}`
	)
	runReadings(t, map[string]readingCase{
		"for a required field":          {schema: invoiceSchema, first: withBadLine, answer: `{"/lines/1/qty":null}`, want: unchanged},
		"in quotes, for an item":        {schema: words, first: `["a","too long","c"]`, answer: `{"/1":"null"}`, want: unchanged},
		"in quotes, where it may stand": {schema: gaps, first: `[1,"n/a",3]`, answer: `{"/1":"null"}`, want: `[1,null,3]`},
	})
}

func TestAPlaceThatHeldNothingOfTheSourcesMayGo(t *testing.T) {
	const (
		kept   = `{"city":"Oslo","day":"Monday"`
		closed = `{"properties":{"city":{},"day":{}},"additionalProperties":false}`
	)
	runReadings(t, map[string]readingCase{
		"a property that is not there": {schema: tripSchema, first: kept + `}`, failure: &validators.Failure{Path: "/seats"}, answer: `{"seats":null}`, want: unchanged},
		"a key that is not allowed":    {schema: closed, first: kept + `,"stray":2}`, answer: `{"city":"Rome","day":"Monday"}`, want: `{"city":"Rome","day":"Monday"}`},
		"null in a whole value":        {schema: tripSchema, first: kept + `,"seats":"n/a"}`, answer: `{"city":"Rome","day":"Monday","seats":null}`, want: `{"city":"Rome","day":"Monday"}`},
		"a new value in a whole one":   {schema: tripSchema, first: kept + `,"seats":"two seats"}`, answer: `{"city":"Rome","day":"Monday","seats":2}`, want: `{"city":"Rome","day":"Monday","seats":2}`},
	}, retry.WithSource("Two seats to Oslo on Monday."))
}

func TestAnAnswerIsFoundAmongOtherText(t *testing.T) {
	const formulas = `{"properties":{"tex":{"type":"string","minLength":4}}}`
	runReadings(t, map[string]readingCase{
		"a whole value beside a sample": {schema: invoiceSchema, first: withBadLine, answer: `Not {"qty":0} but ` + invoice(), want: invoice()},
		"a list that is only mentioned": {schema: invoiceSchema, first: withBadLine, answer: `As [1] says: {"qty":2}`, want: invoice()},
		"an object inside a string":     {schema: invoiceSchema, first: withBadLine, answer: `"{\"qty\":2}"`, want: invoice()},
		"a backslash that is no escape": {schema: formulas, first: `{"a":1,"b":2,"tex":"x"}`, answer: `{"tex":"\frac{1}{2}"}`, want: `{"a":1,"b":2,"tex":"\\frac{1}{2}"}`},
	})

	report, err := retry.Do(t.Context(), compile(t, formulas, schema.Strict()), saying(`{"a":1,"b":2,"tex":"x"}`, `{"tex":"\frac{1}{2}"}`).attempt, mending)
	expect.NoError(t, err)
	expect.Equal(t, "under a strict schema", report.Attempts[1].Output, `{"a":1,"b":2,"tex":"\u000crac{1}{2}"}`)
}
