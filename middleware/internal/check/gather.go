package check

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/redraft-go/redraft/internal/graph/compiled"
	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/internal/unwrap"
	"github.com/redraft-go/redraft/schema"
	"github.com/redraft-go/redraft/validators"
)

// inOrder runs the checks up to the first that rejects, and then those that gather allows.
func inOrder(ctx context.Context, checks []validators.Validator, output string) (validators.Verdict, error) {
	var all validators.Verdict
	for i, v := range checks {
		if v == nil {
			continue
		}
		verdict, err := Run(ctx, v, output)
		if err != nil {
			return validators.Verdict{}, err
		}
		all, output = Then(all, verdict), cmp.Or(verdict.Output, output)
		if !verdict.OK() {
			return gather(ctx, soleSchema(v), all, checks[i+1:], output)
		}
	}
	return all, nil
}

// soleSchema returns the schema that v is, or that it wraps alone, or nil.
func soleSchema(v validators.Validator) (sole *schema.Schema) {
	unwrap.Walk(v, func(part validators.Validator) bool {
		sole, _ = part.(*schema.Schema)
		return len(unwrap.Parts(part)) == 1
	})
	return sole
}

// gather adds the failures of the later checks to those of a schema, which may be nil.
//
// A rule may count on the schema's keywords, to the point of putting a matched
// id into a query, so it runs only if they all hold. What the schema then
// rejected is a Validate method's or grounding's, and independent of the rules.
func gather(ctx context.Context, s *schema.Schema, rejected validators.Verdict, later []validators.Validator, output string) (validators.Verdict, error) {
	rejected.Unreached += unwrap.Count(later...)
	if end := slices.IndexFunc(later, isCostly); end >= 0 {
		later = later[:end]
	}
	if len(later) == 0 || HasFinal(rejected) || !keywordsHold(ctx, s, output) {
		return rejected, nil
	}
	more, err := Run(ctx, validators.Sequence(later...), output)
	if errors.As(err, new(panicError)) {
		return rejected, nil // the rule counts on Validate too, and will run once that passes
	}
	if err != nil {
		return validators.Verdict{}, err
	}
	// A number too large for its field is the schema's to report, with its place.
	more.Failures = slices.DeleteFunc(more.Failures, func(f validators.Failure) bool { return f.Criterion == validators.Unreadable })
	more.Unreached = 0 // they are counted already
	return Then(rejected, more), nil
}

func keywordsHold(ctx context.Context, s *schema.Schema, output string) bool {
	parts, value := compiled.Of(s), jsontree.Unambiguous(output)
	return parts != nil && value != nil && parts.Valid(ctx, parts.Graph.Root, value)
}

func isCostly(v validators.Validator) bool {
	_, isCommand := unwrap.First[validators.Command](v)
	_, isCommandPointer := unwrap.First[*validators.Command](v)
	return isCommand || isCommandPointer || unwrap.IsCostly(v)
}
