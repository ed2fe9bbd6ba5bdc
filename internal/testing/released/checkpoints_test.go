package released_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"testing"

	"github.com/tmc/langchaingo/agents"
	"github.com/tmc/langchaingo/chains"
	"github.com/tmc/langchaingo/llms"
	"github.com/tmc/langchaingo/tools"

	"github.com/redraft-go/redraft/adapters/langchain"
	"github.com/redraft-go/redraft/adapters/native"
	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/internal/testing/loopback"
	"github.com/redraft-go/redraft/middleware"
	"github.com/redraft-go/redraft/middleware/middlewaretest"
	"github.com/redraft-go/redraft/middleware/problem"
	"github.com/redraft-go/redraft/middleware/retry"
	"github.com/redraft-go/redraft/schema"
)

// Each sample is a run on this task, in which the model first looked the order up and
// cancelled it, and then asked for a refund. The samples differ in what followed:
//
//	approval      the refund's gate ended the run, so the refund is pending
//	finished      the refund was refused for an expired key, and a hook ended the run
//	may-have-run  the refund timed out, and a hook ended the run
//	reasked       as approval, under Agent, which had rejected an answer before the refund
//	thinking      as approval, on Anthropic's client with signed thinking
//
// The ReAct agent's tools gave their problems in the brief form of that release.
const task = "Cancel order 7 and refund its 25 euros."

type order struct {
	Order int `json:"order"`
}

// A shop has the agent's tools, and notes what they and the refund's gate are asked.
type shop struct {
	log []string
	// gateAnswer is what the gate returns.
	gateAnswer error
}

func (s *shop) tools() []tools.Tool {
	tool := func(name, result string, opts ...middleware.ToolOption) tools.Tool {
		return middleware.NewTool(name, "Acts on an order.", func(_ context.Context, o order) (string, error) {
			s.log = append(s.log, fmt.Sprint(name, " ", o.Order))
			return result, nil
		}, opts...)
	}
	gate := middleware.WithApproval(func(_ context.Context, _, input string) error {
		s.log = append(s.log, "approve "+input)
		return s.gateAnswer
	})
	return []tools.Tool{
		tool("look_up", "paid by card", retry.Idempotent()),
		tool("cancel", "cancelled as C-41"),
		tool("refund", "refunded as R-93", gate),
	}
}

// A kind is one of the two kinds of agent, with the way in which its model speaks.
type kind struct {
	name   string
	agent  func(llms.Model, []tools.Tool) agents.Agent
	call   func(tool string) middlewaretest.Reply
	answer func(text string) middlewaretest.Reply
}

var kinds = []kind{{
	name:  "tool-agent",
	agent: func(llm llms.Model, ts []tools.Tool) agents.Agent { return langchain.NewToolAgent(llm, ts) },
	call: func(tool string) middlewaretest.Reply {
		return middlewaretest.Reply{ToolCalls: []llms.ToolCall{middlewaretest.ToolCall("call_"+tool, tool, `{"order":7}`)}}
	},
	answer: func(text string) middlewaretest.Reply { return middlewaretest.Reply{Text: text} },
}, {
	name:  "react",
	agent: func(llm llms.Model, ts []tools.Tool) agents.Agent { return agents.NewOneShotAgent(llm, ts) },
	call: func(tool string) middlewaretest.Reply {
		return middlewaretest.Reply{Text: "Action: " + tool + "\nAction Input: {\"order\":7}"}
	},
	answer: func(text string) middlewaretest.Reply { return middlewaretest.Reply{Text: "Final Answer:" + text} },
}}

func loadCheckpoint(t *testing.T, name string) langchain.Checkpoint {
	t.Helper()
	var checkpoint langchain.Checkpoint
	expect.NoError(t, json.Unmarshal([]byte(read(t, samples+"checkpoints/"+name+".json")), &checkpoint))
	return checkpoint
}

func resume(t *testing.T, agent agents.Agent, checkpoint langchain.Checkpoint, input string) (string, error) {
	return chains.Run(t.Context(), langchain.Chain(agents.NewExecutor(agent), nil, langchain.WithCheckpoint(checkpoint)), input)
}

func TestCheckpointsResumeWithoutRepeatingAStep(t *testing.T) {
	for _, k := range kinds {
		for _, c := range []struct {
			sample     string
			gateAnswer error
			log        []string
			// refund is what the model must read of the refund.
			refund string
		}{
			{"approval", nil, []string{`approve {"order":7}`, "refund 7"}, "refunded as R-93"},
			{"approval", middleware.Refuse("Finance declined it."), []string{`approve {"order":7}`}, "Finance declined it."},
			{"finished", nil, nil, "The key has expired."},
			{"may-have-run", nil, nil, "The bank did not answer."},
		} {
			t.Run(k.name+"/"+c.sample, func(t *testing.T) {
				s, llm := &shop{gateAnswer: c.gateAnswer}, middlewaretest.NewScript(k.answer("Done."))
				answer, err := resume(t, k.agent(llm, s.tools()), loadCheckpoint(t, k.name+"-"+c.sample), task)
				expect.NoError(t, err)
				expect.Equal(t, "answer", answer, "Done.")
				expect.Equal(t, "calls", s.log, c.log)
				expect.Contains(t, llm.Requests()[0].Text(), task, "paid by card", "cancelled as C-41", c.refund)
			})
		}
	}
}

func TestACheckpointShowsItsPendingCallAndKnowsItsInput(t *testing.T) {
	for _, k := range kinds {
		checkpoint := loadCheckpoint(t, k.name+"-approval")
		expect.Equal(t, "steps", len(checkpoint.Steps), 2)
		expect.Equal(t, "pending", checkpoint.Pending[0].Tool+checkpoint.Pending[0].ToolInput, `refund{"order":7}`)

		s := &shop{}
		_, err := resume(t, k.agent(middlewaretest.NewScript(k.answer("Done.")), s.tools()), checkpoint, "Refund order 8.")
		expect.Error(t, err, "input")
		expect.Equal(t, "calls", s.log, nil)
	}
}

func TestAReaskAfterAResumeDoesNotRepeatACallThatMayHaveRun(t *testing.T) {
	for _, k := range kinds {
		checkpoint := loadCheckpoint(t, k.name+"-may-have-run")
		p, isProblem := problem.Parse(checkpoint.Steps[2].Observation)
		expect.Equal(t, "may have run", isProblem && p.MayHaveRun, true)

		s, llm := &shop{}, middlewaretest.NewScript(k.answer("some"), k.call("refund"), k.answer("25"))
		agent := langchain.Agent(k.agent(llm, s.tools()), schema.MustFor[int](), retry.WithMaxRetries(2))
		answer, err := resume(t, agent, checkpoint, task)
		expect.NoError(t, err)
		expect.Equal(t, "answer", answer, "25")
		expect.Equal(t, "calls", s.log, nil)
	}
}

// The one retry was spent before the checkpoint, and the cap holds for the whole call.
func TestACheckpointUnderAgentKeepsItsReask(t *testing.T) {
	for _, k := range kinds {
		for answer, isRejected := range map[string]bool{"25": false, "all of it": true} {
			s, llm := &shop{}, middlewaretest.NewScript(k.answer(answer))
			agent := langchain.Agent(k.agent(llm, s.tools()), schema.MustFor[int]())
			_, err := resume(t, agent, loadCheckpoint(t, k.name+"-reasked"), task)
			var rejected *retry.RejectedError
			if isRejected != errors.As(err, &rejected) || !isRejected && err != nil {
				t.Errorf("%s answered %q: %v", k.name, answer, err)
			}
			expect.Equal(t, "calls", s.log, []string{`approve {"order":7}`, "refund 7"})
			expect.Contains(t, llm.Requests()[0].Text(), "failed the following criteria", "cancelled as C-41", "refunded as R-93")
		}
	}
}

func TestACheckpointReplaysItsSignedThinking(t *testing.T) {
	s, server := &shop{}, loopback.Script(t, loopback.Anthropic, loopback.Reply{Text: "Done."})
	agent := langchain.NewToolAgent(server.Client(t, native.Anthropic(nil)), s.tools())
	_, err := resume(t, agent, loadCheckpoint(t, "tool-agent-thinking"), task)
	expect.NoError(t, err)
	expect.Equal(t, "calls", s.log, []string{`approve {"order":7}`, "refund 7"})
	expect.Contains(t, server.Requests()[0].Body, `"signature":"signed:Next comes cancel."`, `"signature":"signed:Next comes refund."`, `"tool_use_id":"call_refund"`)
}
