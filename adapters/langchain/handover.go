package langchain

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"time"
	"unsafe"

	lcschema "github.com/tmc/langchaingo/schema"
	"github.com/tmc/langchaingo/tools"

	"github.com/redraft-go/redraft/internal/ground"
	"github.com/redraft-go/redraft/internal/journal"
	"github.com/redraft-go/redraft/internal/scope"
)

// longestHandover bounds the memory held for an executor that stops without a word, as it does at its step limit.
const longestHandover = time.Hour

// A handover gives an agent's tools their replyScope under a bare executor, which
// has no Chain or Run around it. Such an executor's call thereby has a journal too.
//
// An executor passes nothing from Plan to a tool, or to the next Plan, but the action.
// Two users' actions may be equal, and have the same context. So Plan gives each action
// an input with bytes of its own, and the address of those bytes names the scope.
type handover struct {
	scopes sync.Map // from *byte to *handedScope
}

type handedScope struct {
	replyScope
	// forget removes the entries of all the reply's actions.
	forget func()
}

type planFunc func(context.Context) ([]lcschema.AgentAction, *lcschema.AgentFinish, error)

// plan has the agent plan its next step, unless a wrapper around it sees to the tools already.
func (h *handover) plan(ctx context.Context, steps []lcschema.AgentStep, source ground.Indexer, plan planFunc) ([]lcschema.AgentAction, *lcschema.AgentFinish, error) {
	if ctx.Value(replyKey{}) != nil {
		return plan(ctx)
	}
	next := replyScope{journal: scope.Of(ctx).Journal, reply: &journal.Reply{}, source: source}
	for _, step := range slices.Backward(steps) {
		if last := h.find(step.Action.ToolInput); last != nil {
			next.journal = last.journal
			last.forget()
			break
		}
	}
	next.journal = cmp.Or(next.journal, &journal.Journal{})
	actions, finish, err := plan(next.forPlan(ctx))
	if err == nil && finish == nil {
		actions = h.hand(actions, next)
	}
	return actions, finish, err
}

// hand returns the actions with inputs by which find knows them.
func (h *handover) hand(actions []lcschema.AgentAction, r replyScope) []lcschema.AgentAction {
	actions = slices.Clone(actions)
	addresses := make([]*byte, len(actions))
	for i, action := range actions {
		// The padding gets even an empty input an allocation of its own.
		actions[i].ToolInput = strings.Clone(action.ToolInput + " ")[:len(action.ToolInput)]
		addresses[i] = unsafe.StringData(actions[i].ToolInput)
	}
	remove := func() {
		for _, address := range addresses {
			h.scopes.Delete(address)
		}
	}
	timer := time.AfterFunc(longestHandover, remove)
	handed := &handedScope{replyScope: r, forget: func() {
		timer.Stop()
		remove()
	}}
	for _, address := range addresses {
		h.scopes.Store(address, handed)
	}
	return actions
}

// find returns nil for an input that hand did not make.
func (h *handover) find(input string) *handedScope {
	held, _ := h.scopes.Load(unsafe.StringData(input))
	handed, _ := held.(*handedScope)
	return handed
}

// tools returns the tools for an executor.
func (h *handover) tools(ts []tools.Tool) []tools.Tool {
	return decorateEach(ts, func(t tools.Tool) tools.Tool { return handedTool{t, h} })
}

type handedTool struct {
	tools.Tool
	from *handover
}

func (t handedTool) Unwrap() tools.Tool { return t.Tool }

func (t handedTool) Call(ctx context.Context, input string) (string, error) {
	handed := t.from.find(input)
	if handed == nil {
		return t.Tool.Call(ctx, input)
	}
	result, err := handed.call(ctx, t.Tool, input)
	if err != nil { // the executor will not come back
		handed.forget()
	}
	return result, err
}
