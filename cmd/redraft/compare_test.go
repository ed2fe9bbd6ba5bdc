package main

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/internal/testing/loopback"
)

// compared returns what compare prints, with one space between columns.
func compared(t *testing.T, code int, args string) string {
	t.Helper()
	return regexp.MustCompile(` +`).ReplaceAllString(redraft(t, code, "compare "+args), " ")
}

// runWith runs a spec that takes any object into a folder, with one reply to each input in turn.
func runWith(t *testing.T, out, inputs string, outputs ...string) {
	t.Helper()
	write(t, "spec.yaml", "prompt: '"+out+" {{.text}}'\nmax_retries: 0\nschema: {type: object}")
	write(t, "in.jsonl", inputs)
	replies, code := []loopback.Reply{}, exitOK
	for _, output := range outputs {
		replies = append(replies, loopback.Reply{Text: output})
		if !strings.HasPrefix(output, "{") {
			code = exitFailed
		}
	}
	redraft(t, code, "run spec.yaml in.jsonl -concurrency 1 -model m -out "+out+" -url "+loopback.Script(t, loopback.OpenAI, replies...).URL)
}

func TestCompareScoresEachFieldThatIsExpected(t *testing.T) {
	inFolder(t)
	const inputs = `{"id":"some","text":"1","expected":{"n":1.0}}
{"id":"nested","text":"2","expected":{"n":2,"to":{"city":"Rome"},"note":null}}
{"text":"3","expected":"{\"n\":3,\"note\":null}"}
{"id":"unscored","text":"4"}
`
	runWith(t, "a", inputs, `{"n":1,"more":true}`, `{"n":2,"to":{"city":"Bonn","zip":1},"note":"x"}`, `{"n":3}`, `{}`)
	runWith(t, "b", inputs, `{"n":1}`, `{"n":2,"to":{"city":"Rome"},"note":"x"}`, `no value`, `{}`)
	expect.Contains(t, compared(t, 0, "a,./a b,b/"),
		"They share 4.\nScored: 3, by 0 reviewed and 3 expected values.",
		"correct 2 of 3 (66.7%) 1 of 3 (33.3%)\nrejected 0 of 3 (0.0%) 1 of 3 (33.3%)",
		"sure, but wrong 1 of 3 (33.3%) 1 of 2 (50.0%)\ntokens 45 45",
		"/n right 3 of 3 (100.0%) 2 of 3 (66.7%)\n/to/city right 0 of 1 (0.0%) 1 of 1 (100.0%)\n/note right 1 of 2 (50.0%) 0 of 2 (0.0%)\n\n",
		"Better in B:\n nested: /to/city\n\nWorse in B:\n line 3: /n, /note\n",
		"by no more than noise: 1 better, 1 worse (p = 0.75)")
}

func TestADecisionScoresTheWholeOfTheModelsOwnAnswer(t *testing.T) {
	inFolder(t)
	runWith(t, "a", `{"id":7,"text":"first","expected":{"n":1}}`+"\n"+`{"text":"second"}`, `{"n":1,"made_up":1}`, `{"n":5}`)
	// In the second run the inputs have moved, and one has another text under the same id.
	runWith(t, "b", `{"text":"second"}`+"\n"+`{"id":"7","text":"first, cleaned"}`, `{"n":5}`, `{"n":2}`)
	page := startReview(t, "a")
	page.decide("first", `{"n":2}`)
	page.decide("second", `{"n":5}`)
	expect.Contains(t, compared(t, 0, "a b"), "2 reviewed and 0 expected", "correct 1 of 2 (50.0%) 2 of 2 (100.0%)", "Better in B:\n 7: /n, /made_up")
	expect.Contains(t, compared(t, 0, "b a"), "Worse in B:\n 7: /n, /made_up")

	runWith(t, "c", `{"text":"second"}`, `{"n":6}`)
	expect.Contains(t, compared(t, 0, "b c -reviewed a"), "1 reviewed and 0 expected", "Worse in B:\n line 1: /n")
}

func TestCompareFailsOnlyBeyondNoise(t *testing.T) {
	var inputs strings.Builder
	for n := 1; n <= 30; n++ {
		fmt.Fprintf(&inputs, `{"n":%d,"expected":{"twice":%d}}`+"\n", n, 2*n)
	}
	unchecked, _, _ := strings.Cut(doubling, "criteria:")
	inFolder(t, "spec.yaml", unchecked, "in.jsonl", inputs.String())
	model := startDoubler(t)
	for _, wrong := range []int{0, 4, 5} {
		model.next(func(_ http.ResponseWriter, n int, _ bool) (int, int) { return 0, max(wrong+1-n, 0) })
		redraft(t, 0, model.command(fmt.Sprint("-out wrong", wrong)))
	}
	// Four tosses of a coin fall alike one time in 16, and five one time in 32.
	expect.Contains(t, compared(t, 0, "wrong0 wrong4"), "no more than noise: 0 better, 4 worse (p = 0.06")
	expect.Contains(t, compared(t, 1, "wrong0 wrong5 -most 2"), "line 2: /twice\n and 3 more", "B is worse than A: 0 better, 5 worse (p = 0.031)")
	expect.Contains(t, compared(t, 0, "wrong5 wrong0"), "B is better than A")

	for out, status := range map[string]int{"outage": http.StatusServiceUnavailable, "long": http.StatusRequestEntityTooLarge} {
		model.next(func(_ http.ResponseWriter, n int, _ bool) (int, int) { return map[bool]int{true: status}[n <= 10], 0 })
		redraft(t, 1, model.command("-out "+out))
	}
	expect.Contains(t, compared(t, 1, "wrong0 long"), "They share 30", "0 better, 10 worse")
	expect.Contains(t, compared(t, 0, "wrong0 outage"), "They share 20", "0 better, 0 worse")
}

func TestCompareJoinsShardsAndSaysWhyItCannotScore(t *testing.T) {
	inFolder(t)
	const one, two = `{"text":"1","expected":{"n":1}}` + "\n", `{"text":"2"}` + "\n"
	runWith(t, "all", one+two, `{"n":1}`, `{}`)
	runWith(t, "one", one, `{"n":1}`)
	runWith(t, "two", two, `{}`)
	expect.Contains(t, compared(t, 0, "all two,one"), "They share 2")
	for args, cause := range map[string]string{
		"all":         "two folders",
		"all missing": "not the folder of a run",
		"one two":     "no input in common",
		"all two":     "no input has a value to score by",
	} {
		expect.Contains(t, compared(t, 2, args), cause)
	}
}
