package gotype

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/invopop/jsonschema"

	"github.com/redraft-go/redraft/internal/jsontree"
)

// maxInlined is the size, in schemas, from which named structs go into $defs.
// Below it only recursive types do, since models follow an inline schema best.
const maxInlined = 2000

var errTooLarge = errors.New("the schema is too large to inline")

// invopop's own walk disagrees with encoding/json on embedded structs, custom
// decoding and null, and overflows the stack on some types. So the deriver
// walks the Plan, and builds invopop's schemas, which keeps its methods working.
type deriver struct {
	// root is nil for a deriver that is only asked about one field.
	root *Plan
	// others plans the types that methods name.
	others *maker
	share  bool
	size   int
	open   map[*Plan]bool
	names  map[*Plan]string
	defs   jsonschema.Definitions
	fields []string // the way to the current field, for errors
}

// Derive returns the schema of a type.
func Derive(p *Plan) (document *jsontree.Value, err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("a method of the type panicked: %v", r)
		}
	}()
	// A caller who asks for a *T wants a T, and would not expect nil.
	if p.target().typ.Kind() == reflect.Struct {
		p = p.target()
	}
	document, err = derive(p, false)
	if errors.Is(err, errTooLarge) {
		return derive(p, true)
	}
	return document, err
}

func newDeriver(pl *Planner, root *Plan, share bool) *deriver {
	return &deriver{
		root: root, others: newMaker(pl), share: share,
		open: map[*Plan]bool{}, names: map[*Plan]string{}, defs: jsonschema.Definitions{},
	}
}

func derive(p *Plan, share bool) (*jsontree.Value, error) {
	d := newDeriver(p.planner, p, share)
	s, err := d.schema(p)
	if err != nil {
		if len(d.fields) > 0 {
			err = fmt.Errorf("field %s: %w", strings.Join(d.fields, "."), err)
		}
		return nil, err
	}
	// A reply of null is no answer, and would pass for "there are none".
	switch {
	case !p.isCollection():
	case p.typ.Kind() == reflect.Map:
		// As a list, it leaves a tool's map under the one argument that callers have stored.
		setExtra(s, "type", []string{"object"})
	default:
		setTypes(s, typeOf(s))
	}
	return d.document(s)
}

// isCollection reports whether the type is a slice or a map with a schema of our making.
func (p *Plan) isCollection() bool {
	kind := p.typ.Kind()
	return (kind == reflect.Slice || kind == reflect.Map) && !p.decodesItself() && !has[describer](p.typ) && !has[aliased](p.typ)
}

// document writes a schema with the definitions that it needs.
func (d *deriver) document(s *jsonschema.Schema) (*jsontree.Value, error) {
	if s.Definitions == nil {
		s.Definitions = jsonschema.Definitions{}
	}
	maps.Copy(s.Definitions, d.defs)
	if len(s.Definitions) == 0 {
		s.Definitions = nil
	}
	text, err := json.Marshal(s)
	if err != nil {
		return nil, err
	}
	parsed := jsontree.Whole(string(text), jsontree.Document)
	if parsed.Err != nil {
		return nil, fmt.Errorf("expected %s", parsed.Err.Expected)
	}
	if parsed.Value.IsTrue() {
		return jsontree.NewObject(), nil
	}
	return tidy(parsed.Value), nil
}

// tidy puts each type keyword first and $defs last.
func tidy(v *jsontree.Value) *jsontree.Value {
	v = v.Map(func(_ int, item *jsontree.Value) *jsontree.Value { return tidy(item) })
	rank := func(member *jsontree.Value) int {
		namesTypes := member.Kind == jsontree.String || member.Kind == jsontree.Array // unlike a property called type
		if member.Key == "type" && namesTypes {
			return -1
		}
		if member.Key == "$defs" {
			return 1
		}
		return 0
	}
	if v.Kind == jsontree.Object {
		slices.SortStableFunc(v.Items, func(a, b *jsontree.Value) int { return rank(a) - rank(b) })
	}
	return v
}

// schema returns a schema that the caller may change.
func (d *deriver) schema(p *Plan) (*jsonschema.Schema, error) {
	d.size++
	if d.size > maxInlined && !d.share {
		return nil, errTooLarge
	}
	containsItself := d.open[p] && (p.typ.Name() != "" || p.union != nil)
	if containsItself || d.names[p] != "" {
		return d.reference(p), nil
	}
	d.open[p] = true
	s, err := d.build(p)
	d.open[p] = false
	if err != nil || p == d.root {
		return s, err
	}
	isShared := d.share && (s.Properties != nil && p.typ.Name() != "" || p.union != nil)
	if d.names[p] != "" || isShared {
		reference := d.reference(p)
		d.defs[d.names[p]] = s
		return reference, nil
	}
	return s, nil
}

var notInName = regexp.MustCompile(`(?:[^\[\],*]*[./]|[^\pL\pN_])+`)

func (d *deriver) reference(p *Plan) *jsonschema.Schema {
	switch {
	case p == d.root && p.isCollection():
		return orNull(&jsonschema.Schema{Ref: "#"}) // Only the root itself cannot be null.
	case p == d.root:
		return &jsonschema.Schema{Ref: "#"}
	}
	if d.names[p] == "" {
		base := cmp.Or(strings.Trim(notInName.ReplaceAllString(p.typ.Name(), "_"), "_"), "Union")
		name := base
		for n := 2; d.defs[name] != nil; n++ {
			name = fmt.Sprint(base, n)
		}
		d.names[p], d.defs[name] = name, &jsonschema.Schema{}
	}
	return &jsonschema.Schema{Ref: "#/$defs/" + d.names[p]}
}

func (d *deriver) build(p *Plan) (*jsonschema.Schema, error) {
	if p.unsupported != nil {
		return nil, unsupportedError{p.unsupported}
	}
	s, err := d.declared(p)
	if s != nil || err != nil {
		return s, err
	}
	if p.decodesItself() {
		s, err = d.custom(p)
	} else {
		s, err = d.plain(p)
	}
	if err != nil {
		return nil, err
	}
	return s, extend(p, s)
}

// plain describes a type by its kind.
func (d *deriver) plain(p *Plan) (*jsonschema.Schema, error) {
	switch kind := p.typ.Kind(); {
	case p.typ == numberType:
		return &jsonschema.Schema{Type: "number"}, nil
	case p.typ == durationType:
		return &jsonschema.Schema{Type: "integer", Description: "In nanoseconds: one second is 1000000000."}, nil
	case isInteger(kind):
		return integer(p.typ), nil
	case p.union != nil:
		return d.union(p.union)
	case kind == reflect.Interface:
		return &jsonschema.Schema{}, nil
	case isFloat(kind):
		return &jsonschema.Schema{Type: "number"}, nil
	case kind == reflect.Bool:
		return &jsonschema.Schema{Type: "boolean"}, nil
	case kind == reflect.String:
		return &jsonschema.Schema{Type: "string"}, nil
	case kind == reflect.Struct:
		return d.object(p)
	case p.isBytes():
		return orNull(&jsonschema.Schema{Type: "string", ContentEncoding: "base64"}), nil
	}
	elem, err := d.schema(p.elem)
	if err != nil {
		return nil, err
	}
	switch p.typ.Kind() {
	case reflect.Pointer:
		return orNull(elem), nil
	case reflect.Slice:
		return orNull(&jsonschema.Schema{Type: "array", Items: elem}), nil
	case reflect.Array:
		length := uint64(p.typ.Len())
		return &jsonschema.Schema{Type: "array", Items: elem, MinItems: &length, MaxItems: &length}, nil
	}
	names, err := keyNames(p.key)
	return orNull(&jsonschema.Schema{Type: "object", AdditionalProperties: elem, PropertyNames: names}), err
}

// integer states the range where a model could pass it. The decoder holds 64-bit types to theirs.
func integer(t reflect.Type) *jsonschema.Schema {
	s := &jsonschema.Schema{Type: "integer"}
	least, greatest := integerRange(t)
	if t.Bits() < 64 || least == "0" {
		s.Minimum = json.Number(least)
	}
	if t.Bits() < 64 {
		s.Maximum = json.Number(greatest)
	}
	return s
}

const (
	signedPattern   = `^-?(0|[1-9][0-9]*)$`
	unsignedPattern = `^(0|[1-9][0-9]*)$`
)

func keyNames(key *Plan) (*jsonschema.Schema, error) {
	switch kind := key.typ.Kind(); {
	case isSigned(kind) && !key.fromText:
		return &jsonschema.Schema{Pattern: signedPattern}, nil
	case isUnsigned(kind) && !key.fromText:
		return &jsonschema.Schema{Pattern: unsignedPattern}, nil
	}
	values, err := enumOf(key.typ)
	if values == nil {
		return nil, err
	}
	return &jsonschema.Schema{Enum: values}, nil
}

// typeOf returns the one type of a schema besides null, or nothing.
func typeOf(s *jsonschema.Schema) string {
	if types, ok := s.Extras["type"].([]string); ok && len(types) == 2 && types[1] == "null" {
		return types[0]
	}
	return s.Type
}

// admits reports whether a schema's type keyword names the type.
func admits(s *jsonschema.Schema, name string) bool {
	types, _ := s.Extras["type"].([]string)
	return s.Type == name || slices.Contains(types, name)
}

func setTypes(s *jsonschema.Schema, names ...string) {
	s.Type = ""
	delete(s.Extras, "type")
	if len(names) == 1 {
		s.Type = names[0]
	} else {
		setExtra(s, "type", names)
	}
}

// orNull also admits null, with a list of types where it can.
func orNull(s *jsonschema.Schema) *jsonschema.Schema {
	combined := s.Ref != "" || s.Const != nil || s.Not != nil || s.If != nil || len(s.AllOf)+len(s.AnyOf)+len(s.OneOf) > 0
	endsInNull := len(s.AnyOf) > 0 && s.AnyOf[len(s.AnyOf)-1].Type == "null"
	switch {
	case combined && !endsInNull:
		return &jsonschema.Schema{AnyOf: []*jsonschema.Schema{s, {Type: "null"}}}
	case combined:
		return s
	case s.Type != "" && s.Type != "null":
		setTypes(s, s.Type, "null")
	}
	if types, ok := s.Extras["type"].([]string); ok && !slices.Contains(types, "null") {
		s.Extras["type"] = append(types, "null")
	}
	if s.Enum != nil && !slices.ContainsFunc(s.Enum, func(v any) bool { return v == nil }) {
		s.Enum = append(slices.Clip(s.Enum), nil)
	}
	return s
}

func setExtra(s *jsonschema.Schema, keyword string, v any) {
	if s.Extras == nil {
		s.Extras = map[string]any{}
	}
	s.Extras[keyword] = v
}

// object describes a struct. One that decodes itself may have fields that
// encoding/json could not fill, and those take any value.
func (d *deriver) object(p *Plan) (*jsonschema.Schema, error) {
	s := &jsonschema.Schema{Type: "object", Properties: jsonschema.NewProperties(), AdditionalProperties: jsonschema.FalseSchema}
	outer := len(d.fields)
	for _, f := range p.fields {
		if f.hidden {
			continue
		}
		d.fields = append(d.fields, f.Name)
		property, err := d.property(p, f, s)
		if p.fromJSON && errors.As(err, new(unsupportedError)) {
			f.plan = d.others.plan(reflect.TypeFor[any]())
			property, err = d.property(p, f, s)
		}
		if err != nil {
			return nil, err
		}
		if f.unfit != nil && f.optional { // The caller would get a zero in its place.
			return nil, fmt.Errorf("its default, %s, is no value of it: correct the default, or say it in the description", f.unfit.JSON())
		}
		s.Properties.Set(f.name, property)
		d.fields = d.fields[:outer]
	}
	return s, nil
}

type unsupportedError struct{ error }
