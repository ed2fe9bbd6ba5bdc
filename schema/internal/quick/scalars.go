package quick

import (
	"cmp"
	"math/big"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/redraft-go/redraft/internal/graph"
	"github.com/redraft-go/redraft/internal/jsontree"
)

const (
	// longestNumber is the longest literal that is compared as a float.
	longestNumber = 100
	// exactSteps prices exact arithmetic.
	exactSteps = 20
)

func (p *Pass) fitsNumber(n *graph.Node, literal string) answer {
	if len(literal) > longestNumber || n.Types&graph.Integer == 0 {
		return unsure
	}
	if n.Types&graph.Fraction == 0 {
		_, whole := jsontree.Integer(literal)
		if !whole {
			return no
		}
	}
	if n.DigitsOnly && strings.ContainsAny(literal, ".eE") {
		return no
	}
	return sure(p.isWithin(n.Limits().Numbers, literal))
}

// isWithin compares floats where it can. Rounding never swaps two numbers, so
// their order is sure unless they round to the same float, as 2^53 and 2^53+1 do.
func (p *Pass) isWithin(bounds []graph.Bound, literal string) bool {
	if len(bounds) == 0 {
		return true
	}
	rounded, _ := strconv.ParseFloat(literal, 64) // Out of range gives an infinity.
	for _, b := range bounds {
		var admits bool
		isOrderSure := rounded != b.Rounded || literal == b.Literal
		if isOrderSure && b.Keyword != "multipleOf" {
			admits = b.AdmitsOrder(cmp.Compare(rounded, b.Rounded))
		} else {
			p.steps -= exactSteps
			exact, _ := new(big.Rat).SetString(literal) // The parser has bounded it.
			admits = b.Admits(exact)
		}
		if !admits {
			return false
		}
	}
	return true
}

func (p *Pass) fitsString(n *graph.Node, text string) answer {
	// A character takes from one to four bytes, so most texts need no counting.
	length := n.Limits().Length
	isSurelyWithin := length.Holds(len(text)) && length.Holds((len(text)+utf8.UTFMax-1)/utf8.UTFMax)
	if isSurelyWithin && n.Pattern == nil && n.Format == "" {
		return yes
	}
	p.steps -= len(text) / bytesPerStep
	switch {
	case !isSurelyWithin && !length.Holds(utf8.RuneCountInString(text)):
		return no
	case n.Pattern != nil && n.Pattern.Linear == nil:
		return unsure // It needs backtracking, whose time v5's session limits.
	case n.Pattern != nil && !n.Pattern.Linear.MatchString(text):
		return no
	}
	hasFormat := p.formats[n.Format]
	return sure(hasFormat == nil || hasFormat(text))
}
