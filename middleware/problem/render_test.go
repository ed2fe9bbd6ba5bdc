package problem_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/redraft-go/redraft/middleware/problem"
)

// reread renders p, checks what holds for every text, and parses it.
func reread(t *testing.T, p *problem.Problem, limit int, opts ...problem.RenderOption) *problem.Problem {
	t.Helper()
	text := p.Render(opts...)
	read, ok := problem.Parse(text)
	if !ok || !json.Valid([]byte(text)) || !utf8.ValidString(text) || len(text) > limit || read.Title == "" || read.Hint == "" {
		t.Fatalf("%d bytes of %d: %s", len(text), limit, text)
	}
	return read
}

func TestRenderAlwaysFits(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	pieces := []string{"word ", "é", "\"", "\\", "\x00", "\xff", "<p>", "😀", "\n", "\u2028"}
	text := func() string {
		return strings.Repeat(pieces[random.IntN(len(pieces))], random.IntN(1<<random.IntN(11)))
	}
	for range 100 {
		p := problem.FromStatus(400 + random.IntN(130))
		p.Type, p.Title, p.Detail, p.Instance, p.Hint = text(), text(), text(), text(), text()
		p.RetryAfter, p.MayHaveRun, p.OwnerActionRequired = time.Duration(random.Int64()>>random.IntN(64)), random.IntN(2) == 0, random.IntN(2) == 0
		p.Extensions = map[string]any{text(): text(), "bad": math.NaN(), "Retryable": "no", "errors_omitted": -1e300}
		for range random.IntN(12) {
			p.Errors = append(p.Errors, problem.FieldError{Pointer: text(), Detail: text(), Allowed: []string{text(), text()}})
		}
		for _, limit := range []int{320, 321 + random.IntN(600), 1500} {
			read := reread(t, p, limit, problem.WithMaxBytes(limit))
			if read.Category != p.Category || read.Retryable != p.Retryable || read.MayHaveRun != p.MayHaveRun {
				t.Fatalf("the advice changed: %s", read.Render())
			}
		}
	}
}

func TestRenderKeepsWhatMattersMost(t *testing.T) {
	p := problem.New(problem.InvalidInput, "start "+strings.Repeat("filler ", 1000)+"the cause", "Use fewer fields.")
	p.Extensions = map[string]any{"dump": strings.Repeat("x ", 1000)}
	for i := range 100 {
		p.Errors = append(p.Errors, problem.FieldError{Pointer: fmt.Sprint("/f", i), Detail: "is unknown"})
	}
	read := reread(t, p, 1500)
	omitted, _ := read.Extensions["errors_omitted"].(json.Number).Int64()
	if !strings.HasPrefix(read.Detail, "start") || !strings.HasSuffix(read.Detail, "the cause") || read.Hint != p.Hint ||
		len(read.Errors) < 5 || len(read.Errors)+int(omitted) != 100 || read.Extensions["dump"] != nil {
		t.Errorf("got %s", p.Render())
	}

	p = problem.New(problem.InvalidInput, "", "")
	p.Errors = []problem.FieldError{{Pointer: "/zone", Detail: "is unknown", Allowed: strings.Fields(strings.Repeat("Europe/Lisbon ", 400))}}
	field := reread(t, p, 1500).Errors[0]
	if field.Allowed[len(field.Allowed)-1] != "Europe/Lisbon" || !strings.Contains(field.Detail, fmt.Sprintf("%d of 400", len(field.Allowed))) {
		t.Errorf("got %s", p.Render())
	}
}

func TestRenderCountsFieldErrorsThatItNeverRead(t *testing.T) {
	p := problem.New(problem.InvalidInput, "", "")
	p.Errors = slices.Repeat([]problem.FieldError{{Pointer: "/a", Detail: "is unknown"}}, 50_000)
	read := reread(t, p, 1500)
	omitted, _ := read.Extensions["errors_omitted"].(json.Number).Int64()
	if len(read.Errors) == 0 || len(read.Errors)+int(omitted) != len(p.Errors) {
		t.Errorf("got %s", p.Render())
	}
}

func TestSecretsReachNoText(t *testing.T) {
	const leak = "see https://u:FAKE-01@example.com"
	p := &problem.Problem{
		Type: leak, Title: leak, Detail: leak, Instance: leak, Hint: leak, Cause: errors.New("FAKE-02"),
		Errors:     []problem.FieldError{{Pointer: leak, Detail: leak, Allowed: []string{leak}}},
		Extensions: map[string]any{leak: []string{leak}, "config": struct{ Password string }{"FAKE-03"}},
	}
	whole, err := json.Marshal(p)
	if texts := fmt.Sprintf("%s %s %v %+v", p.Render(), whole, p, p); err != nil || strings.Contains(texts, "FAKE") {
		t.Errorf("%v: %s", err, texts)
	}
}

func TestOwnRedactorsSeeDecodedStrings(t *testing.T) {
	p := &problem.Problem{Detail: `<p>a "own&amp;1"</p>`, Extensions: map[string]any{"n": []string{`own&1`, "other"}}}
	text := p.Render(nil, problem.WithRedactor(nil),
		problem.WithRedactor(strings.NewReplacer("own&1", "#").Replace), problem.WithRedactor(strings.NewReplacer("other", "#").Replace))
	if !strings.Contains(text, `"detail":"a \"#\""`) || !strings.Contains(text, `"n":["#","#"]`) {
		t.Errorf("got %s", text)
	}
}

func TestTheDefaultHintFollowsTheFinalFlags(t *testing.T) {
	p := problem.From(problem.New(problem.Unavailable, "", ""))
	for _, step := range []struct {
		change func()
		want   string
	}{
		{func() {}, "call again"},
		{func() { p.RetryAfter = 1200 * time.Millisecond }, "Wait 2 seconds"},
		{func() { p.OwnerActionRequired = true }, "owner may have to act"},
		{func() { p.Retryable = false }, "Do not repeat"},
		{func() { p.Hint = "Use the cache." }, "Use the cache."},
	} {
		step.change()
		if p = reread(t, p, 1500); !strings.Contains(p.Hint, step.want) {
			t.Errorf("hint %q lacks %q", p.Hint, step.want)
		}
	}
}

func TestMayHaveRunNeverAdvisesAPlainRetry(t *testing.T) {
	const check = "The call may have taken effect. Check whether it did before repeating it."
	for hint, want := range map[string]string{
		"":                                   check + " If you cannot check, tell the user.",
		"Please try again later.":            check + " If you cannot check, tell the user.",
		"Wait a minute, then retry.":         check + " If you cannot check, tell the user.",
		"Retry. Use a smaller batch (v1.2).": check + " If it did not: Use a smaller batch (v1.2).",
	} {
		p := problem.New(problem.Timeout, "", hint)
		p.MayHaveRun = true
		if got := reread(t, reread(t, p, 1500), 1500).Hint; got != want {
			t.Errorf("hint %q becomes %q", hint, got)
		}
	}
}

func TestJSONRoundTrip(t *testing.T) {
	want := problem.Problem{
		Type: "tag:example.com,2026:low", Title: "Low", Status: 403, Detail: "a < b", Instance: "/7", Hint: "Top up.",
		Category: problem.Quota, Retryable: true, RetryAfter: 1234 * time.Millisecond, MayHaveRun: true,
		Errors:     []problem.FieldError{{Pointer: "/a", Detail: "b", Allowed: []string{"c"}}},
		Extensions: map[string]any{"balance": json.Number("12345678901234567890.10"), "more": []any{nil, true, map[string]any{"a": "b"}}},
	}
	sent := want
	sent.NothingRan, sent.Cause = true, errors.New("private")
	data, err := json.Marshal(sent)
	var got problem.Problem
	if err := errors.Join(err, json.Unmarshal(data, &got)); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("%v: %s gives %#v", err, data, got)
	}
	if _, err := json.Marshal(problem.Problem{Extensions: map[string]any{"bad": math.NaN()}}); err == nil {
		t.Error("an extension was dropped silently")
	}
}

func TestUnmarshalIgnoresMembersOfTheWrongType(t *testing.T) {
	var p problem.Problem
	err := json.Unmarshal([]byte(`{"type":1,"title":[],"status":503,"detail":"Busy.","retryable":"no","retry_after":-1,"errors":[1],"NothingRan":true}`), &p)
	if err != nil || p.Detail != "Busy." || !p.Retryable || p.RetryAfter != 0 || p.NothingRan || p.Category != problem.Unavailable {
		t.Errorf("%v: %#v", err, p)
	}
	if json.Unmarshal([]byte(`[]`), &p) == nil {
		t.Error("an array was read as a problem")
	}
}

func TestParseTakesOnlyOurFailures(t *testing.T) {
	ours := problem.New(problem.Timeout, "", "").Render()
	if _, ok := problem.Parse("\ufeff " + ours + "\n"); !ok {
		t.Error("white space hid a failure")
	}
	for _, text := range []string{
		"", "null", `{"is_error":true}`, `{"title":"Dune","status":404}`, "[" + ours + "]", `{"log":` + ours + "}", ours + ours,
		"Error: " + ours, ours[:len(ours)-1], strings.Replace(ours, "true", "false", 1), strings.Replace(ours, "true", `"true"`, 1),
		strings.Replace(ours, "is_error", "IS_ERROR", 1), strings.Replace(ours, "timeout", "origin", 1),
	} {
		if p, ok := problem.Parse(text); ok || p != nil {
			t.Errorf("Parse(%s) = %v", text, p)
		}
	}
}

func FuzzParse(f *testing.F) {
	plain := problem.New(problem.RateLimit, "Spent: token=abc", "").Render()
	f.Add(plain)
	f.Add(plain[:len(plain)-1] + `,"status":429,"retry_after":1e99,"may_have_run":true,"errors_omitted":3,"x":{"y":[1]},` +
		`"errors":[{"pointer":"/a","detail":"` + strings.Repeat("<b>no</b> ", 40) + `","allowed":["a",1]}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		p, ok := problem.Parse(text)
		if !ok {
			p = problem.From(errors.New(text))
		}
		_ = reread(t, p, 1500)
		_ = reread(t, p, 320, problem.WithMaxBytes(0))
		if _, err := json.Marshal(p); err != nil || p.NothingRan {
			t.Errorf("error %v, NothingRan %v", err, p.NothingRan)
		}
	})
}
