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
	if f.API != Chat {
		return message
	}
	if kept.Reasoning != nil {
		message = supply(message, textMember("reasoning_content", *kept.Reasoning))
	}
	return supply(message, member("reasoning_details", parse(string(kept.ReasoningDetails))))
}

// WithReasoning gives an empty reasoning_content to each of the model's turns that has none. In a request
// with tools DeepSeek refuses a turn without it: https://api-docs.deepseek.com/guides/thinking_mode.
// It returns r itself if nothing changes.
func (r *Request) WithReasoning() *Request {
	messages := r.body.Get("messages")
	if r.Format.API != Chat || len(r.Tools) == 0 || !isArray(messages) {
		return r
	}
	supplied := messages.Map(func(_ int, message *value) *value {
		if textOf(message, "role") != "assistant" {
			return message
		}
		return supply(message, textMember("reasoning_content", ""))
	})
	if supplied == messages {
		return r
	}
	return r.withMessages(supplied.Items)
}

// withMarks gives a turn that stands for the model's earlier replies what their provider wants back with it.
func (r *Request) withMarks(turn *value, earlier []*Response) *value {
	for _, response := range earlier {
		message := firstMessage(response.body)
		turn = withParsedFiles(turn, parsedFiles(message))
		if reasoning := message.Get("reasoning_content"); isString(reasoning) && len(r.Tools) > 0 {
			turn = with(turn, reasoning)
		}
		if slices.ContainsFunc(listOf(response.body.Get("output")), func(item *value) bool { return textOf(item, "phase") != "" }) {
			turn = with(turn, textMember("phase", "final_answer"))
		}
	}
	return turn
}

// parsedFiles returns the annotations in which OpenRouter gives the files that it has parsed. On a
// turn of the model's they spare the cost of another parse: https://openrouter.ai/docs/guides/overview/multimodal/pdfs.
func parsedFiles(message *value) []*value {
	isOther := func(annotation *value) bool { return textOf(annotation, "type") != "file" }
	return slices.DeleteFunc(slices.Clone(listOf(message.Get("annotations"))), isOther)
}

// withParsedFiles adds such annotations to a message, unless it has its own.
func withParsedFiles(message *value, files []*value) *value {
	if len(files) == 0 || len(parsedFiles(message)) > 0 {
		return message
	}
	return with(message, member("annotations", array(slices.Concat(listOf(message.Get("annotations")), files)...)))
}

// ParsedFiles reports whether a re-ask needs a turn of the model's, to carry such annotations.
func (r *Response) ParsedFiles() bool { return len(parsedFiles(firstMessage(r.body))) > 0 }
