package once_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/tmc/langchaingo/agents"
	"github.com/tmc/langchaingo/chains"
	"github.com/tmc/langchaingo/tools"

	"github.com/redraft-go/redraft/adapters/langchain"
	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/middleware"
	"github.com/redraft-go/redraft/middleware/middlewaretest"
	"github.com/redraft-go/redraft/middleware/problem"
	"github.com/redraft-go/redraft/middleware/retry"
	"github.com/redraft-go/redraft/validators"
)

// A desk files its decisions by the input, and notes what it was asked.
type desk struct {
	decisions map[string]error
	asked     []string
}

func (d *desk) gate() middleware.ToolOption {
	d.decisions = map[string]error{}
	return middleware.WithApproval(func(_ context.Context, _, input string) error {
		d.asked = append(d.asked, input)
		if decision, isDecided := d.decisions[input]; isDecided {
			return decision
		}
		return errWaiting
	})
}

func TestWhatIsShownIsAskedAndRuns(t *testing.T) {
	type credit struct {
		Order string `json:"order"`
		Cents int    `json:"cents"`
		Fee   int    `json:"fee,omitempty" jsonschema:"default=250"`
	}
	// A check that rewrites the input must not do so again on a resume.
	toCents := validators.Func(func(_ context.Context, input string) (validators.Verdict, error) {
		return validators.Verdict{Output: strings.Replace(input, ":12", ":1200", 1)}, nil
	})
	for _, isDecorated := range []bool{false, true} {
		var d desk
		var ran []credit
		tool := middleware.NewTool("credit", "Credits.", func(_ context.Context, c credit) (string, error) {
			ran = append(ran, c)
			return "credited", nil
		}, d.gate(), middleware.WithInputValidator(toCents))
		if isDecorated {
			tool = decorator{tool}
		}
		saved := checkpointIn(underChain(t.Context(), middlewaretest.NewScript(call("credit", `{"Order":"A7","cents":"12"}`)), tool))
		saved = checkpointIn(resume(t.Context(), saved, middlewaretest.NewModel(), tool))
		const shown = `{"order":"A7","cents":1200,"fee":250}`
		expect.Equal(t, "shown", saved.Pending[0].ToolInput, shown)

		d.decisions[shown] = nil
		expect.NoError(t, resume(t.Context(), saved, middlewaretest.NewModel("done"), tool))
		expect.Equal(t, "asked", d.asked, []string{shown, shown, shown})
		expect.Equal(t, "ran", ran, []credit{{"A7", 1200, 250}})
	}
}

func TestANoIsFinalAndStopsTheRestOfItsReply(t *testing.T) {
	everyWay(t, func(t *testing.T, run way) {
		var card, warehouse bank
		asked := 0
		charge := middleware.NewTool("charge", "Charges.", card.unkeyed, middleware.WithApproval(func(context.Context, string, string) error {
			asked++
			return map[bool]error{true: middleware.Refuse("Suspected fraud.")}[asked == 1]
		}))
		ship := middleware.NewTool("ship", "Ships.", warehouse.keyed, retry.Idempotent())
		llm := middlewaretest.NewScript(call("charge", order7, "ship", order7), call("charge", order7), call("ship", `{"order":"B8"}`), say("done"))
		expect.NoError(t, run(t.Context(), llm, charge, ship))
		expect.Equal(t, "charges", len(card.paid), 0)
		expect.Equal(t, "shipments", warehouse.paid, map[string]int{"B8": 1})
		expect.Contains(t, results(llm)[1], "did not run")
		expect.Contains(t, results(llm)[2], "Suspected fraud.")
	})
}

func TestANoBetweenTwoTriesSaysWhatTheFirstMayHaveDone(t *testing.T) {
	for failure, mayHaveRun := range map[error]bool{context.DeadlineExceeded: true, problem.New(problem.RateLimit, "", ""): false} {
		var d desk
		tries := 0
		tool := middleware.NewTool("pay", "Pays.", func(context.Context, payment) (string, error) {
			tries++
			d.decisions[order7] = middleware.Refuse("Withdrawn.")
			return "", failure
		}, retry.Idempotent(), middleware.WithBackoff(0), d.gate())
		d.decisions[order7] = nil
		_, p, err := middleware.CallTool(t.Context(), tool, order7)
		expect.NoError(t, err)
		expect.Equal(t, "tries", tries, 1)
		expect.Equal(t, "may have run", p.MayHaveRun, mayHaveRun)
		expect.Equal(t, "says that it did not", strings.Contains(p.Detail, "did not run"), !mayHaveRun)
	}
}

func TestACheckpointResumedTwiceMakesOneKeyedCall(t *testing.T) {
	for _, hasJournal := range []bool{true, false} { // older checkpoints have none
		var b bank
		var d desk
		tool := middleware.NewTool("pay", "Pays.", b.keyed, retry.Idempotent(), d.gate())
		saved := checkpointIn(underChain(t.Context(), middlewaretest.NewScript(call("pay", order7)), tool))
		if !hasJournal {
			saved.Journal = nil
		}
		d.decisions[order7] = nil
		for range 2 {
			ctx, _ := retry.NewRun(t.Context())
			expect.NoError(t, resume(ctx, saved, middlewaretest.NewScript(call("pay", order7), say("done")), tool))
		}
		expect.Equal(t, "payments", b.paid["A7"], 1)
	}
}

func TestTheStepsOfACheckpointWithNoJournalStillCount(t *testing.T) {
	var b bank
	var d desk
	tool := middleware.NewTool("pay", "Pays.", b.unkeyed, d.gate())
	d.decisions[order7] = nil
	saved := checkpointIn(underChain(t.Context(), middlewaretest.NewScript(call("pay", order7), middlewaretest.Reply{Err: errRateLimit}), tool))
	saved.Journal = nil
	expect.NoError(t, resume(t.Context(), saved, middlewaretest.NewScript(call("pay", order7), say("done")), tool))
	expect.Equal(t, "payments", b.paid["A7"], 1)

	saved.Journal = json.RawMessage(`{"run":"x","counts":{"beef":{"next":1}}}`)
	expect.Error(t, resume(t.Context(), saved, middlewaretest.NewModel(), tool), "journal is damaged")
}

func TestOnlyAnErrorAfterASideEffectHasACheckpoint(t *testing.T) {
	var b bank
	ts := []tools.Tool{middleware.NewTool("pay", "Pays.", b.unkeyed), middleware.NewTool("look", "Looks.", b.unkeyed, retry.Idempotent())}
	for want, next := range map[error]middlewaretest.Reply{errRateLimit: {Err: errRateLimit}, agents.ErrNotFinished: call("look", order7), retry.ErrRejected: say("not yet")} {
		for _, first := range []string{"pay", "look"} {
			executor := executorOf(middlewaretest.NewScript(call(first, order7), next), ts...)
			executor.MaxIterations = 2
			_, err := chains.Run(t.Context(), langchain.Chain(executor, isDone, retry.WithMaxRetries(0)), task)
			expect.Equal(t, fmt.Sprint(err, " after ", first), [2]bool{errors.Is(err, want), checkpointIn(err) != nil}, [2]bool{true, first == "pay"})
		}
	}
}

func TestFeedbackAfterAResumeRepeatsNoEarlierStep(t *testing.T) {
	var b bank
	for _, tool := range []tools.Tool{middleware.NewTool("pay", "Pays.", b.unkeyed), middleware.NewTool("pay", "Pays.", b.keyed, retry.Idempotent())} {
		clear(b.paid)
		saved := checkpointIn(underChain(t.Context(), middlewaretest.NewScript(call("pay", order7), middlewaretest.Reply{Err: errRateLimit}), tool))
		executor := executorOf(middlewaretest.NewScript(say("not yet"), call("pay", order7), say("done")), tool)
		_, _ = chains.Run(t.Context(), langchain.Chain(executor, isDone, langchain.WithCheckpoint(*saved)), task)
		expect.Equal(t, "payments", b.paid["A7"], 1)
	}
}
