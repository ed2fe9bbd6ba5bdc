// Package middleware wraps the model and the tools that a langchaingo app
// already has.
//
// [Model] and [Generate] check a model's output, tell it what failed, and ask
// again. [Tool] and [NewTool] turn a tool's failures into problems that a model
// can act on. Both also take the options of package retry, which holds the loop
// itself, its reports, runs and observers.
//
// A wrapper is immutable and safe for concurrent use if what it wraps is.
// Constructors never panic: a bad argument is an error from the first call,
// before any model or tool runs.
//
// # Details of a wrapped model
//
//   - The schema is stated in the user's last turn, before the question. The caller's messages are never changed.
//   - Choices that a server adds unasked are dropped if there are checks, which did not see them.
//   - After a cut-off, prose is asked for shorter. JSON never is, since the model
//     would drop items: give it more tokens with [WithAttemptOptions].
//   - A tool call that was cut off is rejected. Only inside a run can a tool be known
//     to be Idempotent, and so be called again in answer to a re-ask.
//   - A reasoning callback gets the accepted attempt's reasoning.
//   - A wrapper that adds checks does not inherit best effort from the one that it wraps.
//   - A decorator of your own between two wrappers keeps them apart, each with its
//     own cap. If it has Unwrap, a schema that both have is stated once.
//   - A model with a schema refuses a ReAct agent's call at once. Use langchain.Agent.
//
// # What providers send
//
//   - A reply that is broken off is a Go error, since no feedback can help. That is the finish
//     reason error, abort, insufficient_system_resource or OTHER, an error inside a 200, or a
//     stream that just ends in prose or a number. OpenAI's client ignores error events, so without
//     its hook a stream counts as broken off if it has neither a reason nor usage, unless it is a
//     whole JSON object or list.
//   - A reply with no stop reason that used all of llms.WithMaxTokens is a cut-off.
//   - Groq's failed_generation, Gemini's malformed call and, under the hook, Claude's empty turn
//     are rejected with feedback. A refusal or a filter's reason is a Final failure.
//   - Some clients pass a tool's arguments through float64. Unless Anthropic's hook restores the
//     digits, a call with a number from 2^53 is rejected, and the model is asked to put it in
//     quotes.
//   - What a hook must replay after a tool has run, such as Gemini's thought signatures, rides in
//     an opaque part of response.AssistantMessage(). Send that message back through a wrapped
//     model.
//   - [WithToolCallChecks] also enforces the request's tool choice, under the criterion
//     tool_choice. Where a call is required, that call is the answer, and the checks apply to its
//     arguments. A schema describes one tool, so a request that leaves a choice of several is then
//     refused.
//
// # Details of a wrapped tool
//
// A problem says may_have_run after a timeout, an outage, a panic or an unknown error of a tool
// that is not Idempotent. So it does after any failure once the tool has called a wrapped one that
// took effect, or has made a successful write that package httpproblem saw.
//
// A run's journal keeps such a tool from being called twice in one reply, in answer to a re-ask, or
// after may_have_run until another call could have checked. It holds 100,000 different calls with
// side effects, in about 10 MB, and 500 bytes of the result of each gated one.
//
// In a run, a call that has failed the same way three times is not made again.
//
//   - The layout and key order of JSON arguments make no difference, and nor do ports, durations or
//     long ids with digits in the error. A call counts once, with its own retries.
//   - A failure stops counting once its wait has passed, and a success clears the count, so polling
//     is never blocked.
//   - The success of any tool that is not Idempotent clears every count, so tests may fail after
//     three edits and still run after the fourth.
//   - At least the last 1,024 calls are remembered, with 16 failures each.
//
// A tool's retries take from a run's budget of retries, and are not stopped by its caps on tokens.
package middleware
