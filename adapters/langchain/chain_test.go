package langchain_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/tmc/langchaingo/agents"
	"github.com/tmc/langchaingo/callbacks"
	"github.com/tmc/langchaingo/chains"
	"github.com/tmc/langchaingo/memory"
	"github.com/tmc/langchaingo/prompts"
	"github.com/tmc/langchaingo/tools"

	"github.com/redraft-go/redraft/adapters/langchain"
	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/internal/testing/loopback"
	"github.com/redraft-go/redraft/middleware"
	"github.com/redraft-go/redraft/middleware/middlewaretest"
	"github.com/redraft-go/redraft/middleware/problem"
	"github.com/redraft-go/redraft/middleware/retry"
	"github.com/redraft-go/redraft/schema"
	"github.com/redraft-go/redraft/validators"
)

type receipt struct {
	Status string `json:"status" jsonschema:"enum=paid,enum=declined"`
}

var receiptSchema = schema.MustFor[receipt]()

const (
	opening = "Your previous output failed the following criteria:"
	good    = `{"status":"paid"}`
	bad     = `{"status":"payed"}`
)

// counter is an unwrapped tool that counts its calls.
type counter struct {
	name, result string
	err          error
	calls        int
}

func (c *counter) Name() string        { return c.name }
func (c *counter) Description() string { return "A tool." }

func (c *counter) Call(context.Context, string) (string, error) {
	c.calls++
	return c.result, c.err
}

type recorder struct {
	callbacks.SimpleHandler
	starts   int
	streamed string
}

func (r *recorder) HandleChainStart(context.Context, map[string]any)    { r.starts++ }
func (r *recorder) HandleStreamingFunc(_ context.Context, chunk []byte) { r.streamed += string(chunk) }

func serve(t *testing.T, texts ...string) *loopback.Server {
	var replies []loopback.Reply
	for _, text := range texts {
		replies = append(replies, loopback.Reply{Text: text})
	}
	return loopback.Script(t, loopback.OpenAI, replies...)
}

func rejection(t *testing.T, err error) *retry.Report {
	t.Helper()
	var rejected *retry.RejectedError
	if !errors.As(err, &rejected) {
		t.Fatalf("got %v, want a rejection", err)
	}
	return rejected.Report
}

func TestChainStartsFreshAndLeavesOneCleanExchange(t *testing.T) {
	server := serve(t, `{"status":"first"}`, bad, "Sure: "+good)
	inner := chains.NewLLMChain(server.Client(t), prompts.NewPromptTemplate("{{.history}} Q: {{.question}}", []string{"history", "question"}))
	var handler recorder
	inner.Memory, inner.CallbacksHandler = memory.NewConversationBuffer(), &handler

	got, err := langchain.Run[receipt](t.Context(), langchain.Chain(inner, receiptSchema, retry.WithMaxRetries(2)), "Paid?",
		chains.WithTemperature(0.25), chains.WithCallback(&handler))
	expect.NoError(t, err)
	expect.Equal(t, "answer", got, receipt{"paid"})
	expect.Contains(t, server.Requests()[0].Body, "declined")
	expect.Contains(t, server.Requests()[2].Body, "Q: Paid?", "payed", opening, "0.25")
	expect.Lacks(t, server.Requests()[2].Body, "first")

	remembered, err := inner.Memory.LoadMemoryVariables(t.Context(), nil)
	expect.NoError(t, err)
	expect.Equal(t, "memory", remembered["history"].(string), "Human: Paid?\nAI: "+good)
	expect.Equal(t, "callbacks", handler, recorder{starts: 1, streamed: good})
}

func TestChainKeepsItsBestAttempt(t *testing.T) {
	score := validators.Scored("length", 0.9, func(_ context.Context, output string) (float64, string, error) {
		return float64(len(output)) / 10, "Longer.", nil
	})
	run := func(opts ...langchain.ChainOption) (string, error) {
		inner := chains.NewLLMChain(middlewaretest.NewModel("longer", "brief"), prompts.NewPromptTemplate("{{.q}}", []string{"q"}))
		return chains.Run(t.Context(), langchain.Chain(inner, score, opts...), "?")
	}
	_, err := run()
	best, _ := rejection(t, err).Best()
	expect.Equal(t, "best", best.Output, "longer")
	text, err := run(retry.WithBestEffort())
	expect.NoError(t, err)
	expect.Equal(t, "best effort", text, "longer")
}

func TestUnclearKeysNameTheOption(t *testing.T) {
	var seen []map[string]any
	inner := chains.NewTransform(func(_ context.Context, in map[string]any, _ ...chains.ChainCallOption) (map[string]any, error) {
		seen = append(seen, in)
		return map[string]any{"answer": []string{bad, good}[len(seen)-1], "sources": 3}, nil
	}, []string{"context", "question"}, []string{"answer", "sources"})
	inputs := map[string]any{"context": "c", "question": "q"}

	_, err := chains.Call(t.Context(), langchain.Chain(inner, receiptSchema), inputs)
	expect.Error(t, err, "WithInputKey", "WithOutputKey")
	_, err = chains.Call(t.Context(), langchain.Chain(inner, receiptSchema, langchain.WithInputKey("typo"), langchain.WithOutputKey("answer")), inputs)
	expect.Error(t, err, `"typo"`)
	expect.Equal(t, "calls", len(seen), 0)

	outputs, err := chains.Call(t.Context(), langchain.Chain(inner, receiptSchema, langchain.WithInputKey("question"), langchain.WithOutputKey("answer")), inputs)
	expect.NoError(t, err)
	expect.Equal(t, "outputs", outputs, map[string]any{"answer": good, "sources": 3})
	expect.Equal(t, "the other input", seen[1]["context"], any("c"))
	expect.Equal(t, "the caller's input", inputs["question"], any("q"))

	_, err = chains.Run(t.Context(), langchain.Chain(nil, nil), "?")
	expect.Error(t, err, "nil")
}

const payStep = "Action: pay\nAction Input: 5"

func TestChainPaysOnce(t *testing.T) {
	wrap := func(opts ...middleware.ToolOption) func(tools.Tool) tools.Tool {
		return func(t tools.Tool) tools.Tool { return middleware.Tool(t, opts...) }
	}
	bare := func(t tools.Tool) tools.Tool { return t }
	for name, c := range map[string]struct {
		wrap  func(tools.Tool) tools.Tool
		opts  []langchain.ChainOption
		calls int
	}{
		"unwrapped":        {bare, nil, 1},
		"wrapped":          {wrap(), nil, 1},
		"idempotent tool":  {wrap(retry.Idempotent()), nil, 2},
		"idempotent chain": {bare, []langchain.ChainOption{retry.Idempotent()}, 2},
	} {
		pay := &counter{name: "pay", result: "done"}
		server := serve(t, payStep, "Final Answer: "+bad, payStep, "Final Answer: "+good)
		executor := agents.NewExecutor(agents.NewOneShotAgent(server.Client(t), []tools.Tool{c.wrap(pay)}))
		_, err := chains.Run(t.Context(), langchain.Chain(executor, receiptSchema, c.opts...), "Pay.")
		expect.Equal(t, name, pay.calls, c.calls)
		if c.calls == 1 {
			expect.Equal(t, name, rejection(t, err).Stop, retry.StopSideEffect)
		} else {
			expect.NoError(t, err)
		}
	}
}

func TestChainGivesAnExecutorARun(t *testing.T) {
	pay := &counter{name: "pay", err: problem.New(problem.NotFound, "no", "")}
	llm := middlewaretest.NewModel(payStep, payStep, payStep, payStep, "Final Answer: sorry")
	executor := agents.NewExecutor(agents.NewOneShotAgent(llm, middleware.Tools([]tools.Tool{pay})))
	text, err := chains.Run(t.Context(), langchain.Chain(executor, nil), "Pay.")
	expect.NoError(t, err)
	expect.Equal(t, "answer", text, "sorry")
	expect.Equal(t, "calls", pay.calls, 3)
	expect.Equal(t, "refusals", strings.Count(llm.Requests()[4].Text(), "Repeated failure"), 1)
}
