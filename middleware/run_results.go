package middleware

import (
	"strings"
	"sync"

	"github.com/tmc/langchaingo/llms"

	"github.com/redraft-go/redraft/middleware/problem"
)

// resultMemory tells a failure from a success whose text looks like a problem,
// and an idempotent tool from any other.
type resultMemory struct {
	mu    sync.Mutex
	texts recent[sightings]
	tools recent[safety]
}

type sightings struct{ success, failure bool }

type safety struct{ idempotent, other bool }

func (m *resultMemory) noteTool(name string, idempotent bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	key := fingerprintOf(strings.ToLower(name))
	m.tools.put(key, safety{idempotent: idempotent, other: m.tools.get(key).other || !idempotent})
}

func (m *resultMemory) idempotent(name string) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.tools.get(fingerprintOf(strings.ToLower(name))) == safety{idempotent: true}
}

func newResultMemory() *resultMemory { return &resultMemory{} }

func (m *resultMemory) record(tool, text string, failed bool) {
	if !failed {
		if _, lookalike := problem.Parse(text); !lookalike {
			return
		}
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, key := range []fingerprint{fingerprintOf(tool, text), fingerprintOf("", text)} {
		seen := m.texts.get(key)
		m.texts.put(key, sightings{success: seen.success || !failed, failure: seen.failure || failed})
	}
}

// in returns a view that knows, from the messages, which tool each call went to.
func (m *resultMemory) in(messages []llms.MessageContent) resultView {
	view := resultView{memory: m, tools: map[string]string{}}
	for _, message := range messages {
		for _, part := range message.Parts {
			if call, ok := part.(llms.ToolCall); ok && call.FunctionCall != nil {
				view.tools[call.ID] = call.FunctionCall.Name
			}
		}
	}
	return view
}

type resultView struct {
	memory *resultMemory
	tools  map[string]string
}

func (v resultView) Succeeded(callID, text string) bool {
	v.memory.mu.Lock()
	defer v.memory.mu.Unlock()
	seen := v.memory.texts.get(fingerprintOf(v.tools[callID], text))
	if seen == (sightings{}) {
		seen = v.memory.texts.get(fingerprintOf("", text))
	}
	return seen.success && !seen.failure
}
