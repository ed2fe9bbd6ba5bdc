package quick

import (
	"github.com/redraft-go/redraft/internal/graph"
	"github.com/redraft-go/redraft/internal/jsontree"
)

// fewMembers is the size up to which an object is searched from its start.
const fewMembers = 32

func (p *Pass) fitsObject(n *graph.Node, object *jsontree.Value) answer {
	if !n.Limits().Properties.Holds(len(object.Items)) || !p.hasAll(object, n.Required) {
		return no
	}
	fits := p.fitsMembers(n, object)
	for _, d := range n.Dependencies {
		if fits != no && p.member(object, d.Name) != nil {
			fits = min(fits, sure(p.hasAll(object, d.Required)), p.fits(d.Schema, object))
		}
	}
	return fits
}

func (p *Pass) hasAll(object *jsontree.Value, names []string) bool {
	for i, name := range names {
		isInOrder := i < len(object.Items) && object.Items[i].Key == name
		if !isInOrder && p.member(object, name) == nil {
			return false
		}
	}
	return true
}

// member is object.Get, with an index for a wide object.
func (p *Pass) member(object *jsontree.Value, name string) *jsontree.Value {
	p.steps--
	if len(object.Items) <= fewMembers {
		return object.Get(name)
	}
	if p.indexes == nil {
		p.indexes = map[*jsontree.Value]map[string]*jsontree.Value{}
	}
	if p.indexes[object] == nil {
		p.indexes[object] = object.ByKey()
	}
	return p.indexes[object][name]
}

func (p *Pass) fitsMembers(n *graph.Node, object *jsontree.Value) answer {
	fits := yes
	onlyDeclares := len(n.PatternProperties) == 0 && n.AdditionalProperties == nil && n.PropertyNames == nil
	if onlyDeclares && 2*len(n.Properties) < len(object.Items) {
		// Each part of an allOf declares a few of the members, and need not look at the rest.
		for i := 0; i < len(n.Properties) && fits != no; i++ {
			if member := p.member(object, n.Properties[i].Name); member != nil {
				fits = min(fits, p.fits(n.Properties[i].Schema, member))
			}
		}
		return fits
	}
	for i := 0; i < len(object.Items) && fits != no; i++ {
		fits = min(fits, p.fitsMember(n, object.Items[i], i))
	}
	return fits
}

// fitsMember judges the member that stands at an index of its object.
func (p *Pass) fitsMember(n *graph.Node, member *jsontree.Value, index int) answer {
	// Models mostly keep the schema's order, which saves the lookup.
	var declared *graph.Node
	if index < len(n.Properties) && n.Properties[index].Name == member.Key {
		declared = n.Properties[index].Schema
	} else {
		declared = n.Property(member.Key)
	}
	fits := p.fits(declared, member)
	isOther := declared == nil
	for _, candidate := range n.PatternProperties {
		p.steps -= 1 + len(member.Key)/bytesPerStep
		if candidate.Pattern.Linear == nil || p.steps <= p.nextLook && p.isSpent() {
			return unsure
		}
		if candidate.Pattern.Linear.MatchString(member.Key) {
			isOther = false
			fits = min(fits, p.fits(candidate.Schema, member))
		}
	}
	if isOther {
		fits = min(fits, p.fits(n.AdditionalProperties, member))
	}
	if n.PropertyNames != nil {
		fits = min(fits, p.fits(n.PropertyNames, jsontree.NewString(member.Key)))
	}
	return fits
}

func (p *Pass) fitsArray(n *graph.Node, array *jsontree.Value) answer {
	if !n.Limits().Items.Holds(len(array.Items)) {
		return no
	}
	fits := yes
	for i, item := range array.Items {
		if n.Item(i) == nil {
			break
		}
		fits = min(fits, p.fits(n.Item(i), item))
		if fits == no {
			return no
		}
	}
	if n.UniqueItems {
		fits = min(fits, p.areDistinct(array.Items))
	}
	if n.Contains != nil {
		fits = min(fits, p.containsEnough(n, array.Items))
	}
	return fits
}

func (p *Pass) areDistinct(items []*jsontree.Value) answer {
	seen := make(map[string]bool, len(items))
	for _, item := range items {
		canonical := jsontree.Canonical(item.Plain())
		p.steps -= 1 + len(canonical)/bytesPerStep
		if seen[canonical] {
			return no
		}
		seen[canonical] = true
	}
	return yes
}

func (p *Pass) containsEnough(n *graph.Node, items []*jsontree.Value) answer {
	fitting := 0
	for _, item := range items {
		switch p.fits(n.Contains, item) {
		case yes:
			fitting++
		case unsure:
			return unsure
		}
	}
	return sure(n.Limits().Contains.Holds(fitting))
}
