package format

import (
	"cmp"
	"strings"

	"github.com/redraft-go/redraft/internal/chat"
	"github.com/redraft-go/redraft/internal/graph"
	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/internal/wire"
	"github.com/redraft-go/redraft/internal/wire/subset"
)

// completions is OpenAI's Chat Completions, after chatcompletion.go, completion.go and
// shared/shared.go in openai-go v3.74.0.
type completions struct{}

func (completions) names() layout {
	return layout{
		provider: "openai", messages: "messages", content: "content", modelRole: "assistant", textType: "text",
		callItems: "tool_calls", reply: "/choices/0/message",
		thoughts: []string{"/choices/0/message/reasoning_content", "/choices/0/message/reasoning"},
		ending:   `{"finish_reason":"stop"}`, endingAt: "/choices/0",
		leftOpen:     []string{"continue_final_message", "add_generation_prompt"},
		alternatives: "choices", usage: []string{"usage"}, delta: "/choices/0/delta", lastEvent: "[DONE]",
	}
}

func (completions) readRequest(r *Request) bool {
	format := r.body.Get("response_format")
	r.declareFormat(textOf(format, "type"), cmp.Or(format.At("/json_schema/schema"), format.Get("schema")))
	for _, tool := range listOf(r.body.Get("tools")) {
		r.offer(tool.Get("function"), "parameters")
	}
	for _, function := range listOf(r.body.Get("functions")) {
		r.offer(function, "parameters")
	}
	r.readChoice(cmp.Or(r.body.Get("tool_choice"), r.body.Get("function_call")))
	r.Stateful, r.WantsSeveral = r.body.Get("store").IsTrue(), countAt(r.body, "/n") > 1

	messages := r.messages()
	isOpen := r.body.Get("continue_final_message").IsTrue()
	switch {
	case isOpen && !r.body.Get("echo").IsTrue():
		r.continueLastTurn(continued)
	case isOpen, len(messages) > 0 && messages[len(messages)-1].Get("prefix").IsTrue():
		r.continueLastTurn(continuedOrEchoed)
	default:
		r.continueLastTurn(continuedOrAnswered)
	}
	return isArray(r.body.Get("messages"))
}

// declareFormat reads the output format of either of OpenAI's APIs.
func (r *Request) declareFormat(kind string, schema *value) {
	switch {
	case kind != "json_schema" && kind != "json_object":
	case isSet(schema):
		r.Schema = sourceOf(schema)
	default:
		r.Schema, r.JSONMode = []byte(anyObject), true
	}
}

func (c completions) readTurn(message *value) turn {
	turn := turnOf(message, append(c.callsIn(message), c.customCallsIn(message)...))
	if turn.Role == chat.RoleTool {
		tool := cmp.Or(textOf(message, "name"), textOf(message, "tool_name")) // the second is Ollama's
		turn.addResult(chat.Result{ID: textOf(message, "tool_call_id"), Tool: tool}, message.Get("content"), nil)
	} else {
		addContent(&turn.Turn, message.Get("content"))
	}
	return turn
}

func (completions) withSchema(body *value, schema *graph.Graph) (*value, bool) {
	rewrite, ok := subset.OpenAI(schema)
	if !ok || !fitsGrammar(body, schema, rewrite) {
		return nil, false
	}
	format := object(textMember("type", "json_schema"), member("json_schema", openAISchema(rewrite)))
	return body.With("response_format", format), true
}

func openAISchema(rewrite subset.Rewrite) *value {
	return object(textMember("name", "response"), member("strict", jsontree.NewBool(rewrite.Strict)), member("schema", parse(string(rewrite.Schema))))
}

func (completions) withoutSchema(body *value) *value { return body.Without("response_format") }

func (c completions) calls() callList {
	return callList{
		read: func(item *value) (Call, bool) {
			function := item.Get("function")
			return Call{ID: textOf(item, "id"), Name: textOf(function, "name"), Arguments: argumentsOf(function.Get("arguments"))}, isObject(function)
		},
		write: func(old *value, call Call) *value {
			return with(old, textMember("id", idOr(call, "call_")), textMember("type", "function"), member("function", withFunction(old.Get("function"), call)))
		},
		signature: "extra_content", // Gemini's compatible endpoint
		keep: func(item *value) wire.TurnCall {
			call, _ := c.calls().read(item)
			return wire.TurnCall{ID: call.ID, Name: call.Name, Arguments: call.Arguments, ExtraContent: sourceOf(item.Get("extra_content"))}
		},
		restore: func(item *value, kept wire.TurnCall) *value {
			return supply(item, member("extra_content", parse(string(kept.ExtraContent))))
		},
	}
}

func withFunction(old *value, call Call) *value {
	return with(old, textMember("name", call.Name), textMember("arguments", call.Arguments))
}

func (c completions) callsIn(message *value) []Call {
	calls := c.calls().all(listOf(message.Get("tool_calls")))
	if legacy := message.Get("function_call"); textOf(legacy, "name") != "" {
		calls = append(calls, Call{Name: textOf(legacy, "name"), Arguments: argumentsOf(legacy.Get("arguments"))})
	}
	return calls
}

func (completions) customCallsIn(message *value) []Call {
	var calls []Call
	for _, item := range listOf(message.Get("tool_calls")) {
		if custom := item.Get("custom"); isObject(custom) {
			calls = append(calls, Call{ID: textOf(item, "id"), Name: textOf(custom, "name"), Arguments: textOf(custom, "input")})
		}
	}
	return calls
}

// firstMessage returns the message of a response's first choice, and nil for another API's response.
func firstMessage(body *value) *value { return body.At("/choices/0/message") }

func (c completions) readReply(body *value) (chat.Reply, bool) {
	choice := body.At("/choices/0")
	message := choice.Get("message")
	reply := chat.Reply{
		Text:       c.textIn(message.Get("content")),
		Calls:      c.callsIn(message),
		OtherCalls: c.customCallsIn(message),
		End:        wire.Finish(textOf(choice, "finish_reason")),
		// A search leaves citations, and Groq lists the tools that it ran.
		RanTools: len(listOf(message.Get("annotations"))) > len(parsedFiles(message)) || len(listOf(message.Get("executed_tools"))) > 0,
		Usage: chat.Usage{
			InputTokens:      countAt(body, "/usage/prompt_tokens"),
			OutputTokens:     countAt(body, "/usage/completion_tokens"),
			TotalTokens:      countAt(body, "/usage/total_tokens"),
			ReasoningTokens:  countAt(body, "/usage/completion_tokens_details/reasoning_tokens"),
			CacheReadTokens:  countAt(body, "/usage/prompt_tokens_details/cached_tokens"),
			CacheWriteTokens: countAt(body, "/usage/prompt_tokens_details/cache_write_tokens"),
		},
	}
	if refusal := textOf(message, "refusal"); refusal != "" {
		reply.End.Refused, reply.End.Refusal = true, refusal
	}
	reply.End = wire.Failure(sourceOf(choice.Get("error"))).With(reply.End) // OpenRouter's
	return reply, isObject(message)
}

// textIn reads content that is a string or, as Mistral gives it with thinking, a list of parts.
func (completions) textIn(content *value) string {
	var said chat.Turn
	addContent(&said, content)
	return strings.Join(said.Texts, "")
}

func (c completions) withText(body *value, text string) *value {
	choice := body.At("/choices/0")
	content := jsontree.NewString(text)
	if parts := choice.At("/message/content"); isArray(parts) {
		holdsText := func(part *value) bool { return isString(part.Get("text")) }
		content = array(replaceText(parts.Items, holdsText, func(*value) *value { return c.names().textPart(text) })...)
	}
	// Citations point into the text that is gone.
	message := with(without(choice.Get("message"), "annotations"), member("content", content))
	message = withParsedFiles(message, parsedFiles(choice.Get("message")))
	if isSet(choice.Get("logprobs")) { // they are of the tokens that are gone
		choice = choice.With("logprobs", jsontree.NewNull())
	}
	return with(body, member("choices", array(with(choice, member("message", message)))))
}

func (c completions) withCalls(body *value, r *Request, calls []Call) *value {
	choice := body.At("/choices/0")
	message, reason := choice.Get("message"), "tool_calls"
	if isLegacy := !isSet(r.body.Get("tools")); isLegacy {
		message, reason = with(message, member("function_call", withFunction(message.Get("function_call"), calls[0]))), "function_call"
	} else {
		written := c.calls().replace(listOf(message.Get("tool_calls")), r, calls)
		message = with(without(message, "function_call"), member("tool_calls", array(written...)))
	}
	return with(body, member("choices", array(with(choice, member("message", message), textMember("finish_reason", reason)))))
}

func (completions) errorMember(status int, code, message string) *value {
	kind := "invalid_request_error"
	if status >= 500 {
		kind = "server_error"
	}
	return object(textMember("message", message), textMember("type", kind), member("param", jsontree.NewNull()), textMember("code", code))
}
