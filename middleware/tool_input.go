package middleware

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/tmc/langchaingo/llms"
	"github.com/tmc/langchaingo/tools"

	"github.com/redraft-go/redraft/internal/exchange"
	"github.com/redraft-go/redraft/internal/ground"
	"github.com/redraft-go/redraft/internal/lcclient"
	"github.com/redraft-go/redraft/internal/scope"
	"github.com/redraft-go/redraft/middleware/internal/check"
	"github.com/redraft-go/redraft/validators"
)

// WithConversation returns a context in which the grounded fields of a tool's input
// are looked for in the messages. Give it to CallTools or CallTool. An agent of
// package langchain, or an executor under its Chain or Run, has no need of it.
func WithConversation(ctx context.Context, messages []llms.MessageContent) context.Context {
	conversation := lcclient.Read(messages)
	inner := scope.Of(ctx)
	inner.Conversation = ground.IndexerOf(func() ground.Material { return exchange.Source(conversation) })
	return inner.In(ctx)
}

// A checkedInput is a call's input, as it will run, with the way to run the tool on it.
type checkedInput struct {
	text    string
	verdict validators.Verdict
	run     invocation
}

func (t *tool) checkInput(ctx context.Context, arguments string, native bool) (in checkedInput, err error) {
	inner := scope.Of(ctx)
	inner.Source = inner.Conversation
	if inner.Source == nil {
		inner.Source = t.noConversation
	}
	ctx = inner.In(ctx)

	in.text = arguments
	if native {
		in.text, in.verdict, err = t.unwrapArguments(ctx, arguments)
		if err != nil || !in.verdict.OK() {
			return checkedInput{text: arguments, verdict: in.verdict}, err
		}
	}
	if t.checked != nil && strings.TrimSpace(in.text) == "" {
		in.text = "{}" // what a model sends for no arguments
	}
	if typed, ok := t.inner.(typedTool); ok {
		return typed.prepare(ctx, t.inputChain(), in.text)
	}
	return preparePlain(ctx, t.inner, t.inputChain(), in.text)
}

// noConversation stands for the source where there is none to see, so that no grounded field passes unchecked.
func (t *tool) noConversation() (*ground.Source, error) {
	return nil, fmt.Errorf("the tool %q has a grounded field, and no conversation to look for it in: "+
		"run its executor under langchain.Chain, or call it with a context from middleware.WithConversation", t.Name())
}

// preparePlain runs the checks for a tool that takes its input as text.
func preparePlain(ctx context.Context, t tools.Tool, checks check.Chain, input string) (checkedInput, error) {
	result, err := check.Judge[struct{}](ctx, checks, input)
	text := cmp.Or(result.Output, input)
	return checkedInput{text: text, verdict: result.Verdict, run: calling(t, text)}, err
}
