package format

import (
	"cmp"
	"strings"

	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/internal/wire"
)

// A Watcher follows a response that is on its way to a client, for what that
// client drops. What it cannot read says nothing.
type Watcher struct {
	request *Request
	parts   assembler
	// whole is the body of a response that is no stream, or nil.
	whole, failure *value
	sawLastEvent   bool
}

// Watch returns a Watcher that has seen nothing yet.
func (r *Request) Watch() *Watcher { return &Watcher{request: r, parts: r.Format.newAssembler()} }

// Event takes the data of a stream's next event.
func (w *Watcher) Event(data string) {
	if last := w.request.Format.lastEvent; last != "" && data == last {
		w.sawLastEvent = true
	}
	if event := parse(validUTF8(data)); event != nil {
		w.parts.add(event)
		w.failure = cmp.Or(w.failure, failureIn(event))
	}
}

// Whole takes the body of a response that is no stream.
func (w *Watcher) Whole(body string) {
	w.whole = with(jsontree.Skim(validUTF8(strings.TrimSpace(body)), 0, isRunnersUp).Value)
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

// Outcome says how the reply has ended so far, and what langchaingo's client loses of it.
func (w *Watcher) Outcome() (wire.Dropped, *wire.Turn) {
	f := w.request.Format
	r := &Response{request: w.request, body: w.whole, stoppedShort: !w.Ended()}
	if w.whole == nil {
		r.body, r.framing = w.parts.finish(), eventStream
	}
	isReply := r.read()
	turn := &wire.Turn{}
	if w.failure != nil {
		return endBy(w.failure).With(r.End), turn
	}
	// Only OpenAI's client meets other makers' servers. It skips content that is a list, as Mistral's is with thinking.
	if isReply && f.API == Chat {
		turn.Misread = r.mendQuirks() || w.parts.state().sawParts || isArray(firstMessage(r.body).Get("content"))
	}
	turn.Text, turn.OnlyThoughts = r.Text, r.OnlyThoughts() != ""
	turn.Empty = isReply && f.API == Anthropic && len(f.itemsIn(r.body)) == 0

	message := firstMessage(r.body)
	if reasoning := message.Get("reasoning_content"); isString(reasoning) {
		turn.Reasoning = &reasoning.Text
	}
	if details := message.Get("reasoning_details"); len(listOf(details)) > 0 {
		turn.ReasoningDetails = sourceOf(details)
	}
	calls := f.calls()
	for _, item := range f.itemsIn(r.body) {
		if _, isCall := calls.read(item); isCall && calls.keep != nil {
			turn.Calls = append(turn.Calls, calls.keep(item))
		}
		if w.whole == nil && textOf(item, "type") == "thinking" {
			turn.ThinkingSignatures = append(turn.ThinkingSignatures, textOf(item, "signature"))
		}
	}
	return r.End, turn
}
