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
	"github.com/redraft-go/redraft/validators"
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
	return option.Set(func(c *config) { c.inputKey = key })
}

// WithOutputKey names the output that is checked. It is needed when there are several.
func WithOutputKey(key string) KeyOption {
	return option.Set(func(c *config) { c.outputKey = key })
}

// WithSystemPrompt sets the tool agent's system message. There is none by default.
func WithSystemPrompt(text string) ToolAgentOption {
	return option.Set(func(c *config) { c.systemPrompt = text })
}

// WithoutArgumentAsk leaves it to the model what to do when a tool rejects its
// arguments. By default the tool agent asks it directly for corrected ones.
//
// It never asks a model that has been thinking, whose signatures bind it to its history. Besides a
// respelling or a value from the conversation, an Idempotent tool that has used no key may take a
// number, or a word that its error names.
func WithoutArgumentAsk() ToolAgentOption {
	return option.Set(func(c *config) { c.noArgumentAsk = true })
}

// config is what options say of a chain or an agent.
type config struct {
	lcclient.Config
	inputKey, outputKey, systemPrompt string
	noArgumentAsk                     bool
	resumption                        *resumption
}

// configOf returns the configuration of a wrapper whose own check is v, which may be nil.
func configOf(v validators.Validator, options option.List) config {
	c := option.Apply(config{Config: lcclient.Config{}.With(options)}, options)
	c.Checks.Before = []validators.Validator{v}
	c.Live = c.Live && len(c.Checks.Guards()) == 0 // nothing is shown before a guard has passed it
	return c
}
