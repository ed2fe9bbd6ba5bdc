package results

import (
	"fmt"
	"math"
	"strings"
)

// Totals is a Markdown table of the sums. With a base, it also gives the extra
// tokens that each extra correct answer cost.
func Totals(series []Series, base *Series) string {
	header := []string{"Strategy", "Valid", "Correct", "Calls", "Tokens", "Tokens per correct"}
	if base != nil {
		header = append(header, "Extra tokens per extra correct")
	}
	var rows [][]string
	for _, s := range series {
		r := s.Sum()
		row := []string{"`" + r.Strategy + "`", whole(r.Valid), whole(r.Correct), whole(r.Calls), whole(r.Tokens), whole(r.tokensPerCorrect())}
		if base != nil {
			row = append(row, whole(extraCost(r, base.Sum())))
		}
		rows = append(rows, row)
	}
	return table(header, rows)
}

// Comparisons is a Markdown table of subject against each of the others, with
// 95% intervals. Its last column needs a base.
func Comparisons(subject Series, others []Series, base *Series) string {
	header := []string{"`" + subject.Strategy + "` against", "Correct", "Invalid", "Tokens", "Tokens per correct"}
	from := subject
	if base != nil {
		header, from = append(header, "Extra tokens per extra correct"), *base
	}
	var rows [][]string
	for _, other := range others {
		c := Compare(subject, other, from)
		row := []string{
			"`" + other.Strategy + "`",
			fmt.Sprintf("%+.0f (%+.0f to %+.0f)", c.Correct.Value, c.Correct.Low, c.Correct.High),
			ratio(c.Invalid), ratio(c.Tokens), ratio(c.TokensPerCorrect), "–",
		}
		if other.Strategy != from.Strategy {
			row[5] = ratio(c.ExtraCost)
		}
		rows = append(rows, row[:len(header)])
	}
	return table(header, rows)
}

func ratio(e Estimate) string {
	if math.IsNaN(e.Value) {
		return "–"
	}
	return strings.ReplaceAll(fmt.Sprintf("%.2f× (%.2f to %.2f)", e.Value, e.Low, e.High), "+Inf", "∞")
}

// whole rounds a number and groups its digits.
func whole[T int | float64](n T) string {
	if math.IsInf(float64(n), 0) || math.IsNaN(float64(n)) {
		return "–"
	}
	digits := fmt.Sprintf("%.0f", float64(n))
	for i := len(digits) - 3; i > 0 && digits[i-1] != '-'; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

func table(header []string, rows [][]string) string {
	text := "| " + strings.Join(header, " | ") + " |\n|---" + strings.Repeat("|--:", len(header)-1) + "|\n"
	for _, row := range rows {
		text += "| " + strings.Join(row, " | ") + " |\n"
	}
	return text
}
