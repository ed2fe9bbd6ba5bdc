package middleware_test

import (
	"encoding/json"
	"errors"
	"testing"

	"github.com/tmc/langchaingo/llms"

	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/middleware"
	"github.com/redraft-go/redraft/middleware/middlewaretest"
	"github.com/redraft-go/redraft/middleware/retry"
)

func TestAMendOfACallKeepsItsList(t *testing.T) {
	const (
		parameters = `{"type":"object","properties":{"lines":{"type":"array","items":{"properties":{"qty":{"type":"integer","minimum":1}}}}}}`
		first      = `{"lines":[{"sku":"A","qty":1,"sum":5},{"sku":"B","qty":0,"sum":0}]}`
		mended     = `{"lines":[{"sku":"A","qty":1,"sum":5},{"sku":"B","qty":2,"sum":0}]}`
	)
	offered := llms.WithTools([]llms.Tool{{Type: "function", Function: &llms.FunctionDefinition{Name: "order", Parameters: json.RawMessage(parameters)}}})
	ordering := func(arguments string) middlewaretest.Reply {
		return middlewaretest.Reply{ToolCalls: []llms.ToolCall{middlewaretest.ToolCall("1", "order", arguments)}}
	}
	answeredWith := func(answer string) (*llms.ContentResponse, error) {
		llm := middleware.Model(middlewaretest.NewScript(ordering(first), ordering(answer)), nil, middleware.WithToolCallChecks())
		return llm.GenerateContent(t.Context(), []llms.MessageContent{llms.TextParts(llms.ChatMessageTypeHuman, "Order.")}, offered)
	}

	response, err := answeredWith(`{"lines":[{"sku":"B","qty":2}]}`)
	expect.NoError(t, err)
	expect.Equal(t, "arguments", response.Choices[0].ToolCalls[0].FunctionCall.Arguments, mended)

	_, err = answeredWith(`{"lines":[{"sku":"B","qty":2,"sum":14}]}`)
	expect.Error(t, err, "minimum")
}

// No search can show that an image lacks a value, so only a blank may be taken back.
func TestNullRemovesNoValueThatAnImageMayShow(t *testing.T) {
	type receipt struct {
		Shop string `json:"shop"`
		City string `json:"city"`
		Day  string `json:"day,omitempty" jsonschema:"format=date"`
	}
	photo := []llms.MessageContent{{Role: llms.ChatMessageTypeHuman, Parts: []llms.ContentPart{llms.ImageURLPart("data:image/png;base64,AAAA")}}}
	for day, isRejected := range map[string]bool{"3 Mar": true, "": false} {
		llm := middlewaretest.NewModel(`{"shop":"Acme","city":"Oslo","day":"`+day+`"}`, `{"day":null}`)
		_, err := middleware.GenerateContent[receipt](t.Context(), llm, photo)
		expect.Equal(t, "rejected after "+day, errors.Is(err, retry.ErrRejected), isRejected)
	}
}
