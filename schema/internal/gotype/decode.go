package gotype

import (
	"context"
	"fmt"
	"reflect"
	"slices"

	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/schema/internal/explain"
	"github.com/redraft-go/redraft/validators"
)

const maxFailures = 100

// A Decoder fills one Go value from JSON that a schema has judged. Unlike
// encoding/json it drops and zeroes nothing in silence, and says where it fails.
type Decoder struct {
	// Strict refuses 3.0 for an integer, which encoding/json cannot decode.
	Strict bool
	// Foreign means that the schema was not derived from the type, so a null
	// that it allows may have no place in the Go value.
	Foreign bool
	// Standings has the parts that failed the schema. Their faults are known, so
	// they are only searched for parts that passed. It is nil for a valid value.
	Standings map[*jsontree.Value]explain.Standing
	// Unquoted has the numbers that the reply gave as strings.
	Unquoted Unquoted
	// NoChecks leaves out the Validate methods and the planner's Tags.
	NoChecks bool

	Failures []validators.Failure
	Repairs  []validators.Repair
	// Respelt maps the numbers that Repairs speaks of to their new spelling.
	Respelt map[*jsontree.Value]*jsontree.Value
	// Rounded maps each number that a float cannot hold to what it holds instead.
	Rounded map[*jsontree.Value]*jsontree.Value

	// growing marks a value that is only for show. It gets no failures and no defaults.
	growing bool

	ctx  context.Context
	path jsontree.Path
	// undecoded counts the parts that the Go value lacks, and rejections the
	// failures that are not advisory.
	undecoded, rejections int
	// skipped has the failed containers of which no part was decoded.
	skipped map[*jsontree.Value]bool
	err     error
}

// Decode fills the addressable target. An error means that the type cannot be
// decoded, or that one of its methods broke.
func (d *Decoder) Decode(ctx context.Context, p *Plan, v *jsontree.Value, target reflect.Value) error {
	return d.run(ctx, p, func() {
		d.decode(p, v, target)
		if p.planner.Tags != nil && !d.NoChecks && d.err == nil && d.rejections < maxFailures {
			d.checkTags(p, v, target)
		}
	})
}

func (d *Decoder) run(ctx context.Context, p *Plan, work func()) (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("decoding %s panicked: %v", p.typ, r)
		}
	}()
	d.ctx, d.path = ctx, make(jsontree.Path, 0, 4)
	work()
	return d.err
}

// fail reports a part that does not decode.
func (d *Decoder) fail(f validators.Failure) {
	d.undecoded++
	d.report(f)
}

// report keeps a failure whose paths start at the current part.
func (d *Decoder) report(f validators.Failure) {
	// Advice must not use up the room of the failure that rejects the value.
	isFull := d.rejections >= maxFailures || f.Advisory && len(d.Failures) >= maxFailures
	if isFull || d.growing {
		return
	}
	if !f.Advisory {
		d.rejections++
	}
	here := d.path.Pointer()
	f.Path = here + f.Path
	f.Related = slices.Clone(f.Related)
	for i, path := range f.Related {
		f.Related[i] = here + path
	}
	d.Failures = append(d.Failures, f)
}

func (d *Decoder) refuse(criterion, expected string, v *jsontree.Value) {
	d.fail(validators.Failure{Criterion: criterion, Expected: expected, Received: v.Shown()})
}

func (d *Decoder) decode(p *Plan, v *jsontree.Value, target reflect.Value) {
	if d.err != nil || d.rejections >= maxFailures {
		return
	}
	undecoded, reported := d.undecoded, len(d.Failures)
	if d.Standings[v] != explain.Passed {
		d.undecoded++
		if !p.holdsPartsOf(v) {
			d.skip(v)
			return
		}
	}
	kind := p.typ.Kind()
	readsNull := p.fromJSON && p.typ != timeType
	switch {
	case p.unsupported != nil:
		d.err = fmt.Errorf("decoding into %s: %w", p.typ, p.unsupported)
	case v.Kind == jsontree.Null && readsNull && p.losesNull:
		d.refuse("type", "a value other than null", v)
	case v.Kind == jsontree.Null && !readsNull:
		isCollection := kind == reflect.Slice || kind == reflect.Map
		canBeNil := isCollection || kind == reflect.Pointer || kind == reflect.Interface
		if d.Foreign && !canBeNil {
			d.refuse("type", "a value other than null", v)
		}
		if !isCollection {
			return // There is no value to check.
		}
	case p.fromJSON || p.fromText:
		d.custom(p, v, target)
	case kind == reflect.Pointer:
		target.Set(reflect.New(p.elem.typ))
		d.decode(p.elem, v, target.Elem())
	case p.union != nil:
		d.variant(p.union, v, target)
	case kind == reflect.Interface:
		target.Set(reflect.ValueOf(d.untyped(v)))
	case kind == reflect.Struct:
		d.object(p, v, target)
	case kind == reflect.Map:
		d.entries(p, v, target)
	case kind == reflect.Slice || kind == reflect.Array:
		d.array(p, v, target)
	default:
		d.scalar(v, target)
	}
	isWhole := d.undecoded == undecoded && d.err == nil && d.rejections < maxFailures
	if p.checks && !d.NoChecks && isWhole && target.CanInterface() {
		d.check(v, target, d.Failures[reported:])
	}
}

func (d *Decoder) skip(v *jsontree.Value) {
	if d.skipped == nil {
		d.skipped = map[*jsontree.Value]bool{}
	}
	d.skipped[v] = true
}

// holdsPartsOf reports whether the type takes a container apart, item by item.
func (p *Plan) holdsPartsOf(v *jsontree.Value) bool {
	p = p.meantFor(v)
	if p == nil || p.decodesItself() {
		return false
	}
	switch p.typ.Kind() {
	case reflect.Struct, reflect.Map:
		return v.Kind == jsontree.Object
	case reflect.Slice:
		return v.Kind == jsontree.Array
	case reflect.Array:
		return v.Kind == jsontree.Array && len(v.Items) == p.typ.Len()
	}
	return false
}

func (d *Decoder) object(p *Plan, v *jsontree.Value, target reflect.Value) {
	if v.Kind != jsontree.Object {
		d.refuse("type", "an object", v)
		return
	}
	var folded map[*plannedField]*jsontree.Value
	for i, member := range v.Items {
		if d.Standings[member] == explain.Stray {
			continue
		}
		f := p.byName[member.Key]
		d.path.Push(v, i)
		if f == nil {
			if folded == nil {
				folded = map[*plannedField]*jsontree.Value{}
			}
			f = d.foldedField(p, v, member, folded)
		}
		if f != nil && !d.isUnsaid(f, member) {
			d.field(f, member, target)
		}
		d.path.Pop()
	}
	if !d.growing {
		d.defaults(p, v, target)
	}
}

// foldedField finds the field of a key in another letter case, unless a second key fills it.
func (d *Decoder) foldedField(p *Plan, object, member *jsontree.Value, folded map[*plannedField]*jsontree.Value) *plannedField {
	f := p.byFold[jsontree.Fold(member.Key)]
	if f == nil {
		return nil
	}
	if folded[f] == nil {
		folded[f] = object.Get(f.name)
		if folded[f] == nil {
			folded[f] = member
			return f
		}
	}
	if !jsontree.Equal(folded[f], member) {
		d.fail(explain.Conflict(jsontree.Conflict{First: folded[f], Second: member}))
	}
	return nil
}

// in returns the field of a struct, and makes the embedded structs on the way.
func (f *plannedField) in(target reflect.Value) reflect.Value {
	for _, i := range f.Index {
		if f.unreachable {
			break
		}
		if target.Kind() == reflect.Pointer {
			if target.IsNil() {
				target.Set(reflect.New(target.Type().Elem()))
			}
			target = target.Elem()
		}
		target = target.Field(i)
	}
	return target
}

func (d *Decoder) field(f *plannedField, v *jsontree.Value, target reflect.Value) {
	target = f.in(target)
	if v.Kind == jsontree.Null && f.mayBeNull && f.decoding.losesNull && !d.Foreign && d.Standings[v] == explain.Passed {
		return // Here the zero value does say that there is none.
	}
	isQuoted := f.quoted && v.Kind != jsontree.Null && !f.plan.target().writesItself()
	if isQuoted && d.Standings[v] == explain.Passed {
		inner := jsontree.Whole(v.Text, jsontree.Strict).Value
		if v.Kind != jsontree.String || inner == nil || !isExact(inner, v.Text, f.plan.target().typ.Kind()) {
			d.refuse("type", "a string that holds "+scalarWords(f.plan.target().typ), v)
			return
		}
		v = inner
	}
	d.decode(f.decoding, v, target)
}

// isExact reports whether encoding/json would take the text under the option "string".
func isExact(inner *jsontree.Value, text string, kind reflect.Kind) bool {
	switch inner.Kind {
	case jsontree.String:
		return text[0] == '"' && text[len(text)-1] == '"'
	case jsontree.Bool:
		return inner.Text == text
	case jsontree.Number:
		digits, _ := jsontree.Integer(text)
		fitsKind := digits == text || !isInteger(kind)
		return inner.Text == text && fitsKind
	}
	return false
}

func (d *Decoder) entries(p *Plan, v *jsontree.Value, target reflect.Value) {
	if v.Kind != jsontree.Object {
		d.refuse("type", "an object", v)
		return
	}
	target.Set(reflect.MakeMapWithSize(p.typ, len(v.Items)))
	key, elem := reflect.New(p.key.typ).Elem(), reflect.New(p.elem.typ).Elem()
	for i, member := range v.Items {
		if d.Standings[member] == explain.Stray {
			continue
		}
		undecoded, size := d.undecoded, target.Len()
		key.SetZero()
		elem.SetZero()
		d.path.Push(v, i)
		d.mapKey(p.key, member.Key, key)
		d.decode(p.elem, member, elem)
		target.SetMapIndex(key, elem)
		if d.undecoded == undecoded && target.Len() == size {
			d.refuse("duplicate_key", "this key only once, in any spelling", jsontree.NewString(member.Key))
		}
		d.path.Pop()
	}
}

func (d *Decoder) mapKey(p *Plan, name string, key reflect.Value) {
	undecoded := d.undecoded
	v := jsontree.NewString(name)
	switch parsed := jsontree.Prefix(name, 0, jsontree.Strict).Value; {
	case p.fromText:
		d.custom(p, v, key)
	case key.Kind() == reflect.String:
		key.SetString(name)
	case parsed != nil && parsed.Kind == jsontree.Number && isExact(parsed, name, key.Kind()):
		d.scalar(parsed, key)
	default:
		d.refuse("propertyNames", "an integer as the key", v)
	}
	if p.checks && !d.NoChecks && d.undecoded == undecoded && d.err == nil {
		d.check(v, key, nil)
	}
}

func (d *Decoder) array(p *Plan, v *jsontree.Value, target reflect.Value) {
	switch isSlice := target.Kind() == reflect.Slice; {
	case isSlice && v.Kind == jsontree.String && p.elem.typ.Kind() == reflect.Uint8:
		d.bytes(v, target)
		return
	case v.Kind != jsontree.Array:
		d.refuse("type", "an array", v)
		return
	case isSlice && len(v.Items) == 0:
		target.Set(reflect.MakeSlice(p.typ, 0, 0))
	case isSlice: // This allocates once, and MakeSlice twice.
		target.SetZero()
		target.Grow(len(v.Items))
		target.SetLen(len(v.Items))
		target.SetCap(len(v.Items))
	case target.Len() != len(v.Items):
		d.refuse("items", fmt.Sprintf("exactly %d items", target.Len()), v)
		return
	}
	for i, item := range v.Items {
		if d.Standings[item] == explain.Stray {
			continue
		}
		d.path.Push(v, i)
		d.decode(p.elem, item, target.Index(i))
		d.path.Pop()
	}
}
