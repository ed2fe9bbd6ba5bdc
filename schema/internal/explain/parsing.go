package explain

import (
	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/internal/text/quote"
	"github.com/redraft-go/redraft/validators"
)

// Unreadable words a parser's error for the model that wrote the text.
func Unreadable(e *jsontree.Error, text string) validators.Failure {
	if e.OpenQuote > 0 {
		// To hear that it was cut off, a model would only write less.
		e = &jsontree.Error{Offset: e.OpenQuote - 1, Expected: "a closing quote for the string", Hint: `End each string with ", and write a quote inside one as \".`}
	}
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

// Conflict words a key that came twice with different values.
func Conflict(c jsontree.Conflict) validators.Failure {
	return validators.Failure{
		Criterion: "duplicate_key",
		Path:      c.Path,
		Expected:  "this key only once",
		Received:  jsontree.NewObject(c.First, c.Second).Shown(),
		Hint:      "Keep the one right value.",
	}
}
