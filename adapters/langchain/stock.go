package langchain

import (
	"context"
	"regexp"
	"strings"

	"github.com/tmc/langchaingo/agents"
	"github.com/tmc/langchaingo/callbacks"

	"github.com/redraft-go/redraft/internal/lcclient"
	"github.com/redraft-go/redraft/internal/markup"
	"github.com/redraft-go/redraft/internal/unwrap"
	"github.com/redraft-go/redraft/middleware/retry"
	"github.com/redraft-go/redraft/validators"
)

// traits are what the wrappers know of langchaingo's own agents, and of ours.
type traits struct {
	// label comes before the final answer of a ReAct agent.
	label string
	// handler, if set, makes the agent stream to it.
	handler callbacks.Handler
	// takesReasks means that the agent makes turns of the input under reasksKey.
	takesReasks bool
	// systemPrompt and stream are those that the tool agent was built with.
	systemPrompt string
	stream       func(context.Context, []byte) error
}

// traitsOf looks through any decorators to the agent that talks to the model.
func traitsOf(a agents.Agent) traits {
	switch a := unwrap.Innermost(a).(type) {
	case *agents.OneShotZeroAgent:
		return traits{label: "Final Answer:", handler: a.CallbacksHandler}
	case *agents.ConversationalAgent:
		return traits{label: "AI:", handler: a.CallbacksHandler}
	case *agents.OpenAIFunctionsAgent:
		return traits{handler: a.CallbacksHandler}
	case *toolAgent:
		return traits{takesReasks: true, systemPrompt: a.config.systemPrompt, stream: lcclient.CallOptions(a.config.CallOptions).StreamingFunc}
	}
	return traits{}
}

// statement returns the text that states the schema to a chain, or to its agent if it has one.
func (c config) statement(a agents.Agent) string {
	stated, label := c.Statement(), traitsOf(a).label
	switch {
	case stated == "" || a == nil:
		return stated
	case label != "":
		return `For your final answer only, after "` + label + `": ` + stated
	}
	return "For your final answer only, after any tool calls: " + stated
}

// wholeAnswer reads a ReAct agent's answer from the model's text again. The agent
// splits at the last label, even one inside the answer, as in "OpenAI: ...". It
// reports false if the answer stands only in the model's reasoning.
func (t traits) wholeAnswer(parsed, modelText string) (string, bool) {
	if t.label == "" {
		return parsed, true
	}
	start, scanned, inString := -1, 0, false
	for _, at := range regexp.MustCompile(`\b`+regexp.QuoteMeta(t.label)).FindAllStringIndex(modelText, -1) {
		between := modelText[scanned:at[0]]
		inString = start >= 0 && inString != opensString(between)
		// "AI:" is also plain prose, so a second one counts only at the start of a line.
		startsLine := strings.HasSuffix(strings.TrimRight(between, " \t"), "\n")
		if start < 0 || startsLine || !inString && strings.Contains(t.label, " ") {
			start, inString = at[1], false
		}
		scanned = at[1]
	}
	if start < 0 { // the agent took another wording for the label
		start = max(strings.LastIndex(modelText, parsed), 0)
	}
	return strings.TrimSpace(modelText[start:]), !markup.EndsInReasoning(modelText[:start])
}

// opensString reports whether text has an odd number of unescaped double quotes.
func opensString(text string) bool {
	return strings.Count(strings.NewReplacer(`\\`, "", `\"`, "").Replace(text), `"`)%2 == 1
}

// unparsable is the reply for a step that is neither an action nor an answer.
func (t traits) unparsable(modelText string) retry.Answer {
	expected := "a tool call or a final answer, in the format that was given"
	if t.label != "" {
		expected = `either an "Action:" line and an "Action Input:" line, or "` + t.label + `" and then the answer`
	}
	return unreadable(modelText, validators.Failure{Expected: expected})
}

// unreadable is the reply for a text that not even best effort may return.
func unreadable(modelText string, failure validators.Failure) retry.Answer {
	failure.Criterion = validators.Unreadable
	return retry.Answer{Reply: retry.Reply{Output: modelText, Failures: []validators.Failure{failure}}}
}
