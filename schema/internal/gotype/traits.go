package gotype

import (
	"encoding/json"
	"errors"
	"math/big"
	"net"
	"net/netip"
	"reflect"
	"slices"

	"github.com/redraft-go/redraft/internal/jsontree"
)

// traits are what samples show of a type that decodes itself. They go by
// behaviour and not by name, so they hold for any library and for an app's own types.
type traits struct {
	// isNumber means that the type stands for a number and nothing else, as a
	// decimal does. isWhole narrows that to an integer.
	isNumber, isWhole bool
	// echoes means that it writes back the number that it read, and isExact that
	// it does so with any number of digits.
	echoes, isExact bool
	// takesBare and takesQuoted say in which spelling it reads such a number.
	takesBare, takesQuoted bool
	// takesFractions means that it also reads "1/3".
	takesFractions bool
	// writesNull means that null is one of its values, as for a NullDecimal.
	writesNull bool
	// losesNull means that null would pass for the zero value: 0 for a price.
	losesNull bool
}

const (
	// The 0 after the point tells a number from a version, which would write 12.5.
	sampleDecimal = "12.05"
	sampleInteger = "123456789012345678901234567890123456789012345678901"
	sampleUUID    = `"6ba7b810-9dad-41d1-80b4-00c04fd430c8"`
	sampleDate    = `"2024-02-29"`
	sampleTime    = `"2024-02-29T10:20:30Z"`
)

func traitsOf(p *Plan) traits {
	written := writeZero(p.typ)
	var t traits
	t.writesNull = p.fromJSON && written != nil && written.Kind == jsontree.Null && takes(p.typ, "null")
	isZero := isWorth(written, "0")
	if p.writesItself() && (isZero || t.writesNull) {
		t.findNumber(p.typ)
	}
	t.losesNull = !p.fromJSON || !t.writesNull && (t.isNumber || !p.describesItself && ignoresNull(p))
	return t
}

func (t *traits) findNumber(typ reflect.Type) {
	keeps := func(sample, number string) bool { return isWorth(echo(typ, sample), number) }
	// A type for which 12 is in cents and "12" in dollars is no plain number.
	try := func(number string) bool {
		inQuotes := `"` + number + `"`
		t.takesBare, t.takesQuoted = takes(typ, number), takes(typ, inQuotes)
		takesOne := t.takesBare || t.takesQuoted
		return takesOne && t.takesBare == keeps(number, number) && t.takesQuoted == keeps(inQuotes, number)
	}
	switch {
	case try(sampleDecimal):
		t.echoes = true
		// One that reads more than plain numbers was written to be given them.
		readsMoney := keeps(`"$12.05"`, "12.05") || keeps(`"1,200.05"`, "1200.05") || keeps(`"12,05"`, "12.05")
		t.isNumber = !readsMoney && !echoes(typ, `"x"`)
		t.takesFractions = keeps(`"1/3"`, "1/3")
		long := sampleInteger + "." + sampleInteger
		t.isExact = keeps(long, long) || keeps(`"`+long+`"`, long)
	case try(sampleInteger):
		// One that takes only quotes may be an id, and one that takes hex a hash.
		t.echoes, t.isExact = true, true
		t.isWhole = t.takesBare && !takes(typ, `"0x1f"`)
		t.isNumber = t.isWhole
	}
	if _, isListed := reflect.PointerTo(typ).MethodByName("Enum"); isListed {
		t.isNumber, t.isWhole = false, false // Its list has the spelling that it writes.
	}
}

// ignoresNull reports whether a type has no place for null, and reading it changes nothing.
func ignoresNull(p *Plan) bool {
	t := p.typ
	switch t.Kind() {
	case reflect.Slice, reflect.Map:
		return false
	case reflect.Struct:
		for i := range t.NumField() {
			// A flag can say "none", as Valid does in a NullString. So can a pointer,
			// but a type that meant it so would write its zero as null.
			kind := t.Field(i).Type.Kind()
			canBeNil := kind == reflect.Pointer || kind == reflect.Interface
			if kind == reflect.Bool || canBeNil && !p.writesItself() {
				return false
			}
		}
	}
	value, err := decoded(t, "null")
	return err != nil || reflect.ValueOf(value).Elem().IsZero()
}

// addressWords describes the standard library's addresses, and is empty for any other type.
func addressWords(t reflect.Type) string {
	switch t {
	case reflect.TypeFor[netip.Addr](), reflect.TypeFor[net.IP]():
		return "An IP address."
	case reflect.TypeFor[netip.Prefix]():
		return "An IP network, as address/bits."
	case reflect.TypeFor[netip.AddrPort]():
		return "An IP address and a port, as address:port."
	}
	return ""
}

func writeZero(t reflect.Type) *jsontree.Value { return write(zero(t)) }

// write marshals a value. It gives nil if the value cannot.
func write(value any) *jsontree.Value {
	defer func() { _ = recover() }()
	text, err := json.Marshal(value)
	if err != nil {
		return nil
	}
	return jsontree.Whole(string(text), jsontree.Strict).Value
}

// decoded reads a sample into a new value of the type, and returns a pointer to that.
func decoded(t reflect.Type, sample string) (value any, err error) {
	defer func() {
		if recover() != nil {
			err = errors.New("the method panicked")
		}
	}()
	value = zero(t)
	return value, json.Unmarshal([]byte(sample), value)
}

func read(t reflect.Type, sample string) error {
	_, err := decoded(t, sample)
	return err
}

func readField(p *Plan, f plannedField, sample string) error {
	return read(p.typ, `{"`+f.name+`":`+sample+"}") // A valid name needs no escape.
}

func mismatch(err error) (m *json.UnmarshalTypeError) {
	errors.As(err, &m)
	return m
}

func takes(t reflect.Type, sample string) bool { return read(t, sample) == nil }

func takesAny(t reflect.Type, samples ...string) bool {
	return slices.ContainsFunc(samples, func(sample string) bool { return takes(t, sample) })
}

// echo returns what a type writes after it has read the sample, or nil.
func echo(t reflect.Type, sample string) *jsontree.Value {
	value, err := decoded(t, sample)
	if err != nil {
		return nil
	}
	return write(value)
}

// echoes reports whether a type writes the sample back as it was.
func echoes(t reflect.Type, sample string) bool {
	written := echo(t, sample)
	return written != nil && written.JSON() == sample
}

// isWorth reports whether a value, which may be nil, spells the number.
func isWorth(v *jsontree.Value, number string) bool {
	want, _ := new(big.Rat).SetString(number)
	got := numberIn(v)
	return got != nil && got.Cmp(want) == 0
}
