package jsontree

import (
	"slices"
	"strconv"
	"strings"
)

// NewNull returns null.
func NewNull() *Value { return &Value{Kind: Null, Text: "null"} }

// NewBool returns true or false.
func NewBool(b bool) *Value { return &Value{Kind: Bool, Text: strconv.FormatBool(b)} }

// NewNumber returns a number. The literal must be valid JSON.
func NewNumber(literal string) *Value { return &Value{Kind: Number, Text: literal} }

// NewString returns a string.
func NewString(text string) *Value { return &Value{Kind: String, Text: text} }

// NewArray returns an array.
func NewArray(items ...*Value) *Value { return &Value{Kind: Array, Items: items} }

// NewStrings returns an array of strings.
func NewStrings(texts []string) *Value {
	array := NewArray()
	for _, text := range texts {
		array.Items = append(array.Items, NewString(text))
	}
	return array
}

// NewObject returns an object. Its members get their distinct names from WithKey.
func NewObject(members ...*Value) *Value { return &Value{Kind: Object, Items: members} }

// With returns a copy of an object with the member set: in its place if the
// key is there, and else at the end. A nil v counts as an empty object.
func (v *Value) With(key string, member *Value) *Value {
	if v == nil {
		v = NewObject()
	}
	members := slices.Clone(v.Items)
	i := slices.IndexFunc(members, func(other *Value) bool { return other.Key == key })
	if i < 0 {
		return v.WithItems(append(members, member.WithKey(key)))
	}
	members[i] = member.WithKey(key)
	return v.WithItems(members)
}

// Without returns a copy of an object that lacks the keys.
func (v *Value) Without(keys ...string) *Value {
	isNamed := func(member *Value) bool { return slices.Contains(keys, member.Key) }
	return v.WithItems(slices.DeleteFunc(slices.Clone(v.Items), isNamed))
}

// Clone returns a copy that shares nothing with v.
func (v *Value) Clone() *Value {
	clone := &Value{Kind: v.Kind, Key: v.Key, Text: v.Text}
	for _, item := range v.Items {
		clone.Items = append(clone.Items, item.Clone())
	}
	return clone
}

// At returns the value at a JSON Pointer, or nil. v may be nil.
func (v *Value) At(path string) *Value {
	steps := strings.Split(path, "/")
	if steps[0] != "" {
		return nil
	}
	for _, step := range steps[1:] {
		v = v.child(step)
	}
	return v
}

// child follows one step of a JSON Pointer.
func (v *Value) child(step string) *Value {
	if v == nil || v.Kind != Array {
		return v.Get(UnescapeKey(step))
	}
	i, err := strconv.Atoi(step)
	if err != nil || i < 0 || i >= len(v.Items) || strconv.Itoa(i) != step {
		return nil
	}
	return v.Items[i]
}
