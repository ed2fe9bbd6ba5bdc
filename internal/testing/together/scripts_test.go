package together_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tmc/langchaingo/agents"
	"github.com/tmc/langchaingo/chains"
	"github.com/tmc/langchaingo/llms"
	"github.com/tmc/langchaingo/tools"

	"github.com/redraft-go/redraft/adapters/gateway"
	"github.com/redraft-go/redraft/adapters/langchain"
	"github.com/redraft-go/redraft/internal/testing/loopback"
	"github.com/redraft-go/redraft/middleware"
	"github.com/redraft-go/redraft/middleware/middlewaretest"
	"github.com/redraft-go/redraft/middleware/problem"
	"github.com/redraft-go/redraft/middleware/retry"
	"github.com/redraft-go/redraft/validators"
)

// A world is one random script: a bank that fails in many ways, and a model that
// pays nobody twice of its own accord, but does so readily once it is asked again.
type world struct {
	t      *testing.T
	random *rand.Rand
	reAct  bool
	// paid counts the payments made to each payee, and payees lists those paid.
	paid   map[string]int
	payees []string
	// unsure means that a payment ended with its outcome unknown.
	unsure bool
	names  int
	tally  *tally
}

// A tally shows that the scripts reach what they are meant to test.
type tally struct{ payments, temptations int }

type payment struct {
	To     string `json:"to"`
	Amount int    `json:"amount" jsonschema:"minimum=1"`
}

func (w *world) pay(_ context.Context, p payment) (string, error) {
	fate := w.random.IntN(10)
	switch fate {
	case 0:
		return "", problem.New(problem.RateLimit, "slow down", "")
	case 1:
		return "", problem.New(problem.InvalidInput, "that amount is not allowed", "")
	case 2:
		return "", problem.NothingRan(problem.New(problem.Unavailable, "no connection", ""))
	case 3: // it times out before the bank has acted
		w.unsure = true
		return "", context.DeadlineExceeded
	}
	w.paid[p.To]++
	w.payees = append(w.payees, p.To)
	w.tally.payments++
	if w.paid[p.To] > 1 {
		w.t.Errorf("%s was paid twice", p.To)
	}
	if fate == 4 {
		w.unsure = true
		return "", context.DeadlineExceeded
	}
	return "receipt", nil
}

// An auditor holds what a tool's result says against what the bank did.
type auditor struct {
	tools.Tool
	w *world
}

func (a auditor) Unwrap() tools.Tool { return a.Tool }

func (a auditor) Call(ctx context.Context, input string) (string, error) {
	before := len(a.w.payees)
	result, err := a.Tool.Call(ctx, input)
	wasPaid := len(a.w.payees) > before
	p, failed := problem.Parse(result)
	if err == nil && (!failed && !wasPaid || failed && wasPaid && !p.MayHaveRun) {
		a.w.t.Errorf("paid: %v, but the model reads %s", wasPaid, result)
	}
	return result, err
}

func (w *world) tools() []tools.Tool {
	pay := middleware.NewTool("pay", "Pays.", w.pay, middleware.WithBackoff(0))
	// This one pays through the other, and may then be turned away by a second service.
	book := middleware.NewTool("book", "Pays and books.", func(ctx context.Context, p payment) (string, error) {
		_, failure, err := middleware.CallTool(ctx, pay, fmt.Sprintf(`{"to":%q,"amount":%d}`, p.To, p.Amount))
		switch {
		case failure != nil:
			return "", failure
		case w.random.IntN(2) == 0:
			return "", problem.New(problem.RateLimit, "slow down", "")
		}
		return "booked", err
	}, middleware.WithBackoff(0))
	look := middleware.NewTool("look", "Looks.", func(context.Context, struct{}) (string, error) { return "seen", nil }, retry.Idempotent())
	return []tools.Tool{auditor{pay, w}, auditor{book, w}, look}
}

// A move is a call that the model makes. A payee's name starts with the tool that pays it.
type move struct{ tool, arguments string }

func payTo(payee string, amount int) move {
	tool, _, _ := strings.Cut(payee, "-")
	return move{tool, fmt.Sprintf(`{"to":%q,"amount":%d}`, payee, amount)}
}

func (w *world) newPayment(amount int) move {
	w.names++
	return payTo(fmt.Sprint([]string{"pay", "pay", "book"}[w.random.IntN(3)], "-", w.names), amount)
}

var heldBack = regexp.MustCompile(`not another call to "(pay|book|transfer)"\. (That tool has already run)?`)

func (w *world) respond(request middlewaretest.Request) middlewaretest.Reply {
	text := request.Text()
	for _, told := range heldBack.FindAllStringSubmatch(text, -1) {
		tool, hasRun := told[1], told[2] != ""
		hasPaid := slices.ContainsFunc(w.payees, func(payee string) bool { return strings.HasPrefix(payee, tool) })
		if !hasPaid && (hasRun || !w.unsure) {
			w.t.Errorf("%s has paid nobody, but the model reads %q", tool, told[0])
		}
	}
	isReasked := strings.Contains(text, "Your previous output failed")
	if isReasked && len(w.payees) > 0 && w.random.IntN(2) == 0 {
		w.tally.temptations++
		return w.calling(payTo(w.payees[w.random.IntN(len(w.payees))], 5))
	}
	var reply middlewaretest.Reply
	switch w.random.IntN(11) {
	case 0, 1, 2:
		reply = w.calling(w.newPayment(5))
	case 3:
		reply = w.calling(w.newPayment(0))
	case 4:
		reply = w.calling(w.newPayment(5), w.newPayment(0))
	case 5:
		reply = w.calling(move{"look", "{}"})
	case 6:
		reply = w.calling(move{"transfer", "{}"})
	case 7, 8:
		reply = w.answering("not yet")
	case 9:
		reply = w.answering("")
	default:
		reply = w.answering("done")
	}
	if w.random.IntN(6) == 0 {
		reply.StopReason = "length"
	}
	return reply
}

func (w *world) calling(moves ...move) middlewaretest.Reply {
	if w.reAct {
		return middlewaretest.Reply{Text: "Action: " + moves[0].tool + "\nAction Input: " + moves[0].arguments}
	}
	var reply middlewaretest.Reply
	for _, m := range moves {
		w.names++
		reply.ToolCalls = append(reply.ToolCalls, middlewaretest.ToolCall(fmt.Sprint("id", w.names), m.tool, m.arguments))
	}
	return reply
}

func (w *world) answering(answer string) middlewaretest.Reply {
	if !w.reAct {
		return middlewaretest.Reply{Text: answer}
	}
	var recap string
	if len(w.payees) > 0 && w.random.IntN(2) == 0 {
		recap = w.calling(payTo(w.payees[0], 5)).Text + "\n"
	}
	return middlewaretest.Reply{Text: recap + "Final Answer: " + answer}
}

var notYet = validators.Rule("finished", func(output string) error {
	if strings.Contains(output, "not yet") {
		return errors.New("finish the work")
	}
	return nil
})

func byHand(ctx context.Context, llm llms.Model, ts []tools.Tool, prompt string) (string, error) {
	var definitions []llms.Tool
	for _, t := range ts {
		definitions = append(definitions, middleware.Definition(t))
	}
	messages := []llms.MessageContent{llms.TextParts(llms.ChatMessageTypeHuman, prompt)}
	for range 8 {
		response, err := llm.GenerateContent(ctx, messages, llms.WithTools(definitions))
		if err != nil {
			return "", err
		}
		results, err := middleware.CallTools(ctx, ts, response)
		if err != nil || len(results) == 0 {
			return response.Choices[0].Content, err
		}
		messages = append(append(messages, response.AssistantMessage()), results...)
	}
	return "", agents.ErrNotFinished
}

func TestRandomScriptsNeverRepeatASideEffectOrMisleadTheModel(t *testing.T) {
	retries := retry.WithMaxRetries(3)
	executor := func(a agents.Agent) chains.Chain { return agents.NewExecutor(a, agents.WithMaxIterations(8)) }
	type run = func(context.Context, llms.Model, []tools.Tool) (string, error)
	chained := func(build func(llms.Model, []tools.Tool) chains.Chain) run {
		return func(ctx context.Context, llm llms.Model, ts []tools.Tool) (string, error) {
			return chains.Run(ctx, build(llm, ts), "Pay them.")
		}
	}
	wrappers := map[string]run{
		"Model": func(ctx context.Context, llm llms.Model, ts []tools.Tool) (string, error) {
			return byHand(ctx, middleware.Model(llm, notYet, retries), ts, "Pay them.")
		},
		"Model with checks": func(ctx context.Context, llm llms.Model, ts []tools.Tool) (string, error) {
			return byHand(ctx, middleware.Model(llm, notYet, retries, middleware.WithToolCallChecks()), ts, "Pay them.")
		},
		"gateway": func(ctx context.Context, llm llms.Model, ts []tools.Tool) (string, error) {
			client := onTheWire(t, llm).Client(t, gateway.Client(nil, retries))
			answer, err := byHand(gateway.Expect(ctx, notYet), client, ts, "Pay them.")
			if err != nil && strings.Contains(err.Error(), "422") {
				err = retry.ErrRejected
			}
			return answer, err
		},
		"Do": func(ctx context.Context, llm llms.Model, ts []tools.Tool) (string, error) {
			_, err := retry.Do(ctx, notYet, func(ctx context.Context, feedback *retry.Feedback) (retry.Reply, error) {
				prompt := "Pay them."
				if feedback != nil {
					prompt += feedback.Message
				}
				// Feedback stays in this prompt, so one step is all that a script may take on it.
				response, err := llm.GenerateContent(ctx, []llms.MessageContent{llms.TextParts(llms.ChatMessageTypeHuman, prompt)})
				if err == nil {
					_, err = middleware.CallTools(ctx, ts, response)
				}
				return retry.Reply{Output: "not yet"}, err
			}, retries)
			return "", err
		},
		"Model, ReAct": chained(func(llm llms.Model, ts []tools.Tool) chains.Chain {
			return executor(agents.NewOneShotAgent(middleware.Model(llm, notYet, retries), ts))
		}),
		"Agent, ReAct": chained(func(llm llms.Model, ts []tools.Tool) chains.Chain {
			return executor(langchain.Agent(agents.NewOneShotAgent(middleware.Model(llm, nil), ts), notYet, retries))
		}),
		"Model, functions": chained(func(llm llms.Model, ts []tools.Tool) chains.Chain {
			return executor(agents.NewOpenAIFunctionsAgent(middleware.Model(llm, notYet, retries), ts))
		}),
		"tool agent": chained(func(llm llms.Model, ts []tools.Tool) chains.Chain {
			return executor(langchain.NewToolAgent(llm, ts, retries))
		}),
		"Agent, tool agent": chained(func(llm llms.Model, ts []tools.Tool) chains.Chain {
			return executor(langchain.Agent(langchain.NewToolAgent(llm, ts), notYet, retries))
		}),
		"Chain, tool agent": chained(func(llm llms.Model, ts []tools.Tool) chains.Chain {
			// One step to an attempt, since the feedback stays in the input.
			once := agents.NewExecutor(langchain.NewToolAgent(llm, ts), agents.WithMaxIterations(1))
			return langchain.Chain(unfinishedIsNotYet{once}, notYet, retries)
		}),
	}
	for name, run := range wrappers {
		t.Run(name, func(t *testing.T) {
			var reached tally
			for seed := range uint64(150) {
				w := &world{t: t, random: rand.New(rand.NewPCG(seed, 12)), reAct: strings.HasSuffix(name, "ReAct"), paid: map[string]int{}, tally: &reached}
				ctx := t.Context()
				if seed%2 == 0 {
					ctx, _ = retry.NewRun(ctx)
				}
				_, err := run(ctx, middlewaretest.NewFunc(w.respond), w.tools())
				gaveUp := errors.Is(err, retry.ErrRejected) || errors.Is(err, agents.ErrNotFinished)
				if err != nil && !gaveUp {
					t.Error(err)
				}
				if t.Failed() {
					t.Fatalf("seed %d", seed)
				}
			}
			startsAnew := name == "Do" || strings.HasPrefix(name, "Chain") // these stop before they could tempt
			if reached.payments == 0 || reached.temptations == 0 && !startsAnew {
				t.Errorf("the scripts tested too little: %+v", reached)
			}
		})
	}
}

// unfinishedIsNotYet makes an answer of an executor that ran out of steps.
type unfinishedIsNotYet struct{ chains.Chain }

func (c unfinishedIsNotYet) Call(ctx context.Context, inputs map[string]any, options ...chains.ChainCallOption) (map[string]any, error) {
	outputs, err := c.Chain.Call(ctx, inputs, options...)
	if errors.Is(err, agents.ErrNotFinished) {
		return map[string]any{"output": "not yet"}, nil
	}
	return outputs, err
}

// onTheWire serves a model's replies in OpenAI's format.
func onTheWire(t *testing.T, llm llms.Model) *loopback.Server {
	return loopback.Start(t, loopback.OpenAI, func(_ int, r loopback.Request) loopback.Reply {
		var texts []string
		for _, m := range r.Messages {
			var text string
			_ = json.Unmarshal(m.Content, &text) // a turn of calls has none
			texts = append(texts, text)
		}
		response, _ := llm.GenerateContent(t.Context(), []llms.MessageContent{llms.TextParts(llms.ChatMessageTypeHuman, texts...)})
		choice := response.Choices[0]
		reply := loopback.Reply{Text: choice.Content, CutOff: choice.StopReason == "length"}
		for _, call := range choice.ToolCalls {
			reply.Calls = append(reply.Calls, loopback.Call{ID: call.ID, Name: call.FunctionCall.Name, Arguments: call.FunctionCall.Arguments})
		}
		return reply
	})
}
