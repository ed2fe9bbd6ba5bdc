package format

import (
	"github.com/redraft-go/redraft/internal/chat"
	"github.com/redraft-go/redraft/internal/graph"
	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/internal/wire"
	"github.com/redraft-go/redraft/internal/wire/subset"
)

// ollama is Ollama's chat, after api/types.go and api/client.go in ollama v0.24.0.
type ollama struct{}

func (ollama) names() layout {
	return layout{
		provider: "ollama", messages: "messages", content: "content", modelRole: "assistant", textType: "text", lines: true,
		callItems: "tool_calls", reply: "/message", delta: "/message",
		thoughts: []string{"/message/thinking"}, ending: `{"done":true,"done_reason":"stop"}`,
		usage: []string{"total_duration", "load_duration", "prompt_eval_count", "prompt_eval_duration", "eval_count", "eval_duration"},
	}
}

func (ollama) readRequest(r *Request) bool {
	r.Stream = r.Stream || !isSet(r.body.Get("stream"))
	if format := r.body.Get("format"); isObject(format) {
		r.Schema = sourceOf(format)
	} else if textOf(r.body, "format") == "json" {
		r.Schema, r.JSONMode = []byte(anyObject), true
	}
	for _, tool := range listOf(r.body.Get("tools")) {
		r.offer(tool.Get("function"), "parameters")
	}
	r.readChoice(r.body.Get("tool_choice")) // Ollama ignores it, but clients send it
	r.continueLastTurn(continued)
	return isArray(r.body.Get("messages")) && len(r.Turns) > 0 // a request without turns only loads the model
}

func (ollama) readTurn(message *value) turn {
	turn := completions{}.readTurn(message)
	turn.Opaque = turn.Opaque || len(listOf(message.Get("images"))) > 0
	return turn
}

func (ollama) withSchema(body *value, schema *graph.Graph) (*value, bool) {
	rewrite, ok := subset.Ollama(schema)
	if !ok || !fitsGrammar(body, schema, rewrite) {
		return nil, false
	}
	return with(body, member("format", parse(string(rewrite.Schema)))), true
}

func (ollama) withoutSchema(body *value) *value { return body.Without("format") }

func (ollama) calls() callList {
	return callList{
		read: completions{}.calls().read,
		write: func(old *value, call Call) *value {
			function := with(old.Get("function"), textMember("name", call.Name), member("arguments", argumentsValue(call)))
			return with(old, optionalID(call), member("function", function))
		},
	}
}

func (o ollama) readReply(body *value) (chat.Reply, bool) {
	message := body.Get("message")
	reply := chat.Reply{
		Text:  textOf(message, "content"),
		Calls: o.calls().all(listOf(message.Get("tool_calls"))),
		End:   wire.Finish(textOf(body, "done_reason")),
		Usage: chat.Usage{InputTokens: countAt(body, "/prompt_eval_count"), OutputTokens: countAt(body, "/eval_count")},
	}
	if done := body.Get("done"); done != nil && !done.IsTrue() {
		reply.End = wire.Unfinished()
	}
	return reply, isObject(message)
}

func (ollama) withText(body *value, text string) *value {
	return with(without(body, "logprobs"), member("message", with(body.Get("message"), textMember("content", text))))
}

func (o ollama) withCalls(body *value, r *Request, calls []Call) *value {
	message := body.Get("message")
	written := o.calls().replace(listOf(message.Get("tool_calls")), r, calls)
	return with(body, member("message", with(message, member("tool_calls", array(written...)))), textMember("done_reason", "stop"))
}

func (ollama) errorMember(_ int, _, message string) *value { return jsontree.NewString(message) }

type ollamaAssembler struct {
	progress
	body merger
}

func (ollama) newAssembler() assembler { return &ollamaAssembler{} }

func (a *ollamaAssembler) add(event *value) {
	a.began = a.began || isSet(event.Get("message")) // it sends no line before its first token
	a.ended = a.ended || event.Get("done").IsTrue() || textOf(event, "done_reason") != ""
	a.body.replaceMembers(event, "message", "logprobs")
	a.body.at("logprobs").extend(event.Get("logprobs"))
	for _, part := range membersOf(event.Get("message")) {
		merged := a.body.at("message").at(part.Key)
		if part.Key == "role" {
			merged.replace(part)
		} else {
			merged.extend(part)
		}
	}
}

func (a *ollamaAssembler) finish() *value { return a.body.value() }

func (ollama) events(body *value, _ *Request) []*value {
	message := body.Get("message")
	empty := object(textMember("role", "assistant"), textMember("content", ""))
	var events []*value
	send := func(members ...*value) {
		part := member("message", with(empty, members...))
		events = append(events, object(body.Get("model"), body.Get("created_at"), part, member("done", jsontree.NewBool(false))))
	}
	streamed := []string{"thinking", "content", "tool_calls"}
	for _, key := range streamed {
		sendInPieces(message.Get(key), send)
	}
	rest := with(without(message, streamed...), empty.Items...)
	return append(events, with(body, member("message", rest)))
}
