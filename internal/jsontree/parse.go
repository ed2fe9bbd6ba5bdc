package jsontree

import (
	"fmt"
	"slices"
)

// A Mode says what the parser accepts.
type Mode uint8

const (
	// Strict is JSON and nothing else.
	Strict Mode = iota
	// Lenient also reads the slips that have one meaning, and records them.
	Lenient
	// Document is Strict for text that the user wrote: it may be deeper, and
	// half of a surrogate pair becomes U+FFFD.
	Document
)

// Parsed is the outcome of parsing one value.
type Parsed struct {
	// Value is nil if there is an Err.
	Value *Value
	Err   *Error
	// End is the offset after the value, or as far as the parser looked.
	End int
	// Count is the number of values, nested ones included.
	Count int
	// Members means that at least one key was read, with its colon.
	Members bool
	// Suspect means that a valid escape looks like TeX or a path, as \frac and
	// C:\temp do. Only Lenient acts on that.
	Suspect bool
	Slips   []Slip
	// Conflicts lists keys that came twice with different values. Value holds the first.
	Conflicts []Conflict
}

// valuesInBlock is how many values are allocated at once. With more, much of a
// reply's last block would go unused.
const valuesInBlock = 64

type parser struct {
	Parsed
	text    string
	at      int
	mode    Mode
	slips   int
	path    Path
	pending []*Value // the items of the open containers
	values  []Value  // unused room, allocated in bulk
	lists   []*Value
	doubled int // how many open objects began with {{
	inKey   bool
	starts  map[*Value]int  // nil unless WithOffsets asks for them
	isBulk  func(Path) bool // nil but for Skim

	// growing means that what was read is kept when the text ends. open lists
	// the values that had not ended by then.
	growing bool
	open    []*Value

	// habit is how the backslashes are read, and shown what they turn out to be.
	habit, shown habit
	hasControl   bool // one was read as a control character
	hasPair      bool // two were read as one
	foreignAt    int  // the offset of a lone one in a path or a pattern
}

// Prefix parses the value that starts at the offset, whatever follows it.
func Prefix(text string, offset int, mode Mode) Parsed {
	p := parser{text: text, at: offset, mode: mode}
	p.Value = p.value()
	// The last string may show that the backslashes of the first were not doubled.
	mayDiffer := p.shown.markdown || p.shown.lone && (p.hasControl || p.hasPair)
	if p.Err == nil && mayDiffer {
		p = parser{text: text, at: offset, mode: mode, habit: p.shown}
		p.Value = p.value()
	}
	if p.Err == nil && p.foreignAt > 0 && p.hasControl {
		// Beside D:\logs, the \n of tmp\new is no surer a line break than a backslash.
		p.Value, p.Err = nil, &Error{Offset: p.foreignAt, Expected: "a valid escape", Hint: doubleBackslash}
	}
	p.End = p.at
	return p.Parsed
}

// Unambiguous returns the value of a text that is strict JSON and gives no key
// two different values. For any other text it returns nil.
func Unambiguous(text string) *Value {
	parsed := Whole(text, Strict)
	if parsed.Err != nil || len(parsed.Conflicts) > 0 {
		return nil
	}
	return parsed.Value
}

// Whole parses a text that holds one value, and white space around it.
func Whole(text string, mode Mode) Parsed {
	return alone(text, Prefix(text, SkipSpace(text, 0), mode))
}

// WithOffsets is Whole for a Document whose faults are to be shown where they were
// written. It also returns the offset of each value, or of its key if it has one.
// A key that comes twice is a Conflict even if its values are equal.
func WithOffsets(text string) (Parsed, map[*Value]int) {
	start := SkipSpace(text, 0)
	p := parser{text: text, at: start, mode: Document, starts: map[*Value]int{}}
	p.Value = p.value()
	p.starts[p.Value], p.End = start, p.at
	return alone(text, p.Parsed), p.starts
}

// alone refuses a value that is followed by more than white space.
func alone(text string, p Parsed) Parsed {
	if end := SkipSpace(text, p.End); p.Err == nil && end < len(text) {
		p.Value, p.Err = nil, &Error{Offset: end, Expected: "nothing after the JSON value"}
	}
	return p
}

// SkipSpace returns the first offset from at that is not JSON's white space.
func SkipSpace(text string, at int) int {
	for at < len(text) && text[at] <= ' ' && isSpace(rune(text[at])) {
		at++
	}
	return at
}

func isSpace(r rune) bool { return r == ' ' || r == '\n' || r == '\t' || r == '\r' }

// peek returns the next byte, or zero at the end.
func (p *parser) peek() byte {
	if p.at < len(p.text) {
		return p.text[p.at]
	}
	return 0
}

func (p *parser) fail(expected, hint string) *Value {
	switch {
	case p.Err != nil:
	case p.at >= len(p.text):
		p.Err = CutOff(len(p.text))
	default:
		p.Err = &Error{Offset: p.at, Expected: expected, Hint: hint}
	}
	return nil
}

func (p *parser) exceed(format string, limit int) *Value {
	p.Err = &Error{Offset: p.at, Expected: fmt.Sprintf(format, limit), Limit: true}
	return nil
}

// slip records a repair at the current path.
func (p *parser) slip(kind string) {
	// Slips of one kind and place are one repair, so they need a bound of their own.
	p.slips++
	if p.slips <= 3*MaxRepairs && len(p.Slips) < MaxRepairs {
		slip := Slip{Kind: kind, Path: p.path.Pointer()}
		if !slices.Contains(p.Slips, slip) {
			p.Slips = append(p.Slips, slip)
		}
	}
}

func (p *parser) add(kind Kind, text string) *Value {
	p.Count++
	if p.Count > MaxValues {
		return p.exceed("a size of at most %d values", MaxValues)
	}
	if len(p.values) == 0 {
		p.values = make([]Value, min(p.Count, valuesInBlock))
	}
	v := &p.values[0]
	p.values = p.values[1:]
	v.Kind, v.Text = kind, text
	return v
}

func (p *parser) value() *Value {
	switch c := p.peek(); {
	case c == '{' && p.mode == Lenient && !p.growing && p.opensTwice():
		return p.doubledObject()
	case c == '{':
		return p.container(Object, '}')
	case c == '[' && p.isBulk != nil && p.isBulk(p.path):
		return p.bulk()
	case c == '[':
		return p.container(Array, ']')
	case p.growing:
		return p.growingScalar()
	}
	return p.scalar()
}

func (p *parser) scalar() *Value {
	switch c := p.peek(); {
	case c == '-' || isDigit(c):
		return p.number()
	case p.closingQuote() != "":
		if text, ok := p.quoted(); ok {
			return p.add(String, text)
		}
		return nil
	}
	return p.literal()
}
