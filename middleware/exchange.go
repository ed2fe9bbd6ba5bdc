package middleware

import (
	"context"
	"slices"

	"github.com/tmc/langchaingo/llms"

	"github.com/redraft-go/redraft/internal/chat"
	"github.com/redraft-go/redraft/internal/compiled"
	"github.com/redraft-go/redraft/internal/lcclient"
	"github.com/redraft-go/redraft/internal/scope"
	"github.com/redraft-go/redraft/internal/wire"
	"github.com/redraft-go/redraft/middleware/internal/check"
	"github.com/redraft-go/redraft/middleware/retry"
)

// An exchange is the state of one call to a wrapped model.
type exchange struct {
	*model
	messages    []llms.MessageContent
	callOptions []llms.CallOption
	reAct       bool // the caller is a ReAct agent, whose tool calls are text
	gate        *lcclient.Gate
	responses   []*llms.ContentResponse // one per attempt
	lastReply   string
	// reasked says of each attempt whether it had feedback. The first has in a resumed call.
	reasked []bool
	calls   *chat.Checks // nil if tool calls pass unchecked
}

func (x *exchange) ask(ctx context.Context, feedback *retry.Feedback) (retry.Reply, error) {
	if err := x.gate.Discard(ctx); err != nil {
		return retry.Reply{}, err
	}
	llm, options := x.destination(feedback)
	inner := scope.Of(ctx)
	inner.Request = &wire.Call{}
	wanted := x.checks.Stated()
	if isMend(feedback) {
		wanted = feedback.Shape
	}
	if wanted != nil {
		parts := compiled.Of(wanted)
		if parts == nil {
			return retry.Reply{}, compiled.ErrEmpty
		}
		offered := *parts.Graph
		offered.NullOmits = x.statement != nil && !parts.Strict
		inner.Request.Schema = &offered
	}
	messages := request(x.messages, x.statement.Instruction(), feedback, x.layout(llm))
	response, err := send(inner.In(ctx), llm, messages, options)
	x.responses = append(x.responses, response)
	reply, err := readResponse(ctx, response, err, inner.Request.Dropped(), wanted)
	if wanted != nil || reply.Interim || holdsJSON(reply.Output) {
		check.KeepEveryItem(reply.Failures)
	}
	target := lcclient.TargetOf(llm, lcclient.CallOptions(options).Model)
	reply.Provider, reply.Model = target.Provider, target.Model
	x.lastReply, x.reasked = reply.Output, append(x.reasked, feedback != nil)
	if x.calls != nil {
		x.calls.Latest = callsOf(response)
	}
	return reply, err
}

// destination returns the client and the call options for the next attempt.
// Options are appended, never resolved and resent, which would erase a client's defaults.
func (x *exchange) destination(feedback *retry.Feedback) (llms.Model, []llms.CallOption) {
	llm, options := x.client, x.callOptions
	if feedback != nil && x.retryModel != nil {
		llm = x.retryModel
		if wrapped, ok := asWrapped(llm); ok {
			llm, options = wrapped.client, slices.Concat(options, wrapped.streaming.CallOptions)
		}
	}
	if x.attemptOptions != nil {
		if isMend(feedback) { // the model is not shown its last reply, but the app is
			withReply := *feedback
			withReply.Output = x.lastReply
			feedback = &withReply
		}
		options = slices.Concat(options, x.attemptOptions(len(x.responses)+1, feedback))
	}
	return llm, slices.Concat(options, x.gate.Options())
}

func (x *exchange) layout(llm llms.Model) layout {
	switch {
	case lcclient.SendsFirstMessageOnly(llm):
		return firstMessageOnly
	case x.calls != nil && x.calls.Refused != nil && !lcclient.NeedsAlternateTurns(llm):
		return afterResults
	case x.freshContext:
		return oneTurn
	}
	return conversation
}

// deliver builds the caller's response from the best attempt, and streams it.
func (x *exchange) deliver(ctx context.Context, report *retry.Report) (*llms.ContentResponse, error) {
	best, _ := report.Best()
	// Of an attempt before a resume, only the text is left.
	own := best.Number - (len(report.Attempts) - len(x.responses))
	response := &llms.ContentResponse{}
	if own > 0 {
		response = x.responses[own-1]
	}
	var err error
	switch {
	case x.changedCalls():
		// What was streamed holds the calls as they came.
		response = withCalls(x.responses[x.calls.Reply-1], x.calls.Accepted)
		err = x.gate.Accept(ctx, textOf(response))
	case report.Stop == retry.StopInterim:
		err = x.gate.Release(ctx)
	default:
		response = withAnswer(response, best.Output, len(x.checks.All()) == 0)
		if own < len(x.responses) { // the gate holds a later attempt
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

// changedCalls reports whether the caller is owed other calls than the latest response, as it stands, makes.
func (x *exchange) changedCalls() bool {
	if x.calls == nil || x.calls.Accepted == nil {
		return false
	}
	latest := x.responses[len(x.responses)-1]
	hasAlternatives := len(answerChoices(latest)) < len(latest.Choices)
	return x.calls.Reply != len(x.responses) || hasAlternatives || !slices.Equal(x.calls.Accepted, x.calls.Latest)
}
