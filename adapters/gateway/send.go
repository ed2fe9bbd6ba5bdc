package gateway

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/redraft-go/redraft/internal/exchange"
	"github.com/redraft-go/redraft/internal/graph/compiled"
	"github.com/redraft-go/redraft/internal/wire"
	"github.com/redraft-go/redraft/internal/wire/format"
	"github.com/redraft-go/redraft/middleware/retry"
)

// send returns the provider's reply. Where the caller declared an output schema,
// a mend declares that of its places, and goes without if the provider refuses it.
func (b *backend) send(ctx context.Context, request *format.Request, feedback *retry.Feedback) (*format.Response, error) {
	// Some servers apply a declared schema to the reasoning, and then write no answer.
	if n := len(b.responses); n > 0 && b.request.Schema != nil && b.responses[n-1].OnlyThoughts() != "" {
		return b.ask(ctx, request.WithoutSchema())
	}
	if !exchange.IsMend(feedback) || !b.declaresSchema() {
		return b.ask(ctx, request)
	}
	request = request.WithoutSchema()
	if constrained, ok := request.WithSchema(compiled.Of(feedback.Shape).Graph); ok {
		response, err := b.ask(ctx, constrained)
		if !refusedSchema(response, err) {
			return response, err
		}
	}
	return b.ask(ctx, request)
}

// ask returns one reply, which Gemini may give in pieces, each for a request of its own.
func (b *backend) ask(ctx context.Context, request *format.Request) (*format.Response, error) {
	const mostPieces = 32
	var reply *format.Response
	for range mostPieces {
		piece, err := b.post(ctx, request)
		if err != nil {
			return nil, err
		}
		if piece.RanTools {
			b.noteActed(ctx)
		}
		reply = piece.After(reply)
		request = piece.Rest()
		if request == nil || int64(len(reply.Text)) > b.limit.most {
			break
		}
	}
	return reply, nil // one that still has a rest counts as broken off
}

func refusedSchema(response *format.Response, err error) bool {
	var refusal *providerError
	if err != nil {
		return errors.As(err, &refusal) && refusal.mayBlameSchema
	}
	// A server that has sent its status can only fail in the body.
	hasBegun := response.Text != "" || response.RanTools
	return !hasBegun && wire.MayBlameSchema(http.StatusOK, response.Failure)
}

// post sends one request.
func (b *backend) post(ctx context.Context, request *format.Request) (*format.Response, error) {
	req := wire.WithBody(ctx, b.original, request.Encode())
	if !request.Signed {
		req.Header.Del("Accept-Encoding") // the transport then asks for what it can decode
	}
	b.sent++
	if key := req.Header.Get("Idempotency-Key"); key != "" && b.sent > 1 { // or a server would repeat its first reply
		req.Header.Set("Idempotency-Key", fmt.Sprintf("%s-%d", key, b.sent))
	}
	resp, err := b.next.RoundTrip(req)
	if err != nil {
		return nil, &networkError{err}
	}
	b.last = resp
	succeeded := resp.StatusCode/100 == 2
	if succeeded {
		b.lastSuccess = resp
	}
	body, err := takeResponseBody(resp, b.limit)
	var own *failure
	switch {
	case errors.As(err, &own):
		return nil, own
	case err != nil && succeeded && request.Stream:
		return nil, b.brokenOff(err.Error())
	case err != nil:
		return nil, &networkError{err}
	case succeeded:
		return readReply(request, body)
	}
	if resp.StatusCode == http.StatusBadRequest {
		if rejection := request.ReadRejection(body); rejection != nil {
			return rejection, nil
		}
		// The turns that lack it are the gateway's own, such as examples, if the caller's lack nothing.
		supplied := request.WithReasoning()
		if wire.BlamesReasoning(body) && supplied != request && b.request.WithReasoning() == b.request {
			return b.post(ctx, supplied)
		}
	}
	return nil, &providerError{
		response:       withResponseBody(resp, body),
		cause:          fmt.Errorf("redraft: the provider answered with status code %d", resp.StatusCode),
		mayBlameSchema: wire.MayBlameSchema(resp.StatusCode, body),
	}
}

// readReply returns the reply in the body of a successful response.
func readReply(request *format.Request, body string) (*format.Response, error) {
	response, err := request.ReadResponse(body)
	if err != nil {
		return nil, badResponse("unreadable_response", "The provider's response cannot be checked: "+err.Error()+".")
	}
	return response, nil
}

// brokenOff is the error for a reply that the provider did not finish. A stream is not
// for the SDK to ask for again, since a tool may have run in the part that was lost.
func (b *backend) brokenOff(cause string) *failure {
	f := badResponse("broken_off", fmt.Sprintf("The provider broke off its reply: %.300s.", cause))
	f.retryable = !b.request.Stream && !b.acted
	return f
}
