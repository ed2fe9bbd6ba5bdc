package native

import (
	"encoding/json"
	"slices"

	"github.com/redraft-go/redraft/internal/wire"
)

// A callLayout says where a request holds the model's earlier tool calls.
type callLayout struct {
	messages, calls string // the keys of the two lists
	isCall          func(item object) bool
	// editTurn, if set, edits a message that has calls, and reports whether it changed.
	editTurn func(message *object, turn wire.Turn) bool
}

// replayCalls puts back what the client left out of the model's earlier turns,
// and reports whether anything changed.
//
// Gemini's calls have no ids and others repeat theirs, so turns are matched by
// position. They count from the end, since what trims a history trims its start.
func replayCalls(body *object, history []wire.Turn, layout callLayout, edit func(item *object, call wire.TurnCall) bool) bool {
	countCalls := func(message object) int {
		items := field[[]object](message, layout.calls)
		return len(slices.DeleteFunc(items, func(item object) bool { return !layout.isCall(item) }))
	}
	next := len(history)
	for _, message := range field[[]object](*body, layout.messages) {
		if countCalls(message) > 0 {
			next--
		}
	}
	return editEach(body, layout.messages, func(message *object) bool {
		count := countCalls(*message)
		if count == 0 {
			return false
		}
		at := next
		next++
		if at < 0 || at >= len(history) || len(history[at].Calls) != count {
			return false
		}
		calls := history[at].Calls
		changed := editEach(message, layout.calls, func(item *object) bool {
			if !layout.isCall(*item) {
				return false
			}
			call := calls[0]
			calls = calls[1:]
			return edit(item, call)
		})
		turnChanged := layout.editTurn != nil && layout.editTurn(message, history[at])
		return changed || turnChanged
	})
}

// supply sets a member that is absent, and reports whether it was.
func (o *object) supply(key string, value json.RawMessage) bool {
	if o.get(key) != nil {
		return false
	}
	o.set(key, value)
	return true
}

func jsonString(text string) json.RawMessage {
	encoded, _ := json.Marshal(text) // a string always encodes
	return encoded
}
