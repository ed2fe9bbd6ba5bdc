package graph

import (
	"math"
	"math/big"
	"slices"
	"strconv"

	"github.com/redraft-go/redraft/internal/jsontree"
)

// Limits are a node's bounds and lists in the form in which a value is held to them.
type Limits struct {
	// These count a string's characters, an array's items, an object's
	// properties, and the items that fit Contains.
	Length, Items, Properties, Contains Span
	Numbers                             []Bound
	// Enum is nil if the keyword is absent.
	Enum *Values
	// AnyOf and OneOf are nil unless the union is long and of that form.
	AnyOf, OneOf *Listing
	// Incomplete means that the node has a bound, or a note that constrains,
	// for which neither it nor its Limits have a field.
	Incomplete bool
}

// Limits returns the node's own limits, without those of its parts.
func (n *Node) Limits() *Limits { return n.summary.limits.get(n.findLimits) }

func (n *Node) findLimits() *Limits {
	l := &Limits{
		Length: n.span("Length"), Items: n.span("Items"), Properties: n.span("Properties"), Contains: n.span("Contains"),
		Numbers: NumberBounds(n.Bounds), AnyOf: newListing(n.AnyOf), OneOf: newListing(n.OneOf),
	}
	if l.Contains.Least == unbounded {
		l.Contains.Least = 1
	}
	if n.Enum != nil {
		l.Enum = newValues(n.Enum)
	}
	l.Incomplete = slices.ContainsFunc(n.Notes, hasNoField)
	for keyword := range n.Bounds {
		l.Incomplete = l.Incomplete || !isBound(keyword)
	}
	return l
}

func hasNoField(note *jsontree.Value) bool {
	hasField := isBound(note.Key) || slices.Contains([]string{"format", "pattern", "uniqueItems"}, note.Key)
	return Keyword{Name: note.Key}.Constrains() && !hasField
}

// A Span is a range of counts, with both its ends. An end that is not given is -1, as in v5.
type Span struct{ Least, Most int }

const unbounded = -1

// Holds reports whether the count is within the span.
func (s Span) Holds(count int) bool {
	return s.Least <= count && (s.Most == unbounded || count <= s.Most)
}

// span reads a pair of keywords, such as minItems and maxItems for "Items".
func (n *Node) span(of string) Span { return Span{n.count("min" + of), n.count("max" + of)} }

func (n *Node) count(keyword string) int {
	literal, ok := n.Bounds[keyword]
	if !ok {
		return unbounded
	}
	count, _ := strconv.ParseFloat(literal, 64) // Too large gives +Inf.
	return int(min(count, math.MaxInt32))
}

// A Bound is a keyword that limits a number.
type Bound struct {
	Keyword, Literal string
	Exact            *big.Rat
	Rounded          float64
}

// NumberBounds parses the keywords that limit a number. It passes over the
// other keywords, and over a literal that is no number.
func NumberBounds(literals map[string]string) []Bound {
	var bounds []Bound
	for _, keyword := range numberBounds {
		if exact, ok := new(big.Rat).SetString(literals[keyword]); ok {
			rounded, _ := exact.Float64()
			bounds = append(bounds, Bound{keyword, literals[keyword], exact, rounded})
		}
	}
	return bounds
}

// Admits reports whether the number keeps to the bound.
func (b Bound) Admits(n *big.Rat) bool {
	if b.Keyword == "multipleOf" {
		return new(big.Rat).Quo(n, b.Exact).IsInt()
	}
	return b.AdmitsOrder(n.Cmp(b.Exact))
}

// AdmitsOrder reports whether a minimum or a maximum admits a number that is
// below it (-1), equal to it (0) or above it (1).
func (b Bound) AdmitsOrder(order int) bool {
	switch b.Keyword {
	case "minimum":
		return order >= 0
	case "exclusiveMinimum":
		return order > 0
	case "maximum":
		return order <= 0
	}
	return order < 0
}
