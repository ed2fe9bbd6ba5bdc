package main

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/internal/testing/loopback"
)

// The page itself is tested in a browser, in internal/testing/services.

const shopSpec = `prompt: "Read this: {{.text}}"
max_retries: 0
schema:
  type: object
  required: [shop, prices, total]
  properties: {shop: {type: string}, prices: {type: array, items: {type: number}}, total: {type: number}}
criteria:
  - grounded: [/shop, /prices]
  - {rule: sum(prices) == total, at: /total, name: adds_up, expected: the sum of the prices}
`

const shopNotes = `{"id":"right","text":"A map for 12 at Quay."}
{"id":"wrong","text":"Über Quill was shut, so Dorset got 5.60."}
{"id":"dead","text":"Tea for 4 and cake for 5 at Birch."}
`

// shopReader answers by the last note in a request: rightly, with the wrong shop, and with a wrong sum.
func shopReader(t *testing.T) *loopback.Server {
	return loopback.Start(t, loopback.OpenAI, func(_ int, r loopback.Request) loopback.Reply {
		switch note := string(r.Messages[len(r.Messages)-1].Content); {
		case strings.Contains(note, "Quay"):
			return loopback.Reply{Text: `{"shop":"Quay","prices":[12],"total":12}`}
		case strings.Contains(note, "Quill"):
			return loopback.Reply{Text: `{"shop":"Quill","prices":[5.60],"total":5.60}`}
		}
		return loopback.Reply{Text: `{"shop":"Birch","prices":[4,5],"total":10}`}
	})
}

// runShops leaves a batch in in.out, and returns the command that made it.
func runShops(t *testing.T) string {
	inFolder(t, "spec.yaml", shopSpec, "in.jsonl", shopNotes)
	command := "run spec.yaml in.jsonl -model m -url " + shopReader(t).URL
	redraft(t, 1, command)
	return command
}

// An openReview is "redraft review" on a free port.
type openReview struct {
	t   *testing.T
	url string
	// stop interrupts it, and waits.
	stop func()
}

func startReview(t *testing.T, args ...string) *openReview {
	t.Helper()
	ctx, interrupt := context.WithCancel(t.Context())
	output, stdout := io.Pipe()
	var stderr strings.Builder
	exit := make(chan int, 1)
	go func() {
		defer stdout.Close()
		exit <- reviewUntil(ctx, &console{command: reviewCommand(), stdout: stdout, stderr: &stderr}, append(args, "-listen", ":0"))
	}()
	stop := sync.OnceFunc(func() {
		interrupt()
		if code := <-exit; code != exitOK {
			t.Errorf("redraft review: exit code %d:\n%s", code, &stderr)
		}
	})
	t.Cleanup(stop)
	line, err := bufio.NewReader(output).ReadString('\n')
	expect.NoError(t, err)
	return &openReview{t: t, url: strings.Fields(line)[2], stop: stop}
}

// send returns the status and the body. Headers are names and values in turn.
func (r *openReview) send(method, path, body string, headers ...string) (int, string) {
	r.t.Helper()
	req, err := http.NewRequest(method, r.url+path, strings.NewReader(body))
	expect.NoError(r.t, err)
	for i := 0; i < len(headers); i += 2 {
		req.Header.Set(headers[i], headers[i+1])
	}
	req.Host = req.Header.Get("Host")
	resp, err := http.DefaultClient.Do(req)
	expect.NoError(r.t, err)
	defer resp.Body.Close()
	text, err := io.ReadAll(resp.Body)
	expect.NoError(r.t, err)
	return resp.StatusCode, string(text)
}

type shownAnswer struct {
	Number, Total            int
	Name, Key, Value, Review string
	State, Remark            string
	Source                   []struct{ Text string }
	Evidence                 []struct {
		Path               string
		Source, Start, End int
	}
}

func get[T any](r *openReview, path string) (value T) {
	r.t.Helper()
	status, body := r.send(http.MethodGet, path, "")
	if status != http.StatusOK {
		r.t.Fatalf("%s: %d %s", path, status, body)
	}
	expect.NoError(r.t, json.Unmarshal([]byte(body), &value))
	return value
}

// names lists the rows that a query leaves.
func (r *openReview) names(query string) string {
	var names []string
	for _, row := range get[struct{ Rows []shownAnswer }](r, "/api/answers?count=50&"+query).Rows {
		names = append(names, row.Name)
	}
	return strings.Join(names, " ")
}

func (r *openReview) find(text string) shownAnswer {
	return get[shownAnswer](r, "/api/answers/0?find="+text)
}

// change sends a decision or an undo on the answer that a search finds, and returns the response.
func (r *openReview) change(method, text, value string, overrule bool) string {
	a := r.find(text)
	body := fmt.Sprintf(`{"key":%q,"value":%q,"overrule":%t}`, a.Key, value, overrule)
	_, response := r.send(method, fmt.Sprintf("/api/answers/%d/decision", a.Number), body)
	return response
}

func (r *openReview) decide(text, value string) string {
	return r.change(http.MethodPut, text, value, false)
}

func (r *openReview) undo(text string) { r.change(http.MethodDelete, text, "", false) }

const (
	rightQuay   = `{"shop":"Quay","prices":[12],"total":12}`
	rightDorset = `{"shop":"Dorset","prices":[5.60],"total":5.60}`
	rightBirch  = `{"shop":"Birch","prices":[4,5],"total":9}`
	corrected   = `"review":"corrected"`
)

func TestACorrectionMustPassTheSpecButForGrounding(t *testing.T) {
	runShops(t)
	page := startReview(t, "in.out")
	for value, words := range map[string]string{
		`{"shop":"Birch","prices":[4,5],"total":"much"}`: "Expected a number",
		`{"prices":[4,5],"total":9}`:                     `"path":"/shop"`,
		`{"shop":"Birch","prices":[4,5],"total":10}`:     "Expected the sum of the prices",
		`{"shop":"Elm","prices":[4,5],"total":10}`:       "Expected the sum of the prices",
		`{"shop":"Birch",`:                               "not JSON",
	} {
		expect.Contains(t, page.change(http.MethodPut, "birch", value, true), words, `"review":""`)
	}
	const ungrounded = `{"shop":"Elm","prices":[4,5],"total":9}`
	expect.Contains(t, page.decide("birch", ungrounded), "The source does not have", `"overrulable":true`, `"review":""`)
	expect.Equal(t, "decisions", read(t, "in.out/decisions.jsonl"), "")
	expect.Contains(t, page.change(http.MethodPut, "birch", ungrounded, true), corrected)

	status, body := page.send(http.MethodPut, "/api/answers/2/decision", fmt.Sprintf(`{"key":%q,"value":"{}"}`, page.find("birch").Key))
	expect.Equal(t, "the status for another answer's key", status, http.StatusBadRequest)
	expect.Contains(t, body, "Reload the page")
}

func TestDecisionsReachTheResultsAndSurviveALaterRun(t *testing.T) {
	command := runShops(t)
	results, dead := read(t, "in.out/results.jsonl"), read(t, "in.out/dead.jsonl")
	page := startReview(t, "in.out")
	expect.Equal(t, "the first answer", page.find("").Name, "dead")
	expect.Contains(t, page.decide("quay", rightQuay), `"review":"accepted"`)
	expect.Contains(t, page.decide("quill", rightDorset), corrected)
	expect.Contains(t, page.decide("birch", rightBirch), corrected)
	settled := []string{
		rightQuay + `,"review":"accepted"`,
		rightDorset + "," + corrected + `,"model_output":{"shop":"Quill"`,
		rightBirch + "," + corrected,
	}
	expect.Contains(t, read(t, "in.out/results.jsonl"), settled...)
	expect.Equal(t, "dead letters", read(t, "in.out/dead.jsonl"), "")

	// The inputs move and gain a field, while the page stays open.
	lines := strings.SplitAfter(strings.ReplaceAll(shopNotes, `"}`, `","seen":true}`), "\n")
	write(t, "in.jsonl", lines[2]+lines[1]+lines[0])
	expect.Contains(t, redraft(t, 0, command), "3 reviewed")
	expect.Contains(t, read(t, "in.out/results.jsonl"), settled...)

	write(t, "in.jsonl", shopNotes)
	redraft(t, 0, command)
	page.stop()
	page = startReview(t, "in.out")
	expect.Equal(t, "answers to review", page.names("show=open"), "")
	for _, text := range []string{"quay", "quill", "birch"} {
		page.undo(text)
	}
	expect.Equal(t, "results after undoing all", read(t, "in.out/results.jsonl"), results)
	expect.Equal(t, "dead letters after undoing all", read(t, "in.out/dead.jsonl"), dead)
	expect.Equal(t, "corrections after undoing all", read(t, "in.out/corrections.jsonl"), "")
}

func TestAnUndoUncoversTheDecisionBefore(t *testing.T) {
	runShops(t)
	page := startReview(t, "in.out")
	const second = `{"shop":"Dorset","prices":[],"total":0}`
	page.decide("quill", rightDorset)
	page.decide("quill", second)
	page.decide("quill", second)
	expect.Equal(t, "value", page.find("quill").Value, second)
	page.undo("quill")
	shown := page.find("quill")
	expect.Equal(t, "value after an undo", shown.Value, rightDorset)

	places := map[string]string{}
	for _, e := range shown.Evidence {
		places[e.Path] = shown.Source[e.Source].Text[e.Start:e.End]
	}
	expect.Equal(t, "evidence", places, map[string]string{"/shop": "Dorset", "/prices/0": "5.60", "/total": "5.60"})
}

func TestAKillAtAnyByteOfADecisionLosesNoOther(t *testing.T) {
	runShops(t)
	page := startReview(t, "in.out")
	page.decide("quill", rightDorset)
	first := read(t, "in.out/decisions.jsonl")
	page.decide("birch", rightBirch)
	both := read(t, "in.out/decisions.jsonl")
	page.stop()

	for _, length := range []int{len(first) - 1, len(first), len(first) + 1, len(both) - 2, len(both) - 1} {
		write(t, "in.out/decisions.jsonl", both[:length])
		page = startReview(t, "in.out")
		isWhole := length == len(both)-1
		expect.Equal(t, "the torn decision is in the results", strings.Contains(read(t, "in.out/results.jsonl"), rightBirch), isWhole)
		page.decide("quay", rightQuay)
		page.stop()
		var ids []string
		eachLine(t, "in.out/decisions.jsonl", func(d struct{ ID string }) { ids = append(ids, d.ID) })
		expect.Equal(t, "decisions", strings.Join(ids, " "), map[bool]string{false: "wrong right", true: "wrong dead right"}[isWhole])
	}

	write(t, "in.out/decisions.jsonl", "oops\n"+both)
	expect.Contains(t, redraft(t, 2, "review -listen :0 in.out"), "decisions.jsonl:1 is not a decision")
}

func TestThePageTakesNoRequestFromAnotherSite(t *testing.T) {
	runShops(t)
	page := startReview(t, "in.out")
	port := page.url[strings.LastIndexByte(page.url, ':'):]
	decision := fmt.Sprintf(`{"key":%q,"value":%q}`, page.find("birch").Key, rightBirch)
	for _, header := range [][]string{
		{"Host", "example.test" + port},
		{"Host", "localhost.example.test"},
		{"Origin", "http://example.test"},
		{"Origin", "http://127.0.0.1:1"},
		{"Origin", "null"},
		{"Sec-Fetch-Site", "cross-site"},
		{"Sec-Fetch-Site", "same-site"},
	} {
		for path, method := range map[string]string{"/": "GET", "/api/answers/1": "GET", "/api/answers/1/decision": "PUT"} {
			status, _ := page.send(method, path, decision, header...)
			expect.Equal(t, fmt.Sprint(path, header), status, http.StatusForbidden)
		}
	}
	expect.Equal(t, "decisions", read(t, "in.out/decisions.jsonl"), "")
	_, body := page.send("PUT", "/api/answers/1/decision", decision, "Host", "localhost"+port, "Origin", "http://localhost"+port)
	expect.Contains(t, body, corrected)
}

func TestAReviewThatCannotOpenSaysWhy(t *testing.T) {
	command := runShops(t)
	write(t, "other.yaml", strings.Replace(shopSpec, "Read this", "Read", 1))
	redraft(t, 1, strings.Replace(command, "spec.yaml", "other.yaml", 1)+" -out other.out")
	for args, cause := range map[string]string{
		"":                          "no folder",
		"missing":                   "not the folder of a run",
		"in.out in.out":             "another review has in.out open",
		"in.out other.out":          "different specs",
		"in.out -spec other.yaml":   "another prompt",
		"in.out -listen 0.0.0.0:80": "must be on loopback",
	} {
		expect.Contains(t, redraft(t, 2, "review -listen :0 "+args), cause)
	}
	if _, err := os.Stat("missing"); err == nil {
		t.Error("the review made a folder")
	}
}

func TestTheShardsOfASheetAreOneListAndEachKeepsItsOwnDecisions(t *testing.T) {
	inFolder(t, "spec.yaml", shopSpec, "in.csv", `id;text;expected.total
right;A map for 12 at Quay.;12
wrong;Über Quill was shut, so Dorset got 5.60.;5,60
dead;Tea for 4 and cake for 5 at Birch.;9
`)
	command := "run spec.yaml in.csv -csv -model m -url " + shopReader(t).URL
	redraft(t, 1, command)
	shards := []string{"in.0-of-3.out", "in.1-of-3.out", "in.2-of-3.out"}
	for k := range shards {
		run(strings.Fields(fmt.Sprintf("%s -shard %d/3", command, k)), nil, io.Discard, io.Discard)
	}
	page := startReview(t, shards...)
	expect.Equal(t, "rejected", page.names("show=rejected"), "dead")
	expect.Equal(t, "found", page.names("find=%C3%BCBER++quill"), "wrong")
	page.decide("quill", rightDorset)
	page.decide("birch", rightBirch)
	expect.Equal(t, "reviewed", page.names("show=reviewed"), "dead wrong")

	rows := map[string]string{}
	for _, shard := range shards {
		for _, row := range sheet(t, shard+"/results.csv")[1:] {
			rows[row[1]] += strings.Join(row[2:], "|")
		}
	}
	expect.Equal(t, "the sheets", rows, map[string]string{
		"right": "Quay|[12]|12||true||", "wrong": "Dorset|[5.60]|5.60|||corrected|", "dead": "Birch|[4,5]|9|||corrected|",
	})
	expect.Contains(t, compared(t, 0, "in.out "+strings.Join(shards, ",")), "2 reviewed and 1 expected", "correct 1 of 3 (33.3%) 1 of 3")
}

func TestTextAnswersAndMissingOnesCanBeSettled(t *testing.T) {
	inFolder(t, "spec.yaml", "prompt: '{{.text}}'\ncriteria: [{words: {max: 2}}]", "in.jsonl", `{"text":"first"}`+"\n"+`{"text":"second"}`)
	model := loopback.Script(t, loopback.OpenAI, loopback.Reply{Text: "12"}, loopback.Reply{Status: http.StatusNotFound})
	redraft(t, 1, "run spec.yaml in.jsonl -concurrency 1 -model m -url "+model.URL)
	page := startReview(t, "in.out")
	expect.Equal(t, "a text that looks like JSON", page.find("first").Value, `"12"`)
	expect.Contains(t, page.find("second").Remark, "gave no answer", "404")
	expect.Contains(t, page.decide("second", `"one two three"`), "at most 2 words")
	expect.Contains(t, page.decide("second", `"one two"`), corrected)
	expect.Contains(t, read(t, "in.out/results.jsonl"), `"output":"one two",`+corrected+`,"input"`)
}

func TestARejectedAnswerSaysWhyAndHasItsEvidence(t *testing.T) {
	inFolder(t, "spec.yaml", shopSpec, "in.jsonl",
		`{"text":"first: Birch. Tea: 4, cake: 5"}`+"\n"+`{"text":"second: Quay, 12"}`)
	model := loopback.Script(t, loopback.OpenAI, loopback.Reply{Text: `{"shop":"Birch","prices":[4,5],"total":10}`}, loopback.Reply{Text: rightQuay, CutOff: true})
	redraft(t, 1, "run spec.yaml in.jsonl -concurrency 1 -model m -url "+model.URL)
	page := startReview(t, "in.out")
	_, first := page.send(http.MethodGet, "/api/answers/1", "")
	expect.Contains(t, first, "Expected the sum of the prices", `{"path":"/prices/0","text":"4","source":0,"start":19,`)
	expect.Equal(t, "times that the failure is said", strings.Count(first, "the sum of"), 1)
	_, second := page.send(http.MethodGet, "/api/answers/2", "")
	expect.Contains(t, second, "was cut off")
}

func TestCorrectionsAreExamplesForTheNextRun(t *testing.T) {
	runShops(t)
	page := startReview(t, "in.out")
	page.decide("quill", rightDorset)
	write(t, "taught.yaml", shopSpec+"examples: in.out/corrections.jsonl\n")
	write(t, "in.jsonl", shopNotes+`{"id":"new","text":"Pell was shut, so Quay got 12."}`)
	model := shopReader(t)
	redraft(t, 1, "run taught.yaml in.jsonl -concurrency 1 -out taught.out -model m -url "+model.URL)
	const shown = `\"shop\":\"Dorset\"`
	expect.Contains(t, model.Requests()[3].Body, "Read this: Über Quill was shut", shown)
	expect.Lacks(t, model.Requests()[1].Body, shown) // An input is never shown its own correction.
	expect.Equal(t, "answers in the later folder", startReview(t, "taught.out").find("").Total, 4)
}

func TestACorrectionThatOverruledTheSchemasGroundingIsAnExampleToo(t *testing.T) {
	const spec = "prompt: '{{.text}}'\nschema: {properties: {shop: {type: string, x-grounded: true}}}\n"
	inFolder(t, "spec.yaml", spec, "in.jsonl", shopNotes)
	model := shopReader(t)
	command := "run spec.yaml in.jsonl -concurrency 1 -model m -url " + model.URL
	redraft(t, 0, command)
	expect.Contains(t, startReview(t, "in.out").change(http.MethodPut, "birch", `{"shop":"Elm"}`, true), corrected)
	write(t, "spec.yaml", spec+"examples: in.out/corrections.jsonl\n")
	redraft(t, 0, command+" -out taught")
	expect.Contains(t, model.Requests()[3].Body, "Elm")
}

func TestAReleasedBatchFolderOpensInReviewAndCompare(t *testing.T) {
	inReleasedFolder(t)
	const out = "batches/finished"
	expect.Contains(t, redraft(t, 0, "compare batches/interrupted "+out), "They share 3", "2 of 2 (100.0%)")

	page := startReview(t, out)
	expect.Equal(t, "answers", page.names(""), "stubborn tolman 2 line 4 last")
	expect.Contains(t, page.decide("quay", page.find("quay").Value), `"review":"accepted"`)
	expect.Contains(t, page.decide("birch", rightBirch), "with -spec FILE", `"review":""`)
	page.stop()

	page = startReview(t, out, "-spec", "specs/receipt.yaml")
	expect.Contains(t, page.decide("birch", rightBirch), corrected)
	page.stop()
	model := receiptReader(t)
	redraft(t, 0, "run -model m -url "+model.URL+" -out "+out+" specs/receipt.yaml batches/notes.jsonl")
	expect.Equal(t, "requests", len(model.Requests()), 0)
	expect.Contains(t, read(t, out+"/results.jsonl"), rightBirch+","+corrected, `"review":"accepted"`)
	expect.Contains(t, redraft(t, 0, "compare batches/interrupted "+out), "1 reviewed and 2 expected")
}
