package chat

import (
	"regexp"
	"slices"
	"strings"

	"github.com/redraft-go/redraft/internal/jsontree"
)

// callTag matches a tag of the markup in which many models write a call, and any end tag. Its groups are the
// slash of an end tag and its name, or the name of the argument that a tag starts. A vendor's prefix is left out.
var callTag = regexp.MustCompile(`<(?:(/)(?:\w+:|｜DSML｜)?([\w.-]+)>|(?:\w+:|｜DSML｜)?(?:parameter name="|parameter=|arg_key>)([\w.-]+))`)

var (
	// markupTags end an argument or a call.
	markupTags = []string{"parameter", "arg_value", "invoke", "function", "tool_call", "function_calls"}
	// plainTag matches a tag with no attributes at the start of a text.
	plainTag = regexp.MustCompile(`^<([\w.-]+)>`)
)

// MarkupIn returns the key of an argument whose text runs on into the markup of its call, or "".
// A model that ends an argument with the wrong tag leaves its server to take the rest for that value.
func MarkupIn(call Call, tools []Tool) string {
	if !strings.Contains(call.Arguments, "<") && !strings.Contains(strings.ToLower(call.Arguments), `\u003c`) {
		return ""
	}
	arguments := jsontree.Whole(call.Arguments, jsontree.Lenient).Value
	if arguments == nil {
		return ""
	}
	var declared *jsontree.Value
	if at := FindTool(tools, call.Name); at >= 0 {
		declared = jsontree.Unambiguous(string(tools[at].Parameters)).Get("properties")
	}
	isParameter := func(name string) bool { return declared == nil || declared.Get(name) != nil }
	for _, argument := range arguments.Items {
		if argument.Kind == jsontree.String && runsOn(argument, isParameter) {
			return argument.Key
		}
	}
	return ""
}

// runsOn goes by the first such tag in an argument. A document that holds tags opens
// each before it closes it, and one that speaks of a tag has a space or a backtick before it.
func runsOn(argument *jsontree.Value, isParameter func(string) bool) bool {
	text := argument.Text
	for _, at := range callTag.FindAllStringSubmatchIndex(text, -1) {
		before, after := text[:at[0]], strings.TrimSpace(text[at[1]:])
		isSpokenOf := strings.HasSuffix(before, "`") || strings.HasSuffix(before, " ")
		if at[2] < 0 { // it starts an argument, though this one has not ended
			followsValue := strings.TrimSpace(before) != "" && !strings.Contains(before, "<")
			return followsValue && !isSpokenOf && isParameter(text[at[6]:at[7]])
		}
		name := text[at[4]:at[5]]
		isMarkup := slices.Contains(markupTags, name)
		if !isMarkup && name != argument.Key {
			continue
		}
		if strings.Contains(before, "<"+name) || strings.Contains(before, ":"+name+" ") || strings.HasSuffix(before, "`") {
			return false
		}
		next := callTag.FindStringSubmatch(after)
		switch plain := plainTag.FindStringSubmatch(after); {
		case next != nil && strings.HasPrefix(after, next[0]): // </text><parameter name="tag">, or </text></invoke>
			return slices.Contains(markupTags, next[2]) || next[3] != "" && (name != "parameter" || isParameter(next[3]))
		case plain != nil: // </text><tag>
			return plain[1] != argument.Key && isParameter(plain[1])
		}
		return after == "" && isMarkup && !isSpokenOf
	}
	return false
}
