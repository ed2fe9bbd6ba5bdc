// Package spell finds the name that a misspelt one was meant to be.
package spell

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/internal/text/quote"
)

const (
	// maxComparisons bounds the pairs of letters compared for one reply.
	maxComparisons = 50_000_000
	maxLetters     = 64
)

// A Speller finds the texts that are most like another. Its work is bounded, so
// use a new one for each reply or file.
type Speller struct{ comparisons int }

// letters drops case and punctuation, so that dueDate equals due_date.
func letters(s string) []rune {
	var kept []rune
	for _, r := range s[:min(len(s), 4*maxLetters)] {
		if len(kept) < maxLetters && unicode.In(r, unicode.Letter, unicode.Digit) {
			kept = append(kept, unicode.ToLower(r))
		}
	}
	return kept
}

// unlikeness runs from 0, for the same letters, to 1.
func (s *Speller) unlikeness(a []rune, other string) float64 {
	if s.comparisons > maxComparisons {
		return 1
	}
	b := letters(other)
	s.comparisons += (len(a) + 8) * (len(b) + 8)
	if len(a) > len(b) {
		a, b = b, a
	}
	if len(a) == 0 {
		return 1
	}
	unlike := float64(distance(a, b)) / float64(len(b))
	isShortForm := strings.Contains(string(b), string(a)) || abbreviates(a, b)
	if len(a) >= 3 && isShortForm {
		return unlike * nearEnough
	}
	return unlike
}

// abbreviates reports whether short is long with letters left out, as qty is quantity.
func abbreviates(short, long []rune) bool {
	rest := short
	for _, r := range long {
		if len(rest) > 0 && rest[0] == r {
			rest = rest[1:]
		}
	}
	return len(rest) == 0 && short[0] == long[0]
}

// nearEnough is the unlikeness up to which a name is taken to be misspelt.
const nearEnough = 0.4

// distance counts insertions, deletions, changes and swaps of neighbours.
func distance(a, b []rune) int {
	var rows [3][maxLetters + 1]int
	for j := range len(b) + 1 {
		rows[0][j] = j
	}
	for i := 1; i <= len(a); i++ {
		row, above, twoAbove := &rows[i%3], &rows[(i+2)%3], &rows[(i+1)%3]
		row[0] = i
		for j := 1; j <= len(b); j++ {
			row[j] = min(above[j], row[j-1], above[j-1]) + 1
			isSwap := min(i, j) > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1]
			if a[i-1] == b[j-1] {
				row[j] = min(row[j], above[j-1])
			} else if isSwap {
				row[j] = min(row[j], twoAbove[j-2]+1)
			}
		}
	}
	return rows[len(a)%3][len(b)]
}

// Nearest returns the name that the given one is most likely a slip for.
func (s *Speller) Nearest(given string, names []string) (string, bool) {
	wanted := letters(given)
	best, least := "", math.Inf(1)
	for _, name := range names {
		if unlike := s.unlikeness(wanted, name); unlike < least {
			best, least = name, unlike
		}
	}
	return best, least <= nearEnough
}

// Sorted returns the choices, those most like got first.
func (s *Speller) Sorted(got *jsontree.Value, choices []*jsontree.Value) []*jsontree.Value {
	if s.comparisons > maxComparisons {
		return choices
	}
	wanted := letters(got.Text)
	unlike := make([]float64, len(choices))
	order := make([]int, len(choices))
	for i, choice := range choices {
		order[i] = i
		unlike[i] = s.unlikeness(wanted, choice.Text)
		if got.Kind == jsontree.Number && choice.Kind == jsontree.Number {
			unlike[i] = math.Abs(number(got.Text) - number(choice.Text))
		}
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(cmp.Compare(unlike[a], unlike[b]), a-b) })
	sorted := make([]*jsontree.Value, len(choices))
	for i, from := range order {
		sorted[i] = choices[from]
	}
	return sorted
}

// number is infinite for a literal too large for a float, which sorts it last.
func number(literal string) float64 {
	n, _ := strconv.ParseFloat(literal, 64)
	return n
}

// Suggest ends a person's error message about a wrong name: with the name that
// was probably meant, or else with those that there are.
func Suggest(given string, names []string) string {
	const mostListed = 20
	if meant, ok := new(Speller).Nearest(given, names); ok {
		return "; did you mean " + quote.String(meant) + "?"
	}
	if len(names) == 0 || len(names) > mostListed {
		return ""
	}
	return "; the names here are " + quote.Line(strings.Join(names, ", "))
}
