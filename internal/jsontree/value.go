// Package jsontree parses JSON, strictly or with a model's usual slips, into a
// tree that keeps the order of keys and every digit of a number.
package jsontree

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// A Kind is a JSON type.
type Kind uint8

// The kinds.
const (
	Null Kind = iota
	Bool
	Number
	String
	Array
	Object
)

// A Value is a JSON value. It is not changed once Plain has been called.
type Value struct {
	Kind Kind
	// Key is the name of an object's member.
	Key string
	// Text is a string's content or another scalar's literal. For an array or
	// an object it is the source, if that was exactly this value in JSON.
	Text  string
	Items []*Value
	plain any
}

// IsContainer reports whether v is an array or an object.
func (v *Value) IsContainer() bool { return v.Kind >= Array }

// IsTrue reports whether v is the literal true. v may be nil.
func (v *Value) IsTrue() bool { return v != nil && v.Kind == Bool && v.Text == "true" }

// Get returns an object's member, or nil. v may be nil.
func (v *Value) Get(key string) *Value {
	if v != nil && v.Kind == Object {
		for _, member := range v.Items {
			if member.Key == key {
				return member
			}
		}
	}
	return nil
}

// Has reports whether an object has the member. Unlike Get it does not search,
// but it calls Plain.
func (v *Value) Has(key string) bool {
	members, _ := v.Plain().(map[string]any)
	_, ok := members[key]
	return ok
}

// WithKey returns a copy of v under another name.
func (v *Value) WithKey(key string) *Value {
	renamed := *v
	renamed.Key = key
	return &renamed
}

// WithItems returns a copy of a container with other contents.
func (v *Value) WithItems(items []*Value) *Value {
	return &Value{Kind: v.Kind, Key: v.Key, Items: items}
}

// Replace returns v with the given values swapped, sharing all that is unchanged.
func (v *Value) Replace(swaps map[*Value]*Value) *Value {
	if swap, ok := swaps[v]; ok {
		return swap
	}
	return v.Map(func(_ int, item *Value) *Value { return item.Replace(swaps) })
}

// Map returns v with f applied to each item, or v itself if f changes none.
func (v *Value) Map(f func(i int, item *Value) *Value) *Value {
	var items []*Value
	for i, item := range v.Items {
		if mapped := f(i, item); mapped != item {
			if items == nil {
				items = slices.Clone(v.Items)
			}
			items[i] = mapped
		}
	}
	if items == nil {
		return v
	}
	return v.WithItems(items)
}

// Contains reports whether match holds for v or for any value inside it.
func (v *Value) Contains(match func(*Value) bool) bool {
	return match(v) || slices.ContainsFunc(v.Items, func(item *Value) bool { return item.Contains(match) })
}

// Count is the number of values in v, itself included.
func (v *Value) Count() int {
	count := 1
	for _, item := range v.Items {
		count += item.Count()
	}
	return count
}

// Segment is the JSON Pointer segment of the container's item i, with its slash.
func (v *Value) Segment(i int) string {
	if v.Kind == Object {
		return Segment(v.Items[i].Key)
	}
	return "/" + strconv.Itoa(i)
}

// Plain returns v as encoding/json decodes it with UseNumber. A container
// gives the same map or slice each time, so it is not safe for concurrent use.
func (v *Value) Plain() any {
	switch {
	case v.Kind == Null:
		return nil
	case v.Kind == Bool:
		return v.Text == "true"
	case v.Kind == Number:
		return json.Number(v.Text)
	case v.Kind == String:
		return v.Text
	case v.plain != nil:
	case v.Kind == Array:
		items := make([]any, len(v.Items))
		for i, item := range v.Items {
			items[i] = item.Plain()
		}
		v.plain = items
	default:
		members := make(map[string]any, len(v.Items))
		for _, member := range v.Items {
			members[member.Key] = member.Plain()
		}
		v.plain = members
	}
	return v.plain
}

// Equal reports whether two values mean the same: the order of keys and the
// spelling of numbers do not count.
func Equal(a, b *Value) bool {
	if a.Kind != b.Kind || len(a.Items) != len(b.Items) {
		return false
	}
	switch {
	case a == b:
		return true
	case a.Kind == Array:
		return slices.EqualFunc(a.Items, b.Items, Equal)
	case a.Kind == Object:
		members := a.ByKey()
		return !slices.ContainsFunc(b.Items, func(member *Value) bool {
			return members[member.Key] == nil || !Equal(members[member.Key], member)
		})
	case a.Kind == Number && a.Text != b.Text:
		return Canonical(a.Plain()) == Canonical(b.Plain())
	}
	return a.Text == b.Text
}

// Fold returns the text that all spellings of s by letter case share.
func Fold(s string) string {
	return strings.Map(func(r rune) rune {
		least := r
		for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
			least = min(least, other)
		}
		return least
	}, s)
}

// ByKey returns a new map of an object's members.
func (v *Value) ByKey() map[string]*Value {
	members := make(map[string]*Value, len(v.Items))
	for _, member := range v.Items {
		members[member.Key] = member
	}
	return members
}
