package langchain_test

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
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
	"github.com/redraft-go/redraft/middleware/retry"
	"github.com/redraft-go/redraft/schema"
)

func runAgent(t *testing.T, server *loopback.Server, ts []tools.Tool, opts ...langchain.ToolAgentOption) string {
	t.Helper()
	answer, err := chains.Run(t.Context(), agents.NewExecutor(langchain.NewToolAgent(server.Client(t), ts, opts...)), "Go.")
	expect.NoError(t, err)
	return answer
}

func roles(r loopback.Request) string {
	var all []string
	for _, m := range r.Messages {
		all = append(all, m.Role)
	}
	return strings.Join(all, " ")
}

func TestToolsGoByLegalNamesAndUniqueIDs(t *testing.T) {
	long := strings.Repeat("very.", 20)
	ts := []*counter{{name: "web search"}, {name: "web_search"}, {name: "web.search"}, {name: long + "a"}, {name: long + "b"}, {name: "3D"}, {name: "天気"}}
	var offered []tools.Tool
	for _, tool := range ts {
		offered = append(offered, tool)
	}
	server := loopback.Start(t, loopback.OpenAI, func(n int, r loopback.Request) loopback.Reply {
		var request struct {
			Tools []struct{ Function struct{ Name string } }
		}
		expect.NoError(t, json.Unmarshal([]byte(r.Body), &request))
		reply := calling(loopback.Call{ID: "same", Name: "no such.tool", Arguments: "{}"})
		for _, tool := range request.Tools {
			reply.Calls = append(reply.Calls, loopback.Call{ID: "same", Name: tool.Function.Name, Arguments: `{"input":"x"}`})
		}
		return []loopback.Reply{reply, reply, {Text: "done"}}[n]
	})
	runAgent(t, server, offered)
	for _, tool := range ts {
		expect.Equal(t, tool.name, tool.calls, 2)
	}
	last := server.Requests()[2].Body
	for _, name := range regexp.MustCompile(`"name":"([^"]*)"`).FindAllStringSubmatch(last, -1) {
		expect.Equal(t, name[1], regexp.MustCompile(`^[a-zA-Z_][a-zA-Z0-9_-]{0,63}$`).MatchString(name[1]), true)
	}
	for _, id := range regexp.MustCompile(`"tool_call_id":("[^"]*")`).FindAllStringSubmatch(last, -1) {
		expect.Equal(t, "call and result "+id[1], strings.Count(last, id[1]), 2)
	}
}

func TestARootUnionIsOfferedLooserAndCheckedInFull(t *testing.T) {
	either, err := schema.Compile([]byte(`{"type":"object","properties":{"zone":{"type":"string"}},"oneOf":[
		{"properties":{"id":{"type":"integer"}},"required":["id"]},
		{"properties":{"email":{"type":"string"}},"required":["email"]}]}`))
	expect.NoError(t, err)
	find := &counter{name: "find"}
	server := loopback.Script(t, loopback.Anthropic,
		calling(loopback.Call{ID: "1", Name: "find", Arguments: `{"id":1,"email":"a"}`}), loopback.Reply{Text: "Which one?"})
	runAgent(t, server, []tools.Tool{middleware.Tool(find, middleware.WithSchema(either))})
	first := server.Requests()[0].Body
	expect.Contains(t, first, `"properties":{"zone":{"type":"string"},"id":{"type":"integer"},"email":{"type":"string"}}`, "(id) or (email)")
	expect.Lacks(t, first, "oneOf")
	expect.Equal(t, "calls", find.calls, 0)
}

func TestRepairedArgumentsAreReplayedAsTheToolReadThem(t *testing.T) {
	file := middleware.NewTool("file", "Files it.", func(context.Context, receipt) (string, error) { return "filed", nil })
	server := loopback.Script(t, loopback.OpenAI, calling(loopback.Call{ID: "1", Name: "file", Arguments: `{'status': 'paid',}`}), loopback.Reply{Text: "done"})
	runAgent(t, server, []tools.Tool{file})
	expect.Contains(t, server.Requests()[1].Body, `"arguments":"{\"status\":\"paid\"}"`, "filed")
}

func TestAnEmptyReplyOrAWrittenCallIsNoAnswer(t *testing.T) {
	for _, text := range []string{" ", `<tool_call>{"name":"look","arguments":{}}</tool_call>`} {
		server := loopback.Script(t, loopback.OpenAI,
			calling(loopback.Call{ID: "1", Name: "look", Arguments: "{}"}), loopback.Reply{Text: text}, loopback.Reply{Text: "done"})
		expect.Equal(t, "answer", runAgent(t, server, []tools.Tool{&counter{name: "look"}}), "done")
		expect.Equal(t, "turns", roles(server.Requests()[2]), "user assistant tool assistant user")
	}
	server := serve(t, "", "done")
	runAgent(t, server, nil)
	expect.Equal(t, "turns", roles(server.Requests()[1]), "user")
}

func TestAnAnswerAfterAnInventedObservationIsRejected(t *testing.T) {
	for _, name := range []string{"one-shot", "conversational"} {
		label := agentKinds[name].label
		recap := payStep + "\nObservation: receipt-77\n" + label + good
		pay := &counter{name: "pay", result: "receipt-77"}
		server := serve(t, recap, payStep, recap)
		agent := langchain.Agent(agentKinds[name].build(server.Client(t), []tools.Tool{pay}), receiptSchema)
		_, err := chains.Run(t.Context(), agents.NewExecutor(agent), "Pay.")
		expect.NoError(t, err)
		expect.Equal(t, "payments", pay.calls, 1)
		expect.Contains(t, server.Requests()[1].Body, "nothing in that reply was run")
	}
}

func TestAMemoryOfMessagesBecomesTurns(t *testing.T) {
	server := serve(t, "Hello, Ann.", "Ann.")
	remembered := agents.WithMemory(memory.NewConversationBuffer(memory.WithReturnMessages(true)))
	chain := langchain.Chain(agents.NewExecutor(langchain.NewToolAgent(server.Client(t), nil), remembered), nil)
	for _, input := range []string{"I am Ann.", "Who am I?"} {
		_, err := chains.Run(t.Context(), chain, input)
		expect.NoError(t, err)
	}
	expect.Equal(t, "turns", roles(server.Requests()[1]), "user assistant user")
	expect.Contains(t, string(server.Requests()[1].Messages[1].Content), "Hello, Ann.")
}

func TestToolAgentStreamsItsAnswerAndNoCall(t *testing.T) {
	for _, live := range []bool{false, true} {
		look := loopback.Reply{Text: "Looking now.", Calls: []loopback.Call{{ID: "1", Name: "look", Arguments: "{}"}}}
		server := loopback.Script(t, loopback.OpenAI, look, loopback.Reply{Text: "It is there."})
		var shown, discarded []string
		agent := langchain.NewToolAgent(server.Client(t), []tools.Tool{&counter{name: "look"}})
		if live {
			agent = langchain.Agent(agent, nil, middleware.WithLiveStreaming(func(context.Context) error {
				shown, discarded = nil, append(discarded, shown...)
				return nil
			}))
		}
		_, err := chains.Run(t.Context(), agents.NewExecutor(agent), "?", chains.WithStreamingFunc(func(_ context.Context, chunk []byte) error {
			if len(chunk) > 0 {
				shown = append(shown, string(chunk))
			}
			return nil
		}))
		expect.NoError(t, err)
		expect.Equal(t, "shown", shown, []string{"It ", "is ", "there."})
		expect.Equal(t, "discarded", strings.Join(discarded, ""), map[bool]string{true: "Looking now."}[live])
	}
}

// BenchmarkNewToolAgent should take about ten times as long for ten times the tools.
func BenchmarkNewToolAgent(b *testing.B) {
	for _, n := range []int{1000, 10_000} {
		ts := make([]tools.Tool, n)
		for i := range ts {
			ts[i] = middleware.NewTool(fmt.Sprint("server.tool ", i), "Files it.", func(context.Context, receipt) (string, error) { return "", nil })
		}
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				langchain.NewToolAgent(nil, ts)
			}
		})
	}
}

type outcome interface{ isOutcome() }

func (receipt) isOutcome() {}

func TestRunDecodesVariantsByTheAgentsSchema(t *testing.T) {
	outcomes := schema.MustFor[outcome](schema.WithVariants("kind", map[string]outcome{"receipt": receipt{}}))
	agent := langchain.Agent(langchain.NewToolAgent(serve(t, `{"kind":"receipt","status":"paid"}`).Client(t), nil), outcomes)
	got, err := langchain.Run[outcome](t.Context(), agents.NewExecutor(agent), "Paid?")
	expect.NoError(t, err)
	expect.Equal(t, "answer", got, outcome(receipt{"paid"}))
}

func TestToolAgentKnowsItsIdempotentToolsOutsideARun(t *testing.T) {
	look := &counter{name: "look"}
	call := calling(loopback.Call{ID: "1", Name: "look", Arguments: "{}"})
	server := loopback.Script(t, loopback.OpenAI, call, loopback.Reply{Text: "It is", CutOff: true}, call, loopback.Reply{Text: "done"})
	runAgent(t, server, []tools.Tool{look}, retry.Idempotent())
	expect.Equal(t, "calls", look.calls, 2)
}
