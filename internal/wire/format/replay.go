package format

import (
	"slices"

	"github.com/redraft-go/redraft/internal/wire"
)

// WithHistory puts back what langchaingo's client left out of the model's earlier
// turns that call tools. It returns r itself if nothing changes.
//
// Gemini's calls have no ids and others repeat theirs, so turns are matched by
// position. They count from the end, since what trims a history trims its start.
func (r *Request) WithHistory(history []wire.Turn) *Request {
	calls := r.Format.calls()
	if calls.restore == nil {
		return r
	}
	messages, changed := slices.Clone(r.messages()), false
	for i, message := range slices.Backward(messages) {
		count := len(calls.all(listOf(message.Get(r.Format.callItems))))
		if count == 0 || len(history) == 0 {
			continue
		}
		kept := history[len(history)-1]
		history = history[:len(history)-1]
		if len(kept.Calls) == count {
			messages[i] = r.Format.restore(message, kept)
			changed = changed || messages[i] != message
		}
	}
	if !changed {
		return r
	}
	return r.withMessages(messages)
}

// restore returns the message itself if it lacks nothing. kept has an entry for each of its calls.
func (f *Format) restore(message *value, kept wire.Turn) *value {
	calls, items := f.calls(), message.Get(f.callItems)
	if !isArray(items) {
		return message
	}
	next := 0
	restored := items.Map(func(_ int, item *value) *value {
		if _, isCall := calls.read(item); !isCall {
			return item
		}
		next++
		return calls.restore(item, kept.Calls[next-1])
	})
	if restored != items {
		message = with(message, restored)
	}
	if f.reasoning != "" && kept.Reasoning != nil {
		message = supply(message, textMember(f.reasoning, *kept.Reasoning))
	}
	return message
}
