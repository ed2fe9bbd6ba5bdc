package gotype

import (
	"context"
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"net/url"
	"reflect"
	"sync"
	"time"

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
	bigIntType   = reflect.TypeFor[big.Int]()
	urlType      = reflect.TypeFor[url.URL]()
)

// has reports whether t, or a pointer to it, has the methods of I.
func has[I any](t reflect.Type) bool { return reflect.PointerTo(t).Implements(reflect.TypeFor[I]()) }

// A Plan is what decoding needs to know of a type. It is read-only.
type Plan struct {
	typ                reflect.Type
	fromJSON, fromText bool
	checks             bool
	elem, key          *Plan
	fields             []plannedField
	byName, byFold     map[string]*plannedField
	// unsupported says why no JSON decodes into the type.
	unsupported error
}

type plannedField struct {
	field
	plan *Plan
}

var plans sync.Map // reflect.Type to *Plan

// PlanOf returns the plan of a type, which is made once.
func PlanOf(t reflect.Type) *Plan {
	known, ok := plans.Load(t)
	if !ok {
		known, _ = plans.LoadOrStore(t, makePlan(t, map[reflect.Type]*Plan{}))
	}
	return known.(*Plan)
}

// Type is the type that the plan decodes.
func (p *Plan) Type() reflect.Type { return p.typ }

func makePlan(t reflect.Type, made map[reflect.Type]*Plan) *Plan {
	if made[t] != nil {
		return made[t]
	}
	p := &Plan{typ: t, checks: has[checker](t) || has[contextChecker](t), fromJSON: has[json.Unmarshaler](t), fromText: has[encoding.TextUnmarshaler](t)}
	made[t] = p
	kind := t.Kind()
	isAny := kind == reflect.Interface && t.NumMethod() == 0
	switch {
	case t == urlType:
		p.unsupported = errors.New("encoding/json does not read a url.URL from text; use a string with format=uri")
	case kind == reflect.Struct:
		p.planFields(made)
	case kind == reflect.Pointer && pointsToItself(t):
		p.unsupported = fmt.Errorf("%s points only to pointers", t)
	case kind == reflect.Pointer || kind == reflect.Slice || kind == reflect.Array:
		p.elem = makePlan(t.Elem(), made)
	case kind == reflect.Map:
		p.elem, p.key = makePlan(t.Elem(), made), makePlan(t.Key(), made)
		if key := t.Key().Kind(); !p.key.fromText && key != reflect.String && !isInteger(key) {
			p.unsupported = fmt.Errorf("JSON has no keys of type %s", t.Key())
		}
	case !isScalar(kind) && !isAny:
		p.unsupported = fmt.Errorf("JSON cannot be decoded into %s", t)
	}
	if p.fromJSON || p.fromText {
		p.unsupported = nil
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

func (p *Plan) planFields(made map[reflect.Type]*Plan) {
	for _, f := range fieldsOf(p.typ) {
		plan := &Plan{typ: f.Type, unsupported: errors.New("it cannot be set through an embedded pointer to an unexported struct")}
		if !f.unreachable {
			plan = makePlan(f.Type, made)
		}
		p.fields = append(p.fields, plannedField{f, plan})
	}
	p.byName, p.byFold = map[string]*plannedField{}, map[string]*plannedField{}
	for i := len(p.fields) - 1; i >= 0; i-- { // The first field wins a folded name.
		f := &p.fields[i]
		p.byName[f.name], p.byFold[jsontree.Fold(f.name)] = f, f
	}
}

// HasStruct reports whether the type holds a struct, whose keys encoding/json
// matches in any letter case. p may be nil.
func (p *Plan) HasStruct() bool {
	for seen := map[*Plan]bool{}; p != nil && !seen[p]; p = p.elem {
		seen[p] = true
		if len(p.fields) > 0 {
			return true
		}
	}
	return false
}

// isBytes reports whether encoding/json writes the type as base64.
func (p *Plan) isBytes() bool {
	return p.typ.Kind() == reflect.Slice && p.elem.typ.Kind() == reflect.Uint8 &&
		!has[json.Marshaler](p.elem.typ) && !has[encoding.TextMarshaler](p.elem.typ)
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
