package retry_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/middleware/retry"
	"github.com/redraft-go/redraft/validators"
)

const (
	trip = `{"type":"object","additionalProperties":false,"properties":{
		"origin":{"type":"string","x-grounded":true},"destination":{"type":"string","x-grounded":true},
		"date":{"type":"string","x-grounded":true},"time":{"type":"string","x-grounded":true},
		"seats":{"enum":["1","2","3"]},"fare":{"enum":["economy","first_class"]},"pets_allowed":{"type":"boolean"}}}`
	receipt = `{"type":"object","required":["paid"],"properties":{
		"vendor":{"type":"string","x-grounded":true},"due":{"type":"string","format":"date","x-grounded":true},
		"tax":{"type":"number","x-grounded":true},"total":{"type":"number","x-grounded":true},"sum":{"type":"number"},
		"currency":{"enum":["USD","EUR"]},"terms":{"enum":["net","cash"],"default":"net"},"kind":{"const":"bill"},"paid":{"type":"boolean"},
		"lines":{"type":"array","items":{"properties":{"name":{"x-grounded":true},"price":{"x-grounded":true},"group":{"enum":["food","tool"]}}}}}}`
	// clutter is what a document has beside the values that are wanted.
	clutter = "\nCall Mira Holm on 555 0100, or write to Box 12, North Quay, before 3 May 2025."
)

func kinds(report *retry.Report) string {
	var all []string
	for _, d := range report.Doubts() {
		all = append(all, d.Path+" "+d.Kind)
	}
	return strings.Join(all, ", ")
}

func TestFreeDoubts(t *testing.T) {
	for name, c := range map[string]struct{ schema, source, output, want string }{
		"all is said": {trip, "Two first class seats from Oslo to Rome on the 8th at 4 pm, with my pet.",
			`{"origin":"Oslo","destination":"Rome","date":"the 8th","time":"4 pm","seats":"2","fare":"first_class","pets_allowed":true}`, ""},
		"a guessed enum and flag":   {trip, "To Rome.", `{"destination":"Rome","fare":"economy","pets_allowed":false}`, "/fare unsupported, /pets_allowed unsupported"},
		"a name that is left":       {trip, "From Oslo to Rome.", `{"destination":"Rome"}`, "/origin unused"},
		"a date that is left":       {trip, "To Rome next Friday.", `{"destination":"Rome","date":null}`, "/date unused"},
		"a time is no count":        {trip, "To Rome at 2 in the afternoon.", `{"destination":"Rome"}`, "/time unused"},
		"choices that are left":     {trip, "Three economy seats, and I have pets.", `{}`, "/seats unused, /fare unused, /pets_allowed unused"},
		"one word for two fields":   {trip, "To Rome.", `{"origin":"Rome","destination":"Rome"}`, "/origin shared, /destination shared"},
		"a word that is said twice": {trip, "From Rome back to Rome.", `{"origin":"Rome","destination":"Rome"}`, ""},
		"a part of a name":          {trip, "To Portland, OR by bus.", `{"destination":"Portland"}`, "/destination partial"},
		"a part of a date":          {trip, "On the 8th of next month.", `{"date":"the 8th"}`, "/date partial"},

		"a document's other names and numbers": {receipt, "Acme\nTotal $12.00" + clutter, `{"vendor":"Acme","total":12,"sum":12,"currency":"USD","terms":"net","kind":"bill","paid":false}`, ""},
		"a date that has no year":              {receipt, "Acme, due next Friday", `{"vendor":"Acme","paid":false}`, ""},
		"an empty field with a label":          {receipt, "Tax: 2.00\nTotal: 12.00" + clutter, `{"total":12,"paid":false}`, "/tax unused"},
		"swapped values":                       {receipt, "Tax: 2.00\nTotal: 12.00" + clutter, `{"tax":12,"total":2,"paid":false}`, "/tax misplaced, /total misplaced"},
		"another line's value": {receipt, "Tea 3.00\nSaw 9.00\nNail 1.00 0.50" + clutter,
			`{"paid":false,"lines":[{"name":"Tea","price":3},{"name":"Saw","price":0.5},{"name":"Nail","price":1}]}`, "/lines/1/price misplaced"},
		"a label that is worked out for each item": {receipt, "Tea 3\nSaw 9\nNail 1" + clutter,
			`{"paid":false,"lines":[{"name":"Tea","group":"food"},{"name":"Saw","group":"tool"},{"name":"Nail","group":"tool"}]}`, ""},
		"nothing is grounded": {`{"properties":{"mood":{"enum":["glad","sad"]},"name":{}}}`, "I met Mira.", `{"mood":"glad"}`, ""},
	} {
		report := accepting(t, compile(t, c.schema), c.output, c.source)
		expect.Equal(t, name, kinds(report), c.want)
	}
}

func TestDoubtsUnderGroundedWithSeveralSources(t *testing.T) {
	s := compile(t, strings.ReplaceAll(trip, `,"x-grounded":true`, ""))
	checks := validators.Sequence(s, validators.Grounded("From Oslo.", "/origin"), validators.Grounded("To Rome, in economy.", "/destination"))
	report := accepting(t, checks, `{"origin":"Oslo","destination":"Rome","fare":"economy","seats":"2"}`)
	expect.Equal(t, "doubts", kinds(report), "/seats unsupported")
	expect.Contains(t, report.String(), `doubt: /seats (unsupported): The text does not say "2"`)
}

// mendTrip returns the report of a call with a mend, and what the model was told.
func mendTrip(t *testing.T, source string, replies ...string) (*retry.Report, string, error) {
	t.Helper()
	model := saying(replies...)
	report, err := retry.Do(t.Context(), compile(t, trip), model.attempt, mending, retry.WithSource(source), retry.WithMaxRetries(len(replies)-1))
	return report, model.feedback[1].Message, err
}

func TestAMendOffersTheSourcesNearestWords(t *testing.T) {
	const kept = `{"origin":"Oslo","destination":"Rome",`
	for source, c := range map[string]struct{ made, offered string }{
		"on the 8th of this month":      {`"date":"2025-03-08"`, `"8th of this month"`},
		"on the 9th, not on March 8th":  {`"date":"2025-03-08"`, `"March 8th"`},
		"next Friday at 4 pm":           {`"date":"2025-03-14"`, `"next Friday"`},
		"at one in the afternoon today": {`"time":"13:00"`, `"one in the afternoon"`},
		"soon":                          {`"date":"2025-03-08"`, ""},
	} {
		_, message, _ := mendTrip(t, "From Oslo to Rome "+source, kept+c.made+"}", "{}")
		if c.offered == "" {
			expect.Lacks(t, message, "The text has")
		} else {
			expect.Contains(t, message, "The text has "+c.offered+".")
		}
		expect.Lacks(t, message, "2025")
	}
}

func TestAMendOffersTheNameThatTheModelEnlarged(t *testing.T) {
	_, message, _ := mendTrip(t, "Bergen is where I start, for Rome.", `{"origin":"Bergen's main station","destination":"Rome"}`, "{}")
	expect.Contains(t, message, `The text has "Bergen".`)
}

func TestARewrittenDateIsKnownByItsValue(t *testing.T) {
	s := compile(t, `{"properties":{"city":{"x-grounded":true},"guest":{"x-grounded":true},"when":{"x-grounded":true}}}`)
	for _, made := range []string{"2025-03-08", "March 8, 2025"} {
		model := saying(`{"city":"Rome","guest":"Mira","when":"`+made+`"}`, `{"when":"8th of this month"}`)
		_, err := retry.Do(t.Context(), s, model.attempt, mending, retry.WithSource("Book Mira into Rome on the 8th of this month."))
		expect.NoError(t, err)
		expect.Contains(t, model.feedback[1].Message, `The text has "8th of this month".`)
	}
}

func TestAMendedAnswerWithAnotherDoubtIsNotAccepted(t *testing.T) {
	const (
		source = "From Oslo to Rome on the 8th."
		first  = `{"origin":"Oslo","destination":"Rome","date":"2025-03-08"}`
	)
	report, _, err := mendTrip(t, source, first, `{"date":"the 8th"}`)
	expect.NoError(t, err)
	expect.Equal(t, "a mend alone", kinds(report), "/date mended")

	report, _, err = mendTrip(t, "From Oslo to Rome.", first, `{"date":null}`)
	expect.NoError(t, err)
	expect.Equal(t, "a removal alone", kinds(report), "/date removed")

	report, _, err = mendTrip(t, source, first, `{"date":null}`)
	expect.Equal(t, "a lost date is rejected", errors.Is(err, retry.ErrRejected), true)
	failure := report.Attempts[1].Verdict.Failures[0]
	expect.Equal(t, "failure", failure.Path+" "+failure.Criterion+" "+failure.Rule, "/date doubt unused")

	guessed := strings.Replace(first, "{", `{"fare":"economy",`, 1)
	report, message, err := mendTrip(t, source, guessed, `{"date":"the 8th","fare":null}`)
	expect.Error(t, err, "failed criteria: doubt")
	expect.Lacks(t, message, "/fare")
	expect.Contains(t, report.Attempts[1].Output, `"fare":"economy"`)

	report, _, err = mendTrip(t, source, first, `{"date":null}`, `{"date":"the 8th"}`)
	expect.NoError(t, err)
	expect.Equal(t, "after a further retry", kinds(report), "/date mended")
}

func TestRejectDoubts(t *testing.T) {
	const guessed, sure = `{"destination":"Rome","fare":"economy"}`, `{"destination":"Rome"}`
	model := saying(guessed, sure)
	report, err := retry.Do(t.Context(), compile(t, trip), model.attempt, mending, retry.WithSource("To Rome."), retry.RejectDoubts())
	expect.NoError(t, err)
	expect.Contains(t, model.feedback[1].Message, `/fare (doubt): The text does not say "economy"`)
	expect.Equal(t, "doubts", kinds(report), "")

	_, err = retry.Do(t.Context(), compile(t, trip), saying(guessed, guessed).attempt, retry.WithSource("To Rome."), retry.RejectDoubts())
	expect.Error(t, err, "failed criteria: doubt")
}

func TestOptionsThatCannotTakeEffectAreRefused(t *testing.T) {
	for want, option := range map[string]retry.Option{
		"nothing is grounded":     retry.RejectDoubts(),
		"WithSecondReading needs": retry.WithSecondReading(),
		"WithExamples needs":      retry.WithExamples(retry.Example{Input: "Two, paid.", Output: goodOrder}),
	} {
		model := saying(goodOrder)
		_, _, err := retry.Value[order](t.Context(), model.attempt, option)
		expect.Error(t, err, want)
		expect.Equal(t, "attempts", len(model.feedback), 0)
	}
}
