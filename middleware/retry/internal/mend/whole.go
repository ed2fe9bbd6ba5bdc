package mend

import (
	"slices"

	"github.com/redraft-go/redraft/internal/jsontree"
)

// IsWhole reports whether an answer is a whole new value, and not just the places.
//
// It is if it has a counterpart of everything that was kept, and says something
// outside the places. So {"city":"Oslo"} is a mend, though a schema whose
// properties are all optional would also take it whole, and lose the rest.
func (p *Plan) IsWhole(answer *jsontree.Value) bool {
	if answer.Kind != p.Value.Kind || p.hasPointers(answer) {
		return false
	}
	return p.keepsAll("", p.Value, answer) && p.goesBeyond("", answer)
}

// hasPointers reports whether the answer names a place by its pointer.
func (p *Plan) hasPointers(answer *jsontree.Value) bool {
	return slices.ContainsFunc(answer.Items, func(member *jsontree.Value) bool { return p.at[member.Key] != nil })
}

// keepsAll reports whether the answer lacks nothing of what is kept under path.
func (p *Plan) keepsAll(path string, kept, answer *jsontree.Value) bool {
	switch {
	case p.at[path] != nil || kept.Kind == jsontree.Null:
		return true
	case answer == nil:
		return false
	case kept.Kind == jsontree.Array && answer.Kind == jsontree.Array && len(answer.Items) < len(kept.Items):
		return p.keepsSoundItems(path, kept, answer)
	}
	for i, item := range kept.Items {
		if !p.keepsAll(path+kept.Segment(i), item, answer.At(kept.Segment(i))) {
			return false
		}
	}
	return true
}

// keepsSoundItems reports whether a shorter list lost only items that had failed.
// A model that is asked for one line of sixty often sends a list of that line alone.
func (p *Plan) keepsSoundItems(path string, kept, answer *jsontree.Value) bool {
	rest := answer.Items
	for i, item := range kept.Items {
		inner := path + kept.Segment(i)
		if p.at[inner] != nil || p.above[inner] {
			continue
		}
		at := slices.IndexFunc(rest, func(other *jsontree.Value) bool { return jsontree.Equal(item, other) })
		if at < 0 {
			return false
		}
		rest = rest[at+1:]
	}
	return true
}

// goesBeyond reports whether the answer has a value under path that is in no place.
func (p *Plan) goesBeyond(path string, answer *jsontree.Value) bool {
	if !p.above[path] {
		return p.at[path] == nil
	}
	for i, item := range answer.Items {
		if p.goesBeyond(path+answer.Segment(i), item) {
			return true
		}
	}
	return false
}
