package explain

import (
	"slices"
	"strconv"
	"strings"

	"github.com/redraft-go/redraft/internal/graph"
	"github.com/redraft-go/redraft/internal/graph/compiled"
	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/schema/internal/validity"
)

// At describes the part of v at a JSON Pointer, by the branches that Failures
// would follow. The part may be absent, and v invalid.
func At(s *validity.Session, root *graph.Node, v *jsontree.Value, path string) compiled.Place {
	place := compiled.Place{Schema: root}
	schemas := []*graph.Node{root}
	for _, step := range strings.Split(path, "/")[1:] {
		if v == nil || !v.IsContainer() {
			v = emptyContainer(schemas)
		}
		outer := PartOf(s, schemas, v)
		index, err := strconv.Atoi(step)
		switch {
		case v.Kind == jsontree.Object:
			name := jsontree.UnescapeKey(step)
			schemas, place.Optional = outer.member(name), outer.MayLack(name)
		case err == nil && index >= 0:
			schemas, place.Optional = outer.item(index), outer.canSpare(index)
		default:
			schemas, place.Optional = nil, false
		}
		place.Schema = together(schemas)
		place.Forbidden = place.Schema.Allows == 0
		place.NullRemoves = place.Optional && v.Kind == jsontree.Object
		v = v.At("/" + step)
	}
	return place
}

// emptyContainer stands in for one that a path leads through and the value lacks.
func emptyContainer(schemas []*graph.Node) *jsontree.Value {
	if graph.AllowedByAll(schemas)&(graph.Object|graph.Array) == graph.Array {
		return jsontree.NewArray()
	}
	return jsontree.NewObject()
}

// together returns one node for all the schemas of a part.
func together(schemas []*graph.Node) *graph.Node {
	var saying []*graph.Node
	for _, n := range schemas {
		if n.Never {
			return n
		}
		saysSomething := n.Meta != nil || len(n.Keywords()) > 0
		if saysSomething && !slices.Contains(saying, n) {
			saying = append(saying, n)
		}
	}
	if saying == nil {
		return graph.Anything()
	}
	return graph.AllOf(saying...)
}

// A Standing is what a schema makes of one part of a value that it rejects.
type Standing uint8

// The standings. All that is inside a part that has Passed has passed too.
const (
	Passed Standing = iota
	// Failed means that the part breaks its schema, though parts of it may pass.
	Failed
	// Stray means that the part is not allowed, or that nobody can tell its schema.
	Stray
)

// Standings lists the parts of v that did not pass. Unlike Failures it leaves none out.
func Standings(s *validity.Session, root *graph.Node, v *jsontree.Value) map[*jsontree.Value]Standing {
	standings := map[*jsontree.Value]Standing{}
	var judge func(schemas []*graph.Node, v *jsontree.Value)
	judge = func(schemas []*graph.Node, v *jsontree.Value) {
		if s.ValidByAll(schemas, v) {
			return
		}
		standings[v] = Failed
		if len(v.Items) == 0 {
			return
		}
		part := PartOf(s, schemas, v)
		isLost := part.undecided || graph.AllowedByAll(schemas)&graph.TypeOf(v) == 0
		for i, item := range v.Items {
			inner := part.Inner(i)
			if isLost || graph.AllowedByAll(inner) == 0 {
				standings[item] = Stray
			} else {
				judge(inner, item)
			}
		}
	}
	judge([]*graph.Node{root}, v)
	return standings
}
