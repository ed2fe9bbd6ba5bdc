package native

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"reflect"

	"github.com/redraft-go/redraft/internal/graph"
	"github.com/redraft-go/redraft/internal/scope"
	"github.com/redraft-go/redraft/internal/subset"
	"github.com/redraft-go/redraft/internal/wire"
	"github.com/redraft-go/redraft/middleware/problem"
)

// setOutputFormat keeps the other members of output_config, such as effort.
func setOutputFormat(body *object, schema *graph.Graph) bool {
	var config object
	if sent := body.get("output_config"); sent != nil && config.UnmarshalJSON(sent) != nil {
		return false
	}
	rewrite, ok := subset.Anthropic(schema)
	if !ok {
		return false
	}
	config.set("format", fmt.Appendf(nil, `{"type":"json_schema","schema":%s}`, rewrite.Schema))
	body.set("output_config", config.encode())
	return true
}

func flagFailures(ctx context.Context, body *object) bool {
	if !bytes.Contains(body.get("messages"), []byte(`"tool_result"`)) {
		return false
	}
	return editEach(body, "messages", func(message *object) bool {
		return editEach(message, "content", func(block *object) bool {
			if field[string](*block, "type") != "tool_result" || block.get("is_error") != nil {
				return false
			}
			text := resultText(*block)
			if _, ok := problem.Parse(text); !ok || scope.Of(ctx).Succeeded(field[string](*block, "tool_use_id"), text) {
				return false
			}
			block.set("is_error", json.RawMessage("true"))
			return true
		})
	})
}

// resultText returns a result that is a string or one block of text, and "" for any other.
func resultText(result object) string {
	if blocks := field[[]struct{ Type, Text string }](result, "content"); len(blocks) == 1 && blocks[0].Type == "text" {
		return blocks[0].Text
	}
	return field[string](result, "content")
}

// editEach edits the objects in the array under key, and reports whether any changed.
func editEach(parent *object, key string, edit func(*object) bool) bool {
	changed := false
	var items [][]byte
	for _, raw := range field[[]json.RawMessage](*parent, key) {
		var item object
		if item.UnmarshalJSON(raw) == nil && edit(&item) {
			raw, changed = item.encode(), true
		}
		items = append(items, raw)
	}
	if changed {
		parent.set(key, enclose("[", items, "]"))
	}
	return changed
}

// replayAnthropic restores the digits of earlier calls, which the client rounds on the way out too.
func replayAnthropic(body *object, history []wire.Turn) bool {
	isCall := func(block object) bool { return field[string](block, "type") == "tool_use" }
	return replayCalls(body, history, callLayout{messages: "messages", calls: "content", isCall: isCall},
		func(block *object, call wire.TurnCall) bool {
			sent := block.get("input")
			if !wire.Differ(string(sent), call.Arguments) || !sameAsFloats(sent, []byte(call.Arguments)) {
				return false
			}
			block.set("input", json.RawMessage(call.Arguments))
			return true
		})
}

// sameAsFloats reports whether two JSON texts differ by no more than rounding.
func sameAsFloats(a, b []byte) bool {
	var first, second any
	return json.Unmarshal(a, &first) == nil && json.Unmarshal(b, &second) == nil && reflect.DeepEqual(first, second)
}

func observeAnthropic(event []byte, seen *observation) {
	type stop struct {
		Reason  string                       `json:"stop_reason"`
		Details struct{ Explanation string } `json:"stop_details"`
	}
	type block struct {
		Type  string
		Input json.RawMessage
	}
	var response struct {
		stop
		Type    string
		Error   json.RawMessage
		Content []block
		// These belong to the events of a stream, whose blocks come one after another.
		Block block `json:"content_block"`
		Delta struct {
			stop
			PartialJSON string `json:"partial_json"`
			Signature   string
		}
	}
	_ = json.Unmarshal(event, &response) // what does not decode says nothing
	seen.fail(response.Error)
	for _, b := range response.Content {
		if b.Type == "tool_use" {
			seen.calls = append(seen.calls, seenCall{arguments: b.Input})
		}
	}
	switch response.Block.Type {
	case "tool_use":
		seen.calls = append(seen.calls, seenCall{})
	case "thinking":
		seen.signatures = append(seen.signatures, "")
	}
	if last := len(seen.calls) - 1; last >= 0 {
		seen.calls[last].arguments = append(seen.calls[last].arguments, response.Delta.PartialJSON...)
	}
	if last := len(seen.signatures) - 1; last >= 0 {
		seen.signatures[last] += response.Delta.Signature
	}
	for _, s := range []stop{response.stop, response.Delta.stop} {
		seen.finish(s.Reason)
		if s.Reason == "refusal" {
			seen.Refusal = s.Details.Explanation
		}
	}
	seen.began = seen.began || response.Type == "content_block_delta"
	seen.ended = seen.ended || response.Type == "message_stop"
}
