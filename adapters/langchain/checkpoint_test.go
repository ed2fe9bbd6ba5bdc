package langchain_test

import (
	"context"
	"encoding/json"
	"errors"
	"testing"

	"github.com/tmc/langchaingo/agents"
	"github.com/tmc/langchaingo/chains"
	lcschema "github.com/tmc/langchaingo/schema"
	"github.com/tmc/langchaingo/tools"

	"github.com/redraft-go/redraft/adapters/langchain"
	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/internal/testing/loopback"
	"github.com/redraft-go/redraft/middleware"
	"github.com/redraft-go/redraft/middleware/problem"
	"github.com/redraft-go/redraft/middleware/retry"
)

var errWait = errors.New("wait for a person")

var holdForAPerson = middleware.WithApproval(func(context.Context, string, string) error { return errWait })

// saved returns an error's checkpoint as another process would read it.
func saved(t *testing.T, err error) (checkpoint langchain.Checkpoint) {
	t.Helper()
	var interrupted *langchain.InterruptedError
	if !errors.As(err, &interrupted) {
		t.Fatalf("got %v, want an interruption", err)
	}
	data, err := json.Marshal(interrupted.Checkpoint)
	expect.NoError(t, err)
	expect.NoError(t, json.Unmarshal(data, &checkpoint))
	return checkpoint
}

type passThrough struct{ tools.Tool }

func (p passThrough) Unwrap() tools.Tool { return p.Tool }

func TestEveryAgentResumesAfterAGateWithNothingRunAgain(t *testing.T) {
	for name, kind := range agentKinds {
		t.Run(name, func(t *testing.T) {
			reserve, pay := &counter{name: "reserve", result: "seat-12"}, &counter{name: "pay", result: "receipt-77"}
			// After the resume, the model tries the first tool again because its answer was rejected before.
			server := kind.script(t, "call reserve", bad, "call pay", "call reserve", good)
			run := func(pay tools.Tool, opts ...langchain.ChainOption) (map[string]any, error) {
				agent := langchain.Agent(kind.build(server.Client(t), []tools.Tool{reserve, passThrough{pay}}), receiptSchema, retry.WithMaxRetries(2))
				executor := agents.NewExecutor(agent, agents.WithReturnIntermediateSteps())
				return chains.Call(t.Context(), langchain.Chain(executor, nil, opts...), map[string]any{"input": "Book it."})
			}
			_, err := run(middleware.Tool(pay, holdForAPerson))
			expect.Equal(t, "cause", errors.Is(err, errWait), true)
			checkpoint := saved(t, err)
			expect.Equal(t, "done and pending", checkpoint.Steps[0].Observation+" "+checkpoint.Pending[0].Tool, "seat-12 pay")
			expect.Equal(t, "payments before", pay.calls, 0)

			outputs, err := run(middleware.Tool(pay), langchain.WithCheckpoint(checkpoint))
			expect.NoError(t, err)
			expect.Equal(t, "calls", [2]int{reserve.calls, pay.calls}, [2]int{1, 1})
			expect.Equal(t, "steps", len(outputs["intermediateSteps"].([]lcschema.AgentStep)), 2)
			last := server.Requests()[4].Body
			expect.Contains(t, last, "seat-12", "receipt-77", "has already run")
			expect.Lacks(t, last, "redraft:")
		})
	}
}

func TestAHookEndsABatchAndItsCallIsNotMadeAgain(t *testing.T) {
	call := func(name string) loopback.Call {
		return loopback.Call{ID: name, Name: name, Arguments: `{"input":"x"}`}
	}
	server := loopback.Script(t, loopback.OpenAI,
		calling(call("first"), call("nothing"), call("pay"), call("last")), loopback.Reply{Status: 500}, loopback.Reply{Text: "done"})
	first, last := &counter{name: "first", result: "one"}, &counter{name: "last", result: "three"}
	pay := &counter{name: "pay", err: problem.New(problem.Auth, "the key has expired", "")}
	agent := langchain.NewToolAgent(server.Client(t), []tools.Tool{first, pay, last},
		middleware.WithProblemHook(func(context.Context, string, *problem.Problem) error { return errWait }))
	resume := func(err error) (string, error) {
		return chains.Run(t.Context(), langchain.Chain(agents.NewExecutor(agent), nil, langchain.WithCheckpoint(saved(t, err))), "Go.")
	}

	_, err := langchain.Run[string](t.Context(), agents.NewExecutor(agent), "Go.")
	expect.Equal(t, "steps", len(saved(t, err).Steps), 3)
	_, err = resume(err)
	expect.Error(t, err, "500")
	answer, err := resume(err)
	expect.NoError(t, err)
	expect.Equal(t, "answer", answer, "done")
	expect.Equal(t, "calls", [3]int{first.calls, pay.calls, last.calls}, [3]int{1, 1, 1})
	expect.Contains(t, server.Requests()[2].Body, "one", "no tool named", "the key has expired", "three")
}

func TestAnUnwrappedToolsErrorMayHaveRun(t *testing.T) {
	kind := agentKinds["one-shot"]
	agent := kind.build(kind.script(t, "call pay").Client(t), []tools.Tool{&counter{name: "pay", err: errWait}})
	_, err := chains.Run(t.Context(), langchain.Chain(agents.NewExecutor(agent), nil), "Pay.")
	checkpoint := saved(t, err)
	expect.Equal(t, "pending", len(checkpoint.Pending), 0)
	expect.Contains(t, checkpoint.Steps[0].Observation, `"may_have_run":true`)
}

func TestACheckpointServesOnceAndOnlyItsOwnInput(t *testing.T) {
	kind, pay := agentKinds["tool agent, OpenAI"], &counter{name: "pay", result: "paid"}
	llm := kind.script(t, "call pay", "done").Client(t)
	gated := agents.NewExecutor(kind.build(llm, []tools.Tool{middleware.Tool(pay, holdForAPerson)}))
	_, err := langchain.Run[string](t.Context(), gated, "Pay.")
	resumed := langchain.Chain(agents.NewExecutor(kind.build(llm, []tools.Tool{pay})), nil, langchain.WithCheckpoint(saved(t, err)))

	_, err = chains.Run(t.Context(), resumed, "What is the weather?")
	expect.Error(t, err, "another input")
	_, err = chains.Run(t.Context(), resumed, "Pay.")
	expect.NoError(t, err)
	_, err = chains.Run(t.Context(), resumed, "Pay.")
	expect.Error(t, err, "resumed already")
	expect.Equal(t, "payments", pay.calls, 1)
}
