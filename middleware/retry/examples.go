package retry

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/redraft-go/redraft/internal/option"
	"github.com/redraft-go/redraft/middleware/retry/internal/example"
	"github.com/redraft-go/redraft/schema"
)

// An Example is a request as you would word it, and its right answer.
type Example struct{ Input, Output string }

// WithExamples shows the model the examples whose inputs are nearest to the user's last
// turn, by the words that they share. They go before the conversation as turns, the
// nearest last: at most three, of at most 8,000 bytes in all. They are never the source.
//
// It takes thousands, and indexes them when it is called, so make the option once.
// An example that is blank, too large to show or fails the schema is an error of each
// call. So is this option on Do, Value, a chain or an agent, which have no turns.
func WithExamples(examples ...Example) LoopOption {
	set := &Examples{all: slices.Clone(examples), fitted: new(atomic.Pointer[schema.Schema])}
	inputs := make([]string, len(examples))
	for i, e := range examples {
		inputs[i] = e.Input
	}
	set.index = example.NewIndex(inputs)
	isUnfit := func(e Example) bool {
		return strings.TrimSpace(e.Input) == "" || strings.TrimSpace(e.Output) == "" || e.size() > exampleBytes
	}
	unfit := slices.IndexFunc(examples, isUnfit)
	if len(examples) == 0 {
		set = nil
	}
	return option.Set(func(c *Config) { c.Examples = set }).
		Require(unfit < 0, fmt.Sprintf("WithExamples: example %d needs an input and an output, of at most %d bytes together", unfit+1, exampleBytes))
}

const mostExamples, exampleBytes = 3, 8000

func (e Example) size() int { return len(e.Input) + len(e.Output) }

// Examples is what WithExamples makes of its arguments. Like Config, it is for redraft's own wrappers.
type Examples struct {
	all   []Example
	index *example.Index
	// fitted is the latest schema that all of them have passed.
	fitted *atomic.Pointer[schema.Schema]
	// hidden holds the inputs whose examples are never shown.
	hidden []string
}

// Without returns the examples but those with one of these inputs, so that one that is being scored is not shown its own answer.
func (e *Examples) Without(inputs ...string) *Examples {
	if e == nil {
		return nil
	}
	return &Examples{all: e.all, index: e.index, fitted: e.fitted, hidden: inputs}
}

// Nearest returns those to show for an input, in the order in which to show them.
func (e *Examples) Nearest(input string) []Example {
	var shown []Example
	room := exampleBytes
	for _, i := range e.index.Nearest(input) {
		if len(shown) < mostExamples && e.all[i].size() <= room && !e.hides(e.all[i]) {
			shown = append(shown, e.all[i])
			room -= e.all[i].size()
		}
	}
	slices.Reverse(shown)
	return shown
}

func (e *Examples) hides(example Example) bool {
	return slices.ContainsFunc(e.hidden, func(input string) bool { return strings.TrimSpace(input) == strings.TrimSpace(example.Input) })
}

// fit returns an error if an example would teach an output that the schema rejects. Either may be nil.
func (e *Examples) fit(s *schema.Schema) error {
	if e == nil || s == nil || e.fitted.Load() == s {
		return nil
	}
	for i, example := range e.all {
		// The call's context could hold a source, which is not the example's.
		verdict, err := s.Validate(context.Background(), example.Output)
		if err == nil && !verdict.OK() {
			err = &verdict.Failures[0]
		}
		if err != nil {
			return fmt.Errorf("redraft: WithExamples: example %d fails the schema: %w", i+1, err)
		}
	}
	e.fitted.Store(s)
	return nil
}
