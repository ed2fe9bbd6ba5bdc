package results

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// Totals is a Markdown table of the sums. With a base, it also gives the extra
// tokens that each extra correct answer cost.
func Totals(series []Series, base *Series) string { return table(totals(series, base)) }

// Answers is Totals for strategies that accept or reject an answer. It adds the
// wrong ones that they accepted, with their share of all that they accepted, and
// the output tokens.
func Answers(series []Series, base *Series) string {
	header, rows := totals(series, base)
	for i, s := range series {
		r := s.Sum()
		output := "–" // a peer's answers may not have the count
		if r.OutputTokens > 0 {
			output = whole(r.OutputTokens)
		}
		rows[i] = append(rows[i], withShare(r.Wrong, r.Correct), output)
	}
	return table(append(header, "Wrong, yet accepted", "Output tokens"), rows)
}

// Sureness is a Markdown table of the accepted answers that have no doubt, and of the
// accepted answers' fields. It is empty if no strategy had a doubt.
func Sureness(series []Series) string {
	hasDoubts := false
	var rows [][]string
	for _, s := range series {
		hasDoubts = hasDoubts || slices.ContainsFunc(s.Outcomes, func(o Outcome) bool { return len(o.Doubts) > 0 })
		r := s.Sum()
		f := r.Fields
		rows = append(rows, []string{
			"`" + r.Strategy + "`", whole(r.SureRight), withShare(r.SureWrong, r.SureRight), whole(f.SureRight), withShare(f.SureWrong, f.SureRight),
			withShare(f.DoubtedWrong, f.SureWrong), withShare(f.DoubtedRight, f.SureRight),
		})
	}
	if !hasDoubts {
		return ""
	}
	return table([]string{"Strategy", "Sure and right", "Sure and wrong", "Fields: sure and right", "Sure and wrong", "Wrong and doubted", "Right, yet doubted"}, rows)
}

// withShare writes a count, and its share of itself and the rest together.
func withShare(n, rest int) string {
	if n == 0 {
		return "0"
	}
	return fmt.Sprintf("%s (%.0f%%)", whole(n), 100*float64(n)/float64(n+rest))
}

// Reasks is a Markdown table of what the calls after the first cost in output.
func Reasks(series []Series) string {
	var rows [][]string
	for _, s := range series {
		r := s.Sum()
		if reasks := r.Calls - r.Tasks; reasks > 0 {
			each := float64(r.ReaskOutputTokens) / float64(reasks)
			rows = append(rows, []string{"`" + r.Strategy + "`", whole(reasks), whole(r.ReaskOutputTokens), whole(each)})
		}
	}
	return table([]string{"Strategy", "Re-asks", "Their output tokens", "For each"}, rows)
}

func totals(series []Series, base *Series) (header []string, rows [][]string) {
	header = []string{"Strategy", "Valid", "Correct", "Calls", "Tokens", "Tokens per correct"}
	if base != nil {
		header = append(header, "Extra tokens per extra correct")
	}
	for _, s := range series {
		r := s.Sum()
		row := []string{"`" + r.Strategy + "`", whole(r.Valid), whole(r.Correct), whole(r.Calls), whole(r.Tokens), whole(r.tokensPerCorrect())}
		if base != nil {
			row = append(row, whole(extraCost(r, base.Sum())))
		}
		rows = append(rows, row)
	}
	return header, rows
}

// Comparisons is a Markdown table of subject against each of the others, with
// 95% intervals. Its last column needs a base.
func Comparisons(subject Series, others []Series, base *Series) string {
	header := []string{"`" + subject.Strategy + "` against", "Correct", "Wrong, yet accepted", "Invalid", "Tokens", "Tokens per correct"}
	from := subject
	if base != nil {
		header, from = append(header, "Extra tokens per extra correct"), *base
	}
	var rows [][]string
	for _, other := range others {
		c := Compare(subject, other, from)
		row := []string{
			"`" + other.Strategy + "`",
			difference(c.Correct), difference(c.Wrong),
			ratio(c.Invalid), ratio(c.Tokens), ratio(c.TokensPerCorrect), "–",
		}
		if other.Strategy != from.Strategy {
			row[len(row)-1] = ratio(c.ExtraCost)
		}
		rows = append(rows, row[:len(header)])
	}
	return table(header, rows)
}

func difference(e Estimate) string {
	return fmt.Sprintf("%+.0f (%+.0f to %+.0f)", e.Value, e.Low, e.High)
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
