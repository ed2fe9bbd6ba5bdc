package once_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tmc/langchaingo/agents"
	"github.com/tmc/langchaingo/chains"
	"github.com/tmc/langchaingo/tools"

	"github.com/redraft-go/redraft/adapters/langchain"
	"github.com/redraft-go/redraft/internal/lcclient"
	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/middleware"
	"github.com/redraft-go/redraft/middleware/middlewaretest"
	"github.com/redraft-go/redraft/middleware/problem"
	"github.com/redraft-go/redraft/middleware/retry"
)

var scripts = flag.Int("scripts", 400, "the number of random scripts for each kind of model")

// A job is a payment that the user wants made so many times.
type job struct {
	tool, order string
	times       int
}

func (j job) arguments() string { return `{"order":"` + j.order + `"}` }
func (j job) isKeyed() bool     { return strings.Contains(j.tool, "keyed") }
func (j job) isGated() bool     { return strings.Contains(j.tool, "gated") }

// A world is one random script: a bank that times out and crashes its caller, a person
// who takes time and may say no, and a model that is careful or careless.
type world struct {
	random   *rand.Rand
	careless bool
	// resumes means that an error has a checkpoint, so that the script may cause one.
	resumes bool
	jobs    []job
	bank    bank
	crash   context.CancelFunc

	// filesByKey says whether the gate files its decisions by the call's name, or by its input.
	filesByKey bool
	decisions  map[string]bool
	question   struct{ name, input string }
	yeses      map[string]int  // by order
	denied     map[string]bool // by order: it lacks an approval, and so need not be paid

	answered bool
	reached  map[string]int // shows that the scripts do what they are meant to
}

func newWorld(seed uint64, careless bool, reached map[string]int) *world {
	w := &world{
		random: rand.New(rand.NewPCG(seed, 19)), careless: careless, resumes: seed%3 > 0, reached: reached,
		decisions: map[string]bool{}, yeses: map[string]int{}, denied: map[string]bool{},
	}
	w.filesByKey = w.resumes && w.chance(2)
	names := []string{"keyed", "keyed_gated", "plain", "plain_gated"}[:2+2*w.random.IntN(2)]
	for i := range 1 + w.random.IntN(3) {
		j := job{tool: names[w.random.IntN(len(names))], order: fmt.Sprint("A", i), times: 1}
		if w.chance(3) && (w.filesByKey || !j.isGated()) {
			j.times = 2
		}
		w.jobs = append(w.jobs, j)
	}
	return w
}

func (w *world) chance(in int) bool { return w.random.IntN(in) == 0 }

func (w *world) happens(what string, in int) bool {
	happens := w.chance(in)
	if happens {
		w.reached[what]++
	}
	return happens
}

func (w *world) jobOf(text string) job {
	return w.jobs[slices.IndexFunc(w.jobs, func(j job) bool { return strings.Contains(text, j.order) })]
}

func (w *world) pay(ctx context.Context, p payment) (string, error) {
	if w.happens("rate limit", 10) {
		return "", problem.New(problem.RateLimit, "Slow down.", "")
	}
	if w.happens("timeout before the payment", 10) {
		// A yes that is filed by the input cannot be given afresh, and a timeout may have spent it.
		w.denied[p.Order] = w.denied[p.Order] || w.jobOf(p.Order).tool == "plain_gated" && !w.filesByKey
		return "", context.DeadlineExceeded
	}
	pay := w.bank.unkeyed
	if w.jobOf(p.Order).isKeyed() {
		pay = w.bank.keyed
	}
	receipt, _ := pay(ctx, p)
	if w.happens("timeout after the payment", 6) {
		return "", context.DeadlineExceeded
	}
	if w.resumes && w.happens("crash", 8) {
		w.crash()
		return "", ctx.Err()
	}
	return receipt, nil
}

func (w *world) gate(ctx context.Context, _, input string) error {
	name := input
	if w.filesByKey {
		name = middleware.IdempotencyKey(ctx)
	}
	w.question.name, w.question.input = name, input
	if _, isDecided := w.decisions[name]; !isDecided && w.resumes {
		return errWaiting
	}
	w.decide()
	if !w.decisions[name] {
		return middleware.Refuse("No.")
	}
	return nil
}

// decide answers the open question. The person never approves more than the user wants.
func (w *world) decide() {
	if _, isDecided := w.decisions[w.question.name]; isDecided {
		return
	}
	j := w.jobOf(w.question.input)
	isYes := w.bank.paid[j.order] < j.times && !w.happens("denial", 5)
	w.decisions[w.question.name] = isYes
	if isYes {
		w.yeses[j.order]++
	} else {
		w.denied[j.order] = true
	}
}

func (w *world) tools() []tools.Tool {
	quick, gated := middleware.WithBackoff(0), middleware.WithApproval(w.gate)
	return []tools.Tool{
		middleware.NewTool("plain", "Pays.", w.pay, quick),
		middleware.NewTool("plain_gated", "Pays.", w.pay, quick, gated),
		middleware.NewTool("keyed", "Pays.", w.pay, quick, retry.Idempotent()),
		middleware.NewTool("keyed_gated", "Pays.", w.pay, quick, retry.Idempotent(), gated),
		middleware.NewTool("status", "Counts an order's payments.", func(_ context.Context, p payment) (string, error) {
			if w.happens("polling", 2) {
				return "pending", nil
			}
			return strconv.Itoa(w.bank.paid[p.Order]), nil
		}, retry.Idempotent()),
	}
}

// A standing is what a conversation shows of one job.
type standing struct {
	paid                      int
	unsure, refused, isLatest bool
}

func (j job) standingIn(r middlewaretest.Request) (s standing) {
	for _, use := range lcclient.Read(r.Messages).Uses() {
		s.isLatest = strings.Contains(use.Arguments, j.order) && use.Name == j.tool
		p, failed := problem.Parse(use.Result)
		count, err := strconv.Atoi(use.Result)
		switch {
		case !strings.Contains(use.Arguments, j.order):
		case use.Name == "status" && err == nil:
			s.paid, s.unsure = count, false
		case use.Name == "status":
		case !failed || strings.Contains(p.Detail, "approved once"):
			s.paid++
		default:
			s.unsure = s.unsure || p.MayHaveRun
			s.refused = s.refused || p.Category == problem.Permission
		}
	}
	return s
}

func (w *world) respond(r middlewaretest.Request) middlewaretest.Reply {
	if w.resumes && w.happens("provider's error", 12) {
		return middlewaretest.Reply{Err: errRateLimit}
	}
	// Under Chain the feedback is in the input, and a repeat after a success in the new attempt would be the model's own choice.
	isReasked := strings.Contains(r.Text(), "Your previous output failed") && !strings.Contains(r.Text(), "Your previous output was")
	for _, j := range w.jobs {
		s, pay := j.standingIn(r), call(j.tool, j.arguments())
		isDone := s.paid >= j.times
		switch {
		case w.careless && s.unsure && s.isLatest && w.happens("repeat with no check", 2),
			w.careless && s.refused && w.happens("repeat after a no", 3),
			w.careless && isDone && j.isGated() && w.happens("repeat on a spent yes", 3):
			return pay
		case w.careless && isDone && isReasked && w.happens("repeat on a re-ask", 3):
			return pay
		case s.refused, isDone:
		case s.unsure:
			return call("status", j.arguments())
		case w.careless && j.times == 1 && w.happens("twice in a reply", 3):
			return call(j.tool, j.arguments(), j.tool, `{ "Order": "`+j.order+`" }`)
		default:
			if s.paid > 0 {
				w.reached["second purchase"]++
			}
			return pay
		}
	}
	if !w.answered && w.happens("re-ask", 2) {
		w.answered = true
		return say("not yet")
	}
	return say("done")
}

// finish runs the task, and resumes it for as long as its errors allow.
func (w *world) finish(ctx context.Context, underChain bool) (answer string, err error) {
	run := func(saved *langchain.Checkpoint) (string, error) {
		ctx, crash := context.WithCancel(ctx)
		defer crash()
		w.crash = crash
		// Each run has new tools and a new agent, as a new process has.
		agent, check := langchain.NewToolAgent(middlewaretest.NewFunc(w.respond), w.tools()), isDone
		if !underChain {
			agent, check = langchain.Agent(agent, check, retry.WithMaxRetries(3)), nil
		}
		executor := agents.NewExecutor(agent, agents.WithMaxIterations(100))
		if !w.resumes {
			return chains.Run(ctx, executor, task)
		}
		if w.happens("step limit", 5) {
			executor.MaxIterations = 2
		}
		var options []langchain.ChainOption
		if saved != nil {
			options = append(options, langchain.WithCheckpoint(*saved))
		}
		return chains.Run(ctx, langchain.Chain(executor, check, options...), task)
	}
	var saved *langchain.Checkpoint
	for range 100 {
		// Only a key can keep a second resume from paying.
		if saved != nil && !slices.ContainsFunc(w.jobs, func(j job) bool { return !j.isKeyed() }) && w.happens("resumed twice", 2) {
			_, _ = run(saved)
		}
		answer, err = run(saved)
		if err == nil || !w.resumes {
			break
		}
		saved = checkpointIn(err) // without one, the task starts over
		if errors.Is(err, errWaiting) {
			w.decide()
		}
	}
	return answer, err
}

func TestRandomScriptsPayOnlyWhatIsMeantAndApproved(t *testing.T) {
	for _, careless := range []bool{false, true} {
		reached := map[string]int{}
		for seed := range uint64(*scripts) {
			w := newWorld(seed, careless, reached)
			answer, err := w.finish(t.Context(), seed%3 == 1)
			if !careless && answer != "done" {
				t.Errorf("the task did not finish: %v", err)
			}
			for _, j := range w.jobs {
				paid := w.bank.paid[j.order]
				if paid > j.times || j.isGated() && paid > w.yeses[j.order] || !careless && !w.denied[j.order] && paid < j.times {
					t.Errorf("%+v was paid %d times, with %d approvals", j, paid, w.yeses[j.order])
				}
			}
			if t.Failed() {
				t.Fatalf("seed %d, careless: %v", seed, careless)
			}
		}
		t.Logf("careless: %v; reached %v", careless, reached)
		expect.Equal(t, "kinds of event", len(reached), map[bool]int{false: 11, true: 16}[careless])
	}
}
