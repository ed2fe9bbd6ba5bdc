package middleware

import (
	"bytes"
	"context"
	"encoding/json"

	"github.com/tmc/langchaingo/llms"
	"github.com/tmc/langchaingo/tools"

	"github.com/redraft-go/redraft/middleware/problem"
)

// soleArgument holds the input of a tool that does not take an object.
const soleArgument = "input"

// Definition describes t for llms.WithTools. Providers take only an object of
// arguments, so a tool that takes plain text, or any other JSON value, gets a
// single argument named "input", which CallTool unwraps.
func Definition(t tools.Tool) llms.Tool {
	wrapped := newTool(t, nil)
	parameters, _ := wrapped.parameters()
	return llms.Tool{Type: "function", Function: &llms.FunctionDefinition{
		Name:        wrapped.Name(),
		Description: wrapped.inner.Description(),
		Parameters:  parameters,
	}}
}

// CallTool runs t, as Tool would, on the arguments of a call to its Definition.
// On failure it returns the text for the model and the problem behind it. The
// error is the caller's cancellation, a broken check or a hook's error.
func CallTool(ctx context.Context, t tools.Tool, input string) (string, *problem.Problem, error) {
	wrapped := newTool(t, nil)
	return wrapped.call(ctx, wrapped.unwrapArguments(input))
}

// parameters returns the schema of the arguments as a map, the one form that
// every client takes, and whether it wraps the tool's own input.
func (t *tool) parameters() (parameters map[string]any, wraps bool) {
	document := []byte(`{"type":"string"}`)
	if s := t.inputSchema(); s != nil {
		if own, err := s.MarshalJSON(); err == nil {
			document = own
		}
	}
	if root, ok := decodeJSON(document).(map[string]any); ok && takesObject(root) {
		root["type"] = "object"
		if root["properties"] == nil {
			root["properties"] = map[string]any{} // some providers insist on it
		}
		return root, false
	}
	moved := bytes.ReplaceAll(document, []byte(`"$ref":"#`), []byte(`"$ref":"#/properties/`+soleArgument))
	return map[string]any{
		"type":       "object",
		"properties": map[string]any{soleArgument: decodeJSON(moved)},
		"required":   []any{soleArgument},
	}, true
}

func takesObject(root map[string]any) bool {
	return root["type"] == "object" || root["properties"] != nil || len(root) == 0
}

// unwrapArguments returns the tool's own input. Anything but the sole argument passes as it is.
func (t *tool) unwrapArguments(arguments string) string {
	var members map[string]json.RawMessage
	if json.Unmarshal([]byte(arguments), &members) != nil || len(members) != 1 || members[soleArgument] == nil {
		return arguments
	}
	if _, wraps := t.parameters(); !wraps {
		return arguments
	}
	var text string
	if t.inputSchema() == nil && json.Unmarshal(members[soleArgument], &text) == nil {
		return text
	}
	return string(members[soleArgument])
}

// decodeJSON keeps numbers exact. It returns nil for text that is not JSON.
func decodeJSON(text []byte) any {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	var value any
	if !json.Valid(text) || decoder.Decode(&value) != nil {
		return nil
	}
	return value
}
