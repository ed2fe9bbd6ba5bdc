package format

import (
	"cmp"
	"strings"
	"unicode"

	"github.com/redraft-go/redraft/internal/chat"
	"github.com/redraft-go/redraft/internal/graph"
	"github.com/redraft-go/redraft/internal/wire"
	"github.com/redraft-go/redraft/internal/wire/subset"
)

// gemini is generateContent of the Gemini API and of Vertex AI, after types.go,
// models.go and api_client.go in google.golang.org/genai v1.84.0.
type gemini struct{}

func (gemini) names() layout {
	return layout{
		provider: "gcp.gemini", messages: "contents", content: "parts", modelRole: "model",
		callItems: "parts", reply: "/candidates/0/content",
		ending: `{"finishReason":"STOP"}`, endingAt: "/candidates/0", leftOpen: []string{"continuationToken", "continuation_token"},
		alternatives: "candidates", usage: []string{"usageMetadata"}, delta: "/candidates/0/content",
	}
}

// field returns a member of a request. The API takes each name in camel case and in snake case.
func field(v *value, camel string) *value {
	if found := v.Get(camel); found != nil || v == nil {
		return found
	}
	var snake strings.Builder
	for _, r := range camel {
		if unicode.IsUpper(r) {
			snake.WriteByte('_')
		}
		snake.WriteRune(unicode.ToLower(r))
	}
	return v.Get(snake.String())
}

func withoutFields(v *value, names ...string) *value {
	for _, name := range names {
		if found := field(v, name); found != nil {
			v = v.Without(found.Key)
		}
	}
	return v
}

func (g gemini) readRequest(r *Request) bool {
	config := field(r.body, "generationConfig")
	mimeType := field(config, "responseMimeType")
	r.Schema = sourceOf(cmp.Or(field(config, "responseJsonSchema"), g.textFormat(config).Get("schema"), fromOpenAPI(field(config, "responseSchema"))))
	switch {
	case isString(mimeType) && mimeType.Text == "text/x.enum": // the reply is a bare word, and no JSON
		for _, word := range listOf(parse(cmp.Or(string(r.Schema), "{}")).Get("enum")) {
			r.Words = append(r.Words, word.Text)
		}
		r.Schema = nil
	case isString(mimeType) && mimeType.Text == "application/json" && r.Schema == nil:
		r.Schema, r.JSONMode = []byte(`{}`), true
	}

	for _, tool := range listOf(r.body.Get("tools")) {
		for _, function := range listOf(field(tool, "functionDeclarations")) {
			parameters := cmp.Or(field(function, "parametersJsonSchema"), fromOpenAPI(function.Get("parameters")))
			r.offer(object(function.Get("name"), member("parameters", parameters)), "parameters")
		}
		r.moreTools = r.moreTools || field(tool, "computerUse") != nil
	}
	r.readCallingMode()
	r.WantsSeveral = countAt(field(config, "candidateCount"), "") > 1
	r.Resumed = isSet(field(r.body, "continuationToken"))
	addContent(&r.System, field(r.body, "systemInstruction").Get("parts"))
	r.Remote = isSet(field(r.body, "cachedContent"))
	return len(r.Turns) > 0
}

// WithWholeCalls takes back Vertex AI's wish for arguments that are streamed in
// pieces, which a Response cannot assemble.
func (r *Request) WithWholeCalls() *Request {
	calling := field(field(r.body, "toolConfig"), "functionCallingConfig")
	if !field(calling, "streamFunctionCallArguments").IsTrue() {
		return r
	}
	return r.withBody(replaced(r.body, calling, withoutFields(calling, "streamFunctionCallArguments")))
}

func (gemini) textFormat(config *value) *value {
	for _, format := range listOf(field(config, "responseFormat")) {
		if text := format.Get("text"); isObject(text) {
			return text
		}
	}
	return nil
}

func (g gemini) readTurn(content *value) turn {
	parts := listOf(content.Get("parts"))
	turn := turnOf(content, g.calls().all(parts))
	for _, part := range parts {
		response := field(part, "functionResponse")
		if response == nil {
			addContent(&turn.Turn, part)
			continue
		}
		// By convention a result stands alone in its object, under "output", "error" or "result".
		holder := response.Get("response")
		result := chat.Result{ID: textOf(response, "id"), Tool: textOf(response, "name"), Failed: isSet(holder.Get("error"))}
		if members := membersOf(holder); len(members) == 1 {
			holder = members[0]
		}
		result.Text = argumentsOf(holder)
		turn.Role, turn.Opaque = chat.RoleTool, turn.Opaque || isSet(response.Get("parts"))
		turn.Results, turn.holders = append(turn.Results, result), append(turn.holders, resultHolder{text: holder})
	}
	return turn
}

// withSchema uses OpenAI's subset, whose keywords responseJsonSchema takes too.
func (g gemini) withSchema(body *value, schema *graph.Graph) (*value, bool) {
	rewrite, ok := subset.OpenAI(schema)
	if !ok {
		return nil, false
	}
	body = g.withoutSchema(body)
	config := cmp.Or(field(body, "generationConfig"), member("generationConfig", object()))
	config = with(withoutFields(config, "responseMimeType"),
		textMember("responseMimeType", "application/json"), member("responseJsonSchema", parse(string(rewrite.Schema))))
	return with(body, config), true
}

func (gemini) withoutSchema(body *value) *value {
	return with(body, withoutFields(field(body, "generationConfig"), "responseSchema", "responseJsonSchema", "responseFormat"))
}

func (gemini) calls() callList {
	return callList{
		read: func(part *value) (Call, bool) {
			call := field(part, "functionCall")
			return Call{ID: textOf(call, "id"), Name: textOf(call, "name"), Arguments: argumentsOf(call.Get("args"))}, isObject(call)
		},
		write: func(old *value, call Call) *value {
			written := with(old.Get("functionCall"), optionalID(call), textMember("name", call.Name), member("args", argumentsValue(call)))
			return with(old, member("functionCall", written))
		},
		signature: "thoughtSignature",
		keep: func(part *value) wire.TurnCall {
			return wire.TurnCall{ThoughtSignature: textOf(part, "thoughtSignature")}
		},
		restore: func(part *value, kept wire.TurnCall) *value {
			if kept.ThoughtSignature == "" {
				return part
			}
			return supply(part, textMember("thoughtSignature", kept.ThoughtSignature))
		},
	}
}

// enumOf returns a word, or the number that Google's older client asks for, and "" for one that is not set.
func enumOf(v *value) string {
	if !isSet(v) || v.IsContainer() || v.Text == "0" || strings.HasSuffix(v.Text, "_UNSPECIFIED") {
		return ""
	}
	return v.Text
}

func isAnswerPart(part *value) bool {
	return isString(part.Get("text")) && !part.Get("thought").IsTrue()
}

func (g gemini) readReply(body *value) (chat.Reply, bool) {
	candidate := body.At("/candidates/0")
	parts, reason := listOf(candidate.At("/content/parts")), enumOf(candidate.Get("finishReason"))
	thoughts := countAt(body, "/usageMetadata/thoughtsTokenCount")
	reply := chat.Reply{
		Calls:    g.calls().all(parts),
		End:      wire.Finish(reason),
		RanTools: len(membersOf(candidate.Get("groundingMetadata"))) > 0 || len(membersOf(candidate.Get("urlContextMetadata"))) > 0,
		Usage: chat.Usage{
			InputTokens:     countAt(body, "/usageMetadata/promptTokenCount") + countAt(body, "/usageMetadata/toolUsePromptTokenCount"),
			OutputTokens:    countAt(body, "/usageMetadata/candidatesTokenCount") + thoughts,
			TotalTokens:     countAt(body, "/usageMetadata/totalTokenCount"),
			ReasoningTokens: thoughts,
			CacheReadTokens: countAt(body, "/usageMetadata/cachedContentTokenCount"),
		},
	}
	// STOP is the one way to finish a reply, so a reason that is new to us is an early end too.
	if reason != "" && reason != "STOP" && reason != "1" {
		reply.End = cmp.Or(reply.End, wire.Dropped{BrokenOff: true, Cause: "finish reason " + reason})
	}
	if reason == "" && textOf(candidate, "continuationToken") != "" {
		reply.End = wire.Dropped{BrokenOff: true, Cause: "it gave only a piece"}
	}
	if reply.End.Malformed {
		reply.End.Cause = cmp.Or(textOf(candidate, "finishMessage"), reply.End.Cause)
	}
	blocked := enumOf(body.At("/promptFeedback/blockReason"))
	reply.End.Refused = reply.End.Refused || blocked != ""
	var text strings.Builder
	for _, part := range parts {
		if isAnswerPart(part) {
			text.WriteString(textOf(part, "text"))
		}
		ran := cmp.Or(part.Get("executableCode"), part.Get("codeExecutionResult"), part.Get("toolCall"), part.Get("toolResponse"))
		reply.RanTools = reply.RanTools || ran != nil
	}
	reply.Text = text.String()
	return reply, isObject(candidate) || blocked != ""
}

func (gemini) withParts(body, candidate *value, parts []*value) *value {
	return with(body, member("candidates", array(candidateWith(candidate, parts))))
}

func candidateWith(candidate *value, parts []*value) *value {
	content := with(candidate.Get("content"), textMember("role", "model"), member("parts", array(parts...)))
	return with(candidate, member("content", content))
}

func (g gemini) withText(body *value, text string) *value {
	candidate := body.At("/candidates/0")
	parts := listOf(candidate.At("/content/parts"))
	var signature *value
	for _, part := range parts {
		if isAnswerPart(part) {
			signature = cmp.Or(part.Get("thoughtSignature"), signature)
		}
	}
	parts = replaceText(parts, isAnswerPart, func(old *value) *value { return with(old, textMember("text", text), signature) })
	return g.withParts(body, without(candidate, "logprobsResult"), parts)
}

func (g gemini) withCalls(body *value, r *Request, calls []Call) *value {
	candidate := body.At("/candidates/0")
	parts := g.calls().replace(listOf(candidate.At("/content/parts")), r, calls)
	return g.withParts(body, with(without(candidate, "finishMessage"), textMember("finishReason", "STOP")), parts)
}

func (gemini) errorMember(status int, _, message string) *value {
	kind := "INVALID_ARGUMENT"
	if status >= 500 {
		kind = "INTERNAL"
	}
	return object(member("code", number(status)), textMember("message", message), textMember("status", kind))
}
