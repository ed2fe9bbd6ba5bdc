// Package lcclient makes langchaingo's clients serve as a backend of package exchange.
//
// [Wrap] gives a client its configuration, and [Generate] makes one call with it. The
// rest reads and edits messages, makes up for what each client cannot carry, and keeps
// rejected text away from streaming callbacks. A client is recognised by its package
// path, so that none has to be imported.
package lcclient

import (
	"reflect"
	"strings"

	"github.com/tmc/langchaingo/llms"

	"github.com/redraft-go/redraft/internal/unwrap"
)

// NameOf returns the package under langchaingo's llms/ of the client that llm
// is or wraps, such as "openai" or "googleai/vertex". It is empty for any other.
func NameOf(llm llms.Model) string {
	name, _ := innermost(llm)
	return name
}

// sendsFirstMessageOnly reports whether the client drops all but the first text
// of a request, which would make a retry blind.
func sendsFirstMessageOnly(llm llms.Model) bool {
	name, v := innermost(llm)
	switch name {
	case "cohere", "ernie", "huggingface", "local", "watsonx", "googleai/palm":
		return true
	case "anthropic":
		return isSetAt(v, "client.UseLegacyTextCompletionsAPI")
	}
	return false
}

// needsAlternateTurns reports whether the provider may refuse a user's turn right after tools' results.
func needsAlternateTurns(llm llms.Model) bool {
	name := NameOf(llm)
	return name == "mistral" || name == "bedrock" || strings.HasPrefix(name, "googleai")
}

func innermost(llm llms.Model) (name string, client reflect.Value) {
	client = structOf(reflect.ValueOf(unwrap.Innermost(llm)))
	for client.IsValid() {
		_, name, _ = strings.Cut(client.Type().PkgPath(), "github.com/tmc/langchaingo/llms/")
		if name != "cache" {
			return name, client
		}
		client = structOf(client.FieldByName("llm"))
	}
	return "", client
}

// structOf follows interfaces and pointers to a struct, or returns the zero Value.
func structOf(v reflect.Value) reflect.Value {
	for v.Kind() == reflect.Interface || v.Kind() == reflect.Pointer {
		v = v.Elem()
	}
	if v.Kind() != reflect.Struct {
		return reflect.Value{}
	}
	return v
}

// A clientKind is one of langchaingo's clients.
type clientKind int

const (
	otherClient clientKind = iota
	openAIClient
	anthropicClient
	ollamaClient
	mistralClient
	geminiClient
	vertexClient
	bedrockClient
)

// rounds reports whether the client decodes tool arguments through float64.
func (k clientKind) rounds() bool {
	return k == anthropicClient || k == geminiClient || k == vertexClient || k == bedrockClient
}

// madeBy knows a client by the keys that it writes. Unlike its type, they also
// show through a cache, a router and a decorator with no Unwrap.
func madeBy(choice *llms.ContentChoice) clientKind {
	has := func(key string) bool {
		_, ok := choice.GenerationInfo[key]
		return ok
	}
	switch {
	case has(anthropicInputKey):
		return anthropicClient
	case has("PromptAudioTokens"):
		return openAIClient
	case has("safety") && has("ThinkingTokens"):
		return geminiClient
	case has("safety"):
		return vertexClient
	case has("ThinkingTokens"):
		return ollamaClient
	case has("created") && has(mistralUsageKey):
		return mistralClient
	case has("input_tokens"):
		return bedrockClient
	}
	return otherClient
}
