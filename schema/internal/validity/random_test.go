package validity

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/redraft-go/redraft/internal/jsontree"
)

// The scalars are few, so that schemas and values meet, and lie on the edges
// where a shortcut would go wrong.
var (
	someNumbers = strings.Fields(`0 -0 0.0 1 1.0 10e-1 -1 2 3 0.5 0.1 0.3 1.5 1e2 100 0.99999999999999999999 1.00000000000000000001
		9007199254740992 9007199254740993 -9007199254740993 1e308 1e400 -1e400 1e-400 -1e-400 1` + strings.Repeat("0", 900) + `e-400`)
	someStrings = []string{`""`, `"a"`, `"b"`, `"ab"`, `"A"`, `"1"`, `"1e0"`, `"null"`, `"é"`, `"😀"`, `"😀😀"`, `"aaaaa"`, `"a\n"`, `"2024-02-29"`, `"2023-02-29"`}
	someKeys    = []string{`"a"`, `"b"`, `"c"`, `"ab"`, `""`}
	someTypes   = []string{`"object"`, `"array"`, `"string"`, `"number"`, `"integer"`, `"boolean"`, `"null"`}
)

// A maker writes random schemas and values.
type maker struct{ *rand.Rand }

func newMaker(seed uint64) maker { return maker{rand.New(rand.NewPCG(seed, 1))} }

func (m maker) pick(texts ...string) string { return texts[m.IntN(len(texts))] }

// some joins from least to most texts, of which the repeats are dropped.
func (m maker) some(least, most int, text func() string) string {
	var texts []string
	for range least + m.IntN(most-least+1) {
		texts = append(texts, text())
	}
	slices.Sort(texts)
	return strings.Join(slices.Compact(texts), ",")
}

// object writes some of the keys, in any order.
func (m maker) object(keys []string, value func() string) string {
	var members []string
	for _, i := range m.Perm(len(keys))[:m.IntN(min(len(keys), 3)+1)] {
		members = append(members, keys[i]+":"+value())
	}
	return "{" + strings.Join(members, ",") + "}"
}

func (m maker) value(depth int) string {
	inner := func() string { return m.value(depth - 1) }
	switch kind := m.IntN(5 + 4*min(depth, 1)); kind {
	case 0:
		return m.pick("null", "true", "false")
	case 1, 2:
		return m.pick(someNumbers...)
	case 3, 4:
		return m.pick(someStrings...)
	case 5, 6:
		object := m.object(someKeys, inner)
		if object == "{}" || m.IntN(20) > 0 {
			return object
		}
		for i := range 40 { // A wide object is searched in another way.
			object = fmt.Sprintf(`{"k%d":1,`, i) + object[1:]
		}
		return object
	}
	items := make([]string, m.IntN(4))
	for i := range items {
		items[i] = inner()
	}
	return "[" + strings.Join(items, ",") + "]"
}

// document writes a schema of any draft.
func (m maker) document() string {
	draft := m.pick("draft/2020-12", "draft/2020-12", "draft/2019-09", "draft-07", "draft-04")
	return fmt.Sprintf(`{"$schema":"https://json-schema.org/%s/schema","$defs":{"d":%s},"allOf":[%s]}`, draft, m.schema(1), m.schema(2))
}

func (m maker) schema(depth int) string {
	if m.IntN(12) == 0 {
		return m.pick("true", "false")
	}
	members := map[string]bool{}
	var texts []string
	for range 1 + m.IntN(3) {
		keyword, value := m.assertion()
		if depth > 0 && m.IntN(3) > 0 {
			keyword, value = m.applicator(depth)
		}
		if !members[keyword] {
			members[keyword] = true
			texts = append(texts, fmt.Sprintf("%q:%s", keyword, value))
		}
	}
	return "{" + strings.Join(texts, ",") + "}"
}

func (m maker) assertion() (keyword, value string) {
	names := func() string { return "[" + m.some(1, 2, func() string { return m.pick(someKeys...) }) + "]" }
	switch m.IntN(13) {
	case 0, 1:
		return "type", "[" + m.some(1, 3, func() string { return m.pick(someTypes...) }) + "]"
	case 2:
		return "enum", "[" + m.some(0, 40, func() string { return m.value(m.IntN(2)) }) + "]"
	case 3:
		return "const", m.value(m.IntN(2))
	case 4, 5:
		return m.pick("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"), m.pick(someNumbers...)
	case 6:
		return "multipleOf", m.pick("1", "2", "0.1", "0.5", "1e-400")
	case 7, 8:
		return m.pick("min", "max") + m.pick("Length", "Items", "Properties", "Contains"), m.pick("0", "1", "2", "2.0", "1e30")
	case 9:
		return "pattern", m.pick(`"^a"`, `"b$"`, `"^.$"`, `"^a+$"`, `"^(?!a)"`)
	case 10:
		return "required", names()
	case 11:
		return m.pick("dependentRequired", "dependencies"), m.object(someKeys, names)
	}
	if m.IntN(3) == 0 {
		return "format", m.pick(`"date"`, `"email"`, `"color"`)
	}
	return m.pick("uniqueItems", "uniqueItems", "nullable", "exclusiveMinimum"), "true"
}

func (m maker) applicator(depth int) (keyword, value string) {
	inner := func() string { return m.schema(depth - 1) }
	switch m.IntN(13) {
	case 12:
		listing := func() string {
			return fmt.Sprintf(m.pick(`{"const":%s}`, `{"enum":[%s,7]}`, `{"const":%s,"type":"string"}`), m.value(0))
		}
		return m.pick("anyOf", "oneOf"), "[" + m.some(15, 30, listing) + "]"
	case 0, 1:
		return m.pick("properties", "properties", "dependentSchemas"), m.object(someKeys, inner)
	case 2:
		return "patternProperties", m.object([]string{`"^a"`, `"b"`, `"^$"`, `"^(?!a)"`}, inner)
	case 3, 4, 5:
		return m.pick("allOf", "anyOf", "oneOf", "oneOf", "prefixItems"), "[" + m.some(1, 3, inner) + "]"
	case 6:
		return m.pick("items", "additionalProperties"), m.pick(`{"$ref":"#"}`, `{"$ref":"#/$defs/d"}`)
	case 7:
		return "allOf", fmt.Sprintf(`[{"if":%s,"then":%s,"else":%s}]`, inner(), inner(), inner())
	case 8:
		return m.pick("not", "not", "not", "unevaluatedProperties", "unevaluatedItems"), inner()
	}
	return m.pick("items", "contains", "additionalProperties", "propertyNames"), inner()
}

// mutated returns v with one part changed, added or removed. What comes in is
// often a neighbour of what stood there, or a value of the schema, such as a bound.
func (m maker) mutated(v, schema *jsontree.Value) *jsontree.Value {
	if len(v.Items) == 0 || m.IntN(8) == 0 {
		return m.replacement(v, schema).WithKey(v.Key)
	}
	items := slices.Clone(v.Items)
	i := m.IntN(len(items))
	switch action := m.IntN(10); {
	case action == 0:
		items = slices.Delete(items, i, i+1)
	case action == 1 && v.Kind == jsontree.Array:
		items = append(items, items[i])
	case action == 1:
		return v.With(items[i].Key+"s", items[i])
	case action == 2:
		m.Shuffle(len(items), func(a, b int) { items[a], items[b] = items[b], items[a] })
	default:
		items[i] = m.mutated(items[i], schema)
	}
	return v.WithItems(items)
}

func (m maker) replacement(v, schema *jsontree.Value) *jsontree.Value {
	text := m.value(1)
	switch choice := m.IntN(3); {
	case choice == 0:
		for len(schema.Items) > 0 {
			schema = schema.Items[m.IntN(len(schema.Items))]
		}
		text = schema.JSON()
	case choice == 1 && v.Kind == jsontree.Number:
		text = m.pick("-", "", "", "") + v.Text + m.pick("0", ".0", ".5", "e0", ".00000000000000000001")
	case choice == 1 && v.Kind == jsontree.String:
		return jsontree.NewString(m.pick(v.Text+"é", v.Text+v.Text, v.Text+"\n", strings.ToUpper(v.Text), " "+v.Text))
	}
	if parsed := jsontree.Whole(text, jsontree.Strict); parsed.Err == nil {
		return parsed.Value
	}
	return jsontree.NewNull()
}
