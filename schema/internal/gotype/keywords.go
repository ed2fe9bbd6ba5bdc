package gotype

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/invopop/jsonschema"

	"github.com/redraft-go/redraft/internal/graph/pattern"

	"github.com/redraft-go/redraft/internal/jsontree"
)

var errUnknownKeyword = errors.New(`unknown keyword (write enum=a,enum=b for a list, \\, for a comma in a value, and description=... for a description)`)

// apply applies one keyword of the jsonschema tag. bare means that it has no argument.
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
		setTypes(t.Schema, argument)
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

// applyValue applies a tag whose argument is a value of the field.
func (t *tagging) applyValue(keyword, argument string) error {
	v, err := t.item().argument(argument)
	if err != nil {
		return err
	}
	switch isArray := t.jsonType() == "array"; {
	case keyword == "enum" || keyword == "const":
		t.enum = append(t.enum, v)
	case keyword == "example" && isArray:
		t.item().Examples = append(t.item().Examples, v)
	case keyword == "example":
		t.Examples = append(t.Examples, v)
	case isArray:
		earlier, _ := t.Default.([]any)
		t.Default = append(earlier, v)
	default:
		t.Default = v
	}
	return nil
}

// argument reads a tag's argument as a value of the subject's type.
func (s subject) argument(text string) (any, error) {
	switch s.jsonType() {
	case "string":
		return text, nil
	case "boolean":
		if text != "true" && text != "false" {
			return nil, errors.New("expected true or false")
		}
	case "integer", "number":
		n, err := numberArgument(text)
		if _, whole := jsontree.Integer(string(n)); err == nil && !whole && s.jsonType() == "integer" {
			err = errors.New("expected an integer")
		}
		return n, err
	case "object", "array":
		if parsed := jsontree.Whole(text, jsontree.Strict).Value; parsed == nil || !parsed.IsContainer() {
			return nil, errors.New("expected a JSON " + s.jsonType())
		}
	default:
		if isJSON := read(s.plan.typ, text) == nil; s.plan.typ.Kind() == reflect.String && !isJSON {
			return text, nil
		}
	}
	return untypedArgument(text), nil
}

// untypedArgument is the JSON that the text spells, or else the text.
func untypedArgument(text string) any {
	if jsontree.Whole(text, jsontree.Strict).Err == nil {
		return json.RawMessage(text)
	}
	return text
}

func numberArgument(text string) (json.Number, error) {
	parsed := jsontree.Whole(text, jsontree.Strict).Value
	if parsed == nil || parsed.Kind != jsontree.Number {
		return "", errors.New("expected a number")
	}
	return json.Number(parsed.Text), nil
}
