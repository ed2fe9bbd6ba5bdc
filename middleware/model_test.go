package middleware_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/tmc/langchaingo/llms"
	"github.com/tmc/langchaingo/llms/anthropic"
	"github.com/tmc/langchaingo/llms/cache"
	"github.com/tmc/langchaingo/llms/huggingface"
	"github.com/tmc/langchaingo/testing/llmtest"

	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/internal/testing/loopback"
	"github.com/redraft-go/redraft/middleware"
	"github.com/redraft-go/redraft/middleware/middlewaretest"
	"github.com/redraft-go/redraft/middleware/reports"
	"github.com/redraft-go/redraft/middleware/retry"
	"github.com/redraft-go/redraft/schema"
	"github.com/redraft-go/redraft/validators"
)

func human(text string) []llms.MessageContent {
	return []llms.MessageContent{llms.TextParts(llms.ChatMessageTypeHuman, text)}
}

func TestModelMeetsLangchaingosContract(t *testing.T) {
	server := loopback.Start(t, loopback.OpenAI, func(_ int, r loopback.Request) loopback.Reply {
		if strings.Contains(r.Body, `"tools"`) && len(r.Messages) == 1 {
			return loopback.Reply{Calls: []loopback.Call{{ID: "1", Name: "get_weather", Arguments: `{"location":"Paris"}`}}}
		}
		return loopback.Reply{Text: "good day, Grace"}
	})
	for _, v := range []validators.Validator{nil, saysGood} {
		model := middleware.Model(server.Client(t), v)
		expect.NoError(t, llmtest.TestModel(t.Context(), model, "multiturn", "streaming", "tools", "usage"))
		_, reasons := model.(llms.ReasoningModel)
		expect.Equal(t, "ReasoningModel", reasons, true)
	}
	_, reasons := middleware.Model(middlewaretest.NewModel(), nil).(llms.ReasoningModel)
	expect.Equal(t, "ReasoningModel over a plain model", reasons, false)
}

func TestFeedbackReachesTheWireAndUsageIsSummed(t *testing.T) {
	for provider, wantInfo := range map[loopback.Provider]string{
		loopback.OpenAI: "TotalTokens:30", loopback.Anthropic: "InputTokens:20", loopback.Ollama: "TotalTokens:30", loopback.Mistral: "TotalTokens:30",
	} {
		t.Run(string(provider), func(t *testing.T) {
			server := loopback.Script(t, provider, loopback.Reply{Text: badOrder}, loopback.Reply{Text: "```json\n" + goodOrder + "\n```"})
			messages := append([]llms.MessageContent{llms.TextParts(llms.ChatMessageTypeSystem, "Be exact.")}, human("The order?")...)
			before := fmt.Sprint(messages)
			ctx, run := retry.NewRun(t.Context())

			response, err := middleware.Model(server.Client(t), schema.MustFor[order]()).GenerateContent(ctx, messages, llms.WithTemperature(0.25))
			expect.NoError(t, err)
			expect.Equal(t, "answer", response.Choices[0].Content, goodOrder)
			expect.Contains(t, fmt.Sprintf("%+v", response.Choices[0].GenerationInfo), wantInfo)
			expect.Equal(t, "usage", run.Usage(), retry.Usage{InputTokens: 20, OutputTokens: 10, TotalTokens: 30})
			expect.Equal(t, "the caller's messages", fmt.Sprint(messages), before)
			expect.Contains(t, server.Requests()[0].Body, "draft", "qty")
			expect.Contains(t, server.Requests()[1].Body, "Be exact.", "The order?", "payed", opening, "0.25")
		})
	}
}

func TestImagesSurviveAReask(t *testing.T) {
	server := loopback.Script(t, loopback.OpenAI, loopback.Reply{Text: badOrder}, loopback.Reply{Text: goodOrder})
	messages := human("Read it.")
	messages[0].Parts = append(messages[0].Parts, llms.ImageURLPart("https://example.com/scan.png"))
	got, err := middleware.GenerateContent[order](t.Context(), server.Client(t), messages)
	expect.NoError(t, err)
	expect.Equal(t, "order", got, order{"paid", 2})
	expect.Contains(t, server.Requests()[1].Body, "scan.png", opening)
}

func TestThinkingDoesNotHideTheAnswer(t *testing.T) {
	server := loopback.Script(t, loopback.Anthropic, loopback.Reply{Thinking: "hm", Text: "Sure: " + goodOrder})
	ctx, run := retry.NewRun(t.Context())
	response, err := middleware.Model(server.Client(t), schema.MustFor[order]()).GenerateContent(ctx, human("The order?"))
	expect.NoError(t, err)
	expect.Equal(t, "choice 0", response.Choices[0].Content, goodOrder)
	expect.Equal(t, "replay", response.AssistantMessage().Parts,
		[]llms.ContentPart{llms.ThinkingContent{Thinking: "hm", Signature: "signed:hm"}, llms.TextPart(goodOrder)})
	expect.Equal(t, "tokens, counted once", run.Usage().TotalTokens, 15)
}

func TestCutOffIsNeverAcceptedAndRefusalIsNotRetried(t *testing.T) {
	for _, provider := range []loopback.Provider{loopback.OpenAI, loopback.Anthropic, loopback.Mistral} {
		cut := loopback.Reply{Text: "good, so far", CutOff: true}
		server := loopback.Script(t, provider, cut, cut, loopback.Reply{Text: "no", Refused: true})
		model := middleware.Model(server.Client(t), nil, retry.WithBestEffort())

		_, err := model.Call(t.Context(), "Write.")
		expect.Error(t, err, retry.CutOff)
		expect.Contains(t, server.Requests()[1].Body, "cut off")

		_, err = model.Call(t.Context(), "Write.")
		expect.Equal(t, "stop", rejection(t, err).Stop, retry.StopFinal)
	}
}

// fixed returns one response, as a cache does.
type fixed struct {
	llms.Model
	response *llms.ContentResponse
}

func (f fixed) GenerateContent(context.Context, []llms.MessageContent, ...llms.CallOption) (*llms.ContentResponse, error) {
	return f.response, nil
}

func TestOtherProvidersWordsAndKeys(t *testing.T) {
	for reason, criterion := range map[string]string{
		"FinishReasonMaxTokens": retry.CutOff, "LENGTH": retry.CutOff, "MAX_TOKENS": retry.CutOff,
		"CONTENT_FILTERED": retry.Refused, "ERROR_TOXIC": retry.Refused, "FinishReasonSafety": retry.Refused,
	} {
		info := map[string]any{"input_tokens": int32(4), "PromptTokens": int32(4), "output_tokens": int32(2)}
		llm := fixed{response: &llms.ContentResponse{Choices: []*llms.ContentChoice{{Content: "x", StopReason: reason, GenerationInfo: info}}}}
		_, err := middleware.Model(llm, nil, retry.WithMaxRetries(0)).Call(t.Context(), "?")
		expect.Error(t, err, criterion)
		expect.Equal(t, "tokens", rejection(t, err).Usage.TotalTokens, 6)
	}
	bedrock := middlewaretest.NewScript(
		middlewaretest.Reply{Err: errors.New("completed due to max_tokens. Maybe try increasing max tokens")}, middlewaretest.Reply{Text: "short"})
	text, err := middleware.Model(bedrock, nil).Call(t.Context(), "?")
	expect.NoError(t, err)
	expect.Equal(t, "after Bedrock's error", text, "short")
}

func TestUncheckedAlternativesAreDroppedAndTheOriginalIsKept(t *testing.T) {
	original := &llms.ContentResponse{Choices: []*llms.ContentChoice{{Content: "Here: " + goodOrder}, {Content: badOrder}}}
	response, err := middleware.Model(fixed{response: original}, schema.MustFor[order]()).GenerateContent(t.Context(), human("?"))
	expect.NoError(t, err)
	expect.Equal(t, "choices", len(response.Choices), 1)
	expect.Equal(t, "original", original.Choices[0].Content, "Here: "+goodOrder)

	for _, empty := range []*llms.ContentResponse{nil, {}, {Choices: []*llms.ContentChoice{nil}}} {
		_, err = middleware.Model(fixed{response: empty}, nil).Call(t.Context(), "?")
		expect.Error(t, err, "no choices")
	}
}

func TestProviderErrorUsesNoRetry(t *testing.T) {
	server := loopback.Script(t, loopback.OpenAI, loopback.Reply{Status: 429})
	_, err := middleware.Generate[order](t.Context(), server.Client(t), "?")
	expect.Error(t, err, "429")
	expect.Equal(t, "rejected", errors.Is(err, retry.ErrRejected), false)
}

type noCache struct{}

func (noCache) Get(context.Context, string) *llms.ContentResponse  { return nil }
func (noCache) Put(context.Context, string, *llms.ContentResponse) {}

func TestFirstMessageOnlyClientsGetSchemaAndFeedback(t *testing.T) {
	for name, c := range map[string]struct {
		format string
		client func(url string) (llms.Model, error)
	}{
		"huggingface behind a cache": {`[{"generated_text":%q}]`, func(url string) (llms.Model, error) {
			llm, err := huggingface.New(huggingface.WithURL(url), huggingface.WithToken("test"), huggingface.WithModel("test"))
			return cache.New(llm, noCache{}), err
		}},
		"legacy anthropic": {`{"completion":%q}`, func(url string) (llms.Model, error) {
			return anthropic.New(anthropic.WithBaseURL(url), anthropic.WithToken("test"), anthropic.WithModel("test"), anthropic.WithLegacyTextCompletionsAPI())
		}},
	} {
		t.Run(name, func(t *testing.T) {
			server := loopback.Start(t, loopback.OpenAI, func(n int, _ loopback.Request) loopback.Reply {
				return loopback.Reply{Body: fmt.Sprintf(c.format, []string{badOrder, goodOrder}[n])}
			})
			llm, err := c.client(server.URL)
			expect.NoError(t, err)
			_, err = middleware.Generate[order](t.Context(), llm, "The order?")
			expect.NoError(t, err)
			expect.Contains(t, server.Requests()[1].Body, "The order?", "qty", "payed", opening)
		})
	}
}

func TestFreshContextIsOneTurn(t *testing.T) {
	llm := middlewaretest.NewModel("bad ``` one", "bad two", "good")
	_, err := middleware.Model(llm, saysGood, middleware.WithFreshContext(), retry.WithMaxRetries(2)).Call(t.Context(), "Greet.")
	expect.NoError(t, err)
	expect.Contains(t, llm.Requests()[1].Text(), "````\nbad ``` one\n````")
	last := llm.Requests()[2]
	expect.Equal(t, "messages", len(last.Messages), 1)
	expect.Contains(t, last.Text(), "Greet.", "bad two", opening)
	expect.Lacks(t, last.Text(), "one")
}

func TestEmptyReplyIsNotReplayedAsATurn(t *testing.T) {
	llm := middlewaretest.NewModel("", "good")
	_, err := middleware.Model(llm, saysGood).Call(t.Context(), "Greet.")
	expect.NoError(t, err)
	expect.Equal(t, "messages", len(llm.Requests()[1].Messages), 1)
	expect.Contains(t, llm.Requests()[1].Text(), opening)
}

func TestWrappingAWrappedModelMerges(t *testing.T) {
	var ran []string
	noting := func(name string) validators.Validator {
		return validators.Rule(name, func(string) error { ran = append(ran, name); return nil })
	}
	llm := middlewaretest.NewModel("a", "b", "c", "good")
	inner := middleware.Model(llm, noting("inner"), retry.WithMaxRetries(9))
	outer := middleware.Model(inner, noting("outer"), retry.WithValidator(saysGood), retry.WithMaxRetries(2))
	_, err := outer.Call(t.Context(), "?")
	expect.Equal(t, "attempts", len(rejection(t, err).Attempts), 3)
	expect.Equal(t, "order", ran[:2], []string{"inner", "outer"})

	ran = nil
	_, err = inner.Call(t.Context(), "?")
	expect.NoError(t, err)
	expect.Equal(t, "the inner wrapper alone", ran, []string{"inner"})
}

func TestSchemaPromptCanBeTurnedOffAndReActIsRefused(t *testing.T) {
	llm := middlewaretest.NewModel(goodOrder)
	model := middleware.Model(llm, validators.All(schema.MustFor[order]()), middleware.WithoutSchemaPrompt())
	_, err := model.Call(t.Context(), "The order?")
	expect.NoError(t, err)
	expect.Equal(t, "prompt", llm.Requests()[0].Text(), "The order?")

	_, err = model.Call(t.Context(), "?", llms.WithStopWords([]string{"\nObservation:"}))
	expect.Error(t, err, "langchain.Agent")
	expect.Equal(t, "requests", len(llm.Requests()), 1)
}

func TestRetryModelAndAttemptOptions(t *testing.T) {
	cheap := loopback.Script(t, loopback.OpenAI, loopback.Reply{Text: `{"status"`, CutOff: true})
	strong := loopback.Script(t, loopback.Anthropic, loopback.Reply{Text: goodOrder})
	_, err := middleware.Generate[order](t.Context(), cheap.Client(t), "?",
		middleware.WithCallOptions(llms.WithMaxTokens(111)),
		middleware.WithRetryModel(middleware.Model(strong.Client(t), nil)),
		middleware.WithAttemptOptions(func(attempt int, f *retry.Feedback) []llms.CallOption {
			if attempt == 2 && f.Failures[0].Criterion == retry.CutOff {
				return []llms.CallOption{llms.WithMaxTokens(999)}
			}
			return nil
		}))
	expect.NoError(t, err)
	expect.Contains(t, cheap.Requests()[0].Body, ":111")
	expect.Contains(t, strong.Requests()[0].Body, `"max_tokens":999`, opening)
}

func TestGenerateNeverReturnsAValueThatBreaksTheSchema(t *testing.T) {
	rewriting := func(output string) middleware.ModelOption {
		return retry.WithValidator(validators.Func(func(context.Context, string) (validators.Verdict, error) {
			return validators.Verdict{Output: output}, nil
		}))
	}
	got, err := middleware.Generate[order](t.Context(), middlewaretest.NewModel(goodOrder), "?", rewriting(`{"status":"sent","qty":9}`))
	expect.NoError(t, err)
	expect.Equal(t, "a valid rewrite", got, order{"sent", 9})

	for _, o := range []middleware.ModelOption{rewriting(badOrder), middleware.WithCallOptions()} {
		got, err = middleware.Generate[order](t.Context(), middlewaretest.NewModel(badOrder, badOrder), "?", o, retry.WithBestEffort())
		rejection(t, err)
		expect.Equal(t, "value", got, order{})
	}
	_, err = middleware.Generate[order](t.Context(), middlewaretest.NewModel(goodOrder, goodOrder), "?", rewriting(badOrder))
	expect.Error(t, err, "enum")

	call := middlewaretest.Reply{ToolCalls: []llms.ToolCall{middlewaretest.ToolCall("1", "f", "{}")}}
	_, err = middleware.Generate[order](t.Context(), middlewaretest.NewScript(call), "?")
	expect.Error(t, err, "called a tool")
	_, err = middleware.Generate[chan int](t.Context(), middlewaretest.NewModel(), "?")
	expect.Error(t, err, "chan")
	_, err = middleware.Generate[order](t.Context(), nil, "?")
	expect.Error(t, err, "nil")
}

func TestGenerateBestEffortDecodesTheBestAttempt(t *testing.T) {
	score := validators.Scored("size", 1, func(_ context.Context, output string) (float64, string, error) {
		return float64(strings.Count(output, "9")) / 10, "More nines.", nil
	})
	got, err := middleware.Generate[[]int](t.Context(), middlewaretest.NewModel("[9,9]", "[9]"), "?", retry.WithValidator(score), retry.WithBestEffort())
	expect.NoError(t, err)
	expect.Equal(t, "value", got, []int{9, 9})
}

func TestJudge(t *testing.T) {
	judge := middlewaretest.NewScript(
		middlewaretest.Reply{Text: `{"reason":"Name the customer.","score":0.2}`, InputTokens: 4},
		middlewaretest.Reply{Text: `{"reason":"Fine.","score":0.9}`, InputTokens: 4},
		middlewaretest.Reply{Text: "Great!"}, middlewaretest.Reply{Text: `{"reason":"Great.","score":9}`})
	llm := middlewaretest.NewModel("Hello.", "Hello, Ada.", "Hi.")
	model := middleware.Model(llm, middleware.Judge(judge, "warmth", "Greets by name.", 0.8))
	ctx, run := retry.NewRun(t.Context())

	text, err := model.Call(ctx, "Greet.")
	expect.NoError(t, err)
	expect.Equal(t, "text", text, "Hello, Ada.")
	expect.Contains(t, judge.Requests()[0].Text(), "Greets by name.", "```\nHello.\n```")
	expect.Contains(t, llm.Requests()[1].Text(), "warmth", "Name the customer.")
	expect.Equal(t, "the judge's tokens", run.Usage().TotalTokens, 8)

	_, err = model.Call(ctx, "Greet.")
	expect.Error(t, err, "judge")
	expect.Equal(t, "a broken judge rejects", errors.Is(err, retry.ErrRejected), false)
}

func TestOneWrapperServes500Goroutines(t *testing.T) {
	llm := middlewaretest.NewFunc(func(r middlewaretest.Request) middlewaretest.Reply {
		if !strings.Contains(r.Text(), opening) {
			return middlewaretest.Reply{Text: badOrder, InputTokens: 1}
		}
		return middlewaretest.Reply{Text: fmt.Sprintf(`{"status":"paid","qty":%d}`, r.Options.Seed), InputTokens: 1}
	})
	var digest reports.Digest
	model := middleware.Model(llm, schema.MustFor[order](), retry.WithObserver(&digest), middleware.WithCallOptions(llms.WithTopK(1)))
	ctx, run := retry.NewRun(t.Context())
	var wg sync.WaitGroup
	for i := 1; i <= 500; i++ {
		wg.Go(func() {
			text, err := model.Call(ctx, "?", llms.WithSeed(i))
			expect.Equal(t, "error", err, nil)
			expect.Equal(t, "answer", text, fmt.Sprintf(`{"status":"paid","qty":%d}`, i))
		})
	}
	wg.Wait()
	expect.Equal(t, "tokens", run.Usage().TotalTokens, 1000)
	expect.Equal(t, "mended", digest.Rows()[0].Mended, 500)
}

func TestBestEffortCannotSkipAGuardOrBeInherited(t *testing.T) {
	checks := validators.Sequence(validators.Words(0, 1), validators.Final(saysGood))
	_, err := middleware.Model(middlewaretest.NewModel("bad one", "bad two"), checks, retry.WithBestEffort()).Call(t.Context(), "?")
	rejection(t, err)
	text, err := middleware.Model(middlewaretest.NewModel("good one", "good two"), checks, retry.WithBestEffort()).Call(t.Context(), "?")
	expect.NoError(t, err)
	expect.Equal(t, "what the guard allows", text, "good one")

	lenient := middleware.Model(middlewaretest.NewModel("1", "2"), nil, retry.WithBestEffort())
	_, err = middleware.Generate[int](t.Context(), lenient, "?", retry.WithValidator(saysGood))
	rejection(t, err)
}

func TestAReaskDoesNotMakeTheModelRepeatASideEffect(t *testing.T) {
	calling := func(name, stop string) middlewaretest.Reply {
		return middlewaretest.Reply{ToolCalls: []llms.ToolCall{middlewaretest.ToolCall("9", name, "{}")}, StopReason: stop}
	}
	bad := middlewaretest.Reply{Text: "bad"}
	for name, c := range map[string]struct {
		first, second middlewaretest.Reply
		opts          toolOptions
		rejected      bool
	}{
		"the same tool":  {bad, calling("Stub", ""), nil, true},
		"idempotent":     {bad, calling("stub", ""), toolOptions{retry.Idempotent()}, false},
		"another tool":   {bad, calling("other", ""), nil, false},
		"its own choice": {calling("stub", "length"), calling("stub", ""), nil, false},
	} {
		ctx, _ := retry.NewRun(t.Context())
		_, _ = middleware.Tool(returning("ok", nil), c.opts...).Call(ctx, "")
		_, err := middleware.Model(middlewaretest.NewScript(c.first, c.second), saysGood).GenerateContent(ctx, history("stub:ok"))
		expect.Equal(t, name, errors.Is(err, retry.ErrRejected), c.rejected)
	}
}
