// Package retry is the loop that checks a model's output, says what failed and
// asks again. It knows no client: [Do] and [Value] take a function that makes
// one attempt, and every wrapper in redraft is such a function.
//
// Each call leaves a [Report]. [NewRun] gives the calls of one task a shared
// budget and memory, and an [Observer] sees what they all do. The options here
// also suit the wrappers of package middleware and of its adapters.
package retry
