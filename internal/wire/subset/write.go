package subset

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strconv"

	"github.com/redraft-go/redraft/internal/jsontree"
)

// anyValue spells out the schema that admits everything, because llama.cpp
// reads {} as "any object" and refuses true.
const anyValue = `"any":{"anyOf":[{"type":"string"},{"type":"number"},{"type":"boolean"},{"type":"null"},` +
	`{"type":"array","items":{"$ref":"#/$defs/any"}},{"type":"object","additionalProperties":true}]}`

// A tally holds what the providers' limits are stated in.
type tally struct {
	properties, optional int
	open, unmentioned    int // objects, by their extra keys; a value of any type is open
	unions               int
	enumValues           int
	text                 int // bytes of names and enum values
	longEnumBytes        int // of the largest enum that has many values
	numbers              int // places where an unlisted number may stand

	// What makes llama.cpp's grammar longer than the schema.
	ruleNames int // bytes of the names of its rules, which spell out their paths
	ranges    int // the squares of the lengths of integers' bounds
	excluded  int // bytes of the declared names of open objects
}

// A writer writes shapes as one schema. What is used twice goes under $defs.
type writer struct {
	dialect
	root      *shape
	uses      map[*shape]int
	names     map[*shape]string
	defs      []*shape
	usesAny   bool
	recursive bool
	ruleName  int // the length of llama.cpp's name for the current place
	tally     tally
	out       bytes.Buffer
	failed    bool
}

func newWriter(root *shape, d dialect) *writer {
	w := &writer{dialect: d, root: root, uses: map[*shape]int{}, names: map[*shape]string{}}
	w.count(root, map[*shape]bool{})
	return w
}

// simplest unwraps a union of one branch.
func simplest(s *shape) *shape {
	if s.kind == kindUnion && len(s.branches) == 1 {
		return s.branches[0]
	}
	return s
}

// isCompound reports whether a reference to s is shorter than s.
func (s *shape) isCompound() bool {
	return len(s.enum) > 1 || len(s.branches) > 0 || s.kind == "object" || s.kind == "array"
}

func (s *shape) children() []*shape {
	children := slices.Clone(s.branches)
	for _, p := range s.properties {
		children = append(children, simplest(p.shape))
	}
	for _, child := range []*shape{s.items, s.values} {
		if child != nil {
			children = append(children, simplest(child))
		}
	}
	return children
}

func (w *writer) count(s *shape, above map[*shape]bool) {
	w.recursive = w.recursive || above[s]
	w.uses[s]++
	if w.uses[s] > 1 {
		return
	}
	above[s] = true
	for _, child := range s.children() {
		w.count(child, above)
	}
	delete(above, s)
}

// document writes the root in place even if it is also a definition: OpenAI
// needs a type there, and llama.cpp cannot follow a $ref to "#".
func (w *writer) document() {
	w.members(w.root, w.root.description)
	if len(w.defs) > 0 || w.usesAny {
		w.member("$defs", "{")
		for i := 0; i < len(w.defs); i++ { // writing one may add more
			s := w.defs[i]
			w.member(w.names[s], "")
			w.tally.text += len(w.names[s])
			w.ruleName = len("ref-defs-" + w.names[s])
			w.members(s, s.description)
			w.out.WriteByte('}')
		}
		if w.usesAny {
			w.separate()
			w.out.WriteString(anyValue)
		}
		w.out.WriteByte('}')
	}
	w.out.WriteByte('}')
	w.failed = w.failed || w.out.Len() > maxBytes
}

// schema writes s, or a reference to it. step is llama.cpp's name for the way from its parent.
func (w *writer) schema(s *shape, step string) {
	w.ruleName += len(step) + 1
	defer func() { w.ruleName -= len(step) + 1 }()
	w.tally.ruleNames += 2 * w.ruleName
	description := cmp.Or(s.description, simplest(s).description)
	s = simplest(s)
	switch {
	case w.out.Len() > maxBytes:
	case s.kind == kindAny:
		w.usesAny = true
		w.tally.open++
		w.tally.numbers++
		w.out.WriteString(`{"$ref":"#/$defs/any"}`)
	case w.uses[s] > 1 && s.isCompound():
		if w.names[s] == "" {
			w.defs = append(w.defs, s)
			w.names[s] = "d" + strconv.Itoa(len(w.defs))
		}
		w.out.WriteString(`{"$ref":"#/$defs/` + w.names[s] + `"}`)
	default:
		w.members(s, description)
		w.out.WriteByte('}')
	}
}

// members writes s without its closing brace.
func (w *writer) members(s *shape, description string) {
	w.out.WriteByte('{')
	switch {
	case s.isNever():
		w.member("type", `"null"`) // no provider takes false, and any schema is looser
	case s.kind == kindUnion:
		w.tally.unions++
		w.member("anyOf", "[")
		for _, branch := range s.branches {
			w.separate()
			w.schema(branch, "alternative-00")
		}
		w.out.WriteByte(']')
	default:
		w.member("type", quote(s.kind))
	}
	if description != "" {
		w.member("description", quote(description))
	}
	switch {
	case len(s.enum) > 0:
		w.enum(s.enum)
	case s.kind == "object":
		w.object(s)
	case s.kind == "array":
		w.member("items", "")
		w.schema(s.items, "item")
		w.arrayBounds(s)
	case s.kind == "string":
		w.stringForm(s)
	case s.kind == "number" || s.kind == "integer":
		w.tally.numbers++
		w.numberBounds(s)
	}
}

func (w *writer) object(s *shape) {
	if len(s.properties) > 0 || s.extra != open {
		w.properties(s.properties)
	}
	switch {
	case s.extra == open:
		w.tally.open++
		w.tally.ruleNames += 12 * (w.ruleName + len("-additional-kv"))
		for _, p := range s.properties {
			w.tally.excluded += len(p.name)
		}
		if simplest(s.values).kind == kindAny {
			w.tally.numbers++
			w.member("additionalProperties", "true")
			return
		}
		w.member("additionalProperties", "")
		w.schema(s.values, "additional-value")
	case s.extra == closed || w.closes:
		w.member("additionalProperties", "false")
	default:
		w.tally.unmentioned++
	}
}

func (w *writer) properties(properties []property) {
	w.member("properties", "{")
	for _, p := range properties {
		w.tally.properties++
		w.tally.text += len(p.name)
		w.member(p.name, "")
		if w.nullOmits && !p.required && !p.shape.admitsNull() {
			w.orNull(p)
		} else {
			w.schema(p.shape, p.name)
		}
		mentions := 2 // of the rule for its key and value
		if !p.required {
			mentions = 6 // and of one for the properties after it
		}
		w.tally.ruleNames += mentions * (w.ruleName + len(p.name) + len("--rest"))
		// llama.cpp would take the rule for this property for the root's.
		w.failed = w.failed || w.grammar && p.name == ""
	}
	w.out.WriteByte('}')
	w.member("required", "[")
	for _, p := range properties {
		if !p.required {
			w.tally.optional++
			continue
		}
		w.separate()
		w.out.WriteString(quote(p.name))
	}
	w.out.WriteByte(']')
}

// orNull writes an optional property that the prompt says may be null. Held to
// its own type, a model that has begun the member would have to invent a value.
func (w *writer) orNull(p property) {
	w.tally.unions++
	w.tally.ruleNames += 4 * (w.ruleName + len(p.name))
	w.out.WriteString(`{"anyOf":[`)
	w.schema(p.shape, p.name+"-0")
	w.out.WriteString(`,{"type":"null"}]}`)
}

func (s *shape) admitsNull() bool {
	return s.kind == "null" || s.kind == kindAny || slices.ContainsFunc(s.branches, (*shape).admitsNull)
}

func (w *writer) enum(values []*jsontree.Value) {
	size := 0
	w.member("enum", "[")
	for _, v := range values {
		w.separate()
		size += len(v.Text)
		if v.Kind == jsontree.String {
			w.out.WriteString(quote(v.Text))
			continue
		}
		// A server that rounded the number would force a wrong answer.
		w.failed = w.failed || v.Kind == jsontree.Number && !survivesParsing(v.Text)
		w.out.WriteString(v.Text)
	}
	w.out.WriteByte(']')
	w.tally.enumValues += len(values)
	w.tally.text += size
	if len(values) > openAILongEnum {
		w.tally.longEnumBytes = max(w.tally.longEnumBytes, size)
	}
}

// member writes a key, and its value or the start of it.
func (w *writer) member(key, value string) {
	w.separate()
	w.out.WriteString(quote(key) + ":" + value)
}

// separate writes a comma unless an object or array has just begun.
func (w *writer) separate() {
	if last := w.out.Bytes()[w.out.Len()-1]; last != '{' && last != '[' {
		w.out.WriteByte(',')
	}
}

func quote(text string) string {
	quoted, _ := json.Marshal(text) // a string always encodes
	return string(quoted)
}
