package ground

import (
	"encoding/json"
	"strconv"
	"strings"
	"unicode/utf16"
)

// decodeJSON puts walls in place of the punctuation of a text that is JSON, and
// decodes its strings. The text keeps its length.
func decodeJSON(text string) string {
	const maxEncodings = 3 // This is how deep JSON is read inside the strings of other JSON.
	return decodeNested(text, maxEncodings)
}

func decodeNested(text string, encodings int) string {
	// A number alone may be prose, in which 1.234 has two readings.
	start := strings.TrimLeft(text, " \t\r\n"+padding)
	mayBeJSON := encodings > 0 && start != "" && strings.Contains(`{["`, start[:1])
	if !mayBeJSON || !json.Valid([]byte(withoutPadding(text))) {
		return text
	}
	var out strings.Builder
	out.Grow(len(text))
	for out.Len() < len(text) {
		switch rest := text[out.Len():]; {
		case rest[0] == '"':
			out.WriteString(wall)
			out.WriteString(decodeNested(decodeString(rest[1:]), encodings-1))
			out.WriteString(wall)
		case strings.Contains("{}[],: \t\r\n"+padding, rest[:1]):
			out.WriteString(literalWall)
		default:
			out.WriteByte(rest[0])
		}
	}
	return out.String()
}

// decodeString gives what stands before a string's closing quote.
func decodeString(text string) string {
	var out strings.Builder
	for {
		rest := text[out.Len():]
		stop := strings.IndexAny(rest, `"\`)
		if rest[stop] == '"' && out.Len() == 0 {
			return rest[:stop] // Most strings have no escape, and need no copy.
		}
		out.WriteString(rest[:stop])
		if rest[stop] == '"' {
			return out.String()
		}
		r, size := unescape(rest[stop:])
		if r >= rune(erased[0]) && r <= rune(padding[0]) {
			r = '\x1a' // As withoutControls does.
		}
		written, _ := out.WriteRune(r)
		fill(&out, padding, size-written)
	}
}

// unescape reads the escape that starts text. Padding follows a backslash or a
// quote that was itself escaped, in JSON inside JSON.
func unescape(text string) (r rune, size int) {
	rest := strings.TrimLeft(text[1:], padding)
	if i := strings.IndexByte(`"\/bfnrt`, rest[0]); i >= 0 {
		return rune("\"\\/\b\f\n\r\t"[i]), len(text) - len(rest) + 1
	}
	code, _ := strconv.ParseUint(rest[1:5], 16, 16)
	r, size = rune(code), len(text)-len(rest)+len("u0000")
	if isFirstHalf := r&^0x3ff == 0xd800; isFirstHalf && text[size] == '\\' {
		second, more := unescape(text[size:])
		return utf16.DecodeRune(r, second), size + more
	}
	return r, size
}
