// Package quick recognises a valid value in one pass over its tree, several
// times faster than v5. It never rejects: of a value that is invalid, that
// meets a keyword which it does not know, or that costs too much, it only says
// that v5 must be asked.
package quick

import (
	"context"

	"github.com/redraft-go/redraft/internal/graph"
	"github.com/redraft-go/redraft/internal/jsontree"
)

const (
	// maxNesting bounds the stack, which a long chain of references would fill.
	maxNesting = 10_000
	// stepsBetweenLooks is how often the context is looked at.
	stepsBetweenLooks = 1024
	// bytesPerStep prices the reading of a long text.
	bytesPerStep = 16
)

// An answer says whether a value fits a node. A sure no never leaves this
// package, but not, oneOf and if can turn it into a yes.
type answer uint8

// In this order, min is "and" and max is "or".
const (
	no answer = iota
	unsure
	yes
)

func sure(fits bool) answer {
	if fits {
		return yes
	}
	return no
}

func (a answer) negated() answer { return yes - a }

// A Pass looks at the values of one reply. It is not safe for concurrent use.
type Pass struct {
	ctx context.Context
	// formats holds the check of each format that is asserted.
	formats map[string]func(text string) bool
	// steps are those that are left. At nextLook the context is looked at.
	steps, nextLook int
	nesting         int
	// indexes holds the members of the wide objects, by name.
	indexes map[*jsontree.Value]map[string]*jsontree.Value
}

// Start returns a pass that accepts nothing more once it has taken so many
// steps, or the context has ended. It remembers no answers, so it is the steps
// that end an exponential search.
func Start(ctx context.Context, steps int, formats map[string]func(text string) bool) Pass {
	return Pass{ctx: ctx, formats: formats, steps: steps, nextLook: max(steps-stepsBetweenLooks, 0)}
}

// Accepts reports whether the value is sure to be valid. False means only that v5 must be asked.
func (p *Pass) Accepts(n *graph.Node, v *jsontree.Value) bool { return n != nil && p.fits(n, v) == yes }

// isSpent reports whether the pass must stop.
func (p *Pass) isSpent() bool {
	if p.steps <= 0 || p.ctx.Err() != nil {
		p.steps = 0
		return true
	}
	p.nextLook = max(p.steps-stepsBetweenLooks, 0)
	return false
}

// isKnown reports whether the pass can judge all that a node says. A test lists
// the fields of graph.Node, so that a new one cannot be overlooked here.
func isKnown(n *graph.Node) bool {
	return n.Meta == nil && n.UnevaluatedProperties == nil && n.UnevaluatedItems == nil && !n.Limits().Incomplete
}

// fits judges a value. A nil node admits anything.
func (p *Pass) fits(n *graph.Node, v *jsontree.Value) answer {
	p.steps--
	if n == nil {
		return yes
	}
	if !isKnown(n) || p.nesting >= maxNesting || p.steps <= p.nextLook && p.isSpent() {
		return unsure
	}
	if n.Never || !p.isListed(n, v) {
		return no
	}
	p.nesting++
	fits := p.fitsKind(n, v)
	if fits != no {
		fits = min(fits, p.fitsCombined(n, v))
	}
	p.nesting--
	return fits
}

// fitsKind applies the type, and the keywords that are about one kind of value.
func (p *Pass) fitsKind(n *graph.Node, v *jsontree.Value) answer {
	switch {
	case v.Kind == jsontree.String && n.Types&graph.String != 0:
		return p.fitsString(n, v.Text)
	case v.Kind == jsontree.Number && n.Types&graph.Number != 0:
		return p.fitsNumber(n, v.Text)
	case v.Kind == jsontree.Object && n.Types&graph.Object != 0:
		return p.fitsObject(n, v)
	case v.Kind == jsontree.Array && n.Types&graph.Array != 0:
		return p.fitsArray(n, v)
	case v.Kind == jsontree.Bool:
		return sure(n.Types&graph.Boolean != 0)
	case v.Kind == jsontree.Null:
		return sure(n.Types&graph.Null != 0)
	}
	return no
}

// isListed applies the const and the enum.
func (p *Pass) isListed(n *graph.Node, v *jsontree.Value) bool {
	if n.Const == nil && n.Enum == nil {
		return true
	}
	p.steps -= len(v.Text) / bytesPerStep
	isConst := n.Const == nil || jsontree.Equal(n.Const, v)
	return isConst && (n.Enum == nil || n.Limits().Enum.Has(v))
}

// fitsCombined applies the nodes that describe the same value as n.
func (p *Pass) fitsCombined(n *graph.Node, v *jsontree.Value) answer {
	fits := yes
	for _, part := range n.AllOf {
		fits = min(fits, p.fits(part, v))
		if fits == no {
			return no
		}
	}
	if len(n.AnyOf) > 0 {
		fits = min(fits, p.fitsAny(p.candidates(n.AnyOf, n.Limits().AnyOf, v), v))
	}
	if len(n.OneOf) > 0 {
		fits = min(fits, p.fitsOne(p.candidates(n.OneOf, n.Limits().OneOf, v), v))
	}
	if n.Not != nil {
		fits = min(fits, p.fits(n.Not, v).negated())
	}
	if n.If == nil {
		return fits
	}
	switch p.fits(n.If, v) {
	case yes:
		return min(fits, p.fits(n.Then, v))
	case no:
		return min(fits, p.fits(n.Else, v))
	}
	return min(fits, unsure)
}

// candidates returns the branches that the value may fit. listing may be nil.
func (p *Pass) candidates(branches []*graph.Node, listing *graph.Listing, v *jsontree.Value) []*graph.Node {
	if listing == nil {
		return branches
	}
	p.steps -= len(v.Text) / bytesPerStep
	return listing.Branches(v.Plain())
}

func (p *Pass) fitsAny(branches []*graph.Node, v *jsontree.Value) answer {
	fits := no
	for _, branch := range branches {
		fits = max(fits, p.fitsBranch(branch, v))
		if fits == yes || p.steps <= 0 {
			return max(fits, unsure)
		}
	}
	return fits
}

func (p *Pass) fitsOne(branches []*graph.Node, v *jsontree.Value) answer {
	fitting := 0
	for _, branch := range branches {
		switch p.fitsBranch(branch, v) {
		case yes:
			fitting++
		case unsure:
			return unsure
		}
	}
	return sure(fitting == 1)
}

// fitsBranch looks at the tag first. Without that, {"args": [...], "op": "mul"}
// would have its args searched once for each op, at every level.
func (p *Pass) fitsBranch(branch *graph.Node, v *jsontree.Value) answer {
	if tag := branch.Tag(); tag.Schema != nil && v.Kind == jsontree.Object {
		got := p.member(v, tag.Name)
		if got != nil && p.fits(tag.Schema, got) == no {
			return no
		}
	}
	return p.fits(branch, v)
}
