package outline

import (
	"strings"
	"unicode"

	"github.com/redraft-go/redraft/internal/graph"
	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/schema/internal/explain"
)

// unsaid holds the keywords of a node that the outline has yet to say.
type unsaid map[string]bool

// take marks a keyword as said, and reports whether the node has it.
func (u unsaid) take(keyword string) bool {
	has := u[keyword]
	delete(u, keyword)
	return has
}

// takeNotes words the keywords that hold no schema: the title and description,
// then the rest in the document's order.
func takeNotes(n *graph.Node, left unsaid) []string {
	var notes []string
	for _, keyword := range []string{"title", "description"} {
		text, ok := n.Text(keyword)
		if !ok {
			continue
		}
		left.take(keyword)
		if line := strings.TrimSuffix(oneLine(text), "."); line != "" {
			notes = append(notes, line)
		}
	}
	for _, v := range n.Notes {
		if text := note(v); text != "" {
			left.take(v.Key)
			notes = append(notes, text)
		}
	}
	return notes
}

// note returns "" for a keyword that it has no words for.
func note(v *jsontree.Value) string {
	switch v.Key {
	case "format":
		return format(bare(v))
	case "pattern":
		return "matching " + bare(v)
	case "default":
		return "default " + literal(v)
	case "examples", "example":
		return "for example " + examples(v)
	case "minimum", "maximum", "minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties", "multipleOf":
		return explain.BoundWords(v.Key, v.Text)
	case "contentEncoding":
		return "encoded as " + bare(v)
	case "contentMediaType":
		return "of the media type " + bare(v)
	case "uniqueItems":
		return flag(v, "no repeated items", "items may repeat")
	case "deprecated":
		return flag(v, "deprecated", "not deprecated")
	case "readOnly":
		return flag(v, "read-only", "not read-only")
	case "writeOnly":
		return flag(v, "write-only", "not write-only")
	}
	if v.Kind != jsontree.Number { // as draft 4's exclusiveMinimum, which is a flag
		return ""
	}
	switch v.Key {
	case "exclusiveMinimum":
		return "above " + v.Text
	case "exclusiveMaximum":
		return "below " + v.Text
	}
	return ""
}

func flag(v *jsontree.Value, on, off string) string {
	switch {
	case v.Kind != jsontree.Bool:
		return ""
	case v.IsTrue():
		return on
	}
	return off
}

// examples writes the one value of OpenAPI's example, or the list of examples.
func examples(v *jsontree.Value) string {
	if v.Key == "example" || v.Kind != jsontree.Array || len(v.Items) == 0 {
		return literal(v)
	}
	texts := make([]string, len(v.Items))
	for i, item := range v.Items {
		texts[i] = literal(item)
	}
	return strings.Join(texts, " or ")
}

func format(name string) string {
	switch name {
	case "date":
		return "date as YYYY-MM-DD"
	case "date-time":
		return "date-time as YYYY-MM-DDThh:mm:ssZ"
	case "time":
		return "time as hh:mm:ssZ"
	case "duration":
		return "ISO 8601 duration"
	}
	return name
}

// bare writes a string without quotes, if it is still plain where it ends.
func bare(v *jsontree.Value) string {
	if v.Text == "" || strings.ContainsFunc(v.Text, unicode.IsSpace) {
		return literal(v)
	}
	return v.Text
}

func literal(v *jsontree.Value) string {
	if v.Kind == jsontree.String {
		return quoted(v.Text)
	}
	return v.JSON()
}

// quoted writes s as a JSON string, with < and & as they are.
func quoted(s string) string {
	text, _ := jsontree.Marshal(s) // A string cannot fail.
	return string(text)
}

func oneLine(s string) string { return strings.Join(strings.Fields(s), " ") }
