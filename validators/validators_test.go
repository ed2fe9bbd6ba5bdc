package validators_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strings"
	"testing"

	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/validators"
)

func check(t *testing.T, v validators.Validator, output string) validators.Verdict {
	t.Helper()
	verdict, err := v.Validate(t.Context(), output)
	expect.NoError(t, err)
	return verdict
}

func criteria(v validators.Verdict) string {
	var names []string
	for _, f := range v.Failures {
		names = append(names, f.Criterion)
	}
	return strings.Join(names, " ")
}

func fails(name string) validators.Validator {
	return validators.Rule(name, func(string) error { return errors.New("no") })
}

func TestCombining(t *testing.T) {
	a, b, unreadable := fails("a"), fails("b"), fails(validators.Unreadable)
	for want, v := range map[string]validators.Validator{
		"a b":          validators.All(a, nil, b),
		"a unreadable": validators.All(a, unreadable, b),
		"a":            validators.Sequence(a, b),
		"b a":          validators.Sequence(validators.Advisory(b), a, b),
		"":             validators.All(),
	} {
		expect.Equal(t, "criteria", criteria(check(t, v, "x")), want)
	}
	parts := validators.Sequence(a, b).(interface{ Unwrap() []validators.Validator }).Unwrap()
	expect.Equal(t, "parts", len(parts), 2)
}

func TestEachValidatorSeesTheRepairedOutput(t *testing.T) {
	exact := validators.Match(regexp.MustCompile(`^yes$`), "")
	verdict := check(t, validators.All(validators.OneOf("yes"), exact), " Yes.\n")
	expect.Equal(t, "ok", verdict.OK(), true)
	expect.Equal(t, "output", verdict.Output, "yes")
	expect.Equal(t, "repairs", len(verdict.Repairs), 1)
}

func TestMarkingLeavesTheInnerVerdictAlone(t *testing.T) {
	shared := validators.Verdict{Failures: []validators.Failure{{Criterion: "a"}}}
	inner := validators.Func(func(context.Context, string) (validators.Verdict, error) { return shared, nil })
	expect.Equal(t, "advisory", check(t, validators.Advisory(inner), "").OK(), true)
	expect.Equal(t, "final", check(t, validators.Final(inner), "").Failures[0].Final, true)
	expect.Equal(t, "inner", shared.Failures[0], validators.Failure{Criterion: "a"})
}

func TestRuleErrorsBecomeFailures(t *testing.T) {
	a, b := errors.New("a"), errors.New("b")
	total := &validators.Failure{Path: "/total", Expected: "the sum"}
	verdict := check(t, validators.Rule("rule", func(string) error {
		return errors.Join(a, fmt.Errorf("wrapped: %w", total), fmt.Errorf("both %w and %w", a, b), (*validators.Failure)(nil))
	}), "")
	expect.Equal(t, "failures", verdict.Failures, []validators.Failure{
		{Criterion: "rule", Hint: "a"}, {Criterion: "rule", Path: "/total", Expected: "the sum"}, {Criterion: "rule", Hint: "both a and b"},
	})
	expect.Equal(t, "the rule's own failure", total.Criterion, "")

	leaky := validators.Rule("rule", func(string) error { return errors.New("no such row in postgres://app:FAKE-password-01@db/x") })
	scored := validators.Scored("score", 1, func(context.Context, string) (float64, string, error) {
		return 0, "see https://app:FAKE-password-01@example.com", nil
	})
	expect.Lacks(t, fmt.Sprint(check(t, validators.All(leaky, scored), "")), "FAKE-password-01")
}

func TestReadyMade(t *testing.T) {
	const source = "The fee is not illegal.  It’s due\non 12 March, in full. 付款期限是三月。"
	const figures = "Take 0.5 mg, pay $1,000. We can't at -5 degrees: non-refundable."
	even := validators.Typed("even", func(n int) error { return map[int]error{1: errors.New("odd")}[n%2] })
	sections := validators.Sections("Summary", "## Next steps")
	for _, c := range []struct {
		v            validators.Validator
		output, want string
	}{
		{even, "2", ""},
		{even, "3", "even"},
		{even, `"2"`, "unreadable"},
		{validators.NoMatch(regexp.MustCompile(`\S+@\S+`), "email addresses"), "a@b c@d a@b", "no_match no_match"},
		{validators.Match(regexp.MustCompile(`OPS-\d+`), "a ticket"), "OPS-", "match"},
		{validators.Chars(1, 2), " éé\n", ""},
		{validators.Chars(1, 2), "ééé", "chars"},
		{validators.Words(2, 0), "one", "words"},
		{validators.OneOf("mW", "MW"), "mw", "one_of"},
		{validators.OneOf("mW", "MW"), `"MW"`, ""},
		{validators.OneOf("yes", "no"), "not yes", "one_of"},
		{validators.OneOf("yes", "no"), "", "one_of"},
		{sections, "\ufeff# **1. summary:**\r\nText\r\n\r\nNext Steps\r\n---\r\n### First\r\n- go", ""},
		{sections, "## Summary\nText\n---\n## Next steps ##\n```\ngo\n```", ""},
		{sections, "## Summary\n\n---\n## Next steps\ngo", "sections"},
		{sections, "Summary\n```\n## Summary\nText\n## Next steps\n```", "sections sections"},
		{validators.Quotes(source), `It says “It's due on 12 March,” and "not illegal." A 6" pipe. "期限"`, ""},
		{validators.Quotes(source), `It is "legal", due on "2 March".`, "quotes quotes"},
		{validators.Quotes(source), "> The fee is\n> not illegal.\n\n> It is free.", "quotes"},
		{validators.Quotes(source, "/claims/*/quote"), `{"claims":[{"quote":"in full"},{"quote":null},{"why":"x"}]}`, ""},
		{validators.Quotes(source, "/quotes"), `{"quotes":["in full","in part",""]}`, "quotes quotes"},
		{validators.Quotes(source, "/quotes"), `in full`, "unreadable"},
		{validators.Quotes(source, "/q"), `{"q":"in full","q":"in part"}`, "unreadable"},
		{validators.Quotes("Order 9007199254740992 costs 12.50.", "/*"), `[9007199254740992,12.50]`, ""},
		{validators.Quotes("Order 9007199254740992 costs 12.50.", "/*"), `[9007199254740993]`, "quotes"},
		{validators.Quotes("Take 5 of the 1200 at 0.5 each.", "/*"), `[5.0,1.2e3,0.50]`, ""},
		{validators.Quotes("Take 5 of the 1200 at 0.5 each.", "/*"), `["5.0",5.00000000000000000001]`, "quotes quotes"},
		{validators.Quotes(figures), `"5 mg" "pay $1" "We can" "5 degrees" "refundable"`, "quotes quotes quotes quotes quotes"},
		{validators.Quotes(figures), `"0.5 mg" "pay $1,000" "We can't" "-5 degrees" "Take"`, ""},
		{validators.Quotes(source), `他说"明天"，「后天」 and “made up"`, "quotes quotes quotes"},
	} {
		verdict := check(t, c.v, c.output)
		expect.Equal(t, c.output, criteria(verdict), c.want)
		for _, f := range verdict.Failures {
			if f.Expected == "" && f.Hint == "" {
				t.Errorf("%q: the failure %+v gives nothing to act on", c.output, f)
			}
		}
	}
	expect.Contains(t, check(t, validators.Sections("Steps"), "**Steps**\nGo.").Failures[0].Received, "**Steps**")
	misquote := check(t, validators.Quotes(source, "/q/*"), `{"q":["The fee is not lawful"]}`).Failures[0]
	expect.Equal(t, "path", misquote.Path, "/q/0")
	expect.Contains(t, misquote.Hint, "The fee is not illegal.")
}

func scoring(value float64) func(context.Context, string) (float64, string, error) {
	return func(context.Context, string) (float64, string, error) { return value, "Why.", nil }
}

func TestScored(t *testing.T) {
	expect.Equal(t, "at the threshold", check(t, validators.Scored("s", 0.8, scoring(0.8)), "").OK(), true)
	expect.Equal(t, "just below", check(t, validators.Scored("s", 0.8, scoring(0.79999)), ""), validators.Verdict{
		Failures: []validators.Failure{{Criterion: "s", Expected: "a score of at least 0.8", Received: "0.79999", Hint: "Why."}},
		Scores:   []validators.Score{{Name: "s", Value: 0.79999}},
	})
}

func TestBadArgumentsAreErrors(t *testing.T) {
	for _, v := range []validators.Validator{
		validators.Rule("r", nil), validators.Typed[int]("r", nil), validators.Match(nil, ""), validators.NoMatch(nil, ""),
		validators.Scored("s", 8, scoring(1)), validators.Scored("s", 0.5, scoring(math.NaN())), validators.Scored("s", 0.5, nil),
		validators.Words(5, 2), validators.OneOf(), validators.Sections("#"), validators.Quotes("", "quote"),
		validators.Command{}, validators.Command{Args: []string{"go"}, File: "../outside"},
	} {
		_, err := validators.All(v).Validate(t.Context(), "x")
		expect.Error(t, err)
	}
}

func FuzzTextValidators(f *testing.F) {
	f.Add("## A\ntext \"quoted\"\n> block\nB\n===\n```\n", "quoted block")
	f.Add(`{"q":["a b"]}`, "a\u00a0b")
	f.Fuzz(func(t *testing.T, output, source string) {
		check(t, validators.All(validators.Sections("A"), validators.Quotes(source), validators.Quotes(source, "/q/*")), output)
		if verdict := check(t, validators.OneOf("yes", "no"), output); verdict.OK() && verdict.Output == "" && output != "yes" && output != "no" {
			t.Errorf("%q passed unrepaired", output)
		}
	})
}
