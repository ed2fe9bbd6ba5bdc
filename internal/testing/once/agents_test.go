package once_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tmc/langchaingo/agents"
	"github.com/tmc/langchaingo/chains"
	"github.com/tmc/langchaingo/llms"
	"github.com/tmc/langchaingo/tools"

	"github.com/redraft-go/redraft/adapters/langchain"
	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/middleware"
	"github.com/redraft-go/redraft/middleware/middlewaretest"
	"github.com/redraft-go/redraft/middleware/retry"
	"github.com/redraft-go/redraft/validators"
)

// inText has a model write its first call, or its answer, as a ReAct agent reads them.
type inText struct{ llms.Model }

func (m inText) GenerateContent(ctx context.Context, messages []llms.MessageContent, options ...llms.CallOption) (*llms.ContentResponse, error) {
	response, err := m.Model.GenerateContent(ctx, messages, options...)
	if err != nil {
		return nil, err
	}
	text := "Final Answer: " + response.Choices[0].Content
	if calls := response.Choices[0].ToolCalls; len(calls) > 0 {
		text = "Action: " + calls[0].FunctionCall.Name + "\nAction Input: " + calls[0].FunctionCall.Arguments
	}
	return &llms.ContentResponse{Choices: []*llms.ContentChoice{{Content: text}}}, nil
}

type maker func(llms.Model, []tools.Tool) agents.Agent

var makers = map[string]maker{
	"react":     func(llm llms.Model, ts []tools.Tool) agents.Agent { return agents.NewOneShotAgent(inText{llm}, ts) },
	"functions": func(llm llms.Model, ts []tools.Tool) agents.Agent { return agents.NewOpenAIFunctionsAgent(llm, ts) },
	"tool":      func(llm llms.Model, ts []tools.Tool) agents.Agent { return langchain.NewToolAgent(llm, ts) },
}

var dressings = map[string]func(tools.Tool) tools.Tool{
	"as they are": func(t tools.Tool) tools.Tool { return t },
	"rewrapped": func(t tools.Tool) tools.Tool {
		return middleware.Tool(decorator{t}, middleware.WithTimeout(time.Minute))
	},
}

// everyAgent runs a test on each agent, with and without a decorator, under each wrapper.
func everyAgent(t *testing.T, check validators.Validator, test func(t *testing.T, run way)) {
	for name, newAgent := range makers {
		for dress, dressed := range dressings {
			for _, how := range []string{"Chain", "Agent", "AgentInRun", "Run"} {
				t.Run(name+"-"+dress+"-"+how, func(t *testing.T) {
					test(t, func(ctx context.Context, llm llms.Model, ts ...tools.Tool) (err error) {
						ts = slices.Clone(ts)
						for i := range ts {
							ts[i] = dressed(ts[i])
						}
						agent := newAgent(llm, ts)
						if strings.Contains(how, "InRun") {
							ctx, _ = retry.NewRun(ctx)
						}
						if strings.HasPrefix(how, "Agent") || how == "Run" {
							agent = langchain.Agent(agent, check)
						}
						var chain chains.Chain = agents.NewExecutor(agent, agents.WithMaxIterations(20))
						if how == "Chain" {
							chain = langchain.Chain(chain, check)
						}
						if how == "Run" {
							_, err = langchain.Run[string](ctx, chain, task)
							return err
						}
						_, err = chains.Run(ctx, chain, task)
						return err
					})
				})
			}
		}
	}
}

func TestNoAgentPaysAgainOnAReask(t *testing.T) {
	for _, name := range []string{"pay", "bank.pay"} {
		for _, keyed := range []bool{false, true} {
			for _, again := range []string{order7, `{"Order": "A7"}`} {
				t.Run(fmt.Sprint(name, keyed, len(again)), func(t *testing.T) {
					everyAgent(t, isDone, func(t *testing.T, run way) {
						var b bank
						tool := middleware.NewTool(name, "Pays.", b.unkeyed)
						if keyed {
							tool = middleware.NewTool(name, "Pays.", b.keyed, retry.Idempotent())
						}
						n := 0
						err := run(t.Context(), middlewaretest.NewFunc(func(r middlewaretest.Request) middlewaretest.Reply {
							offered := name
							if len(r.Options.Tools) > 0 {
								offered = r.Options.Tools[0].Function.Name
							}
							n++
							return replies{call(offered, order7), say("not yet"), call(offered, again), say("done")}[min(n, 4)-1]
						}), tool)
						expect.Equal(t, fmt.Sprint("payments ", err), b.paid["A7"], 1)
					})
				})
			}
		}
	}
}

func TestEveryAgentMayPoll(t *testing.T) {
	for _, idem := range []bool{true, false} {
		everyAgent(t, nil, func(t *testing.T, run way) {
			polls := 0
			status := middleware.NewTool("status", "Polls.", func(context.Context, payment) (string, error) { polls++; return "pending", nil },
				map[bool]middleware.ToolOption{true: retry.Idempotent()}[idem])
			err := run(t.Context(), middlewaretest.NewScript(append(slices.Repeat(replies{call("status", order7)}, 8), say("done"))...), status)
			expect.Equal(t, fmt.Sprint("polls ", err), polls, 8)
		})
	}
}

func TestEveryAgentResumesThroughTwoApprovals(t *testing.T) {
	const b8 = `{"order":"B8"}`
	for name, newAgent := range makers {
		for dress, dressed := range dressings {
			for _, wrapped := range []bool{false, true} {
				for _, second := range []error{nil, middleware.Refuse("No.")} {
					if name == "react" && second != nil {
						continue
					}
					t.Run(fmt.Sprint(name, dress, wrapped, second), func(t *testing.T) {
						var b, post bank
						var d desk
						ts := []tools.Tool{dressed(middleware.NewTool("pay", "Pays.", b.unkeyed, d.gate())), dressed(middleware.NewTool("mail", "Mails.", post.unkeyed))}
						script := replies{call("mail", b8, "pay", `{"Order":"A7"}`, "pay", `{"Order":"B8"}`, "mail", b8, "mail", order7), say("done")}
						if name == "react" {
							script = replies{call("mail", b8), call("pay", `{"Order":"A7"}`), call("pay", `{"Order":"B8"}`), call("mail", order7), say("done")}
						}
						llm := middlewaretest.NewScript(script...)
						run := func(options ...langchain.ChainOption) error {
							agent := newAgent(llm, ts)
							if wrapped {
								agent = langchain.Agent(agent, isDone)
							}
							outer, _ := retry.NewRun(t.Context())
							ctx, _ := retry.NewRun(outer)
							_, err := chains.Run(ctx, langchain.Chain(agents.NewExecutor(agent, agents.WithMaxIterations(9)), nil, options...), task)
							return err
						}
						saved := checkpointIn(run())
						expect.Equal(t, "first", saved.Pending[0].ToolInput, order7)
						d.decisions[order7] = nil
						saved = checkpointIn(run(langchain.WithCheckpoint(*saved)))
						expect.Equal(t, "second", saved.Pending[0].ToolInput, b8)
						d.decisions[b8] = second
						expect.NoError(t, run(langchain.WithCheckpoint(*saved)))
						if second == nil {
							expect.Equal(t, "paid", b.paid, map[string]int{"A7": 1, "B8": 1})
							expect.Equal(t, "mailed", post.paid, map[string]int{"A7": 1, "B8": 1})
						} else {
							expect.Equal(t, "paid", b.paid, map[string]int{"A7": 1})
							expect.Equal(t, "mailed", post.paid, map[string]int{"B8": 1})
						}
					})
				}
			}
		}
	}
}

func TestEveryAgentGroundsArguments(t *testing.T) {
	everyAgent(t, nil, func(t *testing.T, run way) {
		var paid []string
		pay := middleware.NewTool("pay", "Pays.", func(_ context.Context, p groundedPayment) (string, error) {
			paid = append(paid, p.Order)
			return "Paid. Order B8 is open too.", nil
		})
		find := middleware.NewTool("find", "Finds.", func(_ context.Context, p payment) (string, error) {
			return "", fmt.Errorf("no order %s", p.Order)
		}, retry.Idempotent())
		madeUp := call("pay", `{"order":"Z9"}`)
		err := run(t.Context(), middlewaretest.NewScript(call("pay", order7), call("pay", `{"order":"B8"}`), call("find", `{"order":"Z9"}`), madeUp, madeUp, madeUp, say("done"), say("done")), pay, find)
		expect.Equal(t, fmt.Sprint("paid ", err), paid, []string{"A7", "B8"})
	})
}

func TestAResultFromBeforeAResumeIsSource(t *testing.T) {
	for name, newAgent := range makers {
		var d desk
		var paid []string
		ts := []tools.Tool{middleware.NewTool("pay", "Pays.", func(_ context.Context, p groundedPayment) (string, error) {
			paid = append(paid, p.Order)
			return "Paid.", nil
		}, d.gate()), middleware.NewTool("find", "Finds.", func(context.Context, payment) (string, error) { return "It is now B8.", nil }, retry.Idempotent())}
		llm := middlewaretest.NewScript(call("find", order7), call("pay", `{"order":"B8"}`), say("done"))
		_, err := chains.Run(t.Context(), langchain.Chain(agents.NewExecutor(newAgent(llm, ts)), nil), task)
		saved := checkpointIn(err)
		if saved == nil {
			t.Error(name, err)
			continue
		}
		d.decisions[`{"order":"B8"}`] = nil
		_, err = chains.Run(t.Context(), langchain.Chain(agents.NewExecutor(newAgent(llm, ts)), nil, langchain.WithCheckpoint(*saved)), task)
		expect.Equal(t, fmt.Sprint(name, err), paid, []string{"B8"})
	}
}

func TestEveryAgentsErrorAfterAPaymentHasACheckpoint(t *testing.T) {
	everyAgent(t, nil, func(t *testing.T, run way) {
		if !strings.HasSuffix(t.Name(), "-Chain") && !strings.HasSuffix(t.Name(), "-Run") {
			return
		}
		for _, keyed := range []bool{false, true} {
			var b bank
			tool := middleware.NewTool("pay", "Pays.", b.unkeyed)
			if keyed {
				tool = middleware.NewTool("pay", "Pays.", b.keyed, retry.Idempotent())
			}
			err := run(t.Context(), middlewaretest.NewScript(call("pay", order7), middlewaretest.Reply{Err: errRateLimit}), tool)
			expect.Equal(t, fmt.Sprint(keyed, err), checkpointIn(err) != nil, true)
		}
	})
}

// A plainTool is a user's own, which nothing wraps.
type plainTool struct{ act func() (string, error) }

func (plainTool) Name() string                                   { return "pay" }
func (plainTool) Description() string                            { return "Pays." }
func (p plainTool) Call(context.Context, string) (string, error) { return p.act() }

func TestAnUnwrappedToolRunsOnceForAReplyThatHoldsItTwice(t *testing.T) {
	var b bank
	tool := plainTool{func() (string, error) { return b.pay("", "A7") }}
	llm := middlewaretest.NewScript(call("pay", order7, "pay", order7), call("pay", order7), say("done"))
	_, err := chains.Run(t.Context(), langchain.Chain(agents.NewExecutor(makers["functions"](llm, []tools.Tool{tool})), nil), task)
	expect.NoError(t, err)
	expect.Equal(t, "one payment for each reply", b.paid["A7"], 2)
}

func TestACancelledCallIsNotMadeAgainAfterAResume(t *testing.T) {
	for name, newAgent := range makers {
		for _, wrapped := range []bool{true, false} {
			var b bank
			ctx, stop := context.WithCancel(t.Context())
			var tool tools.Tool = plainTool{func() (string, error) { _, _ = b.pay("", "A7"); stop(); return "", context.Canceled }}
			if wrapped {
				tool = middleware.Tool(tool)
			}
			llm := middlewaretest.NewScript(call("pay", order7), call("pay", order7), say("done"))
			_, err := chains.Run(ctx, langchain.Chain(agents.NewExecutor(newAgent(llm, []tools.Tool{tool})), nil), task)
			stop()
			saved := checkpointIn(err)
			if saved == nil {
				t.Error(name, wrapped, err)
				continue
			}
			_, err = chains.Run(t.Context(), langchain.Chain(agents.NewExecutor(newAgent(llm, []tools.Tool{tool})), nil, langchain.WithCheckpoint(*saved)), task)
			expect.Equal(t, fmt.Sprint(name, wrapped, err), b.paid["A7"], 1)
		}
	}
}
