// Package gateway runs the retry loop on the wire, so that it serves any SDK that
// takes an *http.Client and, through Handler, any language that takes a base URL.
//
// It knows OpenAI's Chat Completions and Responses, Anthropic's Messages, Gemini's
// generateContent and Ollama's chat, by the end of the path. It enforces what
// Expect put in the context, and what the request declares: its output schema and
// its tools' parameters. Any other request, and any field that it does not know,
// passes unchanged.
//
// The caller gets one ordinary response of that provider, with the accepted text
// or calls and the usage of all attempts. A stream is held until it is accepted. A
// provider's own error passes through, and giving up is a 422 whose body is both
// that provider's error and an RFC 9457 problem.
package gateway

import (
	"net/http"

	"github.com/redraft-go/redraft/internal/exchange"
	"github.com/redraft-go/redraft/internal/option"
)

// An Option suits Client, Handler and Expect. The options of package retry that
// suit retry.Do are Options too, and mending is on by default.
type Option interface{ option.Retry }

// config is what options say of a gateway, or of one request to it.
type config struct {
	exchange.Config
	limit bodyLimit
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

// bodyLimit is the most bytes that are held of one request or response.
type bodyLimit int64

// defaultBodyLimit has room for a stream of 200,000 tokens, at 300 bytes for each one's event.
const defaultBodyLimit bodyLimit = 64 << 20

// WithMaxBodyBytes limits the body of a request to a model, and of a response that
// is checked. The default is 64 MiB. A larger request gets a 413, and a larger
// response a 502.
func WithMaxBodyBytes(n int64) Option {
	const most = 1 << 40 // leaves room to count past the limit
	return option.Set(func(c *config) { c.limit = bodyLimit(min(n, most)) }).
		Require(n > 0, "WithMaxBodyBytes: the limit must be above zero")
}
