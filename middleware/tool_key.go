package middleware

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"strconv"
	"sync"

	"github.com/redraft-go/redraft/internal/journal"
	"github.com/redraft-go/redraft/internal/scope"
)

// IdempotencyKey returns, inside a wrapped tool, a key that is the same on
// each retry of one call and differs for every other call. Send it to a service
// that acts only once on a key, and the tool can be marked Idempotent.
//
// A call that the model makes again is another call. Outside a tool the key is empty.
func IdempotencyKey(ctx context.Context) string { return scope.Of(ctx).IdempotencyKey }

func withIdempotencyKey(ctx context.Context, tool, input string) context.Context {
	inner := scope.Of(ctx)
	if inner.KeyFor == nil {
		inner.IdempotencyKey = rand.Text()
	} else {
		inner.IdempotencyKey = inner.KeyFor(tool, input)
	}
	return inner.In(ctx)
}

// nestedKeys gives keys to the tools that one attempt of another tool calls. They
// differ from each other, or a service would skip the second. But the next attempt
// gets the same ones for the same calls, or its retry would pay again.
func nestedKeys(outer string) func(tool, input string) string {
	var mu sync.Mutex
	times := map[journal.Fingerprint]int{}
	return func(tool, input string) string {
		mu.Lock()
		defer mu.Unlock()
		call := journal.FingerprintOf(tool, input)
		times[call]++
		key := journal.FingerprintOf(outer, tool, input, strconv.Itoa(times[call]))
		return hex.EncodeToString(key[:16])
	}
}
