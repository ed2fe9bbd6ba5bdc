package journal

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"
	"sync"
)

// A Memory is what a run remembers of its tool calls. It keeps hashes and no text,
// and its size is bounded. It is safe for concurrent use.
// A nil one, outside a run, remembers nothing.
type Memory struct {
	mu       sync.Mutex
	failures recent[[]Failure]
	results  recent[sightings]
	tools    recent[promises]
}

// A Fingerprint stands for a call, a failure or a result.
type Fingerprint [sha256.Size]byte

// FingerprintOf hashes the parts.
func FingerprintOf(parts ...string) Fingerprint {
	return sha256.Sum256(fmt.Appendf(nil, "%q", parts))
}

// MarshalText writes the fingerprint in hexadecimal, for a checkpoint.
func (f Fingerprint) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, f[:]), nil }

// UnmarshalText reads what MarshalText wrote.
func (f *Fingerprint) UnmarshalText(text []byte) error {
	if len(text) != hex.EncodedLen(len(f)) {
		return errors.New("a fingerprint has the wrong length")
	}
	_, err := hex.Decode(f[:], text)
	return err
}

// sightings says how the calls ended that gave one text.
type sightings struct{ success, failure bool }

// promises says what the tools of one name have promised.
type promises struct{ idempotent, other bool }

// NoteTool records that a tool of this name was called.
func (m *Memory) NoteTool(name string, idempotent bool) {
	if m == nil {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	key := FingerprintOf(strings.ToLower(name))
	m.tools.put(key, promises{idempotent: idempotent, other: m.tools.get(key).other || !idempotent})
}

// Idempotent reports whether tools of this name were called, and all were idempotent.
func (m *Memory) Idempotent(name string) bool {
	if m == nil {
		return false
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.tools.get(FingerprintOf(strings.ToLower(name))) == promises{idempotent: true}
}

// NoteResult records how a call ended whose text reads as a problem.
func (m *Memory) NoteResult(tool, text string, failed bool) {
	if m == nil {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	// The second key serves a reader who does not know the tool.
	for _, key := range []Fingerprint{FingerprintOf(tool, text), FingerprintOf("", text)} {
		seen := m.results.get(key)
		m.results.put(key, sightings{success: seen.success || !failed, failure: seen.failure || failed})
	}
}

// Succeeded reports whether the text only ever came from calls that succeeded.
func (m *Memory) Succeeded(tool, text string) bool {
	if m == nil {
		return false
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	seen := m.results.get(FingerprintOf(tool, text))
	if seen == (sightings{}) {
		seen = m.results.get(FingerprintOf("", text))
	}
	return seen == sightings{success: true}
}

// remembered is the least number of keys that a recent map keeps. It keeps at most twice as many.
const remembered = 1024

// recent is a map that forgets the keys that were written longest ago.
type recent[V any] struct{ newer, older map[Fingerprint]V }

func (r *recent[V]) get(key Fingerprint) V {
	if v, ok := r.newer[key]; ok {
		return v
	}
	return r.older[key]
}

func (r *recent[V]) put(key Fingerprint, v V) {
	if r.newer == nil || len(r.newer) >= remembered {
		r.older, r.newer = r.newer, map[Fingerprint]V{}
	}
	r.newer[key] = v
}

func (r *recent[V]) remove(key Fingerprint) {
	delete(r.newer, key)
	delete(r.older, key)
}
