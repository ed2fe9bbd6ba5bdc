package langchain

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/tmc/langchaingo/agents"
	"github.com/tmc/langchaingo/callbacks"
	"github.com/tmc/langchaingo/chains"
	"github.com/tmc/langchaingo/memory"
	lcschema "github.com/tmc/langchaingo/schema"
	"github.com/tmc/langchaingo/tools"

	"github.com/redraft-go/redraft/internal/chat"
	"github.com/redraft-go/redraft/internal/ground"
	"github.com/redraft-go/redraft/internal/journal"
	"github.com/redraft-go/redraft/internal/option"
	"github.com/redraft-go/redraft/internal/scope"
	"github.com/redraft-go/redraft/internal/unwrap"
	"github.com/redraft-go/redraft/internal/wrapper"
	"github.com/redraft-go/redraft/middleware/retry"
	"github.com/redraft-go/redraft/validators"
)

// Chain returns c with its output checked by v, and the whole chain run again
// when it fails. Each attempt starts from the original input, with the schema,
// the rejected output and the feedback added. Memory and the chain's start and
// end callbacks see one exchange: the user's own words and the accepted answer.
//
// It opens a run if ctx has none, so a nil v just gives an executor a run. An
// executor also comes to take a memory that returns messages, and to keep its
// steps when a tool's error ends it: see InterruptedError.
//
// Once a tool that is not Idempotent has run, there is no further attempt unless
// the chain is given retry.Idempotent(). An executor with an unwrapped tool
// is taken to have run one. Unwrapped tools inside a composite chain cannot be
// seen: wrap them with middleware.Tools.
func Chain(c chains.Chain, v validators.Validator, opts ...ChainOption) chains.Chain {
	if c == nil {
		c = chains.NewTransform(func(context.Context, map[string]any, ...chains.ChainCallOption) (map[string]any, error) {
			return nil, errors.New("redraft: langchain.Chain: the chain is nil")
		}, []string{defaultInputKey}, []string{defaultOutputKey})
	}
	return &chain{inner: c, validator: v, settings: settingsOf(opts)}
}

type chain struct {
	inner     chains.Chain
	validator validators.Validator
	settings  settings
}

func (c *chain) GetInputKeys() []string  { return c.inner.GetInputKeys() }
func (c *chain) GetOutputKeys() []string { return c.inner.GetOutputKeys() }
func (c *chain) Unwrap() chains.Chain    { return c.inner }

// GetMemory hands the inner memory to chains.Call, which loads and saves it once
// around all attempts.
func (c *chain) GetMemory() lcschema.Memory {
	if m := c.inner.GetMemory(); m != nil {
		return m
	}
	return memory.NewSimple()
}

func (c *chain) GetCallbackHandler() callbacks.Handler {
	if haver, ok := unwrap.First[callbacks.HandlerHaver](c.inner); ok {
		return haver.GetCallbackHandler()
	}
	return nil
}

func (c *chain) Call(ctx context.Context, inputs map[string]any, options ...chains.ChainCallOption) (map[string]any, error) {
	from, err := startOf(ctx, c, inputs, c.settings.resumption)
	if err != nil {
		return nil, err
	}
	if scope.Of(ctx).Memory == nil {
		ctx, _ = retry.NewRun(ctx)
	}
	requested := option.Set(func(s *wrapper.Settings) { s.Request = func() any { return inputs } })
	if c.validator == nil {
		var outputs map[string]any
		_, err := retry.Do(ctx, nil, func(ctx context.Context, _ *retry.Feedback) (_ retry.Reply, err error) {
			outputs, err = c.once(ctx, from, inputs, options)
			return retry.Reply{}, err
		}, c.settings.forLoop(retry.KindChain, requested)...)
		return outputs, err
	}

	in, out, err := c.keys(ctx, inputs)
	if err != nil {
		return nil, err
	}
	question, _ := inputs[in].(string)
	stated := statement(c.validator, c.settings, c.agent())
	grounded := option.Set(func(s *wrapper.Settings) {
		s.Material = func() ground.Material { return c.material(ctx, inputs) }
	})
	gate := newGate(c.agent(), options, c.settings)

	var outputs []map[string]any // one per attempt
	report, err := retry.Do(ctx, c.validator, func(ctx context.Context, feedback *retry.Feedback) (retry.Reply, error) {
		attemptInputs := maps.Clone(inputs)
		if err := gate.Discard(ctx); err != nil {
			return retry.Reply{}, err
		}
		switch {
		case feedback == nil:
			attemptInputs[in] = chat.Paragraphs(question, stated)
		case feedback.Shape == nil:
			attemptInputs[in] = chat.Paragraphs(question, stated, chat.WithRejected(feedback.Output, feedback.Message))
		default: // a mend states the shape that is wanted now
			attemptInputs[in] = chat.Paragraphs(question, feedback.Message)
		}
		if c.settings.streaming.Live && traitsOf(c.agent()).takesReasks {
			attemptInputs[liveKey] = "true"
		}
		values, err := c.once(ctx, from, attemptInputs, gate.options)
		if err != nil {
			return retry.Reply{}, err
		}
		outputs = append(outputs, values)
		text, err := checkedText(values, out)
		return retry.Reply{Output: text}, err
	}, c.settings.forLoop(retry.KindChain, grounded, requested)...)
	if err != nil {
		return nil, gate.Abandon(ctx, err)
	}

	best, _ := report.Best()
	if err := gate.Accept(ctx, best.Output); err != nil {
		return nil, err
	}
	accepted := map[string]any{}
	// Of an attempt before a resume, only the text is left.
	if i := best.Number - 1 - (len(report.Attempts) - len(outputs)); i >= 0 {
		maps.Copy(accepted, outputs[i])
	}
	accepted[out] = best.Output
	return accepted, nil
}

// material returns the chain's own text inputs. Memory is left out, since it holds the model's earlier turns.
func (c *chain) material(ctx context.Context, inputs map[string]any) ground.Material {
	var material ground.Material
	remembered := c.GetMemory().MemoryVariables(ctx)
	for key, input := range inputs {
		if slices.Contains(remembered, key) {
			continue
		}
		switch input := input.(type) {
		case string:
			material.Texts = append(material.Texts, input)
		case []lcschema.Document:
			for _, document := range input {
				material.Texts = append(material.Texts, document.PageContent)
			}
		}
	}
	return material
}

// once calls the inner chain's own method: chains.Call would save a rejected answer to memory.
func (c *chain) once(ctx context.Context, from start, inputs map[string]any, options []chains.ChainCallOption) (map[string]any, error) {
	if a := c.agent(); a != nil && slices.ContainsFunc(a.GetTools(), isUnwrapped) {
		scope.Of(ctx).Effects.Begin()
	}
	executor, ok := c.inner.(*agents.Executor)
	switch {
	case ok:
		return execute(ctx, executor, from, inputs, options)
	case from.saved != nil:
		return nil, fmt.Errorf("redraft: langchain.WithCheckpoint: the chain is a %T, and only an *agents.Executor can be resumed", c.inner)
	}
	return c.inner.Call(ctx, inputs, options...)
}

func isUnwrapped(t tools.Tool) bool {
	_, wrapped := journal.PromiseOf(t)
	return !wrapped
}

// agent returns the agent that the chain executes, or nil.
func (c *chain) agent() agents.Agent {
	if executor, ok := unwrap.First[*agents.Executor](c.inner); ok {
		return executor.Agent
	}
	return nil
}

func (c *chain) keys(ctx context.Context, inputs map[string]any) (in, out string, err error) {
	keys := slices.Clone(c.GetInputKeys())
	if c.settings.inputKey == "" {
		remembered := c.GetMemory().MemoryVariables(ctx)
		keys = slices.DeleteFunc(keys, func(key string) bool { return slices.Contains(remembered, key) })
	}
	in, inErr := inputKey(c.settings.inputKey, keys, c.agent() != nil)
	if _, isText := inputs[in].(string); inErr == nil && !isText {
		inErr = fmt.Errorf("redraft: input %q is %T, and only a string can take feedback: name another with langchain.WithInputKey", in, inputs[in])
	}
	out, outErr := outputKey(c.settings.outputKey, c.GetOutputKeys())
	return in, out, errors.Join(inErr, outErr)
}
