package gateway

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/redraft-go/redraft/internal/chat"
	"github.com/redraft-go/redraft/internal/exchange"
	"github.com/redraft-go/redraft/internal/scope"
	"github.com/redraft-go/redraft/internal/wire"
	"github.com/redraft-go/redraft/internal/wire/format"
	"github.com/redraft-go/redraft/middleware/retry"
)

// A backend sends the attempts of one request over HTTP, in that request's own format.
type backend struct {
	next     http.RoundTripper
	original *http.Request // its body has been read into request
	request  *format.Request
	limit    bodyLimit
	// checksText is false if only the request's tools are checked.
	checksText bool
	// prefill is the caller's own start of the output. It puts that before the text that it gets, unless the server echoes it.
	prefill string
	echoes  bool

	sent        int                // requests so far
	last        *http.Response     // the latest, with its body read
	lastSuccess *http.Response     // the latest with a status of 2xx
	responses   []*format.Response // one for each attempt
	asides      []*format.Response // those of second readings, whose usage counts too
	// acted means that the provider ran a tool or changed its state, so nothing may send the request again.
	acted     bool
	delivered bool
}

func (b *backend) declaresSchema() bool { return b.request.Schema != nil && !b.request.JSONMode }

// run returns the response for the caller.
func (b *backend) run(ctx context.Context, config exchange.Config, schemas *schemaCache) (*http.Response, error) {
	if b.request.WantsSeveral {
		return nil, badRequest("A check or a cap on tokens is for one reply, and the request asks for several. Send a request for each.")
	}
	if scope.Of(ctx).CapsTokens() {
		b.request = b.request.WithUsage()
	}
	request := exchange.Request{
		Conversation:   b.request.Conversation,
		Target:         b.request.Target,
		DeclaresSchema: b.declaresSchema() || config.Checks.Stated() == nil,
		NeedsText:      b.checksText,
		AsJSON:         func() any { return json.RawMessage(b.request.Encode()) },
	}
	if len(b.request.Tools) > 0 || b.request.Choice.Required || b.request.Choice.None {
		request.Tools = chat.Tooling{Checking: chat.ByLoop, Offered: b.request.Tools, Choice: b.request.Choice}
	}
	if b.request.Resumed && b.checksText {
		return nil, badRequest("The rest of a reply cannot be checked without its start. Leave continuationToken out, and the gateway will join the pieces.")
	}
	b.prefill = b.request.Prefill
	b.request.WantsJSON = b.request.WantsJSON || config.Checks.Stated() != nil
	var err error
	config.Checks, err = withDeclared(config.Checks, b.request, schemas)
	if err != nil {
		return nil, err
	}
	config.Idempotent = config.Idempotent && !b.request.Stateful // it speaks for tools, and not for a stored conversation
	if b.request.Signed && (config.ReadsTwice || config.Examples != nil) {
		return nil, badRequest("Examples and a second reading would void the request's signature. Sign it below the gateway.")
	}
	if b.request.Signed {
		config.MaxRetries = new(int) // a re-ask is another body
	}

	result, err := exchange.Run[struct{}](ctx, config, request, b)
	if errors.Is(err, exchange.ErrForcedCall) && b.sent == 0 {
		return nil, badRequest("The request cannot be checked: " + strings.TrimPrefix(err.Error(), "redraft: ") + ".")
	}
	if err != nil {
		return b.fail(ctx, result.Report, err)
	}
	return b.deliver(result.Choice, result.Report)
}

func (b *backend) Layout(*retry.Feedback) chat.Layout {
	if slices.ContainsFunc(b.responses, (*format.Response).ParsedFiles) {
		return chat.AfterReply
	}
	return chat.NewTurns
}

func (b *backend) Send(ctx context.Context, edit *chat.Edit, feedback *retry.Feedback) (chat.Reply, error) {
	if b.request.Stateful {
		b.noteActed(ctx)
	}
	response, err := b.send(ctx, b.request.WithEdit(edit, b.responses...), feedback)
	if err != nil {
		return chat.Reply{Target: b.request.Target}, err
	}
	b.responses = append(b.responses, response)
	if feedback == nil {
		b.prefill, b.echoes = cmp.Or(response.Prefill, b.prefill), response.Echoes()
	}

	reply := response.Reply
	reply.Target = b.request.Target
	isFreeProse := !b.checksText && !b.request.Choice.Required && feedback == nil && !reply.IsInterim() && !reply.End.Malformed
	switch {
	case response.Failure != "":
		err = &providerError{response: withResponseBody(b.last, response.Failure), cause: response.End.Err()}
	case isFreeProse && response.End == wire.Unfinished() && reply.Text != "":
		// Some servers never give a finish reason. The caller gets their stream as it came.
	case response.End.BrokenOff:
		err = b.brokenOff(response.End.Cause)
	}
	// Nothing was asked of free prose, and its finish reason tells the caller of a cut-off.
	if err != nil || isFreeProse {
		reply.End = wire.Dropped{}
	}
	return reply, err
}

func (b *backend) SendAside(ctx context.Context, edit *chat.Edit, feedback *retry.Feedback) (chat.Reply, error) {
	attempts := len(b.responses)
	reply, err := b.Send(ctx, edit, feedback)
	b.asides = append(b.asides, b.responses[attempts:]...)
	b.responses = b.responses[:attempts]
	return reply, err
}

func (b *backend) noteActed(ctx context.Context) {
	b.acted = true
	scope.Of(ctx).Effects.Begin()
}
