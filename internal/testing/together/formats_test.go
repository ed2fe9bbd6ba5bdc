package together_test

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/tmc/langchaingo/llms"
)

// A role says who gave a turn.
type role int

const (
	fromSystem role = iota
	fromUser
	fromModel
	// fromTool stands for two turns: the model's call to "lookup", and its result.
	fromTool
	// fromCamera is a user's turn that holds only an image.
	fromCamera
)

// A turn is one message of a conversation, in no provider's format.
type turn struct {
	role role
	text string
}

func system(text string) turn     { return turn{fromSystem, text} }
func user(text string) turn       { return turn{fromUser, text} }
func model(text string) turn      { return turn{fromModel, text} }
func toolResult(text string) turn { return turn{fromTool, text} }
func image() turn                 { return turn{role: fromCamera} }

// messagesOf writes a conversation for langchaingo.
func messagesOf(turns []turn) []llms.MessageContent {
	var messages []llms.MessageContent
	add := func(kind llms.ChatMessageType, part llms.ContentPart) {
		messages = append(messages, llms.MessageContent{Role: kind, Parts: []llms.ContentPart{part}})
	}
	for i, t := range turns {
		switch t.role {
		case fromSystem:
			add(llms.ChatMessageTypeSystem, llms.TextPart(t.text))
		case fromUser:
			add(llms.ChatMessageTypeHuman, llms.TextPart(t.text))
		case fromModel:
			add(llms.ChatMessageTypeAI, llms.TextPart(t.text))
		case fromTool:
			id := fmt.Sprint("c", i)
			add(llms.ChatMessageTypeAI, llms.ToolCall{ID: id, Type: "function", FunctionCall: &llms.FunctionCall{Name: "lookup", Arguments: `{"name":"Birch"}`}})
			add(llms.ChatMessageTypeTool, llms.ToolCallResponse{ToolCallID: id, Name: "lookup", Content: t.text})
		case fromCamera:
			add(llms.ChatMessageTypeHuman, llms.ImageURLPart("data:image/png;base64,AAAA"))
		}
	}
	return messages
}

// A format says how a provider's requests are written, and where its responses hold their text.
type format struct {
	name, path, streamPath string
	// list is the member that holds the turns.
	list string
	// system is the member that holds a system turn, or is empty if that is a turn like any other.
	system string
	// turns has the JSON of each role's turn, with places for its TEXT and its call's ID.
	turns map[role]string
	// text and streamedText lead to the text in a whole response and in a stream's events. A star is any item.
	text, streamedText string
	// namesNoRefusal means that the format has no way to say that a reply was refused.
	namesNoRefusal bool
}

var formats = []format{{
	name: "chat", path: "/v1/chat/completions", list: "messages",
	turns: map[role]string{
		fromSystem: `{"role":"system","content":TEXT}`,
		fromUser:   `{"role":"user","content":TEXT}`,
		fromModel:  `{"role":"assistant","content":TEXT}`,
		fromTool: `{"role":"assistant","tool_calls":[{"id":ID,"type":"function","function":{"name":"lookup","arguments":"{\"name\":\"Birch\"}"}}]},` +
			`{"role":"tool","tool_call_id":ID,"content":TEXT}`,
		fromCamera: `{"role":"user","content":[{"type":"image_url","image_url":{"url":"data:image/png;base64,AAAA"}}]}`,
	},
	text: "choices/*/message/content", streamedText: "choices/*/delta/content",
}, {
	name: "responses", path: "/v1/responses", list: "input", system: `"instructions":TEXT`,
	turns: map[role]string{
		fromUser:  `{"role":"user","content":[{"type":"input_text","text":TEXT}]}`,
		fromModel: `{"role":"assistant","content":[{"type":"output_text","text":TEXT}]}`,
		fromTool: `{"type":"function_call","call_id":ID,"name":"lookup","arguments":"{\"name\":\"Birch\"}"},` +
			`{"type":"function_call_output","call_id":ID,"output":TEXT}`,
		fromCamera: `{"role":"user","content":[{"type":"input_image","image_url":"data:image/png;base64,AAAA"}]}`,
	},
	text: "output/*/content/*/text", streamedText: "item/content/*/text",
}, {
	name: "anthropic", path: "/v1/messages", list: "messages", system: `"system":TEXT`,
	turns: map[role]string{
		fromUser:  `{"role":"user","content":[{"type":"text","text":TEXT}]}`,
		fromModel: `{"role":"assistant","content":[{"type":"text","text":TEXT}]}`,
		fromTool: `{"role":"assistant","content":[{"type":"tool_use","id":ID,"name":"lookup","input":{"name":"Birch"}}]},` +
			`{"role":"user","content":[{"type":"tool_result","tool_use_id":ID,"content":TEXT}]}`,
		fromCamera: `{"role":"user","content":[{"type":"image","source":{"type":"base64","media_type":"image/png","data":"AAAA"}}]}`,
	},
	text: "content/*/text", streamedText: "delta/text",
}, {
	name: "gemini", path: "/v1beta/models/m:generateContent", streamPath: "/v1beta/models/m:streamGenerateContent?alt=sse",
	list: "contents", system: `"systemInstruction":{"parts":[{"text":TEXT}]}`,
	turns: map[role]string{
		fromUser:  `{"role":"user","parts":[{"text":TEXT}]}`,
		fromModel: `{"role":"model","parts":[{"text":TEXT}]}`,
		fromTool: `{"role":"model","parts":[{"functionCall":{"name":"lookup","args":{"name":"Birch"}}}]},` +
			`{"role":"user","parts":[{"functionResponse":{"name":"lookup","response":{"output":TEXT}}}]}`,
		fromCamera: `{"role":"user","parts":[{"inlineData":{"mimeType":"image/png","data":"AAAA"}}]}`,
	},
	text: "candidates/*/content/parts/*/text", streamedText: "candidates/*/content/parts/*/text",
}, {
	name: "ollama", path: "/api/chat", list: "messages", namesNoRefusal: true,
	turns: map[role]string{
		fromSystem: `{"role":"system","content":TEXT}`,
		fromUser:   `{"role":"user","content":TEXT}`,
		fromModel:  `{"role":"assistant","content":TEXT}`,
		fromTool: `{"role":"assistant","tool_calls":[{"function":{"name":"lookup","arguments":{"name":"Birch"}}}]},` +
			`{"role":"tool","tool_name":"lookup","content":TEXT}`,
		fromCamera: `{"role":"user","content":"","images":["AAAA"]}`,
	},
	text: "message/content", streamedText: "message/content",
}}

// request returns the path and the body of a request for a conversation.
func (f format) request(turns []turn, streams bool) (path, body string) {
	members := []string{`"model":"m"`}
	var written []string
	for i, t := range turns {
		text, _ := json.Marshal(t.text) // a string always encodes
		fill := strings.NewReplacer("TEXT", string(text), "ID", fmt.Sprintf(`"c%d"`, i))
		if t.role == fromSystem && f.system != "" {
			members = append(members, fill.Replace(f.system))
		} else {
			written = append(written, fill.Replace(f.turns[t.role]))
		}
	}
	members = append(members, fmt.Sprintf(`%q:[%s]`, f.list, strings.Join(written, ",")))

	path = f.path
	if f.streamPath == "" {
		members = append(members, fmt.Sprintf(`"stream":%t`, streams))
	} else if streams {
		path = f.streamPath
	}
	return path, "{" + strings.Join(members, ",") + "}"
}

// textOf returns the text that a client reads in a response.
func (f format) textOf(response string, streams bool) string {
	if !streams {
		return strings.Join(stringsAt(decoded(response), strings.Split(f.text, "/")), "")
	}
	var pieces []string
	for line := range strings.Lines(response) {
		event := decoded(strings.TrimPrefix(line, "data: "))
		pieces = append(pieces, stringsAt(event, strings.Split(f.streamedText, "/"))...)
	}
	return strings.Join(pieces, "")
}

// decoded returns nil for a text that is no JSON, such as a stream's line that names an event.
func decoded(text string) any {
	var value any
	_ = json.Unmarshal([]byte(text), &value)
	return value
}

// stringsAt returns the strings that the steps lead to. With no step left, those are all that the value holds.
func stringsAt(value any, steps []string) []string {
	var found []string
	rest := steps[min(1, len(steps)):]
	switch value := value.(type) {
	case string:
		if len(steps) == 0 {
			found = append(found, value)
		}
	case []any:
		for _, item := range value {
			found = append(found, stringsAt(item, rest)...)
		}
	case map[string]any:
		for key, member := range value {
			if len(steps) == 0 || key == steps[0] {
				found = append(found, stringsAt(member, rest)...)
			}
		}
	}
	return found
}
