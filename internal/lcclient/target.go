package lcclient

import (
	"cmp"
	"reflect"
	"strings"

	"github.com/tmc/langchaingo/llms"

	"github.com/redraft-go/redraft/internal/wire"
)

// knownClients says, by langchaingo's package, what OpenTelemetry calls the
// provider, and in which field the client keeps the model that it was built with.
var knownClients = map[string]struct{ provider, field string }{
	"anthropic":       {"anthropic", "client.Model"},
	"bedrock":         {"aws.bedrock", "modelID"},
	"cloudflare":      {"cloudflare", "options.model"},
	"cohere":          {"cohere", "client.model"},
	"googleai":        {"gcp.gemini", "opts.DefaultModel"},
	"googleai/vertex": {"gcp.vertex_ai", "opts.DefaultModel"},
	"huggingface":     {"huggingface", "client.Model"},
	"mistral":         {"mistral_ai", "clientOptions.model"},
	"ollama":          {"ollama", "options.model"},
	"openai":          {"openai", "client.Model"},
	"watsonx":         {"ibm.watsonx.ai", "modelID"},
}

// targetOf returns where a request goes. chosen is the model of its call options, if any.
//
// An llms.Model has no method that tells, and of langchaingo's responses only
// Mistral's name the model. So this reads the client's own field, and gives
// nothing for a client that it does not know.
func targetOf(llm llms.Model, chosen string) wire.Target {
	target := builtFor(innermost(llm))
	target.Model = cmp.Or(chosen, target.Model)
	return target
}

func builtFor(name string, v reflect.Value) wire.Target {
	known, ok := knownClients[name]
	if !ok {
		return wire.Target{}
	}
	target := wire.Target{Provider: known.provider}
	if model := fieldAt(v, known.field); model.Kind() == reflect.String {
		target.Model = model.String()
	}
	return target
}

// fieldAt follows names with dots between them, and returns the zero Value if there is no such field.
func fieldAt(v reflect.Value, path string) reflect.Value {
	for step := range strings.SplitSeq(path, ".") {
		v = structOf(v)
		if !v.IsValid() {
			return v
		}
		v = v.FieldByName(step)
	}
	return v
}

// isSetAt reports whether the field at that path is true.
func isSetAt(v reflect.Value, path string) bool {
	field := fieldAt(v, path)
	return field.Kind() == reflect.Bool && field.Bool()
}
