package chat

import "slices"

// A Use is a call with its result. Result is empty if none is known.
type Use struct {
	Call
	Result string
	// Failed means that the caller marked the result as a failure.
	Failed bool
	// CallAt and ResultAt are set by Conversation.Uses. One of them may be Nowhere.
	CallAt, ResultAt Place
}

// A Place is the index of a turn, and of a call or a result among that turn's own.
type Place struct{ Turn, Index int }

// Nowhere is the Turn of a call or a result that the conversation lacks.
const Nowhere = -1

// Uses pairs each result with its call, in the order of the calls. A result whose
// call is not in the conversation, as a legacy function's may not be, stands for one.
func (c Conversation) Uses() []Use {
	var uses []Use
	var waiting []int // indexes into uses
	afterResult := false
	for t, turn := range c.Turns {
		if afterResult && len(turn.Calls) > 0 {
			waiting, afterResult = nil, false // an ID may be used again in a later turn
		}
		for i, call := range turn.Calls {
			waiting = append(waiting, len(uses))
			uses = append(uses, Use{Call: call, CallAt: Place{t, i}, ResultAt: Place{Turn: Nowhere}})
		}
		for i, result := range turn.Results {
			afterResult = true
			at := result.callAmong(waiting, uses)
			if at < 0 {
				at = len(waiting)
				waiting = append(waiting, len(uses))
				uses = append(uses, Use{Call: Call{Name: result.Tool}, CallAt: Place{Turn: Nowhere}})
			}
			use := &uses[waiting[at]]
			use.Result, use.Failed, use.ResultAt = result.Text, result.Failed, Place{t, i}
			waiting = slices.Delete(waiting, at, at+1)
		}
	}
	return uses
}

// callAmong returns the position in waiting of the result's call, or -1. That is
// the first with its ID and its tool's name, as far as it gives those, or else with its ID.
func (r Result) callAmong(waiting []int, uses []Use) int {
	at := slices.IndexFunc(waiting, func(i int) bool {
		hasOtherID := r.ID != "" && uses[i].ID != "" && r.ID != uses[i].ID
		return !hasOtherID && (r.Tool == "" || r.Tool == uses[i].Name)
	})
	if at >= 0 || r.ID == "" {
		return at
	}
	return slices.IndexFunc(waiting, func(i int) bool { return uses[i].ID == r.ID })
}

// Past returns the uses of the task in hand, which are those since the user last
// spoke. If reAct, they include those that a ReAct agent has written into that turn.
func (c Conversation) Past(reAct bool) []Use {
	start := max(c.LastUserTurn(), 0)
	past := slices.DeleteFunc(c.Uses(), func(use Use) bool { return max(use.CallAt.Turn, use.ResultAt.Turn) < start })
	if !reAct {
		return past
	}
	for _, turn := range c.Turns[start:] {
		for _, text := range turn.Texts {
			past = append(past, InReAct(text)...)
		}
	}
	return past
}
