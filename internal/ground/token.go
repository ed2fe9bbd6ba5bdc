package ground

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

type kind uint8

const (
	none      kind = iota // spaces and punctuation, or past either end of a text
	word                  // a run of letters
	character             // one character of a script that is written without spaces
	numeral               // digits, with the separators of one number
	fragment              // digits between the dots of something else: 14.3.2025, 10.0.0.1
	minus                 // the sign of the number that follows
	symbol                // a currency sign or a picture
	mark                  // punctuation that changes a word's meaning: C++, C#, 5%, < 5

	// These are only marks on the bytes of a plain text. A token's first byte has its kind.
	continued kind = 1 << 3           // a flag on a byte at which no match starts or ends
	inside         = none | continued // a later byte of a token

	walled kind = 1 << 4 // a wall, which needs no mark, since the text shows it
)

// marks has half a byte for each byte of a plain text.
type marks []kind

func (m marks) at(offset int) kind { return m[offset/2] >> (offset % 2 * 4) & 0xf }

// add sets the bits of k.
func (m marks) add(offset int, k kind) { m[offset/2] |= k << (offset % 2 * 4) }

func (m marks) clear(start, end int) {
	for offset := start; offset < end; offset++ {
		m[offset/2] &^= 0xf << (offset % 2 * 4)
	}
}

// A token is the unit that is compared. The zero token stands beyond a wall or
// either end of the text.
type token struct {
	in         *plain
	start, end int
	kind       kind
}

// mark makes a token of size bytes that have no marks yet.
func (p *plain) mark(start, size int, k kind, continues bool) {
	if continues {
		k |= continued
	}
	p.marks.add(start, k)
	for i := start + 1; i < start+size; i++ {
		p.marks.add(i, inside)
	}
}

// tokenFrom gives the first token that starts at the offset or later, beyond walls too.
func (p *plain) tokenFrom(offset int) token {
	for ; offset < len(p.text); offset++ {
		if m := p.marks.at(offset); m != none {
			end := offset + 1
			for end < len(p.text) && p.marks.at(end) == inside {
				end++
			}
			return token{in: p, start: offset, end: end, kind: m &^ continued}
		}
	}
	return token{}
}

// tokens yields them all, in order.
func (p *plain) tokens(yield func(token) bool) {
	for t := p.tokenFrom(0); t.kind != none && yield(t); {
		t = p.tokenFrom(t.end)
	}
}

// hasMeaning reports whether there is more than spaces and punctuation.
func (p *plain) hasMeaning() bool {
	for t := range p.tokens {
		if t.kind != mark && t.kind != minus {
			return true
		}
	}
	return false
}

func (t token) next() token {
	for at := t.end; t.kind != none && at < len(t.in.text) && !isWall(rune(t.in.text[at])); at++ {
		if t.in.marks.at(at) != none {
			return t.in.tokenFrom(at)
		}
	}
	return token{}
}

func (t token) previous() token {
	for at := t.start - 1; at >= 0 && !isWall(rune(t.in.text[at])); at-- {
		if t.in.marks.at(at) != none && t.in.marks.at(at) != inside {
			return t.in.tokenFrom(at)
		}
	}
	return token{}
}

// continues reports whether this token and the one before are parts of one word
// (AB12, a.b@x.com) or one number (1 234), so that no match starts or ends between them.
func (t token) continues() bool { return t.kind != none && t.in.marks.at(t.start)&continued != 0 }

func (t token) text() string { return t.through(t) }

// through gives the plain text from this token to the end of a later one.
func (t token) through(last token) string {
	if t.kind == none {
		return ""
	}
	return t.in.text[t.start:last.end]
}

// gap gives the spaces and punctuation before the token.
func (t token) gap() string {
	gap := t
	for gap.end = t.start; gap.start > 0 && t.in.marks.at(gap.start-1) == none; {
		gap.start--
	}
	return gap.text()
}

// key gives what is compared: the text, with a numeral's digits ungrouped.
func (t token) key() string {
	if t.kind == numeral {
		return withoutGrouping(t.text())
	}
	return t.text()
}

// isDashed recognises a word with a hyphen that joins it to nothing, as in the grade B-.
func (t token) isDashed() bool {
	rest, ok := strings.CutPrefix(t.in.text[t.end:], "-")
	next, _ := utf8.DecodeRuneInString(rest)
	return t.kind == word && ok && !isAlphanumeric(kindOf(next))
}

// isCapitalized reports whether the source starts the token with a capital letter.
func (t token) isCapitalized() bool {
	if t.kind != word {
		return false
	}
	place := t.in.origin(t.start)
	r, _ := utf8.DecodeRuneInString(t.in.decoded[place.Source][place.Start:])
	return unicode.IsUpper(r)
}

// endsField reports whether a token is the last of its text, its line or its column.
func endsField(t token) bool { return t.next().kind == none || isColumnGap(t.next().gap()) }

func isColumnGap(gap string) bool {
	return strings.ContainsAny(gap, "\n\t|") || strings.Contains(gap, "  ")
}
