package wire

import "context"

// Results is a run's knowledge of how its tool calls ended.
type Results interface {
	Succeeded(callID, text string) bool
}

type resultsKey struct{}

// WithResults puts r in the context.
func WithResults(ctx context.Context, r Results) context.Context {
	return context.WithValue(ctx, resultsKey{}, r)
}

// Succeeded reports whether the context's run saw this result, which looks like
// a problem, come from a call that succeeded. Outside a run it is false.
func Succeeded(ctx context.Context, callID, text string) bool {
	r, ok := ctx.Value(resultsKey{}).(Results)
	return ok && r.Succeeded(callID, text)
}

// InRun reports whether ctx belongs to a run.
func InRun(ctx context.Context) bool {
	return ctx.Value(resultsKey{}) != nil
}
