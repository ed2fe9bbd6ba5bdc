package jsontree

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// The limits on what is parsed. They keep validation quick and small.
const (
	MaxBytes        = 8 << 20
	MaxValues       = 1_000_000
	MaxDepth        = 128
	MaxNumberLength = 1000
	MaxExponent     = 400

	maxDocumentDepth = 1000
)

// MaxRepairs is the number of repairs that are recorded for one reply.
const MaxRepairs = 100

// An Error says why a text is not a JSON value. Only Offset depends on the text.
type Error struct {
	Offset   int
	Expected string
	Hint     string
	// CutOff means that the text ended inside the value.
	CutOff bool
	// OpenQuote, beside CutOff, means that the text looks whole but for a string
	// that is never closed. It is one more than the offset of its quote.
	OpenQuote int
	// Limit means that the text passed a limit.
	Limit bool
}

// CutOff is the error of a text that ends at offset, inside a value.
func CutOff(offset int) *Error {
	return &Error{Offset: offset, CutOff: true, Expected: "complete JSON", Hint: "Write it out to the end."}
}

// Position says where in the text the error is.
func (e *Error) Position(text string) string {
	before := text[:e.Offset]
	column := utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:])
	return fmt.Sprintf("line %d, column %d", strings.Count(before, "\n")+1, column+1)
}

// Nearby returns the text around the error.
func (e *Error) Nearby(text string) string {
	const reach = 30
	start, end := max(0, e.Offset-reach), min(len(text), e.Offset+reach)
	return strings.TrimSpace(strings.ToValidUTF8(text[start:end], ""))
}

// A Slip is a departure from JSON that has one meaning, and was read as that.
type Slip struct {
	// Kind is stable, as in "trailing_comma".
	Kind string
	// Path is a JSON Pointer.
	Path string
}

// A Conflict is a key that came twice with different values.
type Conflict struct {
	// Path is a JSON Pointer.
	Path          string
	First, Second *Value
}
