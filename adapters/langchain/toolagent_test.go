package langchain_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/tmc/langchaingo/agents"
	"github.com/tmc/langchaingo/chains"
	"github.com/tmc/langchaingo/memory"
	"github.com/tmc/langchaingo/tools"

	"github.com/redraft-go/redraft/adapters/langchain"
	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/internal/testing/loopback"
	"github.com/redraft-go/redraft/middleware"
	"github.com/redraft-go/redraft/middleware/problem"
	"github.com/redraft-go/redraft/middleware/retry"
)

func calling(calls ...loopback.Call) loopback.Reply { return loopback.Reply{Calls: calls} }

func TestToolAgentSendsSchemasAndAnswersEveryParallelCall(t *testing.T) {
	for _, provider := range []loopback.Provider{loopback.OpenAI, loopback.Anthropic} {
		server := loopback.Script(t, provider,
			calling(
				loopback.Call{ID: "c1", Name: "file", Arguments: bad},
				loopback.Call{ID: "c2", Name: "fiel", Arguments: good},
				loopback.Call{ID: "c3", Name: "echo", Arguments: `{"input":"plain words"}`}),
			loopback.Reply{Text: "done"}, loopback.Reply{Text: "again"})
		agent := langchain.NewToolAgent(server.Client(t), []tools.Tool{
			middleware.NewTool("file", "Files it.", func(context.Context, receipt) (string, error) { return "", errors.New("must not run") }),
			middleware.NewTool("echo", "Echoes.", func(_ context.Context, s string) (string, error) { return "heard " + s, nil }),
		}, langchain.WithSystemPrompt("Be brief."))
		executor := agents.NewExecutor(agent, agents.WithMemory(memory.NewConversationBuffer()))
		ctx, run := retry.NewRun(t.Context())

		text, err := chains.Run(ctx, executor, "File it.")
		expect.NoError(t, err)
		expect.Equal(t, "answer", text, "done")
		expect.Equal(t, "tokens", run.Usage().TotalTokens, 30)
		expect.Contains(t, server.Requests()[0].Body, "Be brief.", `"enum":["paid","declined"]`)
		second := server.Requests()[1].Body
		expect.Contains(t, second, "Fix the arguments", "file, echo", "heard plain words")
		expect.Lacks(t, second, "must not run", "is not a valid tool")
		expect.Equal(t, "assistant turns", strings.Count(second, `"role":"assistant"`), 1)
		for _, id := range []string{`"c1"`, `"c2"`, `"c3"`} {
			expect.Equal(t, "call and result "+id, strings.Count(second, id), 2)
		}

		_, err = chains.Run(ctx, executor, "And now?")
		expect.NoError(t, err)
		expect.Contains(t, server.Requests()[2].Body, "Human: File it.", "And now?")
	}
}

func TestSignedThinkingIsReplayedAndHistoryOnlyGrows(t *testing.T) {
	look := func(id string) loopback.Reply {
		return loopback.Reply{Thinking: "thought " + id, Text: "Looking.", Calls: []loopback.Call{{ID: id, Name: "look", Arguments: `{"input":"x"}`}}}
	}
	server := loopback.Script(t, loopback.Anthropic, look("1"), loopback.Reply{Text: bad}, look("2"), loopback.Reply{Thinking: "last", Text: good})
	inner := langchain.NewToolAgent(server.Client(t), []tools.Tool{&counter{name: "look", result: "seen"}}, retry.Idempotent())
	got, err := langchain.Run[receipt](t.Context(), agents.NewExecutor(langchain.Agent(inner, receiptSchema)), "Paid?",
		chains.WithStreamingFunc(func(context.Context, []byte) error { return nil }))
	expect.NoError(t, err)
	expect.Equal(t, "answer", got, receipt{"paid"})

	requests := server.Requests()
	expect.Contains(t, requests[3].Body, `"signature":"signed:thought 1"`, `"signature":"signed:thought 2"`, "Looking.")
	for i, r := range requests[1:] {
		expect.Equal(t, "streamed", r.Stream, false)
		expect.Equal(t, "earlier turns", r.Messages[:len(requests[i].Messages)], requests[i].Messages)
	}
}

func TestToolAgentCompactsAndNeverRunsACutOffCall(t *testing.T) {
	get := func(id string) loopback.Reply {
		return calling(loopback.Call{ID: id, Name: "get", Arguments: `{"broken`})
	}
	cut := get("cut")
	cut.CutOff = true
	server := loopback.Script(t, loopback.OpenAI, cut, get("1"), get("2"), get("3"), loopback.Reply{Text: "sorry"})
	tool := &counter{name: "get", err: problem.New(problem.NotFound, "no luck", "")}
	agent := langchain.NewToolAgent(server.Client(t), []tools.Tool{tool}, middleware.WithCompaction())
	_, err := chains.Run(t.Context(), agents.NewExecutor(agent), "?")
	expect.NoError(t, err)
	expect.Equal(t, "calls", tool.calls, 3)
	expect.Equal(t, "failures shown", strings.Count(server.Requests()[4].Body, "no luck"), 1)
}

func TestToolAgentRefusesToolsItCannotTellApart(t *testing.T) {
	for want, ts := range map[string][]tools.Tool{"two tools": {&counter{name: "a"}, &counter{name: "A"}}, "nil": {nil}} {
		_, err := chains.Run(t.Context(), agents.NewExecutor(langchain.NewToolAgent(serve(t).Client(t), ts)), "?")
		expect.Error(t, err, want)
	}
}
