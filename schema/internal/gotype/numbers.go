package gotype

import (
	"math/big"
	"reflect"
	"regexp"

	"github.com/redraft-go/redraft/internal/graph"
	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/schema/internal/explain"
)

// fraction has no leading zero, which math/big would take for octal.
const fraction = `-?(0|[1-9][0-9]*)/[1-9][0-9]*`

// spellsNumber bounds the exponent, since a decimal library expands it to compare.
var spellsNumber = regexp.MustCompile(`^([+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]{1,3})?|` + fraction + `)$`)

// numberIn returns the number that a value spells, in quotes or not, or nil. v may be nil.
func numberIn(v *jsontree.Value) *big.Rat {
	if v == nil {
		return nil
	}
	isSpelt := v.Kind == jsontree.String && len(v.Text) <= jsontree.MaxNumberLength && spellsNumber.MatchString(v.Text)
	if v.Kind != jsontree.Number && !isSpelt {
		return nil
	}
	n, _ := new(big.Rat).SetString(v.Text)
	return n
}

func boundsOf(s subject) []graph.Bound {
	return graph.NumberBounds(map[string]string{
		"minimum": s.Minimum.String(), "exclusiveMinimum": s.ExclusiveMinimum.String(),
		"maximum": s.Maximum.String(), "exclusiveMaximum": s.ExclusiveMaximum.String(),
		"multipleOf": s.MultipleOf.String(),
	})
}

// checkBounds holds a string to its field's bounds, which a schema applies only
// to numbers: "-5" passes any minimum. n is what the string is worth, or nil.
func (d *Decoder) checkBounds(p *Plan, v *jsontree.Value, n *big.Rat) {
	if p.bounds != nil && n == nil {
		d.refuse("type", "a plain number, with no units or separators", v)
		return
	}
	for _, b := range p.bounds {
		if !b.Admits(n) {
			d.refuse(b.Keyword, explain.BoundWords(b.Keyword, b.Literal), v)
		}
	}
}

// checkStored looks at the number that a type has made of v.
func (d *Decoder) checkStored(p *Plan, v *jsontree.Value, target reflect.Value) {
	mayDiffer := p.echoes && !p.isExact
	mayEvade := p.bounds != nil && v.Kind == jsontree.String
	if v.Kind == jsontree.Null || !mayDiffer && !mayEvade {
		return
	}
	given := numberIn(v)
	stored := given
	if p.echoes {
		written := write(target.Addr().Interface())
		stored = numberIn(written)
		if given != nil && !isNear(stored, given) {
			d.refuse("type", "a number within the range of a "+typeName(p.typ), v)
			return
		}
		if v.Kind == jsontree.Number && stored.Cmp(given) != 0 && isNumberLiteral(written.Text) {
			swap(&d.Rounded, v, jsontree.NewNumber(written.Text)) // 0.001 is above 0, but not as cents.
		}
	}
	if mayEvade {
		d.checkBounds(p, v, stored)
	}
}

// isNear tells rounding from an overflow. stored may be nil.
func isNear(stored, given *big.Rat) bool {
	if stored == nil {
		return false
	}
	off := new(big.Rat).Sub(stored, given)
	slack := new(big.Rat).Mul(given, big.NewRat(1, 1_000_000))
	return off.Abs(off).Cmp(big.NewRat(1, 1)) < 0 || off.Cmp(slack.Abs(slack)) < 0
}

func isNumberLiteral(text string) bool {
	startsRight := text != "" && (text[0] == '-' || '0' <= text[0] && text[0] <= '9')
	if !startsRight {
		return false
	}
	parsed := jsontree.Whole(text, jsontree.Strict)
	return parsed.Err == nil && parsed.Value.Kind == jsontree.Number && parsed.Value.Text == text
}

// Unquoted holds the numbers that Unquote has made of strings.
type Unquoted map[*jsontree.Value]bool

// Unquote returns v with 19.99 for each "19.99" that is meant for a decimal or
// its like, so that the schema can judge the number. It is no repair, since that
// is how such a type writes itself. p may be nil.
func (p *Plan) Unquote(v *jsontree.Value, made *Unquoted) *jsontree.Value {
	if p == nil || !p.holdsQuotable {
		return v
	}
	p = p.meantFor(v)
	switch {
	case p == nil:
		return v
	case p.isQuotable && v.Kind == jsontree.String && isNumberLiteral(v.Text):
		number := &jsontree.Value{Kind: jsontree.Number, Key: v.Key, Text: v.Text}
		if !p.takesBare {
			if *made == nil {
				*made = Unquoted{}
			}
			(*made)[number] = true
		}
		return number
	case p.describesItself:
		return v // Its own schema may ask for a string.
	}
	return v.Map(func(_ int, item *jsontree.Value) *jsontree.Value { return p.partFor(v, item).Unquote(item, made) })
}

// inQuotes spells a number for a type that reads only text, such as big.Float.
// The output gets the quotes too, or encoding/json could not decode it.
func (d *Decoder) inQuotes(v *jsontree.Value) *jsontree.Value {
	text := jsontree.NewString(v.Text)
	if !d.Strict {
		swap(&d.Respelt, v, text)
		if !d.Unquoted[v] {
			d.repaired("number_as_text", v)
		}
	}
	return text
}
