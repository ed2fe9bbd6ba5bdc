// Package gateway runs the retry loop on the wire, so that it serves any SDK that
// takes an *http.Client and, through Handler, any language that takes a base URL.
//
// It knows OpenAI's Chat Completions and Responses, Anthropic's Messages, Gemini's
// generateContent and Ollama's chat, by the end of the path. It enforces what
// Expect put in the context, and what the request declares: its output schema and
// its tools' parameters. A request that asks for a check is checked or refused, unless
// it is known to bring no reply, as a list of models is. Any other request, and any
// field that the gateway does not know, passes unchanged.
//
// The caller gets one ordinary response of that provider, with the accepted text
// or calls and the usage of all attempts. A stream is held until it is accepted. A
// provider's own error passes through, and giving up is a 422 whose body is both
// that provider's error and an RFC 9457 problem.
//
// # Responses
//
// An accepted reply has the headers Redraft-Attempts and, if there are any, Redraft-Doubts, which
// gives paths and kinds as in "/seat;kind=unsupported". Past 2,000 bytes it ends in "more;count=N".
// A stream with nothing to check is live. The gateway's own statuses are these:
//
//   - 400: a check cannot be made. The causes are an unknown path, a redirect that leaves the
//     gateway, a NaN, a key that is miscased or comes twice, a schema that does not compile or
//     refers to another document, and a request for several choices.
//   - 413: the request is over [WithMaxBodyBytes].
//   - 415: the request is compressed other than by gzip, deflate or zstd.
//   - 422: the loop gave up. The message names the failed places, and a run has the report.
//   - 500: a check broke. A [Client] returns a Go error instead, unless the SDK must not send the
//     request again.
//   - 502: the reply is broken off, unreadable or too large, or is an error inside an unstreamed
//     200.
//   - 503: the bounds of [WithMaxInFlight] are reached.
//
// Of a provider's error in a stream, the caller gets the error event alone. When a re-ask meets a
// 429, 503 or 529, the gateway waits, up to three times and 20 seconds in all, before it passes
// that on.
//
// # What is sent only once
//
// A request is never sent twice if the provider ran a tool for it, unless retry.Idempotent is
// given, or if it has conversation, previous_response_id, background, a container's ID or an
// explicit store: true. Its reply is repaired, or is a 422.
//
// So it is with a request whose body is signed, as for AWS, which goes out unchanged and with no
// schema stated. To allow a re-ask, sign below the gateway, in the base client.
//
// The Responses API stores by default, and its copy holds the re-ask and what the model really
// wrote. Send the history yourself to keep those out of later turns.
//
// # What is not checked
//
// Calls to a tool of another kind than a function pass unchecked, and only a Final guard reads the
// text beside a tool call. A background response that is not streamed passes too, but is a 400
// under [Expect]. Bedrock's binary stream cannot be checked.
//
// Where a declared schema has a dangling $ref, or null for required, properties, enum or items, any
// value passes at that place, and the rest is checked.
//
// # Formats
//
// The path's end gives the format, and each declares an output schema in its own member:
//
//   - /chat/completions: response_format.
//   - /responses: text.format. Commentary is left out of a checked answer.
//   - /messages, Vertex AI's :rawPredict and :streamRawPredict, and Bedrock's /invoke:
//     output_config.format. A tool's result that is a problem gets is_error, if it lacks that.
//   - :generateContent and :streamGenerateContent: responseSchema or responseJsonSchema. Up to 32
//     pieces of a CONTINUATION are joined.
//   - /api/chat: format.
//
// A prefill counts as output for Anthropic and Ollama, for OpenAI if the reply continues it, and
// never for Gemini. A re-ask states a schema that the server ignored. It carries DeepSeek's
// reasoning_content, OpenRouter's parsed files and the phase of Responses. To send the expected
// schema as the provider's own structured output too, give [Client] a hook of package native as its
// base.
//
// The gateway enforces tool_choice, parallel_tool_calls: false and Anthropic's
// disable_parallel_tool_use, but not a demand that the provider may meet with a tool of its own,
// such as a search. Where a call is required, the checks apply to its arguments. The model reads
// each tool's problem in the brief form.
package gateway

import (
	"net/http"
	"time"

	"github.com/redraft-go/redraft/internal/exchange"
	"github.com/redraft-go/redraft/internal/option"
	"github.com/redraft-go/redraft/internal/wire/format"
	"github.com/redraft-go/redraft/middleware/retry"
)

// An Option suits Client, Handler and Expect. The options of package retry that
// suit retry.Do are Options too, and mending is on by default.
type Option interface{ option.Retry }

// config is what options say of a gateway, or of one request to it.
type config struct {
	exchange.Config
	limit     bodyLimit
	capacity  *capacity // nil for no bounds
	keepAlive time.Duration
	audit     bool
	// isProxy means that the caller is another program, which no Go error can reach.
	isProxy bool
	// expected is what the request's context has from Expect, or nil.
	expected *expectation
	// countsTokens means that the request's run has a cap on them.
	countsTokens bool
}

// expects reports whether the app has asked for a check, by Expect or by an option.
func (c config) expects() bool { return c.expected != nil || !c.Checks.Empty() }

// mustRead reports whether no reply may pass unread, since it is to be checked or its tokens counted.
func (c config) mustRead() bool { return c.expects() || c.countsTokens }

// checks reports whether there is anything to check of the reply to a request.
func (c config) checks(request *format.Request) bool {
	return !request.Deferred && (c.mustRead() || request.DeclaresOutput() || len(request.Tools) > 0)
}

func (c config) with(options option.List) config {
	c.Config = c.With(options)
	return option.Apply(c, options)
}

// Client returns a copy of base, which may be nil, whose requests go through the
// loop. Its Timeout spans all the attempts of a request. It is safe for concurrent use.
//
// Cancellation, a network error, a bad option and a broken check are errors of
// the request. Wrapping a gateway's client merges the two, so retries do not multiply.
func Client(base *http.Client, opts ...Option) *http.Client {
	var client http.Client
	if base != nil {
		client = *base
	}
	client.Transport = newTransport(client.Transport, opts)
	return &client
}

// WithoutSchemaPrompt keeps the expected schema out of the prompt, for a prompt
// that already states it. The schema is still checked.
func WithoutSchemaPrompt() Option {
	return option.Set(func(c *exchange.Config) { c.OmitSchema = true })
}

const (
	// defaultBodyBytes has room for a stream of 200,000 tokens, at 300 bytes for each one's event.
	defaultBodyBytes = 64 << 20
	// defaultKeepAlive is well within the 30 or 60 seconds for which load balancers bear silence.
	defaultKeepAlive = 10 * time.Second
)

// WithMaxBodyBytes limits the body of a request to a model, and of a response that
// is checked. The default is 64 MiB. A larger request gets a 413, and a larger
// response a 502.
func WithMaxBodyBytes(n int64) Option {
	const most = 1 << 40 // leaves room to count past the limit
	return option.Set(func(c *config) { c.limit.most = min(n, most) }).
		Require(n > 0, "WithMaxBodyBytes: the limit must be above zero")
}

// WithMaxInFlight bounds the requests that are under way, and the bytes of their
// bodies that are held. By default there is no bound. A request past either gets a
// 503 with Retry-After at once. The bodies of requests may fill half of the bytes, and
// the rest is kept for replies. The gateways that are given one such option share its bounds.
func WithMaxInFlight(requests int, bytes int64) Option {
	shared := &capacity{mostRequests: int64(requests), mostBytes: bytes}
	return option.Set(func(c *config) { c.capacity = shared }).
		Require(requests > 0 && bytes > 0, "WithMaxInFlight: both bounds must be above zero")
}

// WithKeepAlive sets how long a held stream may be silent. The default is 10 seconds.
// After that it shows signs of life in its provider's form. Its status is then 200, so a
// failure comes as that provider's error event, and the gateway's headers come as trailers.
func WithKeepAlive(silence time.Duration) Option {
	return option.Set(func(c *config) { c.keepAlive = silence }).
		Require(silence > 0, "WithKeepAlive: the time must be above zero")
}

// WithAudit has the gateway check and report, and change nothing. The caller gets the
// provider's own bytes as they come, even if they fail, and nothing is asked again or
// refused. So Decode vouches only for its schema.
//
// The checks run on a goroutine of their own, and a report may come after the response
// has ended. It has the label "mode" with the value "audit". A request that would have
// been refused is reported as an error.
func WithAudit() Option {
	return option.Set(func(c *config) {
		c.audit = true
		*c = c.with(option.ListOf([]Option{retry.WithLabel("mode", "audit")}))
	})
}
