package validators

import (
	"cmp"
	"context"
	"slices"

	"github.com/redraft-go/redraft/internal/markup"
)

// onAnswer gives a check of text the output without the model's reasoning and
// control tokens, and makes that the repaired output.
func onAnswer(check Func) Func {
	return func(ctx context.Context, output string) (Verdict, error) {
		answer := markup.Answer(output)
		if answer == output {
			return check(ctx, output)
		}
		if answer == "" {
			f := Failure{Criterion: Unreadable, Expected: "an answer", Hint: "End the reasoning, then write the answer."}
			return Verdict{Failures: []Failure{f}}, nil
		}
		verdict, err := check(ctx, answer)
		if err != nil {
			return Verdict{}, err
		}
		verdict.Output = cmp.Or(verdict.Output, answer)
		verdict.Repairs = slices.Concat([]Repair{{Kind: "reasoning"}}, verdict.Repairs)
		return verdict, nil
	}
}
