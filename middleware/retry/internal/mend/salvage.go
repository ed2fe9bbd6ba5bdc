package mend

import (
	"slices"

	"github.com/redraft-go/redraft/internal/graph/compiled"
	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/validators"
)

// A Drop is a part of the value that was removed.
type Drop struct {
	// Path refers to the value as it was before any drop.
	Path      string
	Value     *jsontree.Value
	Criterion string
}

// A Salvage removes the failing parts of a value, in as many rounds as its checks need.
type Salvage struct {
	Original *jsontree.Value
	// Rest is the value without the drops.
	Rest  *jsontree.Value
	Drops []Drop

	dropped map[string]bool
}

// NewSalvage starts with nothing dropped.
func NewSalvage(value *jsontree.Value) *Salvage {
	return &Salvage{Original: value, Rest: value, dropped: map[string]bool{}}
}

// Drop removes, for each failure of Rest, the smallest optional property or list
// item that holds it. It reports false if a failure is in no such part. describe
// says what the schema allows at a path of Rest.
func (s *Salvage) Drop(failures []validators.Failure, describe func(path string) compiled.Place) bool {
	origins := map[string]string{}
	s.trace(origins, s.Original, "", "")
	for _, f := range failures {
		if f.Path != "" {
			f.Related = nil // those may be right, and the next round says so
		}
		paths := Paths(s.Rest, f)
		if len(paths) == 0 {
			return false
		}
		for _, path := range paths {
			path, ok := s.droppable(path, describe)
			if !ok {
				return false
			}
			if origin := origins[path]; !s.dropped[origin] {
				s.dropped[origin] = true
				s.Drops = append(s.Drops, Drop{Path: origin, Value: s.Original.At(origin), Criterion: f.Criterion})
			}
		}
	}
	// A drop inside a later, larger one is part of that.
	s.Drops = slices.DeleteFunc(s.Drops, func(d Drop) bool {
		return slices.ContainsFunc(Ancestors(d.Path), func(outer string) bool { return s.dropped[outer] })
	})
	edits := make([]edit, len(s.Drops))
	for i, d := range s.Drops {
		edits[i].path = d.Path
	}
	s.Rest = apply(s.Original, edits)
	return true
}

// droppable returns the innermost part at or around path that is there and may go.
func (s *Salvage) droppable(path string, describe func(string) compiled.Place) (string, bool) {
	for path != "" {
		if s.Rest.At(path) != nil && describe(path).Optional {
			return path, true
		}
		path, _ = split(path)
	}
	return "", false
}

// trace maps each path of Rest to its path in the original. They differ after a dropped item.
func (s *Salvage) trace(origins map[string]string, v *jsontree.Value, origin, path string) {
	origins[path] = origin
	kept := 0
	for i, item := range v.Items {
		if s.dropped[origin+v.Segment(i)] {
			continue
		}
		step := v.Segment(i)
		if v.Kind == jsontree.Array {
			step = v.Segment(kept)
		}
		s.trace(origins, item, origin+v.Segment(i), path+step)
		kept++
	}
}
