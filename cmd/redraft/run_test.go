package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/internal/testing/loopback"
)

const doubling = `prompt: Double number {{.n}}.
schema: {type: object, required: [n, twice], properties: {n: {type: integer}, twice: {type: integer}}}
criteria:
  - {rule: n * 2 == twice, at: /twice, name: doubled}
`

var askedNumber = regexp.MustCompile(`Double number (\d+)\.`)

// A doubler is a model for that spec, on loopback.
type doubler struct {
	url string

	mu    sync.Mutex
	asked []int
	// misbehave, if set, may answer itself with a status, or have the answer be off by so much.
	misbehave func(w http.ResponseWriter, n int, isRetry bool) (status, off int)
}

func startDoubler(t *testing.T) *doubler {
	d := &doubler{}
	server := httptest.NewServer(d)
	t.Cleanup(server.Close)
	d.url = server.URL
	return d
}

func (d *doubler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	match := askedNumber.FindSubmatch(body)
	if err != nil || match == nil {
		http.Error(w, "no number", http.StatusBadRequest)
		return
	}
	n, _ := strconv.Atoi(string(match[1]))
	status, off := 0, 0
	d.mu.Lock()
	d.asked = append(d.asked, n)
	if d.misbehave != nil {
		status, off = d.misbehave(w, n, strings.Contains(string(body), "failed the following criteria"))
	}
	d.mu.Unlock()
	w.Header().Set("Content-Type", "application/json")
	if status != 0 {
		w.WriteHeader(status)
		fmt.Fprintf(w, `{"error":{"message":%q}}`, http.StatusText(status))
		return
	}
	fmt.Fprintf(w, `{"choices":[{"finish_reason":"stop","message":{"role":"assistant","content":%q}}],`+
		`"usage":{"prompt_tokens":10,"completion_tokens":5,"total_tokens":15}}`, fmt.Sprintf(`{"n":%d,"twice":%d}`, n, 2*n+off))
}

// next sets how it answers from now on, and returns the numbers that it was asked so far.
func (d *doubler) next(misbehave func(w http.ResponseWriter, n int, isRetry bool) (status, off int)) string {
	d.mu.Lock()
	defer d.mu.Unlock()
	asked := fmt.Sprint(d.asked)
	d.asked, d.misbehave = nil, misbehave
	return asked
}

func (d *doubler) command(flags string) string { return d.commandOn("in.jsonl", flags) }

func (d *doubler) commandOn(inputs, flags string) string {
	return "run spec.yaml " + inputs + " -model m -concurrency 1 -http-retries 0 -url " + d.url + " " + flags
}

func numbers(ns ...int) string {
	var lines strings.Builder
	for _, n := range ns {
		fmt.Fprintf(&lines, "{\"id\":\"doc-%d\",\"n\":%[1]d}\n", n)
	}
	return lines.String()
}

func upTo(last int) string {
	ns := make([]int, last)
	for i := range ns {
		ns[i] = i + 1
	}
	return numbers(ns...)
}

func TestABatchSortsItsInputsAndAsksAgainOnlyWhatIsUnfinished(t *testing.T) {
	inFolder(t, "spec.yaml", doubling, "in.jsonl", `{"id":"a","n":1,"expected":{"twice":2.0,"n":1,"note":null}}
{"n":2,"Expected":{"n":2,"twice":5}}

{"id":3,"n":3,"expected":{"n":3,"twice":6}}
{"n":4}
{"N":5}
`)
	model := startDoubler(t)
	model.next(func(_ http.ResponseWriter, n int, isRetry bool) (int, int) {
		switch {
		case n == 4 && isRetry:
			return http.StatusTooManyRequests, 0
		case n == 2 && !isRetry, n == 3, n == 4:
			return 0, 1
		}
		return 0, 0
	})
	expect.Contains(t, redraft(t, 1, model.command("")),
		`in.jsonl:6: the input has no field "n"`,
		"5 inputs: 2 accepted, 1 rejected, 1 ended in an error, 1 unusable",
		"correct: 1 of 3 (33.3%); 1 accepted but wrong", "tokens: 90 (60 in, 30 out)", "rate_limit (HTTP 429)", "/twice (doubled)")
	expect.Equal(t, "results", read(t, "in.out/results.jsonl"),
		`{"line":1,"id":"a","output":{"n":1,"twice":2},"correct":true,"input":{"id":"a","n":1,"expected":{"twice":2.0,"n":1,"note":null}}}
{"line":2,"output":{"n":2,"twice":4},"correct":false,"input":{"n":2,"Expected":{"n":2,"twice":5}}}
`)
	expect.Contains(t, read(t, "in.out/dead.jsonl"), `{"line":4,"id":3,"input":{"id":3,`, `{"line":5,"input":{"n":4},`, `{"line":6,"input":{"N":5},`)
	expect.Contains(t, redraft(t, 0, "digest in.out/dead.jsonl"), "3 did not pass")

	// Only a request with feedback is answered well from here on.
	withFeedback := func(_ http.ResponseWriter, _ int, isRetry bool) (int, int) {
		if !isRetry {
			return http.StatusBadRequest, 0
		}
		return 0, 0
	}
	expect.Equal(t, "first run", model.next(withFeedback), "[1 2 2 3 3 4 4]")
	expect.Contains(t, redraft(t, 1, model.command("")), "3 accepted, 1 rejected, 1 unusable", "tokens: 105 ")
	expect.Equal(t, "second run", model.next(withFeedback), "[4]")
	expect.Contains(t, redraft(t, 1, model.command("-retry-dead")), "4 accepted, 0 rejected", "correct: 2 of 3")
	expect.Equal(t, "with -retry-dead", model.next(nil), "[3]")
	expect.Equal(t, "dead letters", strings.Count(read(t, "in.out/dead.jsonl"), "\n"), 1)
}

func TestInputsMayBeEditedBetweenRuns(t *testing.T) {
	inFolder(t, "spec.yaml", doubling, "in.jsonl", numbers(1, 2, 2, 3))
	model := startDoubler(t)
	redraft(t, 0, model.command(""))
	expect.Equal(t, "first run", model.next(nil), "[1 2 2 3]")

	edited := "\ufeff" + strings.ReplaceAll(numbers(7, 3, 2, 2, 2), "\n", "\r\n")
	write(t, "in.jsonl", strings.Replace(edited, `"n":3`, ` "n": 3, "expected": {"n": 3, "twice": 6}`, 1))
	expect.Contains(t, redraft(t, 0, model.command("")), "5 accepted", "correct: 1 of 1", "1 input of earlier runs changed or left")
	expect.Equal(t, "second run", model.next(nil), "[7 2]")
	var ids []string
	eachLine(t, "in.out/results.jsonl", func(r struct{ ID string }) { ids = append(ids, r.ID) })
	expect.Equal(t, "results", ids, []string{"doc-7", "doc-3", "doc-2", "doc-2", "doc-2"})

	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(numbers(1, 7))
	expect.NoError(t, err)
	write(t, "in.jsonl", utf16)
	expect.Contains(t, redraft(t, 0, model.command("")), "2 inputs: 2 accepted")
	expect.Equal(t, "third run", model.next(nil), "[]")
}

func TestResultsOfAnotherSpecOrModelAreNeverMixedIn(t *testing.T) {
	inFolder(t, "spec.yaml", doubling, "in.jsonl", numbers(1))
	model := startDoubler(t)
	model.next(func(http.ResponseWriter, int, bool) (int, int) { return http.StatusNotFound, 0 })
	redraft(t, 1, model.command("-model misspelt"))
	model.next(nil)
	redraft(t, 0, model.command(""))
	results := read(t, "in.out/results.jsonl")

	expect.Contains(t, redraft(t, 2, model.command("-model other")), `with "m", not "other"; choose another -out`)
	expect.Contains(t, redraft(t, 2, model.command("-temperature 0.5")), "-temperature=0.5")
	write(t, "spec.yaml", doubling+"max_retries: 3 # more\n")
	redraft(t, 0, model.command(""))
	write(t, "spec.yaml", doubling+"  - rule: n > 0\n")
	expect.Contains(t, redraft(t, 2, model.command("")), "criteria changed")
	expect.Equal(t, "asked", model.next(nil), "[1]")
	expect.Equal(t, "results", read(t, "in.out/results.jsonl"), results)
}

func TestTheJournalMayEndAtAnyByte(t *testing.T) {
	inFolder(t, "spec.yaml", doubling, "in.jsonl", numbers(1, 2))
	model := startDoubler(t)
	redraft(t, 0, model.command(""))
	journal, results := read(t, "in.out/reports.jsonl"), read(t, "in.out/results.jsonl")
	first := strings.IndexByte(journal, '\n') + 1
	for cut, asked := range map[int]string{0: "[1 2]", 5: "[1 2]", first - 2: "[1 2]", first - 1: "[2]", first: "[2]", first + 40: "[2]", len(journal) - 1: "[]"} {
		model.next(nil)
		write(t, "in.out/reports.jsonl", journal[:cut])
		expect.Lacks(t, redraft(t, 0, model.command("")), "damaged")
		expect.Equal(t, fmt.Sprint("asked after a cut at ", cut), model.next(nil), asked)
		expect.Equal(t, "results", read(t, "in.out/results.jsonl"), results)
		expect.Equal(t, "digest", redraft(t, 0, "digest in.out/reports.jsonl"), "2 calls: 2 passed at once, 0 after a retry, 0 did not pass\n")
	}
}

// A change to an input's key or a spec's fingerprint would make users pay for their finished batches again.
func TestASavedJournalStillResumes(t *testing.T) {
	inFolder(t, "spec.yaml", doubling, "in.jsonl", numbers(8), "in.out/reports.jsonl",
		`{"redraft_report":1,"labels":{"input":"ee777eaafcaf478d4471aa7dab152670","model":"m","spec":"9cb0d8a27b0640a9"},`+
			`"attempts":[{"number":1,"output":"{\"n\":8,\"twice\":16}","score":1}],"stop":"accepted"}`)
	model := startDoubler(t)
	redraft(t, 0, model.command(""))
	expect.Equal(t, "asked", model.next(nil), "[]")
	expect.Contains(t, read(t, "in.out/results.jsonl"), `"output":{"n":8,"twice":16}`)
}

func TestARateLimitIsWaitedOut(t *testing.T) {
	inFolder(t, "spec.yaml", doubling, "in.jsonl", numbers(1))
	model := startDoubler(t)
	model.next(func(w http.ResponseWriter, _ int, _ bool) (int, int) {
		if len(model.asked) > 2 {
			return 0, 0
		}
		w.Header().Set("Retry-After-Ms", "1")
		return http.StatusTooManyRequests, 0
	})
	expect.Contains(t, redraft(t, 0, model.command("-http-retries 2")), "1 passed at once")
	expect.Equal(t, "asked", model.next(nil), "[1 1 1]")
}

func TestErrorsInARowStopARunButNeverBlockTheNext(t *testing.T) {
	inFolder(t, "spec.yaml", doubling, "in.jsonl", upTo(30))
	model := startDoubler(t)
	model.next(func(_ http.ResponseWriter, n int, _ bool) (int, int) {
		if n <= 25 {
			return http.StatusBadRequest, 0
		}
		return 0, 0
	})
	expect.Contains(t, redraft(t, 2, model.command("")), "20 calls in a row ended in an error", "10 still to ask")
	expect.Contains(t, redraft(t, 1, model.command("")), "5 accepted, 0 rejected, 25 ended in an error\n")
}

func TestATokenLimitStopsARunInTheMiddleOfACall(t *testing.T) {
	inFolder(t, "spec.yaml", doubling, "in.jsonl", upTo(3))
	model := startDoubler(t)
	secondNeedsARetry := func(_ http.ResponseWriter, n int, isRetry bool) (int, int) {
		if n == 2 && !isRetry {
			return 0, 1
		}
		return 0, 0
	}
	model.next(secondNeedsARetry)
	expect.Contains(t, redraft(t, 2, model.command("-token-limit 30")), "1 accepted, 0 rejected, 2 still to ask", "token limit")
	expect.Equal(t, "first run", model.next(secondNeedsARetry), "[1 2]")
	expect.Contains(t, redraft(t, 0, model.command("")), "tokens: 60 ")
	expect.Equal(t, "second run", model.next(nil), "[2 3]")
}

func TestProseOnEachProviderWithAJudgeAndNoSightOfTheAnswer(t *testing.T) {
	for _, p := range []loopback.Provider{loopback.OpenAI, loopback.Anthropic, loopback.Ollama, loopback.Mistral} {
		t.Run(string(p), func(t *testing.T) {
			inFolder(t, "spec.yaml", "prompt: Label {{.}}\ncriteria:\n  - one_of: [spam, ham]\n  - {judge: Be right, threshold: 0.5}",
				"in.jsonl", `{"text":"Buy now","expected":"spam"}`)
			t.Setenv(strings.ToUpper(string(p))+"_API_KEY", "test")
			server := loopback.Script(t, p, loopback.Reply{Text: "Spam."}, loopback.Reply{Text: `{"reason":"None.","score":1}`})
			printed := redraft(t, 0, "run -model m -provider "+string(p)+" -url "+server.URL+" spec.yaml in.jsonl")
			expect.Contains(t, printed, "correct: 1 of 1", "tokens: 30 (10 in, 5 out, 15 for judges)")
			expect.Contains(t, read(t, "in.out/results.jsonl"), `"output":"spam"`)
			expect.Lacks(t, server.Requests()[0].Body, "spam")
		})
	}
}

func TestABatchThatCannotRunAsksNothing(t *testing.T) {
	model := startDoubler(t)
	for _, c := range []struct{ file, content, flags, want string }{
		{"in.jsonl", "[\n{\"n\":1},\n{\"n\":2}\n]", "", "jq -c"},
		{"in.jsonl", `[{"n":1},{"n":2}]`, "", "in.jsonl:1: the line is not an object"},
		{"in.jsonl", "{\"n\":\"caf\xe9\"}", "", "save the file as UTF-8"},
		{"in.jsonl", "\n", "", "has no inputs"},
		{"spec.yaml", "schema: {}", "", "has no prompt"},
		{"spec.yaml", "schema: {}\nprompt: Double {n}", "", "the same whatever the input"},
		{"in.out/results.jsonl", "mine", "", "would be overwritten"},
		{"in.out/reports.jsonl", "mine", "", "not a batch's"},
		{"in.out/reports.jsonl", `{"redraft_report":1,"stop":"accepted"}`, "", "not a batch's"},
		{"other", "", "-concurrency 0", "-concurrency must be"},
		{"other", "", "-provider nobody", "unknown provider"},
	} {
		t.Run(c.want, func(t *testing.T) {
			inFolder(t, "spec.yaml", doubling, "in.jsonl", numbers(1), c.file, c.content)
			expect.Contains(t, redraft(t, 2, model.command(c.flags)), c.want)
			expect.Equal(t, "the file", read(t, c.file), c.content)
		})
	}
	expect.Equal(t, "asked", model.next(nil), "[]")
}

func TestTwoRunsCannotShareAFolder(t *testing.T) {
	inFolder(t, "spec.yaml", doubling, "in.jsonl", numbers(1))
	model := startDoubler(t)
	var second strings.Builder
	model.next(func(http.ResponseWriter, int, bool) (int, int) {
		run(strings.Fields(model.command("")), nil, &second, &second)
		return 0, 0
	})
	redraft(t, 0, model.command(""))
	model.next(nil)
	expect.Contains(t, second.String(), "another run is at work")
}

func TestARunLeavesTheUsersOwnFilesInItsFolder(t *testing.T) {
	inFolder(t, "spec.yaml", doubling, "in.jsonl", upTo(2), ".scratch/draft.txt", "mine", ".lock", "mine too")
	redraft(t, 0, startDoubler(t).command("-out ."))
	expect.Equal(t, "the user's draft", read(t, ".scratch/draft.txt"), "mine")
	expect.Equal(t, "the user's lock", read(t, ".lock"), "mine too")
}
