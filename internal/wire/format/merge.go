package format

import (
	"maps"
	"slices"
	"strings"

	"github.com/redraft-go/redraft/internal/jsontree"
)

// A merger builds one value of the parts that a stream gives, in time linear in
// their size. It needs to know no member, so those that a server adds survive.
type merger struct {
	last  *value // the latest part, which decides the kind
	text  strings.Builder
	items []*value

	keys    []string
	members map[string]*merger
}

// at returns the merger of an object's member.
func (m *merger) at(key string) *merger {
	if !isObject(m.last) {
		m.last = object()
	}
	found := m.members[key]
	if found == nil {
		if m.members == nil {
			m.members = map[string]*merger{}
		}
		found = &merger{}
		m.keys, m.members[key] = append(m.keys, key), found
	}
	return found
}

// extend adds a part: a string or a list grows, an object grows member by member,
// and anything else is replaced. Null replaces nothing.
func (m *merger) extend(part *value) {
	if part == nil || !isSet(part) && m.last != nil {
		return
	}
	m.last = part
	switch part.Kind {
	case jsontree.String:
		m.text.WriteString(part.Text)
	case jsontree.Array:
		m.items = append(m.items, part.Items...)
	case jsontree.Object:
		for _, inner := range part.Items {
			m.at(inner.Key).extend(inner)
		}
	}
}

// replace puts a part in the place of what came before, unless it is null or an empty string.
func (m *merger) replace(part *value) {
	if part == nil {
		return
	}
	saysNothing := !isSet(part) || isString(part) && part.Text == ""
	isRepeated := isString(part) && isString(m.last) && part.Text == m.text.String()
	if isRepeated || saysNothing && m.last != nil {
		return
	}
	*m = merger{}
	m.extend(part)
}

// replaceMembers replaces each member of an object, but for those named.
func (m *merger) replaceMembers(part *value, except ...string) {
	for _, inner := range membersOf(part) {
		if !slices.Contains(except, inner.Key) {
			m.at(inner.Key).replace(inner)
		}
	}
}

// value returns what was merged, and nil if nothing was.
func (m *merger) value() *value {
	switch {
	case isString(m.last):
		return jsontree.NewString(m.text.String())
	case isArray(m.last):
		return array(m.items...)
	case !isObject(m.last):
		return m.last
	}
	members := make([]*value, len(m.keys))
	for i, key := range m.keys {
		members[i] = member(key, m.members[key].value())
	}
	return object(members...)
}

// indexed holds what a stream numbers, such as its choices.
type indexed[T any] map[int]*T

// at returns the entry with that index, which it makes if there is none.
func (x *indexed[T]) at(index int) *T {
	if *x == nil {
		*x = indexed[T]{}
	}
	if (*x)[index] == nil {
		(*x)[index] = new(T)
	}
	return (*x)[index]
}

// list returns the member that lists the entries in order, or nil if there are none.
func (x indexed[T]) list(key string, finish func(*T) *value) *value {
	if len(x) == 0 {
		return nil
	}
	var items []*value
	for _, index := range slices.Sorted(maps.Keys(x)) {
		items = append(items, finish(x[index]))
	}
	return member(key, array(items...))
}
