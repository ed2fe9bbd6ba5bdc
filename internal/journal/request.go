package journal

import (
	"slices"

	"github.com/redraft-go/redraft/internal/chat"
)

// A Request sets the calls in a reply to a re-ask against those made before it.
type Request struct {
	Asked []chat.Call
	// Chosen are the calls that the model made, unasked, in the rejected first
	// reply. They never ran, and to make them now repeats nothing.
	Chosen []chat.Call
	// Past are the calls of this task that were handed to tools before the re-ask.
	Past []chat.Use
}

// An Outcome is what a past call did. A greater one did more.
type Outcome int

// The outcomes.
const (
	NothingRan Outcome = iota
	MayHaveRun
	Ran
)

// A Repeat is a tool that is called again, with the most that it has done.
type Repeat struct {
	Tool string
	// Calls counts the reply's calls to it.
	Calls int
	Outcome
}

// Repeats lists, once each, the asked tools that would run again only because of the re-ask.
func (r Request) Repeats(outcomeOf func(chat.Use) Outcome) []Repeat {
	var repeats []Repeat
	for i, call := range r.Asked {
		if len(to(call.Name, r.Asked[:i])) > 0 {
			continue
		}
		repeat := Repeat{Tool: call.Name, Calls: len(to(call.Name, r.Asked))}
		var done []chat.Call
		for _, use := range r.Past {
			if !chat.SameTool(use.Name, call.Name) {
				continue
			}
			if outcome := outcomeOf(use); outcome != NothingRan {
				repeat.Outcome = max(repeat.Outcome, outcome)
				done = append(done, use.Call)
			}
		}
		if len(done) > 0 && !r.wasChosen(call.Name, done) {
			repeats = append(repeats, repeat)
		}
	}
	return repeats
}

// wasChosen reports whether the calls to a tool are those that the model had
// chosen, perhaps corrected: no more of them, and none turned into one that is done.
func (r Request) wasChosen(tool string, done []chat.Call) bool {
	asked, chosen := to(tool, r.Asked), to(tool, r.Chosen)
	isDoneAgain := func(call chat.Call) bool { return among(done, call) && !among(chosen, call) }
	return len(asked) <= len(chosen) && !slices.ContainsFunc(asked, isDoneAgain)
}

// to returns the calls to one tool.
func to(tool string, calls []chat.Call) []chat.Call {
	return slices.DeleteFunc(slices.Clone(calls), func(c chat.Call) bool { return !chat.SameTool(c.Name, tool) })
}

func among(calls []chat.Call, call chat.Call) bool {
	return slices.ContainsFunc(calls, func(c chat.Call) bool { return chat.SameCall(c, call) })
}
