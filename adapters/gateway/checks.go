package gateway

import (
	"cmp"
	"context"
	"slices"

	"github.com/redraft-go/redraft/internal/unwrap"
	"github.com/redraft-go/redraft/internal/wire/format"
	"github.com/redraft-go/redraft/middleware/retry"
	"github.com/redraft-go/redraft/schema"
	"github.com/redraft-go/redraft/validators"
)

// withDeclared joins the app's checks with the schema that a request declares, if it declares one.
func withDeclared(checks retry.Checks, request *format.Request, schemas *schemaCache) (retry.Checks, error) {
	if request.Words != nil && !request.Choice.Required {
		return checks.With(validators.OneOf(request.Words...)), nil
	}
	expected := checks.Stated()
	// A declared schema describes text, which a request that requires a call does not get.
	if request.Schema == nil || request.Choice.Required || request.JSONMode && expected != nil {
		return checks, nil
	}
	declared, err := schemas.compile(request.Schema)
	if err != nil {
		return checks, badRequest("The request's output schema cannot be checked: " + err.Error())
	}
	if expected == nil { // the schema goes first, so that the rules see repaired JSON
		checks.Schema = declared
		return checks, nil
	}
	all := checks.All()
	at := slices.IndexFunc(all, func(v validators.Validator) bool {
		_, hasSchema := unwrap.First[*schema.Schema](v)
		return hasSchema
	})
	all[at] = twoSchemas{own: all[at], declared: declared}
	return retry.Checks{After: all}, nil
}

// twoSchemas checks an output for which the app has a schema, and the request
// declares one too. They are often one schema in two spellings.
type twoSchemas struct {
	own      validators.Validator
	declared *schema.Schema
}

// Unwrap shows only the app's schema, which is the one that a mend goes by.
func (t twoSchemas) Unwrap() validators.Validator { return t.own }

func (t twoSchemas) Validate(ctx context.Context, output string) (validators.Verdict, error) {
	verdict, err := t.own.Validate(ctx, output)
	if err != nil {
		return verdict, err
	}
	checked := cmp.Or(verdict.Output, output)
	second, err := t.declared.Validate(ctx, checked)
	if err != nil {
		return verdict, err
	}
	if second.OK() && second.Output != "" && verdict.OK() {
		// The declared schema repaired the output, so the app's checks have not yet seen what would be delivered.
		third, err := t.own.Validate(ctx, second.Output)
		third.Output = cmp.Or(third.Output, second.Output)
		third.Repairs = slices.Concat(verdict.Repairs, second.Repairs, third.Repairs)
		return third, err
	}
	if !second.OK() && checked != output {
		// OpenAI's strict mode requires a null where the app's schema leaves a property out. The
		// model has kept the request's terms if its reply fitted before the app's checks changed it.
		second, err = t.declared.Validate(ctx, output)
	}
	for _, f := range second.Failures {
		isKnown := func(known validators.Failure) bool { return known.Path == f.Path && !known.Advisory }
		if !slices.ContainsFunc(verdict.Failures, isKnown) {
			verdict.Failures = append(slices.Clip(verdict.Failures), f)
		}
	}
	return verdict, err
}
