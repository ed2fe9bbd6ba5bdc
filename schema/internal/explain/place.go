package explain

import (
	"slices"
	"strconv"
	"strings"

	"github.com/redraft-go/redraft/internal/compiled"
	"github.com/redraft-go/redraft/internal/graph"
	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/internal/pointer"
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
		c := container{explainer: &explainer{session: s}, value: v}
		for _, n := range schemas {
			c.add(n)
		}
		var optional bool
		if v.Kind == jsontree.Object {
			schemas, optional = c.member(pointer.Unescape(step))
		} else {
			schemas, optional = c.item(step)
		}
		place = compiled.Place{Schema: together(schemas), Optional: optional && c.isDescribed()}
		place.Forbidden = place.Schema.Allows == 0
		place.NullRemoves = place.Optional && (v.Kind == jsontree.Object || !s.Valid(place.Schema, jsontree.NewNull()))
		v = v.At("/" + step)
	}
	return place
}

// emptyContainer stands in for one that a path leads through and the value lacks.
func emptyContainer(schemas []*graph.Node) *jsontree.Value {
	if together(schemas).Allows&(graph.Object|graph.Array) == graph.Array {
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

// A container is an object or an array with all the nodes that apply to it.
type container struct {
	*explainer
	value *jsontree.Value
	nodes []*graph.Node
	seen  map[*graph.Node]bool
	// undecided means that a union's branch cannot be told, so nobody knows what it requires.
	undecided bool
}

// add takes n, and the nodes that apply in its place.
func (c *container) add(n *graph.Node) {
	if n == nil || c.seen[n] {
		return
	}
	if c.seen == nil {
		c.seen = map[*graph.Node]bool{}
	}
	c.seen[n] = true
	c.nodes = append(c.nodes, n)
	for _, part := range n.AllOf {
		c.add(part)
	}
	c.addBranch(n.AnyOf)
	c.addBranch(n.OneOf)
	if n.If != nil {
		c.add(Consequence(c.session, n, c.value))
	}
	for _, d := range n.Dependencies {
		if c.value.Has(d.Name) {
			c.add(d.Schema)
		}
	}
}

func (c *container) addBranch(branches []*graph.Node) {
	if len(branches) == 0 {
		return
	}
	possible := ofType(branches, c.value)
	if len(possible) == 1 {
		c.add(possible[0]) // A list or null, say: the list need not be judged.
		return
	}
	if i := slices.IndexFunc(possible, c.fits(c.value)); i >= 0 {
		c.add(possible[i])
		return
	}
	meant := c.intent(branches, c.value)
	c.add(meant.branch)
	if meant.tags != nil {
		c.add(graph.ObjectWith(meant.tag, graph.AnyOf(meant.tags...)))
	}
	// Branches that only require properties leave the others as they are.
	isHarmless := meant.among != nil && onlyRequire(meant.among)
	if meant.branch == nil && !isHarmless {
		c.undecided = true
	}
}

// Consequence returns the then or the else of a node that has an if. It may be nil.
func Consequence(s *validity.Session, n *graph.Node, v *jsontree.Value) *graph.Node {
	if s.Valid(n.If, v) {
		return n.Then
	}
	return n.Else
}

// isDescribed reports whether the schema says enough of the container to tell what it can spare.
func (c *container) isDescribed() bool {
	return !c.undecided && slices.ContainsFunc(c.nodes, func(n *graph.Node) bool {
		hasMembers := len(n.Properties)+len(n.PatternProperties)+len(n.Required) > 0 || n.AdditionalProperties != nil
		hasItems := n.Items != nil || n.PrefixItems != nil
		return n.Types != graph.All || hasMembers || hasItems
	})
}

// member returns the schemas of a property, and whether nothing requires it.
func (c *container) member(name string) (schemas []*graph.Node, optional bool) {
	optional = true
	var unevaluated []*graph.Node
	for _, n := range c.nodes {
		own, _ := n.Member(name, c.session.Matches)
		schemas = append(schemas, own...)
		if n.PropertyNames != nil && !c.session.Valid(n.PropertyNames, jsontree.NewString(name)) {
			schemas = append(schemas, graph.Nothing())
		}
		if n.UnevaluatedProperties != nil {
			unevaluated = append(unevaluated, n.UnevaluatedProperties)
		}
		isLastNeeded := c.value.Has(name) && !c.canSpareOne(n, "minProperties")
		if n.Requires(name, c.value) || isLastNeeded {
			optional = false
		}
	}
	if schemas == nil {
		schemas = unevaluated
	}
	return schemas, optional
}

// item returns the schemas of an item, and whether the list can spare it.
func (c *container) item(step string) (schemas []*graph.Node, optional bool) {
	index, err := strconv.Atoi(step)
	if err != nil || index < 0 {
		return nil, false
	}
	optional = index < len(c.value.Items)
	var unevaluated []*graph.Node
	for _, n := range c.nodes {
		if own := n.Item(index); own != nil {
			schemas = append(schemas, own)
		}
		if n.UnevaluatedItems != nil {
			unevaluated = append(unevaluated, n.UnevaluatedItems)
		}
		// In a tuple, the next item would move into a place that means something else.
		if index < len(n.PrefixItems) || !c.canSpareOne(n, "minItems") {
			optional = false
		}
	}
	if schemas == nil {
		schemas = unevaluated
	}
	return schemas, optional
}

func (c *container) canSpareOne(n *graph.Node, keyword string) bool {
	least, bounded := n.Bounds[keyword]
	return !bounded || float64(len(c.value.Items)) > number(least)
}
