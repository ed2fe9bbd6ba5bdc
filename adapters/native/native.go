// Package native adds to a request what langchaingo's clients cannot send, and
// recovers from the response what they drop.
//
// Each hook is an HTTP client to hand to the provider's constructor. Under a
// wrapped model, retry.Do or retry.Value it sends the call's schema as the
// provider's structured output, loosened to what that provider accepts; the
// full schema is still checked afterwards. If the server refuses the schema,
// the request goes once more without it. It also reports a reply that the
// provider cut off, broke off or rejected.
//
// A hook knows its requests by the end of the path, whatever the host or model.
// Any other request goes out unchanged, as does one that it cannot edit: a body
// that is not a JSON object, or is over 64 MiB. A hook never changes a response,
// keeps no state, and is safe for concurrent use.
package native

import (
	"net/http"

	"github.com/redraft-go/redraft/internal/wire/format"
)

// Anthropic returns a copy of base, which may be nil, for anthropic.WithHTTPClient.
//
// It sends the schema as output_config.format, and reports a refusal that has no
// content. It also sets is_error on each tool result that is a problem, with or
// without a wrapped model. In a run, a success that only looks like a problem is
// not flagged. Under a wrapped model it restores the digits of tool arguments,
// which the client rounds, and the signatures of streamed thinking.
func Anthropic(base *http.Client) *http.Client {
	return hooked(base, format.Anthropic)
}

// OpenAI returns a copy of base, which may be nil, for openai.WithHTTPClient.
//
// It sends the schema of an object as response_format, in strict mode where that
// excludes no valid answer. A request that offers tools gets no schema. It reports
// a refusal, and a cut-off that a later chunk of a stream would hide. Under a wrapped
// model it replays DeepSeek's reasoning_content and Gemini's extra_content.
func OpenAI(base *http.Client) *http.Client {
	return hooked(base, format.Chat)
}

// Ollama returns a copy of base, which may be nil, for ollama.WithHTTPClient.
//
// It sends the schema as format, and reports a reply that the token limit cut off.
func Ollama(base *http.Client) *http.Client {
	return hooked(base, format.Ollama)
}

// Gemini returns a copy of base, which may be nil, for googleai.WithHTTPClient.
//
// Under a wrapped model it replays the thought signatures of tool calls, without
// which Gemini 3 refuses the request that follows a tool. It sends no schema.
func Gemini(base *http.Client) *http.Client {
	return hooked(base, format.Gemini)
}

func hooked(base *http.Client, api format.API) *http.Client {
	var client http.Client
	if base != nil {
		client = *base
	}
	client.Transport = &hook{base: client.Transport, api: api}
	return &client
}
