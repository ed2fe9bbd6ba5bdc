// Package option lets middleware and its adapters share sealed options.
package option

import (
	"context"

	"github.com/tmc/langchaingo/llms"

	"github.com/redraft-go/redraft/schema"
)

// Settings are the choices that an adapter reads, or makes for the loop.
type Settings struct {
	Kind         string
	MaxRetries   int
	BestEffort   bool
	Schema       *schema.Schema
	OmitSchema   bool
	Live         bool
	Discard      func(context.Context) error
	CallOptions  []llms.CallOption
	InputKey     string
	OutputKey    string
	SystemPrompt string
	// NativeInput makes a tool's Call take arguments in the shape of its Definition.
	NativeInput bool
}

// Defaults returns the settings before any option.
func Defaults() Settings { return Settings{MaxRetries: 1} }

// An Option changes Settings. Only this module can implement one.
type Option interface{ settle(*Settings) }

// Each of these marks an option as suiting one kind of wrapper.
type (
	// Retry is for middleware.Retry.
	Retry interface {
		Option
		forRetry()
	}
	// Model is for the model decorator.
	Model interface {
		Option
		forModel()
	}
	// Tool is for the tool decorator.
	Tool interface {
		Option
		forTool()
	}
	// Run is for middleware.NewRun.
	Run interface {
		Option
		forRun()
	}
	// Chain is for the chain decorator.
	Chain interface {
		Option
		forChain()
	}
	// Agent is for the agent decorator.
	Agent interface {
		Option
		forAgent()
	}
	// ToolAgent is for the agent on native tool calling.
	ToolAgent interface {
		Option
		forToolAgent()
	}
)

// Func is an option for every wrapper. A constructor narrows it by its result type.
type Func func(*Settings)

func (f Func) settle(s *Settings) {
	if f != nil {
		f(s)
	}
}

func (Func) forRetry()     {}
func (Func) forModel()     {}
func (Func) forTool()      {}
func (Func) forRun()       {}
func (Func) forChain()     {}
func (Func) forAgent()     {}
func (Func) forToolAgent() {}

// Apply applies the options in order, skipping nil ones.
func Apply[O Option](s *Settings, opts ...O) {
	for _, o := range opts {
		if Option(o) != nil {
			o.settle(s)
		}
	}
}

// As hands options on to another wrapper, which ignores what it does not use.
func As[To, From Option](opts []From) []To {
	converted := make([]To, 0, len(opts))
	for _, o := range opts {
		if to, ok := Option(o).(To); ok {
			converted = append(converted, to)
		}
	}
	return converted
}
