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

	"github.com/redraft-go/redraft/internal/chat"
	"github.com/redraft-go/redraft/internal/exchange"
	"github.com/redraft-go/redraft/internal/ground"
	"github.com/redraft-go/redraft/internal/option"
	"github.com/redraft-go/redraft/internal/scope"
	"github.com/redraft-go/redraft/internal/unwrap"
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
// Chain looks inside langchaingo's chains, and through a decorator with Unwrap. It
// counts their models' tokens, rejects a cut-off or a refusal at any step, and grounds
// in what they fetch. A step's own memory gets only the accepted attempt.
//
// Once a tool that is not Idempotent has run, or an APIChain's
// request other than a GET, or a SQLDatabaseChain's query, there is no further attempt
// unless the chain is given retry.Idempotent(). Behind a decorator, any of those is
// taken to have run. What a chain of your own type does is yours to vouch for.
//
// A retriever searches with the user's words alone. A memory that a later step reads is saved
// before the verdict. A callback handler that is set on an inner step sees every attempt, so to
// stream only the answer, pass chains.WithStreamingFunc to the call.
func Chain(c chains.Chain, v validators.Validator, opts ...ChainOption) chains.Chain {
	if c == nil {
		c = chains.NewTransform(func(context.Context, map[string]any, ...chains.ChainCallOption) (map[string]any, error) {
			return nil, errors.New("redraft: langchain.Chain: the chain is nil")
		}, []string{defaultInputKey}, []string{defaultOutputKey})
	}
	return &chain{inner: c, config: configOf(v, option.ListOf(opts))}
}

type chain struct {
	inner  chains.Chain
	config config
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
	from, err := startOf(ctx, c, inputs, c.config)
	if err != nil {
		return nil, err
	}
	if scope.Of(ctx).Memory == nil {
		ctx, _ = retry.NewRun(ctx)
	}
	call := &chainCall{chain: c, from: from, inputs: inputs, options: options}
	run := call.checked
	if c.config.Checks.Empty() && !c.config.Live {
		run = call.unchecked
	}
	outputs, err := run(ctx)
	return outputs, from.withCheckpoint(err)
}

// A chainCall is the state of one call to a chain.
type chainCall struct {
	*chain
	from    *start
	inputs  map[string]any
	options []chains.ChainCallOption

	in, out string
	gate    gate
	fetched fetched
	// These have an entry for each attempt.
	outputs []map[string]any
	unsaved []*unsaved
}

func (c *chainCall) perform(ctx context.Context, ask func(context.Context, *retry.Feedback) (retry.Answer, error)) (retry.Result[struct{}], error) {
	config := c.config.Loop()
	config.Redact = redactorOf(c.agent())
	return retry.Perform[struct{}](ctx, config, retry.Task{
		Kind:    retry.KindChain,
		Ask:     ask,
		Source:  func() ground.Material { return exchange.Source(c.conversation(ctx)) },
		Request: func() any { return c.inputs },

		SourceGrows: true,
	})
}

// unchecked runs the chain once, for the run and the report alone. Its inputs and outputs may be of any kind.
func (c *chainCall) unchecked(ctx context.Context) (outputs map[string]any, err error) {
	once := *c.chain
	once.config.MaxRetries = new(int) // no input is known to take feedback
	c.chain = &once
	_, err = c.perform(ctx, func(ctx context.Context, _ *retry.Feedback) (_ retry.Answer, err error) {
		outputs, err = c.once(ctx, nil, c.inputs, c.options)
		if ended, ok := endedInside(err); ok {
			return ended, nil
		}
		return retry.Answer{}, err
	})
	return outputs, err
}

func (c *chainCall) checked(ctx context.Context) (map[string]any, error) {
	var err error
	c.in, c.out, err = c.keys(ctx, c.inputs)
	if err != nil {
		return nil, err
	}
	c.gate = newGate(c.agent(), c.options, c.config.Streaming)
	result, err := c.perform(ctx, c.attempt)
	if err != nil {
		return nil, c.gate.Abandon(ctx, err)
	}
	if err := c.gate.Accept(ctx, result.Output); err != nil {
		return nil, err
	}
	accepted := map[string]any{}
	if result.Asked >= 0 {
		maps.Copy(accepted, c.outputs[result.Asked])
		err = c.unsaved[result.Asked].save(ctx, nil)
	}
	accepted[c.out] = result.Output
	return accepted, err
}

func (c *chainCall) attempt(ctx context.Context, feedback *retry.Feedback) (answer retry.Answer, err error) {
	if err := c.gate.Discard(ctx); err != nil {
		return answer, err
	}
	inputs := maps.Clone(c.inputs)
	question, _ := inputs[c.in].(string)
	asked := exchange.AskOf(c.config.statement(c.agent()), feedback).After(question)
	inputs[c.in], c.fetched.question, c.fetched.asked = asked, question, asked
	if c.config.Live && traitsOf(c.agent()).takesReasks {
		inputs[liveKey] = "true"
	}
	held := &unsaved{question: question, asked: asked}
	values, err := c.once(ctx, held, inputs, c.gate.options)
	c.outputs, c.unsaved = append(c.outputs, values), append(c.unsaved, held)
	if ended, ok := endedInside(err); ok {
		return ended, nil
	}
	if err != nil {
		return answer, err
	}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if text, ok := values[key].(string); ok && key != c.out && text != inputs[key] {
			answer.Beside = chat.Paragraphs(answer.Beside, text)
		}
	}
	answer.Output, err = checkedText(values, c.out)
	return answer, err
}

// conversation returns the chain's text inputs as the user's turn, and what it has fetched.
// Memory is left out, since it holds the model's earlier turns.
func (c *chainCall) conversation(ctx context.Context) chat.Conversation {
	given := chat.Turn{Role: chat.RoleUser}
	remembered := c.GetMemory().MemoryVariables(ctx)
	for _, key := range slices.Sorted(maps.Keys(c.inputs)) {
		if slices.Contains(remembered, key) {
			continue
		}
		switch input := c.inputs[key].(type) {
		case string:
			given.Texts = append(given.Texts, input)
		case []lcschema.Document:
			for _, document := range input {
				given.Texts = append(given.Texts, document.PageContent)
			}
		}
	}
	return chat.Conversation{Turns: []chat.Turn{given, c.fetched.turn()}}
}

// once calls the inner chain's own method: chains.Call would save a rejected answer to memory.
func (c *chainCall) once(ctx context.Context, held *unsaved, inputs map[string]any, options []chains.ChainCallOption) (map[string]any, error) {
	probes := copier{fetched: &c.fetched, unsaved: held}
	probed := probes.chain(c.inner)
	if probes.mayActUnseen {
		scope.Of(ctx).Effects.Begin()
	}
	executor, ok := probed.(*agents.Executor)
	switch {
	case ok:
		return execute(ctx, executor, c.from, inputs, options)
	case len(probes.resumable) == 1 && probes.resumable[0] != nil:
		return executeWithin(ctx, probed, probes.resumable[0], c.from, inputs, options)
	case c.from.saved != nil:
		return nil, fmt.Errorf("redraft: langchain.WithCheckpoint: the chain is a %T, and only an *agents.Executor can be resumed, or a chain in which one is all that acts", c.inner)
	}
	return probed.Call(ctx, inputs, options...)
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
	if c.config.inputKey == "" {
		remembered := c.GetMemory().MemoryVariables(ctx)
		keys = slices.DeleteFunc(keys, func(key string) bool { return slices.Contains(remembered, key) })
	}
	in, inErr := inputKey(c.config.inputKey, keys, c.agent() != nil)
	if _, isText := inputs[in].(string); inErr == nil && !isText {
		inErr = fmt.Errorf("redraft: input %q is %T, and only a string can take feedback: name another with langchain.WithInputKey", in, inputs[in])
	}
	out, outErr := outputKey(c.config.outputKey, c.GetOutputKeys())
	return in, out, errors.Join(inErr, outErr)
}
