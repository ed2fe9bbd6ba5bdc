package middleware_test

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/tmc/langchaingo/llms"

	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/middleware"
	"github.com/redraft-go/redraft/middleware/middlewaretest"
	"github.com/redraft-go/redraft/middleware/retry"
	"github.com/redraft-go/redraft/schema"
	"github.com/redraft-go/redraft/validators"
)

var (
	noNumbers = validators.NoMatch(regexp.MustCompile(`\d{3}-\d\d`), "a number")
	question  = []llms.MessageContent{llms.TextParts(llms.ChatMessageTypeHuman, "Find Ann.")}
)

func TestAGuardCoversTheTextBesideACall(t *testing.T) {
	lookup := llms.WithTools([]llms.Tool{{Type: "function", Function: &llms.FunctionDefinition{Name: "lookup"}}})
	// What these demand of an answer does not hold for the words beside a call.
	demands := validators.All(validators.Words(20, 0), saysGood, schema.MustFor[order]())
	guard := validators.Final(validators.All(noNumbers, demands))
	for text, passes := range map[string]bool{"Looking up 123-45 now.": false, "<think>It is 123-45.</think>Wait.": false, "Looking it up now.": true, "": true} {
		for _, option := range []middleware.ModelOption{nil, middleware.WithToolCallChecks(), middleware.WithLiveStreaming(nil)} {
			llm := middlewaretest.NewScript(middlewaretest.Reply{Text: text, ToolCalls: []llms.ToolCall{middlewaretest.ToolCall("1", "lookup", "{}")}})
			var streamed strings.Builder
			response, err := middleware.Model(llm, guard, option, retry.WithBestEffort(), retry.WithSalvage()).GenerateContent(t.Context(), question, lookup,
				llms.WithStreamingFunc(func(_ context.Context, chunk []byte) error {
					streamed.Write(chunk)
					return nil
				}))
			if passes {
				expect.NoError(t, err)
				expect.Equal(t, "text", []string{response.Choices[0].Content, streamed.String()}, []string{text, text})
				continue
			}
			expect.Equal(t, "stop", rejection(t, err).Stop, retry.StopFinal)
			expect.Equal(t, "streamed", streamed.String(), "")
		}
	}
}

func TestAGuardedStreamShowsOnlyWhatPassed(t *testing.T) {
	for vendor, want := range map[string][]string{"it is 123-45 and so on": {""}, "it is Acme and so on": {"it is Acme and so on"}} {
		llm := middlewaretest.NewModel(`{"vendor":"` + vendor + `", "currency":"EUR", "total":1}`)
		var shown []string
		for partial := range middleware.Stream[bill](t.Context(), llm, question, retry.WithValidator(validators.Final(noNumbers))) {
			shown = append(shown, partial.Value.Vendor)
		}
		expect.Equal(t, "shown", shown, want)
	}
}

// silent gives no stop reason, as Ollama's client does.
type silent struct{ llms.Model }

func (s silent) GenerateContent(ctx context.Context, messages []llms.MessageContent, options ...llms.CallOption) (*llms.ContentResponse, error) {
	response, err := s.Model.GenerateContent(ctx, messages, options...)
	if err == nil {
		response.Choices[0].StopReason = ""
	}
	return response, err
}

func TestAReplyThatUsedAllItsTokensIsCutOff(t *testing.T) {
	for reply, isCut := range map[*middlewaretest.Reply]bool{
		{Text: "Pay 12", OutputTokens: 8}:     true,
		{Text: "Pay 1250", OutputTokens: 7}:   false,
		{Text: `{"pay":12}`, OutputTokens: 8}: false,
	} {
		llm := middleware.Model(silent{middlewaretest.NewScript(*reply)}, nil, retry.WithMaxRetries(0))
		_, err := llm.Call(t.Context(), "?", llms.WithMaxTokens(8))
		expect.Equal(t, reply.Text, errors.Is(err, retry.ErrRejected), isCut)
	}
}

func TestAnEmptyReplyIsNoAnswer(t *testing.T) {
	for _, v := range []validators.Validator{nil, noNumbers} {
		_, err := middleware.Model(middlewaretest.NewModel("", " \n"), v, retry.WithBestEffort()).Call(t.Context(), "?")
		expect.Error(t, err, "2 attempts", "empty")
	}
	_, err := retry.Do(t.Context(), noNumbers, replying("", ""))
	expect.Error(t, err, "empty")
}

func TestSeveralChoicesCannotBeChecked(t *testing.T) {
	for _, several := range []llms.CallOption{llms.WithN(3), llms.WithCandidateCount(3)} {
		llm := middlewaretest.NewModel(goodOrder)
		_, err := middleware.Model(llm, noNumbers).Call(t.Context(), "?", several)
		expect.Error(t, err, "several choices")
		_, err = middleware.Generate[order](t.Context(), llm, "?", middleware.WithCallOptions(several))
		expect.Error(t, err, "several choices")
		expect.Equal(t, "requests", len(llm.Requests()), 0)
	}
}

func TestACheckThatCannotTakeEffectCostsNothing(t *testing.T) {
	for want, v := range map[string]validators.Validator{
		`did you mean "vendor"?`:  validators.Grounded("Acme", "/total", "/vendro"),
		`has no field "name"`:     validators.Final(validators.Quotes("Acme", "/vendor/name")),
		"must start with a slash": validators.Grounded("Acme", "vendor"),
		"no length is from":       validators.Sequence(noNumbers, validators.Words(5, 2)),
	} {
		llm := middlewaretest.NewModel(strongBill)
		_, err := middleware.Generate[bill](t.Context(), llm, "?", retry.WithValidator(v))
		expect.Error(t, err, want)
		expect.Equal(t, "requests", len(llm.Requests()), 0)
	}
}

type seeThrough struct{ llms.Model }

func (d seeThrough) Unwrap() llms.Model { return d.Model }

func TestAJudgeMayBeTheWrappedModelItself(t *testing.T) {
	for _, decorate := range []func(llms.Model) llms.Model{
		func(llm llms.Model) llms.Model { return llm },
		func(llm llms.Model) llms.Model { return seeThrough{llm} },
		func(llm llms.Model) llms.Model { return struct{ llms.Model }{llm} },
	} {
		client := middlewaretest.NewModel(goodOrder, `{"reason":"It is fine.","score":1}`)
		llm := middleware.Model(client, schema.MustFor[order](), middleware.WithCallOptions(llms.WithSeed(7)))
		got, err := middleware.Model(llm, middleware.Judge(decorate(llm), "fine", "It is fine.", 0.5)).Call(t.Context(), "?")
		expect.NoError(t, err)
		expect.Equal(t, "answer", got, goodOrder)
		asked := client.Requests()[1]
		expect.Lacks(t, asked.Text(), schema.MustFor[order]().Instruction())
		expect.Equal(t, "seed", asked.Options.Seed, 7)
	}
}

func TestBestEffortTakesTheAttemptThatGotFurther(t *testing.T) {
	has := func(word string) validators.Validator { return validators.Match(regexp.MustCompile(word), word) }
	for _, options := range [][]middleware.ModelOption{
		{retry.WithValidator(validators.Sequence(has("a"), has("b"), has("c")))},
		{retry.WithValidator(validators.Sequence(validators.Sequence(has("a"), has("b")), has("c")))},
		{retry.WithValidator(has("a")), retry.WithValidator(validators.Sequence(has("b"), has("c")))},
	} {
		for _, replies := range [][]string{{"x", "a", "ab"}, {"ab", "a", "x"}, {"a", "ab", "x"}} {
			llm := middleware.Model(middlewaretest.NewModel(replies...), nil, append(options, retry.WithBestEffort(), retry.WithMaxRetries(2))...)
			got, err := llm.Call(t.Context(), "?")
			expect.NoError(t, err)
			expect.Equal(t, "answer", got, "ab")
		}
	}
}

func TestACopiedBackslashDoesNotBecomeAControlCharacter(t *testing.T) {
	for _, c := range []struct{ prompt, first, want string }{
		{`It is in docs\tom now.`, `"docs\tom"`, `docs\tom`},
		{`It is "old\notes\ann".`, `"old\notes\\ann"`, `old\notes\ann`},
		{`It is {"path": "docs\\tom"}.`, `"docs\tom"`, `docs\tom`},
		{`It is {"text": "one\ntwo"}.`, `"one\ntwo"`, "one\ntwo"},
		{"It is docs\ttom, not old\\notes.", `"docs\ttom"`, "docs\ttom"},
		{`It is in a\u1234b now.`, `"a\u1234b"`, `a\u1234b`},
		{`It is in users\u0042.`, `"users\u0042"`, `users\u0042`},
		{`It is {"text": "a\u1234b"}.`, `"a\u1234b"`, "a\u1234b"},
		{`It is caf\u00e9 or X\u624b\u673a.`, `"caf\u00e9 X\u624b\u673a"`, "café X手机"},
		{`End each line with \n.`, `"one\ntwo"`, "one\ntwo"},
	} {
		llm := middlewaretest.NewModel(`{"Path":`+c.first+`}`, `{"Path":"`+strings.ReplaceAll(c.want, `\`, `\\`)+`"}`)
		got, err := middleware.Generate[struct{ Path string }](t.Context(), llm, c.prompt)
		expect.NoError(t, err)
		expect.Equal(t, c.prompt, got.Path, c.want)
		expect.Equal(t, "asked again", len(llm.Requests()) == 2, strings.Contains(c.want, `\`))
	}
}

func TestAMisspeltKeysValueIsNotLost(t *testing.T) {
	type memo struct {
		From, To, Day string
		Note          string `json:"note,omitempty"`
	}
	const first = `{"From":"a","To":"b","Day":"c","notte":"fragile"}`
	for _, second := range []string{`{"note":null}`, `{"note":null,"notte":null}`, `{"From":"a","To":"b","Day":"c"}`} {
		got, err := middleware.Generate[memo](t.Context(), middlewaretest.NewModel(first, second), "It is fragile.")
		if err == nil {
			t.Errorf("after %s, got %+v and no error", second, got)
		}
		_, err = middleware.Generate[memo](t.Context(), middlewaretest.NewModel(first, second), "There is no remark.")
		expect.NoError(t, err)
	}
	got, err := middleware.Generate[memo](t.Context(), middlewaretest.NewModel(first, `{"note":"fragile"}`), "It is fragile.")
	expect.NoError(t, err)
	expect.Equal(t, "note", got.Note, "fragile")
}

// twice sends a second choice unasked.
type twice struct{ llms.Model }

func (m twice) GenerateContent(ctx context.Context, messages []llms.MessageContent, options ...llms.CallOption) (*llms.ContentResponse, error) {
	response, err := m.Model.GenerateContent(ctx, messages, options...)
	if err == nil {
		response.Choices = append(response.Choices, &llms.ContentChoice{Content: "It is 123-45."})
	}
	return response, err
}

func TestAChoiceThatNoGuardSawIsNotDelivered(t *testing.T) {
	llm := twice{middlewaretest.NewScript(middlewaretest.Reply{ToolCalls: []llms.ToolCall{middlewaretest.ToolCall("1", "lookup", "{}")}})}
	response, err := middleware.Model(llm, validators.Final(noNumbers)).GenerateContent(t.Context(), question)
	expect.NoError(t, err)
	expect.Equal(t, "choices and calls", []int{len(response.Choices), len(response.Choices[0].ToolCalls)}, []int{1, 1})
}

type stocked struct{ SKU string }

func (stocked) Validate() error { return fmt.Errorf("look it up: %w", syscall.ECONNREFUSED) }

func TestAnOutageInATypesOwnCheckEndsTheCall(t *testing.T) {
	llm := middlewaretest.NewModel(`[{"SKU":"A1"}]`)
	_, err := middleware.Generate[[]stocked](t.Context(), llm, "?")
	expect.Equal(t, "cause and requests", []any{errors.Is(err, syscall.ECONNREFUSED), len(llm.Requests())}, []any{true, 1})
}

func TestAToolGetsNoTabInACopiedPath(t *testing.T) {
	var opened []string
	open := middleware.NewTool("open", "", func(_ context.Context, file struct{ Path string }) (string, error) {
		opened = append(opened, file.Path)
		return "", nil
	})
	ctx := middleware.WithConversation(t.Context(), []llms.MessageContent{llms.TextParts(llms.ChatMessageTypeHuman, `Open docs\tom.`)})
	for _, arguments := range []string{`{"Path":"docs\tom"}`, `{"Path":"docs\\tom"}`} {
		_, _, err := middleware.CallTool(ctx, open, arguments)
		expect.NoError(t, err)
	}
	expect.Equal(t, "opened", opened, []string{`docs\tom`})
}
