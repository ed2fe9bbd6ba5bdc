// Package schema reads the JSON in a model's reply and checks it against a
// JSON Schema, which comes from a Go type ([For]) or a document ([Compile]).
//
// A slip with one plausible meaning, such as a fence or a trailing comma, is
// repaired and recorded. Anything else is a failure worded for the model, with
// its path, what was expected and what came. Nothing is invented or dropped: a
// value that is cut off or ambiguous is never accepted.
//
// A reply may hold 8 MiB and a million values, 128 deep. A number may have
// 1,000 digits and an exponent of 400. Past a limit, the reply gets a failure
// that names it.
package schema
