package mend

import (
	"slices"
	"strings"

	"github.com/redraft-go/redraft/internal/jsontree"
)

// Merge returns the value with the places that the answer gives. Nothing else changes.
//
// An answer names a place by its JSON Pointer, or holds it where the value does.
// With an answer that gives no place, Merge returns the value itself.
func (p *Plan) Merge(answer *jsontree.Value) *jsontree.Value {
	m := merger{Plan: p}
	if answer.Kind == jsontree.Object {
		for _, member := range answer.Items {
			m.byPointer(member.Key, member)
		}
	}
	m.byPosition("", p.Value, answer)
	if len(m.edits) == 0 {
		m.byName(answer)
	}
	if len(m.edits) == 0 {
		m.bare(answer)
	}
	for _, place := range p.Places {
		if place.Forbidden {
			// The model was told to remove it, and not repeating it does that.
			m.edits = append(m.edits, edit{path: place.Path})
		}
	}
	return apply(p.Value, m.edits)
}

// A merger gathers an answer's edits. Of two for one path, the first counts.
type merger struct {
	*Plan
	edits []edit
}

func (m *merger) give(place *Place, v *jsontree.Value) {
	isNull := !v.IsContainer() && v.Text == "null" // told to use null, a model may put it in quotes
	if isNull && place.NullRemoves {
		v = nil
	}
	m.edits = append(m.edits, edit{place.Path, v})
}

// byPointer reads a member such as "/lines/3/qty": 2, also with its first slash missing.
func (m *merger) byPointer(key string, v *jsontree.Value) {
	path := strings.TrimPrefix(key, "#")
	if !strings.HasPrefix(path, "/") {
		if !strings.Contains(path, "/") {
			return // a plain name, which byPosition reads
		}
		path = "/" + path
	}
	isInsidePlace := slices.ContainsFunc(Ancestors(path), func(outer string) bool { return m.at[outer] != nil })
	switch {
	case m.at[path] != nil:
		m.give(m.at[path], v)
	case m.above[path]:
		m.byPosition(path, m.Value.At(path), v)
	case isInsidePlace: // a line was asked for, and only its quantity came
		m.edits = append(m.edits, edit{path, v})
	}
}

// byPosition takes the places under path from an answer that is nested like the kept value.
func (m *merger) byPosition(path string, kept, answer *jsontree.Value) {
	if answer.Kind != kept.Kind || kept.Kind == jsontree.Array && !m.linesUp(path, kept, answer) {
		return
	}
	for i, item := range answer.Items {
		inner := path + answer.Segment(i)
		if m.at[inner] != nil {
			m.give(m.at[inner], item)
		} else if m.above[inner] {
			m.byPosition(inner, kept.At(answer.Segment(i)), item)
		}
	}
	if kept.Kind != jsontree.Object || m.hasPointers(answer) || !m.keepsAll(path, kept, answer) {
		return
	}
	// The answer has all the rest of this object, so what it lacks it leaves out on purpose.
	for i := range kept.Items {
		place := m.at[path+kept.Segment(i)]
		if place != nil && place.Optional && answer.At(kept.Segment(i)) == nil {
			m.edits = append(m.edits, edit{path: place.Path})
		}
	}
}

// linesUp reports whether an index means the same item in both lists. In a list
// that was shortened or sorted it does not, and line 3 would get line 4's quantity.
func (m *merger) linesUp(path string, kept, answer *jsontree.Value) bool {
	if len(kept.Items) != len(answer.Items) {
		return false
	}
	for i, item := range kept.Items {
		same, changed := m.compare(path+kept.Segment(i), item, answer.Items[i])
		if changed > same {
			return false
		}
	}
	return true
}

// compare counts the kept leaves that the answer repeats, and those that it gives otherwise.
func (m *merger) compare(path string, kept, answer *jsontree.Value) (same, changed int) {
	switch {
	case answer == nil || m.at[path] != nil:
		return 0, 0
	case jsontree.Equal(kept, answer):
		return leaves(kept), 0
	case !kept.IsContainer() || kept.Kind != answer.Kind:
		return 0, 1
	}
	for i, item := range kept.Items {
		innerSame, innerChanged := m.compare(path+kept.Segment(i), item, answer.At(kept.Segment(i)))
		same, changed = same+innerSame, changed+innerChanged
	}
	return same, changed
}

// byName reads a member such as "qty": 2, if only one place has that name and the root does not.
func (m *merger) byName(answer *jsontree.Value) {
	named := map[string][]*Place{}
	for i, place := range m.Places {
		_, key := split(place.Path)
		named[key] = append(named[key], &m.Places[i])
	}
	for _, member := range answer.Items {
		places := named[member.Key]
		if answer.Kind == jsontree.Object && len(places) == 1 && m.Value.Get(member.Key) == nil {
			m.give(places[0], member)
		}
	}
}

// bare reads an answer that is the only place's new value, with nothing around it.
func (m *merger) bare(answer *jsontree.Value) {
	if len(m.Places) > 1 {
		return
	}
	place := &m.Places[0]
	old := m.Value.At(place.Path)
	isOfThePlace := func(member *jsontree.Value) bool {
		isKnown := old.Get(member.Key) != nil || place.Schema.Names().Has(member.Key)
		return isKnown && m.Value.Get(member.Key) == nil
	}
	switch {
	case answer.Kind == jsontree.Object && !slices.ContainsFunc(answer.Items, isOfThePlace):
	case answer.Kind == jsontree.Array && m.Value.Kind == jsontree.Array: // it may be the root, cut short
	default:
		m.give(place, answer)
	}
}
