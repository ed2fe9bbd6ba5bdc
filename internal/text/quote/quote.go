// Package quote keeps untrusted text short, on one line and visibly quoted.
package quote

import (
	"encoding/json"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Nothing is the Received of a failure whose value is absent.
const Nothing = "nothing"

const ellipsis = "…"

// Value writes a string for a failure's Received or Allowed: as it is, unless
// it could be taken for another JSON value or for no value.
func Value(s string) string {
	if s != "" && s != Nothing && !json.Valid([]byte(s)) {
		return s
	}
	return String(s)
}

// Show writes a failure's Received or Allowed value in about limit bytes: JSON
// as it stands, and any other text in quotes.
func Show(value string, limit int) string {
	if value == Nothing {
		return value
	}
	if json.Valid([]byte(value)) {
		if len(value) <= limit && Line(value) == value {
			return value
		}
		var text string
		if value[0] == '"' && json.Unmarshal([]byte(value), &text) == nil {
			value = text
		}
	}
	// Escapes lengthen the text, so the cut shrinks until the result fits.
	for keep := limit; ; keep = keep * 3 / 4 {
		if quoted := String(Clip(value, keep)); len(quoted) <= limit+2 || keep <= len(ellipsis) {
			return quoted
		}
	}
}

// String writes s as a JSON string in which nothing can break the line.
func String(s string) string {
	var b strings.Builder
	b.WriteByte('"')
	for _, r := range s {
		switch {
		case r == '"' || r == '\\':
			b.WriteByte('\\')
			b.WriteRune(r)
		case r == '\n':
			b.WriteString(`\n`)
		case r == '\r':
			b.WriteString(`\r`)
		case r == '\t':
			b.WriteString(`\t`)
		case unsafe(r):
			fmt.Fprintf(&b, `\u%04x`, r)
		default:
			b.WriteRune(r)
		}
	}
	b.WriteByte('"')
	return b.String()
}

// Line replaces line breaks and control characters with spaces.
func Line(s string) string {
	return strings.Map(func(r rune) rune {
		if unsafe(r) {
			return ' '
		}
		return r
	}, s)
}

func unsafe(r rune) bool {
	return unicode.IsControl(r) || r == '\u2028' || r == '\u2029' || unicode.Is(unicode.Bidi_Control, r)
}

// Clip cuts s to at most limit bytes, between characters, and marks the cut.
func Clip(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	if limit < len(ellipsis) {
		return ""
	}
	end := limit - len(ellipsis)
	for end > 0 && !utf8.RuneStart(s[end]) {
		end--
	}
	return s[:end] + ellipsis
}
