package value

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/redraft-go/redraft/internal/quote"
	"github.com/redraft-go/redraft/validators"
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

// Failure words the error for the model that wrote the text.
func (e *Error) Failure(text string) validators.Failure {
	f := validators.Failure{
		Criterion: validators.Unreadable,
		Expected:  e.Expected + " at " + e.Position(text),
		Received:  quote.Value(e.Nearby(text)),
		Hint:      e.Hint,
	}
	if e.CutOff {
		f.Expected = e.Expected
		f.Hint = "It is cut off at " + e.Position(text) + ". " + e.Hint
	}
	return f
}

// Conflict is the failure of a key that came twice with different values.
func Conflict(path string, first, second *Value) validators.Failure {
	return validators.Failure{
		Criterion: "duplicate_key",
		Path:      path,
		Expected:  "this key only once",
		Received:  (&Value{Kind: Object, Items: []*Value{first, second}}).Shown(),
		Hint:      "Keep the one right value.",
	}
}
