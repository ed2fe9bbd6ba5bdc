package gotype

import (
	"encoding"
	"encoding/json"
	"errors"
	"math/big"
	"net/url"
	"reflect"
	"strings"
	"time"

	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/internal/text/quote"
	"github.com/redraft-go/redraft/validators"
)

// custom hands the value to the type's own UnmarshalJSON or UnmarshalText.
func (d *Decoder) custom(p *Plan, v *jsontree.Value, target reflect.Value) {
	given := d.spelling(p, v)
	if given == nil {
		return
	}
	if p.readsFields {
		undecoded := d.undecoded
		d.inspect(p, v)
		if d.undecoded > undecoded {
			return
		}
		given = d.WithDefaults(p, v, 0)
	}
	err := unmarshal(given, target)
	if err != nil && p.readsFields {
		// The method may leave its fields to encoding/json, which knows no dates.
		if respelt := forMethod(p, given); respelt != given {
			target.SetZero()
			err = unmarshal(respelt, target)
		}
	}
	if err != nil {
		d.undecodable(p, v, err)
		return
	}
	d.checkStored(p, v, target)
}

// spelling returns a value as the type's method reads it, or refuses it and returns nil.
func (d *Decoder) spelling(p *Plan, v *jsontree.Value) *jsontree.Value {
	switch isText := v.Kind == jsontree.String; {
	case p.isWhole && v.Kind == jsontree.Number:
		if digits, ok := d.digits(v, false); ok {
			return jsontree.NewNumber(digits)
		}
	case p.isNumber && v.Kind == jsontree.Number && !p.takesBare:
		return d.inQuotes(v)
	case p.isNumber && isText && numberIn(v) == nil:
		d.refuse("type", "a plain number, with no units or separators", v) // The method may take NaN.
	case !p.fromJSON && !isText:
		d.refuse("type", "a string", v)
	default:
		return p.asTimestamp(v)
	}
	return nil
}

// asTimestamp completes a date or a time of day as time.Parse would.
func (p *Plan) asTimestamp(v *jsontree.Value) *jsontree.Value {
	switch {
	case p.timeFormat == "" || v.Kind != jsontree.String:
	case p.timeFormat == "date" && len(v.Text) == len(time.DateOnly):
		return jsontree.NewString(v.Text + "T00:00:00Z").WithKey(v.Key)
	case p.timeFormat == "time" && !strings.Contains(v.Text, "T"):
		return jsontree.NewString("0000-01-01T" + v.Text).WithKey(v.Key)
	}
	return v
}

func unmarshal(v *jsontree.Value, target reflect.Value) error {
	switch receiver := target.Addr().Interface().(type) {
	case *url.URL:
		return receiver.UnmarshalBinary([]byte(v.Text))
	case *big.Float:
		// Left alone it keeps 64 bits, which is 19 digits. A digit takes less than 4.
		const digitsKept, bitsPerDigit = 19, 4
		if len(v.Text) > digitsKept {
			receiver.SetPrec(uint(bitsPerDigit * len(v.Text)))
		}
		return receiver.UnmarshalText([]byte(v.Text))
	case json.Unmarshaler:
		return receiver.UnmarshalJSON([]byte(v.Source()))
	case encoding.TextUnmarshaler:
		return receiver.UnmarshalText([]byte(v.Text))
	}
	return errors.ErrUnsupported
}

// undecodable words the error of a type's own method.
func (d *Decoder) undecodable(p *Plan, v *jsontree.Value, err error) {
	var worded *validators.Failure
	switch {
	case errors.As(err, &worded) && worded != nil:
		f := *worded
		if f.Criterion == "" {
			f.Criterion = "decode"
		}
		d.fail(f)
	case p.timeFormat == "date":
		d.refuse("format", "a real date as YYYY-MM-DD", v)
	case p.timeFormat == "time":
		d.refuse("format", "a time as hh:mm:ssZ, with a capital Z and seconds below 60", v)
	case p.typ == timeType:
		d.refuse("format", "a date and time as YYYY-MM-DDThh:mm:ssZ (RFC 3339), with a capital T and Z and seconds below 60", v)
	default:
		const maxReason = 160
		d.fail(validators.Failure{
			Criterion: "decode", Expected: strings.TrimSpace("a valid " + typeName(p.typ)), Received: v.Shown(),
			Hint: "The reason: " + quote.String(quote.Clip(err.Error(), maxReason)),
		})
	}
}

// inspect holds the strings inside a struct that decodes itself to their fields' bounds.
func (d *Decoder) inspect(p *Plan, v *jsontree.Value) {
	p = p.meantFor(v)
	if p == nil {
		return
	}
	if v.Kind == jsontree.String && p.bounds != nil {
		d.checkBounds(p, v, numberIn(v))
	}
	for i, item := range v.Items {
		d.path.Push(v, i)
		d.inspect(p.partFor(v, item), item)
		d.path.Pop()
	}
}

// forMethod spells the dates and decimals inside a value as their types write them.
func forMethod(p *Plan, v *jsontree.Value) *jsontree.Value {
	p = p.meantFor(v)
	switch {
	case p == nil:
		return v
	case p.isNumber && p.takesQuoted && v.Kind == jsontree.Number:
		return jsontree.NewString(v.Text).WithKey(v.Key)
	case !v.IsContainer():
		return p.asTimestamp(v)
	}
	return v.Map(func(_ int, item *jsontree.Value) *jsontree.Value { return forMethod(p.partFor(v, item), item) })
}
