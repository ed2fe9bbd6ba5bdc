package middleware

import (
	"context"
	"regexp"
	"slices"

	"github.com/tmc/langchaingo/llms"

	"github.com/redraft-go/redraft/internal/effect"
	"github.com/redraft-go/redraft/internal/scope"
)

// toolRequest says what the latest response calls only because it was re-asked.
// Outside a run nothing says that a tool is idempotent, so none is taken to be.
func (x *exchange) toolRequest(ctx context.Context) effect.Request {
	last := len(x.responses) - 1
	if last == 0 && !x.resumed {
		return effect.Request{}
	}
	request := effect.Request{Idempotent: scope.Of(ctx).Memory.Idempotent}
	for _, m := range slices.Backward(x.messages) {
		request.Ran = append(request.Ran, x.toolsCalled(m)...)
		if fromUser(m) {
			break
		}
	}
	// What the first reply asked for was the model's own choice.
	var chosen []string
	if !x.resumed {
		chosen = x.toolsCalled(x.responses[0].AssistantMessage())
	}
	asked := x.toolsCalled(x.responses[last].AssistantMessage())
	request.Asked = slices.DeleteFunc(asked, func(tool string) bool { return effect.Among(chosen, tool) })
	return request
}

var reActAction = regexp.MustCompile(`(?i)Action:\s*(.+?)\s*Action\s+Input:`)

func (x *exchange) toolsCalled(m llms.MessageContent) []string {
	var names []string
	for _, part := range m.Parts {
		if call, ok := part.(llms.ToolCall); ok && call.FunctionCall != nil {
			names = append(names, call.FunctionCall.Name)
		}
		if text, ok := part.(llms.TextContent); ok && x.reAct {
			for _, action := range reActAction.FindAllStringSubmatch(text.Text, -1) {
				names = append(names, action[1])
			}
		}
	}
	return names
}

func toolsByCallID(messages []llms.MessageContent) map[string]string {
	tools := map[string]string{}
	for _, message := range messages {
		for _, part := range message.Parts {
			if call, ok := part.(llms.ToolCall); ok && call.FunctionCall != nil {
				tools[call.ID] = call.FunctionCall.Name
			}
		}
	}
	return tools
}
