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

// An answer says whether a value fits a rule. A sure no never leaves this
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
	plan *Plan
	ctx  context.Context
	// steps are those that are left. At nextLook the context is looked at.
	steps, nextLook int
	nesting         int
	// indexes holds the members of the wide objects, by name.
	indexes map[*jsontree.Value]map[string]*jsontree.Value
}

// Start returns a pass that accepts nothing more once it has taken so many
// steps, or the context has ended. It remembers no answers, so it is the steps
// that end an exponential search.
func (p *Plan) Start(ctx context.Context, steps int) Pass {
	return Pass{plan: p, ctx: ctx, steps: steps, nextLook: max(steps-stepsBetweenLooks, 0)}
}

// Accepts reports whether the value is sure to be valid. False means only that
// v5 must be asked, as it must about a node that is not in the plan.
func (p *Pass) Accepts(n *graph.Node, v *jsontree.Value) bool {
	r := p.plan.rules[n]
	return r != nil && p.fits(r, v) == yes
}

// isSpent reports whether the pass must stop.
func (p *Pass) isSpent() bool {
	if p.steps <= 0 || p.ctx.Err() != nil {
		p.steps = 0
		return true
	}
	p.nextLook = max(p.steps-stepsBetweenLooks, 0)
	return false
}

func (p *Pass) fits(r *rule, v *jsontree.Value) answer {
	p.steps--
	if r == nil {
		return yes
	}
	if r.unknown || p.nesting >= maxNesting || p.steps <= p.nextLook && p.isSpent() {
		return unsure
	}
	p.nesting++
	fits := p.fitsKind(r, v)
	for _, list := range r.lists {
		if fits != no {
			fits = min(fits, p.isListed(list, v))
		}
	}
	if r.combines && fits != no {
		fits = min(fits, p.fitsCombined(r, v))
	}
	p.nesting--
	return fits
}

// fitsKind applies the type, and the keywords that are about one kind of value.
func (p *Pass) fitsKind(r *rule, v *jsontree.Value) answer {
	switch {
	case v.Kind == jsontree.String && r.types&graph.String != 0:
		return p.fitsString(r, v.Text)
	case v.Kind == jsontree.Number && r.types&graph.Number != 0:
		return p.fitsNumber(r, v.Text)
	case v.Kind == jsontree.Object && r.types&graph.Object != 0:
		return p.fitsObject(r, v)
	case v.Kind == jsontree.Array && r.types&graph.Array != 0:
		return p.fitsArray(r, v)
	case v.Kind == jsontree.Bool:
		return sure(r.types&graph.Boolean != 0)
	case v.Kind == jsontree.Null:
		return sure(r.types&graph.Null != 0)
	}
	return no
}

func (p *Pass) isListed(list *graph.Values, v *jsontree.Value) answer {
	p.steps -= len(v.Text) / bytesPerStep
	return sure(list.Has(v))
}

// fitsCombined applies the rules that describe the same value as r.
func (p *Pass) fitsCombined(r *rule, v *jsontree.Value) answer {
	fits := yes
	for _, part := range r.allOf {
		fits = min(fits, p.fits(part, v))
		if fits == no {
			return no
		}
	}
	if len(r.anyOf.branches) > 0 {
		fits = min(fits, p.fitsAny(p.candidates(r.anyOf, v), v))
	}
	if len(r.oneOf.branches) > 0 {
		fits = min(fits, p.fitsOne(p.candidates(r.oneOf, v), v))
	}
	if r.not != nil {
		fits = min(fits, p.fits(r.not, v).negated())
	}
	if r.condition == nil {
		return fits
	}
	switch p.fits(r.condition, v) {
	case yes:
		return min(fits, p.fits(r.then, v))
	case no:
		return min(fits, p.fits(r.otherwise, v))
	}
	return min(fits, unsure)
}

// candidates returns the branches that the value may fit.
func (p *Pass) candidates(u union, v *jsontree.Value) []*rule {
	if u.listing == nil {
		return u.branches
	}
	p.steps -= len(v.Text) / bytesPerStep
	var rules []*rule
	for _, branch := range u.listing.Branches(v.Plain()) {
		rules = append(rules, p.plan.rules[branch])
	}
	return rules
}

func (p *Pass) fitsAny(branches []*rule, v *jsontree.Value) answer {
	fits := no
	for _, branch := range branches {
		fits = max(fits, p.fitsBranch(branch, v))
		if fits == yes || p.steps <= 0 {
			return max(fits, unsure)
		}
	}
	return fits
}

func (p *Pass) fitsOne(branches []*rule, v *jsontree.Value) answer {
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
func (p *Pass) fitsBranch(branch *rule, v *jsontree.Value) answer {
	if branch.tag.rule != nil && v.Kind == jsontree.Object {
		tag := p.member(v, branch.tag.name)
		if tag != nil && p.fits(branch.tag.rule, tag) == no {
			return no
		}
	}
	return p.fits(branch, v)
}
