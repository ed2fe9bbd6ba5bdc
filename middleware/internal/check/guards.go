package check

import (
	"context"
	"slices"
	"strings"
	"unicode"

	"github.com/redraft-go/redraft/internal/markup"
	"github.com/redraft-go/redraft/internal/unwrap"
	"github.com/redraft-go/redraft/validators"
)

// Guards returns the Final checks. An earlier failure may have kept them from running.
func (c Chain) Guards() []validators.Validator {
	var guards []validators.Validator
	for v := range c.Each {
		guards = append(guards, unwrap.Guards(v)...)
	}
	return guards
}

// Beside runs the guards on the text beside a tool call or an answer, which reaches the caller too.
//
// That text is no answer, so only what a guard forbids counts, and not what it demands
// of an answer, such as JSON or a least length. A demand is known by its failing the
// empty text in the same way. A costly guard is not asked twice, so all its failures count.
func (c Chain) Beside(ctx context.Context, text string) (validators.Verdict, error) {
	var all validators.Verdict
	if strings.TrimSpace(text) == "" {
		return all, nil
	}
	guards := c.Guards()
	if len(guards) > 0 { // The caller gets this text as it came, so no guard may skip its reasoning.
		text = markup.Unmarked(text)
	}
	for _, guard := range guards {
		verdict, err := Run(ctx, guard, text)
		var demands validators.Verdict
		if err == nil && !verdict.OK() && !isCostly(guard) {
			demands, err = Run(ctx, guard, "")
		}
		if err != nil {
			return validators.Verdict{}, err
		}
		for _, f := range verdict.Failures {
			isDemand := slices.ContainsFunc(demands.Failures, func(demand validators.Failure) bool { return gist(demand) == gist(f) })
			if !isDemand && f.Criterion != validators.Unreadable {
				all.Failures = append(all.Failures, f)
			}
		}
	}
	return all, nil
}

// gist is what a failure asks for, without the figures by which one text misses that.
func gist(f validators.Failure) string {
	if f.Expected != "" {
		return f.Criterion + ": " + f.Expected
	}
	return f.Criterion + ": " + strings.Join(strings.FieldsFunc(f.Hint, unicode.IsDigit), "")
}
