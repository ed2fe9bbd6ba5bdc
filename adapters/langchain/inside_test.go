package langchain_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tmc/langchaingo/agents"
	"github.com/tmc/langchaingo/chains"
	"github.com/tmc/langchaingo/llms"
	"github.com/tmc/langchaingo/memory"
	"github.com/tmc/langchaingo/prompts"
	lcschema "github.com/tmc/langchaingo/schema"
	"github.com/tmc/langchaingo/tools"
	"github.com/tmc/langchaingo/tools/sqldatabase"

	"github.com/redraft-go/redraft/adapters/langchain"
	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/middleware"
	"github.com/redraft-go/redraft/middleware/middlewaretest"
	"github.com/redraft-go/redraft/middleware/retry"
	"github.com/redraft-go/redraft/schema"
	"github.com/redraft-go/redraft/validators"
)

func echoChain(llm llms.Model) *chains.LLMChain {
	return chains.NewLLMChain(llm, prompts.NewPromptTemplate("{{.input}}", []string{"input"}))
}

func inSequence(t *testing.T, steps ...chains.Chain) chains.Chain {
	sequence, err := chains.NewSimpleSequentialChain(steps)
	expect.NoError(t, err)
	return sequence
}

// seeThrough is a user's decorator. It also fills in an APIChain's second input.
type seeThrough struct{ chains.Chain }

func (d seeThrough) Unwrap() chains.Chain { return d.Chain }
func (seeThrough) GetInputKeys() []string { return []string{"input"} }

func (d seeThrough) Call(ctx context.Context, inputs map[string]any, options ...chains.ChainCallOption) (map[string]any, error) {
	return d.Chain.Call(ctx, map[string]any{"input": inputs["input"], "api_docs": "It has /orders."}, options...)
}

type library struct{ queries []string }

func (l *library) GetRelevantDocuments(_ context.Context, query string) ([]lcschema.Document, error) {
	l.queries = append(l.queries, query)
	return []lcschema.Document{{PageContent: "Ann is booked into the Bristol."}}, nil
}

// aroundAPlainModel lists ways to build a checked chain whose model has no wrapper.
func aroundAPlainModel(t *testing.T, v validators.Validator) map[string]func(llms.Model) chains.Chain {
	return map[string]func(llms.Model) chains.Chain{
		"plain":     func(llm llms.Model) chains.Chain { return langchain.Chain(echoChain(llm), v) },
		"sequence":  func(llm llms.Model) chains.Chain { return langchain.Chain(inSequence(t, echoChain(llm)), v) },
		"decorated": func(llm llms.Model) chains.Chain { return langchain.Chain(seeThrough{echoChain(llm)}, v) },
		"retrieval": func(llm llms.Model) chains.Chain {
			return langchain.Chain(chains.NewRetrievalQAFromLLM(llm, &library{}), v)
		},
		"executor": func(llm llms.Model) chains.Chain {
			return langchain.Chain(agents.NewExecutor(agents.NewOneShotAgent(llm, nil)), v)
		},
		"stock agent": func(llm llms.Model) chains.Chain {
			return agents.NewExecutor(langchain.Agent(agents.NewOneShotAgent(llm, nil), v))
		},
		"functions agent": func(llm llms.Model) chains.Chain {
			return agents.NewExecutor(langchain.Agent(agents.NewOpenAIFunctionsAgent(llm, nil), v))
		},
	}
}

func TestAReplyThatEndedBadlyInsideIsNoAnswer(t *testing.T) {
	replies := map[string]middlewaretest.Reply{
		retry.CutOff:  {Text: "Final Answer: Pay 12", StopReason: "length"},
		retry.Refused: {Text: "Final Answer: I cannot", StopReason: "content_filter"},
		"empty":       {OutputTokens: 9},
	}
	for _, v := range []validators.Validator{validators.Words(0, 50), nil} {
		for name, build := range aroundAPlainModel(t, v) {
			for criterion, reply := range replies {
				t.Run(name+" "+criterion, func(t *testing.T) {
					llm := middlewaretest.NewFunc(func(middlewaretest.Request) middlewaretest.Reply { return reply })
					_, err := chains.Run(t.Context(), build(llm), "Go.")
					expect.Error(t, err, "output rejected", criterion)
				})
			}
		}
	}
}

func TestACutOffStepStopsTheSequenceAndIsAskedAgain(t *testing.T) {
	llm := middlewaretest.NewScript(middlewaretest.Reply{Text: "Pay 12", StopReason: "length"},
		middlewaretest.Reply{Text: "Pay 1250"}, middlewaretest.Reply{Text: "1250 is due"})
	first := echoChain(llm)
	got, err := chains.Run(t.Context(), langchain.Chain(inSequence(t, first, echoChain(llm)), validators.Words(1, 5)), "Go.")
	expect.NoError(t, err)
	expect.Equal(t, "answer", got, "1250 is due")
	expect.Contains(t, llm.Requests()[1].Text(), "cut off")
	expect.Equal(t, "the user's chain is as it was", first.LLM == llms.Model(llm), true)
}

func TestAPlainModelsTokensCountOnce(t *testing.T) {
	for name, build := range aroundAPlainModel(t, validators.Words(1, 5)) {
		t.Run(name, func(t *testing.T) {
			llm := middlewaretest.NewFunc(func(middlewaretest.Request) middlewaretest.Reply {
				return middlewaretest.Reply{Text: "Final Answer: yes", InputTokens: 1000}
			})
			told := 0
			sum := retry.ObserverFunc(func(_ context.Context, e retry.Event) { told += e.Usage.TotalTokens })
			ctx, run := retry.NewRun(t.Context(), retry.WithTokenLimit(1500), retry.WithObserver(sum))
			var err error
			for range 5 {
				_, err = chains.Run(ctx, build(llm), "Go.")
			}
			expect.Equal(t, "limit", errors.Is(err, retry.ErrTokenLimit), true)
			expect.Equal(t, "requests, run and events", []int{len(llm.Requests()), run.Usage().TotalTokens, told}, []int{2, 2000, 2000})
		})
	}
}

func TestALimitThatCannotBeCountedIsReached(t *testing.T) {
	llm := middlewaretest.NewModel("one", "two")
	own := struct{ chains.Chain }{echoChain(llm)}
	ctx, _ := retry.NewRun(t.Context(), retry.WithTokenLimit(1500))
	_, err := chains.Run(ctx, langchain.Chain(own, validators.Words(1, 5)), "Go.")
	expect.NoError(t, err)
	_, err = chains.Run(ctx, langchain.Chain(own, validators.Words(1, 5)), "Go.")
	expect.Error(t, err, "token limit", "reported no tokens")
}

type lodging struct {
	Hotel string `json:"hotel" redraft:"grounded"`
}

func TestWhatAChainRetrievesIsItsSource(t *testing.T) {
	shelf, llm := &library{}, middlewaretest.NewModel(`{"hotel":"Adlon"}`, `{"hotel":"Bristol"}`)
	qa := inSequence(t, chains.NewRetrievalQAFromLLM(llm, shelf))
	got, err := langchain.Run[lodging](t.Context(), langchain.Chain(qa, schema.MustFor[lodging]()), "Where is Ann?")
	expect.NoError(t, err)
	expect.Equal(t, "hotel", got.Hotel, "Bristol")
	expect.Equal(t, "queries", shelf.queries, []string{"Where is Ann?", "Where is Ann?"})
}

func TestAToolsResultIsAChainsSource(t *testing.T) {
	look := middleware.NewTool("look", "", func(context.Context, string) (string, error) { return "At the Bristol.", nil })
	llm := middlewaretest.NewModel("Action: look\nAction Input: Ann", `Final Answer: {"hotel":"Bristol"}`)
	executor := agents.NewExecutor(agents.NewOneShotAgent(llm, []tools.Tool{look}))
	got, err := langchain.Run[lodging](t.Context(), langchain.Chain(executor, schema.MustFor[lodging]()), "Where is Ann?")
	expect.NoError(t, err)
	expect.Equal(t, "hotel", got.Hotel, "Bristol")
}

// A till is an unwrapped tool and a database, and counts its uses.
type till struct {
	sqldatabase.Engine
	uses atomic.Int64
}

func (*till) Name() string                                      { return "pay" }
func (*till) Description() string                               { return "Pays." }
func (*till) Dialect() string                                   { return "sqlite" }
func (*till) TableNames(context.Context) ([]string, error)      { return nil, nil }
func (*till) TableInfo(context.Context, string) (string, error) { return "", nil }

func (t *till) Call(context.Context, string) (string, error) {
	t.uses.Add(1)
	return "it was done", nil
}

func (t *till) Query(context.Context, string, ...any) ([]string, [][]string, error) {
	t.uses.Add(1)
	return []string{"state"}, [][]string{{"it was done"}}, nil
}

func TestAChainThatMayHaveActedIsNotRunAgain(t *testing.T) {
	var used till
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		used.uses.Add(1)
		_, _ = io.WriteString(w, "it was done")
	}))
	defer api.Close()
	// doing takes its step, and then answers with too many words.
	doing := func(step string) llms.Model {
		return middlewaretest.NewFunc(func(r middlewaretest.Request) middlewaretest.Reply {
			if strings.Contains(r.Text(), "it was done") {
				return middlewaretest.Reply{Text: "Final Answer: far too many words"}
			}
			return middlewaretest.Reply{Text: step}
		})
	}
	paying := func(step string) chains.Chain {
		return agents.NewExecutor(agents.NewOneShotAgent(doing(step), []tools.Tool{&used}))
	}
	calling := func(method string) chains.Chain {
		return chains.NewAPIChain(doing(`{"method":"`+method+`","url":"`+api.URL+`"}`), api.Client())
	}
	database, err := sqldatabase.NewSQLDatabase(&used, nil)
	expect.NoError(t, err)
	const pay = "Action: pay\nAction Input: A7"

	for name, c := range map[string]struct {
		chain          chains.Chain
		uses, attempts int
	}{
		"a tool in a sequence":      {inSequence(t, inSequence(t, paying(pay))), 1, 1},
		"a tool behind a decorator": {inSequence(t, &seeThrough{paying(pay)}), 1, 1},
		"a tool in a chain of ours": {inSequence(t, langchain.Chain(inSequence(t, paying(pay)), nil)), 1, 1},
		"a tool that is not called": {inSequence(t, paying("Final Answer: far too many words")), 0, 2},
		"a POST":                    {calling("POST"), 1, 1},
		"a POST behind a decorator": {&seeThrough{calling("POST")}, 1, 1},
		"a GET":                     {calling("GET"), 2, 2},
		"a query":                   {chains.NewSQLDatabaseChain(doing("UPDATE orders SET paid = 1"), 1, database), 1, 1},
	} {
		for _, isIdempotent := range []bool{false, true} {
			t.Run(name, func(t *testing.T) {
				used.uses.Store(0)
				input := "input"
				if name == "a query" {
					input = "query"
				}
				options, want := []langchain.ChainOption{langchain.WithInputKey(input)}, []int{c.uses, c.attempts}
				if isIdempotent {
					options, want = append(options, retry.Idempotent()), []int{2 * min(c.uses, 1), 2}
				}
				_, err := chains.Call(t.Context(), langchain.Chain(c.chain, validators.Words(1, 2), options...), map[string]any{input: "Go.", "api_docs": "None."})
				var rejected *retry.RejectedError
				if !errors.As(err, &rejected) {
					t.Fatalf("got %v, want a rejection", err)
				}
				expect.Equal(t, "uses and attempts", []int{int(used.uses.Load()), len(rejected.Report.Attempts)}, want)
			})
		}
	}
}

func TestAStepsMemoryGetsOnlyTheAcceptedAttempt(t *testing.T) {
	for second, want := range map[string]string{"Yes.": "Human: Go.\nAI: Yes.", "Still too long.": ""} {
		step := echoChain(middlewaretest.NewModel("Far too long.", second))
		step.Memory = memory.NewConversationBuffer()
		_, err := chains.Run(t.Context(), langchain.Chain(inSequence(t, step), validators.Words(1, 1)), "Go.")
		expect.Equal(t, "passed", err == nil, want != "")
		remembered, err := step.Memory.LoadMemoryVariables(t.Context(), nil)
		expect.NoError(t, err)
		expect.Equal(t, "memory", remembered, map[string]any{"history": want})
	}
}

func TestAStepReadsWhatAnEarlierOneRemembered(t *testing.T) {
	llm := middlewaretest.NewModel("First.", "Second.")
	first, second := echoChain(llm), chains.NewLLMChain(llm, prompts.PromptTemplate{
		Template: "{{.history}}", TemplateFormat: prompts.TemplateFormatGoTemplate, InputVariables: []string{"input"},
	})
	first.Memory = memory.NewConversationBuffer()
	second.Memory = first.Memory
	_, err := chains.Run(t.Context(), langchain.Chain(inSequence(t, first, second), validators.Words(1, 1)), "Go.")
	expect.NoError(t, err)
	expect.Equal(t, "prompt", llm.Requests()[1].Text(), "Human: Go.\nAI: First.")
}

func TestAGuardCoversAChainsOtherOutputs(t *testing.T) {
	guard := validators.Final(validators.NoMatch(regexp.MustCompile(`\d`), "a digit"))
	for note, passes := range map[string]bool{"It is 7.": false, "It is secret.": true} {
		both := chains.NewTransform(func(context.Context, map[string]any, ...chains.ChainCallOption) (map[string]any, error) {
			return map[string]any{"answer": "Done.", "note": note}, nil
		}, []string{"input"}, []string{"answer", "note"})
		checked := langchain.Chain(both, guard, langchain.WithOutputKey("answer"), retry.WithBestEffort())
		_, err := chains.Call(t.Context(), checked, map[string]any{"input": "Go."})
		expect.Equal(t, note, err == nil, passes)
	}
}

func TestRunGroundsWhatNoWrapperHas(t *testing.T) {
	const reply = `{"hotel":"Bristol"}`
	_, err := langchain.Run[lodging](t.Context(), echoChain(middlewaretest.NewModel(reply)), "Ann is at the Adlon.")
	expect.Error(t, err, "output rejected", "grounded")
	_, err = langchain.Run[lodging](t.Context(), echoChain(middlewaretest.NewModel(reply)), "Ann is at the Bristol.")
	expect.NoError(t, err)
	checked := middleware.Model(middlewaretest.NewModel(reply), schema.MustFor[lodging](), retry.WithSource("The Bristol."))
	_, err = langchain.Run[lodging](t.Context(), echoChain(checked), "Where is Ann?")
	expect.NoError(t, err)
}
