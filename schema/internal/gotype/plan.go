package gotype

import (
	"context"
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/redraft-go/redraft/internal/graph"
	"github.com/redraft-go/redraft/internal/graph/compiled"
	"github.com/redraft-go/redraft/internal/jsontree"
)

type (
	checker        interface{ Validate() error }
	contextChecker interface {
		Validate(ctx context.Context) error
	}
)

var (
	timeType     = reflect.TypeFor[time.Time]()
	durationType = reflect.TypeFor[time.Duration]()
	numberType   = reflect.TypeFor[json.Number]()
	urlType      = reflect.TypeFor[url.URL]()
)

// has reports whether t, or a pointer to it, has the methods of I.
func has[I any](t reflect.Type) bool { return reflect.PointerTo(t).Implements(reflect.TypeFor[I]()) }

// A Plan is what decoding needs to know of a type. It is read-only.
type Plan struct {
	planner            *Planner
	typ                reflect.Type
	fromJSON, fromText bool
	checks             bool
	// describesItself means that a method has a say in its schema.
	describesItself bool
	elem, key       *Plan
	union           *plannedUnion
	fields          []plannedField
	byName, byFold  map[string]*plannedField
	// unsupported says why no JSON decodes into the type.
	unsupported error

	// These are for a type that decodes itself.
	traits
	// readsFields means that its method reads an object with its fields' keys.
	readsFields bool
	// isQuotable means that its schema says number, and that "1.5" is one too.
	isQuotable bool
	// bounds and timeFormat come from a tag, so each such field has its own plan.
	bounds     []graph.Bound
	timeFormat string

	// defaulted are the fields that have a default, or are structs with such fields.
	defaulted []*plannedField
	// holdsQuotable means that isQuotable is set here or anywhere inside, and
	// departs that encoding/json would decode some part otherwise, or not at all.
	holdsQuotable, departs bool
}

type plannedField struct {
	field
	// plan is that of the field's type, and decoding the same with the field's tags.
	plan, decoding *Plan
	// preset is the default, or nil.
	preset        *jsontree.Value
	nullIsDefault bool
	// unfit is a default that is no value of the field, or nil.
	unfit *jsontree.Value
	// mayBeNull means that the field is optional or nullable.
	mayBeNull bool
}

// A Planner makes each type's plan once. Its fields are set before its first
// use, and it is then safe for concurrent use.
type Planner struct {
	// Unions has the variants of interfaces.
	Unions map[reflect.Type]Union
	// Tags reads another library's tags, and may be nil.
	Tags compiled.Tags

	plans sync.Map // reflect.Type to *Plan
}

var plainPlanner Planner

// Of returns the plan of a type. A nil Planner is one with no fields set.
func (pl *Planner) Of(t reflect.Type) *Plan {
	if pl == nil {
		pl = &plainPlanner
	}
	known, ok := pl.plans.Load(t)
	if !ok {
		m := newMaker(pl)
		p := m.plan(t)
		m.settle()
		known, _ = pl.plans.LoadOrStore(t, p)
	}
	return known.(*Plan)
}

// Type is the type that the plan decodes.
func (p *Plan) Type() reflect.Type { return p.typ }

// Departs reports whether encoding/json would decode some part of the type
// otherwise, or not at all: a union, a default, a date.
func (p *Plan) Departs() bool { return p.departs }

// A maker makes the plans of a type and of all inside it.
type maker struct {
	planner *Planner
	made    map[reflect.Type]*Plan
	all     []*Plan
}

func newMaker(pl *Planner) *maker { return &maker{planner: pl, made: map[reflect.Type]*Plan{}} }

func (m *maker) plan(t reflect.Type) *Plan {
	if m.made[t] != nil {
		return m.made[t]
	}
	p := &Plan{
		planner: m.planner, typ: t, checks: has[checker](t) || has[contextChecker](t),
		fromJSON: has[json.Unmarshaler](t), fromText: has[encoding.TextUnmarshaler](t),
		describesItself: has[describer](t) || has[aliased](t) || has[extender](t),
	}
	m.made[t], m.all = p, append(m.all, p)
	kind := t.Kind()
	union, isUnion := m.planner.Unions[t]
	switch {
	case isUnion:
		p.union = m.union(union)
	case t == urlType:
		p.unsupported = errors.New(`encoding/json does not read a url.URL from text; tag it jsonschema:"format=uri", or use a string`)
	case kind == reflect.Struct:
		m.planFields(p)
	case kind == reflect.Pointer && pointsToItself(t):
		p.unsupported = fmt.Errorf("%s points only to pointers", t)
	case kind == reflect.Pointer || kind == reflect.Slice || kind == reflect.Array:
		p.elem = m.plan(t.Elem())
	case kind == reflect.Map:
		p.elem, p.key = m.plan(t.Elem()), m.plan(t.Key())
		if key := t.Key().Kind(); !p.key.fromText && key != reflect.String && !isInteger(key) {
			p.unsupported = fmt.Errorf("JSON has no keys of type %s", t.Key())
		}
	case kind == reflect.Interface && t.NumMethod() > 0:
		p.unsupported = fmt.Errorf("JSON cannot be decoded into %s: declare its variants with schema.WithVariants", t)
	case !isScalar(kind) && kind != reflect.Interface:
		p.unsupported = fmt.Errorf("JSON cannot be decoded into %s", t)
	}
	if p.decodesItself() {
		p.unsupported, p.traits = nil, traitsOf(p)
		p.isQuotable = p.isNumber && p.takesQuoted && !p.describesItself
		written := writeZero(t)
		p.readsFields = p.fromJSON && written != nil && written.Kind == jsontree.Object && readsOwnFields(p, written)
	}
	return p
}

func pointsToItself(t reflect.Type) bool {
	seen := map[reflect.Type]bool{}
	for ; t.Kind() == reflect.Pointer && !seen[t]; t = t.Elem() {
		seen[t] = true
	}
	return seen[t]
}

func (m *maker) planFields(p *Plan) {
	for _, f := range fieldsOf(p.typ) {
		plan := &Plan{typ: f.Type, unsupported: errors.New("it cannot be set through an embedded pointer to an unexported struct")}
		if !f.unreachable {
			plan = m.plan(f.Type)
		}
		if plan.leaf().typ == urlType && !f.unreachable && slices.ContainsFunc(splitTag(f.Tag.Get("jsonschema")), isURIFormat) {
			plan = m.withLeaf(plan, func(url *Plan) { url.unsupported, url.fromText, url.losesNull = nil, true, true })
		}
		p.fields = append(p.fields, plannedField{field: f, plan: plan, decoding: plan})
	}
	p.byName, p.byFold = map[string]*plannedField{}, map[string]*plannedField{}
	for i := len(p.fields) - 1; i >= 0; i-- { // The first field wins a folded name.
		f := &p.fields[i]
		p.byName[f.name], p.byFold[jsontree.Fold(f.name)] = f, f
	}
}

func isURIFormat(part string) bool {
	return slices.Contains([]string{"format=uri", "format=iri"}, strings.TrimSuffix(part, "-reference"))
}

func (p *Plan) decodesItself() bool { return p.fromJSON || p.fromText }

// isOpen reports whether it is known what the parts of the type's JSON are for.
func (p *Plan) isOpen() bool { return !p.decodesItself() || p.readsFields }

// leaf returns the plan behind any pointers, slices, arrays and maps.
func (p *Plan) leaf() *Plan {
	for seen := map[*Plan]bool{}; p.elem != nil && !p.decodesItself() && !seen[p]; p = p.elem {
		seen[p] = true
	}
	return p
}

// meantFor returns the plan that takes v, behind pointers and a union. It is nil for
// an unknown tag, and if p is nil.
func (p *Plan) meantFor(v *jsontree.Value) *Plan {
	if p == nil {
		return nil
	}
	p = p.target()
	if p.union == nil {
		return p
	}
	if variant := p.union.variantFor(v); variant != nil {
		return variant.target()
	}
	return nil
}

// partFor returns the plan that takes an item of a container, or nil.
func (p *Plan) partFor(container, item *jsontree.Value) *Plan {
	if !p.isOpen() {
		return nil
	}
	if p.elem != nil || container.Kind != jsontree.Object {
		return p.elem
	}
	if f := p.fieldFor(item.Key); f != nil {
		return f.decoding
	}
	return nil
}

// fieldFor returns the field of a key in any letter case, or nil.
func (p *Plan) fieldFor(key string) *plannedField {
	if f := p.byName[key]; f != nil {
		return f
	}
	return p.byFold[jsontree.Fold(key)]
}

// HasStruct reports whether the type holds a struct, whose keys encoding/json
// matches in any letter case. p may be nil.
func (p *Plan) HasStruct() bool {
	for seen := map[*Plan]bool{}; p != nil && !seen[p]; p = p.elem {
		seen[p] = true
		if len(p.fields) > 0 || p.union != nil {
			return true
		}
	}
	return false
}

// isBytes reports whether encoding/json writes the type as base64.
func (p *Plan) isBytes() bool {
	return p.typ.Kind() == reflect.Slice && p.elem.typ.Kind() == reflect.Uint8 && !p.elem.writesItself()
}

// target returns the plan behind any pointers.
func (p *Plan) target() *Plan {
	for p.typ.Kind() == reflect.Pointer && p.unsupported == nil {
		p = p.elem
	}
	return p
}

// integerRange returns the least and the greatest value of an integer type.
func integerRange(t reflect.Type) (least, greatest string) {
	if isUnsigned(t.Kind()) {
		return "0", fmt.Sprint(^uint64(0) >> (64 - t.Bits()))
	}
	lowest := int64(-1) << (t.Bits() - 1)
	return fmt.Sprint(lowest), fmt.Sprint(^lowest)
}
