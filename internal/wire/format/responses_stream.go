package format

import (
	"strings"

	"github.com/redraft-go/redraft/internal/jsontree"
)

// A responsesAssembler has little to do, since the last event holds the whole response.
type responsesAssembler struct {
	progress
	body   *value
	items  []*value
	deltas indexed[strings.Builder] // the text or the arguments of each item
	open   int                      // how many items have begun, and are not done
}

func (responses) newAssembler() assembler { return &responsesAssembler{} }

func (a *responsesAssembler) add(event *value) {
	switch textOf(event, "type") {
	case "response.created":
		a.body = without(event.Get("response"), "output")
	case "response.output_item.added":
		a.open++
		a.began = true
	case "response.output_text.delta", "response.function_call_arguments.delta":
		a.deltas.at(countAt(event, "/output_index")).WriteString(textOf(event, "delta"))
	case "response.output_item.done":
		a.open--
		a.items = append(a.items, with(event.Get("item")))
	case "response.completed", "response.incomplete", "response.failed":
		a.body, a.ended = event.Get("response"), true
	}
}

func (a *responsesAssembler) finish() *value {
	if !a.ended && a.open > 0 {
		return a.body
	}
	body, items := a.body, listOf(a.body.Get("output"))
	if len(items) == 0 { // some servers leave them out of the last event, and a broken stream has none
		body, items = with(body, member("output", array(a.items...))), a.items
	}
	a.contradicts = len(a.items) > len(items)
	for i, item := range items {
		said := textOf(item, "arguments") + completions{}.textIn(item.Get("content"))
		a.contradicts = a.contradicts || a.deltas[i] != nil && a.deltas[i].String() != said
	}
	return body
}

// A responsesStream numbers its events, and says which item and part each is about.
type responsesStream struct {
	events *[]*value
	about  []*value
}

func (s responsesStream) send(kind string, members ...*value) {
	event := object(textMember("type", "response."+kind), member("sequence_number", number(len(*s.events))))
	*s.events = append(*s.events, with(with(event, s.about...), members...))
}

func (s responsesStream) within(members ...*value) responsesStream {
	return responsesStream{events: s.events, about: with(object(members...), s.about...).Items}
}

// sendText sends a text in deltas, and then whole under its key.
func (s responsesStream) sendText(kind string, text *value, more ...*value) {
	if !isString(text) {
		return
	}
	s = s.within(more...)
	for piece := range pieces(text.Text) {
		s.send(kind+".delta", textMember("delta", piece))
	}
	s.send(kind+".done", text)
}

func (responses) events(body *value, _ *Request) []*value {
	s := responsesStream{events: new([]*value)}
	opening := with(without(body, "output_text"), textMember("status", "in_progress"), member("output", array()), member("usage", jsontree.NewNull()))
	s.send("created", member("response", opening))
	s.send("in_progress", member("response", opening))
	for i, item := range listOf(body.Get("output")) {
		s.within(member("output_index", number(i))).sendItem(item)
	}
	last := "completed"
	if textOf(body, "status") == "incomplete" {
		last = "incomplete"
	}
	s.send(last, member("response", body))
	return *s.events
}

func (s responsesStream) sendItem(item *value) {
	inner := s.within(textMember("item_id", textOf(item, "id")))
	started := textMember("status", "in_progress")
	switch textOf(item, "type") {
	case "message":
		s.send("output_item.added", member("item", with(item, started, member("content", array()))))
		inner.sendContent(listOf(item.Get("content")))
	case "reasoning":
		s.send("output_item.added", member("item", with(emptied(item, "content"), member("summary", array()))))
		for i, part := range listOf(item.Get("summary")) {
			summary := inner.within(member("summary_index", number(i)))
			summary.send("reasoning_summary_part.added", member("part", with(part, textMember("text", ""))))
			summary.sendText("reasoning_summary_text", part.Get("text"))
			summary.send("reasoning_summary_part.done", member("part", part))
		}
		inner.sendContent(listOf(item.Get("content")))
	case "function_call":
		s.send("output_item.added", member("item", with(item, started, textMember("arguments", ""))))
		inner.sendText("function_call_arguments", item.Get("arguments"), item.Get("name"))
	default:
		s.send("output_item.added", member("item", item))
	}
	s.send("output_item.done", member("item", item))
}

func (s responsesStream) sendContent(parts []*value) {
	for i, part := range parts {
		inner, kind := s.within(member("content_index", number(i))), textOf(part, "type")
		key := "text"
		if kind == "refusal" {
			key = "refusal"
		}
		inner.send("content_part.added", member("part", with(part, textMember(key, ""))))
		if kind == "output_text" {
			inner.sendText(kind, part.Get(key), member("logprobs", array()))
		} else {
			inner.sendText(kind, part.Get(key))
		}
		inner.send("content_part.done", member("part", part))
	}
}

// emptied empties a list, if the object has it.
func emptied(v *value, key string) *value {
	if !isArray(v.Get(key)) {
		return v
	}
	return v.With(key, array())
}
