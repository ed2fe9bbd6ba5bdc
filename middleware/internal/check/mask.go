package check

import (
	"slices"

	"github.com/redraft-go/redraft/internal/redact"
	"github.com/redraft-go/redraft/internal/text/quote"
	"github.com/redraft-go/redraft/validators"
)

// MaskExcerpts masks what a verdict quotes of arguments that do not parse, where
// that may be a credential. It needs the whole arguments, which hold the labels.
func MaskExcerpts(verdict validators.Verdict, arguments string) validators.Verdict {
	verdict.Failures = slices.Clone(verdict.Failures)
	for i, f := range verdict.Failures {
		if f.Criterion == validators.Unreadable && f.Received != quote.Nothing {
			verdict.Failures[i].Received = redact.Excerpt(f.Received, arguments)
		}
	}
	return verdict
}

// OfArguments returns a verdict on a tool's arguments as a report may keep it:
// with no more of them than the rejected values, and those masked.
func OfArguments(verdict validators.Verdict) validators.Verdict {
	v := Clone(verdict)
	v.Output = ""
	for i := range v.Repairs {
		v.Repairs[i].Detail = ""
	}
	for i, f := range v.Failures {
		v.Failures[i].Received, v.Failures[i].Hint = redact.ValueAt(f.Path, f.Received), redact.Text(f.Hint)
	}
	return v
}
