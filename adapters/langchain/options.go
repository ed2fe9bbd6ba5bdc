// Package langchain wraps whole langchaingo chains and agents.
//
// [Chain] runs a chain again with feedback, and [Agent] re-asks only an agent's
// final answer. [NewToolAgent] is an agent on native tool calling, and [Run]
// returns a chain's answer as a typed value. All take middleware's options where
// those suit them, and are safe for concurrent use if what they wrap is.
package langchain

import "github.com/redraft-go/redraft/internal/option"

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
	return option.Func(func(s *option.Settings) { s.InputKey = key })
}

// WithOutputKey names the output that is checked. It is needed when there are several.
func WithOutputKey(key string) KeyOption {
	return option.Func(func(s *option.Settings) { s.OutputKey = key })
}

// WithSystemPrompt sets the tool agent's system message. There is none by default.
func WithSystemPrompt(text string) ToolAgentOption {
	return option.Func(func(s *option.Settings) { s.SystemPrompt = text })
}

func settingsOf[O option.Option](opts []O) option.Settings {
	s := option.Defaults()
	option.Apply(&s, opts...)
	return s
}
