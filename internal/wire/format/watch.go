package format

import (
	"cmp"

	"github.com/redraft-go/redraft/internal/wire"
)

// A Watcher follows a response that is on its way to a client, for what that
// client drops. What it cannot read says nothing.
type Watcher struct {
	format *Format
	parts  assembler
	// whole is the body of a response that is no stream, or nil.
	whole, failure *value
	sawLastEvent   bool
}

// Watch returns a Watcher that has seen nothing yet.
func (f *Format) Watch() *Watcher { return &Watcher{format: f, parts: f.newAssembler()} }

// Event takes the data of a stream's next event.
func (w *Watcher) Event(data string) {
	if w.format.lastEvent != "" && data == w.format.lastEvent {
		w.sawLastEvent = true
	}
	if event := parse(validUTF8(data)); event != nil {
		w.parts.add(event)
		w.failure = cmp.Or(w.failure, failureIn(event))
	}
}

// Whole takes the body of a response that is no stream.
func (w *Watcher) Whole(body string) {
	w.whole = with(parse(validUTF8(body)))
	w.failure = failureIn(w.whole)
}

// Began reports whether the model has written something in a stream.
func (w *Watcher) Began() bool { return w.parts.state().began }

// Ended reports whether the response has said that it is over.
func (w *Watcher) Ended() bool {
	return w.whole != nil || w.failure != nil || w.sawLastEvent || w.parts.state().ended
}

// Failure returns the error that the response reported, as JSON, or "".
func (w *Watcher) Failure() string { return string(sourceOf(w.failure)) }

func (w *Watcher) body() *value {
	if w.whole != nil {
		return w.whole
	}
	return w.parts.finish()
}

// End says how the reply ended, as far as is known.
func (w *Watcher) End() wire.Dropped {
	reply, _ := w.format.readReply(w.body())
	if w.failure == nil {
		return reply.End
	}
	return endBy(w.failure).With(reply.End)
}

// Turn returns what langchaingo's client loses of the reply.
func (w *Watcher) Turn() *wire.Turn {
	turn, calls := &wire.Turn{}, w.format.calls()
	if calls.keep == nil {
		return turn
	}
	message := w.body().At(w.format.reply)
	if reasoning := message.Get(w.format.reasoning); w.format.reasoning != "" && isString(reasoning) {
		turn.Reasoning = &reasoning.Text
	}
	for _, item := range listOf(message.Get(w.format.callItems)) {
		if _, isCall := calls.read(item); isCall {
			turn.Calls = append(turn.Calls, calls.keep(item))
		}
		if w.whole == nil && textOf(item, "type") == "thinking" {
			turn.ThinkingSignatures = append(turn.ThinkingSignatures, textOf(item, "signature"))
		}
	}
	return turn
}
