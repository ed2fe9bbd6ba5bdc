package journal

import (
	"sync"
	"sync/atomic"
)

// A Tracker counts the side effects begun within one attempt. A nil one counts nothing.
type Tracker struct {
	outer *Tracker
	// begun counts the calls that may have done something, and open those of
	// them that did not end in a refusal.
	begun, open atomic.Int64
	// ofTool means that the calls inside get their keys from a tool's, so that no outer attempt can replay them.
	ofTool bool

	mu sync.Mutex
	// succeeded holds the numbers of the calls that this attempt has used up. replays
	// holds those of the call's earlier attempts, which this one has not yet made again.
	succeeded, replays map[keyedCall][]int
}

// Inner returns the tracker of an attempt inside t's. What it counts, t counts too.
func (t *Tracker) Inner() *Tracker { return &Tracker{outer: t} }

// OfTool is Inner for one try of a tool.
func (t *Tracker) OfTool() *Tracker { return &Tracker{outer: t, ofTool: true} }

// After is Inner for an attempt that follows a rejected one, which may be nil. The
// calls that it makes again get the keys that they had, so a service acts on them once.
func (t *Tracker) After(rejected *Tracker) *Tracker {
	next := t.Inner()
	if rejected == nil {
		return next
	}
	rejected.mu.Lock()
	defer rejected.mu.Unlock()
	for _, calls := range []map[keyedCall][]int{rejected.succeeded, rejected.replays} {
		for call, numbers := range calls {
			for _, n := range numbers {
				put(&next.replays, call, withNumber(next.replays[call], n))
			}
		}
	}
	return next
}

// Happened reports whether nothing proves that no side effect took place. It is
// the test for running something again unasked, which a refusal does not allow.
func (t *Tracker) Happened() bool { return t.begun.Load() > 0 }

// TookEffect reports whether a side effect took place, or may have. It is the
// test for what the model is told, to whom a refusal means that nothing was done.
func (t *Tracker) TookEffect() bool { return t.open.Load() > 0 }

// An Effect is one that has begun. The zero Effect counts nowhere.
type Effect struct{ tracker *Tracker }

// Begin counts a side effect before it starts, so that one that hangs or panics still counts.
func (t *Tracker) Begin() Effect {
	t.add(1, 1)
	return Effect{t}
}

// Retract takes the effect back, on proof that nothing ran.
func (e Effect) Retract() { e.tracker.add(-1, -1) }

// Refuse notes that the call was turned down, as with a 429.
func (e Effect) Refuse() { e.tracker.add(0, -1) }

func (t *Tracker) add(begun, open int64) {
	for ; t != nil; t = t.outer {
		t.begun.Add(begun)
		t.open.Add(open)
	}
}

// A keyedCall is a call, with the keys that number it.
type keyedCall struct {
	keys *keys
	id   Fingerprint
}

func (t *Tracker) noteSuccess(call keyedCall, n int) {
	for ; t != nil && !t.ofTool; t = t.outer {
		t.mu.Lock()
		put(&t.succeeded, call, withNumber(t.succeeded[call], n))
		t.mu.Unlock()
	}
}

// takeReplay returns the first number that the call had in a rejected attempt, and the way to give it back.
func (t *Tracker) takeReplay(call keyedCall) (n int, giveBack func(), ok bool) {
	if t == nil {
		return 0, nil, false
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	numbers := t.replays[call]
	if len(numbers) == 0 {
		return t.outer.takeReplay(call)
	}
	n, t.replays[call] = numbers[0], numbers[1:]
	return n, func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.replays[call] = withNumber(t.replays[call], n)
	}, true
}

func (t *Tracker) eachReplay(of *keys, visit func(id Fingerprint, n int)) {
	for ; t != nil; t = t.outer {
		t.mu.Lock()
		for call, numbers := range t.replays {
			for _, n := range numbers {
				if call.keys == of {
					visit(call.id, n)
				}
			}
		}
		t.mu.Unlock()
	}
}
