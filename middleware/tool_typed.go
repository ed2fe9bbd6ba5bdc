package middleware

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"

	"github.com/tmc/langchaingo/tools"

	"github.com/redraft-go/redraft/middleware/problem"
	"github.com/redraft-go/redraft/schema"
)

// NewTool makes a wrapped tool of a function. Arguments that miss In's schema
// never reach fn, and come back as invalid_input with field errors. An In of
// type string takes the input as plain text. An Out of type string is the result
// as it stands, and any other is written as JSON.
func NewTool[In, Out any](name, description string, fn func(context.Context, In) (Out, error), opts ...ToolOption) tools.Tool {
	c := configure(defaultConfig(KindTool), opts)
	c.require(fn != nil, "NewTool: the function is nil")
	c.name = name
	plainText := reflect.TypeFor[In]() == reflect.TypeFor[string]()
	if c.Schema == nil && !plainText {
		var err error
		if c.Schema, err = schema.For[In](); err != nil {
			c.refuse(fmt.Sprintf("NewTool %q: %v", name, err))
		}
	}

	call := func(ctx context.Context, input string) (string, error) {
		var in In
		if c.Schema == nil {
			reflect.ValueOf(&in).Elem().SetString(input)
		} else {
			decoded, verdict, err := schema.Decode[In](ctx, c.Schema, input)
			if err == nil && !verdict.OK() {
				err = inputProblem(verdict)
			}
			if err != nil {
				return "", problem.NothingRan(err)
			}
			in = decoded
		}
		out, err := fn(ctx, in)
		if problem.From(err) != nil {
			return "", err
		}
		return resultText(out)
	}
	return &tool{inner: function{name: name, description: description, call: call}, config: c}
}

func resultText[Out any](out Out) (string, error) {
	if text, ok := any(out).(string); ok {
		return text, nil
	}
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(out); err != nil {
		p := problem.New(problem.Internal, "The tool ran, but its result could not be written as JSON.", "")
		p.Cause = err
		return "", p
	}
	return strings.TrimSuffix(b.String(), "\n"), nil
}

type function struct {
	name, description string
	call              func(ctx context.Context, input string) (string, error)
}

func (f function) Name() string        { return f.name }
func (f function) Description() string { return f.description }

func (f function) Call(ctx context.Context, input string) (string, error) { return f.call(ctx, input) }
