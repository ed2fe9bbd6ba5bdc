package loopback

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
)

type object = map[string]any

func (p Provider) write(w http.ResponseWriter, r Reply, stream bool) {
	w.Header().Set("Content-Type", "application/json")
	var body object
	switch {
	case r.Body != "":
		fmt.Fprint(w, r.Body)
		return
	case r.Status != 0:
		w.WriteHeader(r.Status)
		body = object{"error": object{"message": "scripted error"}}
	case p == Anthropic:
		body = r.anthropic()
	case p == Ollama:
		body = object{
			"message": object{"role": "assistant", "content": r.Text}, "done": true, "done_reason": r.reason("stop", "stop", "length", "stop"),
			"prompt_eval_count": InputTokens, "eval_count": OutputTokens,
		}
	case stream:
		r.streamOpenAI(w)
		return
	default:
		message := object{"role": "assistant", "content": r.Text, "reasoning_content": r.Thinking, "tool_calls": r.openAICalls()}
		body = object{"choices": []object{{"message": message, "finish_reason": r.openAIReason()}}, "usage": openAIUsage()}
	}
	_ = json.NewEncoder(w).Encode(body)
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

func (r Reply) openAIReason() string {
	return r.reason("stop", "tool_calls", "length", "content_filter")
}

func openAIUsage() object {
	return object{"prompt_tokens": InputTokens, "completion_tokens": OutputTokens, "total_tokens": InputTokens + OutputTokens}
}

func (r Reply) openAICalls() []object {
	var calls []object
	for _, c := range r.Calls {
		calls = append(calls, object{"id": c.ID, "type": "function", "function": object{"name": c.Name, "arguments": c.Arguments}})
	}
	return calls
}

func (r Reply) streamOpenAI(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "text/event-stream")
	send := func(event object) {
		data, _ := json.Marshal(event)
		fmt.Fprintf(w, "data: %s\n\n", data)
	}
	delta := func(d object) { send(object{"choices": []object{{"delta": d}}}) }
	if r.Thinking != "" {
		delta(object{"reasoning_content": r.Thinking})
	}
	for word := range strings.SplitAfterSeq(r.Text, " ") {
		delta(object{"content": word})
	}
	for _, call := range r.openAICalls() {
		delta(object{"tool_calls": []object{call}})
	}
	send(object{"choices": []object{{"delta": object{}, "finish_reason": r.openAIReason()}}, "usage": openAIUsage()})
	fmt.Fprint(w, "data: [DONE]\n\n")
}

func (r Reply) anthropic() object {
	var blocks []object
	if r.Thinking != "" {
		blocks = append(blocks, object{"type": "thinking", "thinking": r.Thinking, "signature": "signed:" + r.Thinking})
	}
	if r.Text != "" {
		blocks = append(blocks, object{"type": "text", "text": r.Text})
	}
	for _, c := range r.Calls {
		blocks = append(blocks, object{"type": "tool_use", "id": c.ID, "name": c.Name, "input": json.RawMessage(c.Arguments)})
	}
	return object{
		"type": "message", "role": "assistant", "content": blocks,
		"stop_reason": r.reason("end_turn", "tool_use", "max_tokens", "refusal"),
		"usage":       object{"input_tokens": InputTokens, "output_tokens": OutputTokens},
	}
}
