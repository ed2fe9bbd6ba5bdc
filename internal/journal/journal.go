// Package journal is a run's record of its tools' calls. It decides whether a call
// may run, and gives each call its idempotency key.
//
// A side effect could repeat in three ways, and each has one guard here:
//
//   - The model makes a call again. A wrapped tool asks [Journal.Begin] first, whoever
//     calls it, and the [Call] says whether it may run.
//   - The loop runs an attempt again in which a tool ran, which a [Tracker] shows.
//   - The model answers a re-ask by calling again a tool that has run. That shows in
//     the conversation, also where no tool is wrapped, and a [Request] reads it.
//
// A [Memory] holds what is no matter of safety, such as the calls that keep failing.
package journal

import (
	"cmp"
	"fmt"
	"strings"
	"sync"

	"github.com/redraft-go/redraft/internal/chat"
)

// MostCalls is the number of different calls with side effects that a Journal holds.
// It forgets none, since it would then let that one run again.
const MostCalls = 100_000

// ErrFull is the error of a call past MostCalls, which is not made.
var ErrFull = fmt.Errorf("redraft: the run has made %d different calls with side effects, which is all that its journal holds: start another run", MostCalls)

// Layer follows a tool's name once for each wrapper of redraft's behind it. A wrapper
// in front of a user's decorator has the name of the one behind, and yet calls of its own.
const Layer = "\x00"

// Unwrapped follows the name of a tool that does not enter its own calls. It may hide one of that name that does.
const Unwrapped = "\x01"

// A Journal is safe for concurrent use, and the zero Journal is ready. It keeps
// hashes of arguments, and the start of a result only where a gate was asked.
type Journal struct {
	keys keys

	mu        sync.Mutex
	approvals map[Fingerprint]approval
	unsure    unsureCalls
	// repeats counts, by tool, the coming calls that the model made only because it was asked again.
	repeats map[string]int
	// paused holds the replies whose calls an error broke off, by those calls.
	paused map[Fingerprint]*Reply
}

// An approval is what the gates have said of one call.
type approval struct {
	// Served is the key of the call that the latest yes went to. Done means
	// that its side effect took place, and Result is what it gave.
	Served string `json:"served,omitempty"`
	Done   bool   `json:"done,omitempty"`
	Result string `json:"result,omitempty"`
	// Waited is the key of a call that a gate has kept waiting since.
	Waited string `json:"waited,omitempty"`
	// Refusal is the reason of a no.
	Refusal *string `json:"refusal,omitempty"`
}

// A Reply holds what the calls of one reply of a model have done so far. Those calls
// are made in order, and the model saw none of their results. The zero Reply is ready.
type Reply struct {
	// Results are those of its first calls. Only the caller that makes the calls uses them.
	Results []string

	mu sync.Mutex
	// chosenAt is the clock of unsureCalls at the first of its calls, or nil before it.
	chosenAt *int
	// made holds the calls whose side effects took place.
	made    map[Fingerprint]madeCall
	refused bool
}

type madeCall struct {
	Key    string `json:"key"`
	Result string `json:"result,omitempty"`
}

// Pause keeps a reply whose calls an error broke off, for Resume.
func (j *Journal) Pause(calls []chat.Call, r *Reply) {
	j.mu.Lock()
	defer j.mu.Unlock()
	put(&j.paused, replyID(calls), r)
}

// Resume returns the reply that was paused with these calls, once. Otherwise it returns a new one.
func (j *Journal) Resume(calls []chat.Call) *Reply {
	id := replyID(calls)
	j.mu.Lock()
	defer j.mu.Unlock()
	r := cmp.Or(j.paused[id], &Reply{})
	delete(j.paused, id)
	return r
}

func replyID(calls []chat.Call) Fingerprint {
	var parts []string
	for _, call := range calls {
		parts = append(parts, call.ID, call.Name, call.Arguments)
	}
	return FingerprintOf(parts...)
}

// hasRefused reports whether a gate has refused one of the reply's calls. A nil Reply has none.
func (r *Reply) hasRefused() bool {
	if r == nil {
		return false
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.refused
}

// first returns how an earlier call of the reply succeeded, if one was the same.
func (r *Reply) first(id Fingerprint) (madeCall, bool) {
	if r == nil {
		return madeCall{}, false
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	made, ok := r.made[id]
	return made, ok
}

func (r *Reply) change(change func()) {
	if r != nil {
		r.mu.Lock()
		defer r.mu.Unlock()
		change()
	}
}

// ExpectRepeats notes that a re-ask has led to n calls to an idempotent tool that has
// already run. Each whose arguments are the same too gets the key that it had. j may be nil.
func (j *Journal) ExpectRepeats(tool string, n int) {
	if j == nil {
		return
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	tool = strings.ToUpper(tool)
	put(&j.repeats, tool, j.repeats[tool]+n)
}

// takeRepeat reports whether a repeat of the tool was expected, and then expects one fewer.
func (j *Journal) takeRepeat(tool string) bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	expected := j.repeats[tool] > 0
	if j.repeats[tool] > 1 {
		j.repeats[tool]--
	} else {
		delete(j.repeats, tool)
	}
	return expected
}

// put sets an entry of a map that may be nil.
func put[K comparable, V any](m *map[K]V, key K, value V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = value
}
