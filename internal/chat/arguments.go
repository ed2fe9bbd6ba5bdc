package chat

import (
	"net/url"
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

// WithoutDanglingRefs returns a schema with any value allowed where a $ref names a place that the
// schema lacks. Such a $ref asks for nothing. Providers take it, and the rest can still be checked.
func WithoutDanglingRefs(schema []byte) []byte {
	return withoutRefs(schema, func(ref string) bool { return strings.HasPrefix(ref, "#") })
}

// WithoutUnknownRefs also allows any value where a $ref names another document. That
// is only for a tool's parameters, since the tool has the last word on its arguments.
func WithoutUnknownRefs(parameters []byte) []byte {
	return withoutRefs(parameters, func(string) bool { return true })
}

// withoutRefs drops each $ref that may go, unless it leads to a place in the schema.
func withoutRefs(schema []byte, mayGo func(ref string) bool) []byte {
	root := jsontree.Whole(string(schema), jsontree.Document).Value
	if root == nil {
		return schema
	}
	named := map[string]bool{}
	root.Contains(func(v *jsontree.Value) bool {
		switch v.Key {
		case "$id":
			named[stringIn(v)] = true
		case "$anchor":
			named["#"+stringIn(v)] = true
		}
		return false
	})
	goes := func(ref string) bool {
		address, err := url.Parse(ref)
		pointsInside := err == nil && strings.HasPrefix(ref, "#") && root.At(address.Fragment) != nil
		return mayGo(ref) && !pointsInside && !named[ref]
	}
	return []byte(loosened(root, goes).JSON())
}

func loosened(v *jsontree.Value, goes func(ref string) bool) *jsontree.Value {
	looser := v.Map(func(_ int, item *jsontree.Value) *jsontree.Value { return loosened(item, goes) })
	// A looser part would make these stricter, since it matches more.
	for _, keyword := range []string{"not", "if", "oneOf"} {
		part := looser.Get(keyword)
		if part == v.Get(keyword) || v.Key == "properties" {
			continue
		}
		looser = looser.Without(keyword)
		if keyword == "oneOf" && looser.Get("anyOf") == nil {
			looser = looser.With("anyOf", part)
		}
	}
	if ref := stringIn(v.Get("$ref")); ref != "" && goes(ref) {
		return looser.Without("$ref")
	}
	return looser
}
