package schema

import (
	"context"
	"slices"
	"strings"

	"github.com/redraft-go/redraft/internal/graph/compiled"
	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/internal/scope"
	"github.com/redraft-go/redraft/schema/internal/explain"
	"github.com/redraft-go/redraft/schema/internal/repair"
	"github.com/redraft-go/redraft/validators"
)

// ground returns the failures of the grounded fields that the context's source
// does not give. Without a source there are none.
func (c *check) ground(ctx context.Context, r *reading) ([]validators.Failure, error) {
	if !c.graph.Grounded {
		return nil, nil
	}
	source := scope.Of(ctx).Source
	if source == nil {
		return nil, nil
	}
	failures, claims, err := explain.Ungrounded(c.session, c.graph.Root, r.value, source)
	if searched, err := source(); err == nil {
		scope.Of(ctx).Notes.Add(searched, claims)
	}
	if err != nil || c.strict {
		return failures, err
	}
	return c.omitQuotedNulls(r, failures), nil
}

// miscopied returns a failure for each string that has an escape's character where the
// source has a backslash. "docs\tom" is valid JSON, and only the source shows that no tab was meant.
func (c *check) miscopied(ctx context.Context, value *jsontree.Value) []validators.Failure {
	if c.strict || !strings.Contains(c.reply, `\`) || scope.Of(ctx).Source == nil {
		return nil
	}
	source, err := scope.Of(ctx).Source()
	if err != nil {
		return nil // With no text to search, the escape stands as JSON has it.
	}
	var failures []validators.Failure
	var path jsontree.Path
	var walk func(v *jsontree.Value)
	walk = func(v *jsontree.Value) {
		if v.Kind == jsontree.String && len(failures) < explain.MaxFailures && source.Miscopied(v.Text) {
			failures = append(failures, validators.Failure{
				Criterion: "backslash", Path: path.Pointer(),
				Hint: `The text has a backslash here, not a tab, a line break or the code of a character. Write each backslash in a string as \\.`,
			})
		}
		for i, item := range v.Items {
			path.Push(v, i)
			walk(item)
			path.Pop()
		}
	}
	walk(value)
	return failures
}

// omitQuotedNulls reads {"city": "null"} as {}, if the city is optional. The source
// does not have that word, so it is no city. It returns the failures that remain.
func (c *check) omitQuotedNulls(r *reading, ungrounded []validators.Failure) []validators.Failure {
	var (
		remaining []validators.Failure
		repairs   []validators.Repair
	)
	nulls := map[*jsontree.Value]bool{}
	for _, f := range ungrounded {
		v := r.value.At(f.Path)
		if repair.SaysNull(v) && c.isOptionalProperty(r.value, f.Path) {
			nulls[v] = true
			repairs = append(repairs, validators.Repair{Kind: compiled.NullOmitted, Path: f.Path})
		} else {
			remaining = append(remaining, f)
		}
	}
	if repairs == nil {
		return ungrounded
	}
	omitted := c.judged(without(r.value, nulls), slices.Concat(r.repairs, repairs))
	if omitted.invalid && !r.invalid {
		return ungrounded // What is left would fit a oneOf twice, say.
	}
	*r = c.explained(omitted)
	return remaining
}

func (c *check) isOptionalProperty(value *jsontree.Value, path string) bool {
	if path == "" {
		return false
	}
	parent := value.At(path[:strings.LastIndexByte(path, '/')])
	return parent.Kind == jsontree.Object && explain.At(c.session, c.graph.Root, value, path).Optional
}

// without returns v less the given values, sharing all that is unchanged.
func without(v *jsontree.Value, gone map[*jsontree.Value]bool) *jsontree.Value {
	isGone := func(item *jsontree.Value) bool { return gone[item] }
	if slices.ContainsFunc(v.Items, isGone) {
		v = v.WithItems(slices.DeleteFunc(slices.Clone(v.Items), isGone))
	}
	return v.Map(func(_ int, item *jsontree.Value) *jsontree.Value { return without(item, gone) })
}
