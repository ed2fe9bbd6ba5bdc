package middleware

import (
	"context"
	"encoding/json"
	"regexp"

	"github.com/tmc/langchaingo/llms"
	"github.com/tmc/langchaingo/tools"

	"github.com/redraft-go/redraft/internal/graph"
	"github.com/redraft-go/redraft/internal/graph/compiled"
	"github.com/redraft-go/redraft/internal/lcclient"
	"github.com/redraft-go/redraft/middleware/problem"
	"github.com/redraft-go/redraft/schema"
	"github.com/redraft-go/redraft/validators"
)

// soleArgument holds the input of a tool that does not take an object.
const soleArgument = graph.SoleArgument

// Definition describes t for llms.WithTools. Providers take only an object of
// arguments, so a tool that takes plain text, or any other JSON value, gets a
// single argument named "input", which CallTool unwraps. Nor do they take a
// oneOf, anyOf or allOf at the root, so its branches are offered as one looser
// object. CallTool checks the full schema.
func Definition(t tools.Tool) llms.Tool {
	wrapped := newTool(t, nil)
	root, _ := wrapped.parameters()
	function := &llms.FunctionDefinition{
		Name:        wrapped.Name(),
		Description: wrapped.purpose(),
		Parameters:  graph.ToolParameters(root).Plain(), // maps are the one form that every client takes
	}
	lcclient.NoteRedactor(function, wrapped.Redact)
	return llms.Tool{Type: "function", Function: function}
}

// CallTool runs t, as Tool would, on the arguments of a call to its Definition.
// On failure it returns the text for the model and the problem behind it. The
// error is the caller's cancellation, a broken check, or the error of a hook or a gate.
func CallTool(ctx context.Context, t tools.Tool, input string) (string, *problem.Problem, error) {
	return newTool(t, nil).call(ctx, input, true)
}

// parameters returns the schema of the arguments, and whether it wraps the tool's own input.
func (t *tool) parameters() (root *graph.Node, wraps bool) {
	if parts := compiled.Of(t.inputSchema()); parts != nil {
		return graph.ToolRoot(parts.Graph)
	}
	return graph.ToolRoot(nil)
}

var opensWithSoleArgument = regexp.MustCompile(`^\s*\{\s*"` + soleArgument + `"\s*:`)

// unwrapArguments returns the tool's own input. Arguments of another shape pass
// as they are, since a tool without a schema may read JSON of its own.
func (t *tool) unwrapArguments(ctx context.Context, arguments string) (string, validators.Verdict, error) {
	if !opensWithSoleArgument.MatchString(arguments) {
		return arguments, validators.Verdict{}, nil
	}
	if _, wraps := t.parameters(); !wraps {
		return arguments, validators.Verdict{}, nil
	}
	if t.inputSchema() == nil {
		return soleValue[string](ctx, arguments)
	}
	raw, verdict, err := soleValue[json.RawMessage](ctx, arguments)
	return string(raw), verdict, err
}

func soleValue[T any](ctx context.Context, arguments string) (T, validators.Verdict, error) {
	type wrapper struct {
		Input T `json:"input"`
	}
	w, verdict, err := schema.Decode[wrapper](ctx, schema.MustFor[wrapper](), arguments)
	return w.Input, verdict, err
}
