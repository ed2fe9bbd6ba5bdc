package errorbody

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
)

// MaxDepth is how deep a body's structure is read.
const MaxDepth = 32

// looksLikeProblem knows an RFC 9457 object that came as plain JSON. A title
// alone is not enough, since many other envelopes have one.
func looksLikeProblem(root object) bool {
	_, titled := root["title"].(string)
	uri, _ := root["type"].(string)
	described := root["status"] != nil && root["detail"] != nil
	return titled && (strings.ContainsAny(uri, ":/") || described)
}

// Root gives a body of any JSON type as an object: a list holds errors, and a
// string is a message.
func Root(value any) map[string]any {
	switch value := value.(type) {
	case object:
		return value
	case []any:
		if len(value) == 1 && at(value[0], "error") != nil {
			return Root(value[0])
		}
		return object{"errors": value}
	case string:
		return object{"message": value}
	}
	return nil
}

// ReadJSON reads as much of a JSON value as stands before a cut or a fault.
// jsontree gives no value then, which is right for a reply, but the start of an
// error's body often holds its whole message.
func ReadJSON(text string) any {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	value, _ := readValue(decoder, text, 0)
	return value
}

// readValue reads the next value of the text, and reports whether it reached that value's end.
func readValue(decoder *json.Decoder, text string, depth int) (value any, whole bool) {
	start := decoder.InputOffset()
	token, err := decoder.Token()
	if err != nil || depth > MaxDepth {
		return brokenString(strings.TrimLeft(text[start:], ":, \t\r\n")), false
	}
	whole = true
	switch token {
	case json.Delim('{'):
		members := object{}
		for whole && decoder.More() {
			name, err := decoder.Token()
			if err != nil {
				return members, false
			}
			members[fmt.Sprint(name)], whole = readValue(decoder, text, depth+1)
		}
		value = members
	case json.Delim('['):
		items := []any{}
		for whole && decoder.More() {
			value, whole = readValue(decoder, text, depth+1)
			items = append(items, value)
		}
		value = items
	default:
		return token, true
	}
	if whole {
		_, err = decoder.Token() // the closing bracket
	}
	return value, whole && err == nil
}

var stringPiece = regexp.MustCompile(`\\u[0-9a-fA-F]{4}|\\["\\/bfnrt]|"`)

// brokenString reads a string that is cut off or badly escaped, if rest starts with one.
func brokenString(rest string) any {
	rest, isString := strings.CutPrefix(rest, `"`)
	if !isString {
		return nil
	}
	var b strings.Builder
	done := 0
	for _, piece := range stringPiece.FindAllStringIndex(rest, -1) {
		b.WriteString(rest[done:piece[0]])
		var decoded string
		if json.Unmarshal([]byte(`"`+rest[piece[0]:piece[1]]+`"`), &decoded) != nil {
			return b.String() // the closing quote
		}
		b.WriteString(decoded)
		done = piece[1]
	}
	return WithoutCutWord(b.String() + rest[done:])
}

// WithoutCutWord drops the last word of a text that was cut off, if it could
// be the start of a secret that is no longer recognisable.
func WithoutCutWord(text string) string {
	start := strings.LastIndexAny(text, " \t\n\"<>") + 1
	if strings.ContainsAny(strings.TrimRight(text[start:], ":"), ":-_") {
		return text[:start]
	}
	return text
}
