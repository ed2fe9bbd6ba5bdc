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
// that is signed, is not a JSON object, or is over 64 MiB. A hook never changes a response,
// keeps no state, and is safe for concurrent use. It leaves a response over 16 MiB,
// or an event over 1 MiB, unread.
//
// # The schema that is sent
//
// $ref and allOf are resolved, oneOf becomes anyOf, and a tuple becomes an array. An
// optional property may also be null when the prompt offers that, and a mend sends
// the schema of only its places. The formats date-time, time, date and uuid are sent to all.
//
//   - OpenAI gets none for a root that is no object, or in a request with tools. Strict
//     mode is never forced, since an optional property would become an invented value; to
//     get it, use pointer fields without omitempty. It is also off for an open object, and past
//     5,000 properties, 10 levels, 1,000 enum values, 120,000 bytes of names and values,
//     or 15,000 in an enum of over 250.
//   - Anthropic gets closed objects, and no bound but minItems 1. It gets none for a map, an
//     open object, a value of any type, recursion, or past 24 optional properties or 16 unions.
//   - Ollama gets none in a request with tools. If the grammar may outgrow its buffer, it
//     gets no bounds, and then no schema.
//
// Never sent are multipleOf; lengths, which a decoder meets by ending mid-word; a pattern
// that lacks an anchor or goes beyond ASCII literals, plain classes, groups and repeats
// up to 100; and the bounds that llama.cpp misreads. Anthropic and llama.cpp write no
// undeclared key unless additionalProperties is true.
//
// No schema is sent when the last message is the model's own, when an enum holds a number
// that a server would round, or past 4 MiB, 256 levels or 500,000 steps of rewriting.
// OpenAI and Ollama get none when the messages hold a number of over 16 digits, where
// llama.cpp's grammar would end it.
//
// A schema counts as refused after a 400 or 422 that names no other cause, and after a
// 500, a 501 or an error before a stream's first token that names it. That costs no retry.
//
// # Sources
//
// OpenAI: openai-go v3.111.0, and its Structured Outputs guide in third-party copies.
// Anthropic: anthropic-sdk-go v1.84.0; its schema rules at
// https://platform.claude.com/docs/en/build-with-claude/structured-outputs/schema-rules;
// the limits of 24 and 16 as quoted in https://github.com/ENTERPILOT/GoModel/pull/963.
// Ollama and llama.cpp: ollama v0.24.0. Google: google-ai-generativelanguage 0.12.1 and
// aiplatform v1.69.0, and extra_content as third-party clients read it. Groq: groq 1.7.0
// for Python. Groq and DeepSeek: pydantic-ai 2.82.0.
package native

import (
	"net/http"

	"github.com/redraft-go/redraft/internal/wire/format"
)

// Anthropic returns a copy of base, which may be nil, for anthropic.WithHTTPClient.
//
// It sends the schema as output_config.format, and reports a reply that has no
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
// model it replays DeepSeek's reasoning_content, OpenRouter's reasoning_details and
// Gemini's extra_content, and restores a reply that the client would misread.
//
// That includes the first piece of a streamed answer, which the client skips when it comes with
// Mistral's thinking.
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
	client.Transport = &hook{base: client.Transport, api: api, restoresSignatures: api == format.Anthropic}
	return &client
}
