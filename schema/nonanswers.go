package schema

import (
	"slices"
	"strings"

	"github.com/redraft-go/redraft/internal/graph"
	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/internal/markup"
	"github.com/redraft-go/redraft/schema/internal/explain"
	"github.com/redraft-go/redraft/schema/internal/scan"
	"github.com/redraft-go/redraft/validators"
)

// unmeant returns the failure of a value that fits, but shows that it is not
// the answer as the model meant it. Every valid reply comes here, so each test
// gives up at a glance on an ordinary one.
func (c *check) unmeant(v *jsontree.Value) (validators.Failure, bool) {
	if c.isEcho(v) {
		return echoed(v), true
	}
	if i := c.wrapperIn(v); i >= 0 {
		return wrapped(v, i), true
	}
	// Go's encoder writes < as \u003c, and some clients pass a reply through it.
	// A token in square brackets, such as [EOS], is looked for only where one ends a string.
	if strings.Contains(c.reply, "<") || strings.Contains(c.reply, `\u003c`) || strings.Contains(c.reply, `]"`) {
		return c.leakIn(v)
	}
	return validators.Failure{}, false
}

// leakIn finds a string with a control token in it, such as "Lund<|im_end|>". It
// is not cut out, since a model that wrote it had lost its way.
func (c *check) leakIn(v *jsontree.Value) (validators.Failure, bool) {
	for i, item := range v.Items {
		if f, found := c.leakIn(item); found {
			f.Path = v.Segment(i) + f.Path
			return f, true
		}
	}
	token := markup.Leaked(v.Key)
	if token == "" && v.Kind == jsontree.String {
		token = markup.Leaked(v.Text)
	}
	// A schema that names the token, in an enum or a description, is about such tokens.
	if token == "" || strings.Contains(c.document, token) {
		return validators.Failure{}, false
	}
	return validators.Failure{
		Criterion: "control_token", Expected: "text with no control token", Received: v.Shown(),
		Hint: "Write only the value, between plain double quotes.",
	}, true
}

// isEcho reports whether the value is a schema rather than data that fits one. v may be nil.
func (c *check) isEcho(v *jsontree.Value) bool {
	if v == nil || v.Kind != jsontree.Object || len(v.Items) == 0 {
		return false
	}
	names := c.graph.Root.Names()
	keyword := contentKeyword(v)
	content := v.Get(keyword)
	// Data may have a property that is really named "properties", as GeoJSON has.
	hasSchemaForm := keyword != "" && content != nil && content.Kind == jsontree.Object && !names.Has(keyword)
	if hasSchemaForm {
		// {"type": "object", "properties": {"qty": 2}} holds a declared name, but
		// where the schema has it. If no object is wanted, the form is enough.
		return c.graph.Root.Allows&graph.Object == 0 || hasDeclaredKey(content, names)
	}
	// Any other schema is known only as an exact copy. Its first key is a quick test.
	firstKey := v.Items[0].Key
	mayBeCopy := !names.Has(firstKey) && strings.HasPrefix(c.document, `{"`+firstKey)
	return mayBeCopy && v.JSON() == c.document
}

// contentKeyword returns where v would describe its contents if it were a schema, or "".
func contentKeyword(v *jsontree.Value) string {
	typ := v.Get("type")
	switch {
	case typ == nil:
		return ""
	case typ.Text == "object":
		return "properties"
	case typ.Text == "array" || strings.Contains(typ.Text, `"array"`):
		return "items"
	}
	return ""
}

func hasDeclaredKey(object *jsontree.Value, names *graph.Spellings) bool {
	return slices.ContainsFunc(object.Items, func(member *jsontree.Value) bool { return names.Has(member.Key) })
}

func echoed(v *jsontree.Value) validators.Failure {
	return validators.Failure{
		Criterion: "schema_echo", Expected: "the data itself, not a schema", Received: v.Shown(),
		Hint: "Write only the real values, without the schema's keywords.",
	}
}

// wrapperIn returns the index of the member that holds the real answer, if an
// object fits only because the schema ignores its keys, as it does that of
// {"order": {"qty": 1}}. Otherwise it returns -1.
func (c *check) wrapperIn(v *jsontree.Value) int {
	root := c.graph.Root
	if v.Kind != jsontree.Object || !c.graph.Open || len(root.Names().All) == 0 {
		return -1
	}
	// The name of {"name": "find", "arguments": {…}} is the tool's, whatever the schema declares.
	isCall := len(v.Items) == 2 && v.Get("name") != nil && slices.ContainsFunc(v.Items, c.isUndeclaredArguments)
	// In a schema that describes its other keys, "order" may well be data.
	if !isCall && hasDeclaredKey(v, root.Names()) || slices.ContainsFunc(root.Related(), describesOtherKeys) {
		return -1
	}
	return slices.IndexFunc(v.Items, func(member *jsontree.Value) bool { return member.Contains(c.holdsDeclaredKey) })
}

// holdsDeclaredKey reports whether v is an object with a property of the
// answer's, or a string that holds such an object.
func (c *check) holdsDeclaredKey(v *jsontree.Value) bool {
	if v.Kind == jsontree.String && strings.HasPrefix(v.Text, "{") {
		v = jsontree.Unambiguous(v.Text)
	}
	return v != nil && v.Kind == jsontree.Object && hasDeclaredKey(v, c.graph.Root.Names())
}

func (c *check) isUndeclaredArguments(member *jsontree.Value) bool {
	return (member.Key == "arguments" || member.Key == "parameters") && !c.graph.Root.Names().Has(member.Key)
}

// wantsCall reports whether the schema describes a tool call, or a list of them.
func (c *check) wantsCall() bool {
	return c.declares("name") && (c.declares("arguments") || c.declares("parameters"))
}

func describesOtherKeys(n *graph.Node) bool {
	limitsOthers := n.AdditionalProperties != nil && n.AdditionalProperties.Allows != graph.All
	return limitsOthers || len(n.PatternProperties) > 0
}

func wrapped(v *jsontree.Value, member int) validators.Failure {
	return validators.Failure{
		Criterion: "wrapper", Path: v.Segment(member), Expected: "no extra key around the answer", Received: v.Shown(),
		Hint: "Remove it, and move its properties up one level.",
	}
}

// several is the failure of a reply with more than one answer. b may be nil.
func several(a, b *jsontree.Value) validators.Failure {
	f := validators.Failure{Criterion: validators.Unreadable, Expected: "exactly one JSON value", Hint: "Send only the final answer, with no sample or alternative."}
	if b != nil {
		f.Received = a.Brief() + " and " + b.Brief()
	}
	return f
}

// noValue is the failure of a reply in which nothing was meant as JSON.
func (c *check) noValue(reply scan.Reply) validators.Failure {
	root := c.graph.Root
	f := validators.Failure{Criterion: validators.Unreadable, Expected: "one JSON value", Hint: "Send only the JSON, with no other text."}
	switch root.Allows &^ graph.Null {
	case graph.Object:
		f.Expected = "a JSON object"
	case graph.Array:
		f.Expected = "a JSON array"
	case graph.String:
		f.Expected = "a JSON string in double quotes"
	case graph.Integer, graph.Number:
		f.Expected = "a number alone"
	case graph.Boolean:
		f.Expected = "true or false alone"
	}
	var received *jsontree.Value
	text := strings.TrimSpace(c.reply)
	if reply.Call {
		f.Hint = "Write the answer itself, not a call of a tool."
	} else if reply.Reasoning {
		f.Hint = "Write the JSON after the reasoning."
	} else if text != "" {
		received = jsontree.NewString(text)
	}
	f.Received, f.Allowed = received.Shown(), explain.Allowed(root, received)
	return f
}
