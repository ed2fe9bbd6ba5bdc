package gotype

import (
	"encoding/json"
	"errors"
	"reflect"

	"github.com/redraft-go/redraft/internal/jsontree"
)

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
