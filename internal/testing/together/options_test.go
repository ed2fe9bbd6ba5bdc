package together_test

import (
	"context"
	"encoding/json"
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/tmc/langchaingo/agents"
	"github.com/tmc/langchaingo/chains"
	"github.com/tmc/langchaingo/llms"
	"github.com/tmc/langchaingo/prompts"

	"github.com/redraft-go/redraft/adapters/gateway"
	"github.com/redraft-go/redraft/adapters/langchain"
	"github.com/redraft-go/redraft/internal/option"
	"github.com/redraft-go/redraft/internal/testing/upstream"
	"github.com/redraft-go/redraft/middleware"
	"github.com/redraft-go/redraft/middleware/middlewaretest"
	"github.com/redraft-go/redraft/middleware/retry"
	"github.com/redraft-go/redraft/schema"
	"github.com/redraft-go/redraft/validators"
)

// A wrapper asks for an invoice with options of one type.
type wrapper struct {
	name  string
	takes reflect.Type
	get   func(ctx context.Context, t *testing.T, a ask, options option.List) error
}

func wrapperOf[O option.Option](name string, get func(context.Context, *testing.T, ask, []O) error) wrapper {
	return wrapper{name, reflect.TypeFor[O](), func(ctx context.Context, t *testing.T, a ask, options option.List) error {
		return get(ctx, t, a, option.As[O](options))
	}}
}

func errorOf[T any](_ T, err error) error { return err }

// ownAttempt is what an app writes for Do and Value.
func ownAttempt(llm llms.Model) func(context.Context, *retry.Feedback) (retry.Reply, error) {
	return func(ctx context.Context, feedback *retry.Feedback) (retry.Reply, error) {
		prompt := bill
		if feedback != nil {
			prompt += feedback.Message
		}
		text, err := llm.Call(ctx, prompt)
		return retry.Reply{Output: text, Usage: retry.Usage{InputTokens: upstream.InputTokens, OutputTokens: upstream.OutputTokens}}, err
	}
}

var wrappers = []wrapper{
	wrapperOf("Do", func(ctx context.Context, t *testing.T, a ask, o []retry.Option) error {
		return errorOf(retry.Do(ctx, invoiceSchema, ownAttempt(a.client(t)), append([]retry.Option{retry.WithSource(bill)}, o...)...))
	}),
	wrapperOf("Value", func(ctx context.Context, t *testing.T, a ask, o []retry.Option) error {
		_, _, err := retry.Value[invoice](ctx, ownAttempt(a.client(t)), append([]retry.Option{retry.WithSource(bill)}, o...)...)
		return err
	}),
	wrapperOf("Model", func(ctx context.Context, t *testing.T, a ask, o []middleware.ModelOption) error {
		return errorOf(middleware.Model(a.client(t), invoiceSchema, o...).Call(ctx, bill))
	}),
	wrapperOf("Generate", func(ctx context.Context, t *testing.T, a ask, o []middleware.ModelOption) error {
		return errorOf(middleware.Generate[invoice](ctx, a.client(t), bill, o...))
	}),
	wrapperOf("Stream", func(ctx context.Context, t *testing.T, a ask, o []middleware.ModelOption) (last error) {
		for _, last = range middleware.Stream[invoice](ctx, a.client(t), messagesOf(a.turns), o...) {
			continue
		}
		return last
	}),
	wrapperOf("Chain", func(ctx context.Context, t *testing.T, a ask, o []langchain.ChainOption) error {
		plain := chains.NewLLMChain(a.client(t), prompts.NewPromptTemplate("{{.text}}", []string{"text"}))
		return errorOf(chains.Run(ctx, langchain.Chain(plain, invoiceSchema, o...), bill))
	}),
	wrapperOf("Agent", func(ctx context.Context, t *testing.T, a ask, o []langchain.AgentOption) error {
		stock := agents.NewOpenAIFunctionsAgent(a.client(t), nil)
		return errorOf(chains.Run(ctx, agents.NewExecutor(langchain.Agent(stock, invoiceSchema, o...)), bill))
	}),
	wrapperOf("Agent on the tool agent", func(ctx context.Context, t *testing.T, a ask, o []langchain.AgentOption) error {
		native := langchain.NewToolAgent(a.client(t), nil)
		return errorOf(chains.Run(ctx, agents.NewExecutor(langchain.Agent(native, invoiceSchema, o...)), bill))
	}),
	wrapperOf("gateway", func(ctx context.Context, t *testing.T, a ask, o []gateway.Option) error {
		return errorOf(post(gateway.Expect(ctx, invoiceSchema, o...), t, formats[0], false, a))
	}),
}

// An effect is an option, and how to tell that it has worked.
type effect struct {
	name    string
	suits   reflect.Type
	option  option.List
	replies []string
	shows   func(outcome) bool
}

// effectOf keeps the option's static type, which decides where it compiles.
func effectOf[O option.Option](name string, o O, shows func(outcome) bool, replies ...string) effect {
	return effect{name, reflect.TypeFor[O](), option.ListOf([]O{o}), replies, shows}
}

func effects(t *testing.T) []effect {
	accepts := func(o outcome) bool { return o.err == nil }
	rejects := func(o outcome) bool { return errors.Is(o.err, retry.ErrRejected) }
	omitsSchema := func(o outcome) bool { return o.err == nil && !o.sent(0, invoiceSchema.Instruction()) }
	mends := func(o outcome) bool { return o.attempts()[1].Places != nil }
	never := validators.Rule("never", func(string) error { return errors.New(strings.Repeat("No. ", 200)) })
	withTax, err := schema.Compile([]byte(`{"required":["tax"]}`))
	if err != nil {
		t.Fatal(err)
	}
	earlier := &retry.Report{Stop: retry.StopMaxRetries, Attempts: []retry.Attempt{{
		Raw: "Hm.", Verdict: validators.Verdict{Failures: []validators.Failure{{Criterion: "earlier"}}},
	}}}
	strong := middlewaretest.NewFunc(func(middlewaretest.Request) middlewaretest.Reply { return middlewaretest.Reply{Text: right} })
	longStatus := with("paid", strings.Repeat("late ", 200), ":30", ":0", ":50", ":0", ":20", ":0", ":100", ":-1", "Acme", "Birch")
	bestEffort := effectOf("WithBestEffort", retry.WithBestEffort(), accepts, right, right)
	bestEffort.option = slices.Concat(bestEffort.option, option.ListOf([]retry.Option{retry.WithValidator(never)}))
	return []effect{
		bestEffort,
		effectOf("WithMaxRetries", retry.WithMaxRetries(2), accepts, "One.", "Two.", right),
		effectOf("WithValidator", retry.WithValidator(never), rejects, right, right),
		effectOf("a misspelt path", retry.WithValidator(validators.Grounded(bill, "/totl")), nil),
		effectOf("retry.WithSchema", retry.WithSchema(withTax), rejects, right, right),
		effectOf("middleware.WithSchema", middleware.WithSchema(withTax), rejects, right, right),
		effectOf("WithSalvage", retry.WithSalvage(), accepts, freePie, freePie),
		effectOf("WithMending(true)", retry.WithMending(true), mends, settled, right),
		effectOf("WithMending(false)", retry.WithMending(false), func(o outcome) bool { return !mends(o) }, settled, right),
		effectOf("WithMaxFeedbackBytes", retry.WithMaxFeedbackBytes(400), func(o outcome) bool { return o.sent(1, "more") }, longStatus, right),
		effectOf("WithSource", retry.WithSource("Birch sent it."), accepts, byBirch),
		effectOf("WithName", retry.WithName("bills"), func(o outcome) bool { return o.report.Name == "bills" }, right),
		effectOf("WithLabel", retry.WithLabel("id", "7"), func(o outcome) bool { return o.report.Labels["id"] == "7" }, right),
		effectOf("WithRequestInReport", retry.WithRequestInReport(), func(o outcome) bool { return json.Valid(o.report.Request) }, right),
		effectOf("WithResume", retry.WithResume(earlier), func(o outcome) bool { return o.sent(0, "earlier") }, right),
		effectOf("WithExamples", retry.WithExamples(retry.Example{Input: "An old bill.", Output: byBirch}),
			func(o outcome) bool { return o.sent(0, "An old bill.") }, right),
		effectOf("WithSecondReading", retry.WithSecondReading(), func(o outcome) bool { return len(o.requests) == 2 }, right, right),
		effectOf("middleware.WithoutSchemaPrompt", middleware.WithoutSchemaPrompt(), omitsSchema, right),
		effectOf("gateway.WithoutSchemaPrompt", gateway.WithoutSchemaPrompt(), omitsSchema, right),
		effectOf("WithMaxBodyBytes", gateway.WithMaxBodyBytes(10), nil),
		effectOf("WithRetryModel", middleware.WithRetryModel(strong), accepts, settled),
		effectOf("WithCallOptions", middleware.WithCallOptions(llms.WithModel("other")), func(o outcome) bool { return o.sent(0, "other") }, right),
		effectOf("WithInputKey", langchain.WithInputKey("nowhere"), nil),
		effectOf("WithOutputKey", langchain.WithOutputKey("nowhere"), nil),
	}
}

// An option works, does not compile, or is an error before any request.
func TestNoOptionIsPassedOver(t *testing.T) {
	for _, e := range effects(t) {
		worked := false
		for _, w := range wrappers {
			if !e.suits.Implements(w.takes) {
				continue
			}
			t.Run(e.name+"/"+w.name, func(t *testing.T) {
				got := w.try(t.Context(), t, e.option, e.replies...)
				if got.err != nil && len(got.requests) == 0 {
					return
				}
				worked = true
				if e.shows == nil || !e.shows(got) {
					t.Errorf("it had no effect: the verdicts are %q, and the error is %v", got.verdicts(), got.err)
				}
			})
		}
		if e.shows != nil && !worked {
			t.Errorf("%s works nowhere", e.name)
		}
	}
}

func TestARunsCapsHoldForEveryWrapper(t *testing.T) {
	for _, w := range wrappers {
		t.Run(w.name, func(t *testing.T) {
			for _, budget := range []retry.RunOption{retry.WithRetryBudget(0), retry.WithTokenBudget(1)} {
				ctx, _ := retry.NewRun(t.Context(), budget)
				if got := w.try(ctx, t, nil, settled); got.report.Stop != retry.StopBudget {
					t.Errorf("it stopped for %q, with the error %v", got.report.Stop, got.err)
				}
			}
			ctx, _ := retry.NewRun(t.Context(), retry.WithTokenLimit(upstream.InputTokens+upstream.OutputTokens+1))
			if first, second := w.try(ctx, t, nil, right), w.try(ctx, t, nil, right); first.err != nil || second.err != nil {
				t.Errorf("under the limit: %v and %v", first.err, second.err)
			}
			if third := w.try(ctx, t, nil); third.err == nil {
				t.Error("there is no error past the limit")
			}
		})
	}
}

// try makes one call against a server of its own, which fails the test if it is asked for more than the replies.
func (w wrapper) try(ctx context.Context, t *testing.T, options option.List, replies ...string) outcome {
	var o outcome
	keepReport := retry.WithObserver(retry.ObserverFunc(func(_ context.Context, e retry.Event) {
		if e.Type == retry.EventStop {
			o.report = e.Report
		}
	}))
	server := upstream.Script(t, says(replies...)...)
	o.err = w.get(ctx, t, ask{url: server.URL, turns: []turn{user(bill)}}, slices.Concat(options, option.ListOf([]retry.Option{keepReport})))
	for _, request := range server.Requests() {
		o.requests = append(o.requests, stringsAt(decoded(request.Body), nil))
	}
	return o
}
