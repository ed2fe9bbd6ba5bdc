package schema

import (
	"slices"
	"strings"

	"github.com/redraft-go/redraft/internal/graph"
	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/schema/internal/explain"
	"github.com/redraft-go/redraft/schema/internal/scan"
	"github.com/redraft-go/redraft/validators"
)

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

// isWrapped reports whether an object fits only because the schema ignores
// the one key that holds the real answer, as in {"order": {"qty": 1}}.
func (c *check) isWrapped(v *jsontree.Value) bool {
	if v.Kind != jsontree.Object || len(v.Items) != 1 {
		return false
	}
	root, sole := c.graph.Root, v.Items[0]
	if sole.Kind != jsontree.Object || root.Names().Has(sole.Key) {
		return false
	}
	// In a schema that describes its other keys, "order" may well be data.
	return hasDeclaredKey(sole, root.Names()) && !slices.ContainsFunc(root.Related(), describesOtherKeys)
}

func describesOtherKeys(n *graph.Node) bool {
	limitsOthers := n.AdditionalProperties != nil && n.AdditionalProperties.Allows != graph.All
	return limitsOthers || len(n.PatternProperties) > 0
}

func wrapped(v *jsontree.Value) validators.Failure {
	return validators.Failure{
		Criterion: "wrapper", Path: v.Segment(0), Expected: "no extra key around the answer", Received: v.Shown(),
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
	if reply.Reasoning {
		f.Hint = "Write the JSON after the reasoning."
	} else if text != "" {
		received = jsontree.NewString(text)
	}
	f.Received, f.Allowed = received.Shown(), explain.Allowed(root, received)
	return f
}
