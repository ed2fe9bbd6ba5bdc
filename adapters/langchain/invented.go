package langchain

import (
	"slices"
	"strings"

	lcschema "github.com/tmc/langchaingo/schema"

	"github.com/redraft-go/redraft/internal/chat"
	"github.com/redraft-go/redraft/middleware/retry"
	"github.com/redraft-go/redraft/validators"
)

// inventsAStep reports whether the text before a ReAct answer tells of a call that
// was never made, or of a result that no tool gave. A model does that when its
// server ignores the stop word, and the stock agents then take the answer.
// To recap a step that was taken is no invention.
func (p *planning) inventsAStep(beforeAnswer string) bool {
	for _, use := range chat.InReAct(beforeAnswer) {
		wasMade := slices.ContainsFunc(p.steps, func(s lcschema.AgentStep) bool { return chat.SameCall(callOf(s.Action), use.Call) })
		if toolNamed(p.inner, use.Name) != nil && !wasMade {
			return true
		}
	}
	for line := range strings.Lines(beforeAnswer) {
		observed, isObservation := strings.CutPrefix(strings.TrimSpace(line), chat.ObservationLabel)
		wasGiven := func(s lcschema.AgentStep) bool { return strings.Contains(s.Observation, strings.TrimSpace(observed)) }
		if isObservation && !slices.ContainsFunc(p.steps, wasGiven) {
			return true
		}
	}
	return false
}

// inventedStep is the reply for such an answer.
func inventedStep(modelText string) retry.Answer {
	return unreadable(modelText, validators.Failure{
		Expected: "either a call or an answer, not both",
		Hint: `Only a tool writes an "Observation:", and nothing in that reply was run. ` +
			`To call a tool, stop after its "Action Input:" line. Otherwise answer from the results that you were given.`,
	})
}
