package jsontree

import (
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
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
	for ; p.at < len(p.text); p.at++ {
		c := p.text[p.at]
		if c == '"' {
			p.at++
			return p.text[start : p.at-1], true
		}
		if c == '\\' || c < ' ' || c >= utf8.RuneSelf {
			break
		}
	}
	return p.unescape(start, closer)
}

// escapes is what the backslashes of one string have shown so far.
type escapes struct {
	invalid int  // the offset of an escape that JSON lacks
	control bool // one of \b \f \n \r \t
}

// unescape reads the rest of a string whose content begins at start.
func (p *parser) unescape(start int, closer string) (string, bool) {
	var (
		text   []byte
		seen   escapes
		copied = start
		raw    bool
	)
	for p.Err == nil {
		rest := p.text[p.at:]
		r, size := utf8.DecodeRuneInString(rest)
		isForgiven := p.mode == Lenient && isSpace(r)
		switch {
		case size == 0:
			p.fail("", "")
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
		case r == '\\':
			text = p.escape(append(text, p.text[copied:p.at]...), closer, &seen)
			copied = p.at
		case r < ' ' && !isForgiven:
			p.fail("no raw control character in a string", `Write a line break as \n.`)
		case r == utf8.RuneError && size == 1:
			p.fail("valid UTF-8", "")
		case len(closer) > 1 && endsCurly(rest, closer):
			p.fail("matching quotes", `Put each string between two " characters.`)
		default:
			raw = raw || r < ' '
			p.at += size
		}
	}
	return "", false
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

// settle keeps invalid escapes as typed, unless they show that the valid ones
// may be backslashes too, as in C:\data\new or \\server\share.
func (p *parser) settle(seen escapes, source string) {
	if seen.invalid == 0 {
		return
	}
	host, share, _ := strings.Cut(strings.TrimPrefix(source, `\\`), `\`)
	network := strings.HasPrefix(source, `\\`) && len(host) > 1 && !strings.ContainsAny(host, "{[(+*? ") &&
		share != "" && share[0] != '\\'
	if seen.control || network {
		p.Err = &Error{Offset: seen.invalid, Expected: "a valid escape", Hint: doubleBackslash}
		return
	}
	p.slip("invalid_escape")
}

func (p *parser) escape(text []byte, closer string, seen *escapes) []byte {
	if p.at+1 == len(p.text) {
		p.at++
		return text
	}
	c := p.text[p.at+1]
	if i := strings.IndexByte(`bfnrt"\/`, c); i >= 0 {
		seen.control = seen.control || i < 5
		p.at += 2
		return append(text, "\b\f\n\r\t\"\\/"[i])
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
	if seen.invalid == 0 {
		seen.invalid = p.at
	}
	p.at++
	return append(text, '\\')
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
