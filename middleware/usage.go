package middleware

import (
	"context"
	"reflect"
	"sync"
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

// A meter sums usage across goroutines. A nil one counts nothing.
type meter struct {
	mu    sync.Mutex
	usage Usage
}

type meterKey struct{}

func meterFrom(ctx context.Context) *meter {
	m, _ := ctx.Value(meterKey{}).(*meter)
	return m
}

func (m *meter) add(u Usage) {
	if m == nil {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.usage = m.usage.Add(u)
}

func (m *meter) read() Usage {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.usage
}

const (
	// anthropicInputKey, unlike the other input keys, leaves cached tokens out.
	anthropicInputKey = "InputTokens"
	// mistralUsageKey holds a struct whose fields are named like OpenAI's keys.
	mistralUsageKey = "usage"
)

// field returns the count that a key of GenerationInfo stands for, or nil.
func (u *Usage) field(key string) *int {
	switch key {
	case "PromptTokens", anthropicInputKey, "input_tokens", "prompt_tokens":
		return &u.InputTokens
	case "CompletionTokens", "OutputTokens", "output_tokens", "completion_tokens":
		return &u.OutputTokens
	case "TotalTokens", "total_tokens":
		return &u.TotalTokens
	case "ReasoningTokens", "CompletionReasoningTokens", "ThinkingTokens":
		return &u.ReasoningTokens
	case "PromptCachedTokens", "CacheReadInputTokens", "CachedTokens":
		return &u.CacheReadTokens
	case "CacheCreationInputTokens":
		return &u.CacheWriteTokens
	}
	return nil
}

// usageOf reads one choice's GenerationInfo. Keys that name one count are
// aliases, and are not added up.
func usageOf(info map[string]any) Usage {
	var u Usage
	read := func(key string, v reflect.Value) {
		switch n := u.field(key); {
		case n != nil && v.CanInt():
			*n = max(*n, int(v.Int()))
		case n != nil && v.CanFloat(): // a cache that stores JSON gives these
			*n = max(*n, int(v.Float()))
		}
	}
	for key, value := range info {
		read(key, reflect.ValueOf(value))
	}
	switch nested := reflect.ValueOf(info[mistralUsageKey]); nested.Kind() {
	case reflect.Struct:
		for i := range nested.NumField() {
			read(nested.Type().Field(i).Name, nested.Field(i))
		}
	case reflect.Map:
		counts, _ := info[mistralUsageKey].(map[string]any)
		for key, value := range counts {
			read(key, reflect.ValueOf(value))
		}
	}
	if _, ok := info[anthropicInputKey]; ok {
		u.InputTokens += u.CacheReadTokens + u.CacheWriteTokens
	}
	return u.totalled()
}

// writeTo puts the counts under the keys that info already has, in their types.
func (u Usage) writeTo(info map[string]any) {
	if _, ok := info[anthropicInputKey]; ok {
		u.InputTokens -= u.CacheReadTokens + u.CacheWriteTokens
	}
	for key, value := range info {
		old := reflect.ValueOf(value)
		switch n := u.field(key); {
		case n != nil && (old.CanInt() || old.CanFloat()):
			info[key] = reflect.ValueOf(*n).Convert(old.Type()).Interface()
		case key == mistralUsageKey && old.Kind() == reflect.Struct:
			counts := reflect.New(old.Type()).Elem()
			counts.Set(old)
			for i := range counts.NumField() {
				if n := u.field(old.Type().Field(i).Name); n != nil && counts.Field(i).CanInt() && counts.Field(i).CanSet() {
					counts.Field(i).SetInt(int64(*n))
				}
			}
			info[key] = counts.Interface()
		}
	}
}
