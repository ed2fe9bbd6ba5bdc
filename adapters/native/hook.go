package native

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/redraft-go/redraft/internal/graph"
	"github.com/redraft-go/redraft/internal/scope"
	"github.com/redraft-go/redraft/internal/wire"
)

// maxRequest is the largest body that is edited. It is above the providers' own limits.
const maxRequest = 64 << 20

// A provider is what differs between the hooks.
type provider struct {
	paths []string // the ends of its chat endpoints
	// mark, if set, edits every request, and reports whether it changed anything.
	mark func(ctx context.Context, body *object) bool
	// replay, if set, restores earlier turns, and reports whether it changed anything.
	replay func(body *object, history []wire.Turn) bool
	// constrain, if set, adds the schema, and reports whether it could.
	constrain func(body *object, schema *graph.Graph) bool
	// observe adds to seen what a whole response, or one event of a stream, says.
	observe func(event []byte, seen *observation)
	// framing says how the response to a request is cut into events.
	framing func(req *http.Request, body object) framing
}

type hook struct {
	provider
	base http.RoundTripper
}

func (h *hook) next() http.RoundTripper { return cmp.Or(h.base, http.DefaultTransport) }

// CloseIdleConnections keeps the method of that name on http.Client working.
func (h *hook) CloseIdleConnections() {
	(&http.Client{Transport: h.next()}).CloseIdleConnections()
}

func (h *hook) RoundTrip(req *http.Request) (*http.Response, error) {
	call := scope.Of(req.Context()).Request
	isPath := func(end string) bool { return strings.HasSuffix(req.URL.Path, end) }
	isChat := req.Method == http.MethodPost && slices.ContainsFunc(h.paths, isPath)
	hasBody := req.Body != nil && req.Body != http.NoBody
	hasWork := call != nil || h.mark != nil
	if !isChat || !hasBody || !hasWork {
		return h.next().RoundTrip(req)
	}
	call.Note(wire.Dropped{}) // forget an earlier request of the same call
	call.NoteTurn(nil)

	plain, whole, rest := peek(req.Body, maxRequest)
	var body object
	if !whole || body.UnmarshalJSON(plain) != nil {
		unchanged := req.Clone(req.Context())
		unchanged.Body = rest
		return h.next().RoundTrip(unchanged)
	}
	rest.Close()
	marked := h.mark != nil && h.mark(req.Context(), &body)
	replayed := h.replay != nil && call != nil && len(call.History) > 0 && h.replay(&body, call.History)
	if marked || replayed {
		plain = body.encode()
	}
	var constrained []byte
	hasSchema := h.constrain != nil && call != nil && call.Schema != nil
	if hasSchema && !continuesReply(body) && h.constrain(&body, call.Schema) {
		constrained = body.encode()
	}

	frames := h.framing(req, body)
	resp, err := h.send(req, constrained, plain, frames)
	if err == nil && call != nil && resp.Body != nil {
		h.watch(resp, call, frames)
	}
	return resp, err
}

// send tries the constrained body, if there is one, and the plain one if the server refuses that.
func (h *hook) send(req *http.Request, constrained, plain []byte, frames framing) (*http.Response, error) {
	if constrained != nil {
		resp, err := h.next().RoundTrip(withBody(req, constrained))
		if err != nil || !h.refusedSchema(resp, frames) {
			return resp, err
		}
		resp.Body.Close()
	}
	return h.next().RoundTrip(withBody(req, plain))
}

func withBody(req *http.Request, body []byte) *http.Request {
	out := req.Clone(req.Context())
	out.Header.Del("Content-Length")
	out.ContentLength, out.TransferEncoding = int64(len(body)), nil
	out.Body = io.NopCloser(bytes.NewReader(body))
	out.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
	return out
}

// These find the requests in which a schema would rule out a right reply.

// continuesReply reports whether the last message is the start of the model's own reply.
func continuesReply(body object) bool {
	messages := field[[]struct{ Role string }](body, "messages")
	return len(messages) > 0 && messages[len(messages)-1].Role == "assistant"
}

// offersTools reports whether the reply may be a tool call, which a server that
// applies the schema as a grammar would prevent.
func offersTools(body object) bool {
	offers := func(list, choice string) bool {
		return len(field[[]json.RawMessage](body, list)) > 0 && field[string](body, choice) != "none"
	}
	return offers("tools", "tool_choice") || offers("functions", "function_call")
}

// maxGrammarDigits is where llama.cpp's grammar ends a number, whatever the model meant to write.
const maxGrammarDigits = 16

// quotesLongNumber reports whether the messages hold a longer number than that,
// which the answer may have to repeat. The numbers of the schema, which the
// prompt states, do not count.
func quotesLongNumber(body object, schema *graph.Graph) bool {
	stated := []byte(schema.Stated())
	text, start := body.get("messages"), 0
	for end, c := range text {
		if c >= '0' && c <= '9' {
			continue
		}
		// The text opens with a bracket, so a run of digits never starts at 0.
		if end-start > maxGrammarDigits && start > 0 && text[start-1] != '.' && !bytes.Contains(stated, text[start:end]) {
			return true
		}
		start = end + 1
	}
	return false
}
