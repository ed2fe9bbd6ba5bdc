package journal

import (
	"crypto/rand"
	"encoding/hex"
	"strconv"
	"sync"
)

// Keys gives idempotency keys to the tools that one attempt of another tool calls.
// They differ from each other, or a service would skip the second. But the next
// attempt gets the same ones for the same calls, or its retry would pay again.
type Keys struct {
	// Own is the key of that other tool's call.
	Own string

	mu    sync.Mutex
	times map[Fingerprint]int
}

// Next returns the key of a call. Outside any tool, k is nil and the key is random.
func (k *Keys) Next(tool, input string) string {
	if k == nil {
		return rand.Text()
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.times == nil {
		k.times = map[Fingerprint]int{}
	}
	call := FingerprintOf(tool, input)
	k.times[call]++
	key := FingerprintOf(k.Own, tool, input, strconv.Itoa(k.times[call]))
	return hex.EncodeToString(key[:16])
}
