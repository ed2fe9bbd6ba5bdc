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
package middleware
