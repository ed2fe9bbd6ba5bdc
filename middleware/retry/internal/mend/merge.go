package mend

import (
	"slices"
	"strings"

	"github.com/redraft-go/redraft/internal/graph"
	"github.com/redraft-go/redraft/internal/jsontree"
)

// An Answer is what a reply to a mend means. At least one of its readings holds.
type Answer struct {
	// IsWhole means that the reply is a whole new value, to be checked as it stands.
	IsWhole bool
	// Merged is the kept value with the places that the reply gives, and nothing else
	// changed. It is nil if the reply is about another value, and must not be spliced with this one.
	Merged *jsontree.Value
}

// Read decides what an answer means.
func (p *Plan) Read(answer *jsontree.Value) Answer {
	if edits, ok := p.byPointers(answer); ok {
		return Answer{Merged: p.merge(edits)}
	}
	c := p.compare("", p.Value, answer)
	// An answer is the whole value only if it has a place for all that passed, since
	// taking a part for the whole would lose the rest.
	isWhole := !c.lacks
	switch {
	case isWhole && (c.contradicts || len(c.edits) == 0):
		return Answer{IsWhole: true}
	case isWhole:
		return Answer{IsWhole: true, Merged: p.merge(c.edits)}
	case slices.ContainsFunc(answer.Items, p.changesRequired):
		// The sum of a cash payment does not belong to the card payment that was kept.
		return Answer{Merged: p.Value}
	case len(c.edits) > 0 || answer.Kind == jsontree.Object && len(answer.Items) == 0:
		return Answer{Merged: p.merge(c.edits)}
	}
	edits := p.byName(answer)
	if edits == nil {
		edits = p.bare(answer)
	}
	if edits == nil {
		return Answer{Merged: p.Value}
	}
	return Answer{Merged: p.merge(edits)}
}

// changesRequired reports whether an answer's member gives another value to a
// required scalar of the root that passed. Such an answer is about something else.
func (p *Plan) changesRequired(member *jsontree.Value) bool {
	kept := p.Value.Get(member.Key)
	if kept == nil || kept.IsContainer() || p.at[jsontree.Segment(member.Key)] != nil {
		return false
	}
	requires := func(n *graph.Node) bool { return slices.Contains(n.Required, member.Key) }
	return !jsontree.Equal(kept, member) && slices.ContainsFunc(p.Root.Related(), requires)
}

// Shortens reports whether a member of an answer lacks something that passed inside the kept member of that name.
func (p *Plan) Shortens(answer *jsontree.Value) bool {
	return slices.ContainsFunc(answer.Items, func(member *jsontree.Value) bool {
		return p.compare(jsontree.Segment(member.Key), p.Value.Get(member.Key), member).lacks
	})
}

func (p *Plan) merge(edits []edit) *jsontree.Value {
	for _, place := range p.Places {
		switch {
		case p.isStranded(&place, edits):
			// It stays, and fails again.
			edits = slices.DeleteFunc(edits, func(e edit) bool { return e.path == place.Path })
		case place.Forbidden:
			// The model was told to remove it, and not repeating it does that.
			edits = append(edits, edit{path: place.Path})
		}
	}
	return apply(p.Value, edits)
}

// give returns the edit that an answer's value asks of a place, if any.
func (p *Plan) give(place *Place, v *jsontree.Value) []edit {
	isWord := v.Kind == jsontree.String && place.Schema.Words().Has(v.Text) // an enum may have the word "null"
	switch {
	case isWord || !isNull(v):
		return []edit{{place.Path, v}}
	case !p.mayGo(place):
		return nil // the failure stands
	case place.NullRemoves:
		return []edit{{path: place.Path}}
	case place.Schema.Allows&graph.Null == 0:
		// The model has no value for it. Leaving the old failure to stand is better
		// than a new one that says "null is wrong", and presses it to invent.
		return nil
	}
	return []edit{{place.Path, jsontree.NewNull()}}
}

// isNull also takes the text "null", because a model that is told to use null may put it in quotes.
func isNull(v *jsontree.Value) bool { return !v.IsContainer() && v.Text == "null" }

// byPointers reads members such as "/lines/3/qty": 2, also with the first slash
// missing. It reports false if no key is a pointer at or around a place.
func (p *Plan) byPointers(answer *jsontree.Value) (edits []edit, found bool) {
	var named []*jsontree.Value
	for _, member := range answer.Items {
		if !strings.Contains(member.Key, "/") || p.Value.Get(member.Key) != nil && p.at[member.Key] == nil {
			named = append(named, member)
			continue
		}
		path := "/" + strings.TrimPrefix(strings.TrimPrefix(member.Key, "#"), "/")
		around := p.around(path)
		switch {
		case p.at[path] != nil:
			edits = append(edits, p.give(p.at[path], member)...)
		case p.above[path]:
			if c := p.compare(path, p.Value.At(path), member); !c.contradicts {
				edits = append(edits, c.edits...)
			}
		case around != nil: // a line was asked for, and only its quantity came
			if !isNull(member) || p.mayGo(around) {
				edits = append(edits, edit{path, member})
			}
		default:
			continue
		}
		found = true
	}
	// The root's own properties are asked for by name, beside any pointers.
	for _, member := range named {
		if place := p.at[jsontree.Segment(member.Key)]; place != nil {
			edits = append(edits, p.give(place, member)...)
		}
	}
	return edits, found
}

// byName reads a member such as "qty": 2, if only one place has that name and the root does not.
func (p *Plan) byName(answer *jsontree.Value) []edit {
	named := map[string][]*Place{}
	for i, place := range p.Places {
		_, key := split(place.Path)
		named[key] = append(named[key], &p.Places[i])
	}
	var edits []edit
	for _, member := range answer.Items {
		places := named[member.Key]
		if answer.Kind != jsontree.Object || len(places) != 1 || p.Value.Get(member.Key) != nil {
			continue
		}
		// With "sku":"C" beside it, it is not the quantity of line B.
		parent, _ := split(places[0].Path)
		if !p.compare(parent, p.Value.At(parent), answer).contradicts {
			edits = append(edits, p.give(places[0], member)...)
		}
	}
	return edits
}

// bare reads an answer that is the only place's new value, with nothing around it.
func (p *Plan) bare(answer *jsontree.Value) []edit {
	if len(p.Places) > 1 {
		return nil
	}
	place := &p.Places[0]
	isOfThePlace := func(member *jsontree.Value) bool {
		isKnown := p.Value.At(place.Path).Get(member.Key) != nil || place.Schema.Names().Has(member.Key)
		return isKnown && p.Value.Get(member.Key) == nil
	}
	switch {
	case answer.Kind == jsontree.Object && !slices.ContainsFunc(answer.Items, isOfThePlace):
	case answer.Kind == jsontree.Array && p.Value.Kind == jsontree.Array: // it may be the root, cut short
	case answer.Kind == jsontree.String && !place.Schema.Words().Has(answer.Text): // it may be "I cannot say."
	default:
		return p.give(place, answer)
	}
	return nil
}
