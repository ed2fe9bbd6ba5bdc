package chat

import (
	"regexp"
	"slices"
	"strings"

	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/internal/markup"
)

var (
	// marker matches what open models put before a call. It stays in the text when their server cannot parse the call.
	marker = regexp.MustCompile(`<\|?(?:tool_calls?|tool_use|function_calls?|python_tag|tool_calls?_(?:section_)?begin)\|?>|` +
		`<｜tool▁calls?▁begin｜>|\[TOOL_CALLS\]|<function=|<invoke name=|to=functions\.|` +
		`<start_function_call>|<\w+:tool_call>|<\|tool_call_start\|>|<｜DSML｜|\[TOOL_REQUEST\]`)
	// bareCall matches the start of Gemma's call, and of GLM's, once a server has stripped the special tokens around it.
	bareCall = regexp.MustCompile(`call: ?([\w.-]+) ?[{(]|([\w.-]+)\s*<arg_key>`)
	// nameAndObject matches a whole text that is what then remains of Mistral's call, or of Kimi's.
	nameAndObject = regexp.MustCompile(`(?s)^([\w.-]+)(?::\d+|\[ARGS\])?\s*\{.*\}$`)
	word          = regexp.MustCompile(`[\w-]+`)
	// asCode matches a whole text such as get_weather(city="Oslo").
	asCode    = regexp.MustCompile(`(?s)^\[?(?:print\()?(?:\w+\.)?([\w-]+)\((?:\)|\s*(?:[{"']|\w+\s*[=:]).*\))[\]);]*$`)
	jsonStart = regexp.MustCompile(`(?m)(?:^|:)[ \t]*([\[{])`)
)

// IsWrittenCall reports whether a reply is a call to one of the tools, written as text.
//
// A call that an answer only talks about is none. So JSON counts only at the
// start or the end of the reply, and code only if it is all of it.
func IsWrittenCall(reply string, tools []Tool) bool {
	isTool := func(name string) bool { return FindTool(tools, name) >= 0 }
	text := strings.TrimSpace(markup.WithoutFences(reply))
	if whole := jsontree.Unambiguous(text); whole != nil {
		return isCallValue(whole, isTool)
	}
	if at := marker.FindStringIndex(text); at != nil {
		const nameWithin = 200
		after := text[at[1]:min(len(text), at[1]+nameWithin)]
		if at[0] == 0 || slices.ContainsFunc(word.FindAllString(after, -1), isTool) {
			return true
		}
	}
	for _, whole := range []*regexp.Regexp{asCode, nameAndObject} {
		if call := whole.FindStringSubmatch(text); call != nil && isTool(call[1]) {
			return true
		}
	}
	if hasBareCall(reply, text, isTool) {
		return true
	}
	for _, start := range jsonStart.FindAllStringSubmatchIndex(text, mostStarts) {
		parsed := jsontree.Prefix(text, start[2], jsontree.Lenient)
		isAtAnEnd := start[2] == 0 || parsed.End == len(text)
		if parsed.Err == nil && isAtAnEnd && isCallValue(parsed.Value, isTool) {
			return true
		}
	}
	return false
}

// mostStarts bounds the places at which a call is looked for, since each may be read to the end of the reply.
const mostStarts = 20

// hasBareCall finds a bareCall that starts or ends the text, or starts a line where no fence makes an example of it.
func hasBareCall(reply, text string, isTool func(string) bool) bool {
	if !strings.Contains(text, "call:") && !strings.Contains(text, "<arg_key>") { // much the quicker test
		return false
	}
	endsInCall := strings.HasSuffix(text, "}") || strings.HasSuffix(text, ">")
	for _, at := range bareCall.FindAllStringSubmatchIndex(text, mostStarts) {
		name := string(bareCall.ExpandString(nil, "$1$2", text, at))
		startsLine := at[0] == 0 || text[at[0]-1] == '\n' && len(markup.Fences(reply)) == 0
		if isTool(name) && (startsLine || endsInCall) || at[0] == 0 && endsInCall {
			return true
		}
	}
	return false
}

// isCallValue matches {"name": …, "arguments": …} in its usual spellings and wrappings.
func isCallValue(v *jsontree.Value, isTool func(string) bool) bool {
	if v == nil {
		return false
	}
	if v.Kind == jsontree.Array {
		return len(v.Items) > 0 && isCallValue(v.Items[0], isTool)
	}
	names := func(key string) bool {
		name := v.Get(key)
		return name != nil && name.Kind == jsontree.String && isTool(name.Text)
	}
	has := func(key string) bool { return v.Get(key) != nil }
	wraps := func(key string) bool { return isCallValue(v.Get(key), isTool) }

	isNamed := slices.ContainsFunc([]string{"name", "tool", "tool_name", "function", "action"}, names)
	hasArguments := slices.ContainsFunc([]string{"arguments", "parameters", "args", "input", "tool_input", "action_input"}, has)
	return isNamed && hasArguments || slices.ContainsFunc([]string{"function", "function_call", "tool_call", "tool_calls"}, wraps)
}
