package rule

import (
	"errors"
	"fmt"
	"math/big"
	"reflect"
	"slices"

	"github.com/expr-lang/expr/builtin"
	"github.com/expr-lang/expr/vm/runtime"
)

// A function takes the place of an operator or a builtin.
type function struct {
	// least and most bound the number of arguments. A most of 0 sets no bound.
	least, most int
	call        func(args ...any) (any, error)
}

// negation is the name of the minus sign with one operand.
const negation = "negate"

// exactFunctions returns the replacements, by the operator or the builtin's name.
func exactFunctions() map[string]function {
	return map[string]function{
		"+":      arithmetic(always((*big.Rat).Add), runtime.Add),
		"-":      arithmetic(always((*big.Rat).Sub), runtime.Subtract),
		"*":      arithmetic(always((*big.Rat).Mul), runtime.Multiply),
		"/":      arithmetic(divide, nil),
		"%":      arithmetic(remainder, nil),
		"**":     arithmetic(power, nil),
		"^":      arithmetic(power, nil),
		"<":      comparison(func(order int) bool { return order < 0 }, runtime.Less),
		"<=":     comparison(func(order int) bool { return order <= 0 }, runtime.LessOrEqual),
		">":      comparison(func(order int) bool { return order > 0 }, runtime.More),
		">=":     comparison(func(order int) bool { return order >= 0 }, runtime.MoreOrEqual),
		negation: ofOne(func(r *big.Rat) *big.Rat { return r.Neg(r) }),
		"abs":    ofOne(func(r *big.Rat) *big.Rat { return r.Abs(r) }),
		"floor":  ofOne(floor),
		"ceil":   ofOne(func(r *big.Rat) *big.Rat { return r.Neg(floor(r.Neg(r))) }),
		"round":  {1, 2, round},
		"int":    ofText(ofOne(truncate)),
		"float":  ofText(ofOne(func(r *big.Rat) *big.Rat { return r })),
		"string": {1, 1, toText},
		"sum":    ofMany(sum),
		"mean":   ofSome(mean),
		"median": ofSome(median),
		"min":    ofSome(func(rs []*big.Rat) (*big.Rat, error) { return slices.MinFunc(rs, (*big.Rat).Cmp), nil }),
		"max":    ofSome(func(rs []*big.Rat) (*big.Rat, error) { return slices.MaxFunc(rs, (*big.Rat).Cmp), nil }),
	}
}

var (
	errNoNumber     = errors.New("a value that it computes with is not a number")
	errDivideByZero = errors.New("it divides by zero")
	errEmptyList    = errors.New("a list is empty")
)

// arithmetic leaves what are not two numbers, such as texts and dates, to other, which may be nil.
func arithmetic(exact func(a, b *big.Rat) (*big.Rat, error), other func(a, b any) any) function {
	return function{2, 2, func(args ...any) (any, error) {
		a, aIsNumber := ratOf(args[0])
		b, bIsNumber := ratOf(args[1])
		switch {
		case aIsNumber && bIsNumber:
			return formOf(exact(a, b))
		case other != nil:
			return other(args[0], args[1]), nil
		}
		return nil, errNoNumber
	}}
}

func formOf(r *big.Rat, err error) (any, error) {
	if err != nil {
		return nil, err
	}
	return exactForm(r)
}

func always(operation func(z, a, b *big.Rat) *big.Rat) func(a, b *big.Rat) (*big.Rat, error) {
	return func(a, b *big.Rat) (*big.Rat, error) { return operation(new(big.Rat), a, b), nil }
}

func divide(a, b *big.Rat) (*big.Rat, error) {
	if b.Sign() == 0 {
		return nil, errDivideByZero
	}
	return new(big.Rat).Quo(a, b), nil
}

// remainder has the sign of a, as in Go.
func remainder(a, b *big.Rat) (*big.Rat, error) {
	times, err := divide(a, b)
	if err != nil {
		return nil, err
	}
	whole := truncate(times)
	return whole.Sub(a, whole.Mul(whole, b)), nil
}

func power(base, exponent *big.Rat) (*big.Rat, error) {
	if !exponent.IsInt() {
		return nil, errors.New("a power is exact only with a whole exponent")
	}
	times := new(big.Int).Abs(exponent.Num())
	baseBits := int64(base.Num().BitLen() + base.Denom().BitLen())
	if times.Cmp(big.NewInt(mostBits/baseBits)) > 0 {
		return nil, errTooLong
	}
	result := new(big.Rat).SetFrac(new(big.Int).Exp(base.Num(), times, nil), new(big.Int).Exp(base.Denom(), times, nil))
	if exponent.Sign() < 0 {
		return divide(big.NewRat(1, 1), result)
	}
	return result, nil
}

func comparison(holds func(order int) bool, other func(a, b any) bool) function {
	return function{2, 2, func(args ...any) (any, error) {
		a, aIsNumber := ratOf(args[0])
		b, bIsNumber := ratOf(args[1])
		if aIsNumber && bIsNumber {
			return holds(a.Cmp(b)), nil
		}
		return other(args[0], args[1]), nil
	}}
}

// ofOne makes a function of one number. compute may change its argument.
func ofOne(compute func(*big.Rat) *big.Rat) function {
	return function{1, 1, func(args ...any) (any, error) {
		r, ok := ratOf(args[0])
		if !ok {
			return nil, errNoNumber
		}
		return exactForm(compute(r))
	}}
}

// ofText lets a function of one number also take it as a text, as money is often sent.
func ofText(f function) function {
	return function{1, 1, func(args ...any) (any, error) {
		literal, isText := args[0].(string)
		if !isText {
			return f.call(args[0])
		}
		number, err := parseNumber(literal)
		if err != nil {
			return nil, err
		}
		return f.call(number)
	}}
}

func toText(args ...any) (any, error) {
	if r, ok := ratOf(args[0]); ok {
		return decimal(r), nil
	}
	return builtin.String(args[0]), nil
}

func floor(r *big.Rat) *big.Rat { return new(big.Rat).SetInt(new(big.Int).Div(r.Num(), r.Denom())) }

func truncate(r *big.Rat) *big.Rat { return new(big.Rat).SetInt(new(big.Int).Quo(r.Num(), r.Denom())) }

// round takes a half away from zero, to a whole number or to so many places.
func round(args ...any) (any, error) {
	const mostPlaces = 100
	r, isNumber := ratOf(args[0])
	if !isNumber {
		return nil, errNoNumber
	}
	places, isWhole := 0, true
	if len(args) > 1 {
		places, isWhole = args[1].(int)
	}
	if !isWhole || places < 0 || places > mostPlaces {
		return nil, fmt.Errorf("round takes from 0 to %d places", mostPlaces)
	}
	r.SetString(r.FloatString(places))
	return exactForm(r)
}

// ofMany makes a function of several numbers, or of lists of them.
func ofMany(compute func([]*big.Rat) (*big.Rat, error)) function {
	return function{1, 0, func(args ...any) (any, error) {
		numbers, err := flatten(nil, args)
		if err != nil {
			return nil, err
		}
		return formOf(compute(numbers))
	}}
}

func flatten(numbers []*big.Rat, value any) ([]*big.Rat, error) {
	if r, ok := ratOf(value); ok {
		return append(numbers, r), nil
	}
	list := reflect.ValueOf(value) // a range is a []int, and most other lists are []any
	if list.Kind() != reflect.Slice {
		return nil, errNoNumber
	}
	for i := range list.Len() {
		var err error
		numbers, err = flatten(numbers, list.Index(i).Interface())
		if err != nil {
			return nil, err
		}
	}
	return numbers, nil
}

// ofSome is ofMany for a function that needs at least one number.
func ofSome(compute func([]*big.Rat) (*big.Rat, error)) function {
	return ofMany(func(numbers []*big.Rat) (*big.Rat, error) {
		if len(numbers) == 0 {
			return nil, errEmptyList
		}
		return compute(numbers)
	})
}

func sum(numbers []*big.Rat) (*big.Rat, error) {
	total := new(big.Rat)
	for _, r := range numbers {
		total.Add(total, r)
		if total.Denom().BitLen() > mostBits {
			return nil, errTooLong
		}
	}
	return total, nil
}

func mean(numbers []*big.Rat) (*big.Rat, error) {
	total, err := sum(numbers)
	if err != nil {
		return nil, err
	}
	return divide(total, big.NewRat(int64(len(numbers)), 1))
}

func median(numbers []*big.Rat) (*big.Rat, error) {
	slices.SortFunc(numbers, (*big.Rat).Cmp)
	return mean(numbers[(len(numbers)-1)/2 : len(numbers)/2+1])
}
