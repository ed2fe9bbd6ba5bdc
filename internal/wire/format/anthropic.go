package format

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	"github.com/redraft-go/redraft/internal/chat"
	"github.com/redraft-go/redraft/internal/graph"
	"github.com/redraft-go/redraft/internal/wire"
	"github.com/redraft-go/redraft/internal/wire/subset"
)

// anthropic is Anthropic's Messages, after message.go, betamessage.go and
// messageutil.go in anthropic-sdk-go v1.84.0.
type anthropic struct{}

func (anthropic) names() layout {
	return layout{
		provider: "anthropic", messages: "messages", content: "content", modelRole: "assistant", textType: "text",
		callItems: "content", ending: `{"stop_reason":"end_turn"}`, usage: []string{"usage"}, delta: "/delta", namedEvents: true,
	}
}

func (anthropic) readRequest(r *Request) bool {
	r.Schema = sourceOf(r.body.At("/output_config/format/schema"))
	if r.Schema == nil {
		r.Schema = sourceOf(r.body.At("/output_format/schema")) // its place in the beta
	}
	for _, tool := range listOf(r.body.Get("tools")) {
		r.offer(tool, "input_schema") // Anthropic's own tools have a name and no schema
	}
	for _, message := range r.messages() {
		for _, block := range listOf(message.Get("content")) {
			if textOf(block, "type") == "tool_addition" { // its definition replaces an earlier one
				definition := block.At("/tool/definition")
				r.Tools = slices.DeleteFunc(r.Tools, func(t Tool) bool { return t.Name == textOf(definition, "name") })
				r.offer(definition, "input_schema")
			}
		}
	}
	r.readChoice(r.body.Get("tool_choice"))
	addContent(&r.System, r.body.Get("system"))
	container := r.body.Get("container") // an ID, or an object that may have one
	r.Stateful = isString(container) || isSet(container.Get("id"))
	r.continueLastTurn(continued)
	if r.Format.modelInPath != "" && !isSet(r.body.Get("anthropic_version")) {
		return false // Bedrock has this path for every maker's models
	}
	// Many other APIs have a path that ends in /messages, but their messages have no roles.
	return textOf(r.body.At("/messages/0"), "role") != ""
}

func (a anthropic) readTurn(message *value) turn {
	content := message.Get("content")
	turn := turnOf(message, append(a.calls().all(listOf(content)), a.toolsetCalls(listOf(content))...))
	if isString(content) {
		addContent(&turn.Turn, content)
	}
	for _, block := range listOf(content) {
		switch textOf(block, "type") {
		case "thinking", "redacted_thinking":
			turn.Signed = true
		case "tool_result":
			result := chat.Result{ID: textOf(block, "tool_use_id"), Failed: block.Get("is_error").IsTrue()}
			flaggable := block
			if isSet(block.Get("is_error")) {
				flaggable = nil
			}
			turn.addResult(result, block.Get("content"), flaggable)
		case "document":
			source := block.Get("source")
			switch textOf(source, "type") {
			case "text":
				addContent(&turn.Turn, source.Get("data"))
			case "content":
				addContent(&turn.Turn, source.Get("content"))
			default:
				turn.Opaque = true
			}
		case "tool_addition", "tool_removal":
		case "search_result":
			addContent(&turn.Turn, block.Get("content"))
		default:
			addContent(&turn.Turn, block)
		}
	}
	return turn
}

// withSchema keeps the other members of output_config, such as effort.
func (anthropic) withSchema(body *value, schema *graph.Graph) (*value, bool) {
	config := body.Get("output_config")
	rewrite, ok := subset.Anthropic(schema)
	if !ok || isSet(config) && !isObject(config) {
		return nil, false
	}
	format := object(textMember("type", "json_schema"), member("schema", parse(string(rewrite.Schema))))
	if isSet(body.Get("output_format")) {
		return body.With("output_format", format), true
	}
	return body.With("output_config", with(config, member("format", format))), true
}

func (anthropic) withoutSchema(body *value) *value {
	return with(body.Without("output_format"), without(body.Get("output_config"), "format"))
}

func (anthropic) calls() callList {
	return callList{
		read: func(block *value) (Call, bool) {
			isCall := textOf(block, "type") == "tool_use" && !isSet(block.Get("toolset_name"))
			if !isCall {
				return Call{}, false
			}
			return callInBlock(block), true
		},
		write: func(old *value, call Call) *value {
			return with(old, textMember("type", "tool_use"), textMember("id", idOr(call, "toolu_")),
				textMember("name", call.Name), member("input", argumentsValue(call)))
		},
		// The client passes arguments through float64, on the way in and on the way out.
		keep: func(block *value) wire.TurnCall { return wire.TurnCall{Arguments: argumentsOf(block.Get("input"))} },
		restore: func(block *value, kept wire.TurnCall) *value {
			sent := argumentsOf(block.Get("input"))
			if !wire.Differ(sent, kept.Arguments) || !sameAsFloats(sent, kept.Arguments) {
				return block
			}
			return with(block, member("input", parse(kept.Arguments)))
		},
	}
}

func callInBlock(block *value) Call {
	return Call{ID: textOf(block, "id"), Name: textOf(block, "name"), Arguments: argumentsOf(block.Get("input"))}
}

// sameAsFloats reports whether two JSON texts differ by no more than rounding.
func sameAsFloats(a, b string) bool {
	var first, second any
	return json.Unmarshal([]byte(a), &first) == nil && json.Unmarshal([]byte(b), &second) == nil && reflect.DeepEqual(first, second)
}

// toolsetCalls returns the calls to the members of a toolset, which a request does not describe.
func (anthropic) toolsetCalls(blocks []*value) []Call {
	var calls []Call
	for _, block := range blocks {
		if textOf(block, "type") == "tool_use" && isSet(block.Get("toolset_name")) {
			calls = append(calls, callInBlock(block))
		}
	}
	return calls
}

func (a anthropic) readReply(body *value) (chat.Reply, bool) {
	blocks, reason := listOf(body.Get("content")), textOf(body, "stop_reason")
	cacheRead, cacheWrite := countAt(body, "/usage/cache_read_input_tokens"), countAt(body, "/usage/cache_creation_input_tokens")
	reply := chat.Reply{
		Calls:      a.calls().all(blocks),
		OtherCalls: a.toolsetCalls(blocks),
		Paused:     wire.IsPause(reason),
		End:        wire.Finish(reason),
		Usage: chat.Usage{
			InputTokens:      countAt(body, "/usage/input_tokens") + cacheRead + cacheWrite,
			OutputTokens:     countAt(body, "/usage/output_tokens"),
			ReasoningTokens:  countAt(body, "/usage/output_tokens_details/thinking_tokens"),
			CacheReadTokens:  cacheRead,
			CacheWriteTokens: cacheWrite,
		},
	}
	if reply.End.Refused {
		reply.End.Refusal = textOf(body.Get("stop_details"), "explanation")
	}
	var text strings.Builder
	for _, block := range blocks {
		switch kind := textOf(block, "type"); {
		case kind == "text":
			text.WriteString(textOf(block, "text"))
		case strings.HasSuffix(kind, "_tool_use") || strings.HasSuffix(kind, "_tool_result"):
			reply.RanTools = true
		}
	}
	reply.Text = text.String()
	return reply, isArray(body.Get("content")) || reason != ""
}

func (a anthropic) withText(body *value, text string) *value {
	holdsText := func(block *value) bool { return textOf(block, "type") == "text" }
	blocks := replaceText(listOf(body.Get("content")), holdsText, func(old *value) *value {
		return with(old, a.names().textPart(text).Items...)
	})
	return with(body, member("content", array(blocks...)))
}

func (a anthropic) withCalls(body *value, r *Request, calls []Call) *value {
	blocks := a.calls().replace(listOf(body.Get("content")), r, calls)
	return with(body, member("content", array(blocks...)), textMember("stop_reason", "tool_use"))
}

func (anthropic) errorMember(status int, _, message string) *value {
	kind := "invalid_request_error"
	if status >= 500 {
		kind = "api_error"
	}
	return object(textMember("type", kind), textMember("message", message))
}
