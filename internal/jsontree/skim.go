package jsontree

import (
	"encoding/json"
	"strings"
)

// Skim is Prefix for a Document with bulky arrays that nobody will look into. An array
// that isBulk picks must be JSON, but has only its source and no items, and counts as one value.
func Skim(text string, offset int, isBulk func(Path) bool) Parsed {
	p := parser{text: text, at: offset, mode: Document, isBulk: isBulk}
	p.Value = p.value()
	p.End = p.at
	return p.Parsed
}

func (p *parser) bulk() *Value {
	var source json.RawMessage
	if json.NewDecoder(strings.NewReader(p.text[p.at:])).Decode(&source) != nil {
		return p.fail("an array", "")
	}
	start := p.at
	p.at += len(source)
	return p.add(Array, p.text[start:p.at])
}

// A Nesting follows the braces of JSON that comes a byte at a time. It checks nothing.
type Nesting struct {
	// Depth is the number of objects that are open.
	Depth             int
	inString, escaped bool
}

// Step takes the next byte.
func (n *Nesting) Step(c byte) {
	switch {
	case n.escaped:
		n.escaped = false
	case n.inString:
		n.inString, n.escaped = c != '"', c == '\\'
	case c == '"':
		n.inString = true
	case c == '{':
		n.Depth++
	case c == '}':
		n.Depth--
	}
}
