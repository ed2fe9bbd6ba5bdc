package task

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strings"
)

// A Rule ties fields together in a way that JSON Schema cannot. Paths are JSON
// Pointers, in which * stands for every item of an array.
type Rule struct {
	Sum       []string `json:"sum,omitempty"`    // these numbers add up to
	Equals    string   `json:"equals,omitempty"` // this one
	Ascending []string `json:"ascending,omitempty"`
}

func (r Rule) wellFormed() error {
	isSum := len(r.Sum) > 0 && r.Equals != "" && r.Ascending == nil
	isOrder := len(r.Ascending) > 1 && r.Sum == nil && r.Equals == ""
	if !isSum && !isOrder {
		return errors.New(`a rule needs either "sum" and "equals", or two or more paths in "ascending"`)
	}
	return nil
}

// Name is the rule's criterion.
func (r Rule) Name() string {
	if r.Sum != nil {
		return "sum"
	}
	return "order"
}

// A BrokenRule says what is wrong, in the same text for every strategy, and where.
type BrokenRule struct {
	Text    string
	Path    string
	Related []string // the other places, of which any may be the wrong one
}

func (b *BrokenRule) Error() string { return b.Text }

// Check applies the rule to JSON. If that breaks the rule, the error is a *BrokenRule.
func (r Rule) Check(output string) error {
	value, err := decode(output)
	if err != nil {
		return err
	}
	if r.Sum != nil {
		return r.checkSum(value)
	}
	for i, later := range r.Ascending[1:] {
		earlier := r.Ascending[i]
		for _, a := range lookUp(value, earlier) {
			for _, b := range lookUp(value, later) {
				if !less(a.value, b.value) {
					text := fmt.Sprintf("%s (%v) must come before %s (%v)", earlier, a.value, later, b.value)
					return &BrokenRule{Text: text, Path: b.path, Related: []string{a.path}}
				}
			}
		}
	}
	return nil
}

func (r Rule) checkSum(value any) error {
	terms, totals := lookUp(value, r.Sum...), lookUp(value, r.Equals)
	sum, total := add(terms), add(totals)
	if math.Abs(sum-total) <= 1e-6 {
		return nil
	}
	broken := &BrokenRule{Text: fmt.Sprintf("the sum of %s is %.12g, but %s is %.12g", strings.Join(r.Sum, " + "), sum, r.Equals, total)}
	var paths []string
	for _, p := range append(totals, terms...) {
		paths = append(paths, p.path)
	}
	broken.Path, broken.Related = paths[0], paths[1:] // a difference takes at least one number
	return broken
}

func less(a, b any) bool {
	x, xIsNumber := number(a)
	y, yIsNumber := number(b)
	if xIsNumber && yIsNumber {
		return x < y
	}
	return fmt.Sprint(a) < fmt.Sprint(b)
}

func number(value any) (float64, bool) {
	n, _ := value.(json.Number)
	f, err := n.Float64()
	return f, err == nil
}

func add(terms []place) float64 {
	sum := 0.0
	for _, term := range terms {
		n, _ := number(term.value)
		sum += n
	}
	return sum
}
