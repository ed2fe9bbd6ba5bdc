// Package langchain wraps whole langchaingo chains and agents.
//
// [Chain] runs a chain again with feedback, and [Agent] re-asks only an agent's
// final answer. [NewToolAgent] is an agent on native tool calling, and [Run]
// returns a chain's answer as a typed value. All take the options of
// packages retry and middleware where those suit them, and
// are safe for concurrent use if what they wrap is.
package langchain

import (
	"github.com/redraft-go/redraft/internal/lcclient"
	"github.com/redraft-go/redraft/internal/option"
	"github.com/redraft-go/redraft/internal/wrapper"
	"github.com/redraft-go/redraft/middleware/retry"
)

type (
	// ChainOption suits Chain.
	ChainOption interface{ option.Chain }
	// AgentOption suits Agent.
	AgentOption interface{ option.Agent }
	// ToolAgentOption suits NewToolAgent.
	ToolAgentOption interface{ option.ToolAgent }
	// KeyOption suits Chain and Agent.
	KeyOption interface {
		ChainOption
		AgentOption
	}
)

// WithInputKey names the input that takes the schema and the feedback. It is
// needed when a chain has several inputs besides its memory's. The chain's
// prompt must use that input.
func WithInputKey(key string) KeyOption {
	return option.Set(func(s *ownSettings) { s.inputKey = key })
}

// WithOutputKey names the output that is checked. It is needed when there are several.
func WithOutputKey(key string) KeyOption {
	return option.Set(func(s *ownSettings) { s.outputKey = key })
}

// WithSystemPrompt sets the tool agent's system message. There is none by default.
func WithSystemPrompt(text string) ToolAgentOption {
	return option.Set(func(s *ownSettings) { s.systemPrompt = text })
}

type ownSettings struct {
	inputKey, outputKey, systemPrompt string
	resumption                        *resumption
}

// settings is the sum of a wrapper's options.
type settings struct {
	ownSettings
	streaming    lcclient.GateSettings
	omitSchema   bool
	fullProblems bool
	options      option.List
}

func settingsOf[O option.Option](opts []O) settings {
	options := option.ListOf(opts)
	return settings{
		ownSettings:  option.Apply(ownSettings{}, options),
		streaming:    option.Apply(lcclient.GateSettings{}, options),
		omitSchema:   option.Apply(wrapper.Settings{}, options).OmitSchema,
		fullProblems: option.Apply(wrapper.Settings{}, options).FullProblems,
		options:      options,
	}
}

// forLoop returns the options for retry.Do, followed by more.
func (s settings) forLoop(kind retry.Kind, more ...option.Setting) []retry.Option {
	return option.As[retry.Option](s.options.With(wrapper.OfKind(kind)).With(more...))
}
