package native

import (
	"cmp"
	"net/http"

	"github.com/redraft-go/redraft/internal/chat"
	"github.com/redraft-go/redraft/internal/exchange"
	"github.com/redraft-go/redraft/internal/scope"
	"github.com/redraft-go/redraft/internal/wire"
	"github.com/redraft-go/redraft/internal/wire/format"
)

// maxRequest is the largest body that is edited. It is above the providers' own limits.
const maxRequest = 64 << 20

type hook struct {
	api  format.API
	base http.RoundTripper
	// restoresSignatures is for lcclient.RestoresSignatures, which can reach a hook only by reflection.
	restoresSignatures bool
}

func (h *hook) next() http.RoundTripper { return cmp.Or(h.base, http.DefaultTransport) }

// CloseIdleConnections keeps the method of that name on http.Client working.
func (h *hook) CloseIdleConnections() {
	(&http.Client{Transport: h.next()}).CloseIdleConnections()
}

func (h *hook) RoundTrip(req *http.Request) (*http.Response, error) {
	call := scope.Of(req.Context()).Request
	api := format.ForPath(req.URL.Path)
	isChat := req.Method == http.MethodPost && api != nil && api.API == h.api
	hasBody := req.Body != nil && req.Body != http.NoBody
	hasWork := call != nil || h.api == format.Anthropic // only that API has a flag for failures
	if !isChat || !hasBody || !hasWork || format.IsSigned(req.Header) {
		return h.next().RoundTrip(req)
	}
	call.Note(wire.Dropped{}) // forget an earlier request of the same call
	call.NoteTurn(nil)

	req = req.Clone(req.Context()) // a transport must not change its caller's request
	plain, whole := peek(&req.Body, maxRequest)
	var given *format.Request
	if whole {
		given = api.ReadObject(plain)
	}
	if given == nil {
		return h.next().RoundTrip(req)
	}
	req.Body.Close()
	request := given
	if h.api == format.Anthropic {
		request = request.WithEdit(exchange.Flag(req.Context(), request.Conversation))
	}
	if call != nil {
		request.WantsJSON = request.WantsJSON || call.Schema != nil
		request = request.WithHistory(call.History)
		if call.Previous != nil && call.Previous.Reasoning != nil {
			request = request.WithReasoning()
		}
	}
	if request != given {
		plain = request.Encode()
	}

	reader := responseReader{request: request, frames: framingOf(req, request)}
	resp, err := h.send(req, h.constrained(request, call), plain, reader)
	// An answer from an earlier call has lost its reasoning, and nothing showed that the server wants it.
	if err == nil && wantsReasoning(resp) {
		if supplied := request.WithReasoning(); supplied != request {
			resp.Body.Close()
			resp, err = h.send(req, h.constrained(supplied, call), supplied.Encode(), reader)
		}
	}
	if err == nil && call != nil && resp.Body != nil {
		reader.watch(resp, call)
	}
	return resp, err
}

// constrained returns the body with the call's schema, or "" if it is to have none. That
// replaces JSON mode or a schema set on the client, since the reply is checked against it.
func (h *hook) constrained(request *format.Request, call *wire.Call) string {
	// A schema would rule out the rest of a reply that the last message starts.
	continuesReply := len(request.Turns) > 0 && request.Turns[len(request.Turns)-1].Role == chat.RoleModel
	if call == nil || call.Schema == nil || continuesReply || h.api == format.Gemini {
		return ""
	}
	if call.Previous != nil && call.Previous.OnlyThoughts { // the server applied it to the reasoning
		return ""
	}
	request, ok := request.WithSchema(call.Schema)
	if !ok {
		return ""
	}
	return request.Encode()
}

// send tries the constrained body, if there is one, and the plain one if the server refuses that.
func (h *hook) send(req *http.Request, constrained, plain string, reader responseReader) (*http.Response, error) {
	if constrained != "" {
		resp, err := h.next().RoundTrip(wire.WithBody(req.Context(), req, constrained))
		if err != nil || !reader.refusedSchema(resp) {
			return resp, err
		}
		resp.Body.Close()
	}
	return h.next().RoundTrip(wire.WithBody(req.Context(), req, plain))
}
