package middleware

import (
	"context"
	"slices"

	"github.com/tmc/langchaingo/llms"

	"github.com/redraft-go/redraft/internal/compiled"
	"github.com/redraft-go/redraft/internal/stream"
	"github.com/redraft-go/redraft/internal/wire"
)

// An exchange is the state of one call to a wrapped model.
type exchange struct {
	*model
	messages  []llms.MessageContent
	options   []llms.CallOption
	reAct     bool // the caller is a ReAct agent, whose tool calls are text
	gate      *stream.Gate
	responses []*llms.ContentResponse // one per attempt
}

func (x *exchange) ask(ctx context.Context, feedback *Feedback) (Reply, error) {
	if err := x.gate.Discard(ctx); err != nil {
		return Reply{}, err
	}
	client, options := x.destination(feedback)
	call := &wire.Call{}
	var statement string
	if s := x.config.Schema; s != nil {
		parts := compiled.Of(s)
		if parts == nil {
			return Reply{}, compiled.ErrEmpty
		}
		call.Schema = parts.Graph
		if !x.config.OmitSchema {
			statement = s.Instruction()
		}
	}
	messages := request(x.messages, statement, feedback, x.layout(client))
	response, err := client.GenerateContent(wire.WithCall(ctx, call), messages, options...)
	x.responses = append(x.responses, response)
	reply, err := readResponse(response, err, call.Dropped())
	if err == nil && len(reply.Failures) == 0 {
		reply.Failures = x.repeatedSideEffects(ctx)
	}
	return reply, err
}

// destination returns the client and the call options for the next attempt.
// Options are appended, never resolved and resent, which would erase a client's defaults.
func (x *exchange) destination(feedback *Feedback) (llms.Model, []llms.CallOption) {
	c := x.config.model
	client, options := x.client, x.options
	if feedback != nil && c.retryModel != nil {
		client = c.retryModel
		if wrapped, ok := asWrapped(client); ok {
			client, options = wrapped.client, slices.Concat(options, wrapped.config.CallOptions)
		}
	}
	if c.attemptOptions != nil {
		options = slices.Concat(options, c.attemptOptions(len(x.responses)+1, feedback))
	}
	return client, slices.Concat(options, x.gate.Options())
}

func (x *exchange) layout(client llms.Model) layout {
	switch {
	case sendsFirstMessageOnly(client):
		return firstMessageOnly
	case x.config.model.freshContext:
		return oneTurn
	}
	return conversation
}

// deliver builds the caller's response from the best attempt, and streams it.
func (x *exchange) deliver(ctx context.Context, report *Report) (*llms.ContentResponse, error) {
	best, _ := report.Best()
	response := x.responses[best.Number-1]
	var err error
	if report.Stop == StopInterim {
		err = x.gate.Release(ctx)
	} else {
		response = withAnswer(response, best.Output, len(x.config.model.checks) == 0)
		if best.Number < len(x.responses) { // the gate holds a later attempt
			err = x.gate.Discard(ctx)
		}
		if err == nil {
			err = x.gate.Accept(ctx, best.Output)
		}
	}
	if err != nil {
		return nil, err
	}
	if len(report.Attempts) > 1 {
		response = withUsage(response, report.Usage)
	}
	return response, nil
}
