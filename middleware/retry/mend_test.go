package retry_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/middleware/retry"
	"github.com/redraft-go/redraft/schema"
	"github.com/redraft-go/redraft/validators"
)

const opening = "Your previous output failed the following criteria:"

var mending = retry.WithMending(true)

func compile(t *testing.T, document string, opts ...schema.Option) *schema.Schema {
	t.Helper()
	s, err := schema.Compile([]byte(document), opts...)
	expect.NoError(t, err)
	return s
}

const invoiceSchema = `{"type":"object","additionalProperties":false,"required":["id","lines"],"properties":{
	"id":{"type":"string"},
	"note":{"type":"string","maxLength":5},
	"ship":{"type":"object","required":["zip"],"properties":{"zip":{"type":"string","pattern":"^[0-9]+$"},"city":{"type":"string"}}},
	"tags":{"type":"array","items":{"enum":["a","b","c"]}},
	"a/b":{"type":"integer"},
	"pay":{"oneOf":[
		{"type":"object","required":["by","last4"],"properties":{"by":{"const":"card"},"last4":{"type":"string","minLength":4}}},
		{"type":"object","required":["by","iban"],"properties":{"by":{"const":"bank"},"iban":{"type":"string"}}}]},
	"lines":{"type":"array","items":{"type":"object","required":["sku","qty"],"properties":{"sku":{"type":"string"},"qty":{"type":"integer","minimum":1}}}}}}`

const (
	lineA, lineB, lineC = `{"sku":"A","qty":1}`, `{"sku":"B","qty":2}`, `{"sku":"C","qty":3}`
	badLineB            = `{"sku":"B","qty":0}`
	soundLines          = `"lines":[` + lineA + `,` + lineB + `,` + lineC + `]`
	withBadLine         = `{"id":"7","lines":[` + lineA + `,` + badLineB + `,` + lineC + `]}`
)

// invoice returns a sound invoice with more members.
func invoice(members ...string) string {
	return `{` + strings.Join(append([]string{`"id":"7"`, soundLines}, members...), ",") + `}`
}

func TestAMendChangesOnlyItsPlaces(t *testing.T) {
	const rejected = ""
	for name, c := range map[string]struct{ first, places, answer, want string }{
		"by pointer":                 {withBadLine, "/lines/1/qty", `{"/lines/1/qty": 2}`, invoice()},
		"fenced, with slips":         {withBadLine, "/lines/1/qty", "Sure:\n```json\n{'/lines/1/qty': \"2\",}\n```", invoice()},
		"without the first slash":    {withBadLine, "/lines/1/qty", `{"lines/1/qty": 2}`, invoice()},
		"by name":                    {withBadLine, "/lines/1/qty", `{"qty": 2}`, invoice()},
		"by its item":                {withBadLine, "/lines/1/qty", `{"/lines/1": {"sku":"B","qty":2}}`, invoice()},
		"bare":                       {withBadLine, "/lines/1/qty", `2`, invoice()},
		"whole":                      {withBadLine, "/lines/1/qty", invoice(`"note":"hi"`), invoice(`"note":"hi"`)},
		"whole, without the item":    {withBadLine, "/lines/1/qty", `{"id":"7","lines":[` + lineA + `,` + lineC + `]}`, rejected},
		"whole, with a bad addition": {withBadLine, "/lines/1/qty", invoice(`"note":"too long"`), invoice()},
		"another value, invalid":     {withBadLine, "/lines/1/qty", strings.Replace(invoice(), `"7"`, `null`, 1), rejected},
		"another value, shorter":     {withBadLine, "/lines/1/qty", `{"id":"8","lines":[]}`, rejected},
		"in another letter case":     {withBadLine, "/lines/1/qty", `{"Lines":[{"SKU":"B","Qty":2}]}`, invoice()},
		"another line's, by name":    {withBadLine, "/lines/1/qty", lineC, rejected},
		"another line's, by item":    {withBadLine, "/lines/1/qty", `{"/lines/1":` + lineC + `}`, rejected},
		"a list of another line":     {withBadLine, "/lines/1/qty", `{"lines":[{"sku":"Z","qty":2}]}`, rejected},
		"two answers":                {withBadLine, "/lines/1/qty", `{"qty":2} or {"qty":5}`, rejected},
		"a quoted refusal":           {invoice(`"note":"too long"`), "/note", `"No."`, rejected},
		"misspelt":                   {invoice(`"notte":"hi"`), "/notte /note", `{"note":"hi"}`, invoice(`"note":"hi"`)},
		"misspelt, unanswered":       {invoice(`"notte":"hi"`), "/notte /note", `{"error":"no"}`, rejected},
		"with other places":          {withBadLine, "/lines/1/qty", `{"/lines/1/qty":2,"/id":"8","/lines/0":null,"id":"9"}`, invoice()},
		"a list of that line":        {withBadLine, "/lines/1/qty", `{"id":"7","lines":[` + lineB + `]}`, invoice()},
		"a sorted list":              {withBadLine, "/lines/1/qty", `{"lines":[` + lineA + `,` + lineC + `,` + lineB + `]}`, rejected},
		"nothing":                    {withBadLine, "/lines/1/qty", `{}`, rejected},
		"prose":                      {withBadLine, "/lines/1/qty", `It should be 2 or 3.`, rejected},
		"null where required":        {withBadLine, "/lines/1/qty", `{"/lines/1/qty":null}`, rejected},
		"twice":                      {withBadLine, "/lines/1/qty", `{"/lines/1/qty":2,"/lines/1/qty":5}`, rejected},

		"missing":            {`{` + soundLines + `}`, "/id", `{"/id":"7"}`, `{` + soundLines + `,"id":"7"}`},
		"nested":             {invoice(`"ship":{"zip":"x","city":"Oslo"}`), "/ship/zip", `{"ship":{"zip":"1"}}`, invoice(`"ship":{"zip":"1","city":"Oslo"}`)},
		"optional, by null":  {invoice(`"note":"too long"`), "/note", `{"/note":null}`, invoice()},
		"optional, by whole": {invoice(`"note":"too long"`), "/note", invoice(), invoice()},
		"optional, ignored":  {invoice(`"note":"too long"`, `"a/b":"x"`), "/note /a~1b", `{"/a~1b":1}`, rejected},
		"undeclared":         {invoice(`"x":1`, `"a/b":"x"`), "/x /a~1b", `{"/a~1b":1}`, invoice(`"a/b":1`)},
		"items":              {invoice(`"tags":["x","a","y","z"]`), "/tags/0 /tags/2 /tags/3", `{"/tags/0":"c","/tags/2":"b","/tags/3":"c"}`, invoice(`"tags":["c","a","b","c"]`)},
		"in a union":         {invoice(`"pay":{"by":"card","last4":"1"}`), "/pay/last4", `{"/pay/last4":"1234"}`, invoice(`"pay":{"by":"card","last4":"1234"}`)},
		"a union's tag":      {invoice(`"pay":{"by":"wire","iban":"N"}`), "/pay/by", `{"/pay/by":"bank"}`, invoice(`"pay":{"by":"bank","iban":"N"}`)},
		"a bare object":      {invoice(`"ship":5`), "/ship", `{"zip":"1"}`, invoice(`"ship":{"zip":"1"}`)},

		"most of it failed": {`{"id":7.5,"lines":5,"note":"hi"}`, "", invoice(), invoice()},
		"nothing was read":  {`{"id":"7",`, "", invoice(), invoice()},
	} {
		t.Run(name, func(t *testing.T) {
			model := saying(c.first, c.answer)
			report, err := retry.Do(t.Context(), compile(t, invoiceSchema), model.attempt, mending)
			second := report.Attempts[1]
			expect.Equal(t, "places", strings.Join(second.Places, " "), c.places)
			expect.Equal(t, "raw", second.Raw, c.answer)
			expect.Contains(t, model.feedback[1].Message, opening)
			expect.Contains(t, model.feedback[1].Message, second.Places[:min(len(second.Places), 1)]...)
			if c.want == rejected {
				expect.Equal(t, "rejected", errors.Is(err, retry.ErrRejected), true)
				return
			}
			expect.NoError(t, err)
			expect.Equal(t, "output", second.Output, c.want)
		})
	}
}

func TestAMendShowsWhichLineAndNoOther(t *testing.T) {
	var lines []string
	for i := range 60 {
		lines = append(lines, fmt.Sprintf(`{"sku":"SKU-%02d","qty":%d}`, i, min(1, (i-17)*(i-17))))
	}
	model := saying(`{"id":"7","lines":[`+strings.Join(lines, ",")+`]}`, `{"/lines/17/qty":4}`)
	_, err := retry.Do(t.Context(), compile(t, invoiceSchema), model.attempt, mending)
	expect.NoError(t, err)

	told := model.feedback[1]
	expect.Contains(t, told.Message, `/lines/17 is the item with "sku": "SKU-17".`, `{"/lines/17/qty": integer (at least 1)}`)
	expect.Lacks(t, told.Message+told.Output, "SKU-16", "SKU-18", "null")
	for answer, want := range map[string]bool{`{"/lines/17/qty":4}`: true, `{"/lines/17/qty":0}`: false, `{}`: false} {
		verdict, err := told.Shape.Validate(t.Context(), answer)
		expect.NoError(t, err)
		expect.Equal(t, answer, verdict.OK(), want)
	}
}

func TestAnAnswerThatCouldBeEitherIsAMend(t *testing.T) {
	s := compile(t, `{"type":"object","properties":{"city":{"type":"string"},"day":{"type":"string"},"seats":{"type":"integer"}}}`)
	for _, answer := range []string{`{"seats":2}`, `{"/seats":2}`, `{"seats":2,"city":"Rome"}`} {
		report, err := retry.Do(t.Context(), s, saying(`{"city":"Oslo","day":"Monday","seats":"two"}`, answer).attempt, mending)
		expect.NoError(t, err)
		expect.Equal(t, answer, report.Attempts[1].Output, `{"city":"Oslo","day":"Monday","seats":2}`)
	}
}

func TestFeedbackOffersToLeaveOutOnlyWhatIsOptional(t *testing.T) {
	for _, on := range []bool{false, true} {
		model := saying(`{"id":7.5,`+soundLines+`,"note":"too long"}`, invoice())
		_, err := retry.Do(t.Context(), compile(t, invoiceSchema), model.attempt, retry.WithMending(on))
		expect.NoError(t, err)
		points := strings.Split(model.feedback[1].Message, "\n")[1:3]
		offer := map[bool]string{false: "leave it out", true: "null"}[on]
		expect.Lacks(t, points[0], offer)
		expect.Contains(t, points[1], "/note", offer)
	}
}

type bill struct {
	Payer string `json:"payer"`
	Lines []struct {
		Item   string `json:"item"`
		Amount int    `json:"amount"`
	} `json:"lines"`
	Total int `json:"total"`
}

func addsUp(places validators.Failure) retry.Option {
	return retry.WithValidator(validators.Typed("sum", func(b bill) error {
		sum := 0
		for _, line := range b.Lines {
			sum += line.Amount
		}
		if sum != b.Total {
			return &places
		}
		return nil
	}))
}

func TestARuleNamesItsPlaces(t *testing.T) {
	const wrong = `{"payer":"Ann","lines":[{"item":"tea","amount":1},{"item":"pie","amount":5}],"total":3}`
	const right = `{"payer":"Ann","lines":[{"item":"tea","amount":1},{"item":"pie","amount":2}],"total":3}`
	for want, c := range map[string]struct {
		failure validators.Failure
		answer  string
	}{
		"/total /lines/0/amount /lines/1/amount": {validators.Failure{Path: "/total", Related: []string{"/lines/*/amount"}}, `{"/lines/1/amount":2}`},
		"/lines/1":                               {validators.Failure{Related: []string{"/lines/1/amount", "/lines/1"}}, `{"/lines/1/amount":2}`},
		"/total":                                 {validators.Failure{Path: "/total"}, right},
		"":                                       {validators.Failure{Hint: "It does not add up."}, right},
	} {
		got, report, err := retry.Value[bill](t.Context(), saying(wrong, c.answer).attempt, mending, addsUp(c.failure))
		expect.NoError(t, err)
		expect.Equal(t, "places", strings.Join(report.Attempts[1].Places, " "), want)
		expect.Equal(t, "amount", got.Lines[1].Amount, 2)
	}
}

func TestMendsFollowOneAnotherUnderTheLoopsStops(t *testing.T) {
	s, first := compile(t, invoiceSchema), invoice(`"note":"too long"`, `"a/b":"x"`)
	report, err := retry.Do(t.Context(), s, saying(first, `{"/a~1b":1}`, `{"/note":"ok"}`).attempt, mending, retry.WithMaxRetries(2))
	expect.NoError(t, err)
	expect.Equal(t, "places", report.Attempts[2].Places, []string{"/note"})
	expect.Equal(t, "output", report.Attempts[2].Output, invoice(`"note":"ok"`, `"a/b":1`))

	spaced := strings.ReplaceAll(withBadLine, ",", ", ")
	report, _ = retry.Do(t.Context(), s, saying(spaced, `{"/lines/1/qty":0}`).attempt, mending, retry.WithMaxRetries(5))
	expect.Equal(t, "stop", report.Stop, retry.StopRepeated)

	earlier, _ := retry.Do(t.Context(), s, saying(first, `{"/a~1b":1}`).attempt, mending)
	report, err = retry.Do(t.Context(), s, saying(`{"/note":null}`).attempt, mending, retry.WithResume(earlier))
	expect.NoError(t, err)
	expect.Equal(t, "resumed output", report.Attempts[2].Output, invoice(`"a/b":1`))
}

func TestAStrictSchemaReadsAMendStrictly(t *testing.T) {
	s := compile(t, invoiceSchema, schema.Strict())
	for answer, accepted := range map[string]bool{`{"/lines/1/qty":2}`: true, `{"/lines/1/qty":2,}`: false, `{"/lines/1/qty":"2"}`: false} {
		_, err := retry.Do(t.Context(), s, saying(withBadLine, answer).attempt, mending)
		expect.Equal(t, answer, err == nil, accepted)
	}
}

func TestACheckThatRewritesDoesNotRewriteWhatIsKeptTwice(t *testing.T) {
	prefixed := validators.Func(func(_ context.Context, output string) (validators.Verdict, error) {
		return validators.Verdict{Output: strings.Replace(output, `"id":"`, `"id":"INV-`, 1)}, nil
	})
	checks := validators.Sequence(prefixed, compile(t, invoiceSchema))
	report, err := retry.Do(t.Context(), checks, saying(withBadLine, `{"/lines/1/qty":2}`).attempt, mending)
	expect.NoError(t, err)
	expect.Contains(t, report.Attempts[1].Output, `"id":"INV-7"`)
}

func TestThereIsNoMendThroughAnotherLoopsChecks(t *testing.T) {
	inner := saying(withBadLine, invoice())
	report, err := retry.Do(t.Context(), compile(t, invoiceSchema), func(ctx context.Context, _ *retry.Feedback) (retry.Reply, error) {
		own, err := retry.Do(ctx, validators.Chars(1, 0), inner.attempt)
		best, _ := own.Best()
		return retry.Reply{Output: best.Output}, err
	}, mending)
	expect.NoError(t, err)
	expect.Equal(t, "places", report.Attempts[1].Places, nil)
}

func TestAWholeValueIsNeverSplicedWithTheRejectedOne(t *testing.T) {
	s := compile(t, `{"oneOf":[
		{"type":"object","required":["kind","card","sum"],"properties":{"kind":{"const":"credit"},"card":{"type":"string"},"sum":{"type":"number"}}},
		{"type":"object","required":["kind","sum"],"properties":{"kind":{"const":"cash"},"sum":{"type":"number"}}}]}`)
	report, err := retry.Do(t.Context(), s, saying(`{"kind":"credit","card":"1","sum":"x"}`, `{"kind":"cash","sum":2}`).attempt, mending)
	expect.Error(t, err, "type")
	expect.Equal(t, "output", report.Attempts[1].Output, `{"kind":"credit","card":"1","sum":"x"}`)
}

func TestAShortListLosesNoItem(t *testing.T) {
	allBad := strings.NewReplacer(":1}", ":0}", ":2}", ":0}", ":3}", ":0}").Replace(invoice())
	report, err := retry.Do(t.Context(), compile(t, invoiceSchema), saying(allBad, `{"id":"7","lines":[`+lineB+`]}`).attempt, mending)
	expect.Error(t, err, "minimum")
	expect.Contains(t, report.Attempts[1].Output, `"A"`, lineB, `"C"`)
}

func TestAnUnreadableAnswerLeavesTheValueToMend(t *testing.T) {
	model := saying(withBadLine, `{"/lines/1/q`, `{"/lines/1/qty":2}`)
	report, err := retry.Do(t.Context(), compile(t, invoiceSchema), model.attempt, mending, retry.WithMaxRetries(2))
	expect.NoError(t, err)
	expect.Contains(t, model.feedback[2].Message, "(unreadable)", "/lines/1/qty (minimum)")
	expect.Equal(t, "output", report.Attempts[2].Output, invoice())
}

func TestThereIsNoMendWhereAPathMayMeanSomethingElse(t *testing.T) {
	firstItem := validators.Rule("first", func(string) error { return &validators.Failure{Path: "/0"} })
	sorting := validators.Func(func(context.Context, string) (validators.Verdict, error) {
		return validators.Verdict{Output: `[1,2,3]`}, nil
	})
	for output, v := range map[string]validators.Validator{`[3,2,1]`: validators.Sequence(sorting, firstItem), "Use [3,2,1] here.": firstItem} {
		report, err := retry.Do(t.Context(), v, saying(output, output).attempt, mending, retry.WithSalvage())
		expect.Error(t, err, "first")
		expect.Equal(t, "places", report.Attempts[1].Places, nil)
	}
}
