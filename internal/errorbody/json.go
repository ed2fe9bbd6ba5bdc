package errorbody

import (
	"encoding/json"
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
	r := jsonReader{text: text, decoder: json.NewDecoder(strings.NewReader(text))}
	r.decoder.UseNumber()
	return r.value(0)
}

type jsonReader struct {
	text    string
	decoder *json.Decoder
	broken  bool
}

func (r *jsonReader) value(depth int) any {
	start := r.decoder.InputOffset()
	token, err := r.decoder.Token()
	r.broken = err != nil || depth > MaxDepth
	if r.broken {
		return brokenString(strings.TrimLeft(r.text[start:], ":, \t\r\n"))
	}
	switch token {
	case json.Delim('{'):
		members := object{}
		for r.more() {
			name, isName := r.value(depth).(string)
			if !isName || r.broken {
				r.broken = true
				break
			}
			members[name] = r.value(depth + 1)
		}
		return members
	case json.Delim('['):
		items := []any{}
		for r.more() {
			items = append(items, r.value(depth+1))
		}
		return items
	case json.Delim('}'), json.Delim(']'):
		r.broken = true
		return nil
	}
	return token
}

// more reports whether the open object or array goes on, and else closes it.
func (r *jsonReader) more() bool {
	if r.broken || r.decoder.More() {
		return !r.broken
	}
	_, err := r.decoder.Token()
	r.broken = err != nil
	return false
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
