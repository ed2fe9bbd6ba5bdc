package format

import (
	"iter"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/redraft-go/redraft/internal/jsontree"
)

// The helpers here take a nil value for an absent one, so that a reader needs no
// test at each step into a body that may lack anything.

type value = jsontree.Value

func isSet(v *value) bool { return v != nil && v.Kind != jsontree.Null }

func isObject(v *value) bool { return v != nil && v.Kind == jsontree.Object }

func isArray(v *value) bool { return v != nil && v.Kind == jsontree.Array }

func isString(v *value) bool { return v != nil && v.Kind == jsontree.String }

// textOf returns a member that is a string, and "" for any other.
func textOf(v *value, key string) string {
	if found := v.Get(key); isString(found) {
		return found.Text
	}
	return ""
}

// countAt returns the whole number at a JSON Pointer, or zero.
func countAt(v *value, path string) int {
	found := v.At(path)
	if found == nil || found.Kind != jsontree.Number {
		return 0
	}
	n, _ := strconv.Atoi(found.Text) // a count that is not whole counts as none
	return n
}

// listOf returns an array's items. A lone object stands for a list of one, as Google's API reads it.
func listOf(v *value) []*value {
	switch {
	case isArray(v):
		return v.Items
	case isObject(v):
		return []*value{v}
	}
	return nil
}

func membersOf(v *value) []*value {
	if !isObject(v) {
		return nil
	}
	return v.Items
}

// sourceOf returns a value as it was written, and nil for none.
func sourceOf(v *value) []byte {
	if !isSet(v) {
		return nil
	}
	return []byte(encode(v))
}

// parse returns the one JSON value in a text, or nil.
func parse(text string) *value { return jsontree.Whole(text, jsontree.Document).Value }

func member(key string, v *value) *value {
	if v == nil {
		return nil
	}
	return v.WithKey(key)
}

func textMember(key, text string) *value { return jsontree.NewString(text).WithKey(key) }

func number(n int) *value { return jsontree.NewNumber(strconv.Itoa(n)) }

func array(items ...*value) *value { return jsontree.NewArray(items...) }

// object leaves out the nil members.
func object(members ...*value) *value {
	return jsontree.NewObject(slices.DeleteFunc(members, func(m *value) bool { return m == nil })...)
}

// with sets members of v, and skips the nil ones. Anything but an object counts as an empty one.
func with(v *value, members ...*value) *value {
	if !isObject(v) {
		v = object()
	}
	for _, m := range members {
		if m != nil {
			v = v.With(m.Key, m)
		}
	}
	return v
}

// supply sets a member that is absent, and else returns v itself.
func supply(v, m *value) *value {
	if m == nil || isSet(v.Get(m.Key)) {
		return v
	}
	return with(v, m)
}

func without(v *value, keys ...string) *value {
	if !isObject(v) {
		return v
	}
	return v.Without(keys...)
}

// replaced returns v with another value in the place of one inside it.
func replaced(v, old, other *value) *value {
	return v.Replace(map[*value]*value{old: other.WithKey(old.Key)})
}

// encode writes v as JSON. The containers that no edit has touched keep their bytes.
func encode(v *value) string {
	var b strings.Builder
	encodeTo(&b, v)
	return b.String()
}

func encodeTo(b *strings.Builder, v *value) {
	if !v.IsContainer() || v.Text != "" {
		b.WriteString(v.Source())
		return
	}
	brackets := "[]"
	if v.Kind == jsontree.Object {
		brackets = "{}"
	}
	b.WriteByte(brackets[0])
	for i, item := range v.Items {
		if i > 0 {
			b.WriteByte(',')
		}
		if v.Kind == jsontree.Object {
			b.WriteString(jsontree.NewString(item.Key).JSON())
			b.WriteByte(':')
		}
		encodeTo(b, item)
	}
	b.WriteByte(brackets[1])
}

// pieceBytes keeps an event, even with every byte escaped, below the 64 KiB at which some clients end a line.
const pieceBytes = 4 << 10

// pieces cuts a text between characters, for the events of a stream.
func pieces(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for text != "" {
			end := min(len(text), pieceBytes)
			for end < len(text) && !utf8.RuneStart(text[end]) {
				end++
			}
			if !yield(text[:end]) {
				return
			}
			text = text[end:]
		}
	}
}
