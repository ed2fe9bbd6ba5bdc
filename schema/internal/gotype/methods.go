package gotype

import (
	"encoding"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"

	"github.com/invopop/jsonschema"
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
			return d.schema(d.others.plan(alias))
		}
	case describer:
		if own := receiver.JSONSchema(); own != nil {
			s := *own // The type may hand out a shared one.
			s.Version, s.Extras, s.Definitions = "", maps.Clone(s.Extras), maps.Clone(s.Definitions)
			if s.ID == "" { // Its references then point into the root's $defs.
				maps.Copy(d.defs, s.Definitions)
				s.Definitions = nil
			}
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
		if s.Type != "" && p.decodesItself() {
			delete(s.Extras, "type") // The method knows better than the samples.
		}
	}
	return nil
}

// enumOf returns, as JSON, the slice that a type's Enum method lists, or nil.
func enumOf(t reflect.Type) ([]any, error) {
	method := reflect.New(t).MethodByName("Enum")
	if !method.IsValid() || !listsValues(method.Type()) {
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

func listsValues(method reflect.Type) bool {
	return method.NumIn() == 0 && method.NumOut() == 1 && method.Out(0).Kind() == reflect.Slice
}

func (p *Plan) writesItself() bool {
	return has[json.Marshaler](p.typ) || has[encoding.TextMarshaler](p.typ)
}
