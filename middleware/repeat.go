package middleware

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/tmc/langchaingo/llms"

	"github.com/redraft-go/redraft/internal/chat"
	"github.com/redraft-go/redraft/internal/journal"
	"github.com/redraft-go/redraft/internal/scope"
)

// toolRequest sets the latest response's calls against those of the messages.
// Outside a run nothing says that a tool is idempotent, so none is taken to be.
func (x *exchange) toolRequest(ctx context.Context) journal.Request {
	if !slices.Contains(x.reasked, true) {
		return journal.Request{}
	}
	first, latest := x.responses[0], x.responses[len(x.responses)-1]
	if x.reasked[0] {
		first = nil // no reply was the model's own choice
	}
	request := journal.Request{
		Asked:      callsOf(latest),
		Chosen:     callsOf(first),
		Past:       pastUses(x.messages, x.reAct),
		Idempotent: scope.Of(ctx).Memory.Idempotent,
	}
	if x.reAct {
		for _, action := range chat.InReAct(textOf(latest)) {
			request.Asked = append(request.Asked, action.Call)
		}
		request.Chosen = append(request.Chosen, newActions(textOf(first), request.Past)...)
	}
	return request
}

// pastAnAction matches a ReAct reply that has gone on from an action to its result, or to an answer.
var pastAnAction = regexp.MustCompile(`(?i)Observation:|Final Answer ?:|answer is:|(?-i:\bAI:)`)

// newActions returns the actions that a ReAct reply chose. Those in an answer are
// only a recap of what ran, and so is one that was cut off while it copied a past one.
func newActions(reply string, past []chat.Use) []chat.Call {
	if pastAnAction.MatchString(reply) {
		return nil
	}
	var calls []chat.Call
	for _, action := range chat.InReAct(reply) {
		isCopied := func(use chat.Use) bool {
			return chat.SameTool(use.Name, action.Name) && strings.HasPrefix(use.Arguments, action.Arguments)
		}
		if !slices.ContainsFunc(past, isCopied) {
			calls = append(calls, action.Call)
		}
	}
	return calls
}

// pastUses returns the calls since the user last spoke, with their results. A
// ReAct agent's are in the text of that turn.
func pastUses(messages []llms.MessageContent, reAct bool) []chat.Use {
	start := 0
	for i, m := range messages {
		if fromUser(m) && !slices.ContainsFunc(m.Parts, isToolResult) {
			start = i
		}
	}
	var uses []chat.Use
	for _, m := range messages[start:] {
		for _, part := range m.Parts {
			switch part := part.(type) {
			case llms.ToolCall:
				if part.FunctionCall != nil {
					uses = append(uses, chat.Use{Call: callOf(part)})
				}
			case llms.ToolCallResponse:
				uses = withResult(uses, part)
			case llms.TextContent:
				if reAct {
					uses = append(uses, chat.InReAct(part.Text)...)
				}
			}
		}
	}
	return uses
}

// withResult gives a result to the first call that waits for it. A legacy
// function's result may have no call before it, and then stands for one.
func withResult(uses []chat.Use, result llms.ToolCallResponse) []chat.Use {
	at := slices.IndexFunc(uses, func(use chat.Use) bool {
		return use.Result == "" && use.ID == result.ToolCallID && (result.Name == "" || result.Name == use.Name)
	})
	if at < 0 {
		return append(uses, chat.Use{Call: chat.Call{Name: result.Name}, Result: result.Content})
	}
	uses[at].Result = cmp.Or(result.Content, " ") // an empty result must not leave the call waiting
	return uses
}

func isToolResult(part llms.ContentPart) bool {
	_, ok := part.(llms.ToolCallResponse)
	return ok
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
