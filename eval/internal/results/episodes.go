package results

import (
	"fmt"
	"maps"
	"slices"
)

// Episodes is a Markdown table of the sums of an agent's runs, in which a wrong
// outcome is one with a side effect that should not have happened.
func Episodes(series []Series) string {
	var rows [][]string
	for _, s := range series {
		r := s.Sum()
		successes := fmt.Sprintf("%d (%.0f%%)", r.Correct, 100*float64(r.Correct)/float64(r.Tasks))
		rows = append(rows, []string{"`" + r.Strategy + "`", successes, whole(r.Wrong), whole(r.Calls), whole(r.Tokens), whole(r.tokensPerCorrect())})
	}
	return table([]string{"Strategy", "Successes", "Wrong or repeated side effect", "Calls", "Tokens", "Tokens per success"}, rows)
}

// ByKind is a Markdown table of the successes in each group of indexes.
func ByKind(series []Series, kinds map[string][]int) string {
	header := []string{"Failure", "Episodes"}
	for _, s := range series {
		header = append(header, "`"+s.Strategy+"`")
	}
	var rows [][]string
	for _, kind := range slices.Sorted(maps.Keys(kinds)) {
		row := []string{"`" + kind + "`", whole(len(kinds[kind]))}
		for _, s := range series {
			row = append(row, whole(s.Pick(kinds[kind]).Sum().Correct))
		}
		rows = append(rows, row)
	}
	return table(header, rows)
}

// EpisodeComparisons is [Comparisons] with the columns that suit an agent's runs.
func EpisodeComparisons(subject Series, others []Series) string {
	var rows [][]string
	for _, other := range others {
		c := Compare(subject, other, subject)
		rows = append(rows, []string{"`" + other.Strategy + "`", difference(c.Correct), ratio(c.TokensPerCorrect)})
	}
	return table([]string{"`" + subject.Strategy + "` against", "Successes", "Tokens per success"}, rows)
}
