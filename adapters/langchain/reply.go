package langchain

import (
	"context"

	"github.com/tmc/langchaingo/agents"
	lcschema "github.com/tmc/langchaingo/schema"
	"github.com/tmc/langchaingo/tools"

	"github.com/redraft-go/redraft/internal/chat"
	"github.com/redraft-go/redraft/internal/exchange"
	"github.com/redraft-go/redraft/internal/ground"
	"github.com/redraft-go/redraft/internal/journal"
	"github.com/redraft-go/redraft/internal/redact"
	"github.com/redraft-go/redraft/internal/scope"
	"github.com/redraft-go/redraft/internal/unwrap"
)

// A replyScope is what the tool calls of one reply of an agent's model share.
type replyScope struct {
	journal *journal.Journal
	reply   *journal.Reply
	// source is what the user and the tools had said when the model wrote the reply.
	source ground.Indexer
}

// replyKey marks the context of a Plan whose caller will give the tools their replyScope.
type replyKey struct{}

func (r replyScope) forPlan(ctx context.Context) context.Context {
	inner := scope.Of(ctx)
	inner.Journal, inner.Conversation = r.journal, r.source
	return context.WithValue(inner.In(ctx), replyKey{}, true)
}

// call runs one of the reply's calls.
func (r replyScope) call(ctx context.Context, t tools.Tool, input string) (string, error) {
	inner := scope.Of(ctx)
	inner.Journal, inner.Reply, inner.Conversation = r.journal, r.reply, r.source
	if isUnwrapped(t) {
		return r.callUnwrapped(inner.In(ctx), t, input)
	}
	return t.Call(inner.In(ctx), input) // it asks the journal itself
}

// callUnwrapped asks the journal for a tool that does not, and that is taken to have side effects.
func (r replyScope) callUnwrapped(ctx context.Context, t tools.Tool, input string) (string, error) {
	call, err := r.journal.Begin(t.Name()+journal.Unwrapped, input, journal.Promise{}, journal.Place{Reply: r.reply})
	if err != nil {
		return "", err
	}
	if p := exchange.Objected(call.Objection()); p != nil {
		call.End(journal.Ending{Outcome: journal.NothingRan})
		return p.Render(), nil
	}
	result, err := t.Call(ctx, input)
	// No unwrapped tool is known to be a read, so any success must count as a check on a failure.
	ending := journal.Ending{Outcome: journal.MayHaveRun, Result: result, Reported: true}
	if err == nil {
		ending.Outcome = outcomeOf(result)
	}
	call.End(ending)
	return result, err
}

// conversationOf returns what an agent was given, and what its tools have answered.
func conversationOf(a agents.Agent, given []string, steps []lcschema.AgentStep) chat.Conversation {
	results := chat.Turn{Role: chat.RoleTool}
	for _, step := range steps {
		// The executor's answer to an unknown tool quotes the name that the model made up.
		results.Results = append(results.Results, chat.Result{Text: step.Observation, Failed: toolNamed(a, step.Action.Tool) == nil})
	}
	c := chat.Conversation{Turns: []chat.Turn{{Role: chat.RoleUser, Texts: given}, results}}
	if prompt := traitsOf(a).systemPrompt; prompt != "" {
		c.System.Texts = []string{prompt}
	}
	return c
}

// sourceOf returns the source for the arguments of an agent's next calls.
func sourceOf(a agents.Agent, given []string, steps []lcschema.AgentStep) ground.Indexer {
	return ground.IndexerOf(func() ground.Material { return materialOf(a, given, steps) })
}

func materialOf(a agents.Agent, given []string, steps []lcschema.AgentStep) ground.Material {
	if checked, ok := unwrap.First[*agent](a); ok && checked.config.Source != nil {
		return ground.Material{Texts: checked.config.Source}
	}
	return exchange.Source(conversationOf(a, given, steps))
}

// toolNamed returns the tool that an executor would find, or nil.
func toolNamed(a agents.Agent, name string) tools.Tool {
	for _, t := range a.GetTools() {
		if chat.SameTool(t.Name(), name) {
			return t
		}
	}
	return nil
}

// redactorOf returns the redactors of an agent's tools as one, or nil. a may be nil.
func redactorOf(a agents.Agent) func(string) string {
	if a == nil {
		return nil
	}
	var all []func(string) string
	for _, t := range a.GetTools() {
		promise, _ := journal.PromiseOf(t)
		all = append(all, promise.Redact)
	}
	return redact.All(all...)
}

// decorateEach returns a new list with a decorator around each tool.
func decorateEach(ts []tools.Tool, decorate func(tools.Tool) tools.Tool) []tools.Tool {
	decorated := make([]tools.Tool, len(ts))
	for i, t := range ts {
		decorated[i] = decorate(t)
	}
	return decorated
}

func isUnwrapped(t tools.Tool) bool {
	_, wrapped := journal.PromiseOf(t)
	return !wrapped
}
