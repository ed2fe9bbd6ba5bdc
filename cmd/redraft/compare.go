package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"

	"github.com/redraft-go/redraft/cmd/redraft/internal/results"
	"github.com/redraft-go/redraft/internal/text"
	"github.com/redraft-go/redraft/internal/text/quote"
)

func compareCommand() command {
	return command{
		name:      "compare",
		arguments: "[flags] A B",
		summary:   "score two runs by the expected and reviewed values",
		help: `Scores the model's own answers in the folders A and B, on the inputs that both
have answered. An input is scored by a person's decision in either folder, or
else by its expected value, which may give only some fields. For a run in shards,
join its folders with commas. A request that the provider called invalid counts
as rejected, and an input that met any other error is left out.

An input is better or worse by its number of right fields. The exit code is 1 if
B is worse beyond noise (a one-sided sign test, p < 0.05), and 2 if no input can
be scored.`,
		run: runCompare,
	}
}

func runCompare(c *console, args []string) int {
	most := c.flags.Int("most", 20, "most inputs to name of those that got better, and of those that got worse")
	reviewed := c.flags.String("reviewed", "", "the `folder` of an earlier run, whose decisions also count")
	args, code, ok := c.parse(args)
	if !ok {
		return code
	}
	if len(args) != 2 {
		return c.badUsage("it takes two folders; join the shards of one run with commas")
	}
	scores, err := results.Compare(context.Background(), shardsOf(args[0]), shardsOf(args[1]), shardsOf(*reviewed))
	switch {
	case err != nil:
		return c.cannotRun(err)
	case scores.Shared == 0:
		return c.cannotRun(errors.New("the two runs have answered no input in common"))
	case scores.Scored == 0:
		return c.cannotRun(errors.New("no input has a value to score by; give some an expected value, or settle some with redraft review"))
	}
	fmt.Fprintf(c.stdout, "A is %s, with %s answered. B is %s, with %d. They share %d.\n",
		args[0], text.Count(scores.Answered[0], "input"), args[1], scores.Answered[1], scores.Shared)
	fmt.Fprintf(c.stdout, "Scored: %d, by %d reviewed and %d expected values.\n\n", scores.Scored, scores.Reviewed, scores.Scored-scores.Reviewed)
	printScores(c.stdout, scores)
	printChanges(c.stdout, "Better in B", scores.Better, *most)
	printChanges(c.stdout, "Worse in B", scores.Worse, *most)

	const noise = 0.05
	better, worse := len(scores.Better), len(scores.Worse)
	chance := results.Chance(max(better, worse), min(better, worse))
	verdict, code := "B differs from A by no more than noise", exitOK
	switch {
	case chance < noise && worse > better:
		verdict, code = "B is worse than A", exitFailed
	case chance < noise:
		verdict = "B is better than A"
	}
	fmt.Fprintf(c.stdout, "\n%s: %d better, %d worse (p = %.2g).\n", verdict, better, worse, chance)
	return code
}

// shardsOf cuts an argument at its commas, unless they are in the name of one folder.
func shardsOf(arg string) []string {
	if _, err := os.Stat(arg); err == nil {
		return []string{arg}
	}
	return distinct(strings.FieldsFunc(arg, func(r rune) bool { return r == ',' }))
}

func printScores(w io.Writer, s *results.Comparison) {
	table := tabwriter.NewWriter(w, 0, 0, 3, ' ', 0)
	shares := func(name string, parts, wholes [2]int) {
		fmt.Fprintf(table, "%s\t%s\t%s\n", name, share(parts[0], wholes[0]), share(parts[1], wholes[1]))
	}
	scored := [2]int{s.Scored, s.Scored}
	fmt.Fprint(table, "\tA\tB\n")
	shares("correct", s.Correct, scored)
	shares("rejected", s.Rejected, scored)
	shares("sure, but wrong", s.SureAndWrong, s.Sure)
	fmt.Fprintf(table, "tokens\t%d\t%d\n", s.Tokens[0], s.Tokens[1])
	for _, field := range s.Fields {
		shares(fieldName(field.Path)+" right", field.Right, [2]int{field.Scored, field.Scored})
	}
	_ = table.Flush() // nothing is left to tell of a failed write
}

func share(part, whole int) string {
	return fmt.Sprintf("%d of %d (%.1f%%)", part, whole, 100*float64(part)/float64(max(whole, 1)))
}

func fieldName(path string) string { return quote.Line(cmp.Or(path, "the answer")) }

func printChanges(w io.Writer, title string, changes []results.Change, most int) {
	if len(changes) > 0 {
		fmt.Fprintf(w, "\n%s:\n", title)
	}
	for i, change := range changes {
		if i >= most {
			fmt.Fprintf(w, "  and %d more, which -most shows\n", len(changes)-i)
			return
		}
		fmt.Fprintf(w, "  %s: %s\n", quote.Line(change.Name), fieldName(strings.Join(change.Paths, ", ")))
	}
}
