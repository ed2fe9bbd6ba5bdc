package langchain

import (
	"encoding/json"
	"slices"
	"strings"

	lcschema "github.com/tmc/langchaingo/schema"

	"github.com/redraft-go/redraft/internal/chat"
	"github.com/redraft-go/redraft/middleware/retry"
)

// progress is what Agent must remember from one step to the next. An executor
// hands nothing back to an agent but its steps, so it rides at the end of an
// action's log.
type progress struct {
	// Call names the executor's whole call, for the loop to find it paused.
	Call string `json:",omitempty"`
	// Report is set once an attempt was rejected. The steps alone then suffice to resume.
	Report *retry.Report `json:",omitempty"`
	Reasks []reask       `json:",omitempty"`
}

// A reask is feedback that was given after some steps.
type reask struct {
	Step            int
	Output, Message string
	OfAnswer        bool // else it is of a step that could not be taken
}

func (r reask) ask() chat.Ask { return chat.Ask{Output: r.Output, Feedback: r.Message} }

// reasksKey is the input in which the tool agent gets the re-asks, as JSON. As an
// input they pass through any decorator of the user's.
const reasksKey = "redraft:reasks"

// progressMark starts the progress in a log. It is the same in every process, so that saved steps can be resumed.
const progressMark = "\nredraft:progress"

// putProgress adds the progress to the first action's log, if it is needed. A log
// that has the mark already, from a wrapper inside or from the model, always gets
// it. The last mark in a log is therefore this wrapper's own, and cannot be forged.
func putProgress(actions []lcschema.AgentAction, p progress, needed bool) []lcschema.AgentAction {
	actions = slices.Clone(actions)
	encoded, _ := json.Marshal(p) // a report always encodes
	for i, action := range actions {
		if i == 0 && needed || strings.Contains(action.Log, progressMark) {
			actions[i].Log += progressMark + string(encoded)
		}
	}
	return actions
}

// takeProgress returns the steps as the inner agent made them, and the latest progress.
func takeProgress(steps []lcschema.AgentStep) ([]lcschema.AgentStep, progress) {
	steps = slices.Clone(steps)
	var latest progress
	for i, step := range steps {
		log := step.Action.Log
		at := strings.LastIndex(log, progressMark)
		var p progress
		if at >= 0 && json.Unmarshal([]byte(log[at+len(progressMark):]), &p) == nil {
			steps[i].Action.Log, latest = log[:at], p
		}
	}
	return steps, latest
}

// note adds r in place of what it outdates. Feedback on an answer outlasts
// feedback on a step, since the answer is still owed.
func (p *progress) note(r reask) {
	p.Reasks = append(slices.DeleteFunc(p.Reasks, func(old reask) bool {
		return old.Step == r.Step && (r.OfAnswer || !old.OfAnswer)
	}), r)
}

// current returns the feedback that still holds after so many steps: that on the
// last answer, and that on the step now being taken.
func (p *progress) current(steps int) []reask {
	var current []reask
	for _, r := range p.Reasks {
		if r.OfAnswer {
			current = []reask{r}
		} else if r.Step == steps {
			current = append(current, r)
		}
	}
	return current
}

// guardedSteps returns how many of the steps must not be run again: all of them
// once an answer was rejected, else those before the last re-ask.
func (p *progress) guardedSteps(steps int) int {
	guarded := 0
	for _, r := range p.Reasks {
		if r.OfAnswer {
			return steps
		}
		guarded = min(r.Step, steps)
	}
	return guarded
}
