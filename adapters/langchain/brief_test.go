package langchain_test

import (
	"strings"
	"testing"

	"github.com/tmc/langchaingo/agents"
	"github.com/tmc/langchaingo/chains"
	lcschema "github.com/tmc/langchaingo/schema"
	"github.com/tmc/langchaingo/tools"

	"github.com/redraft-go/redraft/adapters/langchain"
	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/internal/testing/loopback"
	"github.com/redraft-go/redraft/middleware/problem"
	"github.com/redraft-go/redraft/middleware/retry"
)

// afterCalling runs an agent whose model calls the tool once, and returns its second request and the step.
func afterCalling(t *testing.T, tool *counter) (string, lcschema.AgentStep) {
	server := loopback.Script(t, loopback.OpenAI, calling(loopback.Call{ID: "c1", Name: tool.name, Arguments: `{"input":"x"}`}), loopback.Reply{Text: "sorry"})
	agent := langchain.NewToolAgent(server.Client(t), []tools.Tool{tool})
	ctx := t.Context()
	if tool.err == nil {
		ctx, _ = retry.NewRun(ctx) // only a run tells a success from the problem that it looks like
	}
	out, err := chains.Call(ctx, agents.NewExecutor(agent, agents.WithReturnIntermediateSteps()), map[string]any{"input": "Go."})
	expect.NoError(t, err)
	return server.Requests()[1].Body, out["intermediateSteps"].([]lcschema.AgentStep)[0]
}

func TestTheModelReadsTheBriefFormAndTheStepKeepsTheFullOne(t *testing.T) {
	request, step := afterCalling(t, &counter{name: "pay", err: problem.FromStatus(403)})
	expect.Contains(t, request, "error: Forbidden Do not call pay again")
	expect.Lacks(t, request, "about:blank")
	expect.Contains(t, step.Observation, `"status":403`)

	request, _ = afterCalling(t, &counter{name: "read_log", result: problem.FromStatus(403).Render()})
	expect.Contains(t, request, "about:blank")
}

func TestArgumentsAreAskedForOnlyIfTheyWereAtFault(t *testing.T) {
	declined := problem.New(problem.InvalidInput, "Your card was declined.", "")
	declined.Status = 402
	for failure, atFault := range map[*problem.Problem]bool{
		problem.FromStatus(422): true, problem.FromStatus(405): false, problem.FromStatus(413): false, declined: false,
	} {
		request, _ := afterCalling(t, &counter{name: "pay", err: failure})
		expect.Equal(t, "asked directly after "+failure.Error(), !strings.Contains(request, `"role":"tool"`), atFault)
	}
}
