package results

import (
	"cmp"
	"iter"
	"slices"

	"github.com/redraft-go/redraft/cmd/redraft/internal/input"
	"github.com/redraft-go/redraft/internal/jsontree"
)

// scoreFields gives the path of each field that is scored, and whether each of two outputs has it right.
// The fields of a nested object are scored one by one, and a list is one field.
//
// An expected value may give only some fields, so only those are scored. A person's decision
// is whole: a field that it lacks is wrong in an output that has it.
func scoreFields(want *jsontree.Value, isWhole bool, outputs [2]string) iter.Seq2[string, [2]bool] {
	return func(yield func(string, [2]bool) bool) {
		if want.Kind == jsontree.String {
			if inCell := jsontree.Unambiguous(want.Text); inCell != nil && inCell.IsContainer() {
				want = inCell // JSON in a string, as a table's cell or a spec with no schema holds it
			}
		}
		if !want.IsContainer() {
			labelled := input.Input{Expected: want}
			yield("", [2]bool{labelled.IsCorrect(outputs[0]), labelled.IsCorrect(outputs[1])})
			return
		}
		got := [2]*jsontree.Value{jsontree.Unambiguous(outputs[0]), jsontree.Unambiguous(outputs[1])}
		scorer{isWhole, yield}.score("", want, got)
	}
}

type scorer struct {
	isWhole bool
	yield   func(path string, right [2]bool) bool
}

// score reports whether yield wants more. A value that is nil is absent.
func (s scorer) score(path string, want *jsontree.Value, got [2]*jsontree.Value) bool {
	want = cmp.Or(want, jsontree.NewNull())
	if want.Kind != jsontree.Object || len(want.Items) == 0 {
		return s.yield(path, [2]bool{s.isRight(want, got[0]), s.isRight(want, got[1])})
	}
	members := want.Items
	for _, output := range got {
		if s.isWhole && output != nil && output.Kind == jsontree.Object {
			members = slices.Concat(members, output.Items)
		}
	}
	scored := map[string]bool{}
	for _, member := range members {
		key := member.Key
		if !scored[key] && !s.score(path+jsontree.Segment(key), want.Get(key), [2]*jsontree.Value{got[0].Get(key), got[1].Get(key)}) {
			return false
		}
		scored[key] = true
	}
	return true
}

func (s scorer) isRight(want, got *jsontree.Value) bool {
	hasNoMore := !s.isWhole || got == nil || input.Matches(got, want)
	return hasNoMore && input.Matches(want, got)
}
