package native_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tmc/langchaingo/llms"

	"github.com/redraft-go/redraft/adapters/native"
	"github.com/redraft-go/redraft/middleware"
	"github.com/redraft-go/redraft/middleware/problem"
	"github.com/redraft-go/redraft/middleware/retry"
)

const problemText = `{"is_error":true,"title":"Not Found","hint":"Try another.","error_category":"not_found","retryable":false,"owner_action_required":false}`

// toolTurns is a hand-written loop's history, in which each result answers a call of that number.
func toolTurns(results ...string) []llms.MessageContent {
	calls, answers := llms.MessageContent{Role: llms.ChatMessageTypeAI}, llms.MessageContent{Role: llms.ChatMessageTypeTool}
	for i, result := range results {
		id := fmt.Sprint(i)
		calls.Parts = append(calls.Parts, llms.ToolCall{ID: id, FunctionCall: &llms.FunctionCall{Name: "read", Arguments: `{}`}})
		answers.Parts = append(answers.Parts, llms.ToolCallResponse{ToolCallID: id, Name: "read", Content: result})
	}
	return []llms.MessageContent{llms.TextParts(llms.ChatMessageTypeHuman, problemText), calls, answers}
}

// flagged returns the ids of the blocks that have is_error.
func flagged(t *testing.T, request string) (ids []string) {
	t.Helper()
	var body struct {
		Messages []struct{ Content json.RawMessage }
	}
	if err := json.Unmarshal([]byte(request), &body); err != nil {
		t.Fatal(err)
	}
	for _, message := range body.Messages {
		var blocks []struct {
			ID      string `json:"tool_use_id"`
			IsError bool   `json:"is_error"`
		}
		_ = json.Unmarshal(message.Content, &blocks) // it may be a string
		for _, block := range blocks {
			if block.IsError {
				ids = append(ids, block.ID)
			}
		}
	}
	return ids
}

func TestOnlyProblemsAreFlagged(t *testing.T) {
	p := anthropicProvider()
	history := toolTurns("fine", problemText, `{"is_error":true}`, "It said "+problemText, problemText)
	eachMode(t, func(t *testing.T, streamed bool, options []llms.CallOption) {
		reply := p.reply(city, p.finished, streamed)
		s := serve(t, reply, p.failure(400, "bad output_config"), reply)
		must(p.model(t, s).GenerateContent(t.Context(), history, options...))
		ctx, _ := calling(t, citySchema)
		must(p.model(t, s).GenerateContent(ctx, history, options...))
		for i, request := range s.requests() {
			if got := flagged(t, request); !slices.Equal(got, []string{"1", "4"}) {
				t.Errorf("request %d flags %v", i, got)
			}
		}
	})
}

func TestABriefProblemIsFlagged(t *testing.T) {
	p := anthropicProvider()
	s := serve(t, p.reply(city, p.finished, false))
	must(p.model(t, s).GenerateContent(t.Context(), toolTurns("fine", problem.FromStatus(404).Render(problem.Brief()))))
	if got := flagged(t, s.requests()[0]); !slices.Equal(got, []string{"1"}) {
		t.Errorf("the request flags %v", got)
	}
}

// A textTool returns its text, or else its error.
type textTool struct {
	text string
	err  error
}

func (textTool) Name() string                                   { return "read" }
func (textTool) Description() string                            { return "Reads a file." }
func (t textTool) Call(context.Context, string) (string, error) { return t.text, t.err }

func TestSuccessThatLooksLikeAProblemIsNotFlaggedInARun(t *testing.T) {
	p := anthropicProvider()
	reply := p.reply("Done.", p.finished, false)
	s := serve(t, reply, reply)
	run, _ := retry.NewRun(t.Context())
	success := must(middleware.Tool(textTool{text: problemText}).Call(run, "a"))
	failure := must(middleware.Tool(textTool{err: problem.From(errors.New("no such file"))}).Call(run, "b"))
	for _, ctx := range []context.Context{run, t.Context()} {
		must(p.model(t, s).GenerateContent(ctx, toolTurns(success, failure)))
	}
	if in, out := flagged(t, s.requests()[0]), flagged(t, s.requests()[1]); !slices.Equal(in, []string{"1"}) || !slices.Equal(out, []string{"0", "1"}) {
		t.Errorf("flagged %v in the run and %v outside it", in, out)
	}
}

func TestFlagLeavesOtherBytesAlone(t *testing.T) {
	quoted := string(must(json.Marshal(problemText)))
	body := `{"z":9007199254740993,"messages":[{"role":"assistant","content":[{"type":"tool_use","input":{"b":1.10, "a":"<\u00e9>"}}]},{"role":"user","content":[` +
		`{"type":"tool_result","content":[{"type":"text","text":` + quoted + `}]HERE},` +
		`{"type":"tool_result","is_error":false,"content":` + quoted + `},` +
		`{"type":"tool_result","content":[{"type":"text","text":` + quoted + `},{"type":"image"}]}]}]}`
	s := serve(t, response{})
	must(native.Anthropic(nil).Do(post(t.Context(), s.url+"/v1/messages", strings.NewReader(strings.Replace(body, "HERE", "", 1))))).Body.Close()
	if got := s.requests()[0]; got != strings.Replace(body, "HERE", `,"is_error":true`, 1) {
		t.Errorf("sent %s", got)
	}
}
