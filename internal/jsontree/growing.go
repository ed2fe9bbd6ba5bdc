package jsontree

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// A Growing value is as much of a value as a text holds so far.
type Growing struct {
	// Value is nil if nothing can be read yet, or if the text has a fault.
	Value *Value
	// Open lists the values that have not ended: containers, and at most one
	// string. A number or a literal that has not ended is left out of Value.
	Open []*Value
}

// IsOpen reports whether a part of the value has not ended.
func (g Growing) IsOpen(v *Value) bool { return slices.Contains(g.Open, v) }

// Grow leniently parses the value that starts the text, which may stop anywhere.
func Grow(text string) Growing {
	p := parser{text: wholeCharacters(text), mode: Lenient, growing: true}
	v := p.value()
	if p.Err != nil && !p.Err.CutOff {
		return Growing{}
	}
	return Growing{Value: v, Open: p.open}
}

// growingScalar keeps as much of a string as there is. It returns nil for any
// other scalar that has not ended, since 12 may yet become 1250.
func (p *parser) growingScalar() *Value {
	start, closer := p.at, p.closingQuote()
	v := p.scalar()
	switch {
	case closer == "":
		p.space()
		if c := p.peek(); c != ',' && c != '}' && c != ']' {
			return p.fail("a comma or a bracket", "")
		}
	case p.Err != nil && p.Err.CutOff:
		v = Prefix(p.text[start:]+closer, 0, Lenient).Value
		if v != nil {
			p.open = append(p.open, v)
		}
	}
	return v
}

// halfEscape matches an escape that has not ended, and the first half of a surrogate pair.
// It also matches \fr and \ti, which may turn out to be TeX's \frac and \times.
var halfEscape = regexp.MustCompile(`^(?i:\\ud[89ab][0-9a-f]{2})?(?:\\(?:u[0-9A-Fa-f]{0,3}|[bfrt][a-z]*)?)?$`)

// wholeCharacters cuts off the end of a text that stops inside a character or its escape.
func wholeCharacters(text string) string {
	for at := max(0, len(text)-utf8.UTFMax+1); at < len(text); at++ {
		if !utf8.FullRuneInString(text[at:]) {
			return text[:at]
		}
	}
	const longestHalf = len(`\ud83d\ude0`)
	for at := max(0, len(text)-longestHalf); at < len(text); at++ {
		if text[at] != '\\' || !halfEscape.MatchString(text[at:]) {
			continue
		}
		before := at - len(strings.TrimRight(text[:at], `\`))
		if before%2 == 0 { // or else this backslash is itself escaped
			return text[:at]
		}
	}
	return text
}
