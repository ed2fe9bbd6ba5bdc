package gotype

import (
	"encoding/json"
	"errors"
	"reflect"
	"slices"

	"github.com/invopop/jsonschema"

	"github.com/redraft-go/redraft/internal/jsontree"
)

// custom describes a type that decodes itself. Reflection cannot tell what its
// method takes, so the method is tried on a few samples, and the schema says
// only what they show. The method has the last word on each reply anyway.
func (d *deriver) custom(p *Plan) (*jsonschema.Schema, error) {
	written := writeZero(p.typ)
	takes := func(sample string) bool { return read(p.typ, sample) == nil }
	switch {
	case !p.fromJSON:
		return &jsonschema.Schema{Type: "string"}, nil
	case p.typ == bigIntType:
		return &jsonschema.Schema{Type: "integer"}, nil
	case written == nil:
	case written.Kind == jsontree.String && !slices.ContainsFunc([]string{"1", "true", "[]", "{}"}, takes):
		writesTime := written.Text == "0001-01-01T00:00:00Z" && takes(written.JSON())
		if writesTime && !takes(`"2006-01-02"`) && !takes(`""`) {
			return &jsonschema.Schema{Type: "string", Format: "date-time"}, nil
		}
		isNamedScalar := p.writesItself() && p.typ.Kind() != reflect.Struct
		if isNamedScalar || takes(written.JSON()) || p.fromText {
			return &jsonschema.Schema{Type: "string"}, nil
		}
	case written.Kind == jsontree.Object && readsOwnFields(p, written):
		s, err := d.object(p)
		if err != nil {
			return nil, err
		}
		if p.writesItself() {
			s.AdditionalProperties = nil
			s.Required = slices.DeleteFunc(s.Required, func(name string) bool { return written.Get(name) == nil })
		}
		// It may also take a shorthand, such as a string.
		if p != d.root && slices.ContainsFunc([]string{`"x"`, "1", "[]"}, func(sample string) bool { return mismatch(read(p.typ, sample)) == nil }) {
			s.Type = ""
		}
		return s, nil
	}
	return &jsonschema.Schema{}, nil
}

// readsOwnFields reports whether a struct's method reads an object with the struct's keys.
func readsOwnFields(p *Plan, written *jsontree.Value) bool {
	if slices.ContainsFunc(written.Items, func(member *jsontree.Value) bool { return p.byName[member.Key] == nil }) {
		return false
	}
	if m := mismatch(read(p.typ, "{}")); m != nil && m.Field == "" {
		return false
	}
	return slices.ContainsFunc(p.fields, func(f plannedField) bool {
		return f.tagged || mismatch(readField(p, f, "[]")) != nil || mismatch(readField(p, f, "1")) != nil
	})
}

// isOverridden reports whether a struct's own methods give a field another form than its type's.
func isOverridden(owner *Plan, f plannedField) bool {
	t := f.plan.target().typ
	plain := writeZero(t)
	if plain == nil || f.quoted {
		return false
	}
	if written := writeZero(owner.typ).Get(f.name); written != nil && t == f.Type && !jsontree.Equal(written, plain) {
		return true
	}
	err := readField(owner, f, plain.JSON())
	refusesRFC3339 := err != nil && t == timeType
	return mismatch(err) != nil || refusesRFC3339
}

func mismatch(err error) (m *json.UnmarshalTypeError) {
	errors.As(err, &m)
	return m
}

// writeZero marshals a type's zero value. It gives nil if the type cannot.
func writeZero(t reflect.Type) *jsontree.Value {
	defer func() { _ = recover() }()
	text, err := json.Marshal(zero(t))
	if err != nil {
		return nil
	}
	return jsontree.Whole(string(text), jsontree.Strict).Value
}

// read decodes a sample into a new value of the type.
func read(t reflect.Type, sample string) (err error) {
	defer func() {
		if recover() != nil {
			err = errors.New("the method panicked")
		}
	}()
	return json.Unmarshal([]byte(sample), zero(t))
}

func readField(p *Plan, f plannedField, sample string) error {
	return read(p.typ, `{"`+f.name+`":`+sample+"}") // A valid name needs no escape.
}
