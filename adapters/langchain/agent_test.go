package langchain_test

import (
	"context"
	"strings"
	"testing"

	"github.com/tmc/langchaingo/agents"
	"github.com/tmc/langchaingo/chains"
	"github.com/tmc/langchaingo/llms"
	lcschema "github.com/tmc/langchaingo/schema"
	"github.com/tmc/langchaingo/tools"

	"github.com/redraft-go/redraft/adapters/langchain"
	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/internal/testing/loopback"
	"github.com/redraft-go/redraft/middleware"
	"github.com/redraft-go/redraft/middleware/retry"
	"github.com/redraft-go/redraft/validators"
)

// An agentKind builds an agent, and words a scripted step in its format.
type agentKind struct {
	provider loopback.Provider
	label    string
	build    func(llms.Model, []tools.Tool) agents.Agent
}

var agentKinds = map[string]agentKind{
	"one-shot":       {loopback.OpenAI, "Final Answer: ", func(m llms.Model, ts []tools.Tool) agents.Agent { return agents.NewOneShotAgent(m, ts) }},
	"conversational": {loopback.OpenAI, "AI: ", func(m llms.Model, ts []tools.Tool) agents.Agent { return agents.NewConversationalAgent(m, ts) }},
	"functions": {loopback.OpenAI, "", func(m llms.Model, ts []tools.Tool) agents.Agent {
		return agents.NewOpenAIFunctionsAgent(m, ts, agents.WithOutputKey("answer"))
	}},
	"tool agent, OpenAI":    {loopback.OpenAI, "", func(m llms.Model, ts []tools.Tool) agents.Agent { return langchain.NewToolAgent(m, ts) }},
	"tool agent, Anthropic": {loopback.Anthropic, "", func(m llms.Model, ts []tools.Tool) agents.Agent { return langchain.NewToolAgent(m, ts) }},
}

// script takes "call NAME" for a tool call, and any other text for a final answer.
func (k agentKind) script(t *testing.T, steps ...string) *loopback.Server {
	var replies []loopback.Reply
	for i, step := range steps {
		switch name, isCall := strings.CutPrefix(step, "call "); {
		case !isCall:
			replies = append(replies, loopback.Reply{Text: k.label + step})
		case k.label != "":
			replies = append(replies, loopback.Reply{Text: "Action: " + name + "\nAction Input: 5"})
		default:
			replies = append(replies, loopback.Reply{Calls: []loopback.Call{{ID: string(rune('a' + i)), Name: name, Arguments: `{"input":"5"}`}}})
		}
	}
	return loopback.Script(t, k.provider, replies...)
}

func TestAgentKeepsItsWorkAndPaysOnce(t *testing.T) {
	for name, c := range map[string]struct {
		steps    []string
		retries  int
		rejected int // attempts in the error; 0 for a success
	}{
		"mends the answer":            {[]string{"call pay", bad, good}, 1, 0},
		"asks to pay again":           {[]string{"call pay", bad, "call PAY"}, 1, 2},
		"is told, and answers":        {[]string{"call pay", bad, "call pay", good}, 2, 0},
		"looks up first":              {[]string{"call pay", "call look", bad, "call look", good}, 1, 0},
		"looks up, then pays again":   {[]string{"call pay", bad, "call look", "call pay"}, 1, 2},
		"the cap spans tool calls":    {[]string{"call pay", bad, "call look", bad}, 1, 2},
		"pays only after the re-ask":  {[]string{bad, "call pay", good}, 1, 0},
		"no re-ask, no interference ": {[]string{"call pay", "call look", "call look", good}, 0, 0},
	} {
		for kindName, kind := range agentKinds {
			t.Run(name+"/"+kindName, func(t *testing.T) {
				pay, look := &counter{name: "pay", result: "receipt-77"}, &counter{name: "look", result: "seen"}
				server := kind.script(t, c.steps...)
				inner := kind.build(server.Client(t), []tools.Tool{pay, middleware.Tool(look, retry.Idempotent())})
				agent := langchain.Agent(inner, receiptSchema, retry.WithMaxRetries(c.retries))

				text, err := chains.Run(t.Context(), agents.NewExecutor(agent), "Pay.")
				if c.rejected > 0 {
					expect.Equal(t, "attempts", len(rejection(t, err).Attempts), c.rejected)
				} else {
					expect.NoError(t, err)
					expect.Equal(t, "answer", text, good)
				}
				expect.Equal(t, "payments", pay.calls, 1)
				requests := server.Requests()
				expect.Equal(t, "requests", len(requests), len(c.steps))
				last := requests[len(requests)-1].Body
				expect.Contains(t, last, "receipt-77", "declined")
				expect.Lacks(t, last, "redraft:")
				expect.Equal(t, "feedback on the answer", strings.Contains(last, "payed"), c.retries > 0)
			})
		}
	}
}

func TestBestEffortNeverTakesAToolCallForAnAnswer(t *testing.T) {
	kind := agentKinds["one-shot"]
	server := kind.script(t, "call pay", `{"a":1,"b":2}`, "call pay")
	agent := langchain.Agent(kind.build(server.Client(t), []tools.Tool{&counter{name: "pay"}}), receiptSchema, retry.WithBestEffort())
	text, err := chains.Run(t.Context(), agents.NewExecutor(agent), "Pay.")
	expect.NoError(t, err)
	expect.Equal(t, "answer", text, `{"a":1,"b":2}`)
}

func TestUnparsableStepGetsFeedbackUnderTheSameCap(t *testing.T) {
	run := func(texts ...string) (*loopback.Server, map[string]any, error) {
		server := serve(t, texts...)
		agent := langchain.Agent(agents.NewOneShotAgent(server.Client(t), []tools.Tool{&counter{name: "pay"}}), receiptSchema)
		executor := agents.NewExecutor(agent, agents.WithReturnIntermediateSteps(), agents.WithParserErrorHandler(agents.NewParserErrorHandler(nil)))
		outputs, err := chains.Call(t.Context(), executor, map[string]any{"input": "Pay."})
		return server, outputs, err
	}
	server, outputs, err := run("Hmm, well.", payStep, payStep, "Final Answer: "+good)
	expect.NoError(t, err)
	expect.Contains(t, server.Requests()[1].Body, "Hmm, well.", opening)
	expect.Lacks(t, server.Requests()[2].Body, opening)
	expect.Equal(t, "steps", len(outputs["intermediateSteps"].([]lcschema.AgentStep)), 2)

	_, _, err = run("Hmm.", payStep, "Final Answer: "+bad)
	expect.Equal(t, "attempts", len(rejection(t, err).Attempts), 2)
}

func TestLabelInsideTheAnswerDoesNotCutIt(t *testing.T) {
	const answer = `{"note":"OpenAI: Final Answer: yes"}`
	for _, name := range []string{"one-shot", "conversational"} {
		kind := agentKinds[name]
		agent := langchain.Agent(kind.build(kind.script(t, answer).Client(t), nil), validators.Chars(1, 0))
		text, err := chains.Run(t.Context(), agents.NewExecutor(agent), "?")
		expect.NoError(t, err)
		expect.Equal(t, name, text, answer)
	}
}

func TestAgentStreamsOnlyTheAcceptedAnswer(t *testing.T) {
	for name, kind := range agentKinds {
		var streamed string
		agent := langchain.Agent(kind.build(kind.script(t, bad, good).Client(t), nil), receiptSchema)
		_, err := chains.Run(t.Context(), agents.NewExecutor(agent), "?", chains.WithStreamingFunc(func(_ context.Context, chunk []byte) error {
			streamed += string(chunk)
			return nil
		}))
		expect.NoError(t, err)
		expect.Equal(t, name, streamed, good)
	}

	var handler recorder
	inner := agents.NewOneShotAgent(agentKinds["one-shot"].script(t, bad, good).Client(t), nil, agents.WithCallbacksHandler(&handler))
	_, err := chains.Run(t.Context(), agents.NewExecutor(langchain.Agent(inner, receiptSchema)), "?")
	expect.NoError(t, err)
	expect.Equal(t, "the agent's own handler", handler.streamed, good)
}

func TestAnAnswerTakenBackOrOnlyThoughtIsNotAccepted(t *testing.T) {
	for _, text := range []string{
		"Final Answer: " + good + "\nThought: I cannot know.\nFinal Answer: unknown",
		"Final Answer: " + good + " No, wait. Final Answer: unknown",
		"<think>\nFinal Answer: " + good + "\nHmm, not sure.",
		"<think>Final Answer: " + good + "</think> I cannot say.",
	} {
		agent := langchain.Agent(agents.NewOneShotAgent(serve(t, text).Client(t), nil), receiptSchema, retry.WithMaxRetries(0))
		_, err := chains.Run(t.Context(), agents.NewExecutor(agent), "?")
		rejection(t, err)
	}
}

func TestACutOffAnswerDoesNotLeadToASecondPayment(t *testing.T) {
	for name, kind := range agentKinds {
		call := loopback.Reply{Calls: []loopback.Call{{ID: "1", Name: "pay", Arguments: `{"input":"5"}`}}}
		if kind.label != "" {
			call = loopback.Reply{Text: payStep}
		}
		server := loopback.Script(t, kind.provider, call, loopback.Reply{Text: kind.label + "Paid, and", CutOff: true}, call)
		pay := &counter{name: "pay", result: "done"}
		_, err := chains.Run(t.Context(), agents.NewExecutor(kind.build(middleware.Model(server.Client(t), nil), []tools.Tool{pay})), "Pay.")
		expect.Error(t, err, "repeated_side_effect")
		expect.Equal(t, name, pay.calls, 1)
	}
}

func TestLiveStreamingDiscardsAStep(t *testing.T) {
	kind := agentKinds["functions"]
	var shown string
	live := middleware.WithLiveStreaming(func(context.Context) error { shown = ""; return nil })
	agent := langchain.Agent(kind.build(kind.script(t, "call pay", good).Client(t), []tools.Tool{&counter{name: "pay"}}), receiptSchema, live)
	_, err := chains.Run(t.Context(), agents.NewExecutor(agent), "?", chains.WithStreamingFunc(func(_ context.Context, chunk []byte) error {
		shown += string(chunk)
		return nil
	}))
	expect.NoError(t, err)
	expect.Equal(t, "shown", shown, good)
}
