package lcclient

import (
	"runtime"
	"sync"
	"weak"

	"github.com/tmc/langchaingo/llms"

	"github.com/redraft-go/redraft/internal/redact"
)

// redactors holds the redactor of the tool behind each definition, for as long as
// that definition lives. A wrapped model sees nothing of a tool but its definition,
// which has no room for one, and yet the model's reports hold that tool's arguments.
var redactors sync.Map // from weak.Pointer[llms.FunctionDefinition] to func(string) string

// NoteRedactor has every call that offers the definition mask what it keeps with the redactor, which may be nil.
func NoteRedactor(definition *llms.FunctionDefinition, redactor func(string) string) {
	if redactor == nil {
		return
	}
	key := weak.Make(definition)
	redactors.Store(key, redactor)
	runtime.AddCleanup(definition, func(key weak.Pointer[llms.FunctionDefinition]) { redactors.Delete(key) }, key)
}

// redactorOf returns the redactors of the tools as one, or nil.
func redactorOf(tools []llms.Tool) func(string) string {
	var all []func(string) string
	for _, tool := range tools {
		if redactor, ok := redactors.Load(weak.Make(tool.Function)); ok {
			all = append(all, redactor.(func(string) string))
		}
	}
	return redact.All(all...)
}
