package journal

import (
	"crypto/rand"
	"encoding/hex"
	"slices"
	"strconv"
	"sync"
)

// keys numbers the times that each call is made, and names each time with an
// idempotency key. A number is used up only by a success. So a call that is made
// again after a timeout has the same key, and a second purchase has another.
type keys struct {
	mu sync.Mutex
	// id is the run's, or the key of the tool's call that makes these. It is chosen at first use.
	id     string
	counts map[Fingerprint]count
}

// A count says which numbers of one call are taken: all below Next, but for Free.
type count struct {
	Next int   `json:"next"`
	Free []int `json:"free,omitempty"`
}

// name returns the key of the nth time that a call is made.
func (k *keys) name(id Fingerprint, n int) string {
	key := FingerprintOf(k.ownID(), string(id[:]), strconv.Itoa(n))
	return hex.EncodeToString(key[:16])
}

func (k *keys) ownID() string {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.id == "" {
		k.id = rand.Text()
	}
	return k.id
}

// take returns the lowest number that is neither used up nor in use.
func (k *keys) take(id Fingerprint) int {
	k.mu.Lock()
	defer k.mu.Unlock()
	c := k.counts[id]
	n := c.Next
	if len(c.Free) > 0 {
		n, c.Free = c.Free[0], c.Free[1:]
	} else {
		c.Next++
	}
	put(&k.counts, id, c)
	return n
}

// release gives a number back, for the next such call.
func (k *keys) release(id Fingerprint, n int) {
	k.mu.Lock()
	defer k.mu.Unlock()
	c := k.counts[id]
	c.Free = withNumber(c.Free, n)
	if len(c.Free) == c.Next {
		delete(k.counts, id)
	} else {
		k.counts[id] = c
	}
}

// latest returns the number of a call's latest time, unless one that failed is still to be made again.
func (k *keys) latest(id Fingerprint) (int, bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	c := k.counts[id]
	return c.Next - 1, c.Next > 0 && len(c.Free) == 0
}

// hasRoomFor reports whether the call is known already, or fewer than MostCalls are.
func (k *keys) hasRoomFor(id Fingerprint) bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	_, isKnown := k.counts[id]
	return isKnown || len(k.counts) < MostCalls
}

// withNumber adds to a sorted set of numbers.
func withNumber(numbers []int, n int) []int {
	at, found := slices.BinarySearch(numbers, n)
	if found {
		return numbers
	}
	return slices.Insert(numbers, at, n)
}
