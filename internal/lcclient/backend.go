package lcclient

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/tmc/langchaingo/llms"

	"github.com/redraft-go/redraft/internal/chat"
	"github.com/redraft-go/redraft/internal/exchange"
	"github.com/redraft-go/redraft/middleware/retry"
)

// A Call is one use of a Model.
type Call struct {
	Messages []llms.MessageContent
	Options  []llms.CallOption
	// NeedsValue has the accepted output decoded.
	NeedsValue bool
	// Tools is for the tool agent. Offered and ReAct are read from the options.
	Tools chat.Tooling
	// Watcher may be nil.
	Watcher Watcher
}

// A Watcher sees the text of every attempt as it comes, beside any streaming
// callback. An error from it ends the call.
type Watcher interface {
	Start(ctx context.Context, attempt int, isMend bool) error
	Text(ctx context.Context, chunk []byte) error
	End(ctx context.Context) error
}

var errReActUnderSchema = errors.New("redraft: a ReAct agent's steps are not JSON, so its model cannot take a schema: " +
	"give the agent the plain model, and check its final answer with langchain.Agent")

var errSeveralChoices = errors.New("redraft: a check is of one reply, and the request asks for several choices: " +
	"leave out llms.WithN and llms.WithCandidateCount, and make a call for each")

func wantsSeveral(options llms.CallOptions) bool { return options.N > 1 || options.CandidateCount > 1 }

// Generate makes one checked call. The result has a report with or without an error.
// With NeedsValue, the response may be nil.
func Generate[T any](ctx context.Context, m *Model, call Call) (*llms.ContentResponse, retry.Result[T], error) {
	call.Options = slices.Concat(m.Config.CallOptions, call.Options)
	if m.Config.Compacts {
		call.Messages = Compact(ctx, call.Messages)
	}
	options := CallOptions(call.Options)
	tools, err := m.Config.tooling(call, options)
	config := m.configFor(tools.ReAct)
	config.Err, config.Redact = errors.Join(config.Err, err), redactorOf(options.Tools)
	if wantsSeveral(options) && (!config.Checks.Empty() || tools.Checking != chat.Unchecked) {
		config.Err = errors.Join(config.Err, errSeveralChoices)
	}

	// The start of a forbidden text passes any guard, and cannot be taken back once it is shown.
	streaming := m.Config.Streaming
	if len(config.Checks.Guards()) > 0 {
		streaming.Live, call.Watcher = false, nil
	}
	b := &backend{Model: m, call: call, gate: NewGate(options, streaming)}
	if call.Watcher != nil {
		b.gate.tap = call.Watcher.Text
	}
	result, err := exchange.Run[T](ctx, config, exchange.Request{
		Conversation:     Read(call.Messages),
		Tools:            tools,
		Target:           targetOf(m.client, options.Model),
		NeedsValue:       call.NeedsValue,
		RetriesElsewhere: m.Config.RetryModel != nil,
		AsJSON:           func() any { return b.call.Messages },
		NeedsText:        true,
		ChangesModel:     b.changesModel,
	}, b)
	if err != nil {
		return nil, result, b.gate.Abandon(ctx, err)
	}
	if call.NeedsValue && !b.gate.hasCallback() { // nobody reads the response
		return nil, result, nil
	}
	response, err := b.deliver(ctx, result.Choice, result.Report)
	return response, result, err
}

// configFor returns the configuration of one call.
func (m *Model) configFor(reAct bool) exchange.Config {
	config := m.Config.Config
	stated := config.Checks.Stated()
	if hidden, ok := findWrapped(m.client); ok && !hidden.Config.OmitSchema && hidden.Config.Checks.Stated() == stated {
		config.OmitSchema = true // the wrapper behind the user's decorator states it
	}
	if reAct && stated != nil {
		config.Err = errors.Join(config.Err, errReActUnderSchema)
	}
	// A ReAct agent reads the reply by its labels. A retry model gives the whole
	// value, since the first model's other fields are no better than the one that failed.
	if reAct || m.Config.RetryModel != nil {
		config.Mend = false
	}
	return config
}

func isReActStopWord(word string) bool { return strings.TrimSpace(word) == chat.ObservationLabel }

// A backend sends the attempts of one call to a langchaingo client.
type backend struct {
	*Model
	call      Call
	gate      *Gate
	responses []*llms.ContentResponse // one for each attempt
	sent      int                     // requests, with those aside

	// chosen is what AttemptOptions chose for the attempt with the number chosenFor.
	chosen    []llms.CallOption
	chosenFor int
}

func (b *backend) Layout(feedback *retry.Feedback) chat.Layout {
	llm, _ := b.destination(feedback)
	switch {
	case sendsFirstMessageOnly(llm):
		return chat.FirstTurn
	case b.call.Tools.Refused != nil && !needsAlternateTurns(llm):
		return chat.AfterResults
	case b.Config.FreshContext:
		return chat.OneTurn
	}
	return chat.NewTurns
}

func (b *backend) Send(ctx context.Context, edit *chat.Edit, feedback *retry.Feedback) (chat.Reply, error) {
	if err := b.gate.Discard(ctx); err != nil {
		return chat.Reply{}, err
	}
	watcher := b.call.Watcher
	if watcher != nil {
		if err := watcher.Start(ctx, len(b.responses)+1, exchange.IsMend(feedback)); err != nil {
			return chat.Reply{}, err
		}
	}
	response, reply, err := b.request(ctx, edit, feedback, slices.Concat(b.attemptOptions(feedback), b.gate.Options()))
	b.responses = append(b.responses, response)
	if err == nil && watcher != nil {
		err = watcher.End(ctx)
	}
	return reply, err
}

func (b *backend) SendAside(ctx context.Context, edit *chat.Edit, feedback *retry.Feedback) (chat.Reply, error) {
	unstreamed := func(o *llms.CallOptions) { o.StreamingFunc, o.StreamingReasoningFunc = nil, nil }
	_, reply, err := b.request(ctx, edit, feedback, []llms.CallOption{unstreamed})
	return reply, err
}

// request sends one request, in which the given options come last.
func (b *backend) request(ctx context.Context, edit *chat.Edit, feedback *retry.Feedback, last []llms.CallOption) (*llms.ContentResponse, chat.Reply, error) {
	llm, options := b.destination(feedback)
	options = slices.Concat(options, last)
	b.sent++
	apply := Apply
	if sendsFirstMessageOnly(llm) {
		apply = applyToFirstPart
	}
	response, end, err := send(ctx, llm, apply(b.call.Messages, edit), options)
	reply, err := readResponse(response, end, err)
	reply.Target = targetOf(llm, CallOptions(options).Model)
	return response, reply, err
}

// destination returns the client and the call options for an attempt. Options are
// appended, never resolved and resent, which would erase a client's defaults.
func (b *backend) destination(feedback *retry.Feedback) (llms.Model, []llms.CallOption) {
	if feedback == nil || b.Config.RetryModel == nil {
		return b.client, b.call.Options
	}
	if wrapped, ok := asWrapped(b.Config.RetryModel); ok {
		return wrapped.client, slices.Concat(b.call.Options, wrapped.Config.CallOptions)
	}
	return b.Config.RetryModel, b.call.Options
}

// changesModel reports whether the options of the next attempt name another model than those of the last.
func (b *backend) changesModel(feedback *retry.Feedback) bool {
	last := CallOptions(slices.Concat(b.call.Options, b.chosen)).Model
	return CallOptions(slices.Concat(b.call.Options, b.attemptOptions(feedback))).Model != last
}

// attemptOptions asks the app once for each attempt.
func (b *backend) attemptOptions(feedback *retry.Feedback) []llms.CallOption {
	attempt := len(b.responses) + 1
	if b.Config.AttemptOptions == nil || b.chosenFor == attempt {
		return b.chosen
	}
	if exchange.IsMend(feedback) && len(b.responses) > 0 { // the model is not shown its last reply, but the app is
		withReply := *feedback
		withReply.Output = textOf(b.responses[len(b.responses)-1])
		feedback = &withReply
	}
	b.chosen, b.chosenFor = b.Config.AttemptOptions(attempt, feedback), attempt
	return b.chosen
}

// deliver builds the caller's response from the chosen attempt, and streams it.
func (b *backend) deliver(ctx context.Context, choice retry.Choice, report *retry.Report) (*llms.ContentResponse, error) {
	response := &llms.ContentResponse{}
	if choice.Asked >= 0 {
		response = b.responses[choice.Asked]
	}
	isLatest := choice.Asked == len(b.responses)-1
	hasAlternatives := len(answerChoices(response)) < len(response.Choices)

	var err error
	switch {
	case choice.Calls != nil && (!isLatest || hasAlternatives || !slices.Equal(choice.Calls, CallsOf(response))):
		// What was streamed holds the calls as they came.
		response = withCalls(response, choice.Calls)
		err = b.gate.Accept(ctx, textOf(response))
	case report.Stop == retry.StopInterim && hasAlternatives && len(b.Config.Checks.Guards()) > 0:
		// A server may send choices unasked, and no guard has seen them.
		response = &llms.ContentResponse{Choices: answerChoices(response)}
		err = b.gate.Accept(ctx, textOf(response))
	case report.Stop == retry.StopInterim:
		err = b.gate.Release(ctx)
	default:
		response = withAnswer(response, choice.Output, b.Config.Checks.Empty())
		if !isLatest { // the gate holds a later attempt
			err = b.gate.Discard(ctx)
		}
		if err == nil {
			err = b.gate.Accept(ctx, choice.Output)
		}
	}
	if err != nil {
		return nil, err
	}
	if b.sent > 1 || len(report.Attempts) > 1 {
		response = withUsage(response, report.Usage)
	}
	return response, nil
}
