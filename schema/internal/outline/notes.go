package outline

import (
	"encoding/json"
	"strings"
	"unicode"
)

// takeNotes words the keywords that hold no schema: the title and description,
// then the rest in the document's order.
func takeNotes(s object) []string {
	var notes []string
	for _, keyword := range []string{"title", "description"} {
		var text string
		if json.Unmarshal(s.values[keyword], &text) == nil {
			s.take(keyword)
			if text = strings.TrimSuffix(oneLine(text), "."); text != "" {
				notes = append(notes, text)
			}
		}
	}
	for _, keyword := range s.keys {
		if !s.has(keyword) {
			continue
		}
		if text := note(keyword, s.values[keyword]); text != "" {
			s.take(keyword)
			notes = append(notes, text)
		}
	}
	return notes
}

// note returns "" for a keyword that it has no words for.
func note(keyword string, raw json.RawMessage) string {
	var text string
	isText := json.Unmarshal(raw, &text) == nil && text != "" && !strings.ContainsFunc(text, unicode.IsSpace)
	if !isText {
		text = readable(raw)
	}
	switch keyword {
	case "format":
		return format(text)
	case "pattern":
		return "matching " + text
	case "default", "examples", "example", "minLength", "maxLength", "minItems", "maxItems", "uniqueItems",
		"minProperties", "maxProperties", "multipleOf", "contentEncoding", "contentMediaType",
		"deprecated", "readOnly", "writeOnly":
		return keyword + " " + readable(raw)
	}
	if !hasType(raw, "number") { // as draft 4's exclusiveMinimum, which is a flag
		return ""
	}
	switch keyword {
	case "minimum":
		return "at least " + text
	case "maximum":
		return "at most " + text
	case "exclusiveMinimum":
		return "above " + text
	case "exclusiveMaximum":
		return "below " + text
	}
	return ""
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

// readable writes a string without the escapes that it does not need.
func readable(raw json.RawMessage) string {
	var s string
	if raw[0] == '"' && json.Unmarshal(raw, &s) == nil {
		return quoted(s)
	}
	return string(raw)
}

func oneLine(s string) string { return strings.Join(strings.Fields(s), " ") }
