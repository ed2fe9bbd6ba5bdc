package middleware

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/tmc/langchaingo/llms"

	"github.com/redraft-go/redraft/internal/effect"
	"github.com/redraft-go/redraft/validators"
)

// repeatedSideEffects returns a failure for each tool that the latest response
// would run again only because it was re-asked. Outside a run nothing says that
// a tool is idempotent, so none is taken to be.
func (x *exchange) repeatedSideEffects(ctx context.Context) []validators.Failure {
	last := len(x.responses) - 1
	if last == 0 {
		return nil
	}
	// What the first reply asked for was the model's own choice.
	chosen := x.toolsCalled(x.responses[0].AssistantMessage())
	var ran []string
	for _, m := range slices.Backward(x.messages) {
		if ran = append(ran, x.toolsCalled(m)...); fromUser(m) {
			break
		}
	}
	var failures []validators.Failure
	for _, name := range slices.Compact(x.toolsCalled(x.responses[last].AssistantMessage())) {
		if slices.Contains(ran, name) && !slices.Contains(chosen, name) && !runFrom(ctx).knowsIdempotent(name) {
			failures = append(failures, effect.RepeatedFailure(name))
		}
	}
	return failures
}

var reActAction = regexp.MustCompile(`(?i)Action:\s*(.+?)\s*Action\s+Input:`)

// toolsCalled returns the names in lower case, since an executor ignores case.
func (x *exchange) toolsCalled(m llms.MessageContent) []string {
	var names []string
	for _, part := range m.Parts {
		if call, ok := part.(llms.ToolCall); ok && call.FunctionCall != nil {
			names = append(names, strings.ToLower(call.FunctionCall.Name))
		}
		if text, ok := part.(llms.TextContent); ok && x.reAct {
			for _, action := range reActAction.FindAllStringSubmatch(text.Text, -1) {
				names = append(names, strings.ToLower(action[1]))
			}
		}
	}
	return names
}
