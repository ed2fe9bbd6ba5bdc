package jsontree

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

const leftOut = "Write out every item; do not use an ellipsis."

// space skips white space and, when lenient, comments.
func (p *parser) space() {
	p.at = SkipSpace(p.text, p.at)
	if p.mode == Lenient {
		p.lenientSpace()
	}
}

func (p *parser) lenientSpace() {
	for skipped := true; skipped; {
		p.at = SkipSpace(p.text, p.at)
		switch c := p.peek(); {
		case c == '/' || c == '#':
			skipped = p.comment()
		case c >= utf8.RuneSelf:
			skipped = p.wideSpace()
		default:
			return
		}
	}
}

// wideSpace skips white space that JSON lacks, such as a no-break space.
func (p *parser) wideSpace() bool {
	r, size := utf8.DecodeRuneInString(p.text[p.at:])
	if !unicode.IsSpace(r) && r != '\u200b' {
		return false
	}
	p.at += size
	p.slip("whitespace")
	return true
}

func (p *parser) comment() bool {
	rest := p.text[p.at:]
	opener, closer := "//", "\n"
	switch {
	case strings.HasPrefix(rest, "/*"):
		opener, closer = "/*", "*/"
	case rest[0] == '#':
		// [#1] and {#each} are prose.
		afterBracket := p.text[p.at-1] == '[' || p.text[p.at-1] == '{'
		if afterBracket && !strings.HasPrefix(rest, "# ") {
			return false
		}
		opener = "#"
	case !strings.HasPrefix(rest, "//"):
		return false
	}
	body, _, closed := strings.Cut(rest[len(opener):], closer)
	if !closed {
		p.at = len(p.text)
		return false
	}
	if i := strings.IndexByte(body, '\r'); closer == "\n" && i >= 0 {
		body = body[:i]
	}
	// "// ... and so on" stands for items, so dropping it would drop them.
	if hasEllipsis(strings.TrimLeft(body, " \t(")) {
		p.fail("the rest of the items", leftOut)
		p.at += len(opener) + len(body)
		return false
	}
	p.at += len(opener) + len(body) + len(closer)
	p.slip("comment")
	return true
}

func hasEllipsis(s string) bool { return strings.HasPrefix(s, "...") || strings.HasPrefix(s, "…") }

// word returns the identifier at the current offset.
func (p *parser) word() string {
	rest := p.text[p.at:]
	for i, r := range rest {
		isWordRune := 'a' <= r && r <= 'z' || unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) || r == '_' || r == '$'
		isInnerHyphen := r == '-' && i > 0
		if !isWordRune && !isInnerHyphen {
			return rest[:i]
		}
	}
	return rest
}

func (p *parser) literal() *Value {
	word := p.word()
	text := word
	if p.mode == Lenient {
		switch word {
		case "True", "False":
			text = strings.ToLower(word)
		case "None":
			text = "null"
		}
	}
	kind := Bool
	switch {
	case text == "null":
		kind = Null
	case text == "true" || text == "false":
	case hasEllipsis(p.text[p.at:]):
		return p.fail("a JSON value", leftOut)
	case word == "NaN" || word == "Infinity" || word == "undefined":
		return p.fail("a JSON value", "JSON has no "+word+".")
	case len(p.path) == 0:
		return p.fail("a JSON value", "Send only the JSON, with no other text.")
	case p.peek() == '(':
		return p.fail("a JSON value", noteHint)
	default:
		if p.at+len(word) == len(p.text) {
			p.at = len(p.text)
		}
		return p.fail("a JSON value", "Put text in double quotes.")
	}
	if text != word {
		p.slip("python_literal")
	}
	p.at += len(word)
	return p.add(kind, text)
}

func (p *parser) key() (string, bool) {
	if p.closingQuote() != "" {
		p.inKey = true
		key, ok := p.quoted()
		p.inKey = false
		return key, ok
	}
	word := p.word()
	if word == "" || p.mode != Lenient {
		hint := ""
		if hasEllipsis(p.text[p.at:]) {
			hint = leftOut
		}
		p.fail("a key in double quotes", hint)
		return "", false
	}
	p.at += len(word)
	p.slip("bare_key")
	return word, true
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func (p *parser) digits() bool {
	start := p.at
	for isDigit(p.peek()) {
		p.at++
	}
	return p.at > start
}

func (p *parser) number() *Value {
	start := p.at
	if p.peek() == '-' {
		p.at++
	}
	first := p.at
	ok := p.digits() && (p.text[first] != '0' || p.at == first+1)
	if ok && p.peek() == '.' {
		p.at++
		ok = p.digits()
	}
	exponent := ""
	if ok && p.peek()|0x20 == 'e' {
		p.at++
		if p.peek() == '+' || p.peek() == '-' {
			p.at++
		}
		first = p.at
		ok = p.digits()
		exponent = strings.TrimLeft(p.text[first:p.at], "0")
	}
	if !ok {
		return p.fail("a JSON number", "Write it like 42 or -0.5.")
	}
	if p.at-start > MaxNumberLength {
		p.at = start
		return p.exceed("a number length of at most %d digits", MaxNumberLength)
	}
	if exponent != "" {
		if n, err := strconv.Atoi(exponent); err != nil || n > MaxExponent {
			p.at = start
			return p.exceed("a number with an exponent of at most %d", MaxExponent)
		}
	}
	return p.add(Number, p.text[start:p.at])
}
