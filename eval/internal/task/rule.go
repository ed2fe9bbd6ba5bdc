package task

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/redraft-go/redraft/internal/pointer"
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

// Check applies the rule to JSON. Every strategy gets the same error text.
func (r Rule) Check(output string) error {
	value, err := decode(output)
	if err != nil {
		return err
	}
	if r.Sum != nil {
		sum, total := add(value, r.Sum...), add(value, r.Equals)
		if math.Abs(sum-total) > 1e-6 {
			return fmt.Errorf("the sum of %s is %.12g, but %s is %.12g", strings.Join(r.Sum, " + "), sum, r.Equals, total)
		}
		return nil
	}
	for i, later := range r.Ascending[1:] {
		earlier := r.Ascending[i]
		for _, a := range lookUp(value, earlier) {
			for _, b := range lookUp(value, later) {
				if !less(a, b) {
					return fmt.Errorf("%s (%v) must come before %s (%v)", earlier, a, later, b)
				}
			}
		}
	}
	return nil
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

func add(value any, paths ...string) float64 {
	sum := 0.0
	for _, path := range paths {
		for _, term := range lookUp(value, path) {
			n, _ := number(term)
			sum += n
		}
	}
	return sum
}

func lookUp(value any, path string) []any {
	found := []any{value}
	for _, step := range strings.Split(path, "/")[1:] {
		var next []any
		for _, parent := range found {
			switch parent := parent.(type) {
			case map[string]any:
				if child, ok := parent[pointer.Unescape(step)]; ok {
					next = append(next, child)
				}
			case []any:
				for i, child := range parent {
					if step == "*" || step == strconv.Itoa(i) {
						next = append(next, child)
					}
				}
			}
		}
		found = next
	}
	return found
}
