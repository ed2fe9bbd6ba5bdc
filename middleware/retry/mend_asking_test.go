package retry_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/middleware/retry"
	"github.com/redraft-go/redraft/validators"
)

// reask returns the places that are asked for after a reply, joined by spaces, and the feedback.
func reask(t *testing.T, document, reply string, opts ...retry.Option) (string, *retry.Feedback) {
	t.Helper()
	model := saying(reply, "{}")
	report, _ := retry.Do(t.Context(), compile(t, document), model.attempt, append(opts, mending)...)
	if len(report.Attempts) != 2 {
		t.Fatalf("there was no re-ask: %v", report)
	}
	return strings.Join(report.Attempts[1].Places, " "), model.feedback[1]
}

func TestAFailuresPathBecomesAPlaceThatCanBeFilled(t *testing.T) {
	const (
		closed = `{"properties":{"a":{},"b":{},"c":{},"list":{},"none":{},"empty":{}},"additionalProperties":false}`
		value  = `{"a":1,"b":2,"c":3,"list":[4,5],"none":[],"empty":{}}`
		whole  = ""
	)
	for name, c := range map[string]struct {
		failure validators.Failure
		places  string
	}{
		"a path that is named twice": {validators.Failure{Path: "/a", Related: []string{"/a", "/b"}}, "/a /b"},
		"a missing property":         {validators.Failure{Path: "/empty/x/y"}, "/empty/x"},
		"an item past the end":       {validators.Failure{Path: "/list/7"}, "/list"},
		"a path through a number":    {validators.Failure{Path: "/a/x"}, "/a"},
		"every item":                 {validators.Failure{Path: "/list/*"}, "/list/0 /list/1"},
		"every item of none":         {validators.Failure{Path: "/none/*/x"}, "/none"},
		"every member of none":       {validators.Failure{Path: "/empty/*"}, "/empty"},
		"a path that is no pointer":  {validators.Failure{Path: "list/a"}, whole},
		"a property that cannot be":  {validators.Failure{Path: "/stray"}, whole},
		"half of the value":          {validators.Failure{Path: "/a", Related: []string{"/list", "/empty/x"}}, "/a /list /empty/x"},
		"more than half":             {validators.Failure{Path: "/a", Related: []string{"/list", "/empty/x", "/empty/y"}}, whole},
	} {
		places, _ := reask(t, closed, value, failing(c.failure))
		expect.Equal(t, name, places, c.places)
	}
}

func TestTheWholeOutputIsAskedForWhereAMendCannotServe(t *testing.T) {
	all := validators.All(
		validators.Rule("placed", func(string) error { return &validators.Failure{Path: "/0"} }),
		validators.Rule("unplaced", func(string) error { return &validators.Failure{Hint: "It is dull."} }))
	places, _ := reask(t, `{}`, `[1,2,3]`, retry.WithValidator(all))
	expect.Equal(t, "with a failure of the whole", places, "")

	places, _ = reask(t, `{}`, `[1,2,3]`, failing(validators.Failure{Path: "/7"}))
	expect.Equal(t, "with an item that the root lacks", places, "")

	for failed, isMend := range map[int]bool{99: true, 100: false} {
		bad, good := slices.Repeat([]string{`{"n":0}`}, failed), slices.Repeat([]string{"1"}, 200)
		value := `{"bad":` + list(bad...) + `,"good":` + list(good...) + `}`
		places, _ = reask(t, `{}`, value, failing(validators.Failure{Path: "/bad/*/n"}))
		expect.Equal(t, "a mend of many places", places != "", isMend)
	}
}

func TestARightNullCountsAsAPartThatPassed(t *testing.T) {
	places, _ := reask(t, tripSchema, `{"city":null,"day":null,"seats":"two"}`)
	expect.Equal(t, "beside nulls", places, "/seats")

	places, _ = reask(t, tripSchema, "```json\n{'seats':'two',}\n```")
	expect.Equal(t, "beside other repairs", places, "")
}

func TestAPlaceIsAskedForByItsNameOnlyAtTheRoot(t *testing.T) {
	const counts = `{"type":"object","additionalProperties":{"type":"integer"}}`
	for key, c := range map[string]struct{ schema, reply string }{
		`"n"`:      {counts, `{"a":1,"b":2,"n":"x"}`},
		`"/km~1h"`: {counts, `{"a":1,"b":2,"km/h":"x"}`},
		`"/#1"`:    {counts, `{"a":1,"b":2,"#1":"x"}`},
		`"/"`:      {counts, `{"a":1,"b":2,"":"x"}`},
		`"/1"`:     {numbersSchema, `[1,"x",3]`},
	} {
		_, told := reask(t, c.schema, c.reply)
		expect.Contains(t, told.Message, "{"+key+": integer")
	}
}

func TestAMendsShapeTakesNullWhereNoValueIsAnAnswer(t *testing.T) {
	const document = `{"required":["name","n"],"additionalProperties":false,
		"properties":{"a":{},"b":{},"name":{"type":"string","x-grounded":true},"n":{"type":"integer"},"size":{"type":"integer"}}}`
	for _, c := range []struct {
		members, answer string
		fits            bool
	}{
		{`"name":"Ann","n":1,"size":"x"`, `{"size":null}`, true},
		{`"name":"Zed","n":1`, `{"name":null}`, true},
		{`"name":"Ann","n":1,"stray":1`, `{"stray":null}`, true},
		{`"name":"Ann","n":"x"`, `{"n":null}`, false},
	} {
		_, told := reask(t, document, `{"a":1,"b":2,`+c.members+`}`, retry.WithSource("Ann"))
		verdict, err := told.Shape.Validate(t.Context(), c.answer)
		expect.NoError(t, err)
		expect.Equal(t, c.answer, verdict.OK(), c.fits)
	}
}

func TestAMendShowsWhatStandsAroundItsPlaces(t *testing.T) {
	const document = `{"properties":{"n":{"type":"integer"},"rows":{"items":{"properties":{"n":{"type":"integer"},"m":{"type":"integer"}}}},
		"grid":{"items":{"items":{"type":"integer"}}}}}`
	long, longer := strings.Repeat("a", 120), strings.Repeat("b", 120)
	for name, c := range map[string]struct{ reply, want string }{
		"the root's scalars":     {`{"a":"x","b":null,"c":[1],"n":"x","d":2}`, `These values are kept: {"a":"x","d":2}`},
		"as many as fit":         {`{"a":"` + long + `","b":"` + longer + `","c":1,"n":"x"}`, `These values are kept: {"a":"` + long + `","c":1}`},
		"no scalar":              {`{"c":[1,2],"n":"x"}`, ""},
		"an item, once":          {`{"a":1,"rows":[{"id":7,"tags":[1],"n":"x","m":"y","sku":"B"}]}`, `/rows/0 is the item with "sku": "B", "id": 7.`},
		"three of its members":   {`{"rows":[{"id":7,"no":8,"n":"x","sku":"B","size":"L"}]}`, `/rows/0 is the item with "sku": "B", "size": "L", "id": 7.`},
		"an item that is a list": {`{"grid":[[1,"x",3]]}`, ""},
	} {
		_, told := reask(t, document, c.reply)
		var shown []string
		for line := range strings.SplitSeq(told.Message, "\n") {
			if strings.HasPrefix(line, "These values") || strings.Contains(line, "is the item") {
				shown = append(shown, line)
			}
		}
		expect.Equal(t, name, strings.Join(shown, "\n"), c.want)
	}
}

func TestAMendTellsEachFailureOnce(t *testing.T) {
	_, told := reask(t, invoiceSchema, withBadLine)
	expect.Equal(t, "failures", len(told.Failures), 1)
}

func TestAWholeReaskAfterAMendShowsTheMergedValue(t *testing.T) {
	model := saying(withBadLine, `{"/lines/1/qty":2}`, invoice())
	_, err := retry.Do(t.Context(), compile(t, invoiceSchema), model.attempt, mending, retry.WithMaxRetries(2), failing(validators.Failure{Hint: "It is dull."}))
	expect.Error(t, err, "rule")
	expect.Equal(t, "the output that is shown", model.feedback[2].Output, invoice())
}

func TestAWholeReaskShowsTheReplyAsItCame(t *testing.T) {
	const reply = "```json\n{'seats':'two'}\n```"
	_, told := reask(t, tripSchema, reply)
	expect.Equal(t, "the output that is shown", told.Output, reply)
}

func TestAnUnreadableWholeReplyLeavesNothingToMend(t *testing.T) {
	model := saying(`{"seats":"two"}`, "Sorry.", `{"seats":2}`)
	_, err := retry.Do(t.Context(), compile(t, tripSchema), model.attempt, mending, retry.WithMaxRetries(2))
	expect.NoError(t, err)
	expect.Equal(t, "the output that is shown", model.feedback[2].Output, "Sorry.")
}

func TestSalvageDropsTheLeastThatWillDo(t *testing.T) {
	const document = `{"required":["id"],"properties":{"id":{"type":"integer"},
		"box":{"required":["w","h"],"properties":{"w":{"type":"integer"},"h":{"type":"integer"},"note":{"type":"integer"}}}}}`
	whileThere := func(part string, f validators.Failure) retry.Option {
		return retry.WithValidator(validators.Rule("rule", func(output string) error {
			if strings.Contains(output, part) {
				return &f
			}
			return nil
		}))
	}
	none := retry.WithValidator(validators.Sequence())
	for name, c := range map[string]struct {
		reply string
		rule  retry.Option
		// dropped is empty if nothing can be salvaged.
		dropped string
	}{
		"a part with two faults, once":         {`{"id":1,"box":{"w":"x","h":"y"}}`, none, "/box"},
		"a drop inside a larger one":           {`{"id":1,"box":{"note":"z","w":"x","h":1}}`, none, "/box"},
		"the path, and not what is related":    {`{"id":1,"a":1,"b":2}`, whileThere(`"a"`, validators.Failure{Path: "/a", Related: []string{"/b"}}), "/a"},
		"what is related, if there is no path": {`{"id":1,"a":1,"b":2}`, whileThere(`"a"`, validators.Failure{Related: []string{"/a", "/b"}}), "/a /b"},
		"what holds a missing property":        {`{"id":1,"box":{"w":1,"h":1}}`, whileThere(`"box"`, validators.Failure{Path: "/box/note"}), "/box"},
		"nothing beside a required fault":      {`{"id":"x","box":{"w":"x"}}`, none, ""},
	} {
		report, _ := retry.Do(t.Context(), compile(t, document), saying(c.reply).attempt, c.rule, retry.WithMaxRetries(0), retry.WithSalvage())
		var dropped []string
		if report.Salvaged != nil {
			for _, repair := range report.Salvaged.Verdict.Repairs {
				dropped = append(dropped, repair.Path)
			}
		}
		expect.Equal(t, name, strings.Join(dropped, " "), c.dropped)
	}
}
