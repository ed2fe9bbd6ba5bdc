package gotype

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"reflect"
	"strconv"
	"strings"

	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/validators"
)

// The number of digits that always survive a float32 and a float64.
const float32Digits, float64Digits = 6, 15

func scalarWords(t reflect.Type) string {
	switch kind := t.Kind(); {
	case kind == reflect.Bool:
		return "true or false"
	case isFloat(kind) || t == numberType:
		return "a number"
	case kind == reflect.String:
		return "a string"
	}
	return "an integer"
}

func (d *Decoder) scalar(v *jsontree.Value, target reflect.Value) {
	switch kind := target.Kind(); {
	case kind == reflect.String && target.Type() != numberType && v.Kind == jsontree.String,
		kind == reflect.String && target.Type() == numberType && v.Kind == jsontree.Number:
		target.SetString(v.Text)
	case kind == reflect.Bool && v.Kind == jsontree.Bool:
		target.SetBool(v.IsTrue())
	case isFloat(kind) && v.Kind == jsontree.Number:
		target.SetFloat(d.float(v, target.Type().Bits()))
	case isInteger(kind) && v.Kind == jsontree.Number:
		d.integer(v, target)
	default:
		d.refuse("type", scalarWords(target.Type()), v)
	}
}

// digits returns a whole number as encoding/json needs it for an integer.
func (d *Decoder) digits(v *jsontree.Value, unsigned bool) (string, bool) {
	digits, whole := jsontree.Integer(v.Text)
	if digits == "-0" && unsigned {
		digits = "0"
	}
	if digits == v.Text {
		return digits, true
	}
	if !whole || d.Strict {
		d.refuse("type", "an integer written with digits only", v)
		return "", false
	}
	swap(&d.Respelt, v, jsontree.NewNumber(digits))
	d.repaired("integer", v)
	return digits, true
}

// swap notes another value for a number. It makes the map if there is none.
func swap(swaps *map[*jsontree.Value]*jsontree.Value, number, other *jsontree.Value) {
	if *swaps == nil {
		*swaps = map[*jsontree.Value]*jsontree.Value{}
	}
	(*swaps)[number] = other.WithKey(number.Key)
}

// repaired records that a number was respelt.
func (d *Decoder) repaired(kind string, v *jsontree.Value) {
	if len(d.Repairs) < jsontree.MaxRepairs {
		detail := v.Brief() + " read as " + d.Respelt[v].Brief()
		d.Repairs = append(d.Repairs, validators.Repair{Kind: kind, Path: d.path.Pointer(), Detail: detail})
	}
}

func (d *Decoder) integer(v *jsontree.Value, target reflect.Value) {
	digits, ok := d.digits(v, target.CanUint())
	if !ok {
		return
	}
	var err error
	if bits := target.Type().Bits(); target.CanUint() {
		var n uint64
		n, err = strconv.ParseUint(digits, 10, bits)
		target.SetUint(n)
	} else {
		var n int64
		n, err = strconv.ParseInt(digits, 10, bits)
		target.SetInt(n)
	}
	if err == nil {
		return
	}
	if least, greatest := integerRange(target.Type()); digits[0] == '-' {
		d.refuse("minimum", "at least "+least, v)
	} else {
		d.refuse("maximum", "at most "+greatest, v)
	}
}

// held parses a number, and returns what the float holds if that is another number.
func held(v *jsontree.Value, bits int) (f float64, other string, inRange bool) {
	f, err := strconv.ParseFloat(v.Text, bits)
	safeDigits := float32Digits
	if bits == 64 {
		safeDigits = float64Digits
	}
	surelySurvives := len(v.Text) <= safeDigits && !strings.ContainsAny(v.Text, "eE")
	if err != nil || surelySurvives {
		return f, "", err == nil
	}
	other = strconv.FormatFloat(f, 'g', -1, bits)
	if other == v.Text || jsontree.Canonical(json.Number(other)) == jsontree.Canonical(v.Plain()) {
		return f, "", true
	}
	return f, other, f != 0
}

func (d *Decoder) float(v *jsontree.Value, bits int) float64 {
	f, other, inRange := held(v, bits)
	if !inRange {
		d.refuse("type", fmt.Sprintf("a number within the range of a %d-bit float", bits), v)
	} else if other != "" {
		swap(&d.Rounded, v, jsontree.NewNumber(other))
	}
	return f
}

// untyped is the value as encoding/json gives it for an any, except that an
// integer which a float64 would change stays a json.Number.
func (d *Decoder) untyped(v *jsontree.Value) any {
	switch v.Kind {
	case jsontree.Number:
		if len(v.Text) > float64Digits && !strings.ContainsAny(v.Text, ".eE") {
			if f, other, inRange := held(v, 64); other != "" || !inRange || strconv.FormatFloat(f, 'f', 0, 64) != v.Text {
				return json.Number(v.Text)
			}
		}
		return d.float(v, 64)
	case jsontree.Array:
		items := make([]any, len(v.Items))
		for i, item := range v.Items {
			d.path.Push(v, i)
			items[i] = d.untyped(item)
			d.path.Pop()
		}
		return items
	case jsontree.Object:
		members := make(map[string]any, len(v.Items))
		for i, member := range v.Items {
			d.path.Push(v, i)
			members[member.Key] = d.untyped(member)
			d.path.Pop()
		}
		return members
	}
	return v.Plain()
}

func (d *Decoder) bytes(v *jsontree.Value, target reflect.Value) {
	data, err := base64.StdEncoding.DecodeString(v.Text)
	if err != nil {
		d.refuse("contentEncoding", "base64 text", v)
	}
	target.SetBytes(data)
}
