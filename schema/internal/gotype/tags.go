package gotype

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/invopop/jsonschema"

	"github.com/redraft-go/redraft/internal/graph"
)

// A subject is a schema that tags apply to, with the plan of its type.
type subject struct {
	*jsonschema.Schema
	plan *Plan
}

// jsonType is the subject's type, also behind a reference, or nothing if any will do.
func (s subject) jsonType() string {
	name := typeOf(s.Schema)
	isIndirect := s.Ref != "" || s.AnyOf != nil
	if name != "" || !isIndirect || s.plan.fromJSON {
		return name
	}
	switch s.plan.typ.Kind() {
	case reflect.Slice, reflect.Array:
		return "array"
	case reflect.Struct, reflect.Map:
		return "object"
	}
	return ""
}

// item returns the subject that an array's tags about single values apply to.
func (s subject) item() subject {
	for s.jsonType() == "array" && s.Items != nil && s.plan.elem != nil {
		s = subject{s.Items, s.plan.elem.target()}
	}
	return s
}

// leaf is item, but also goes on into the values of a map.
func (s subject) leaf() subject {
	s = s.item()
	for s.plan.typ.Kind() == reflect.Map && s.plan.isCollection() && s.AdditionalProperties != nil {
		s = subject{s.AdditionalProperties, s.plan.elem.target()}.item()
	}
	return s
}

// splitTag cuts at commas, except those after a backslash.
func splitTag(tag string) []string {
	var parts []string
	for _, part := range strings.Split(strings.ReplaceAll(tag, `\,`, "\x00"), ",") {
		if part != "" {
			parts = append(parts, strings.ReplaceAll(part, "\x00", ","))
		}
	}
	return parts
}

// property describes a field by its type and its tags, and notes in the parent
// whether it is required.
func (d *deriver) property(owner *Plan, f plannedField, parent *jsonschema.Schema) (*jsonschema.Schema, error) {
	t, err := d.tagged(owner, f, parent)
	if err != nil {
		return nil, err
	}
	if t.required {
		parent.Required = append(parent.Required, f.name)
	}
	s := t.finish()
	if tags := d.others.planner.Tags; tags != nil {
		s.Description = joinNotes(s.Description, tags.Describe(f.StructField))
	}
	return s, nil
}

func joinNotes(first, second string) string {
	if first == "" || second == "" {
		return first + second
	}
	return strings.TrimSuffix(first, ".") + "; " + second
}

// newParent stands in for the object of a field that is described alone.
func newParent() *jsonschema.Schema { return &jsonschema.Schema{} }

// tagged applies a field's tags to the schema of its type.
func (d *deriver) tagged(owner *Plan, f plannedField, parent *jsonschema.Schema) (*tagging, error) {
	plan := f.plan
	if receiver, ok := zero(owner.typ).(propertyAliased); ok {
		if alias := reflect.TypeOf(receiver.JSONSchemaProperty(f.name)); alias != nil {
			plan = d.others.plan(alias)
		}
	}
	t := &tagging{parent: parent, name: f.name, required: !f.optional, isOverridden: owner.fromJSON && isOverridden(owner, f)}
	if t.isOverridden {
		plan, f.quoted = d.others.plan(reflect.TypeFor[any]()), false
	}
	s, err := d.schema(plan.target())
	if err != nil {
		return nil, err
	}
	if f.quoted && !plan.target().writesItself() {
		s = quoted(plan.target().typ, s)
	}
	t.subject, t.nullable = subject{s, plan.target()}, plan != plan.target()
	if receiver, ok := zero(owner.typ).(documented); ok {
		t.description = receiver.GetFieldDocString(f.Name)
	}
	t.description = cmp.Or(f.Tag.Get("jsonschema_description"), t.description)
	if err := t.applyAll(f.Tag); err != nil {
		return nil, err
	}
	for _, tag := range f.outerTags {
		if err := t.applyOwn(tag); err != nil {
			return nil, fmt.Errorf("the struct that it is promoted from: %w", err)
		}
	}
	return t, nil
}

// quoted describes a scalar under the option "string".
func quoted(t reflect.Type, plain *jsonschema.Schema) *jsonschema.Schema {
	s := &jsonschema.Schema{Type: "string", Description: plain.Description}
	for _, v := range plain.Enum {
		text, _ := json.Marshal(v) // It came from JSON.
		s.Enum = append(s.Enum, string(text))
	}
	switch kind := t.Kind(); {
	case s.Enum != nil:
	case kind == reflect.Bool:
		s.Enum = []any{"true", "false"}
	case isSigned(kind):
		s.Pattern = signedPattern
	case isUnsigned(kind):
		s.Pattern = unsignedPattern
	}
	return s
}

// A tagging applies one field's tags.
type tagging struct {
	subject
	parent             *jsonschema.Schema
	name, description  string
	required, nullable bool
	// saysNullable means that the tag itself makes null a value.
	saysNullable bool
	// isOverridden means that the struct's own method gives the field another form.
	isOverridden bool
	enum         []any
}

// likeTagKey matches the key jsonschema and its likely misspellings.
var likeTagKey = regexp.MustCompile(`(?i)(?:^|"[\s,]*)(j[son]{2,4}[_-]?[sc]?[schem]{2,5}[aem]{0,2}s?(?:[_-]?[dex]\w+)?):`)

func (t *tagging) applyAll(tag reflect.StructTag) error {
	for _, m := range likeTagKey.FindAllStringSubmatch(string(tag), -1) {
		key := m[1]
		if key != "jsonschema" && key != "jsonschema_description" && key != "jsonschema_extras" {
			return fmt.Errorf("unknown tag %s: use jsonschema, jsonschema_description or jsonschema_extras", key)
		}
		if _, ok := tag.Lookup(key); !ok {
			return fmt.Errorf(`the %s tag is malformed: write %[1]s:"...", with each backslash doubled`, key)
		}
	}
	parts := splitTag(tag.Get("jsonschema"))
	if slices.ContainsFunc(parts, isAboutText) {
		t.leaf().asText()
	}
	for _, part := range parts {
		keyword, argument, _ := strings.Cut(part, "=")
		if err := t.apply(keyword, argument, keyword == part); err != nil {
			return fmt.Errorf("jsonschema tag %q: %w", part, err)
		}
	}
	for _, part := range splitTag(tag.Get("jsonschema_extras")) {
		keyword, argument, ok := strings.Cut(part, "=")
		if !ok {
			return fmt.Errorf("jsonschema_extras tag %q: expected keyword=value", part)
		}
		if earlier, repeated := t.Extras[keyword].([]any); repeated {
			t.Extras[keyword] = append(earlier, untypedArgument(argument))
		} else if earlier, repeated := t.Extras[keyword]; repeated {
			t.Extras[keyword] = []any{earlier, untypedArgument(argument)}
		} else {
			setExtra(t.Schema, keyword, untypedArgument(argument))
		}
	}
	return t.applyOwn(tag)
}

func isAboutText(part string) bool {
	keyword, _, _ := strings.Cut(part, "=")
	return keyword == "pattern" || keyword == "minLength" || keyword == "maxLength"
}

// asText asks for a decimal or its like as a string, since a number would pass any pattern.
func (s subject) asText() {
	isNumeric := s.plan.isNumber || admits(s.Schema, "number")
	if !s.plan.decodesItself() || s.plan.describesItself || !isNumeric || !takes(s.plan.typ, `"1"`) {
		return
	}
	isNullable := admits(s.Schema, "null")
	setTypes(s.Schema, "string")
	s.Pattern = ""
	if isNullable {
		orNull(s.Schema)
	}
}

// applyOwn applies the tag redraft.
func (t *tagging) applyOwn(tag reflect.StructTag) error {
	words, ok := tag.Lookup("redraft")
	if !ok && ownTagKey.MatchString(string(tag)) {
		return errors.New(`the redraft tag is malformed: write redraft:"grounded"`)
	}
	for _, word := range splitTag(words) {
		if word != "grounded" {
			return fmt.Errorf(`redraft tag %q: unknown word; the only one is "grounded"`, word)
		}
		setExtra(t.Schema, graph.GroundedKeyword, true)
	}
	return nil
}

var ownTagKey = regexp.MustCompile(`(?:^|"[\s,]*)redraft:`)

func (t *tagging) finish() *jsonschema.Schema {
	s := t.Schema
	if item := t.item(); t.enum != nil {
		item.Enum = t.enum
		if item.Type == "" && typeOf(item.Schema) != "" {
			orNull(item.Schema)
		}
	}
	// A nil slice or map is empty, so it would break the constraint.
	if least := cmp.Or(s.MinItems, s.MinProperties); least != nil && *least > 0 && typeOf(s) != "" {
		setTypes(s, typeOf(s))
	}
	if t.plan.typ == durationType {
		t.description = strings.TrimSpace(t.description + " " + s.Description)
	}
	if t.nullable {
		s = orNull(s)
	}
	s.Description = cmp.Or(t.description, s.Description)
	return s
}
