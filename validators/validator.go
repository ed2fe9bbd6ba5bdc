// Package validators holds the vocabulary of a check (Validator, Verdict and
// Failure), ways to combine checks, and ready-made ones for text.
//
// Every validator built here is safe for concurrent use if the functions given
// to it are. One built from bad arguments returns an error from Validate,
// and a wrapper returns that error before it makes any request.
package validators

import (
	"context"
	"strings"
)

// A Validator judges a model's output. An error means that the check itself
// broke: it ends the call and never reaches the model.
type Validator interface {
	Validate(ctx context.Context, output string) (Verdict, error)
}

// Func makes a Validator of a function. Unlike a Rule, it sees any reasoning that the output holds.
type Func func(ctx context.Context, output string) (Verdict, error)

// Validate calls f.
func (f Func) Validate(ctx context.Context, output string) (Verdict, error) {
	return f(ctx, output)
}

// A Verdict is the result of a check. The zero Verdict passes and changes nothing.
type Verdict struct {
	Failures []Failure `json:"failures,omitempty"`
	// Output is the output after repair. Empty means unchanged.
	Output  string   `json:"output,omitempty"`
	Repairs []Repair `json:"repairs,omitempty"`
	Scores  []Score  `json:"scores,omitempty"`
	// Unreached counts the checks that stand behind the one that rejected the output.
	// Of two rejected outputs, the one that got further is the better.
	Unreached int `json:"unreached,omitempty"`
}

// OK reports whether there is no failure, advisory ones aside.
func (v Verdict) OK() bool {
	for _, f := range v.Failures {
		if !f.Advisory {
			return false
		}
	}
	return true
}

// Unreadable is the criterion when no value could be read at all.
const Unreadable = "unreadable"

// A Failure is one criterion that an output missed. A *Failure is an error, so
// a rule can return one.
//
// Received and Allowed hold values. Feedback shows one that is valid JSON as it
// stands and quotes any other, so write the string paid as paid, the number 42
// as 42, and the string 42 as "42".
type Failure struct {
	// Criterion is stable: a schema keyword, or the rule's name.
	Criterion string `json:"criterion"`
	// Path is a JSON Pointer, empty for the whole output.
	Path string `json:"path,omitempty"`
	// Related are the other places of a failure across fields, such as a total's
	// "/lines/*/amount", where * stands for every item. A re-ask may change those too.
	Related []string `json:"related,omitempty"`
	// Rule names the rule, or the type with the Validate method, that found the
	// failure, where Criterion does not. It is never shown to the model.
	Rule string `json:"rule,omitempty"`
	// Expected completes the sentence "expected ...", as in "at least 1".
	Expected string `json:"expected,omitempty"`
	// Received is what came. The word nothing stands for an absent value.
	Received string `json:"received,omitempty"`
	// Allowed lists the admissible values, where they can be listed.
	Allowed []string `json:"allowed,omitempty"`
	// Hint is a sentence on what is wrong or how to mend it.
	Hint string `json:"hint,omitempty"`
	// Final means that another attempt cannot help.
	Final bool `json:"final,omitempty"`
	// Advisory means that the failure is recorded, but does not reject.
	Advisory bool `json:"advisory,omitempty"`
}

// Error says where the failure is and what was expected. It leaves out
// Received, because errors get logged.
func (f *Failure) Error() string {
	if f == nil {
		return "no failure"
	}
	parts := []string{strings.TrimSpace(f.Path + " (" + f.Criterion + ")")}
	if f.Expected != "" {
		parts = append(parts, "expected "+f.Expected)
	}
	if f.Hint != "" {
		parts = append(parts, f.Hint)
	}
	return strings.Join(parts, ": ")
}

// A Repair is one change made to an output without asking the model.
type Repair struct {
	// Kind is stable and holds no model text, as in "trailing_comma".
	Kind string `json:"kind"`
	// Path is a JSON Pointer, empty for the whole output.
	Path string `json:"path,omitempty"`
	// Detail says what changed, and may quote the output.
	Detail string `json:"detail,omitempty"`
}

// A Score is a named value from 0 to 1.
type Score struct {
	Name  string  `json:"name"`
	Value float64 `json:"value"`
}
