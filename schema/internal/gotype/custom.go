package gotype

import (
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
	switch {
	case p.isNumber:
		return numeric(p), nil
	case !p.fromJSON:
		return textual(p.typ), nil
	case p.writesNull:
		return nullable(p), nil
	case written == nil:
	case written.Kind == jsontree.String && !takesAny(p.typ, "1", "true", "[]", "{}"):
		writesTime := written.Text == "0001-01-01T00:00:00Z" && takes(p.typ, written.JSON())
		if writesTime && !takesAny(p.typ, sampleDate, `""`) {
			return &jsonschema.Schema{Type: "string", Format: "date-time"}, nil
		}
		isNamedScalar := p.writesItself() && p.typ.Kind() != reflect.Struct
		if isNamedScalar || takes(p.typ, written.JSON()) || p.fromText {
			return textual(p.typ), nil
		}
	case p.readsFields:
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
	return scalarOrAny(p), nil
}

// numeric describes a type that stands for a number. It asks for a JSON number,
// even if the type writes a string, since only a number has bounds.
func numeric(p *Plan) *jsonschema.Schema {
	s := &jsonschema.Schema{Type: "number"}
	switch {
	case p.isWhole:
		s.Type = "integer"
	case p.takesFractions:
		s.Pattern = "^" + fraction + "$"
		setTypes(s, "number", "string")
	}
	if p.writesNull {
		return orNull(s)
	}
	return s
}

// textual describes a type that reads a string.
func textual(t reflect.Type) *jsonschema.Schema {
	s := &jsonschema.Schema{Type: "string", Description: addressWords(t)}
	switch {
	case t == urlType || takes(t, `"x"`):
	case t.Kind() != reflect.String && echoes(t, sampleUUID):
		s.Format = "uuid"
	case t.Kind() != reflect.String && echoes(t, sampleDate):
		s.Description = "A date as YYYY-MM-DD." // No format, since it may read other forms too.
	}
	return s
}

// nullable describes a type that is null or one kind of value, such as a NullUUID.
func nullable(p *Plan) *jsonschema.Schema {
	t := p.typ
	isText := echoes(t, `"x"`) || echoes(t, sampleUUID) || echoes(t, sampleDate)
	switch {
	case takesAny(t, "[]", "{}"):
	case echoes(t, "true") && !takesAny(t, "7", `"x"`):
		return orNull(&jsonschema.Schema{Type: "boolean"})
	case echoes(t, "7") && !takesAny(t, sampleDecimal, `"x"`, "true"):
		return orNull(&jsonschema.Schema{Type: "integer"})
	case takesAny(t, "7", "true"):
	case isText:
		return orNull(textual(t))
	case echoes(t, sampleTime) && !takesAny(t, sampleDate, `""`):
		return orNull(&jsonschema.Schema{Type: "string", Format: "date-time"})
	}
	return &jsonschema.Schema{}
}

// scalarOrAny describes a type whose method is lenient, as one that reads 5 and
// "$5" alike. It rules out only the types that the method plainly does not read.
func scalarOrAny(p *Plan) *jsonschema.Schema {
	s := &jsonschema.Schema{}
	wrapsNumber := p.typ.Kind() == reflect.Struct && p.typ.NumField() == 1 && takesAny(p.typ, sampleDecimal, `"`+sampleDecimal+`"`)
	isSingle := isScalar(p.typ.Kind()) || p.echoes || wrapsNumber
	if !isSingle || p.describesItself || takesAny(p.typ, "[]", "{}") {
		return s
	}
	var types []string
	if takes(p.typ, "1") || mismatch(read(p.typ, "1")) == nil {
		types = append(types, "number")
	}
	if takes(p.typ, `"1"`) || mismatch(read(p.typ, `"x"`)) == nil {
		types = append(types, "string")
	}
	if takes(p.typ, "true") {
		types = append(types, "boolean")
	}
	if types == nil {
		return s
	}
	setTypes(s, types...)
	if !p.losesNull {
		return orNull(s)
	}
	return s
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
