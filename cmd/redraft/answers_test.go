package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/internal/testing/loopback"
)

const (
	summary = "prompt: 'Sum up: {{.text}}'\ncriteria: [{words: {max: 50}}]\n"
	oneNote = `{"id":"n1","text":"Paid 5 at Tolman."}` + "\n"
)

// onEachProvider runs a test in a folder with one note to sum up. command lacks only the server's URL.
func onEachProvider(t *testing.T, test func(t *testing.T, p loopback.Provider, command string)) {
	for _, p := range []loopback.Provider{loopback.OpenAI, loopback.Anthropic, loopback.Ollama, loopback.Mistral} {
		t.Run(string(p), func(t *testing.T) {
			inFolder(t, "spec.yaml", summary, "in.jsonl", oneNote)
			t.Setenv(strings.ToUpper(string(p))+"_API_KEY", "test")
			test(t, p, "run spec.yaml in.jsonl -model m -provider "+string(p)+" -url ")
		})
	}
}

func TestACutOffIsNoResult(t *testing.T) {
	onEachProvider(t, func(t *testing.T, p loopback.Provider, command string) {
		cut := loopback.Reply{Text: "It was", CutOff: true}
		server := loopback.Start(t, p, func(int, loopback.Request) loopback.Reply { return cut })
		expect.Contains(t, redraft(t, 1, command+server.URL), "0 accepted, 1 rejected")
	})
}

func TestAnEmptyReplyIsNoResult(t *testing.T) {
	inFolder(t, "spec.yaml", summary, "in.jsonl", oneNote)
	_, command := answering(t, " ")
	expect.Contains(t, redraft(t, 1, command+"in.jsonl"), "0 accepted, 1 rejected")
}

func TestARefusalIsNoResultAndIsAskedOnce(t *testing.T) {
	for _, spec := range []string{summary, purchase} {
		inFolder(t, "spec.yaml", spec, "in.jsonl", oneNote)
		server := loopback.Script(t, loopback.OpenAI, loopback.Reply{Body: `{"choices":[{"finish_reason":"stop","message":{"content":null,"refusal":"No."}}]}`})
		for range 2 {
			expect.Contains(t, redraft(t, 1, "run spec.yaml in.jsonl -retry-dead -model m -url "+server.URL), "0 accepted, 1 rejected")
		}
		expect.Lacks(t, server.Requests()[0].Body, "response_format")
	}
}

func TestEachProviderKeepsTheLimits(t *testing.T) {
	onEachProvider(t, func(t *testing.T, p loopback.Provider, command string) {
		server := loopback.Script(t, p, loopback.Reply{Status: 429}, loopback.Reply{Status: 429}, loopback.Reply{Text: "Fine."})
		expect.Contains(t, redraft(t, 1, command+server.URL+" -http-retries 0"), "rate_limit (HTTP 429)")
		redraft(t, 0, command+server.URL+" -http-retries 1 -max-tokens 77")
		if p == loopback.Mistral {
			expect.Contains(t, server.Requests()[2].Body, `"max_tokens":77`)
			expect.Lacks(t, server.Requests()[2].Body, "metadata")
		}

		silent := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body) // Only then does the server notice that the client has gone.
			<-r.Context().Done()
		}))
		defer silent.Close()
		expect.Contains(t, redraft(t, 1, command+silent.URL+" -timeout 50ms -out other"), "timeout")
	})
}

func TestAnInputThatIsTooLongIsSentOnce(t *testing.T) {
	onEachProvider(t, func(t *testing.T, p loopback.Provider, command string) {
		body := map[loopback.Provider]string{
			loopback.OpenAI:    `{"error":{"message":"This model's maximum context length is 8192 tokens.","code":"context_length_exceeded"}}`,
			loopback.Anthropic: `{"type":"error","error":{"type":"invalid_request_error","message":"prompt is too long: 9000 tokens > 8192 maximum"}}`,
			loopback.Ollama:    `{"error":"the input length exceeds the context length"}`,
			loopback.Mistral:   `{"object":"error","message":"Prompt contains 9000 tokens, too large for model with 8192 maximum context length"}`,
		}[p]
		sent := 0
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			sent++
			http.Error(w, body, http.StatusBadRequest)
		}))
		defer server.Close()
		for _, c := range []struct {
			flags string
			sent  int
		}{{"", 1}, {"", 1}, {" -retry-dead", 2}, {" -max-tokens 9", 3}} {
			expect.Contains(t, redraft(t, 1, command+server.URL+c.flags), "called 1 request invalid")
			expect.Equal(t, "requests after"+c.flags, sent, c.sent)
		}
	})
}

func TestA400IsAskedAgainUnlessTheInputIsAtFault(t *testing.T) {
	for _, c := range []struct {
		name, message string
		refused, sent int
	}{
		{"one input, while another is answered", "Invalid text.", 1, 2},
		{"all inputs", "Invalid text.", 2, 4},
		{"the account", "Your credit balance is too low.", 1, 3},
	} {
		inFolder(t, "spec.yaml", summary, "in.jsonl", oneNote+`{"text":"More."}`)
		sent := 0
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			sent++
			if sent <= c.refused {
				http.Error(w, `{"error":{"message":"`+c.message+`"}}`, http.StatusBadRequest)
				return
			}
			fmt.Fprint(w, `{"choices":[{"finish_reason":"stop","message":{"content":"Fine."}}]}`)
		}))
		for range 2 {
			run(strings.Fields("run spec.yaml in.jsonl -concurrency 1 -model m -url "+server.URL), nil, io.Discard, io.Discard)
		}
		server.Close()
		expect.Equal(t, c.name, sent, c.sent)
	}
}

func TestAResumedRunStopsOnErrorsAndTheNextGoesOnFromThere(t *testing.T) {
	inFolder(t, "spec.yaml", doubling, "in.jsonl", upTo(60))
	model := startDoubler(t)
	failing := func(status int, fails func(n int) bool) {
		model.next(func(_ http.ResponseWriter, n int, _ bool) (int, int) {
			if fails(n) {
				return status, 0
			}
			return 0, 0
		})
	}
	failing(http.StatusServiceUnavailable, func(n int) bool { return n%2 == 1 })
	redraft(t, 1, model.command(""))
	failing(http.StatusUnauthorized, func(int) bool { return true })
	expect.Contains(t, redraft(t, 2, model.command("")), "20 calls in a row")
	expect.Equal(t, "calls with a refused key", len(strings.Fields(model.next(nil))), 20)
	failing(http.StatusServiceUnavailable, func(n int) bool { return n < 40 })
	expect.Contains(t, redraft(t, 1, model.command("")), "40 accepted")
}

func TestTheDigestCountsAResumedAttemptOnce(t *testing.T) {
	inFolder(t, "spec.yaml", doubling, "in.jsonl", numbers(1))
	model := startDoubler(t)
	model.next(func(http.ResponseWriter, int, bool) (int, int) { return 0, 1 })
	redraft(t, 1, model.command(""))
	model.next(nil)
	closing := redraft(t, 0, model.command("-retry-dead"))
	digest := redraft(t, 0, "digest in.out/reports.jsonl")
	expect.Contains(t, digest, "1 call: 0 passed at once, 1 after a retry, 0 did not pass")
	expect.Contains(t, closing, digest)
}

func TestOnlyATemperatureThatTheUserSetReachesAReasoningModel(t *testing.T) {
	for flags, want := range map[string]string{
		"-model gpt-4o": "[0]", "-model o4-mini": "[<nil>]", "-model openai/gpt-6-astra": "[<nil>]",
		"-model o4-mini -temperature 1": "[1]", "-model ours": "[0 <nil>]", "-model ours -temperature 0": "[0]",
	} {
		inFolder(t, "spec.yaml", summary, "in.jsonl", oneNote)
		var sent []any
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			var request map[string]any
			_ = json.NewDecoder(r.Body).Decode(&request)
			sent = append(sent, request["temperature"])
			if request["model"] == "ours" && request["temperature"] != nil {
				http.Error(w, `{"error":{"message":"Unsupported parameter: 'temperature' is not supported with this model."}}`, http.StatusBadRequest)
				return
			}
			fmt.Fprint(w, `{"choices":[{"finish_reason":"stop","message":{"content":"Fine."}}]}`)
		}))
		run(strings.Fields("run spec.yaml in.jsonl -http-retries 0 -url "+server.URL+" "+flags), nil, io.Discard, io.Discard)
		server.Close()
		expect.Equal(t, flags, fmt.Sprint(sent), want)
	}
}

func TestTheSourceIsTheFieldsThatThePromptShows(t *testing.T) {
	const note = `{"id":"n1","text":"Receipt\nNorby\n\"Tea\" 5","hidden":"Quay"}`
	for _, c := range []struct {
		shown, shop string
		code        int
	}{{"{{.text}}", "Acme", 1}, {"{{.text}}", "Quay", 1}, {"{{json .text}}", "Norby", 0}, {"{{.}}", "Norby", 0}, {"{{.}}", "Quay", 0}} {
		inFolder(t, "spec.yaml", strings.Replace(purchase, "{{.text}}", c.shown, 1), "in.jsonl", note)
		_, command := answering(t, `{"shop":"`+c.shop+`","total":5}`)
		redraft(t, c.code, command+"in.jsonl")
	}
}

func TestAnInputIsNotShownItsOwnCorrection(t *testing.T) {
	inFolder(t, "spec.yaml", purchase+"examples: fixed.jsonl\n", "in.jsonl", oneNote, "fixed.jsonl",
		`{"input":{"id":"other","text":"Paid 5 at Tolman."},"output":{"shop":"Own","total":5}}
{"input":"Paid 5 at Tolman.","output":{"shop":"Own","total":5}}
{"id":"n1","input":{"text":"Paid 5 at Tolman, before an edit."},"output":{"shop":"Own","total":5}}
{"input":{"text":"`+strings.Repeat("Too long to show. ", 500)+`"},"output":{"shop":"Own","total":5}}
{"input":{"text":"Paid 7 at Birch."},"output":{"shop":"Birch","total":7}}`)
	model, command := answering(t, `{"shop":"Tolman","total":5}`)
	redraft(t, 0, command+"in.jsonl")
	expect.Contains(t, model.Requests()[0].Body, "Birch")
	expect.Lacks(t, model.Requests()[0].Body, "Own")
}

func TestTheRetryModelGetsOnlyTheFailedAndTheDoubted(t *testing.T) {
	inFolder(t, "spec.yaml", `prompt: '{{.text}}'
schema: {required: [paid, due], properties: {paid: {type: number}, due: {type: number}}}
criteria: [{grounded: true}]`, "in.csv", "text\nSure: paid 1 and due 2\nFailed: paid 3 and due 4\nDoubted: paid 5 and due 6\n")
	replies := map[string]string{
		"cheap Sure": `{"paid":1,"due":2}`, "cheap Failed": `{"paid":3,"due":99}`, "cheap Doubted": `{"paid":5,"due":5}`,
		"strong Failed": `{"paid":3,"due":4}`, "strong Doubted": `{"paid":5,"due":6}`,
	}
	var asked []string
	server := loopback.Start(t, loopback.OpenAI, func(_ int, r loopback.Request) loopback.Reply {
		for key, reply := range replies {
			if model, note, _ := strings.Cut(key, " "); strings.Contains(r.Body, `"model":"`+model) && strings.Contains(r.Body, note+": paid") {
				asked = append(asked, key)
				return loopback.Reply{Text: reply}
			}
		}
		return loopback.Reply{Status: http.StatusNotFound}
	})
	command := "run spec.yaml in.csv -csv -concurrency 1 -model cheap -url " + server.URL
	redraft(t, 0, command+" -retry-model strong")
	expect.Equal(t, "asked", asked, []string{"cheap Sure", "cheap Failed", "strong Failed", "cheap Doubted", "strong Doubted"})
	expect.Contains(t, read(t, "in.out/results.jsonl"), `{"paid":5,"due":6}`)
	expect.Contains(t, redraft(t, 2, command), `-retry-model "strong", not ""`)

	redraft(t, 1, command+" -out alone")
	rows := sheet(t, "alone/results.csv")
	expect.Equal(t, "which results have doubts", []bool{rows[1][4] != "", rows[2][4] != ""}, []bool{false, true})
}

func TestAResultHasItsEvidenceAndDoubts(t *testing.T) {
	inFolder(t, "spec.yaml", "prompt: 'Read: {{.text}}'\nschema: {properties: {paid: {type: number}, due: {type: number}}}\ncriteria: [{grounded: true}]",
		"in.csv", "text\nPaid €5.00 with 6 due\n")
	_, command := answering(t, `{"paid":5,"due":5}`)
	expect.Contains(t, redraft(t, 0, command+"in.csv"), "1 with doubts", "redraft review in.out")
	expect.Contains(t, read(t, "in.out/results.jsonl"), `"evidence":[{"path":"/paid","text":"5.00","source":0,"start":8,"end":12}`, `"doubts":[{"path":"/`)
}

func TestARecordedRunReplaysWithNoProvider(t *testing.T) {
	onEachProvider(t, func(t *testing.T, p loopback.Provider, command string) {
		server := loopback.Script(t, p, loopback.Reply{Text: "Fine."})
		redraft(t, 0, command+server.URL+" -record replies.jsonl")
		redraft(t, 0, command+server.URL+" -record replies.jsonl -out again")
		redraft(t, 0, "run spec.yaml in.jsonl -replay replies.jsonl -out replayed")
		expect.Equal(t, "requests", len(server.Requests()), 1)
		expect.Equal(t, "results", read(t, "replayed/results.jsonl"), read(t, "in.out/results.jsonl"))

		write(t, "in.jsonl", `{"text":"Another note."}`)
		expect.Contains(t, redraft(t, 1, "run spec.yaml in.jsonl -replay replies.jsonl -out new"), "no recording of request")
	})
}

func TestAPausedTurnIsNoAnswer(t *testing.T) {
	inFolder(t, "spec.yaml", summary, "in.jsonl", oneNote)
	t.Setenv("ANTHROPIC_API_KEY", "made-up")
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"type":"message","role":"assistant","content":[{"type":"text","text":"Fine."}],"stop_reason":"pause_turn"}`)
	}))
	defer server.Close()
	expect.Contains(t, redraft(t, 1, "run spec.yaml in.jsonl -provider anthropic -model m -url "+server.URL), "0 accepted", "pause_turn")
}
