package langchain_test

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/tmc/langchaingo/agents"
	"github.com/tmc/langchaingo/chains"
	"github.com/tmc/langchaingo/tools"

	"github.com/redraft-go/redraft/adapters/langchain"
	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/middleware"
	"github.com/redraft-go/redraft/middleware/retry"
)

type spanKey struct{}

// A tracer checks that each call of an agent ends in the context that it began with.
type tracer struct {
	starts int
	stops  chan *retry.Report
}

func (tr *tracer) Begin(ctx context.Context, e retry.Event) context.Context {
	if e.Type != retry.EventStart {
		return ctx
	}
	tr.starts++
	return context.WithValue(ctx, spanKey{}, tr.starts)
}

func (tr *tracer) Observe(ctx context.Context, e retry.Event) {
	if e.Type == retry.EventStop && ctx.Value(spanKey{}) == 1 {
		tr.stops <- e.Report
	}
}

func agentReports(run *retry.Run) []*retry.Report {
	return slices.DeleteFunc(run.Reports(), func(r *retry.Report) bool { return r.Kind != retry.KindAgent })
}

func TestAnAgentCallHasOneReport(t *testing.T) {
	for name, kind := range agentKinds {
		t.Run(name, func(t *testing.T) {
			server := kind.script(t, "call pay", bad, "call look", bad)
			toolset := []tools.Tool{&counter{name: "pay"}, middleware.Tool(&counter{name: "look"}, retry.Idempotent())}
			observer := &tracer{stops: make(chan *retry.Report, 9)}
			agent := langchain.Agent(kind.build(middleware.Model(server.Client(t), nil), toolset), receiptSchema, retry.WithObserver(observer))
			ctx, run := retry.NewRun(t.Context())

			_, err := chains.Run(ctx, agents.NewExecutor(agent), "Pay.")
			report := rejection(t, err)
			expect.Equal(t, "attempts", len(report.Attempts), 2)
			expect.Equal(t, "the run's", agentReports(run), []*retry.Report{report})
			expect.Equal(t, "starts and stops", []int{observer.starts, len(observer.stops)}, []int{1, 1})
			expect.Equal(t, "the observer's", <-observer.stops, report)
			expect.Equal(t, "tokens", report.Usage, run.Usage())
			expect.Equal(t, "tokens of the attempts", report.Attempts[0].Usage.Add(report.Attempts[1].Usage), report.Usage)
		})
	}
}

func TestAnAgentThatItsExecutorGivesUpOnIsStillReported(t *testing.T) {
	kind := agentKinds["one-shot"]
	observer := &tracer{stops: make(chan *retry.Report, 1)}
	inner := kind.build(kind.script(t, bad, "call look").Client(t), []tools.Tool{&counter{name: "look"}})
	agent := langchain.Agent(inner, receiptSchema, retry.WithObserver(observer))
	ctx, cancel := context.WithCancel(t.Context())
	ctx, run := retry.NewRun(ctx)

	_, err := chains.Run(ctx, agents.NewExecutor(agent, agents.WithMaxIterations(1)), "Pay.")
	expect.Error(t, err, agents.ErrNotFinished.Error())
	kept := agentReports(run)
	cancel()
	told := <-observer.stops
	expect.Equal(t, "stop", told.Stop, retry.StopInterim)
	expect.Equal(t, "attempts", len(told.Attempts), 2)
	expect.Equal(t, "the run's", kept, []*retry.Report{told})
}

// These pass everything through, as a user's logging or tracing decorator does.
type (
	tracedAgent struct{ agents.Agent }
	tracedChain struct{ chains.Chain }
	tracedTool  struct{ tools.Tool }
)

func (d tracedAgent) Unwrap() agents.Agent { return d.Agent }
func (d tracedChain) Unwrap() chains.Chain { return d.Chain }
func (d tracedTool) Unwrap() tools.Tool    { return d.Tool }

func TestDecoratorsChangeNoRequest(t *testing.T) {
	for name, kind := range agentKinds {
		var bodies [2][]string
		for i := range bodies {
			server := kind.script(t, "call look", bad, "call look", good)
			look := middleware.Tool(&counter{name: "look"}, retry.Idempotent())
			inner := kind.build(server.Client(t), []tools.Tool{look})
			if i == 1 {
				inner = tracedAgent{kind.build(server.Client(t), []tools.Tool{tracedTool{look}})}
			}
			_, err := chains.Run(t.Context(), agents.NewExecutor(langchain.Agent(inner, receiptSchema)), "Look.")
			expect.NoError(t, err)
			for _, request := range server.Requests() {
				bodies[i] = append(bodies[i], request.Body)
			}
		}
		expect.Equal(t, name, strings.Join(bodies[1], "\n"), strings.Join(bodies[0], "\n"))
	}
}

func TestAChainSeesAnExecutorsUnwrappedToolThroughADecorator(t *testing.T) {
	kind := agentKinds["one-shot"]
	pay := &counter{name: "pay"}
	executor := agents.NewExecutor(kind.build(kind.script(t, "call pay", bad, "call pay", good).Client(t), []tools.Tool{pay}))
	_, err := chains.Run(t.Context(), langchain.Chain(tracedChain{executor}, receiptSchema), "Pay.")
	expect.Equal(t, "stop", rejection(t, err).Stop, retry.StopSideEffect)
	expect.Equal(t, "payments", pay.calls, 1)
}
