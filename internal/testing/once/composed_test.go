package once_test

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tmc/langchaingo/chains"
	"github.com/tmc/langchaingo/llms"
	"github.com/tmc/langchaingo/tools"

	"github.com/redraft-go/redraft/adapters/langchain"
	"github.com/redraft-go/redraft/adapters/mcptool"
	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/middleware"
	"github.com/redraft-go/redraft/middleware/middlewaretest"
	"github.com/redraft-go/redraft/middleware/retry"
)

func TestAToolUnderAnAliasIsNotRepeated(t *testing.T) {
	for _, keyed := range []bool{false, true} {
		var b bank
		tool := middleware.NewTool("bank.pay", "Pays.", b.unkeyed)
		if keyed {
			tool = middleware.NewTool("bank.pay", "Pays.", b.keyed, retry.Idempotent())
		}
		pay := call(middleware.Definition(tool).Function.Name, order7)
		err := ownLoop(t.Context(), middlewaretest.NewScript(pay, say("not yet"), pay, say("done")), isDone, tool)
		expect.Equal(t, fmt.Sprint(keyed, err), b.paid["A7"], 1)
	}
}

func TestTwoTasksCheckpointsKeepTheirOwnKeys(t *testing.T) {
	var b bank
	var d desk
	tool := middleware.NewTool("pay", "Pays.", b.keyed, d.gate(), retry.Idempotent())
	var saved []*langchain.Checkpoint
	for range 2 {
		saved = append(saved, checkpointIn(underChain(t.Context(), middlewaretest.NewScript(call("pay", order7)), tool)))
	}
	d.decisions[order7] = nil
	ctx, _ := retry.NewRun(t.Context())
	for _, s := range saved {
		expect.NoError(t, resume(ctx, s, middlewaretest.NewModel("done"), tool))
	}
	expect.Equal(t, "two tasks", b.paid["A7"], 2)
	for _, s := range saved {
		expect.NoError(t, resume(t.Context(), s, middlewaretest.NewModel("done"), tool))
	}
	expect.Equal(t, "again", b.paid["A7"], 2)
}

func TestAToolInsideAToolPaysOnce(t *testing.T) {
	for _, keyed := range []bool{true, false} {
		everyWay(t, func(t *testing.T, run way) {
			var b bank
			inner := middleware.NewTool("pay", "Pays.", b.unkeyed)
			options := []middleware.ToolOption{middleware.WithBackoff(0)}
			if keyed {
				inner = middleware.NewTool("pay", "Pays.", b.keyed, retry.Idempotent())
				options = append(options, retry.Idempotent())
			}
			tries := 0
			outer := middleware.NewTool("checkout", "Checks out.", func(ctx context.Context, _ payment) (string, error) {
				receipt, err := inner.Call(ctx, order7)
				if tries++; tries <= 2 {
					return "", context.DeadlineExceeded
				}
				return receipt, err
			}, options...)
			checkout := call("checkout", order7)
			err := run(t.Context(), middlewaretest.NewScript(checkout, checkout, say("done")), outer)
			expect.Equal(t, fmt.Sprint("keyed ", keyed, err), b.paid["A7"], 1)
		})
	}
}

func TestAToolInsideAToolPaysEachTimeThatIsMeant(t *testing.T) {
	for _, keyed := range []bool{true, false} {
		everyWay(t, func(t *testing.T, run way) {
			var b bank
			inner := middleware.NewTool("pay", "Pays.", b.unkeyed)
			if keyed {
				inner = middleware.NewTool("pay", "Pays.", b.keyed, retry.Idempotent())
			}
			outer := middleware.NewTool("checkout", "Checks out.", func(ctx context.Context, _ payment) (string, error) { return inner.Call(ctx, order7) })
			err := run(t.Context(), middlewaretest.NewScript(call("checkout", order7, "checkout", `{"order":"B8"}`), call("checkout", order7), say("done")), outer)
			expect.Equal(t, fmt.Sprint("keyed ", keyed, err), b.paid["A7"], 3)
		})
	}
}

func TestTasksThatShareARunKeepTheirOwnReplies(t *testing.T) {
	for _, keyed := range []bool{true, false} {
		everyWay(t, func(t *testing.T, run way) {
			var b bank
			slow := func(ctx context.Context, p payment) (string, error) {
				time.Sleep(20 * time.Millisecond)
				if keyed {
					return b.keyed(ctx, p)
				}
				return b.unkeyed(ctx, p)
			}
			tool := middleware.NewTool("pay", "Pays.", slow, map[bool]middleware.ToolOption{true: retry.Idempotent()}[keyed])
			ctx, _ := retry.NewRun(t.Context())
			var all sync.WaitGroup
			for i := range 8 {
				all.Go(func() {
					mine := fmt.Sprintf(`{"order":"A%d"}`, i)
					_ = run(ctx, middlewaretest.NewScript(call("pay", mine, "pay", mine), call("pay", mine), say("done")), tool)
				})
			}
			all.Wait()
			for i := range 8 {
				expect.Equal(t, fmt.Sprint("keyed ", keyed), b.paid[fmt.Sprint("A", i)], 2)
			}
		})
	}
}

func TestCallsAtOnceShareNoYes(t *testing.T) {
	var b bank
	tool := middleware.NewTool("pay", "Pays.", func(ctx context.Context, p payment) (string, error) {
		time.Sleep(20 * time.Millisecond)
		return b.unkeyed(ctx, p)
	}, middleware.WithApproval(func(context.Context, string, string) error { time.Sleep(5 * time.Millisecond); return nil }))
	ctx, _ := retry.NewRun(t.Context())
	var all sync.WaitGroup
	for range 8 {
		all.Go(func() { _, _ = tool.Call(ctx, order7) })
	}
	all.Wait()
	expect.Equal(t, "paid", b.paid["A7"], 1)
}

func TestARespeltCallIsTheSameCall(t *testing.T) {
	type money struct {
		Order  string  `json:"order"`
		Amount float64 `json:"amount"`
		Note   string  `json:"note,omitempty"`
		Cur    string  `json:"cur,omitempty" jsonschema:"default=EUR"`
	}
	for _, again := range []string{`{"amount":120,"order":"A7"}`, `{"order":"A7","amount":120.0}`, `{"order":"A7","amount":1.2e2}`, `{"order":"\u00417","amount":"120"}`,
		`{"order":"A7","amount":120,"cur":"EUR"}`, `{"order":"A7","amount":120,"note":null}`, `{"order":"A7","amount":120,"retry":true}`} {
		paid := 0
		tool := middleware.NewTool("pay", "Pays.", func(context.Context, money) (string, error) { paid++; return "", context.DeadlineExceeded })
		_ = underChain(t.Context(), middlewaretest.NewScript(call("pay", `{"order":"A7","amount":120}`), call("pay", again), say("done"), say("done")), tool)
		expect.Equal(t, again, paid, 1)
	}
}

func TestAnMCPToolIsNotRepeated(t *testing.T) {
	for _, name := range []string{"pay", "bank.pay"} {
		for kind, script := range map[string]func(string) replies{
			"twice":   func(n string) replies { return replies{call(n, order7, n, order7), say("done")} },
			"failure": func(n string) replies { return replies{call(n, order7), call(n, order7), say("done")} },
		} {
			everyWay(t, func(t *testing.T, run way) {
				var b bank
				server := mcp.NewServer(&mcp.Implementation{Name: "bank"}, nil)
				server.AddReceivingMiddleware(mcptool.Middleware())
				mcp.AddTool(server, &mcp.Tool{Name: name}, func(ctx context.Context, _ *mcp.CallToolRequest, p payment) (*mcp.CallToolResult, any, error) {
					_, _ = b.unkeyed(ctx, p)
					return nil, nil, map[string]error{"failure": context.DeadlineExceeded}[kind]
				})
				serverEnd, clientEnd := mcp.NewInMemoryTransports()
				_, err := server.Connect(t.Context(), serverEnd, nil)
				expect.NoError(t, err)
				session, err := mcp.NewClient(&mcp.Implementation{Name: "agent"}, nil).Connect(t.Context(), clientEnd, nil)
				expect.NoError(t, err)
				defer session.Close()
				ts, err := mcptool.Tools(t.Context(), session)
				expect.NoError(t, err)
				offered := ""
				n := 0
				err = run(t.Context(), middlewaretest.NewFunc(func(r middlewaretest.Request) middlewaretest.Reply {
					offered = r.Options.Tools[0].Function.Name
					n++
					return script(offered)[n-1]
				}), ts...)
				expect.Equal(t, fmt.Sprint(name, kind, err), b.paid["A7"], 1)
			})
		}
	}
}

func TestAnAnswerOfTheWrongTypeAfterAPaymentHasACheckpoint(t *testing.T) {
	var b bank
	_, err := langchain.Run[int](t.Context(), executorOf(middlewaretest.NewScript(call("pay", order7), say("x"), say("x")), middleware.NewTool("pay", "Pays.", b.unkeyed)), task)
	expect.Equal(t, fmt.Sprint(err), checkpointIn(err) != nil, true)
}

func TestCallToolsGoesOnWhereAGateStoppedIt(t *testing.T) {
	var b, post bank
	var d desk
	ts := []tools.Tool{middleware.NewTool("pay", "Pays.", b.unkeyed, d.gate()), middleware.NewTool("mail", "Mails.", post.unkeyed)}
	ctx, _ := retry.NewRun(t.Context())
	response := &llms.ContentResponse{Choices: []*llms.ContentChoice{{ToolCalls: call("mail", order7, "pay", order7).ToolCalls}}}
	got, err := middleware.CallTools(ctx, ts, response)
	expect.Equal(t, "before the yes", fmt.Sprint(len(got), " ", err), "1 waiting for finance")
	d.decisions[order7] = nil
	got, err = middleware.CallTools(ctx, ts, response)
	expect.NoError(t, err)
	expect.Equal(t, "results, payments and mails", []int{len(got), b.paid["A7"], post.paid["A7"]}, []int{2, 1, 1})
}

func TestACorrectedCallKeepsItsOtherArguments(t *testing.T) {
	type transfer struct {
		Order  string `json:"order"`
		Amount int    `json:"amount" jsonschema:"minimum=1"`
		DryRun bool   `json:"dry_run,omitempty"`
	}
	everyWay(t, func(t *testing.T, run way) {
		var ran []transfer
		tool := middleware.NewTool("pay", "Pays.", func(_ context.Context, in transfer) (string, error) { ran = append(ran, in); return "ok", nil })
		_ = run(t.Context(), middlewaretest.NewScript(call("pay", `{"order":"A7","amount":"seven","dry_run":true}`), call("pay", `{"order":"A7","amount":7}`), say("done"), say("done")), tool)
		expect.Equal(t, fmt.Sprint(ran), slices.Contains(ran, transfer{"A7", 7, false}), false)
	})
}

func TestAGateInsideAToolPausesTheRun(t *testing.T) {
	for _, isIdempotent := range []bool{true, false} {
		var b bank
		var d desk
		inner := middleware.NewTool("pay", "Pays.", b.unkeyed, d.gate())
		outer := middleware.NewTool("checkout", "Checks out.", func(ctx context.Context, _ payment) (string, error) { return inner.Call(ctx, order7) },
			map[bool]middleware.ToolOption{true: retry.Idempotent()}[isIdempotent])
		err := underChain(t.Context(), middlewaretest.NewScript(call("checkout", `{"order":"cart"}`)), outer)
		expect.Error(t, err, errWaiting.Error())
		d.decisions[order7] = nil
		llm := middlewaretest.NewModel("done")
		expect.NoError(t, resume(t.Context(), checkpointIn(err), llm, outer))
		expect.Equal(t, fmt.Sprint(results(llm)), b.paid["A7"] == 1, isIdempotent)
	}
}

func TestAnExecutorThatIsAStepCanBeResumed(t *testing.T) {
	var b, post bank
	var d desk
	llm := middlewaretest.NewScript(call("mail", order7, "pay", order7), say("done"))
	executor := executorOf(llm, middleware.NewTool("pay", "Pays.", b.unkeyed, d.gate()), middleware.NewTool("mail", "Mails.", post.unkeyed))
	run := func(steps []chains.Chain, opts ...langchain.ChainOption) error {
		sequence, err := chains.NewSimpleSequentialChain(steps)
		expect.NoError(t, err)
		_, err = chains.Run(t.Context(), langchain.Chain(sequence, nil, opts...), task)
		return err
	}
	saved := checkpointIn(run([]chains.Chain{executor}))
	d.decisions[order7] = nil
	for _, steps := range [][]chains.Chain{{executor, executor}, {langchain.Chain(executor, nil)}} {
		expect.Error(t, run(steps, langchain.WithCheckpoint(*saved)), "can be resumed")
	}
	expect.NoError(t, run([]chains.Chain{executor}, langchain.WithCheckpoint(*saved)))
	expect.Equal(t, "payments and mails", []int{b.paid["A7"], post.paid["A7"]}, []int{1, 1})
}
