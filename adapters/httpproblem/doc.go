// Package httpproblem turns failed HTTP responses into problems that a model
// can act on, and problems into HTTP responses.
//
// A client sends through [Transport] and passes each response to [Check], or
// to [CheckBody] if the service sends failures with status 200. A server returns
// errors from a [HandlerFunc], or calls [Write].
//
// # What is kept of a body
//
//   - Of a problem in JSON or XML, its members and extensions. A relative type is resolved against the request.
//   - Of the envelopes of GitHub, Stripe, Google, AWS, Kubernetes, OpenAI, Anthropic,
//     Slack, GraphQL, OAuth, JSON:API and the usual web frameworks, the messages,
//     the field errors, the code and the request's id.
//   - Of other JSON, up to ten texts that are named as a message, at any depth, and
//     beside one as vague as "Bad request" also other sentences.
//   - Of Markdown, the front matter, title, text and advice.
//   - Of HTML, up to 300 bytes of the visible text that is most likely the message.
//   - Of plain text, all but stack frames.
//   - Of an empty, binary, Brotli or Zstandard body, nothing.
//
// The text outranks the content type, and a cut body gives what stood before the
// cut. The charset is that of a byte order mark, or else of Content-Type. Without
// either, an HTML page is decoded as a browser would, and any other body as UTF-8.
//
// Members that hold traces or echo submitted values, such as input, rejectedValue
// and data, are dropped, but an error that a service puts there is read. The
// request's own credentials are masked wherever the response repeats them, if
// they have six bytes or more. A problem is kept up to 16 KiB.
//
// # The category
//
// The body outranks the status: first error_category, then a known code such as
// ThrottlingException or insufficient_quota, then a few English phrases on 400,
// 403, 420, 429 and 503. A message about a quota is a rate_limit if it names a
// short window or comes with a wait of up to a day. An empty balance on a 403 or
// 429 is a quota, and a customer's declined card is invalid_input. The codes DATA_LOSS
// and UNIMPLEMENTED are not retryable, whatever the status or the wait. The headers
// x-should-retry and Stripe-Should-Retry, and a retryable member, outrank the
// category's default.
//
// # The wait
//
// It comes from the first of these that states one. Dates count from the Date header.
//
//  1. Milliseconds in retry-after-ms, x-ms-retry-after-ms, X-Amz-Retry-After or grpc-retry-pushback-ms.
//  2. The longer of Retry-After and a member such as retry_after or retryDelay.
//  3. RateLimit, X-RateLimit-Reset and their variants, unless some of that allowance remains.
//  4. A rate limit's message, such as "try again in 20s". GitHub's secondary limit is 60 seconds.
package httpproblem
