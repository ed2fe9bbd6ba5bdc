package retry

import (
	"context"

	"github.com/redraft-go/redraft/internal/graph/compiled"
	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/middleware/internal/check"
	"github.com/redraft-go/redraft/middleware/retry/internal/mend"
	"github.com/redraft-go/redraft/validators"
)

// reader returns the inside of the schema that describes the output.
func (l *loop[T]) reader() *compiled.Parts {
	if parts := compiled.Of(l.Checks.Stated()); parts != nil {
		return parts
	}
	return compiled.Of(check.AnyContainer())
}

// valueOf returns the object or list that a rejected attempt gave, or nil.
//
// It is the value as the checks got it, and not as they left it. They will see
// it again, and one that converts a unit must not convert it twice.
func (l *loop[T]) valueOf(ctx context.Context, a Attempt) *jsontree.Value {
	if !check.Readable(a.Verdict) {
		return nil
	}
	text := a.Raw
	if a.Number > l.earlier {
		text = l.outcomeOf(a.Number).checked
	} else if a.Places != nil {
		text = a.Output
	}
	value := jsontree.Unambiguous(text)
	if parts := compiled.Of(l.Checks.Stated()); parts != nil {
		// Only a schema says that JSON inside other text is the output.
		value, _ = parts.Read(ctx, text) // an ended context is the next attempt's to report
	}
	if value == nil || !value.IsContainer() || !describesValue(a.Verdict, value) {
		return nil
	}
	return value
}

// describesValue reports whether a verdict's paths lead to the same parts in the
// value that was checked as in the one that the checks made of it.
func describesValue(v validators.Verdict, checked *jsontree.Value) bool {
	if v.Output == "" {
		return true
	}
	repaired := jsontree.Unambiguous(v.Output)
	return repaired != nil && mend.SameItems(checked, repaired, check.Rejecting(v))
}

// describer returns what the schema says of each part of a value. Of a nil value it knows nothing.
func (l *loop[T]) describer(ctx context.Context, value *jsontree.Value) func(path string) compiled.Place {
	if value == nil {
		return func(string) compiled.Place { return compiled.Place{} }
	}
	reader := l.reader()
	return func(path string) compiled.Place { return reader.At(ctx, value, path) }
}
