package gotype

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/invopop/jsonschema"

	"github.com/redraft-go/redraft/internal/graph"
	"github.com/redraft-go/redraft/internal/graph/pattern"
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
		s.Type = typeOf(s)
		delete(s.Extras, "type")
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

var errUnknownKeyword = errors.New(`unknown keyword (write enum=a,enum=b for a list, \\, for a comma in a value, and description=... for a description)`)

func (t *tagging) apply(keyword, argument string, bare bool) error {
	flags := map[string]*bool{
		"required": &t.required, "nullable": &t.nullable, "uniqueItems": &t.UniqueItems,
		"readOnly": &t.ReadOnly, "writeOnly": &t.WriteOnly, "deprecated": &t.Deprecated,
	}
	if flag := flags[keyword]; flag != nil {
		on, err := strconv.ParseBool(argument)
		*flag = on || bare
		if err != nil && !bare {
			return errors.New("expected true or false")
		}
		t.saysNullable = t.saysNullable || keyword == "nullable" && t.nullable
		if keyword == "uniqueItems" {
			return t.needs("array")
		}
		return nil
	}
	if bare {
		return errUnknownKeyword
	}
	switch keyword {
	case "title":
		t.Title = argument
	case "description":
		t.description = argument
	case "anchor":
		t.Anchor = argument
	case "type":
		t.Type = argument
		delete(t.Extras, "type")
	case "oneof_required":
		t.parent.OneOf = requireIn(t.parent.OneOf, argument, t.name)
	case "anyof_required":
		t.parent.AnyOf = requireIn(t.parent.AnyOf, argument, t.name)
	case "oneof_type", "anyof_type":
		t.Type = ""
		setExtra(t.Schema, "type", strings.Split(argument, ";"))
	case "enum", "const", "default", "example":
		return t.applyValue(keyword, argument)
	default:
		return t.applyConstraint(keyword, argument)
	}
	return nil
}

// requireIn adds a property to the named group of required ones.
func requireIn(groups []*jsonschema.Schema, title, name string) []*jsonschema.Schema {
	i := slices.IndexFunc(groups, func(group *jsonschema.Schema) bool { return group.Title == title })
	if i < 0 {
		return append(groups, &jsonschema.Schema{Title: title, Required: []string{name}})
	}
	groups[i].Required = append(groups[i].Required, name)
	return groups
}

func (s subject) needs(types ...string) error {
	if name := s.jsonType(); name != "" && !slices.Contains(types, name) {
		return fmt.Errorf("it has no effect on a JSON %s", name)
	}
	return nil
}

func (t *tagging) applyConstraint(keyword, argument string) error {
	item := t.leaf()
	counts := map[string]struct {
		field **uint64
		on    subject
		of    string
	}{
		"minLength": {&item.MinLength, item, "string"}, "maxLength": {&item.MaxLength, item, "string"},
		"minItems": {&t.MinItems, t.subject, "array"}, "maxItems": {&t.MaxItems, t.subject, "array"},
		"minProperties": {&t.item().MinProperties, t.item(), "object"}, "maxProperties": {&t.item().MaxProperties, t.item(), "object"},
	}
	if count, ok := counts[keyword]; ok {
		n, err := strconv.ParseUint(argument, 10, 64)
		*count.field = &n
		if err != nil {
			return errors.New("expected a whole number")
		}
		return count.on.needs(count.of)
	}
	bounds := map[string]*json.Number{
		"minimum": &item.Minimum, "maximum": &item.Maximum, "multipleOf": &item.MultipleOf,
		"exclusiveMinimum": &item.ExclusiveMinimum, "exclusiveMaximum": &item.ExclusiveMaximum,
	}
	if bound := bounds[keyword]; bound != nil {
		n, err := numberArgument(argument)
		if err != nil {
			return err
		}
		if keyword == "multipleOf" && compare(n, "0") <= 0 {
			return errors.New("expected a number above 0")
		}
		// A tag can narrow the range of a sized integer, but not widen it.
		if *bound == "" || keyword == "multipleOf" || narrows(keyword, n, *bound) {
			*bound = n
		}
		if item.plan.decodesItself() && takesAny(item.plan.typ, `"1"`, `"`+string(n)+`"`) {
			return item.needs("integer", "number", "string") // The decoder holds a string to the bound.
		}
		return item.needs("integer", "number")
	}
	switch keyword {
	case "format":
		item.Format = argument
		return nil
	case "pattern":
		if _, err := pattern.Compile(argument); err != nil {
			return err
		}
		item.Pattern = argument
		return item.needs("string")
	}
	return errUnknownKeyword
}

// narrows reports whether a new limit admits less than the old one.
func narrows(keyword string, limit, old json.Number) bool {
	if keyword == "minimum" || keyword == "exclusiveMinimum" {
		return compare(limit, old) > 0
	}
	return compare(limit, old) <= 0
}

func compare(a, b json.Number) int {
	x, _ := new(big.Rat).SetString(string(a))
	y, _ := new(big.Rat).SetString(string(b))
	return x.Cmp(y)
}
