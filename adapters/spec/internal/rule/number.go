package rule

import (
	"errors"
	"math/big"
	"strconv"
	"strings"

	"github.com/redraft-go/redraft/internal/jsontree"
)

// Every number that a rule meets has one exact form: an int if it is whole and
// fits, else a float64 if that prints as the very number, else a wide.
//
// A float64 stands for the decimal that it prints as, so 0.1 is one tenth. Since
// the form is unique and floats keep their order, the language's own equality,
// indexing, membership and sorting are exact as they are. Only what computes a
// number is replaced, by the functions in exact.go.

// A wide is a number that neither an int nor a float64 can stand for, as "a/b" in lowest terms.
type wide struct{ fraction string }

// mostBits bounds a result, which repeated multiplication would grow without end.
const mostBits = 1 << 14

var errTooLong = errors.New("a number has grown too long to work with")

// exactForm returns the one form of a number.
func exactForm(r *big.Rat) (any, error) {
	if r.Num().BitLen()+r.Denom().BitLen() > mostBits {
		return nil, errTooLong
	}
	if r.IsInt() {
		if whole, err := strconv.Atoi(r.Num().String()); err == nil {
			return whole, nil
		}
		return wide{r.String()}, nil
	}
	nearest, _ := r.Float64()
	if printed, ok := ratOf(nearest); ok && printed.Cmp(r) == 0 {
		return nearest, nil
	}
	return wide{r.String()}, nil
}

// ratOf reports false for what is no number, and for an infinity.
func ratOf(value any) (*big.Rat, bool) {
	switch n := value.(type) {
	case int:
		return big.NewRat(int64(n), 1), true
	case int64: // from a method, such as a time's Unix
		return big.NewRat(n, 1), true
	case float64:
		return new(big.Rat).SetString(strconv.FormatFloat(n, 'g', -1, 64))
	case wide:
		return new(big.Rat).SetString(n.fraction)
	}
	return nil, false
}

// parseNumber reads a JSON number, whose parser bounds its length and its exponent.
func parseNumber(literal string) (any, error) {
	parsed := jsontree.Whole(literal, jsontree.Strict)
	if parsed.Err == nil && parsed.Value.Kind == jsontree.Number {
		if r, ok := new(big.Rat).SetString(parsed.Value.Text); ok {
			return exactForm(r)
		}
	}
	return nil, errors.New("a text is not a plain decimal number")
}

// decimal writes a number in full if it has an end, and else to twelve places.
func decimal(r *big.Rat) string {
	const endlessPlaces = 12
	places, ends := r.FloatPrec()
	if ends {
		return r.FloatString(places)
	}
	return strings.TrimRight(r.FloatString(endlessPlaces), "0") + "…"
}

// valueOf returns a JSON value as the language takes it.
func valueOf(v *jsontree.Value) (any, error) {
	switch v.Kind {
	case jsontree.Number:
		return parseNumber(v.Text)
	case jsontree.Array:
		items := make([]any, len(v.Items))
		for i, item := range v.Items {
			var err error
			items[i], err = valueOf(item)
			if err != nil {
				return nil, err
			}
		}
		return items, nil
	case jsontree.Object:
		members := make(map[string]any, len(v.Items))
		for _, member := range v.Items {
			var err error
			members[member.Key], err = valueOf(member)
			if err != nil {
				return nil, err
			}
		}
		return members, nil
	}
	return v.Plain(), nil
}
