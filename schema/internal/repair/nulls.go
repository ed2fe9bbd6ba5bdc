package repair

import (
	"slices"

	"github.com/redraft-go/redraft/internal/graph"
	"github.com/redraft-go/redraft/internal/graph/compiled"
	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/schema/internal/explain"
	"github.com/redraft-go/redraft/schema/internal/validity"
	"github.com/redraft-go/redraft/validators"
)

// OmitNulls leaves out each property that is null, cannot be null and may be
// left out. In a union it goes by the branch that the value was meant for.
// The string "null" counts too, where the schema refuses it.
func OmitNulls(s *validity.Session, root *graph.Node, v *jsontree.Value) Result {
	return omitNulls(s, []*graph.Node{root}, v)
}

func omitNulls(s *validity.Session, schemas []*graph.Node, v *jsontree.Value) Result {
	r := Result{Value: v}
	if len(schemas) == 0 || !v.Contains(hasNullMember) {
		return r
	}
	part := explain.PartOf(s, schemas, v)
	r.Value = v.Map(func(i int, item *jsontree.Value) *jsontree.Value {
		if !item.IsContainer() {
			return item
		}
		inner := omitNulls(s, part.Inner(i), item)
		if inner.Value != item {
			r.absorb(v.Segment(i), inner)
		}
		return inner.Value
	})
	if hasNullMember(v) {
		r.then(omitMembers(s, part, r.Value))
	}
	if r.Value != v && part.ReadsOtherwise(r.Value) {
		return Result{Value: v} // For "only a, or only b", {"a": null} would become either.
	}
	return r
}

// omitMembers drops the nulls that stand in the object itself.
func omitMembers(s *validity.Session, part *explain.Part, object *jsontree.Value) Result {
	refused := make([]bool, len(object.Items))
	var rest []*jsontree.Value
	for i, member := range object.Items {
		if SaysNull(member) {
			// A key that is not allowed at all may be a misspelling, which the model should hear of.
			schemas := part.Inner(i)
			isAllowed := s.ValidByAll(schemas, member) || s.ValidByAll(schemas, jsontree.NewNull())
			refused[i] = graph.AllowedByAll(schemas) != 0 && !isAllowed
		}
		if !refused[i] {
			rest = append(rest, member)
		}
	}

	// What is required is judged with all of them gone: a null demands no companion.
	trimmed := part.Lacking(object.WithItems(rest))
	r := Result{Value: object}
	var kept []*jsontree.Value
	for i, member := range object.Items {
		if refused[i] && trimmed.MayLack(member.Key) {
			r.absorb(object.Segment(i), Result{Repairs: []validators.Repair{{Kind: compiled.NullOmitted}}})
		} else {
			kept = append(kept, member)
		}
	}
	if len(kept) < len(object.Items) {
		r.Value = object.WithItems(kept)
	}
	return r
}

func hasNullMember(v *jsontree.Value) bool {
	return v.Kind == jsontree.Object && slices.ContainsFunc(v.Items, SaysNull)
}

// SaysNull reports whether a value is null, with or without quotes.
func SaysNull(v *jsontree.Value) bool {
	return v.Kind == jsontree.Null || v.Kind == jsontree.String && v.Text == "null"
}
