// Package redact removes from text what a model or a log must not be shown:
// credentials, markup and stack frames. Every function takes time linear in
// the length of the text.
package redact

import (
	"cmp"
	"slices"
	"strings"
)

// Mask stands where a secret stood.
const Mask = "[redacted]"

// span is the bytes of a secret, from start up to end.
type span struct{ start, end int }

// Text masks the credentials in s and changes nothing else. It finds them by
// their place (a URL, a header, a connection string), their label or their
// format, also under URL, JSON and HTML escapes.
func Text(s string) string { return mask(s, find(s, maxEscapeDepth)) }

// Clean makes s fit for a model: [Text] and [Plain] together.
func Clean(s string) string {
	masked := Text(s) // a tag may be a secret's label
	plain := Plain(masked)
	if plain == masked {
		return plain
	}
	return Text(plain) // or may have stood between a secret and its label
}

func find(s string, depth int) []span {
	spans := slices.Concat(labelled(s), formatted(s), privateKeys(s), urlCredentials(s), dsnPasswords(s))
	if depth == 0 {
		return spans
	}
	if decoded, shifts := unescape(s); len(shifts) > 0 {
		for _, found := range find(decoded, depth-1) {
			spans = append(spans, span{shifts.origin(found.start), shifts.origin(found.end)})
		}
	}
	return spans
}

func mask(s string, spans []span) string {
	if len(spans) == 0 {
		return s
	}
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	var b strings.Builder
	done := 0
	for _, secret := range spans {
		if secret.end <= secret.start {
			continue
		}
		if secret.start > done || b.Len() == 0 {
			b.WriteString(s[done:secret.start])
			b.WriteString(Mask)
		}
		done = max(done, secret.end)
	}
	b.WriteString(s[done:])
	return b.String()
}

// skip returns the first index from i on whose byte is not in the class.
func skip(s string, i int, class func(byte) bool) int {
	for i < len(s) && class(s[i]) {
		i++
	}
	return i
}

// skipBack returns the start of the run of the class that ends at i.
func skipBack(s string, i int, class func(byte) bool) int {
	for i > 0 && class(s[i-1]) {
		i--
	}
	return i
}

// at is s[i], or zero outside s.
func at(s string, i int) byte {
	if i < 0 || i >= len(s) {
		return 0
	}
	return s[i]
}

func oneOf(c byte, set string) bool { return strings.IndexByte(set, c) >= 0 }
func isDigit(c byte) bool           { return '0' <= c && c <= '9' }
func isLower(c byte) bool           { return 'a' <= c && c <= 'z' }
func isUpper(c byte) bool           { return 'A' <= c && c <= 'Z' }
func isLetter(c byte) bool          { return isLower(c) || isUpper(c) }
func isAlnum(c byte) bool           { return isLetter(c) || isDigit(c) }
func isWord(c byte) bool            { return isAlnum(c) || c == '_' || c == '-' }
func isBase64(c byte) bool          { return isAlnum(c) || oneOf(c, "+/=") }
func isBlank(c byte) bool           { return c == ' ' || c == '\t' }
func isSpace(c byte) bool           { return c <= ' ' }
func isQuote(c byte) bool           { return oneOf(c, "\"'`") }

func some(s string, class func(byte) bool) bool {
	return skip(s, 0, func(c byte) bool { return !class(c) }) < len(s)
}

func all(s string, class func(byte) bool) bool { return skip(s, 0, class) == len(s) }

func set(words string) map[string]bool {
	members := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		members[word] = true
	}
	return members
}
