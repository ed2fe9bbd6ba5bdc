package once_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/tmc/langchaingo/agents"
	"github.com/tmc/langchaingo/chains"
	"github.com/tmc/langchaingo/llms"
	"github.com/tmc/langchaingo/tools"

	"github.com/redraft-go/redraft/adapters/httpproblem"
	"github.com/redraft-go/redraft/adapters/langchain"
	"github.com/redraft-go/redraft/internal/journal"
	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/middleware"
	"github.com/redraft-go/redraft/middleware/middlewaretest"
	"github.com/redraft-go/redraft/middleware/retry"
)

type replies = []middlewaretest.Reply

func TestWhenTheSameCallIsMadeAgain(t *testing.T) {
	pay, look, mail := call("pay", order7), call("look", order7), call("mail", order7)
	allow := middleware.WithApproval(func(context.Context, string, string) error { return nil })
	for name, c := range map[string]struct {
		replies         replies
		keyed, timesOut bool
		gate            middleware.ToolOption
		paid            int
		told            string
	}{
		"twice in a reply":          {replies: replies{call("pay", order7, "pay", `{"Order":"A7"}`)}, paid: 1, told: "only once. Its result was: receipt R-1"},
		"twice in a reply, keyed":   {replies: replies{call("pay", order7, "pay", order7)}, keyed: true, paid: 1},
		"after a success":           {replies: replies{pay, pay}, paid: 2},
		"after a success, keyed":    {replies: replies{pay, pay}, keyed: true, paid: 2},
		"on one yes":                {replies: replies{pay, pay}, gate: allow, paid: 1, told: "not made again. Its result was: receipt R-1"},
		"on one yes, keyed":         {replies: replies{pay, pay}, gate: allow, keyed: true, paid: 1, told: "not made again"},
		"after a timeout":           {replies: replies{pay, pay}, timesOut: true, paid: 1, told: "may have taken effect, so it was not made again"},
		"after a timeout, keyed":    {replies: replies{pay, pay}, timesOut: true, keyed: true, paid: 1, told: "receipt"},
		"after a look":              {replies: replies{pay, look, pay}, timesOut: true, paid: 2},
		"after a look, on one yes":  {replies: replies{pay, look, pay}, timesOut: true, gate: allow, paid: 1, told: "needs a new approval"},
		"after a look in its reply": {replies: replies{call("pay", order7, "look", order7), pay}, timesOut: true, paid: 1},
		"after a look before it":    {replies: replies{look, pay, pay}, timesOut: true, paid: 1},
		"after a keyed side effect": {replies: replies{pay, call("post", order7), pay}, timesOut: true, paid: 1},
		"after another side effect": {replies: replies{pay, mail, pay}, timesOut: true, paid: 1},
	} {
		pays := func(t *testing.T, run way) *middlewaretest.Model {
			var b, other bank
			act, options := b.unkeyed, []middleware.ToolOption{c.gate, retry.WithMaxRetries(0)}
			if c.keyed {
				act, options = b.keyed, append(options, retry.Idempotent())
			}
			timesOut := c.timesOut
			tool := middleware.NewTool("pay", "Pays.", func(ctx context.Context, p payment) (string, error) {
				receipt, err := act(ctx, p)
				if timesOut {
					timesOut, err = false, context.DeadlineExceeded
				}
				return receipt, err
			}, options...)
			llm := middlewaretest.NewScript(append(slices.Clone(c.replies), say(`"done"`))...) // Run decodes JSON
			expect.NoError(t, run(t.Context(), llm, tool, middleware.NewTool("post", "Posts.", other.keyed, retry.Idempotent()),
				middleware.NewTool("look", "Looks.", other.unkeyed, retry.Idempotent()), middleware.NewTool("mail", "Mails.", other.unkeyed)))
			expect.Equal(t, "payments", b.paid["A7"], c.paid)
			return llm
		}
		t.Run(name, func(t *testing.T) {
			everyAgent(t, nil, func(t *testing.T, run way) { pays(t, run) })
			everyWay(t, func(t *testing.T, run way) {
				read := results(pays(t, run))
				expect.Contains(t, read[len(read)-1], c.told)
			})
		})
	}
}

func TestAKeyOutlastsAReaskAndNoMore(t *testing.T) {
	for name, run := range map[string]way{
		"Model": func(ctx context.Context, llm llms.Model, ts ...tools.Tool) error {
			return ownLoop(ctx, llm, isDone, ts...)
		},
		"Agent": func(ctx context.Context, llm llms.Model, ts ...tools.Tool) error {
			_, err := chains.Run(ctx, agents.NewExecutor(langchain.Agent(langchain.NewToolAgent(llm, ts), isDone)), task)
			return err
		},
		"Chain": func(ctx context.Context, llm llms.Model, ts ...tools.Tool) error {
			_, err := chains.Run(ctx, langchain.Chain(executorOf(llm, ts...), isDone), task)
			return err
		},
		"Do": func(ctx context.Context, llm llms.Model, ts ...tools.Tool) error {
			_, err := retry.Do(ctx, isDone, func(ctx context.Context, _ *retry.Feedback) (retry.Reply, error) {
				answer, err := chains.Run(ctx, executorOf(llm, ts...), task)
				return retry.Reply{Output: answer}, err
			})
			return err
		},
	} {
		inRun, _ := retry.NewRun(t.Context())
		for _, ctx := range []context.Context{t.Context(), inRun} {
			var b bank
			pay := middleware.NewTool("pay", "Pays.", b.keyed, retry.Idempotent())
			for tasks := range 2 { // a second task is a second purchase, also in the same run
				llm := middlewaretest.NewScript(call("pay", order7), say("not yet"), call("pay", order7), say("done"))
				expect.NoError(t, run(ctx, llm, pay))
				expect.Equal(t, name, b.paid["A7"], tasks+1)
			}
		}
	}
}

func TestBareExecutorsOfOneAgentShareNoJournal(t *testing.T) {
	const users = 50
	var b bank
	executor := executorOf(middlewaretest.NewFunc(func(r middlewaretest.Request) middlewaretest.Reply {
		if len(r.Messages) == 1 {
			return call("pay", "", "pay", "")
		}
		return say(r.Messages[2].Parts[0].(llms.ToolCallResponse).Content)
	}), middleware.NewTool("pay", "Pays.", func(context.Context, struct{}) (string, error) { return b.pay("", "A7") }))
	var all sync.WaitGroup
	for range users {
		all.Go(func() {
			answer, _ := chains.Run(t.Context(), executor, task)
			expect.Equal(t, "the first call's result", answer, "receipt R-1")
		})
	}
	all.Wait()
	expect.Equal(t, "payments", b.paid["A7"], users)
}

func TestAToolThatHasWrittenIsNotAskedForOtherArguments(t *testing.T) {
	for method, want := range map[string]int{http.MethodPost: 1, http.MethodGet: 2} {
		for _, keyed := range []bool{false, true} {
			var first atomic.Int32
			api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if r.URL.Path == "/first" {
					first.Add(1)
				} else if r.URL.Path != "/A7" {
					http.Error(w, "The order must be in upper case.", http.StatusUnprocessableEntity)
				}
			}))
			t.Cleanup(api.Close)
			book := middleware.NewTool("book", "Books.", func(ctx context.Context, p payment) (string, error) {
				middleware.IdempotencyKey(ctx)
				for _, path := range []string{"/first", "/" + p.Order} {
					req, _ := http.NewRequestWithContext(ctx, method, api.URL+path, nil)
					resp, err := api.Client().Do(req)
					if err == nil {
						err = errors.Join(httpproblem.Check(resp), resp.Body.Close())
					}
					if err != nil {
						return "", err
					}
				}
				return "booked", nil
			}, map[bool]middleware.ToolOption{true: retry.Idempotent()}[keyed])
			expect.NoError(t, underChain(t.Context(), middlewaretest.NewFunc(func(r middlewaretest.Request) middlewaretest.Reply {
				switch {
				case strings.Contains(r.Text(), "Call it again"):
					return call("book", order7)
				case len(r.Messages) == 1:
					return call("book", `{"order":"a7"}`)
				}
				return say("done")
			}), book))
			expect.Equal(t, fmt.Sprint(method, " keyed: ", keyed), int(first.Load()), want)
		}
	}
}

func TestAFullJournalStopsSideEffectsAndNoReads(t *testing.T) {
	act := func(context.Context, string) (string, error) { return strings.Repeat("x", 1000), nil }
	pay, look := middleware.NewTool("pay", "Pays.", act), middleware.NewTool("look", "Looks.", act, retry.Idempotent())
	heap := func() int {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	ctx, _ := retry.NewRun(t.Context())
	before := heap()
	for i := range journal.MostCalls {
		_, err := pay.Call(ctx, strconv.Itoa(i))
		expect.NoError(t, err)
	}
	held := heap() - before
	t.Logf("the run holds %.1f MB", float64(held)/1e6)
	expect.Equal(t, "under 20 MB", held < 20e6, true)

	_, err := pay.Call(ctx, "one more")
	expect.Error(t, err, "100000 different calls")
	_, err = pay.Call(ctx, "7")
	expect.NoError(t, err)
	_, err = look.Call(ctx, "one more")
	expect.NoError(t, err)
}
