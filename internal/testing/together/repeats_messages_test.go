package together_test

import (
	"errors"
	"testing"

	"github.com/tmc/langchaingo/llms"

	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/middleware"
	"github.com/redraft-go/redraft/middleware/middlewaretest"
	"github.com/redraft-go/redraft/middleware/retry"
)

// isHeldBack reports whether the guard against repeats rejected the last reply to some messages.
func isHeldBack(t *testing.T, llm llms.Model, messages []llms.MessageContent, opts ...llms.CallOption) bool {
	t.Helper()
	_, err := llm.GenerateContent(t.Context(), messages, opts...)
	if err != nil {
		expect.Error(t, err, "repeated_side_effect")
	}
	return err != nil
}

func message(role llms.ChatMessageType, parts ...llms.ContentPart) llms.MessageContent {
	return llms.MessageContent{Role: role, Parts: parts}
}

func TestTheGuardPairsEachResultWithItsCall(t *testing.T) {
	call := func(id, tool string) llms.ContentPart { return middlewaretest.ToolCall(id, tool, "{}") }
	result := func(id, tool, text string) llms.ContentPart {
		return llms.ToolCallResponse{ToolCallID: id, Name: tool, Content: text}
	}
	type parts = []llms.ContentPart
	const reActText = "Action: pay\nAction Input: {}\nObservation: paid"
	for name, c := range map[string]struct {
		calls, results parts
		isHeldBack     bool
	}{
		"by id, pay failed":                 {parts{call("1", "look"), call("2", "pay")}, parts{result("2", "", noBirch), result("1", "", "seen")}, false},
		"by id, pay ran":                    {parts{call("1", "look"), call("2", "pay")}, parts{result("2", "", "paid"), result("1", "", noBirch)}, true},
		"by name, pay failed":               {parts{call("", "look"), call("", "pay")}, parts{result("", "pay", noBirch), result("", "look", "seen")}, false},
		"by order, pay failed":              {parts{call("", "look"), call("", "pay")}, parts{result("", "", "seen"), result("", "", noBirch)}, false},
		"by order, after an empty one":      {parts{call("", "look"), call("", "pay")}, parts{result("", "", ""), result("", "", noBirch)}, false},
		"a call with no result":             {parts{call("1", "pay"), call("2", "look")}, parts{result("2", "look", "seen")}, true},
		"a result with no call":             {parts{llms.TextPart("I will pay.")}, parts{result("", "pay", "paid")}, true},
		"a call of no function":             {parts{llms.ToolCall{ID: "1"}, call("2", "look")}, parts{result("2", "look", "seen")}, false},
		"text that looks like a ReAct step": {parts{llms.TextPart(reActText), call("1", "look")}, parts{result("1", "look", "seen")}, false},
	} {
		// Some apps send the results in a turn of the user's, which starts no new task.
		for _, role := range []llms.ChatMessageType{llms.ChatMessageTypeTool, llms.ChatMessageTypeHuman} {
			messages := []llms.MessageContent{
				llms.TextParts(llms.ChatMessageTypeHuman, "Pay."), message(llms.ChatMessageTypeAI, c.calls...), message(role, c.results...),
			}
			llm := middlewaretest.NewScript(middlewaretest.Reply{Text: "not yet"}, paysAgain)
			expect.Equal(t, name, isHeldBack(t, middleware.Model(llm, notYet), messages), c.isHeldBack)
		}
	}
}

var paysAgain = middlewaretest.Reply{ToolCalls: []llms.ToolCall{middlewaretest.ToolCall("new", "pay", "{}")}}

var afterPaying = []llms.MessageContent{
	llms.TextParts(llms.ChatMessageTypeHuman, "Pay."),
	message(llms.ChatMessageTypeAI, middlewaretest.ToolCall("1", "pay", "{}")),
	message(llms.ChatMessageTypeTool, llms.ToolCallResponse{ToolCallID: "1", Name: "pay", Content: "paid"}),
}

func TestNoReplyOfAResumedCallIsTheModelsOwnChoice(t *testing.T) {
	_, err := middleware.Model(middlewaretest.NewModel("not yet"), notYet, retry.WithMaxRetries(0)).GenerateContent(t.Context(), afterPaying)
	var rejected *retry.RejectedError
	if !errors.As(err, &rejected) {
		t.Fatalf("got %v, want a rejection", err)
	}
	resumed := middleware.Model(middlewaretest.NewScript(paysAgain), notYet, retry.WithResume(rejected.Report))
	expect.Equal(t, "held back", isHeldBack(t, resumed, afterPaying), true)
}

func TestOnlyAReActAgentsTextIsReadForCalls(t *testing.T) {
	llm := middlewaretest.NewModel("not yet", "I did this:\nAction: pay\nAction Input: {}")
	expect.Equal(t, "held back", isHeldBack(t, middleware.Model(llm, notYet), afterPaying), false)
}

func TestTheGuardReadsAReActAgentsSteps(t *testing.T) {
	const (
		steps   = "Pay Ann and Bob.\nAction: pay\nAction Input: Ann Lee\nObservation: paid\nThought:"
		paysBob = "Action: pay\nAction Input: Bob"
	)
	cut := func(text string) middlewaretest.Reply { return middlewaretest.Reply{Text: text, StopReason: "length"} }
	for name, c := range map[string]struct {
		first      middlewaretest.Reply
		isHeldBack bool
	}{
		"after an answer":                      {middlewaretest.Reply{Text: "Final Answer: not yet"}, true},
		"after an answer that tells of a step": {middlewaretest.Reply{Text: paysBob + "\nFinal Answer: not yet"}, true},
		"after a new step that was cut off":    {cut("Action: pay\nAction Input: Bo"), false},
		"after a past step that was cut off":   {cut("Action: pay\nAction Input: Ann L"), true},
	} {
		llm := middleware.Model(middlewaretest.NewScript(c.first, middlewaretest.Reply{Text: paysBob}), notYet)
		messages := []llms.MessageContent{llms.TextParts(llms.ChatMessageTypeHuman, steps)}
		expect.Equal(t, name, isHeldBack(t, llm, messages, llms.WithStopWords([]string{"\nObservation:"})), c.isHeldBack)
	}
}
