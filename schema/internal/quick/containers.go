package quick

import "github.com/redraft-go/redraft/internal/jsontree"

// fewMembers is the size up to which an object is searched from its start.
const fewMembers = 32

func (p *Pass) fitsObject(r *rule, object *jsontree.Value) answer {
	if !r.members.holds(len(object.Items)) || !p.hasAll(object, r.required) {
		return no
	}
	fits := p.fitsMembers(r, object)
	for _, d := range r.dependencies {
		if fits != no && p.member(object, d.name) != nil {
			fits = min(fits, sure(p.hasAll(object, d.required)), p.fits(d.rule, object))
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
	index := p.indexes[object]
	if index == nil {
		index = make(map[string]*jsontree.Value, len(object.Items))
		for _, member := range object.Items {
			index[member.Key] = member
		}
		p.indexes[object] = index
	}
	return index[name]
}

func (p *Pass) fitsMembers(r *rule, object *jsontree.Value) answer {
	fits := yes
	onlyDeclares := len(r.patterned) == 0 && r.otherMembers == nil && r.names == nil
	if onlyDeclares && 2*len(r.properties) < len(object.Items) {
		// Each part of an allOf declares a few of the members, and need not look at the rest.
		for i := 0; i < len(r.properties) && fits != no; i++ {
			if member := p.member(object, r.properties[i].name); member != nil {
				fits = min(fits, p.fits(r.properties[i].rule, member))
			}
		}
		return fits
	}
	for i := 0; i < len(object.Items) && fits != no; i++ {
		fits = min(fits, p.fitsMember(r, object.Items[i], i))
	}
	return fits
}

// fitsMember judges the member that stands at an index of its object.
func (p *Pass) fitsMember(r *rule, member *jsontree.Value, index int) answer {
	// Models mostly keep the schema's order, which saves the lookup.
	var declared *rule
	if index < len(r.properties) && r.properties[index].name == member.Key {
		declared = r.properties[index].rule
	} else {
		declared = r.declared[member.Key]
	}
	fits := p.fits(declared, member)
	isOther := declared == nil
	for _, candidate := range r.patterned {
		p.steps -= 1 + len(member.Key)/bytesPerStep
		if p.steps <= p.nextLook && p.isSpent() {
			return unsure
		}
		if candidate.pattern.MatchString(member.Key) {
			isOther = false
			fits = min(fits, p.fits(candidate.rule, member))
		}
	}
	if isOther {
		fits = min(fits, p.fits(r.otherMembers, member))
	}
	if r.names != nil {
		fits = min(fits, p.fits(r.names, jsontree.NewString(member.Key)))
	}
	return fits
}

func (p *Pass) fitsArray(r *rule, array *jsontree.Value) answer {
	if !r.items.holds(len(array.Items)) {
		return no
	}
	fits := yes
	for i, item := range array.Items {
		itemRule := r.otherItems
		if i < len(r.prefixItems) {
			itemRule = r.prefixItems[i]
		}
		if itemRule == nil {
			break
		}
		fits = min(fits, p.fits(itemRule, item))
		if fits == no {
			return no
		}
	}
	if r.unique {
		fits = min(fits, p.areDistinct(array.Items))
	}
	if r.contains != nil {
		fits = min(fits, p.containsEnough(r, array.Items))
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

func (p *Pass) containsEnough(r *rule, items []*jsontree.Value) answer {
	fitting := 0
	for _, item := range items {
		switch p.fits(r.contains, item) {
		case yes:
			fitting++
		case unsure:
			return unsure
		}
	}
	return sure(r.contained.holds(fitting))
}
