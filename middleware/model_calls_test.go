package middleware_test

import (
	"context"
	"encoding/json"
	"strings"
	"testing"

	"github.com/tmc/langchaingo/llms"
	"github.com/tmc/langchaingo/tools"

	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/internal/testing/loopback"
	"github.com/redraft-go/redraft/middleware"
	"github.com/redraft-go/redraft/middleware/middlewaretest"
	"github.com/redraft-go/redraft/middleware/problem"
	"github.com/redraft-go/redraft/middleware/retry"
	"github.com/redraft-go/redraft/schema"
)

type transfer struct {
	To     string `json:"to"`
	Amount int    `json:"amount" jsonschema:"minimum=1"`
	Memo   string `json:"memo,omitempty" jsonschema:"maxLength=8"`
}

var bank = []tools.Tool{
	middleware.NewTool("pay", "Pays.", func(_ context.Context, t transfer) (string, error) { return "paid " + t.To, nil }),
	middleware.NewTool("balance", "Tells the balance.", func(context.Context, struct{}) (string, error) { return "7", nil }),
}

var (
	offerBank = llms.WithTools([]llms.Tool{middleware.Definition(bank[0]), middleware.Definition(bank[1])})
	askToPay  = []llms.MessageContent{llms.TextParts(llms.ChatMessageTypeHuman, "Pay Ann and Bob.")}
)

// calls makes a reply of texts such as "id name arguments".
func calls(lines ...string) loopback.Reply {
	var reply loopback.Reply
	for _, line := range lines {
		parts := strings.SplitN(line, " ", 3)
		reply.Calls = append(reply.Calls, loopback.Call{ID: parts[0], Name: parts[1], Arguments: parts[2]})
	}
	return reply
}

// callsIn lists a response's calls in that form, with the keys of the arguments sorted.
func callsIn(t *testing.T, response *llms.ContentResponse) (lines []string) {
	for _, part := range response.AssistantMessage().Parts {
		if call, ok := part.(llms.ToolCall); ok {
			var arguments any
			expect.NoError(t, json.Unmarshal([]byte(call.FunctionCall.Arguments), &arguments))
			sorted, _ := json.Marshal(arguments)
			lines = append(lines, call.ID+" "+call.FunctionCall.Name+" "+string(sorted))
		}
	}
	return lines
}

func TestToolCallsAreRepairedCheckedAndMended(t *testing.T) {
	const ann, badBob, bob = `a pay {"amount":5,"to":"Ann"}`, `b pay {"amount":0,"memo":"rent","to":"Bob"}`, `b pay {"amount":9,"memo":"rent","to":"Bob"}`
	text := func(s string) loopback.Reply { return loopback.Reply{Text: s} }
	for name, c := range map[string]struct {
		replies  []loopback.Reply
		want     []string
		feedback string
	}{
		"good calls pass":       {[]loopback.Reply{calls(ann, bob)}, []string{ann, bob}, ""},
		"repaired with no ask":  {[]loopback.Reply{calls(`a PAY {"to":"Ann","amount":"5"}`)}, []string{ann}, ""},
		"the failed one again":  {[]loopback.Reply{calls(ann, badBob), calls(`x pay {"to":"Bob","amount":9,"memo":"rent"}`)}, []string{ann, bob}, "pay #2 /amount (minimum)"},
		"only the failed field": {[]loopback.Reply{calls(ann, badBob), calls(`x pay {"amount":9}`)}, []string{ann, bob}, "are kept"},
		"the whole batch again, reworded": {
			[]loopback.Reply{calls(badBob, ann), calls(`x pay {"to":"Ann","amount":5,"memo":"hi"}`, `y pay {"to":"Bob","amount":9,"memo":"rent"}`)},
			[]string{bob, ann}, "did not run",
		},
		"by pointer, as text":   {[]loopback.Reply{calls(ann, badBob), text(`{"/amount":9}`)}, []string{ann, bob}, ""},
		"whole, as fenced text": {[]loopback.Reply{calls(badBob), text("```json\n{\"to\":\"Bob\",\"amount\":9,\"memo\":\"rent\"}\n```")}, []string{bob}, ""},
		"a bad optional one is left out": {
			[]loopback.Reply{calls(`a pay {"to":"Ann","amount":5,"memo":"far too long"}`), calls(`x pay {"to":"Ann","amount":5}`)}, []string{ann}, "",
		},
		"an unknown name":     {[]loopback.Reply{calls(ann, `b send {"to":"Bob"}`), calls(bob)}, []string{ann, bob}, `one of "pay", "balance"`},
		"another tool first":  {[]loopback.Reply{calls(badBob), calls(`x balance {}`)}, []string{`b balance {}`}, ""},
		"declined":            {[]loopback.Reply{calls(ann, badBob), text("I do not know Bob's amount.")}, []string{ann}, ""},
		"written as JSON":     {[]loopback.Reply{text(`{"name":"pay","arguments":{"to":"Ann","amount":5}}`), calls(ann)}, []string{ann}, "tool_call_as_text"},
		"written in tags":     {[]loopback.Reply{text("On it.\n<tool_call>\n{\"name\": \"pay\", \"argu"), calls(ann)}, []string{ann}, "tool_call_as_text"},
		"written after words": {[]loopback.Reply{text("I will call:\n```json\n[{'name':'pay','parameters':{}}]\n```"), calls(ann)}, []string{ann}, "tool_call_as_text"},
		"written as code":     {[]loopback.Reply{text(`pay(to="Ann", amount=5)`), calls(ann)}, []string{ann}, "tool_call_as_text"},
		"only talked about":   {[]loopback.Reply{text(`Send {"name":"pay","arguments":{}} to the API, or use pay(to="x").`)}, nil, ""},
	} {
		for _, provider := range []loopback.Provider{loopback.OpenAI, loopback.Anthropic} {
			t.Run(name+"/"+string(provider), func(t *testing.T) {
				server := loopback.Script(t, provider, c.replies...)
				llm := middleware.Model(server.Client(t), nil, middleware.WithToolCallChecks())
				response, err := llm.GenerateContent(t.Context(), askToPay, offerBank)
				expect.NoError(t, err)
				expect.Equal(t, "calls", callsIn(t, response), c.want)
				requests := server.Requests()
				expect.Equal(t, "requests", len(requests), len(c.replies))
				if len(requests) > 1 {
					quoted, _ := json.Marshal(c.feedback)
					expect.Contains(t, requests[1].Body, opening, strings.Trim(string(quoted), `"`), `"tools"`)
					expect.Lacks(t, requests[1].Body, `"tool_calls":`, `"tool_use"`)
				}
			})
		}
	}
}

func TestMendedCallKeepsItsSignedThinkingAndSumsUsage(t *testing.T) {
	first := calls(`a pay {"to":"Ann","amount":0}`)
	first.Thinking = "first"
	second := calls(`x pay {"to":"Ann","amount":5}`)
	second.Thinking = "second"
	llm := middleware.Model(loopback.Script(t, loopback.Anthropic, first, second).Client(t), nil, middleware.WithToolCallChecks())
	response, err := llm.GenerateContent(t.Context(), askToPay, offerBank)
	expect.NoError(t, err)
	parts := response.AssistantMessage().Parts
	expect.Equal(t, "parts", len(parts), 2)
	expect.Equal(t, "signature", parts[0].(llms.ThinkingContent).Signature, "signed:first")
	expect.Equal(t, "tokens", response.Choices[0].GenerationInfo["OutputTokens"], any(2*loopback.OutputTokens))
}

func TestCallsThatStayBadNeverReachTheApp(t *testing.T) {
	ask := func(opts ...middleware.ModelOption) (*llms.ContentResponse, string, error) {
		// The second reply only repeats the good call, which must not fill the bad one's place.
		server := loopback.Script(t, loopback.OpenAI,
			calls(`a pay {"to":"Ann","amount":5}`, `b pay {"to":"Bob","amount":0}`), calls(`x pay {"to":"Ann","amount":5}`))
		var streamed string
		llm := middleware.Model(server.Client(t), nil, append(opts, middleware.WithToolCallChecks())...)
		response, err := llm.GenerateContent(t.Context(), askToPay, offerBank, llms.WithStreamingFunc(func(_ context.Context, chunk []byte) error {
			streamed += string(chunk)
			return nil
		}))
		return response, streamed, err
	}
	_, streamed, err := ask(retry.WithBestEffort())
	failure := rejection(t, err).Attempts[1].Verdict.Failures[0]
	expect.Equal(t, "failure", failure.Rule+failure.Path, "pay/amount")
	expect.Equal(t, "streamed", streamed, "")

	response, streamed, err := ask(retry.WithSalvage())
	expect.NoError(t, err)
	expect.Equal(t, "salvaged", callsIn(t, response), []string{`a pay {"amount":5,"to":"Ann"}`})
	expect.Lacks(t, streamed, "Bob")
}

func TestAnAnswerInTheShapeOfACallPassesIfItsSchemaAsksForOne(t *testing.T) {
	type plan struct {
		Name      string         `json:"name"`
		Arguments map[string]any `json:"arguments"`
	}
	llm := middleware.Model(middlewaretest.NewModel(`{"name":"pay","arguments":{}}`), schema.MustFor[plan](), middleware.WithToolCallChecks())
	_, err := llm.GenerateContent(t.Context(), askToPay, offerBank)
	expect.NoError(t, err)
}

func TestToolWhoseSchemaIsBrokenIsAnError(t *testing.T) {
	server := loopback.Script(t, loopback.OpenAI, calls(`a pay {}`))
	broken := llms.Tool{Type: "function", Function: &llms.FunctionDefinition{Name: "pay", Parameters: map[string]any{"type": "thing"}}}
	_, err := middleware.Model(server.Client(t), nil, middleware.WithToolCallChecks()).GenerateContent(t.Context(), askToPay, llms.WithTools([]llms.Tool{broken}))
	expect.Error(t, err, `the tool "pay"`)
}

func TestCallToolsAnswersEveryCall(t *testing.T) {
	server := loopback.Script(t, loopback.Anthropic, calls(`a pay {"to":"Ann","amount":5}`, `b send {}`, `c pay {"to":"Bob"}`))
	response, err := server.Client(t).GenerateContent(t.Context(), askToPay)
	expect.NoError(t, err)
	results, err := middleware.CallTools(t.Context(), bank, response)
	expect.NoError(t, err)
	expect.Equal(t, "results", len(results), 3)
	for i, want := range []string{"a paid Ann", "pay, balance", "invalid_input"} {
		result := results[i].Parts[0].(llms.ToolCallResponse)
		expect.Contains(t, result.ToolCallID+" "+result.Content, want)
	}
}

func TestWhatAPastCallDidDecidesWhetherItMayBeMadeAgain(t *testing.T) {
	const arguments = `{"to":"Ann","amount":5}`
	unknown := problem.New(problem.Timeout, "", "")
	unknown.MayHaveRun = true
	asTool := llms.ContentChoice{ToolCalls: []llms.ToolCall{middlewaretest.ToolCall("2", "pay", arguments)}}
	asLegacy := llms.ContentChoice{FuncCall: &llms.FunctionCall{Name: "pay", Arguments: arguments}}
	for result, told := range map[string]string{
		"paid":           "has already run",
		"":               "has already run",
		unknown.Render(): "may have taken effect",
		problem.New(problem.InvalidInput, "", "").Render(): "",
		problem.New(problem.RateLimit, "", "").Render():    "",
	} {
		for _, again := range []llms.ContentChoice{asTool, asLegacy} {
			messages := append(askToPay[:1:1],
				llms.MessageContent{Role: llms.ChatMessageTypeAI, Parts: []llms.ContentPart{middlewaretest.ToolCall("1", "pay", arguments)}},
				llms.MessageContent{Role: llms.ChatMessageTypeTool, Parts: []llms.ContentPart{llms.ToolCallResponse{ToolCallID: "1", Content: result}}})
			_, err := middleware.Model(&choosing{{Content: "bad"}, again}, saysGood).GenerateContent(t.Context(), messages)
			if told == "" {
				expect.NoError(t, err)
			} else {
				expect.Contains(t, rejection(t, err).Attempts[1].Verdict.Failures[0].Hint, told)
			}
		}
	}
}

// choosing is a model that gives each choice in turn.
type choosing []llms.ContentChoice

func (c *choosing) GenerateContent(context.Context, []llms.MessageContent, ...llms.CallOption) (*llms.ContentResponse, error) {
	next := &(*c)[0]
	*c = (*c)[1:]
	return &llms.ContentResponse{Choices: []*llms.ContentChoice{next}}, nil
}

func (c *choosing) Call(ctx context.Context, prompt string, options ...llms.CallOption) (string, error) {
	return llms.GenerateFromSinglePrompt(ctx, c, prompt, options...)
}
