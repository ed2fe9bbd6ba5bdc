package jsontree

import (
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/redraft-go/redraft/internal/markup"
)

// closingQuote returns what closes the string that opens here, if one does.
func (p *parser) closingQuote() string {
	if p.peek() == '"' {
		return `"`
	}
	if p.mode != Lenient {
		return ""
	}
	return ClosingQuote(p.text[p.at:])
}

// ClosingQuote returns the quote that closes the one that s starts with, or
// nothing. The two are of one length.
func ClosingQuote(s string) string {
	switch r, _ := utf8.DecodeRuneInString(s); r {
	case '"', '\'':
		return s[:1]
	case '“', '”':
		return "”"
	case '‘':
		return "’"
	case '<':
		if strings.HasPrefix(s, markup.QuoteToken) {
			return markup.QuoteToken
		}
	}
	return ""
}

func (p *parser) quoted() (string, bool) {
	closer := p.closingQuote()
	p.at += len(closer)
	start := p.at
	if closer != `"` {
		p.slip("quotes")
		return p.unescape(start, closer)
	}
	p.skipPlain()
	if p.peek() == '"' && p.doubled == 0 {
		p.at++
		return p.text[start : p.at-1], true
	}
	return p.unescape(start, closer)
}

// skipPlain passes the ASCII that stands for itself between double quotes, which is most of a long text.
func (p *parser) skipPlain() {
	text, at := p.text, p.at // these stay in registers, and fields do not
	for at < len(text) && isPlain[text[at]] {
		at++
	}
	p.at = at
}

var isPlain = func() (plain [256]bool) {
	for c := ' '; c < utf8.RuneSelf; c++ {
		plain[c] = c != '"' && c != '\\'
	}
	return plain
}()

// unescape reads the rest of a string whose content begins at start.
func (p *parser) unescape(start int, closer string) (string, bool) {
	var (
		text   []byte
		seen   = escapes{start: start}
		copied = start
		raw    bool
	)
	for p.Err == nil {
		rest := p.text[p.at:]
		r, size := utf8.DecodeRuneInString(rest)
		isForgiven := p.mode == Lenient && isSpace(r)
		switch {
		case size == 0:
			p.failInString(start, closer)
		case rest[0] == closer[0] && strings.HasPrefix(rest, closer):
			content := p.text[copied:p.at]
			if copied > start {
				content = string(append(text, content...))
			}
			if raw {
				p.slip("raw_whitespace")
			}
			p.settle(seen, p.text[start:p.at])
			p.at += len(closer)
			return content, p.Err == nil
		case r == '\\' && closer == markup.QuoteToken:
			// Nothing is escaped between these tokens, unless the model was thinking of JSON.
			p.fail("a string in double quotes", "")
		case r == '\\':
			text = p.escape(append(text, p.text[copied:p.at]...), closer, &seen)
			copied = p.at
		case r < ' ' && !isForgiven:
			p.fail("no raw control character in a string", `Write a line break as \n.`)
		case r == utf8.RuneError && size == 1:
			p.fail("valid UTF-8", "")
		case closer[0] >= utf8.RuneSelf && endsCurly(rest, closer):
			p.fail("matching quotes", `Put each string between two " characters.`)
		default:
			raw = raw || r < ' '
			p.at += size
			if closer == `"` {
				p.skipPlain()
			}
		}
	}
	return "", false
}

// failInString fails at the end of the text, inside the string whose content
// begins at start. If that holds the bracket that should have come after it, as
// in {"a": "x}, the text is whole and a quote is missing.
func (p *parser) failInString(start int, closer string) {
	p.fail("", "")
	content := p.text[start:]
	closesObject := strings.Count(content, "}") > strings.Count(content, "{")
	closesArray := strings.Count(content, "]") > strings.Count(content, "[")
	if len(p.path) > 0 && closesArray || closesObject {
		p.Err.OpenQuote = start - len(closer) + 1
	}
}

// endsCurly reports whether a string in curly quotes may have been meant to
// end here, so that reading on could swallow the next member.
func endsCurly(rest, closer string) bool {
	if ClosingQuote(rest) == closer {
		return true
	}
	isStraightTwin := rest[0] == '\'' && closer == "’"
	if rest[0] != '"' && !isStraightTwin {
		return false
	}
	next := SkipSpace(rest, 1)
	return next < len(rest) && strings.IndexByte(",:}]", rest[next]) >= 0
}

const doubleBackslash = `Write each backslash in a string as \\.`

// settle records what a string's backslashes show, and refuses the string if
// they can be read in two ways.
func (p *parser) settle(seen escapes, source string) {
	if p.doubled > 0 && (strings.Contains(source, "{{") || strings.Contains(source, "}}")) {
		// In a value whose own braces are doubled, these may be one or two.
		p.fail("single braces around an object", "")
		return
	}
	if seen.lone == 0 {
		return
	}
	// In \\server\share the first two are typed as well, and are not one.
	host, share, _ := strings.Cut(strings.TrimPrefix(source, `\\`), `\`)
	network := strings.HasPrefix(source, `\\`) && len(host) > 1 && !strings.ContainsAny(host, "{[(+*? ") &&
		share != "" && share[0] != '\\' && !seen.formula
	if network {
		p.Err = &Error{Offset: seen.lone, Expected: "a valid escape", Hint: doubleBackslash}
		return
	}
	p.shown.lone = true
	if seen.isForeign() && p.foreignAt == 0 {
		p.foreignAt = seen.lone
	}
	p.slip("invalid_escape")
}

// controlEscape reads one of \b \f \n \r \t, which stands for the character c
// unless it starts a TeX command or a path.
func (p *parser) controlEscape(text []byte, c byte, seen *escapes) []byte {
	meant := asControl
	var here site
	// Most are line breaks before anything but a small letter, and cost no more than this test.
	mayBeWord := c == '\b' || p.at+2 < len(p.text) && (p.text[p.at+2] >= 'a' || p.text[p.at+2] == 'R' || p.text[p.at+2] == 'V')
	if mayBeWord && p.mode != Document {
		here = siteAt(p.text, seen.start, p.at)
		meant = here.sense(p.habit.lone)
	}
	p.Suspect = p.Suspect || meant != asControl
	switch {
	case meant == asControl || p.mode != Lenient:
		p.hasControl = true
		p.at += 2
		return append(text, c)
	case meant == unsure:
		p.fail("a valid escape", doubleBackslash)
		return text
	}
	return p.keepBackslash(text, here, seen)
}

// keepBackslash reads a backslash as itself.
func (p *parser) keepBackslash(text []byte, here site, seen *escapes) []byte {
	seen.keep(here, p.at)
	seen.follow(here)
	p.at++
	return append(text, '\\')
}

// twoBackslashes reads \\, which is one backslash, except as the end of a row in
// a formula that was not escaped.
func (p *parser) twoBackslashes(text []byte, seen *escapes) []byte {
	p.at += 2
	if !p.habit.lone {
		p.hasPair = true
		return append(text, '\\')
	}
	second := siteAt(p.text, seen.start, p.at-1)
	second.before = strings.TrimSuffix(second.before, `\`)
	seen.follow(second)
	if second.isRowBreak(seen.environments > 0) && (seen.formula || seen.environments > 0) {
		return append(text, `\\`...)
	}
	return append(text, '\\')
}

func (p *parser) escape(text []byte, closer string, seen *escapes) []byte {
	if p.at+1 == len(p.text) {
		p.at++
		return text
	}
	c := p.text[p.at+1]
	if i := strings.IndexByte("bfnrt", c); i >= 0 {
		return p.controlEscape(text, "\b\f\n\r\t"[i], seen)
	}
	switch c {
	case '\\':
		return p.twoBackslashes(text, seen)
	case '"', '/':
		p.at += 2
		return append(text, c)
	}
	if r, ok := p.hex('u', 4); ok {
		return p.character(text, r)
	}
	_, pythonByte := p.hex('x', 2)
	_, pythonRune := p.hex('U', 8)
	// In Python's quotes, \x41 may be an A or four characters.
	isPython := closer == "'" && (pythonByte || pythonRune)
	switch {
	case p.mode != Lenient || c < ' ' || isPython:
		p.fail("a valid escape", doubleBackslash)
		return text
	case strings.HasPrefix(p.text[p.at+1:], closer):
		p.at += 1 + len(closer)
		return append(text, closer...)
	case c == '\'':
		p.slip("escaped_apostrophe")
		p.at += 2
		return append(text, c)
	}
	if c == '_' && p.inKey {
		// No key holds a backslash: first\_name is Markdown's way to write first_name.
		p.slip("markdown_escape")
		p.shown.markdown = true
		p.at += 2
		return append(text, c)
	}
	if c == '_' && p.habit.markdown {
		// The value may be escaped as the key was, or be meant as typed.
		p.fail("a valid escape", `Write _ with no backslash before it.`)
		return text
	}
	return p.keepBackslash(text, siteAt(p.text, seen.start, p.at), seen)
}

// hex reads an escape such as \u00e9 without moving on.
func (p *parser) hex(letter byte, digits int) (rune, bool) {
	rest := p.text[p.at:]
	if len(rest) < 2+digits || rest[0] != '\\' || rest[1] != letter {
		return 0, false
	}
	n, err := strconv.ParseUint(rest[2:2+digits], 16, 31)
	return rune(n), err == nil
}

// character consumes the \u escape of r, and its other half if it has one.
func (p *parser) character(text []byte, r rune) []byte {
	const size = len(`\u0000`)
	p.at += size
	if utf16.IsSurrogate(r) {
		low, _ := p.hex('u', 4)
		r = utf16.DecodeRune(r, low)
		if r != utf8.RuneError {
			p.at += size
		} else if p.mode != Document {
			p.fail("both halves of a surrogate pair", "Write the character itself.")
		}
	}
	return utf8.AppendRune(text, r)
}
