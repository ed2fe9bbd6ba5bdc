package gotype

import (
	"encoding"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/invopop/jsonschema"

	"github.com/redraft-go/redraft/schema/internal/value"
)

// The methods by which invopop lets a type describe itself.
type (
	describer       interface{ JSONSchema() *jsonschema.Schema }
	extender        interface{ JSONSchemaExtend(*jsonschema.Schema) }
	aliased         interface{ JSONSchemaAlias() any }
	propertyAliased interface{ JSONSchemaProperty(name string) any }
	documented      interface{ GetFieldDocString(field string) string }
)

func zero(t reflect.Type) any { return reflect.New(t).Interface() }

// promoted reports whether the struct's method may be that of an embedded
// field, and so describes only the field.
func promoted(p *Plan, method string) bool {
	if p.typ.Kind() != reflect.Struct || p.fromJSON || p.fromText {
		return false
	}
	for i := range p.typ.NumField() {
		if f := p.typ.Field(i); f.Anonymous {
			_, onValue := f.Type.MethodByName(method)
			if _, onPointer := reflect.PointerTo(f.Type).MethodByName(method); onValue || onPointer {
				return true
			}
		}
	}
	return false
}

// declared returns the schema that a type gives for itself, or nil.
func (d *deriver) declared(p *Plan) (*jsonschema.Schema, error) {
	switch receiver := zero(p.typ).(type) {
	case aliased:
		if alias := reflect.TypeOf(receiver.JSONSchemaAlias()); alias != nil {
			return d.schema(PlanOf(alias))
		}
	case describer:
		if own := receiver.JSONSchema(); own != nil {
			s := *own // The type may hand out a shared one.
			s.Version, s.Extras, s.Definitions = "", maps.Clone(s.Extras), maps.Clone(s.Definitions)
			if s.Items != nil {
				items := *s.Items
				items.Extras = maps.Clone(items.Extras)
				s.Items = &items
			}
			return &s, nil
		}
	}
	return nil, nil
}

// extend applies a type's Enum and JSONSchemaExtend methods.
func extend(p *Plan, s *jsonschema.Schema) error {
	if !promoted(p, "Enum") {
		values, err := enumOf(p.typ)
		if err != nil {
			return err
		}
		if values != nil {
			s.Enum, s.Minimum, s.Maximum = values, "", ""
		}
	}
	if receiver, ok := zero(p.typ).(extender); ok {
		receiver.JSONSchemaExtend(s)
	}
	return nil
}

// enumOf returns, as JSON, the slice that a type's Enum method lists, or nil.
func enumOf(t reflect.Type) ([]any, error) {
	method := reflect.New(t).MethodByName("Enum")
	if !method.IsValid() || method.Type().NumIn() != 0 || method.Type().NumOut() != 1 || method.Type().Out(0).Kind() != reflect.Slice {
		return nil, nil
	}
	list := method.Call(nil)[0]
	if list.Len() == 0 {
		return nil, fmt.Errorf("%s.Enum lists no values", t)
	}
	values := make([]any, list.Len())
	for i := range values {
		text, err := json.Marshal(list.Index(i).Addr().Interface())
		if err != nil {
			return nil, fmt.Errorf("%s.Enum: %w", t, err)
		}
		values[i] = json.RawMessage(text)
	}
	return values, nil
}

func (p *Plan) writesItself() bool {
	return has[json.Marshaler](p.typ) || has[encoding.TextMarshaler](p.typ)
}

// probe marshals a type's zero value, and reports whether that decodes again.
// A method that cannot cope with the zero value tells us nothing.
func probe(t reflect.Type) (written *value.Value, decodes bool) {
	defer func() { _ = recover() }()
	text, err := json.Marshal(zero(t))
	if err != nil {
		return nil, false
	}
	written = value.Whole(string(text), value.Strict).Value
	return written, json.Unmarshal(text, zero(t)) == nil
}

// custom describes a type that decodes itself. Its method has the last word,
// so the schema says only what is sure.
func (d *deriver) custom(p *Plan) (*jsonschema.Schema, error) {
	if !p.fromJSON {
		return &jsonschema.Schema{Type: "string"}, nil
	}
	written, decodes := probe(p.typ)
	switch {
	case p.typ == bigIntType:
		return &jsonschema.Schema{Type: "integer"}, nil
	case written == nil:
	case written.Text == "0001-01-01T00:00:00Z" && decodes && (p.typ == timeType || !reads(p.typ, `"2006-01-02"`)):
		return &jsonschema.Schema{Type: "string", Format: "date-time"}, nil
	case written.Kind == value.String && p.fromText && p.writesItself() && !reads(p.typ, "1"):
		return &jsonschema.Schema{Type: "string"}, nil
	case written.Kind == value.Object && slices.ContainsFunc(p.fields, func(f plannedField) bool { return f.tagged }):
		own := !slices.ContainsFunc(written.Items, func(member *value.Value) bool { return p.byName[member.Key] == nil })
		if !own {
			break
		}
		s, err := d.object(p, decodes && !p.writesItself())
		if err == nil && p != d.root {
			s.Type = "" // It may also take a shorthand, such as a string.
		}
		return s, err
	}
	return &jsonschema.Schema{}, nil
}

// reads reports whether a type decodes the JSON.
func reads(t reflect.Type, text string) (ok bool) {
	defer func() { _ = recover() }()
	return json.Unmarshal([]byte(text), zero(t)) == nil
}
