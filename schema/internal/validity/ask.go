package validity

import (
	"net/url"
	"slices"
	"strings"

	"github.com/redraft-go/redraft/internal/graph"
	"github.com/redraft-go/redraft/internal/jsontree"
)

// ValidByAll reports whether each of the nodes accepts the value.
func (s *Session) ValidByAll(nodes []*graph.Node, v *jsontree.Value) bool {
	return !slices.ContainsFunc(nodes, func(n *graph.Node) bool { return !s.Valid(n, v) })
}

// Consequence returns the then or the else of a node that has an if. It may be nil.
func (s *Session) Consequence(n *graph.Node, v *jsontree.Value) *graph.Node {
	if s.Valid(n.If, v) {
		return n.Then
	}
	return n.Else
}

// Broken lists, sorted, the keywords of n itself that v5 rejects the value
// for. It leaves out those that hold a schema.
func (s *Session) Broken(n *graph.Node, v *jsontree.Value) []string {
	s.Step()
	invalid := s.errorOf(variant{node: n, depth: shallow}, v.Plain())
	if invalid == nil {
		return nil
	}
	var keywords []string
	for _, cause := range invalid.Causes {
		keyword, _, _ := strings.Cut(strings.TrimPrefix(cause.KeywordLocation, "/"), "/")
		keywords = append(keywords, keyword)
	}
	if keywords == nil {
		// Only v5's compiler gives the enum error a message, and v5 drops a
		// sole cause that has none.
		return []string{"enum"}
	}
	slices.Sort(keywords)
	return slices.Compact(keywords)
}

// Unevaluated returns the indexes of the container's items that v5 rejects
// under unevaluatedProperties or unevaluatedItems.
func (s *Session) Unevaluated(n *graph.Node, v *jsontree.Value) []int {
	invalid := s.errorOf(variant{node: n}, v.Plain())
	if invalid == nil {
		return nil
	}
	rejected := map[string]bool{}
	for _, cause := range invalid.Causes {
		if segment, err := url.PathUnescape(cause.InstanceLocation); err == nil && strings.HasPrefix(cause.KeywordLocation, "/unevaluated") {
			rejected[strings.TrimPrefix(segment, "/")] = true
		}
	}
	var indexes []int
	for i := range v.Items {
		if rejected[v.Segment(i)[1:]] {
			indexes = append(indexes, i)
		}
	}
	return indexes
}
