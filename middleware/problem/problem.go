package problem

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/redraft-go/redraft/internal/errorbody"
	"github.com/redraft-go/redraft/internal/redact"
	"github.com/redraft-go/redraft/internal/text/quote"
)

// Problem is a failure and the advice that goes with it. A *Problem is an
// error, and a nil one is a success. Every field is optional, and no method but
// UnmarshalJSON changes the problem, so one may be kept in a package variable.
type Problem struct {
	Type     string // URI of the kind of problem; empty means "about:blank"
	Title    string // the same for every problem of this kind
	Status   int    // HTTP status, if there was one
	Detail   string // what went wrong this time
	Instance string // identifies this occurrence
	Hint     string // what to do next; if empty, it follows from the other fields

	// Category is the kind of failure. If it is empty and Status is set, the
	// status gives the category and its default flags, as in [FromStatus].
	Category Category
	// Retryable says that the same call can succeed later, not that repeating
	// it is safe.
	Retryable bool
	// RetryAfter is the least wait before another call; zero means none is known.
	RetryAfter time.Duration
	// OwnerActionRequired says that a person has to act.
	OwnerActionRequired bool
	// MayHaveRun says that the call may have taken effect although it failed.
	MayHaveRun bool

	// Errors lists the faults in single fields of the input.
	Errors []FieldError
	// Extensions holds further members as JSON values. Numbers that were read
	// from JSON are [encoding/json.Number]s. Names of the members above are ignored.
	Extensions map[string]any

	// Cause is the whole, unredacted error, for the program. It is never serialised.
	Cause error
	// NothingRan is the promise of a tool's author that the call had no effect,
	// so that repeating it is safe. It is never serialised, read or inferred.
	NothingRan bool

	// derivedHint is the hint that followed from the other fields. While Hint
	// still equals it, nobody has written one of their own.
	derivedHint string
	// suspect is set where the arguments are blamed only by the error's type.
	suspect *suspect
}

// FieldError is a fault in one field of the input.
type FieldError struct {
	Pointer string   `json:"pointer,omitempty"` // JSON Pointer; empty for the input as a whole
	Detail  string   `json:"detail"`
	Allowed []string `json:"allowed,omitempty"` // the admissible values, where they can be listed
}

// New states a problem, with the category's title and flags: [RateLimit],
// [Timeout] and [Unavailable] are retryable, and [Auth], [Permission] and
// [Quota] need the owner. An empty hint gives the default one.
func New(category Category, detail, hint string) *Problem {
	category = cmp.Or(category.ifKnown(), Internal)
	kind := kinds[category]
	return &Problem{
		Title:               kind.title,
		Detail:              detail,
		Hint:                hint,
		Category:            category,
		Retryable:           kind.retryable,
		OwnerActionRequired: kind.needsOwner,
	}
}

// Error gives the title, the detail and the first field errors on one line,
// with credentials masked.
func (p *Problem) Error() string {
	if p == nil {
		return "no problem"
	}
	const maxFields, maxBytes = 3, 2000
	text := p.filled().Title
	if p.Detail != "" {
		text += ": " + p.Detail
	}
	for _, field := range p.Errors[:min(len(p.Errors), maxFields)] {
		text += "; " + strings.TrimSpace(field.Pointer+" "+field.Detail)
	}
	return quote.Clip(quote.Line(redact.Text(redact.Bound(text))), maxBytes)
}

// Unwrap returns the cause.
func (p *Problem) Unwrap() error {
	if p == nil {
		return nil
	}
	return p.Cause
}

// filled returns a shallow copy that has a category, a title and a hint. A
// default hint is written afresh, since the flags may have changed.
func (p *Problem) filled() *Problem {
	out := *p
	out.RetryAfter = max(out.RetryAfter, 0)
	if out.Category.ifKnown() == "" {
		byStatus := FromStatus(out.Status)
		out.Category = byStatus.Category
		out.Retryable = out.Retryable || byStatus.Retryable || out.RetryAfter > 0
		out.OwnerActionRequired = out.OwnerActionRequired || byStatus.OwnerActionRequired
	}
	if strings.TrimSpace(out.Title) == "" {
		out.Title = cmp.Or(statusPhrase(out.Status), kinds[out.Category].title)
	}
	if !out.hasOwnHint() {
		out.Hint = out.defaultHint()
		out.derivedHint = out.Hint
	}
	return &out
}

// clone returns a copy that shares no slice or JSON container with p.
func (p *Problem) clone() *Problem {
	out := *p
	out.Errors = slices.Clone(p.Errors)
	for i := range out.Errors {
		out.Errors[i].Allowed = slices.Clone(out.Errors[i].Allowed)
	}
	out.Extensions = maps.Clone(p.Extensions)
	for name, value := range out.Extensions {
		switch value.(type) {
		case map[string]any, []any:
			if copied, ok := jsonValue(value); ok {
				out.Extensions[name] = copied
			}
		}
	}
	return &out
}

// Is lets a rule that returns a service's problem tell an outage from a wrong value.
func (p *Problem) Is(target error) bool {
	return target == errorbody.ErrOutage && p != nil &&
		slices.Contains([]Category{Unavailable, Timeout, RateLimit, Quota, Auth, Permission, Internal}, p.filled().Category)
}
