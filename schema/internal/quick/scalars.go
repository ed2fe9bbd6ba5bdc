package quick

import (
	"math/big"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/redraft-go/redraft/internal/graph"
	"github.com/redraft-go/redraft/internal/jsontree"
)

// longestNumber is the longest literal that is compared as a float.
const longestNumber = 100

// A bound is a minimum or a maximum.
type bound struct {
	literal            string
	limit              float64
	isLower, inclusive bool
}

// admits compares floats. Rounding never swaps two numbers, so their order is
// sure unless they round to the same float, as 2^53 and 2^53+1 do.
func (b bound) admits(literal string, rounded float64) answer {
	switch {
	case rounded != b.limit:
		return sure(rounded > b.limit == b.isLower)
	case literal == b.literal || jsontree.Equal(jsontree.NewNumber(literal), jsontree.NewNumber(b.literal)):
		return sure(b.inclusive)
	}
	return unsure
}

func (p *Pass) fitsNumber(r *rule, literal string) answer {
	if len(literal) > longestNumber || r.types&graph.Integer == 0 {
		return unsure
	}
	if r.types&graph.Fraction == 0 {
		_, whole := jsontree.Integer(literal)
		if !whole {
			return no
		}
	}
	if r.digitsOnly && strings.ContainsAny(literal, ".eE") {
		return no
	}
	fits := yes
	if len(r.bounds) > 0 {
		rounded, err := strconv.ParseFloat(literal, 64)
		if err != nil {
			return unsure
		}
		for _, b := range r.bounds {
			fits = min(fits, b.admits(literal, rounded))
		}
	}
	if r.multipleOf != nil {
		const divisionSteps = 20
		p.steps -= divisionSteps
		exact, ok := new(big.Rat).SetString(literal)
		if !ok {
			return unsure
		}
		fits = min(fits, sure(exact.Quo(exact, r.multipleOf).IsInt()))
	}
	return fits
}

func (p *Pass) fitsString(r *rule, text string) answer {
	// A character takes from one to four bytes, so most texts need no counting.
	isSurelyWithin := r.length.holds(len(text)) && r.length.holds((len(text)+utf8.UTFMax-1)/utf8.UTFMax)
	if isSurelyWithin && r.pattern == nil && r.format == nil {
		return yes
	}
	p.steps -= len(text) / bytesPerStep
	switch {
	case !isSurelyWithin && !r.length.holds(utf8.RuneCountInString(text)):
		return no
	case r.pattern != nil && !r.pattern.MatchString(text):
		return no
	}
	return sure(r.format == nil || r.format(text))
}
