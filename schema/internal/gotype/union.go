package gotype

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/invopop/jsonschema"

	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/internal/text/quote"
	"github.com/redraft-go/redraft/validators"
)

// A Union declares the types that an interface may hold.
type Union struct {
	// Tag is the property whose value is a key of Variants.
	Tag string
	// Variants are structs, or pointers to structs, that implement the interface.
	Variants map[string]reflect.Type
}

// Check says what is wrong with the union as that of the type t.
func (u Union) Check(t reflect.Type) error {
	switch {
	case t.Kind() != reflect.Interface:
		return errors.New("the type is no interface")
	case u.Tag == "":
		return errors.New("the tag has no name")
	case len(u.Variants) == 0:
		return errors.New("there are no variants")
	}
	for _, name := range slices.Sorted(maps.Keys(u.Variants)) {
		variant := u.Variants[name]
		if variant != nil && variant.Kind() == reflect.Pointer {
			variant = variant.Elem()
		}
		if variant == nil || variant.Kind() != reflect.Struct {
			return fmt.Errorf("variant %q is no struct, nor a pointer to one", name)
		}
	}
	return nil
}

type plannedUnion struct {
	tag      string
	names    []string // sorted
	variants map[string]*Plan
}

func (m *maker) union(u Union) *plannedUnion {
	planned := &plannedUnion{tag: u.Tag, names: slices.Sorted(maps.Keys(u.Variants)), variants: map[string]*Plan{}}
	for _, name := range planned.names {
		planned.variants[name] = m.plan(u.Variants[name])
	}
	return planned
}

// variantFor returns the variant that a value's tag names, or nil.
func (u *plannedUnion) variantFor(v *jsontree.Value) *Plan {
	tag := v.Get(u.tag)
	if tag == nil || tag.Kind != jsontree.String {
		return nil
	}
	return u.variants[tag.Text]
}

// union describes an interface by its variants. The tags keep the branches
// apart, so anyOf says as much as oneOf, and every provider takes it.
func (d *deriver) union(u *plannedUnion) (*jsonschema.Schema, error) {
	s := &jsonschema.Schema{}
	for _, name := range u.names {
		variant := u.variants[name].target()
		// It is built in place, since elsewhere the same struct has no tag.
		branch, err := d.build(variant)
		if err != nil {
			return nil, err
		}
		if err := addTag(branch, u.tag, name); err != nil {
			return nil, fmt.Errorf("variant %s: %w", variant.typ, err)
		}
		s.AnyOf = append(s.AnyOf, branch)
	}
	return s, nil
}

// addTag makes the tag an object's first property, so that a model chooses
// before it writes the rest. The variant's own field for the tag gives way to it.
func addTag(s *jsonschema.Schema, tag, name string) error {
	if s.Properties == nil {
		return fmt.Errorf("its schema is no object with properties, so it has no place for %q", tag)
	}
	isTag := func(key string) bool { return jsontree.Fold(key) == jsontree.Fold(tag) }
	fixed := &jsonschema.Schema{Type: "string", Enum: []any{name}}
	properties := jsonschema.NewProperties()
	properties.Set(tag, fixed)
	for pair := s.Properties.Oldest(); pair != nil; pair = pair.Next() {
		if !isTag(pair.Key) {
			properties.Set(pair.Key, pair.Value)
			continue
		}
		if !mayHold(pair.Value, name) {
			return fmt.Errorf("its field for %q cannot hold %q", tag, name)
		}
		fixed.Description = pair.Value.Description
	}
	s.Type, s.Properties = "object", properties
	s.Required = append([]string{tag}, slices.DeleteFunc(slices.Clone(s.Required), isTag)...)
	return nil
}

func mayHold(s *jsonschema.Schema, name string) bool {
	isName := func(v any) bool {
		written := write(v)
		return written != nil && written.Kind == jsontree.String && written.Text == name
	}
	isText := typeOf(s) == "" || typeOf(s) == "string"
	return isText && (s.Enum == nil || slices.ContainsFunc(s.Enum, isName))
}

// variant decodes into the type that the value's tag names.
func (d *Decoder) variant(u *plannedUnion, v *jsontree.Value, target reflect.Value) {
	p := u.variantFor(v)
	switch {
	case p != nil:
		value := reflect.New(p.typ).Elem()
		d.decode(p, v, value)
		target.Set(value)
	case v.Kind != jsontree.Object:
		d.refuse("type", "an object", v)
	default:
		f := validators.Failure{Criterion: "enum", Path: jsontree.Segment(u.tag), Received: v.Get(u.tag).Shown()}
		for _, name := range u.names {
			f.Allowed = append(f.Allowed, quote.Value(name))
		}
		d.fail(f)
	}
}
