package middleware

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/redraft-go/redraft/middleware/problem"
)

const (
	// mostRepeats is how often one call may fail the same way.
	mostRepeats = 3
	// rememberedCalls and failuresPerCall bound a run's memory.
	rememberedCalls = 1024
	failuresPerCall = 16
)

type fingerprint [sha256.Size]byte

func fingerprintOf(parts ...string) fingerprint {
	return sha256.Sum256(fmt.Appendf(nil, "%q", parts))
}

// recent is a map that keeps at least the last rememberedCalls keys written, and
// at most twice as many.
type recent[V any] struct{ newer, older map[fingerprint]V }

func (r *recent[V]) get(key fingerprint) V {
	if v, ok := r.newer[key]; ok {
		return v
	}
	return r.older[key]
}

func (r *recent[V]) put(key fingerprint, v V) {
	if r.newer == nil || len(r.newer) >= rememberedCalls {
		r.older, r.newer = r.newer, map[fingerprint]V{}
	}
	r.newer[key] = v
}

func (r *recent[V]) remove(key fingerprint) {
	delete(r.newer, key)
	delete(r.older, key)
}

// callKey is the same for inputs that differ only in spacing or key order.
func callKey(tool, input string) fingerprint {
	if value := decodeJSON([]byte(input)); value != nil {
		if canonical, err := json.Marshal(value); err == nil {
			return fingerprintOf(tool, string(canonical))
		}
	}
	return fingerprintOf(tool, strings.Join(strings.Fields(input), " "))
}

var (
	numbered = regexp.MustCompile(`[\pL_.:-]*\d[\pL\d_.:-]*`)
	duration = regexp.MustCompile(`\b\d[\d.]* ?(?:[nµm]?s|(?:milli)?seconds?)\b`)
)

// steady masks what differs from one occurrence to the next: durations, and the
// long words with digits that ports, times and request ids are.
func steady(detail string) string {
	const leastDigits, leastLength = 4, 10
	return numbered.ReplaceAllStringFunc(duration.ReplaceAllString(detail, "#"), func(word string) string {
		digits := 0
		for _, r := range word {
			if unicode.IsDigit(r) {
				digits++
			}
		}
		if digits >= leastDigits || len(word) >= leastLength {
			return "#"
		}
		return word
	})
}

// failureKey is the same for problems that say the same thing.
func failureKey(p *problem.Problem) fingerprint {
	return fingerprintOf(string(p.Category), fmt.Sprint(p.Status, p.Errors), p.Type, steady(p.Detail))
}

// failureMemory finds the calls that keep failing the same way.
type failureMemory struct {
	mu    sync.Mutex
	calls recent[[]pastFailure]
}

type pastFailure struct {
	key      fingerprint
	expires  time.Time // zero for never
	category problem.Category
	owner    bool
}

func newFailureMemory() *failureMemory { return &failureMemory{} }

// record notes how a call ended. A success, with a nil p, wipes its slate.
func (m *failureMemory) record(call fingerprint, p *problem.Problem) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if p == nil {
		m.calls.remove(call)
		return
	}
	f := pastFailure{key: failureKey(p), category: p.Category, owner: p.OwnerActionRequired}
	if p.RetryAfter > 0 {
		f.expires = time.Now().Add(p.RetryAfter)
	}
	past := append(m.counting(call), f)
	m.calls.put(call, past[max(len(past)-failuresPerCall, 0):])
}

// exhausted returns the failure that the call has met too often, if there is one.
func (m *failureMemory) exhausted(call fingerprint) (pastFailure, bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	past := m.counting(call)
	times := map[fingerprint]int{}
	for _, f := range past {
		if times[f.key]++; times[f.key] >= mostRepeats {
			m.calls.put(call, past) // a call that is still being made stays remembered
			return f, true
		}
	}
	return pastFailure{}, false
}

func (m *failureMemory) counting(call fingerprint) []pastFailure {
	now := time.Now()
	return slices.DeleteFunc(slices.Clone(m.calls.get(call)), func(f pastFailure) bool {
		return !f.expires.IsZero() && !now.Before(f.expires)
	})
}
