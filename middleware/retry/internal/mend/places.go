// Package mend finds the places of a JSON value that failed, and puts new values
// there. Whether the result is right is for the validators to say.
package mend

import (
	"slices"
	"strings"

	"github.com/redraft-go/redraft/internal/graph"
	"github.com/redraft-go/redraft/internal/graph/compiled"
	"github.com/redraft-go/redraft/internal/ground"
	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/validators"
)

// mostPlaces bounds a re-ask. A schema lists no more failures of one kind, so
// with this many there may be others that nobody has named.
const mostPlaces = 100

// A Place is a part of the value that is asked for again. It may be absent, but its parent is not.
type Place struct {
	Path string
	compiled.Place
	// Invented means that grounding did not find the part in the source.
	Invented bool
	// meant is set for a misspelt key. It is the path at which its value belongs.
	meant string
}

// A Plan is a value and its places, none of which lies inside another.
type Plan struct {
	Value  *jsontree.Value
	Root   *graph.Node // the value's schema
	Places []Place
	// above holds the path of every container that has a place somewhere inside it.
	above map[string]bool
	at    map[string]*Place
	// source is asked only when an answer gives a place no value.
	source ground.Indexer
}

// NewPlan returns nil if a failure has no place in the value, or if there are too
// many. describe says what the schema allows at a path, and source is the text that
// the value was taken from.
func NewPlan(value *jsontree.Value, root *graph.Node, failures []validators.Failure, describe func(path string) compiled.Place, source ground.Indexer) *Plan {
	named, invented := map[string]bool{}, map[string]bool{}
	meant := map[string]string{}
	var paths []string
	for _, f := range failures {
		own := Paths(value, f)
		if len(own) == 0 {
			return nil
		}
		if f.Criterion == ground.Criterion {
			invented[f.Path] = true
		}
		if f.Criterion == "additionalProperties" && len(f.Related) == 1 && value.At(f.Related[0]) == nil {
			meant[f.Path] = f.Related[0]
		}
		for _, path := range own {
			if !named[path] {
				named[path] = true
				paths = append(paths, path)
			}
		}
	}
	paths = slices.DeleteFunc(paths, func(path string) bool {
		return slices.ContainsFunc(Ancestors(path), func(outer string) bool { return named[outer] })
	})
	if len(paths) >= mostPlaces {
		return nil
	}
	p := &Plan{Value: value, Root: root, Places: make([]Place, len(paths)), above: map[string]bool{}, at: map[string]*Place{}, source: source}
	for i, path := range paths {
		p.Places[i] = Place{Path: path, Place: describe(path), Invented: invented[path], meant: meant[path]}
		if p.Places[i].Forbidden && value.At(path) == nil {
			return nil // a rule names a property that there cannot be
		}
		p.at[path] = &p.Places[i]
		for _, outer := range Ancestors(path) {
			p.above[outer] = true
		}
	}
	return p
}

// At returns the place with this very path, or nil.
func (p *Plan) At(path string) *Place { return p.at[path] }

// around returns the place that a path lies inside, or nil.
func (p *Plan) around(path string) *Place {
	for _, outer := range Ancestors(path) {
		if place := p.at[outer]; place != nil {
			return place
		}
	}
	return nil
}

// Key returns the key under which a place is asked for: its plain name if it is
// a property of the root, which small models answer best, and else its pointer.
func (p *Plan) Key(place Place) string {
	parent, name := split(place.Path)
	if parent == "" && p.Value.Kind == jsontree.Object && name != "" && !strings.ContainsAny(name, "/#") {
		return name
	}
	return place.Path
}

// Paths returns the places that a failure names, or nil if it is about the whole value.
func Paths(value *jsontree.Value, f validators.Failure) []string {
	named := f.Related
	if f.Path != "" {
		named = slices.Concat([]string{f.Path}, named)
	}
	var paths []string
	for _, path := range named {
		if !strings.HasPrefix(path, "/") {
			return nil
		}
		for _, match := range value.Locate(path) {
			// A missing property is a place. Past a list's end or a scalar, the place is that value.
			if match.Value.Kind == jsontree.Object && match.Missing != "/*" {
				match.Path += match.Missing
			}
			paths = append(paths, match.Path)
		}
	}
	if slices.Contains(paths, "") {
		return nil
	}
	return paths
}

// Ancestors lists the paths of the containers around a path, from the root inwards.
func Ancestors(path string) []string {
	var ancestors []string
	for i := range len(path) {
		if path[i] == '/' {
			ancestors = append(ancestors, path[:i])
		}
	}
	return ancestors
}

// split returns a path's parent, and the key or index that leads on from there.
func split(path string) (parent, key string) {
	i := strings.LastIndexByte(path, '/')
	return path[:i], jsontree.UnescapeKey(path[i+1:])
}

// CoversMost reports whether most of the value failed, so that little is saved
// by keeping the rest. leftOut counts the properties that the model rightly gave as null.
func (p *Plan) CoversMost(leftOut int) bool {
	failed, all := 0, leaves(p.Value)+leftOut
	for _, place := range p.Places {
		if v := p.Value.At(place.Path); v != nil {
			failed += leaves(v)
		} else {
			failed++
			all++
		}
	}
	return 2*failed > all
}

// leaves counts the values that hold no other.
func leaves(v *jsontree.Value) int {
	n := 0
	for _, item := range v.Items {
		n += leaves(item)
	}
	return max(n, 1)
}

// SameItems reports whether the failures' indexes mean the same items in two
// forms of a value. They do not if a check sorted a list before it failed it.
func SameItems(before, after *jsontree.Value, failures []validators.Failure) bool {
	compared := map[string]bool{}
	for _, f := range failures {
		for _, path := range Paths(after, f) {
			outer := Ancestors(path)
			at := slices.IndexFunc(outer, func(path string) bool { return after.At(path).Kind == jsontree.Array })
			if at < 0 || compared[outer[at]] {
				continue
			}
			compared[outer[at]] = true
			if list := before.At(outer[at]); list == nil || !jsontree.Equal(list, after.At(outer[at])) {
				return false
			}
		}
	}
	return true
}
