package langchain

import (
	"context"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	lcschema "github.com/tmc/langchaingo/schema"
)

// unsaved is what the steps of a chain gave their memories in one attempt. It is saved only
// if that attempt is accepted, or later calls would read a rejected answer and its feedback.
type unsaved struct {
	// question is the user's input, and asked what the attempt has made of it.
	question, asked string

	mu        sync.Mutex
	exchanges []heldExchange
}

type heldExchange struct {
	memory          lcschema.Memory
	inputs, outputs map[string]any
}

// save saves the exchanges of one memory, or of all if it is nil.
func (u *unsaved) save(ctx context.Context, only lcschema.Memory) (err error) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.exchanges = slices.DeleteFunc(u.exchanges, func(e heldExchange) bool {
		isDue := only == nil || reflect.ValueOf(only).Comparable() && e.memory == only
		if isDue && err == nil {
			err = e.memory.SaveContext(ctx, e.inputs, e.outputs)
		}
		return isDue
	})
	return err
}

// A heldMemory is a step's memory for one attempt.
type heldMemory struct {
	lcschema.Memory
	unsaved *unsaved
}

func (m heldMemory) SaveContext(_ context.Context, inputs, outputs map[string]any) error {
	u, inputs := m.unsaved, maps.Clone(inputs)
	for key, input := range inputs {
		if text, ok := input.(string); ok {
			inputs[key] = strings.Replace(text, u.asked, u.question, 1)
		}
	}
	u.mu.Lock()
	defer u.mu.Unlock()
	u.exchanges = append(u.exchanges, heldExchange{m.Memory, inputs, maps.Clone(outputs)})
	return nil
}

// LoadMemoryVariables lets a step read what an earlier one gave the same memory, which then cannot wait.
func (m heldMemory) LoadMemoryVariables(ctx context.Context, inputs map[string]any) (map[string]any, error) {
	if err := m.unsaved.save(ctx, m.Memory); err != nil {
		return nil, err
	}
	return m.Memory.LoadMemoryVariables(ctx, inputs)
}
