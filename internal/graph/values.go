package graph

import (
	"slices"

	"github.com/redraft-go/redraft/internal/jsontree"
)

// Values is a set of JSON values, in which the order of keys and the spelling
// of numbers do not count. It is read-only and safe for concurrent use.
type Values struct {
	// strings holds the strings as they are, and others the canonical text of the rest.
	strings, others map[string]bool
	// kinds has a bit for each kind in the set, so that a large value of
	// another kind is not written out only to be looked up.
	kinds uint8
}

// newValues returns the set of the values of an enum or a const.
func newValues(values []*jsontree.Value) *Values {
	set := &Values{strings: map[string]bool{}, others: map[string]bool{}}
	for _, v := range values {
		set.kinds |= 1 << v.Kind
		if v.Kind == jsontree.String {
			set.strings[v.Text] = true
		} else {
			set.others[jsontree.Canonical(v.Plain())] = true
		}
	}
	return set
}

// Has reports whether the set holds the value.
func (s *Values) Has(v *jsontree.Value) bool {
	if v.Kind == jsontree.String {
		return s.strings[v.Text]
	}
	return s.kinds&(1<<v.Kind) != 0 && s.HasPlain(v.Plain())
}

// HasPlain is Has for a value as jsontree.Value.Plain gives it.
func (s *Values) HasPlain(plain any) bool {
	if text, ok := plain.(string); ok {
		return s.strings[text]
	}
	return s.others[jsontree.Canonical(plain)]
}

// LongList is the length above which a list of values or branches is looked up, not searched.
const LongList = 16

// A Listing finds the branches of a union that a value may fit, where each
// branch lists scalars. That is how an enum gives its values titles:
// "oneOf": [{"const": "AD", "title": "Andorra"}, ...].
type Listing struct {
	byValue map[string][]*Node // by canonical text
}

func newListing(branches []*Node) *Listing {
	if len(branches) <= LongList {
		return nil
	}
	l := &Listing{byValue: map[string][]*Node{}}
	for _, branch := range branches {
		choices, _ := branch.Choices()
		if len(choices) == 0 || slices.ContainsFunc(choices, (*jsontree.Value).IsContainer) {
			return nil
		}
		for _, choice := range choices {
			key := jsontree.Canonical(choice.Plain())
			l.byValue[key] = append(l.byValue[key], branch)
		}
	}
	return l
}

// Branches returns those that list a plain value. It fits none of the others.
func (l *Listing) Branches(plain any) []*Node {
	switch plain.(type) {
	case []any, map[string]any:
		return nil
	}
	return l.byValue[jsontree.Canonical(plain)]
}
