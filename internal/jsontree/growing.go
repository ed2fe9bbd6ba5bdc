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
	p := grower{parser: parser{text: wholeCharacters(text), mode: Lenient}}
	v := p.grow()
	if p.Err != nil && !p.Err.CutOff {
		return Growing{}
	}
	return Growing{Value: v, Open: p.open}
}

// A grower is a parser that keeps what it has read when the text ends.
type grower struct {
	parser
	open []*Value
}

// grow returns nil if nothing of the next value can be told yet.
func (p *grower) grow() *Value {
	switch c := p.peek(); {
	case c == '{':
		return p.growContainer(Object, '}')
	case c == '[':
		return p.growContainer(Array, ']')
	case p.closingQuote() != "":
		return p.growString()
	}
	v := p.value()
	p.space()
	if c := p.peek(); c != ',' && c != '}' && c != ']' { // 12 may yet become 1250
		return p.fail("a comma or a bracket", "")
	}
	return v
}

func (p *grower) growContainer(kind Kind, closer byte) *Value {
	if len(p.path) >= MaxDepth {
		return p.exceed("a nesting depth of at most %d", MaxDepth)
	}
	v := &Value{Kind: kind}
	p.at++
	p.space()
	for p.Err == nil && p.peek() != closer {
		if item := p.growItem(kind, len(v.Items)); item != nil {
			v.Items = append(v.Items, item)
		}
		if p.Err != nil {
			break
		}
		p.space()
		if p.peek() == ',' {
			p.at++
			p.space()
		} else if p.peek() != closer {
			p.fail("a comma or "+string(closer), "")
		}
	}
	if kind == Object {
		v.Items = p.distinct(v.Items)
	}
	if p.Err != nil {
		p.open = append(p.open, v)
		return v
	}
	p.at++
	return v
}

func (p *grower) growItem(container Kind, index int) *Value {
	step := Step{Index: index}
	if container == Object {
		key, _ := p.key()
		p.space()
		if p.Err != nil || p.peek() != ':' {
			return p.fail("a colon after the key", "")
		}
		p.at++
		p.space()
		step = Step{Key: key, Index: -1}
	}
	p.path = append(p.path, step)
	item := p.grow()
	p.path.Pop()
	if item != nil {
		item.Key = step.Key
	}
	return item
}

func (p *grower) growString() *Value {
	start, closer := p.at, p.closingQuote()
	v := p.value()
	if p.Err == nil || !p.Err.CutOff {
		return v
	}
	v = Prefix(p.text[start:]+closer, 0, Lenient).Value
	if v != nil {
		p.open = append(p.open, v)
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
