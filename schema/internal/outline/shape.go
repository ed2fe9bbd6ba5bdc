package outline

import (
	"encoding/json"
	"slices"
	"strings"
)

// A place is where a schema stands.
type place struct {
	depth    int // references count, so that the stack is bounded
	root     bool
	optional bool
}

func (p place) inner() place { return place{depth: p.depth + 1} }

// schema writes a schema's shape and notes, and fails if a keyword is left over.
func (w *writer) schema(raw json.RawMessage, at place) (string, error) {
	if string(raw) == "true" {
		raw = json.RawMessage("{}")
	}
	s, err := readObject(raw)
	if err != nil || at.depth > maxDepth {
		return "", errCannotSay
	}
	s.take("$comment")
	if at.root {
		for _, keyword := range []string{"$schema", "$id", "id", "$defs", "definitions"} {
			s.take(keyword)
		}
	}
	var notes []string
	if at.optional {
		notes = append(notes, "optional")
	}
	notes = append(notes, takeNotes(s)...)
	shape, err := w.shape(s, at, &notes)
	if err != nil || len(s.values) > 0 {
		return "", errCannotSay
	}
	if len(notes) > 0 {
		shape += " (" + strings.Join(notes, "; ") + ")"
	}
	return shape, nil
}

func (w *writer) shape(s object, at place, notes *[]string) (string, error) {
	if s.has("$ref") {
		var ref string
		if err := json.Unmarshal(s.take("$ref"), &ref); err != nil {
			return "", err
		}
		return w.reference(ref, at.depth+1)
	}
	if s.has("anyOf") {
		return w.alternatives(s.take("anyOf"), at)
	}
	if s.has("oneOf") {
		branches := s.take("oneOf")
		if !nullOrOneType(branches) {
			*notes = append(*notes, "fits exactly one of these")
		}
		return w.alternatives(branches, at)
	}
	types, err := takeTypes(s)
	switch {
	case err != nil:
		return "", err
	case s.has("const"):
		return literals([]json.RawMessage{s.take("const")}, types)
	case s.has("enum"):
		var values []json.RawMessage
		if err := json.Unmarshal(s.take("enum"), &values); err != nil {
			return "", err
		}
		w.sawUnion = w.sawUnion || at.root
		return literals(values, types)
	case len(types) == 0 && s.has("properties"):
		types = []string{"object"} // any other type would pass too, but is never meant
	case len(types) == 0:
		return "any", nil
	}
	w.sawUnion = w.sawUnion || at.root && len(types) > 1
	return w.join(len(types), " | ", func(i int) (string, error) {
		switch types[i] {
		case "object":
			return w.object(s, at)
		case "array":
			return w.array(s, at)
		}
		return types[i], nil
	})
}

// join stops as soon as the text is too long to be used.
func (w *writer) join(n int, separator string, part func(i int) (string, error)) (string, error) {
	parts, size := make([]string, n), 0
	for i := range parts {
		var err error
		parts[i], err = part(i)
		if size += len(parts[i]); err != nil || size > w.limit {
			return "", errCannotSay
		}
	}
	return strings.Join(parts, separator), nil
}

func (w *writer) alternatives(raw json.RawMessage, at place) (string, error) {
	var branches []json.RawMessage
	if json.Unmarshal(raw, &branches) != nil || len(branches) == 0 {
		return "", errCannotSay
	}
	w.sawUnion = w.sawUnion || at.root
	return w.join(len(branches), " | ", func(i int) (string, error) { return w.schema(branches[i], at.inner()) })
}

// nullOrOneType recognises a nullable value, whose branches cannot overlap.
func nullOrOneType(raw json.RawMessage) bool {
	var branches []struct{ Type string }
	return json.Unmarshal(raw, &branches) == nil && len(branches) == 2 &&
		branches[0].Type != "" && branches[0].Type != "null" && branches[1].Type == "null"
}

func (w *writer) array(s object, at place) (string, error) {
	if !s.has("items") {
		return "array", nil
	}
	item, err := w.schema(s.take("items"), at.inner())
	return "[" + item + ", ...]", err
}

func (w *writer) object(s object, at place) (string, error) {
	var properties object
	var err error
	if s.has("properties") {
		if properties, err = readObject(s.take("properties")); err != nil {
			return "", err
		}
	}
	required, err := takeRequired(s, properties)
	if err != nil {
		return "", err
	}
	members, err := w.join(len(properties.keys), ", ", func(i int) (string, error) {
		key, member := properties.keys[i], at.inner()
		member.optional = !required[key]
		text, err := w.schema(properties.values[key], member)
		return quoted(key) + ": " + text, err
	})
	if err != nil {
		return "", err
	}

	switch others := s.take("additionalProperties"); string(others) {
	case "false":
		w.sawClosed = true
		if !w.allClosed {
			return "{" + members + "} (no other keys)", nil
		}
	case "", "true", "{}":
		if w.sawOpen = true; members == "" {
			return "object", nil
		}
	default:
		w.sawOpen = true
		value, err := w.schema(others, at.inner())
		if err != nil {
			return "", err
		}
		if members == "" {
			return "{<any key>: " + value + ", ...}", nil
		}
		members += ", <any other key>: " + value
	}
	return "{" + members + "}", nil
}

func takeRequired(s, properties object) (map[string]bool, error) {
	var names []string
	if s.has("required") && json.Unmarshal(s.take("required"), &names) != nil {
		return nil, errCannotSay
	}
	required := map[string]bool{}
	for _, name := range names {
		if required[name] = true; !properties.has(name) {
			return nil, errCannotSay
		}
	}
	return required, nil
}

func takeTypes(s object) ([]string, error) {
	raw := s.take("type")
	if raw == nil {
		return nil, nil
	}
	if raw[0] == '"' {
		raw = slices.Concat([]byte("["), raw, []byte("]"))
	}
	var types []string
	if json.Unmarshal(raw, &types) != nil || len(types) == 0 || slices.Contains(types, "") {
		return nil, errCannotSay
	}
	return types, nil
}

// literals lists values, and fails on one that the types may rule out.
func literals(values []json.RawMessage, types []string) (string, error) {
	if len(values) == 0 {
		return "", errCannotSay
	}
	texts := make([]string, len(values))
	for i, value := range values {
		if len(types) > 0 && !slices.ContainsFunc(types, func(t string) bool { return hasType(value, t) }) {
			return "", errCannotSay
		}
		texts[i] = readable(value)
	}
	return strings.Join(texts, " | "), nil
}

func hasType(value json.RawMessage, name string) bool {
	switch value[0] {
	case '"':
		return name == "string"
	case '{':
		return name == "object"
	case '[':
		return name == "array"
	case 't', 'f':
		return name == "boolean"
	case 'n':
		return name == "null"
	}
	return name == "number" || name == "integer" && !strings.ContainsAny(string(value), ".eE")
}
