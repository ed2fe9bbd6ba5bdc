package pattern

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// The contents of character classes, as ECMAScript defines \s, \S and any character.
const (
	spaces    = "\\t-\\r \u00a0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff"
	notSpaces = "\\x00-\\x08\\x0e-\\x1f!-\u009f\u00a1-\u167f\u1681-\u1fff\u200b-\u2027\u202a-\u202e" +
		"\u2030-\u205e\u2060-\u2fff\u3001-\ufefe\uff00-\U0010ffff"
	everything = "\\x00-\U0010ffff"
)

var (
	inlineFlags = regexp.MustCompile(`\(\?[a-zA-Z]*[ms]`)
	posixClass  = regexp.MustCompile(`^\[:\^?[a-z]+:\]`)
	codePoint   = regexp.MustCompile(`^\\(?:u([[:xdigit:]]{4})|u\{([[:xdigit:]]{1,6})\})`)
	property    = regexp.MustCompile(`^(\\[pP]\{)(?:(?:Script|sc|Script_Extensions|scx|General_Category|gc)=)?(\w+)\}`)
	// The usual way to match one character beyond U+FFFF without the u flag.
	anyPair = regexp.MustCompile(`(?i)\[\\ud800-\\udbff\]\[\\udc00-\\udfff\]`)
)

type translator struct {
	out     strings.Builder
	inClass bool
	flags   bool // the pattern sets what . or $ means
}

// translate rewrites what ECMAScript spells or means differently, in syntax
// that both RE2 and regexp2 read.
func translate(source string) string {
	t := translator{flags: inlineFlags.MatchString(source)}
	for rest := anyPair.ReplaceAllLiteralString(source, "[\U00010000-\U0010ffff]"); rest != ""; {
		text, size := t.next(rest)
		t.out.WriteString(text)
		rest = rest[size:]
	}
	return t.out.String()
}

// next returns the translation of the first token of rest, and the token's size.
func (t *translator) next(rest string) (string, int) {
	switch c := rest[0]; {
	case c == '\\' && len(rest) > 1:
		return t.escape(rest)
	case t.inClass && c == '[':
		if class := posixClass.FindString(rest); class != "" {
			return class, len(class)
		}
		return `\[`, 1
	case t.inClass && c == '-' && startsWithSet(rest[1:]):
		return `\-`, 1
	case t.inClass:
		t.inClass = c != ']'
	case strings.HasPrefix(rest, "[^]") && !closesLater(rest[3:]):
		return "[" + everything + "]", 3
	case strings.HasPrefix(rest, "[]") && !closesLater(rest[2:]):
		return "[^" + everything + "]", 2
	case c == '[':
		t.inClass = true
		if size := len(rest) - len(strings.TrimPrefix(rest[1:], "^")); strings.HasPrefix(rest[size:], "]") {
			return rest[:size] + `\]`, size + 1
		}
	case c == '.' && !t.flags:
		return "[^\\n\\r\u2028\u2029]", 1
	case c == '$' && !t.flags:
		return `(?:\z)`, 1
	case strings.HasPrefix(rest, "(?P<"):
		return "(?<", 4
	}
	return rest[:1], 1
}

// closesLater reports whether a ] is left over, which shows that [^] or []
// was meant as in Perl, with ] as the first character of the class.
func closesLater(rest string) bool {
	i := strings.IndexAny(rest, "[]")
	return i >= 0 && rest[i] == ']' && !strings.HasSuffix(rest[:i], `\`)
}

func startsWithSet(s string) bool {
	return len(s) > 1 && s[0] == '\\' && strings.IndexByte("dDsSwW", s[1]) >= 0
}

func (t *translator) escape(rest string) (string, int) {
	if r, size := character(rest); size > 0 {
		return literal(r), size
	}
	if m := property.FindStringSubmatch(rest); m != nil {
		return m[1] + cmp.Or(unicode.CategoryAliases[m[2]], m[2]) + "}", len(m[0])
	}
	r, size := utf8.DecodeRuneInString(rest[1:])
	text := rest[:1+size]
	isPlainLetter := unicode.IsLetter(r) && !strings.ContainsRune("AbBEfknpPQrtvxz", r) // Escaped, it means itself.
	switch {
	case startsWithSet(rest):
		return t.set(rest)
	case r == 'b' && t.inClass:
		text = `\x08`
	case r == 'Z' && !t.inClass:
		text = `\z`
	case r == 'c' && len(rest) > 2 && unicode.IsLetter(rune(rest[2])):
		return literal(rune(rest[2] % 32)), 3
	case r == '_' || r >= utf8.RuneSelf || isPlainLetter:
		text = string(r)
	}
	return text, 1 + size
}

// set translates \s, \d and their like. A hyphen after one is no range.
func (t *translator) set(rest string) (string, int) {
	text := rest[:2]
	switch rest[1] {
	case 's':
		text = spaces
	case 'S':
		text = notSpaces
	}
	if !t.inClass {
		return "[" + text + "]", 2
	}
	if strings.HasPrefix(rest[2:], "-") {
		return text + `\-`, 3
	}
	return text, 2
}

// character reads a \u escape, or a surrogate pair of them.
func character(rest string) (r rune, size int) {
	m := codePoint.FindStringSubmatch(rest)
	if m == nil {
		return 0, 0
	}
	n, _ := strconv.ParseInt(m[1]+m[2], 16, 32) // The expression admits only hex digits.
	r, size = rune(n), len(m[0])
	if 0xd800 <= r && r < 0xdc00 {
		if low := codePoint.FindStringSubmatch(rest[size:]); low != nil {
			n, _ = strconv.ParseInt(low[1]+low[2], 16, 32)
			if pair := utf16.DecodeRune(r, rune(n)); pair != utf8.RuneError {
				return pair, size + len(low[0])
			}
		}
	}
	return r, size
}

func literal(r rune) string {
	if r < utf8.RuneSelf {
		return fmt.Sprintf(`\x%02x`, r)
	}
	if utf16.IsSurrogate(r) {
		return fmt.Sprintf(`\x{%x}`, r)
	}
	return string(r)
}
