package middleware

import (
	"reflect"
	"strings"

	"github.com/tmc/langchaingo/llms"

	"github.com/redraft-go/redraft/internal/unwrap"
)

// sendsFirstMessageOnly recognises the langchaingo clients that drop all but the
// first text of a request, which would make a retry blind. It goes by package
// path, so that none of them has to be imported.
func sendsFirstMessageOnly(client llms.Model) bool {
	unwrap.Walk(client, func(inner llms.Model) bool {
		client = inner
		return true
	})
	return isFirstMessageClient(reflect.ValueOf(client))
}

func isFirstMessageClient(v reflect.Value) bool {
	v = structOf(v)
	if !v.IsValid() {
		return false
	}
	_, name, _ := strings.Cut(v.Type().PkgPath(), "github.com/tmc/langchaingo/llms/")
	switch name {
	case "cohere", "ernie", "huggingface", "local", "watsonx", "googleai/palm":
		return true
	case "cache":
		return isFirstMessageClient(v.FieldByName("llm"))
	case "anthropic":
		inner := structOf(v.FieldByName("client"))
		if !inner.IsValid() {
			return false
		}
		legacy := inner.FieldByName("UseLegacyTextCompletionsAPI")
		return legacy.Kind() == reflect.Bool && legacy.Bool()
	}
	return false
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
