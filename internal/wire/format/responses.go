package format

import (
	"cmp"
	"crypto/rand"
	"slices"
	"strings"

	"github.com/redraft-go/redraft/internal/chat"
	"github.com/redraft-go/redraft/internal/graph"
	"github.com/redraft-go/redraft/internal/wire"
	"github.com/redraft-go/redraft/internal/wire/subset"
)

// responses is OpenAI's Responses, after responses/response.go in openai-go v3.74.0.
type responses struct{}

func (responses) names() layout {
	return layout{
		provider: "openai", messages: "input", content: "content", modelRole: "assistant", textType: "input_text",
		callItems: "output", thoughts: []string{"/output/*/content/*/text"}, ending: `{"status":"completed"}`,
		usage: []string{"usage"}, echoed: []string{"text"}, delta: "/delta", namedEvents: true,
	}
}

func (responses) readRequest(r *Request) bool {
	format := r.body.At("/text/format")
	r.declareFormat(textOf(format, "type"), format.Get("schema"))
	addContent(&r.System, r.body.Get("instructions"))

	goesOn := isSet(r.body.Get("conversation")) || textOf(r.body, "previous_response_id") != ""
	hasTemplate := isSet(r.body.Get("prompt"))
	inBackground := r.body.Get("background").IsTrue()
	// The API also stores a response when store is left out. But nothing builds on a
	// rejected one, whose ID the caller never learns.
	r.Stateful = goesOn || inBackground || r.body.Get("store").IsTrue()
	r.Remote, r.Deferred, r.moreTools = goesOn || hasTemplate, inBackground && !r.Stream, hasTemplate

	for _, tool := range listOf(r.body.Get("tools")) {
		switch textOf(tool, "type") {
		case "function":
			r.offer(tool, "parameters")
		case "tool_search":
			r.moreTools = true
		}
	}
	for _, item := range r.messages() {
		r.moreTools = r.moreTools || textOf(item, "type") == "additional_tools"
	}
	r.readChoice(r.body.Get("tool_choice"))
	r.continueLastTurn(continuedOrAnswered)
	return isSet(r.body.Get("input")) || r.Remote
}

// isXSearch reports whether a call is a search of X that xAI has run, and lists as a call to a custom tool.
func (r *Request) isXSearch(call Call) bool {
	tools := listOf(r.body.Get("tools"))
	maySearch := slices.ContainsFunc(tools, func(tool *value) bool { return textOf(tool, "type") == "x_search" })
	isCallers := slices.ContainsFunc(tools, func(tool *value) bool { return textOf(tool, "name") == call.Name })
	return maySearch && !isCallers && strings.HasPrefix(call.Name, "x_")
}

// isCommentary reports whether an item is a message in another phase than the answer. It may hold a
// draft that fits the schema: https://github.com/openai/openai-python/pull/3861.
func isCommentary(item *value) bool {
	phase := textOf(item, "phase")
	return textOf(item, "type") == "message" && phase != "" && phase != "final_answer"
}

// WithoutCommentary leaves only the answer, since an SDK joins the text of all messages.
func (r *Response) WithoutCommentary() *Response {
	items := listOf(r.body.Get("output"))
	if !slices.ContainsFunc(items, isCommentary) {
		return r
	}
	body := with(r.body, member("output", array(slices.DeleteFunc(slices.Clone(items), isCommentary)...)))
	if body.Get("output_text") != nil {
		body = with(body, textMember("output_text", r.Text))
	}
	return r.withBody(body)
}

func (responses) readTurn(item *value) turn {
	var turn turn
	kind := textOf(item, "type")
	switch {
	case kind == "function_call_output" || kind == "custom_tool_call_output":
		turn.addResult(chat.Result{ID: textOf(item, "call_id")}, item.Get("output"), nil)
	case isSet(item.Get("role")):
		turn.Role = roleNamed(textOf(item, "role"))
		addContent(&turn.Turn, item.Get("content"))
	case kind == "reasoning":
		turn.Role = chat.RoleModel
	case strings.HasSuffix(kind, "_call"):
		turn.Role, turn.Calls = chat.RoleModel, []Call{callOfAnyKind(item)}
	default: // the output of another kind of tool, or a reference to a stored item
		turn.Role, turn.Opaque = chat.RoleTool, true
	}
	return turn
}

func (responses) withSchema(body *value, schema *graph.Graph) (*value, bool) {
	rewrite, ok := subset.OpenAI(schema)
	if !ok {
		return nil, false
	}
	format := with(object(textMember("type", "json_schema")), openAISchema(rewrite).Items...)
	return body.With("text", with(body.Get("text"), member("format", format))), true
}

func (responses) withoutSchema(body *value) *value {
	return with(body, without(body.Get("text"), "format"))
}

func (responses) calls() callList {
	return callList{
		read: func(item *value) (Call, bool) {
			isCall := textOf(item, "type") == "function_call" && textOf(item, "namespace") == ""
			return Call{ID: textOf(item, "call_id"), Name: textOf(item, "name"), Arguments: argumentsOf(item.Get("arguments"))}, isCall
		},
		write: func(old *value, call Call) *value {
			item := with(old, textMember("type", "function_call"), textMember("id", cmp.Or(textOf(old, "id"), "fc_"+rand.Text())),
				textMember("call_id", idOr(call, "call_")), textMember("status", "completed"))
			return withFunction(item, call)
		},
	}
}

func (o responses) readReply(body *value) (chat.Reply, bool) {
	items := listOf(body.Get("output"))
	reply := chat.Reply{
		Calls: o.calls().all(items),
		End:   o.end(body),
		Usage: chat.Usage{
			InputTokens:      countAt(body, "/usage/input_tokens"),
			OutputTokens:     countAt(body, "/usage/output_tokens"),
			TotalTokens:      countAt(body, "/usage/total_tokens"),
			ReasoningTokens:  countAt(body, "/usage/output_tokens_details/reasoning_tokens"),
			CacheReadTokens:  countAt(body, "/usage/input_tokens_details/cached_tokens"),
			CacheWriteTokens: countAt(body, "/usage/input_tokens_details/cache_write_tokens"),
		},
	}
	var text strings.Builder
	for _, item := range items {
		switch textOf(item, "type") {
		case "message":
			for _, part := range listOf(item.Get("content")) {
				if !isCommentary(item) {
					text.WriteString(textOf(part, "text"))
				}
				if textOf(part, "type") == "refusal" {
					reply.End.Refused, reply.End.Refusal = true, textOf(part, "refusal")
				}
			}
		case "reasoning", "compaction", "mcp_list_tools", "additional_tools", "tool_search_output":
		case "function_call":
			if textOf(item, "namespace") != "" {
				reply.OtherCalls = append(reply.OtherCalls, callOfAnyKind(item))
			}
		case "custom_tool_call", "computer_call", "local_shell_call", "apply_patch_call", "mcp_approval_request":
			reply.OtherCalls = append(reply.OtherCalls, callOfAnyKind(item))
		case "shell_call", "tool_search_call":
			// Either side may run these. The provider did if it also gives the output.
			if !hasOutputFor(items, item) {
				reply.OtherCalls = append(reply.OtherCalls, callOfAnyKind(item))
			}
		default: // a search, code, an image or an MCP call, or a tool that is newer than this list
			reply.RanTools = true
		}
	}
	reply.Text = text.String()
	return reply, isArray(body.Get("output"))
}

func callOfAnyKind(item *value) Call {
	arguments := cmp.Or(item.Get("arguments"), item.Get("input"), item.Get("action"), item.Get("operation"))
	return Call{ID: textOf(item, "call_id"), Name: cmp.Or(textOf(item, "name"), textOf(item, "type")), Arguments: argumentsOf(arguments)}
}

func hasOutputFor(items []*value, call *value) bool {
	return slices.ContainsFunc(items, func(item *value) bool {
		return strings.HasSuffix(textOf(item, "type"), "_output") && textOf(item, "call_id") == textOf(call, "call_id")
	})
}

func (responses) end(body *value) wire.Dropped {
	status := textOf(body, "status")
	switch status {
	case "", "completed":
		return wire.Dropped{}
	case "in_progress":
		return wire.Unfinished()
	}
	reason := textOf(body.Get("incomplete_details"), "reason")
	return cmp.Or(wire.Finish(reason), wire.Dropped{BrokenOff: true, Cause: strings.TrimSpace("status " + status + " " + reason)})
}

func (responses) withText(body *value, text string) *value {
	part := object(textMember("type", "output_text"), textMember("text", text), member("annotations", array()), member("logprobs", array()))
	isMessage := func(item *value) bool { return textOf(item, "type") == "message" && !isCommentary(item) }
	items := replaceText(listOf(body.Get("output")), isMessage, func(old *value) *value {
		return with(old, textMember("type", "message"), textMember("id", cmp.Or(textOf(old, "id"), "msg_"+rand.Text())),
			textMember("role", "assistant"), textMember("status", "completed"), member("content", array(part)))
	})
	if body.Get("output_text") != nil { // some compatible servers send what the SDKs work out
		body = with(body, textMember("output_text", text))
	}
	return with(body, member("output", array(items...)))
}

func (o responses) withCalls(body *value, r *Request, calls []Call) *value {
	items := o.calls().replace(listOf(body.Get("output")), r, calls)
	return with(without(body, "incomplete_details"), member("output", array(items...)), textMember("status", "completed"))
}

func (responses) errorMember(status int, code, message string) *value {
	return completions{}.errorMember(status, code, message)
}
