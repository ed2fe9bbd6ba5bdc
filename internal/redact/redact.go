// Package redact removes from text what a model or a log must not be shown:
// credentials, the markup of HTML documents, and stack frames. Every function
// takes time linear in the length of the text, which [Bound] limits.
package redact

import (
	"cmp"
	"iter"
	"slices"
	"strings"
)

// Mask stands where a secret stood.
const Mask = "[redacted]"

// span is the bytes of a secret, from start up to end.
type span struct{ start, end int }

// Text masks the credentials in s and changes nothing else. It finds them by
// their place (a URL, a header, a connection string), their label or their
// format, also under URL, JSON and HTML escapes and between tags.
func Text(s string) string { return mask(s, find(s, maxEscapeDepth)) }

// Keys is the part of [Text] that goes by no label: it masks only keys of a known
// format and the passwords in URLs and connection strings. It is for text that
// must otherwise stay as it is.
func Keys(s string) string {
	return mask(s, append(unlabelled(s), under(unescape, s, unlabelled)...))
}

// Clean makes s fit for a model: [Bound], [Text] and [Plain] together.
func Clean(s string) string {
	masked := Text(Bound(s)) // a tag may be a secret's label
	plain := Plain(masked)
	if plain == masked {
		return plain
	}
	return Text(plain) // a colour or a frame may have stood between a secret and its label
}

// find applies the rules to s as it stands, without its tags, and with up to
// depth levels of escapes undone.
func find(s string, depth int) []span {
	spans := append(applyRules(s), under(untag, s, applyRules)...)
	if depth == 0 {
		return spans
	}
	deeper := func(decoded string) []span { return find(decoded, depth-1) }
	return append(spans, under(unescape, s, deeper)...)
}

// under applies rules to what decode makes of s, if that is another text, and
// returns the places in s of what they find.
func under(decode func(string) (string, shifts), s string, rules func(string) []span) []span {
	decoded, moved := decode(s)
	if len(moved) == 0 {
		return nil
	}
	spans := rules(decoded)
	for i, found := range spans {
		spans[i] = moved.origin(found)
	}
	return spans
}

func applyRules(s string) []span {
	return slices.Concat(labelled(s), valuesBeforeNames(s), columnValues(s), unlabelled(s))
}

func unlabelled(s string) []span {
	return slices.Concat(formatted(s), privateKeys(s), urlCredentials(s), dsnPasswords(s))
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

// words yields the runs of letters, digits, hyphens and underscores in s.
func words(s string) iter.Seq[span] {
	return func(yield func(span) bool) {
		for i := 0; i < len(s); i++ {
			word := span{i, skip(s, i, isWord)}
			if word.end > i && !yield(word) {
				return
			}
			i = word.end
		}
	}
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

func set(list string) map[string]bool {
	members := map[string]bool{}
	for word := range strings.FieldsSeq(list) {
		members[word] = true
	}
	return members
}
