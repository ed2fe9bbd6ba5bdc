package langchain_test

import (
	"testing"

	"github.com/tmc/langchaingo/agents"
	"github.com/tmc/langchaingo/chains"
	"github.com/tmc/langchaingo/memory"
	"github.com/tmc/langchaingo/tools"

	"github.com/redraft-go/redraft/adapters/langchain"
	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/middleware/retry"
	"github.com/redraft-go/redraft/schema"
)

type parcel struct {
	Order   string `json:"order" redraft:"grounded"`
	Carrier string `json:"carrier" redraft:"grounded"`
}

func TestAnAgentMendsAcrossAToolCall(t *testing.T) {
	for name, kind := range agentKinds {
		server := kind.script(t, `{"order":"A7","carrier":"UPS"}`, "call look", `{"/carrier":"DHL"}`)
		inner := kind.build(server.Client(t), []tools.Tool{&counter{name: "look", result: "It went with DHL."}})
		agent := langchain.Agent(inner, schema.MustFor[parcel](), retry.WithMending(true))
		got, err := langchain.Run[parcel](t.Context(), agents.NewExecutor(agent), "Who has order A7?")
		expect.NoError(t, err)
		expect.Equal(t, name, got, parcel{"A7", "DHL"})
		expect.Contains(t, server.Requests()[2].Body, opening, "/carrier")
		expect.Lacks(t, server.Requests()[1].Body, "UPS")
	}
}

func TestAChainMendsByAnOptionAndDoesNotSearchItsMemory(t *testing.T) {
	for _, on := range []bool{true, false} {
		history := memory.NewConversationBuffer()
		expect.NoError(t, history.ChatHistory.AddAIMessage(t.Context(), "Perhaps UPS."))
		server := serve(t, `{"order":"A7","carrier":"UPS"}`, `{"carrier":"DHL"}`)
		var opts []langchain.ChainOption
		if on {
			opts = append(opts, retry.WithMending(true))
		}
		chain := langchain.Chain(chains.NewConversation(server.Client(t), history), schema.MustFor[parcel](), opts...)
		got, err := langchain.Run[parcel](t.Context(), chain, "Order A7 went with DHL.")
		if !on {
			expect.Error(t, err, "required")
			continue
		}
		expect.NoError(t, err)
		expect.Equal(t, "parcel", got, parcel{"A7", "DHL"})
	}
}

func TestAnAgentCannotGroundAValueByCallingATool(t *testing.T) {
	for name, kind := range agentKinds {
		inner := kind.build(kind.script(t, "call UPS", `{"order":"A7","carrier":"UPS"}`).Client(t), nil)
		agent := langchain.Agent(inner, schema.MustFor[parcel](), retry.WithMaxRetries(0))
		_, err := chains.Run(t.Context(), agents.NewExecutor(agent), "Who has order A7?")
		expect.Equal(t, name, rejection(t, err).Attempts[0].Verdict.Failures[0].Criterion, "grounded")
	}
}
