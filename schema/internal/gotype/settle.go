package gotype

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
)

// settle adds to new plans what their fields' tags mean for decoding. The tags
// are read by the deriver, so that the schema and the decoder cannot disagree.
func (m *maker) settle() {
	structs := slices.DeleteFunc(slices.Clone(m.all), func(p *Plan) bool { return p.fields == nil })
	for _, p := range structs {
		for i := range p.fields {
			m.settleField(p, &p.fields[i])
		}
	}
	m.sumUp()
	for _, p := range structs {
		for i := range p.fields {
			f := &p.fields[i]
			if f.preset != nil && !m.hasValidDefault(p, f) {
				f.unfit, f.preset, f.nullIsDefault = f.preset, nil, false
			}
		}
	}
	m.sumUp()
}

func (m *maker) settleField(owner *Plan, f *plannedField) {
	leaf, own := f.plan.leaf(), f.plan.target()
	mayHaveDefault := strings.Contains(string(f.Tag), "default=") || own.describesItself
	if f.hidden || !owner.isOpen() || !mayHaveDefault && !leaf.decodesItself() && !owner.fromJSON {
		return
	}
	// Whatever goes wrong here goes wrong in Derive too, which reports it.
	defer func() { _ = recover() }()
	t, err := newDeriver(m.planner, nil, true).tagged(owner, *f, newParent())
	if err != nil {
		return
	}
	if preset := cmp.Or(t.Default, t.Extras["default"]); preset != nil {
		f.preset = write(preset)
	}
	f.nullIsDefault = f.preset != nil && !t.required && !t.saysNullable
	f.mayBeNull = !t.required || t.nullable || admits(t.Schema, "null")
	switch {
	case t.isOverridden:
		f.decoding = m.plan(reflect.TypeFor[any]())
	case leaf.decodesItself():
		f.decoding = m.withLeaf(f.plan, func(p *Plan) { p.adopt(t.leaf()) })
	}
}

// adopt fits the plan of a type that decodes itself to the schema that it has in one field.
func (p *Plan) adopt(s subject) {
	p.bounds = boundsOf(s)
	takesNumbers := admits(s.Schema, "number") || admits(s.Schema, "integer")
	p.isQuotable = p.isNumber && p.takesQuoted && takesNumbers && (p.takesFractions || !admits(s.Schema, "string"))
	if s.Format == "date" || s.Format == "time" {
		needsBoth := takes(p.typ, sampleTime) && !takesAny(p.typ, sampleDate, `"10:20:30Z"`)
		if needsBoth {
			p.timeFormat = s.Format
		}
	}
}

// withLeaf returns a copy of a plan in which the plan of its leaf is changed.
func (m *maker) withLeaf(p *Plan, change func(*Plan)) *Plan {
	copied := *p
	m.all = append(m.all, &copied)
	if p == p.leaf() {
		change(&copied)
	} else {
		copied.elem = m.withLeaf(p.elem, change)
	}
	return &copied
}

// sumUp notes in each plan what lies anywhere inside it. Types may be
// recursive, so it goes round until nothing is new.
func (m *maker) sumUp() {
	for _, p := range m.all {
		p.defaulted = nil
	}
	for isNew := true; isNew; {
		isNew = false
		for _, p := range slices.Backward(m.all) {
			isNew = p.sumUp() || isNew
		}
	}
}

func (p *Plan) sumUp() (isNew bool) {
	var defaulted []*plannedField
	parts := []*Plan{p.elem}
	for i := 0; i < len(p.fields) && p.isOpen(); i++ {
		f := &p.fields[i]
		parts = append(parts, f.decoding)
		holdsDefaults := f.decoding.defaulted != nil && !f.decoding.decodesItself()
		if f.preset != nil || holdsDefaults && !f.hidden && !f.unreachable {
			defaulted = append(defaulted, f)
		}
	}
	if p.union != nil {
		for _, variant := range p.union.variants {
			parts = append(parts, variant)
		}
	}
	quotable := p.isQuotable
	departs := p.union != nil || defaulted != nil || p.timeFormat != "" || p.typ == urlType || p.isNumber && !p.takesBare
	for _, part := range parts {
		if part != nil {
			quotable, departs = quotable || part.holdsQuotable, departs || part.departs
		}
	}
	isNew = quotable != p.holdsQuotable || departs != p.departs || len(defaulted) != len(p.defaulted)
	p.holdsQuotable, p.departs, p.defaulted = quotable, departs, defaulted
	return isNew
}
