package native

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"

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

func observeAnthropic(event []byte, seen *wire.Dropped) {
	type stop struct {
		Reason  string                       `json:"stop_reason"`
		Details struct{ Explanation string } `json:"stop_details"`
	}
	var response struct {
		stop
		Delta stop // of a message_delta event
	}
	_ = json.Unmarshal(event, &response) // what does not decode says nothing
	for _, s := range []stop{response.stop, response.Delta} {
		switch s.Reason {
		case "refusal":
			seen.Refused, seen.Refusal = true, s.Details.Explanation
		case "max_tokens", "model_context_window_exceeded":
			seen.CutOff = true
		}
	}
}
