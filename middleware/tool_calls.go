package middleware

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/tmc/langchaingo/llms"
	"github.com/tmc/langchaingo/tools"

	"github.com/redraft-go/redraft/internal/chat"
	"github.com/redraft-go/redraft/internal/exchange"
	"github.com/redraft-go/redraft/internal/journal"
	"github.com/redraft-go/redraft/internal/lcclient"
	"github.com/redraft-go/redraft/internal/scope"
)

// CallTools runs a response's tool calls, in order, each as CallTool would with the
// tool of its name. It returns one result message for each, to append after
// response.AssistantMessage(), and none if the response has no calls. A failure
// or an unknown name gives a problem as that call's result. So does a call that the
// response holds twice, unless its tool is Idempotent, and each call after a refused one.
//
// After an error, which is one that CallTool returns, no further call is made.
// The results so far come back with it, so that none has to be run again.
func CallTools(ctx context.Context, ts []tools.Tool, response *llms.ContentResponse) ([]llms.MessageContent, error) {
	if slices.Contains(ts, nil) {
		return nil, errors.New("redraft: CallTools: a tool is nil")
	}
	offered := make([]chat.Tool, len(ts))
	for i, t := range ts {
		offered[i].Name = t.Name()
	}
	inner := scope.Of(ctx)
	inner.Journal, inner.Reply = cmp.Or(inner.Journal, &journal.Journal{}), &journal.Reply{}
	ctx = inner.In(ctx)

	var results []llms.MessageContent
	for _, call := range lcclient.CallsOf(response) {
		result := llms.ToolCallResponse{ToolCallID: call.ID, Name: call.Name}
		if at := chat.FindTool(offered, call.Name); at < 0 {
			result.Content = exchange.UnknownTool(call.Name, offered).Render()
		} else {
			var err error
			result.Content, _, err = CallTool(ctx, ts[at], call.Arguments)
			if err != nil {
				return results, err
			}
		}
		results = append(results, llms.MessageContent{Role: llms.ChatMessageTypeTool, Parts: []llms.ContentPart{result}})
	}
	return results, nil
}
