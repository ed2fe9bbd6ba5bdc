package gateway

import (
	"context"
	"encoding/json"
	"net/http"

	"github.com/redraft-go/redraft/internal/chat"
	"github.com/redraft-go/redraft/internal/option"
	"github.com/redraft-go/redraft/internal/scope"
	"github.com/redraft-go/redraft/internal/wire/format"
	"github.com/redraft-go/redraft/internal/wrapper"
	"github.com/redraft-go/redraft/middleware/retry"
	"github.com/redraft-go/redraft/schema"
	"github.com/redraft-go/redraft/validators"
)

// An exchange is the state of one request that goes through the loop.
type exchange struct {
	next     http.RoundTripper
	original *http.Request // its body has been read into request
	request  *format.Request
	limit    bodyLimit

	// checksText is false if only the request's tools are checked.
	checksText bool
	validator  validators.Validator // nil if there is none
	expected   *schema.Schema       // the app's, or nil
	statement  string               // what the prompt is told of that
	calls      *chat.Checks         // nil if the request offers no tools

	sent        int                // requests so far
	last        *http.Response     // the latest, with its body read
	lastSuccess *http.Response     // the latest with a status of 2xx
	responses   []*format.Response // one for each attempt
	wasReasked  bool               // the latest attempt had feedback
	chosen      []chat.Call        // what the model called before any feedback
	// acted means that the provider ran a tool or changed its state, so nothing may send the request again.
	acted     bool
	delivered bool
}

func (x *exchange) latest() *format.Response { return x.responses[len(x.responses)-1] }

func (x *exchange) declaresSchema() bool { return x.request.Schema != nil && !x.request.JSONMode }

// run returns the response for the caller.
func (x *exchange) run(ctx context.Context, options option.List) (*http.Response, error) {
	if !x.declaresSchema() && !option.Apply(wrapper.Settings{}, options).OmitSchema {
		x.statement = x.expected.Instruction()
	}
	if len(x.request.Tools) > 0 {
		x.calls = &chat.Checks{Tools: x.request.Tools}
	}
	defaults := option.List{option.Set(func(s *wrapper.Settings) { s.Mend = true })}
	options = defaults.With(options...).With(wrapper.OfKind(retry.KindModel), option.Set(func(s *wrapper.Settings) {
		s.NotesEnding, s.Target = true, x.request.Target
		s.Material, s.ToolCalls, s.ToolRequest = x.material, x.calls, x.toolRequest
		s.Request = func() any { return json.RawMessage(x.request.Encode()) }
		s.Idempotent = s.Idempotent && !x.request.Stateful // it speaks for tools, and not for a stored conversation
	}))
	report, err := retry.Do(ctx, x.validator, x.ask, option.As[retry.Option](options)...)
	if err != nil {
		return x.fail(ctx, report, err)
	}
	return x.deliver(report)
}

// ask makes one attempt.
func (x *exchange) ask(ctx context.Context, feedback *retry.Feedback) (retry.Reply, error) {
	reply := retry.Reply{Provider: x.request.Target.Provider, Model: x.request.Target.Model}
	own := scope.Of(ctx)
	request := x.requestFor(feedback)
	if x.request.Stateful {
		x.acted = true
		own.Effects.Begin()
	}
	response, err := x.send(ctx, request, feedback)
	if err != nil {
		return reply, err
	}
	x.responses = append(x.responses, response)
	x.wasReasked = feedback != nil
	if feedback == nil {
		x.chosen = attemptedCalls(response)
	}
	if response.RanTools {
		x.acted = true
		own.Effects.Begin()
	}

	reply.Usage = retry.Usage(response.Usage)
	reply.Output = request.Prefill + response.Text
	if response.End.Malformed && response.Text == "" {
		reply.Output = response.End.Output()
	}
	reply.Interim = len(response.Calls) > 0 || len(response.OtherCalls) > 0 || response.Paused
	if x.calls != nil {
		x.calls.Latest = response.Calls
	}
	switch {
	case response.Failure != "":
		return reply, &providerError{response: withResponseBody(x.last, response.Failure), cause: response.End.Err()}
	case response.End.BrokenOff:
		return reply, x.brokenOff(response.End.Cause)
	case x.checksText || reply.Interim || response.End.Malformed || feedback != nil:
		own.Request.Note(response.End)
	}
	// Otherwise it is prose of which nothing was asked, and its finish reason tells the caller of a cut-off.
	return reply, nil
}

// requestFor returns an attempt's request. That of a mend has no output schema.
func (x *exchange) requestFor(feedback *retry.Feedback) *format.Request {
	request := x.request
	if !isMend(feedback) || request.HasSignedThinking() {
		request = request.WithStatement(x.statement) // a mend's feedback states the shape that is wanted now
	}
	if isMend(feedback) && x.declaresSchema() {
		request = request.WithoutSchema()
	}
	if feedback != nil {
		request = request.WithFeedback(feedback.Output, feedback.Message)
	}
	return request
}

func isMend(feedback *retry.Feedback) bool { return feedback != nil && feedback.Shape != nil }
