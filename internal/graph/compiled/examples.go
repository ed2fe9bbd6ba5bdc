package compiled

import (
	"context"
	"iter"
	"slices"
	"strings"

	"github.com/redraft-go/redraft/internal/jsontree"
)

// Examples yields the start and the end of each piece of JSON in a text that is,
// or holds, an answer that the schema accepts. It takes time linear in the text.
func (p *Parts) Examples(ctx context.Context, text string) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		reread := 4 * len(text)
		for at := 0; at < len(text); {
			skipped := strings.IndexAny(text[at:], "{[")
			if skipped < 0 {
				return
			}
			at += skipped
			parsed := jsontree.Prefix(text, at, jsontree.Lenient)
			if parsed.Value != nil && p.holdsAnswer(ctx, parsed.Value, true) && !yield(at, parsed.End) {
				return
			}
			// A bracket that is only prose, as in [see {"a": 1}], may have an example inside it.
			if parsed.Value == nil && reread > 0 {
				reread -= parsed.End - at
				at++
			} else {
				at = max(parsed.End, at+1)
			}
		}
	}
}

// HasExample reports whether Examples yields any.
func (p *Parts) HasExample(ctx context.Context, text string) bool {
	for range p.Examples(ctx, text) {
		return true
	}
	return false
}

// holdsAnswer also looks inside a value, since examples often come as {"input": ..., "output": ...}.
func (p *Parts) holdsAnswer(ctx context.Context, v *jsontree.Value, isOutermost bool) bool {
	if p.looksMeant(v, isOutermost) && p.Accepts(ctx, v.JSON()) {
		return true
	}
	return slices.ContainsFunc(v.Items, func(item *jsontree.Value) bool { return p.holdsAnswer(ctx, item, false) })
}

// looksMeant rules out what fits a loose schema by chance: an empty value, a citation
// such as [1], a record whose keys are mostly not the schema's, or some list inside a record.
func (p *Parts) looksMeant(v *jsontree.Value, isOutermost bool) bool {
	names := p.Graph.Root.Names()
	switch {
	case len(v.Items) == 0:
		return false
	case v.Kind == jsontree.Object && len(names.All) > 0:
		foreign := slices.DeleteFunc(slices.Clone(v.Items), func(member *jsontree.Value) bool { return names.Has(member.Key) })
		return 2*len(foreign) <= len(v.Items)
	case v.Kind == jsontree.Array && v.Items[0].IsContainer():
		return true
	}
	isCitation := v.Kind == jsontree.Array && len(v.Items) == 1 && v.Items[0].Kind == jsontree.Number
	return isOutermost && !isCitation
}

// Accepts reports whether a reply, once it is repaired, is a value that the schema's keywords allow.
func (p *Parts) Accepts(ctx context.Context, reply string) bool {
	value, _ := p.Read(ctx, reply) // an error leaves the value nil
	return p.Valid(ctx, p.Graph.Root, value)
}
