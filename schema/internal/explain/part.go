package explain

import (
	"slices"

	"github.com/redraft-go/redraft/internal/graph"
	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/schema/internal/validity"
)

// A Part is a value with all the nodes that apply to it: through allOf, a
// condition, a dependency, and the branch of a union that it fits or was meant for.
type Part struct {
	session *validity.Session
	value   *jsontree.Value
	// tested is what conditions and dependencies look at. It is value, but see Lacking.
	tested *jsontree.Value
	// everyFit takes all the branches that the value fits, and not just the first.
	everyFit bool

	schemas []*graph.Node // those that the part was given
	nodes   []*graph.Node
	seen    map[*graph.Node]bool
	unions  []union
	// undecided means that a union's branch cannot be told.
	undecided bool
}

// A union is one that a part has met. taken is nil if it took no branch.
type union struct {
	branches  []*graph.Node
	taken     *graph.Node
	exclusive bool
}

// PartOf gathers what applies to a value that stands under the schemas.
func PartOf(s *validity.Session, schemas []*graph.Node, v *jsontree.Value) *Part {
	return Part{session: s, schemas: schemas, value: v, tested: v}.gathered()
}

// Lacking returns an object's part as it would be with only the members of
// rest. Its unions keep their branches.
func (p *Part) Lacking(rest *jsontree.Value) *Part {
	return Part{session: p.session, schemas: p.schemas, value: p.value, tested: rest}.gathered()
}

func (p Part) gathered() *Part {
	p.seen = map[*graph.Node]bool{}
	for _, n := range p.schemas {
		p.add(n)
	}
	return &p
}

// add takes n, which may be nil, and the nodes that apply in its place.
func (p *Part) add(n *graph.Node) {
	if n == nil || p.seen[n] {
		return
	}
	p.session.Step()
	p.seen[n] = true
	p.nodes = append(p.nodes, n)
	for _, part := range n.AllOf {
		p.add(part)
	}
	if n.AnyOf != nil {
		p.addUnion(union{branches: n.AnyOf})
	}
	if n.OneOf != nil {
		p.addUnion(union{branches: n.OneOf, exclusive: true})
	}
	if n.If != nil {
		p.add(p.session.Consequence(n, p.tested))
	}
	for _, d := range n.Dependencies {
		if p.tested.Has(d.Name) {
			p.add(d.Schema)
		}
	}
}

func (p *Part) addUnion(u union) {
	e := explainer{session: p.session}
	fitting := graph.OfType(u.branches, p.value)
	if len(fitting) == 1 {
		p.add(fitting[0]) // A list or null, say: the list need not be judged.
		return
	}
	fitting = keep(fitting, e.fits(p.value))
	switch {
	case len(fitting) == 0:
		u.taken = p.meant(e.intent(u.branches, p.value))
	case p.everyFit:
		for _, branch := range preferListing(fitting) {
			p.add(branch)
		}
	case len(fitting) > 1 && onlyRequire(fitting):
		// Of "a or b" the object has both, and so needs neither in particular.
	default:
		u.taken = fitting[0]
	}
	p.unions = append(p.unions, u)
	p.add(u.taken)
}

// meant returns the branch of an intent. Without one it notes what is still known.
func (p *Part) meant(i intent) *graph.Node {
	if i.tags != nil {
		p.add(graph.ObjectWith(i.tag, graph.AnyOf(i.tags...)))
	}
	// Branches that only require properties leave the others as they are.
	isHarmless := i.among != nil && onlyRequire(i.among)
	if i.branch == nil && !isHarmless {
		p.undecided = true
	}
	return i.branch
}

// preferListing returns a branch that lists its values, or else all of them. Of
// a grounded string or the constant "unknown", that word is the constant.
func preferListing(fitting []*graph.Node) []*graph.Node {
	for _, branch := range fitting {
		if _, finite := branch.Choices(); finite {
			return []*graph.Node{branch}
		}
	}
	return fitting
}

// ReadsOtherwise reports whether a changed value would fit a oneOf twice, or
// fit another branch of a union in place of the part's own.
func (p *Part) ReadsOtherwise(changed *jsontree.Value) bool {
	fits := func(n *graph.Node) bool { return p.session.Valid(n, changed) }
	return slices.ContainsFunc(p.unions, func(u union) bool {
		fitting := len(keep(u.branches, fits))
		isAmbiguous := u.exclusive && fitting > 1
		hasMoved := fitting > 0 && u.taken != nil && !fits(u.taken)
		return isAmbiguous || hasMoved
	})
}

// Inner returns the schemas of the container's item or member i.
func (p *Part) Inner(i int) []*graph.Node {
	if p.value.Kind == jsontree.Object {
		return p.member(p.value.Items[i].Key)
	}
	return p.item(i)
}

func (p *Part) member(name string) []*graph.Node {
	var schemas, unevaluated []*graph.Node
	for _, n := range p.nodes {
		own, _ := n.Member(name, p.session.Matches)
		schemas = append(schemas, own...)
		if n.PropertyNames != nil && !p.session.Valid(n.PropertyNames, jsontree.NewString(name)) {
			return []*graph.Node{graph.Nothing()}
		}
		if n.UnevaluatedProperties != nil {
			unevaluated = append(unevaluated, n.UnevaluatedProperties)
		}
	}
	if schemas == nil {
		return unevaluated
	}
	return schemas
}

func (p *Part) item(index int) []*graph.Node {
	var schemas, unevaluated []*graph.Node
	for _, n := range p.nodes {
		if own := n.Item(index); own != nil {
			schemas = append(schemas, own)
		}
		if n.UnevaluatedItems != nil {
			unevaluated = append(unevaluated, n.UnevaluatedItems)
		}
	}
	if schemas == nil {
		return unevaluated
	}
	return schemas
}

// MayLack reports whether the schema lets the object go without the property.
func (p *Part) MayLack(name string) bool {
	left := len(p.tested.Items)
	if p.tested.Has(name) {
		left--
	}
	return p.isDescribed() && !slices.ContainsFunc(p.nodes, func(n *graph.Node) bool {
		leavesTooFew := p.value.Has(name) && left < n.Limits().Properties.Least
		return leavesTooFew || n.Requires(name, p.tested)
	})
}

// canSpare reports whether the schema lets the list go without an item that it has.
func (p *Part) canSpare(index int) bool {
	length := len(p.value.Items)
	return index < length && p.isDescribed() && !slices.ContainsFunc(p.nodes, func(n *graph.Node) bool {
		// In a tuple, the next item would move into a place that means something else.
		return index < len(n.PrefixItems) || length-1 < n.Limits().Items.Least
	})
}

// isDescribed reports whether the schema says enough of a container to tell what it can spare.
func (p *Part) isDescribed() bool {
	return !p.undecided && slices.ContainsFunc(p.nodes, func(n *graph.Node) bool {
		hasMembers := len(n.Properties)+len(n.PatternProperties)+len(n.Required) > 0 || n.AdditionalProperties != nil
		hasItems := n.Items != nil || n.PrefixItems != nil
		return n.Types != graph.All || hasMembers || hasItems
	})
}
