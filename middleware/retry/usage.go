package retry

import (
	"sync"
	"sync/atomic"

	"github.com/redraft-go/redraft/internal/wire"
)

// Usage counts tokens as the provider reported them.
type Usage struct {
	// InputTokens includes those read from or written to a prompt cache.
	InputTokens int `json:"input_tokens,omitempty"`
	// OutputTokens includes reasoning.
	OutputTokens int `json:"output_tokens,omitempty"`
	// TotalTokens may be left at zero in a Reply, to mean input plus output.
	TotalTokens      int `json:"total_tokens,omitempty"`
	ReasoningTokens  int `json:"reasoning_tokens,omitempty"`
	CacheReadTokens  int `json:"cache_read_tokens,omitempty"`
	CacheWriteTokens int `json:"cache_write_tokens,omitempty"`
}

func (u Usage) combine(o Usage, op func(a, b int) int) Usage {
	return Usage{
		InputTokens:      op(u.InputTokens, o.InputTokens),
		OutputTokens:     op(u.OutputTokens, o.OutputTokens),
		TotalTokens:      op(u.TotalTokens, o.TotalTokens),
		ReasoningTokens:  op(u.ReasoningTokens, o.ReasoningTokens),
		CacheReadTokens:  op(u.CacheReadTokens, o.CacheReadTokens),
		CacheWriteTokens: op(u.CacheWriteTokens, o.CacheWriteTokens),
	}
}

// Add returns the sum of u and o.
func (u Usage) Add(o Usage) Usage { return u.combine(o, func(a, b int) int { return a + b }) }

func (u Usage) beyond(o Usage) Usage {
	return u.combine(o, func(a, b int) int { return max(a-b, 0) })
}

func (u Usage) totalled() Usage {
	u.TotalTokens = max(u.TotalTokens, u.InputTokens+u.OutputTokens)
	return u
}

// A meter hears of the wrappers called inside one attempt, on any goroutine. A nil one counts nothing.
type meter struct {
	mu        sync.Mutex
	usage     Usage
	untold    Usage       // the part of it that no event has reported
	target    wire.Target // of the last one that knew its own
	sawChecks atomic.Bool
}

func (m *meter) noteChecks(has bool) {
	if m != nil && has {
		m.sawChecks.Store(true)
	}
}

func (m *meter) add(u Usage) {
	if m == nil {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.usage = m.usage.Add(u)
}

func (m *meter) addUntold(u Usage) {
	if m == nil {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.untold = m.untold.Add(u)
}

func (m *meter) readUntold() Usage {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.untold
}

func (m *meter) noteTarget(t wire.Target) {
	if m == nil || t == (wire.Target{}) {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.target = t
}

func (m *meter) lastTarget() wire.Target {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.target
}

func (m *meter) read() Usage {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.usage
}
