package mend

import (
	"slices"

	"github.com/redraft-go/redraft/internal/jsontree"
)

// mostPairs bounds the search for the items of one list in another.
const mostPairs = 250_000

// A comparison is what an answer that is nested like the kept value says of it.
type comparison struct {
	// edits are the places that it gives.
	edits []edit
	// agrees and contradicts say whether it gives a kept value alike, and whether it gives one otherwise.
	agrees, contradicts bool
	// lacks means that something would be lost if it took the kept value's place.
	lacks bool
}

func (c *comparison) add(part comparison) {
	c.edits = append(c.edits, part.edits...)
	c.agrees = c.agrees || part.agrees
	c.contradicts = c.contradicts || part.contradicts
	c.lacks = c.lacks || part.lacks
}

// compare sets an answer against what is kept at path.
func (p *Plan) compare(path string, kept, answer *jsontree.Value) comparison {
	switch {
	case p.at[path] != nil:
		place := p.at[path]
		return comparison{edits: p.give(place, answer), lacks: isNull(answer) && !p.mayGo(place)}
	case kept == nil:
		return comparison{} // the answer adds it
	case !p.above[path] && jsontree.Equal(kept, answer):
		return comparison{agrees: true}
	case !kept.IsContainer() || kept.Kind != answer.Kind:
		// Null in place of a value that passed leaves it out as surely as silence does.
		return comparison{contradicts: true, lacks: kept.IsContainer() || isNull(answer)}
	case kept.Kind == jsontree.Object:
		return p.compareObjects(path, kept, answer)
	}
	return p.compareLists(path, kept, answer)
}

func (p *Plan) compareObjects(path string, kept, answer *jsontree.Value) comparison {
	members, spellings := map[string]*jsontree.Value{}, map[string]string{}
	for _, member := range kept.Items {
		members[member.Key], spellings[jsontree.Fold(member.Key)] = member, member.Key
	}
	var c comparison
	given := map[string]bool{}
	for _, member := range answer.Items {
		key := member.Key
		spelt, differsByCase := spellings[jsontree.Fold(key)]
		if differsByCase && members[key] == nil && p.at[path+jsontree.Segment(key)] == nil {
			// It may serve as a mend, but in a map "Tea" would not keep the entry "tea".
			key, c.lacks = spelt, true
		}
		given[key] = true
		c.add(p.compare(path+jsontree.Segment(key), members[key], member))
	}
	var leftOut []edit
	for i, member := range kept.Items {
		place := p.at[path+kept.Segment(i)]
		switch {
		case given[member.Key]:
		case place == nil || !p.mayGo(place) || p.isStranded(place, c.edits):
			c.lacks = true
		case place.Optional:
			leftOut = append(leftOut, edit{path: place.Path})
		}
	}
	// An answer that restates the object leaves a place out on purpose. One that
	// gives only some of the places may just have missed it.
	if c.agrees || !c.lacks {
		c.edits = append(c.edits, leftOut...)
	}
	return c
}

// compareLists knows an item by what it holds. In a list that was shortened or
// sorted, going by the index would give line 3 the quantity of line 4.
func (p *Plan) compareLists(path string, kept, answer *jsontree.Value) comparison {
	pair := func(k, a int) comparison { return p.compare(path+kept.Segment(k), kept.Items[k], answer.Items[a]) }
	if len(kept.Items) == len(answer.Items) {
		var c comparison
		for i := range kept.Items {
			c.add(pair(i, i))
		}
		if c.contradicts {
			c.edits = nil
		}
		return c
	}
	if len(answer.Items) < len(kept.Items) {
		return p.compareShorterList(path, kept, answer)
	}
	// A longer list must still have room for each kept item, in their order.
	placed := 0
	for a := range answer.Items {
		if placed < len(kept.Items) && !pair(placed, a).lacks {
			placed++
		}
	}
	return comparison{contradicts: true, lacks: placed < len(kept.Items)}
}

// compareShorterList finds the kept items that an answer is about. A model that is
// asked for one line of sixty often sends a list of that line alone.
func (p *Plan) compareShorterList(path string, kept, answer *jsontree.Value) comparison {
	other := comparison{contradicts: true, lacks: true}
	if len(kept.Items)*len(answer.Items) > mostPairs {
		return other
	}
	pair := func(k, a int) comparison { return p.compare(path+kept.Segment(k), kept.Items[k], answer.Items[a]) }
	var c comparison
	var strangers []int
	unseen := make([]int, len(kept.Items))
	for k := range unseen {
		unseen[k] = k
	}
	isSound := func(k int) bool { return p.at[path+kept.Segment(k)] == nil && !p.above[path+kept.Segment(k)] }
	for a := range answer.Items {
		alike := slices.DeleteFunc(slices.Clone(unseen), func(k int) bool {
			match := pair(k, a)
			return !match.agrees || match.contradicts
		})
		isAmbiguous := len(alike) > 1 && !isSound(alike[0])
		if len(alike) == 0 || isAmbiguous {
			strangers = append(strangers, a)
			continue
		}
		c.add(pair(alike[0], a))
		unseen = slices.DeleteFunc(unseen, func(k int) bool { return k == alike[0] })
	}
	// A line whose quantity failed still has a name that passed, so only an item that failed as a whole may be missing.
	isMissed := func(k int) bool {
		place := p.at[path+kept.Segment(k)]
		return place == nil || !p.mayGo(place)
	}
	c.lacks = c.lacks || slices.ContainsFunc(unseen, isMissed)

	// Items that are known by nothing can only be the failed ones, and only if there is one for each.
	failed := slices.DeleteFunc(unseen, isSound)
	if len(strangers) > 0 && len(strangers) != len(failed) {
		return other
	}
	for i, a := range strangers {
		c.add(pair(failed[i], a))
	}
	if c.contradicts {
		return other
	}
	return c
}
