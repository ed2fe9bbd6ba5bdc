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
package middleware
