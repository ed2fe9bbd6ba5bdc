package middleware

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"

	"github.com/tmc/langchaingo/tools"

	"github.com/redraft-go/redraft/internal/graph/compiled"
	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/internal/option"
	"github.com/redraft-go/redraft/middleware/internal/check"
	"github.com/redraft-go/redraft/middleware/problem"
	"github.com/redraft-go/redraft/middleware/retry"
	"github.com/redraft-go/redraft/schema"
	"github.com/redraft-go/redraft/validators"
)

// NewTool makes a wrapped tool of a function. Arguments that miss In's schema
// never reach fn, and come back as invalid_input with field errors. An In of
// type string takes the input as plain text. An Out of type string is the result
// as it stands, and any other is written as JSON.
func NewTool[In, Out any](name, description string, fn func(context.Context, In) (Out, error), opts ...ToolOption) tools.Tool {
	options := option.ListOf(opts).Require(fn != nil, "NewTool: the function is nil")
	f := function[In]{name: name, description: description, schema: retry.Config{}.With(options).Checks.Schema}
	plainText := reflect.TypeFor[In]() == reflect.TypeFor[string]()
	if f.schema == nil && !plainText {
		var err error
		if f.schema, err = schema.For[In](); err != nil {
			options = options.Require(false, fmt.Sprintf("NewTool %q: %v", name, err))
		} else {
			options = options.With(option.ListOf([]SchemaOption{WithSchema(f.schema)})...)
		}
	}
	f.run = func(ctx context.Context, in In) (string, error) {
		out, err := fn(ctx, in)
		if problem.From(err) != nil {
			return "", err
		}
		return resultText(out)
	}
	return newTool(f, options)
}

func resultText[Out any](out Out) (string, error) {
	if text, ok := any(out).(string); ok {
		return text, nil
	}
	data, err := jsontree.Marshal(out)
	if err != nil {
		p := problem.New(problem.Internal, "The tool ran, but its result could not be written as JSON.", "")
		p.Cause = err
		return "", p
	}
	return string(data), nil
}

// An invocation runs a tool on an input that has passed its checks.
type invocation func(context.Context) (string, error)

// A typedTool decodes its input while that is checked, and not again to run.
type typedTool interface {
	prepare(ctx context.Context, checks check.Chain, input string) (checkedInput, error)
}

type function[In any] struct {
	name, description string
	schema            *schema.Schema // nil if In is plain text
	run               func(context.Context, In) (string, error)
}

func (f function[In]) Name() string        { return f.name }
func (f function[In]) Description() string { return f.description }

// Call decodes anew. A retry comes this way, since the attempt before it may have changed its value.
func (f function[In]) Call(ctx context.Context, input string) (string, error) {
	if f.schema == nil {
		var in In
		reflect.ValueOf(&in).Elem().SetString(input)
		return f.run(ctx, in)
	}
	in, verdict, err := schema.Decode[In](ctx, f.schema, input)
	if err == nil && !verdict.OK() {
		err = inputProblem(check.MaskExcerpts(verdict, input))
	}
	if err != nil {
		return "", problem.NothingRan(err)
	}
	return f.run(ctx, in)
}

// prepare runs the checks, among which the function's own schema stands.
func (f function[In]) prepare(ctx context.Context, checks check.Chain, input string) (checkedInput, error) {
	all := checks.All()
	at := slices.IndexFunc(all, func(v validators.Validator) bool {
		s, ok := v.(*schema.Schema)
		return ok && s == f.schema
	})
	if at < 0 {
		return preparePlain(ctx, f, checks, input)
	}
	result, err := check.Decode[In](ctx, check.Chain{Before: all[:at], Schema: f.schema, After: all[at+1:]}, input)
	in := checkedInput{text: cmp.Or(result.Output, input), verdict: result.Verdict}
	if err == nil && result.OK() { // a gate must see the defaults, which the value has and the text lacks
		in.text = compiled.Of(f.schema).WithDefaults(in.text, reflect.TypeFor[In]())
	}
	in.run = func(ctx context.Context) (string, error) { return f.run(ctx, result.Value) }
	return in, err
}

func calling(t tools.Tool, input string) invocation {
	return func(ctx context.Context) (string, error) { return t.Call(ctx, input) }
}
