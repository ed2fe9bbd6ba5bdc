package calls

import (
	"context"
	"slices"
	"strings"

	"github.com/redraft-go/redraft/internal/chat"
	"github.com/redraft-go/redraft/internal/graph/compiled"
	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/middleware/internal/check"
	"github.com/redraft-go/redraft/validators"
)

// neitherCallNorAnswer fails a reply without calls that must not be taken for the answer.
func (c *Checker) neitherCallNorAnswer(ctx context.Context, text string) []validators.Failure {
	switch {
	case c.Checking == chat.ByTools && strings.TrimSpace(text) == "":
		return []validators.Failure{{Criterion: check.Empty, Expected: "a tool call or an answer", Hint: "The reply was empty."}}
	case c.isWrittenCall(ctx, text):
		return []validators.Failure{{
			Criterion: check.CallAsText,
			Expected:  "a real tool call",
			Hint:      "You wrote the call as text, so it did not run. Make it as a tool call.",
		}}
	}
	return nil
}

func (c *Checker) isWrittenCall(ctx context.Context, text string) bool {
	return len(c.Offered) > 0 && chat.IsWrittenCall(text, c.Offered) && !c.isAskedFor(ctx, text)
}

// markupIn fails a call with the model's own call markup in an argument. That is
// not cut out, since nothing shows where the value was meant to end.
func (c *Checker) markupIn(call chat.Call) validators.Verdict {
	key := chat.MarkupIn(call, c.Offered)
	if key == "" {
		return validators.Verdict{}
	}
	return validators.Verdict{Failures: []validators.Failure{{
		Criterion: "call_markup",
		Path:      jsontree.Segment(key),
		Expected:  "the value alone, with no tags of a tool call",
		Hint:      "The value runs on into the tags of the call. Give each argument by itself.",
	}}}
}

// isAskedFor reports whether text that looks like a call is JSON of the stated
// schema, as it is when an app has a model plan calls without making them.
func (c *Checker) isAskedFor(ctx context.Context, text string) bool {
	stated := compiled.Of(c.Checks.Stated())
	if stated == nil {
		return false
	}
	value, _ := stated.Read(ctx, text) // an error leaves the value nil
	if value == nil || !stated.Valid(ctx, stated.Graph.Root, value) {
		return false
	}
	return value.Kind != jsontree.Object || declaresAll(stated, value)
}

// declaresAll reports whether a schema has a place for every key of an object, a pointer's included.
func declaresAll(s *compiled.Parts, object *jsontree.Value) bool {
	return !slices.ContainsFunc(object.Items, func(member *jsontree.Value) bool {
		name, _, _ := strings.Cut(strings.TrimPrefix(member.Key, "/"), "/")
		return !s.Graph.Root.Names().Has(member.Key) && !s.Graph.Root.Names().Has(name)
	})
}

// argumentsIn returns the call that a reply stands for if it is only the corrected
// arguments, as JSON. That can be told only when one call failed, and by the keys.
func (c *Checker) argumentsIn(ctx context.Context, text string) []chat.Call {
	failed := c.batch.only((*slot).failed)
	if len(failed) != 1 || failed[0].parameters == nil {
		return nil
	}
	value, _ := compiled.Of(check.AnyObject()).Read(ctx, text) // an error leaves the value nil
	if value == nil || value.Kind != jsontree.Object || len(value.Items) == 0 {
		return nil
	}
	if !declaresAll(compiled.Of(failed[0].parameters), value) {
		return nil
	}
	return []chat.Call{{Name: failed[0].Name, Arguments: value.Source()}}
}
