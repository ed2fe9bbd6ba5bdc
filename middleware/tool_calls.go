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
// The results so far come back with it. Within a run, give CallTools the same response
// to go on, as after an approval: it makes only the calls that have no result yet.
func CallTools(ctx context.Context, ts []tools.Tool, response *llms.ContentResponse) ([]llms.MessageContent, error) {
	if slices.Contains(ts, nil) {
		return nil, errors.New("redraft: CallTools: a tool is nil")
	}
	offered := make([]chat.Tool, len(ts))
	for i, t := range ts {
		offered[i].Name = t.Name()
	}
	calls := lcclient.CallsOf(response)
	inner := scope.Of(ctx)
	inner.Journal = cmp.Or(inner.Journal, &journal.Journal{})
	reply := inner.Journal.Resume(calls)
	inner.Reply = reply
	ctx = inner.In(ctx)

	var results []llms.MessageContent
	for i, call := range calls {
		if i == len(reply.Results) {
			text, err := callByName(ctx, ts, offered, call)
			if err != nil {
				inner.Journal.Pause(calls, reply)
				return results, err
			}
			reply.Results = append(reply.Results, text)
		}
		result := llms.ToolCallResponse{ToolCallID: call.ID, Name: call.Name, Content: reply.Results[i]}
		results = append(results, llms.MessageContent{Role: llms.ChatMessageTypeTool, Parts: []llms.ContentPart{result}})
	}
	return results, nil
}

func callByName(ctx context.Context, ts []tools.Tool, offered []chat.Tool, call chat.Call) (string, error) {
	at := chat.FindTool(offered, call.Name)
	if at < 0 {
		return exchange.UnknownTool(call.Name, offered).Render(), nil
	}
	text, _, err := CallTool(ctx, ts[at], call.Arguments)
	return text, err
}
