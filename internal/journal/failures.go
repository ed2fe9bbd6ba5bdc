package journal

import (
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/redraft-go/redraft/internal/jsontree"
)

const (
	// MostRepeats is how often one call may fail the same way.
	MostRepeats     = 3
	failuresPerCall = 16
)

// A Failure is one way in which a call failed.
type Failure struct {
	Key Fingerprint
	// Expires is when a wait that the failure asked for is over, or zero for never.
	Expires     time.Time
	Category    string
	OwnerAction bool
}

// NoteFailure counts a failure against a call.
func (m *Memory) NoteFailure(call Fingerprint, f Failure) {
	m.mu.Lock()
	defer m.mu.Unlock()
	past := append(m.counting(call), f)
	m.failures.put(call, past[max(len(past)-failuresPerCall, 0):])
}

// NoteSuccess wipes a call's slate.
func (m *Memory) NoteSuccess(call Fingerprint) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.failures.remove(call)
}

// NoteSideEffect wipes every call's slate. The world has changed, so a call that
// kept failing, such as a test run before an edit, may now succeed.
func (m *Memory) NoteSideEffect() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.failures = recent[[]Failure]{}
}

// Exhausted returns the failure that the call has met too often, if there is one.
func (m *Memory) Exhausted(call Fingerprint) (Failure, bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	past := m.counting(call)
	times := map[Fingerprint]int{}
	for _, f := range past {
		times[f.Key]++
		if times[f.Key] >= MostRepeats {
			m.failures.put(call, past) // a call that is still being made stays remembered
			return f, true
		}
	}
	return Failure{}, false
}

// counting returns the call's failures that have not expired.
func (m *Memory) counting(call Fingerprint) []Failure {
	now := time.Now()
	return slices.DeleteFunc(slices.Clone(m.failures.get(call)), func(f Failure) bool {
		return !f.Expires.IsZero() && !now.Before(f.Expires)
	})
}

// CallKey is the same for JSON that differs only in layout or key order. White
// space inside text is a difference, since it may be the very thing that was mended.
func CallKey(tool, input string) Fingerprint {
	if value := jsontree.Unambiguous(input); value != nil {
		return FingerprintOf(tool, jsontree.Canonical(value.Plain()))
	}
	return FingerprintOf(tool, strings.TrimSpace(input))
}

var (
	numbered = regexp.MustCompile(`[\pL_.:-]*\d[\pL\d_.:-]*`)
	duration = regexp.MustCompile(`\b\d[\d.]* ?(?:[nµm]?s|(?:milli)?seconds?)\b`)
)

// Steady masks what differs from one occurrence to the next: durations, and the
// long words with digits that ports, times and request ids are.
func Steady(detail string) string {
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
