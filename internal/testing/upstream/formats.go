package upstream

import (
	"encoding/json"
	"maps"
	"slices"
)

type object = map[string]any

// A script is a reply in one format.
type script struct {
	whole          object
	streamType     string
	events, ending []string
	failure        string
}

const eventStream = "text/event-stream"

func line(o object) string {
	encoded, _ := json.Marshal(o)
	return string(encoded) + "\n"
}

func data(o object) string { return "data: " + line(o) + "\n" }

func named(kind string, o object) string {
	return "event: " + kind + "\n" + data(plus(o, object{"type": kind}))
}

func plus(a, b object) object {
	sum := object{}
	maps.Copy(sum, a)
	maps.Copy(sum, b)
	return sum
}

// tokens cuts a text as a model might.
func tokens(text string) []string {
	var all []string
	for token := range slices.Chunk([]rune(text), 4) {
		all = append(all, string(token))
	}
	return all
}

func (r Reply) reason(done, calls, cutOff, refused string) string {
	switch {
	case r.CutOff:
		return cutOff
	case r.Refused:
		return refused
	case len(r.Calls) > 0:
		return calls
	}
	return done
}

func (r Reply) chat() script {
	head := object{"id": "chatcmpl-1", "created": 1, "model": "m", "object": "chat.completion.chunk", "x_vendor": "kept"}
	usage := object{"prompt_tokens": InputTokens, "completion_tokens": OutputTokens, "total_tokens": InputTokens + OutputTokens}
	reason := r.reason("stop", "tool_calls", "length", "content_filter")
	s := script{streamType: eventStream, failure: data(object{"error": object{"message": "overloaded"}})}
	chunk := func(delta object, reason any) string {
		return data(plus(head, object{"choices": []object{{"index": 0, "delta": delta, "finish_reason": reason}}}))
	}
	send := func(delta object) { s.events = append(s.events, chunk(delta, nil)) }

	message := object{"role": "assistant", "content": r.Text}
	send(object{"role": "assistant", "content": ""})
	for _, token := range tokens(r.Thinking) {
		message["reasoning_content"] = r.Thinking
		send(object{"reasoning_content": token})
	}
	if r.Searched {
		message["annotations"] = []object{{"type": "url_citation"}}
		send(object{"annotations": message["annotations"]})
	}
	for _, token := range tokens(r.Text) {
		send(object{"content": token})
	}
	var calls []object
	for i, c := range r.Calls {
		calls = append(calls, object{"id": c.ID, "type": "function", "function": object{"name": c.Name, "arguments": c.Arguments}})
		message["tool_calls"] = calls
		send(object{"tool_calls": []object{{"index": i, "id": c.ID, "type": "function", "function": object{"name": c.Name, "arguments": ""}}}})
		for _, token := range tokens(c.Arguments) {
			send(object{"tool_calls": []object{{"index": i, "function": object{"arguments": token}}}})
		}
	}
	s.ending = []string{chunk(object{}, reason), data(plus(head, object{"choices": []object{}, "usage": usage})), "data: [DONE]\n\n"}
	s.whole = plus(head, object{"object": "chat.completion", "choices": []object{{"index": 0, "message": message, "finish_reason": reason}}, "usage": usage})
	return s
}

func (r Reply) responses() script {
	head := object{"id": "resp_1", "object": "response", "model": "m", "x_vendor": "kept"}
	s := script{streamType: eventStream, failure: named("error", object{"code": "server_error", "message": "overloaded"})}
	s.events = []string{named("response.created", object{"response": plus(head, object{"status": "in_progress", "output": []object{}})})}
	items := []object{}
	add := func(item object, deltaKind, text string) {
		at := object{"output_index": len(items), "item_id": item["id"]}
		s.events = append(s.events, named("response.output_item.added", plus(at, object{"item": object{"type": item["type"], "id": item["id"]}})))
		for _, token := range tokens(text) {
			s.events = append(s.events, named(deltaKind, plus(at, object{"delta": token})))
		}
		s.events = append(s.events, named("response.output_item.done", plus(at, object{"item": item})))
		items = append(items, item)
	}
	if r.Thinking != "" {
		summary := []object{{"type": "summary_text", "text": r.Thinking}}
		add(object{"type": "reasoning", "id": "rs_1", "summary": summary, "encrypted_content": Signature}, "response.reasoning_summary_text.delta", r.Thinking)
	}
	if r.Searched {
		add(object{"type": "web_search_call", "id": "ws_1", "status": "completed"}, "", "")
	}
	if r.Text != "" {
		content := []object{{"type": "output_text", "text": r.Text, "annotations": []object{}}}
		add(object{"type": "message", "id": "msg_1", "role": "assistant", "status": "completed", "content": content}, "response.output_text.delta", r.Text)
	}
	for _, c := range r.Calls {
		add(object{"type": "function_call", "id": "fc_" + c.ID, "call_id": c.ID, "name": c.Name, "arguments": c.Arguments}, "response.function_call_arguments.delta", c.Arguments)
	}
	status := r.reason("completed", "completed", "incomplete", "incomplete")
	usage := object{"input_tokens": InputTokens, "output_tokens": OutputTokens, "total_tokens": InputTokens + OutputTokens}
	s.whole = plus(head, object{"status": status, "output": items, "usage": usage, "error": nil})
	if status == "incomplete" {
		s.whole["incomplete_details"] = object{"reason": r.reason("", "", "max_output_tokens", "content_filter")}
	}
	s.ending = []string{named("response."+status, object{"response": s.whole})}
	return s
}

func (r Reply) anthropic() script {
	head := object{"id": "msg_1", "type": "message", "role": "assistant", "model": "m", "x_vendor": "kept"}
	reason := r.reason("end_turn", "tool_use", "max_tokens", "refusal")
	s := script{streamType: eventStream, failure: named("error", object{"error": object{"type": "overloaded_error", "message": "overloaded"}})}
	opening := plus(head, object{"content": []object{}, "usage": object{"input_tokens": InputTokens, "output_tokens": 1}})
	s.events = []string{named("message_start", object{"message": opening}), named("ping", object{})}
	blocks := []object{}
	add := func(block, empty object, deltaKind, key, text string, more ...object) {
		at := object{"index": len(blocks)}
		s.events = append(s.events, named("content_block_start", plus(at, object{"content_block": plus(block, empty)})))
		var deltas []object
		for _, token := range tokens(text) {
			deltas = append(deltas, object{"type": deltaKind, key: token})
		}
		for _, delta := range append(deltas, more...) {
			s.events = append(s.events, named("content_block_delta", plus(at, object{"delta": delta})))
		}
		s.events = append(s.events, named("content_block_stop", at))
		blocks = append(blocks, block)
	}
	if r.Thinking != "" {
		add(object{"type": "thinking", "thinking": r.Thinking, "signature": Signature}, object{"thinking": "", "signature": ""},
			"thinking_delta", "thinking", r.Thinking, object{"type": "signature_delta", "signature": Signature})
	}
	if r.Searched {
		add(object{"type": "server_tool_use", "id": "srvtoolu_1", "name": "web_search", "input": object{}}, nil, "", "", "")
	}
	if r.Text != "" {
		add(object{"type": "text", "text": r.Text}, object{"text": ""}, "text_delta", "text", r.Text)
	}
	for _, c := range r.Calls {
		add(object{"type": "tool_use", "id": c.ID, "name": c.Name, "input": json.RawMessage(c.Arguments)}, object{"input": object{}},
			"input_json_delta", "partial_json", c.Arguments)
	}
	s.ending = []string{
		named("message_delta", object{"delta": object{"stop_reason": reason}, "usage": object{"output_tokens": OutputTokens}}),
		named("message_stop", object{}),
	}
	s.whole = plus(head, object{"content": blocks, "stop_reason": reason, "usage": object{"input_tokens": InputTokens, "output_tokens": OutputTokens}})
	return s
}

// gemini gives its calls no IDs, and signs the first.
func (r Reply) gemini() script {
	s := script{streamType: eventStream, failure: data(object{"error": object{"code": 503, "message": "overloaded", "status": "UNAVAILABLE"}})}
	response := func(parts []object, more object) object {
		return object{"candidates": []object{plus(object{"content": object{"role": "model", "parts": parts}}, more)}, "modelVersion": "m", "x_vendor": "kept"}
	}
	var parts []object
	addText := func(text string, more object) {
		if text != "" {
			parts = append(parts, plus(more, object{"text": text}))
		}
		for _, token := range tokens(text) {
			s.events = append(s.events, data(response([]object{plus(more, object{"text": token})}, nil)))
		}
	}
	addText(r.Thinking, object{"thought": true})
	addText(r.Text, nil)
	for i, c := range r.Calls {
		part := object{"functionCall": object{"name": c.Name, "args": json.RawMessage(c.Arguments)}}
		if i == 0 {
			part["thoughtSignature"] = Signature
		}
		parts = append(parts, part)
		s.events = append(s.events, data(response([]object{part}, nil)))
	}
	end := object{"finishReason": r.reason("STOP", "STOP", "MAX_TOKENS", "SAFETY")}
	if r.Searched {
		end["groundingMetadata"] = object{"webSearchQueries": []string{"q"}}
	}
	usage := object{"usageMetadata": object{"promptTokenCount": InputTokens, "candidatesTokenCount": OutputTokens, "totalTokenCount": InputTokens + OutputTokens}}
	s.ending = []string{data(plus(response([]object{{"text": ""}}, end), usage))}
	s.whole = plus(response(parts, end), usage)
	return s
}

func (r Reply) ollama() script {
	s := script{streamType: "application/x-ndjson", failure: line(object{"error": "overloaded"})}
	response := func(message, more object) object {
		return plus(object{"model": "m", "message": plus(object{"role": "assistant", "content": ""}, message), "done": false, "x_vendor": "kept"}, more)
	}
	send := func(message object) { s.events = append(s.events, line(response(message, nil))) }
	for _, token := range tokens(r.Thinking) {
		send(object{"thinking": token})
	}
	for _, token := range tokens(r.Text) {
		send(object{"content": token})
	}
	var calls []object
	for _, c := range r.Calls {
		call := object{"id": c.ID, "function": object{"name": c.Name, "arguments": json.RawMessage(c.Arguments)}}
		calls = append(calls, call)
		send(object{"tool_calls": []object{call}})
	}
	end := object{"done": true, "done_reason": r.reason("stop", "stop", "length", "stop"), "prompt_eval_count": InputTokens, "eval_count": OutputTokens}
	s.ending = []string{line(response(nil, end))}
	s.whole = response(object{"content": r.Text, "thinking": r.Thinking, "tool_calls": calls}, end)
	return s
}
